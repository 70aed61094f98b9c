"""Searching for the numbers that make a scene's controllers work."""
