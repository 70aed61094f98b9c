"""Slices, voxels and quilts for volumetric displays."""
