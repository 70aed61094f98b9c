"""Mappings: which control drives what, and learning that from what the performer does."""
