"""Skeletons, poses, clips and meshes."""
