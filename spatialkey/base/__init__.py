"""Errors, files, text tables and rotations: what every other package builds on."""
