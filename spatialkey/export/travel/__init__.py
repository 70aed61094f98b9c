"""Taking travel out of the hips: leaving it out, or putting it on a root track."""
