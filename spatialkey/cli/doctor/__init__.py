"""`spatialkey doctor`."""
