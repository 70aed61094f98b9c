"""Lip sync: from a sound to visemes, and from visemes to a cursor."""
