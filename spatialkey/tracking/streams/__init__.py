"""What goes out to other programs: the pose as VMC protocol, and cursors as OSC."""
