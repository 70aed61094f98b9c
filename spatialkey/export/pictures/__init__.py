"""A take as pictures."""
