"""Reading files, and writing them so that nothing is lost."""
