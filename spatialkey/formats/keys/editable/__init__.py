"""Cubic curves through few keys, on frames that all channels share."""
