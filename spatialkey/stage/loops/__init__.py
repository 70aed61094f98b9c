"""Finding a range of a take that loops, and closing it."""
