"""Fitting a slow movement, such as getting up, to a planar body, so that it never topples."""
