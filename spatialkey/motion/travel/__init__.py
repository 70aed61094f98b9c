"""Walks: legs that carry a performance over the floor."""
