"""The window: panels and pointer tools."""
