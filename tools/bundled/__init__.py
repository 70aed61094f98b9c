"""Generates the bundled characters, layouts and cursor paths: `python -m tools.bundled`."""
