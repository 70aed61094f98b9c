"""The face's eyes: eyeballs under the skin, and lids that slide over them, built on the left."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .face_palette import BROW, INK, IRIS, IRIS_LIGHT, LID, SKIN, WHITE
from .mesh import Floats, Mesh, join, ramp, unit
from .shapes import circle, sheet
from .skull import Skull, front

X, Y, WIDTH = 0.39, -0.01, 0.205
BALL, SUNK = 0.72, 0.03
COS, SIN = circle(32)
# Where the lids join the rest of the skin.
SOCKET = front(X + 0.3 * COS, Y + 0.02 + 0.31 * SIN)


@dataclass(frozen=True)
class Eye:
    upper: float = 0.165  # the height of each lid's edge above the corners
    lower: float = -0.168
    slant: float = 0.0  # drops the inner side of the upper lid
    brow_inner: float = 0.0
    brow_outer: float = 0.0


def pivot(skull: Skull) -> Floats:
    return skull.at(front(X, Y), -BALL - SUNK)


def _eyeball(skull: Skull, light: float) -> Mesh:
    centre = pivot(skull)

    def cap(x: float, y: float, radii: list[float], layer: int, colour: str) -> Mesh:
        axis = unit(skull.at(front(x, y)) - centre)
        side = unit(np.cross((0, 1, 0), axis))
        cos, sin = circle(24)
        around = cos[:, None] * side + 1.1 * sin[:, None] * np.cross(axis, side)
        rays = unit(axis * BALL + np.array(radii)[:, None, None] * around)
        return sheet(centre + rays * skull.radius * (BALL + 0.003 * layer), colour)

    x = X - 0.014
    white = cap(X, Y, [0.39, 0.3, 0.22, 0.15, 0.08, 0], 0, WHITE)
    height = (white.points[:, 1] - skull.centre[1]) / skull.radius - Y
    iris = cap(x, Y, [0.132, 0.07, 0], 2, IRIS)
    glow = ramp((iris.points[:, 1] - skull.centre[1]) / skull.radius - Y, 0.05, -0.12)
    return join(
        [
            white.tinted("#b9aec4", 0.7 * ramp(height, 0.02, 0.25)),
            cap(x, Y, [0.147, 0.07, 0], 1, INK),
            iris.tinted(IRIS_LIGHT, glow),
            cap(x, Y, [0.085, 0], 3, INK),
            cap(x + 0.045 * light, Y + 0.06, [0.036, 0], 4, WHITE),
            cap(x - 0.055 * light, Y - 0.06, [0.015, 0], 4, WHITE),
        ]
    )


def eyeballs(skull: Skull) -> Mesh:
    """Both eyes, with their glints on the same side of the screen."""
    left, right = (_eyeball(skull, light).bound("left_eye") for light in (-1, 1))
    return join([left, right.mirrored()])


def lids(skull: Skull, eye: Eye) -> Mesh:
    arch = np.abs(SIN) ** 1.1
    x = X + WIDTH * COS
    y = Y - 0.02 + 0.02 * COS
    y = y + arch * np.where(SIN > 0, eye.upper + 0.02 + eye.slant * COS, eye.lower + 0.02)
    t = np.array([1, 0.72, 0.45, 0.2, 0])[:, None]
    on = front(x + (SOCKET[:, 0] - x) * t, y + (SOCKET[:, 1] - y) * t)
    bulge = 0.02 * (1 - t * t)
    skin = skull.decal(on, bulge, SKIN, closed=True)
    skin = skin.tinted(LID, (ramp(t, 0.9, 0.2) * (0.15 + 0.7 * ramp(SIN, -0.2, 0.5))).ravel())
    rim = skull.decal(np.stack([on[-1], on[-1]]), [[0.02], [-0.09]], LID, closed=True)

    upper = np.arange(16, -1, -2)
    widths = [0.0, 0.013, 0.02, 0.025, 0.028, 0.031, 0.033, 0.034, 0.03]
    lash = [*zip(x[upper], y[upper] + 0.008, widths, strict=True), (x[0] + 0.09, y[0] + 0.06, 0)]
    inner, outer = eye.brow_inner, eye.brow_outer
    brow = [
        (0.17 - 0.25 * abs(inner), 0.35 + inner, 0.035),
        (0.3, 0.405 + 0.6 * inner + 0.35 * outer, 0.042),
        (0.47, 0.405 + 0.1 * inner + 0.9 * outer, 0.032),
        (0.62, 0.32 + 0.8 * outer, 0.004),
    ]
    strokes = [skull.stroke(lash, 0.03, INK, 24), skull.stroke(brow, 0.025, BROW, 18)]
    return join([skin, rim, *strokes])
