"""Cursor paths and takes."""
