"""The frame loop, and the document that the studio edits."""
