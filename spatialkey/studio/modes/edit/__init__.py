"""The mode for editing a take."""
