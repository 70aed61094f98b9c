"""Targets, spaces, layouts and the blend."""
