"""Turning frames into keys, in flat memory."""
