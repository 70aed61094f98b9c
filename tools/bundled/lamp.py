"""The lamp: a hopping desk lamp with twin struts, springs and a bright eye."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .mesh import Floats, Mesh, join, ramp, unit
from .model import Model, Skeleton
from .shapes import hoop, refine, tube
from .toy import X, ball, cord, eye, lathe, limb, places, puck

ENAMEL, CREAM, BRASS, STEEL, RUBBER = "#ff6b4a", "#fff1dc", "#ffc145", "#c9d6e6", "#39506b"
GLOW = "#ffe9a0"
UP = (0, 1, 0)

SKELETON: Skeleton = {
    "base": (None, (0.0, 0.02, 0.0)),
    "lower_arm": ("base", (0.0, 0.06, 0.0)),
    "upper_arm": ("lower_arm", (0.0, 0.27, -0.14)),
    "head": ("upper_arm", (0.0, 0.49, 0.03)),
}
AT = places(SKELETON)


def _base() -> Mesh:
    sole = [(0, 0), (0, 0.13), (0.002, 0.138), (0.008, 0.14), (0.012, 0.136)]
    dome = [(0.01, 0.137), (0.02, 0.137), (0.031, 0.122), (0.038, 0.085), (0.042, 0.04), (0.042, 0)]
    parts = [
        lathe((0, 0, 0), UP, sole, CREAM, 32),
        lathe((0, 0, 0), UP, refine(dome, 2), ENAMEL, 32),
        puck((0, 0.044, 0), 0.045, 0.006, CREAM, 20, UP),
        puck((0, 0.039, 0.088), 0.018, 0.004, CREAM, 12, UP),
        limb((0, 0.04, 0.088), (0, 0.045, 0.088), [0.011, 0.011], BRASS, 10),
    ]
    return join(parts).bound("base")


def _hinge(centre: Floats, radius: float, reach: float) -> Mesh:
    knob = [
        puck(centre + X * reach, radius, 0.005, ENAMEL, 18),
        puck(centre + X * (reach + 0.008), 0.5 * radius, 0.006, BRASS, 10),
    ]
    return join([puck(centre, 0.7 * radius, reach, RUBBER), join(knob).paired()])


def _spring(start: Floats, end: Floats, radius: float, turns: int) -> Mesh:
    along = np.linspace(0, 1, turns * 8 + 1)[:, None]
    axis, angles = unit(end - start), 2 * np.pi * turns * along
    swell = radius * ramp(along, 0, 0.1) * ramp(along, 1, 0.9)
    path = start + (end - start) * along
    path += swell * (np.cos(angles) * X + np.sin(angles) * np.cross(axis, X))
    wire = np.full(len(path), 0.0024)
    return tube(path, wire, wire, axis + 0.01 * X, BRASS, 4)


def _arm(start: Floats, end: Floats, spread: float) -> Mesh:
    """Two bowed struts a side, with a spring between them."""
    across, line = np.cross(unit(end - start), X), end - start
    along = np.array([0, 0.22, 0.5, 0.78, 1])[:, None]
    bow = np.array([0.008, 0.02, 0.023, 0.02, 0.008])[:, None] * across
    middle = start + line * along + X * spread
    struts = [
        cord(np.column_stack([middle + side * bow, np.full(5, 0.0062)]), CREAM, 9)
        for side in (1, -1)
    ]
    ties = [
        limb(middle[i] - bow[i], middle[i] + bow[i], [0.0072, 0.0072], ENAMEL, 6) for i in (1, 3)
    ]
    pins = [puck(start + line * along[i], 0.004, spread, STEEL, 6) for i in (1, 3)]
    spring = _spring(start + 0.22 * line, start + 0.78 * line, 0.011, 9)
    return join([join(struts + ties).paired(), *pins, spring])


def _head() -> Mesh:
    facing = unit([0, -0.26, 1])
    back = np.array([0, 0.48, 0.11]) - 0.085 * facing
    outer = [(-0.012, 0), (-0.006, 0.022), (0.012, 0.038), (0.04, 0.052), (0.075, 0.068)]
    outer += [(0.115, 0.077), (0.14, 0.085)]
    inner = [(0.14, 0.082), (0.11, 0.07), (0.085, 0.05), (0.075, 0)]
    shade = lathe(back, facing, refine(outer, 2), ENAMEL, 24)
    shade = shade.painted(CREAM, lambda p: 0.12 - (p - back) @ facing)
    lining = lathe(back, facing, inner, BRASS, 24)
    lining = replace(lining, faces=lining.faces[:, ::-1])
    light = join([lining, ball(back + 0.128 * facing, 0.042, GLOW, 16)])
    # Normals that all look up catch the same light, so it seems to shine by itself.
    light = replace(light, normals=np.tile(unit([-0.6, 0.7, 0.4]), (len(light.points), 1)))
    brow = back + 0.066 * facing + np.array([0.053, 0.031, 0.008])
    parts = [
        shade,
        light,
        hoop(back + 0.14 * facing, facing, 0.084, 0.0055, CREAM),
        eye(brow, (0.85, 0.48, -0.08), 0.024, CREAM, 0.6).paired(),
        limb(back - 0.01 * facing, back - 0.026 * facing, [0.005, 0.008], BRASS, 8),
        _hinge(AT["head"], 0.019, 0.036),
    ]
    return join(parts).bound("head")


def build() -> Model:
    foot, knee, neck = AT["lower_arm"], AT["upper_arm"], AT["head"]
    lower = join([_hinge(foot, 0.026, 0.037), _arm(foot, knee, 0.028)]).bound("lower_arm")
    upper = join([_hinge(knee, 0.028, 0.037), _arm(knee, neck, 0.014)]).bound("upper_arm")
    return Model("lamp", SKELETON, join([_base(), lower, upper, _head()]), {})
