"""Devices on this computer. Each is read in a process of its own, and speaks OSC to the loop."""
