"""The palette, and lighting. Colours are linear RGB unless a name says otherwise."""

import numpy as np

from spatialkey.base.arrays import Floats, unit
from spatialkey.base.srgb import to_linear


def from_hex(code: str) -> Floats:
    return to_linear(np.array(list(bytes.fromhex(code))) / 255)


BACKDROP = from_hex("1b1f2a")
FLOOR = from_hex("4a5268")
TARGET = from_hex("3dff78")
CURSOR = from_hex("ffffff")
TRAIL = from_hex("ffd24a")
SELECTED = from_hex("ffb02e")
RECORDING = from_hex("ff4d5a")
GHOST = from_hex("8fd0ff")
CLUSTERS = np.array([TARGET, *map(from_hex, ("45d9ff", "ff8ad8", "d9ff4a", "b39bff", "ff9f6b"))])

# The lights travel with the camera: right, up, towards the eye.
_DIRECTIONS = unit(np.array([[-0.45, 0.6, 0.66], [0.8, 0.05, 0.6], [0.55, 0.5, -0.67], [0, 1, 0]]))
_TINTS = np.array([[0.78, 0.73, 0.65], [0.13, 0.15, 0.2], [0.5, 0.56, 0.7], [0.08, 0.09, 0.11]])
# How far round the dark side each light wraps, which softens its edge.
_WRAPS = np.array([0.25, 0.2, 0.0, 1.0])
_AMBIENT = np.array([0.17, 0.16, 0.19])
# The light is the ambient, and each tint times max(facing + wrap, 0) / (1 + wrap).
_GAINS, _DARK = (_TINTS.T / (1 + _WRAPS)).astype(np.float32), -_WRAPS[:, None].astype(np.float32)
_LEAST = _AMBIENT[:, None].astype(np.float32) - _GAINS @ _DARK


def light(normals: Floats, camera_axes: Floats) -> Floats:
    """(3, n): the key, fill, rim and sky light that falls on (3, n) unit normals."""
    facing = (_DIRECTIONS @ camera_axes).astype(np.float32) @ normals
    lit: Floats = _GAINS @ np.maximum(facing, _DARK, out=facing)
    lit += _LEAST
    return lit
