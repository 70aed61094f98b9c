"""Drawing with Open3D, on screen or off."""
