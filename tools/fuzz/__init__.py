"""Damaging good files at random, to see that every reader refuses them or makes sense of them."""
