"""Trackers: their protocols and profiles, filters, calibration, and the streams out."""
