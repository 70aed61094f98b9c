"""The PyBullet body and its PD control."""
