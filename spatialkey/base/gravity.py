"""The pull of the Earth."""

GRAVITY = 9.81  # Metres a second, each second.
