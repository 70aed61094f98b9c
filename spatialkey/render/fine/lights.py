"""A key light that casts shadows, a rim light and a sky. They travel with the camera."""

from typing import Any

import numpy as np

from spatialkey.base.arrays import Floats, unit
from spatialkey.control.view import View

# Towards each light: to the right of the eye, above it and behind it.
KEY, _RIM = unit(np.array([[-0.45, 0.62, 0.64], [0.62, 0.45, -0.64]]))
_KEY_TINT, _RIM_TINT = (1.0, 0.95, 0.88), (0.78, 0.87, 1.0)
_KEY_LUX, _RIM_LUX, _SKY_LUX = 70_000, 55_000, 25_000
_RAISED = 2.8
_RIM_DISTANCE = 3.0  # Times the camera's.
# A surface that faces the eye, and is matt, gives back so much of its colour.
FACING_LIGHT = np.array([0.985, 1.0, 0.995])


def switch_on(scene: Any, view: View) -> None:
    """In place of a canvas's even light, for views from this distance."""
    scene.view.set_shadowing(True)
    scene.view.set_ambient_occlusion(True)
    scene.scene.set_indirect_light_intensity(_SKY_LUX)
    scene.scene.set_sun_light(-KEY, _KEY_TINT, _KEY_LUX)
    scene.scene.enable_sun_light(True)
    far = _RIM_DISTANCE * view.distance
    place, lumens = far * _RIM - [0, 0, view.distance], 4 * np.pi * far**2 * _RIM_LUX
    scene.scene.add_point_light("rim", _RIM_TINT, place, lumens, 5 * far, False)


def key_over_floor(view: View) -> Floats:
    """(3,), on the stage. For the floor it is higher, so that a shadow stays in the picture."""
    right = view.axes[0]
    return unit(KEY * [1, _RAISED, 1]) @ np.array([right, [0, 1, 0], np.cross(right, [0, 1, 0])])
