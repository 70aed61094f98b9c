"""The audience's picture: a second window, in a process of its own."""
