"""Measuring the bundled scenes' stunts, and searching for the numbers that make them work."""
