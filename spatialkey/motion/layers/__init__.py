"""The layers of a take, and the edits of their timing."""
