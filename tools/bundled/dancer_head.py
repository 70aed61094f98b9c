"""The dancer's head: drawn-on features, a swept fringe and a ponytail."""

from __future__ import annotations

import numpy as np

from .mesh import Mesh, join, ramp
from .shapes import ellipsoid, hoop, sheet, spline, tube
from .skull import Skull, bearing, front, spot

SKULL = Skull((0.0, 1.53, 0.005), 0.14)
SKIN, BLUSH, SHADE = "#f6bf9a", "#f58f82", "#dd9273"
HAIR, HAIR_LIGHT, HAIR_DARK = "#b5482a", "#d2622f", "#8a3020"
INK, WHITE, GOLD = "#35161c", "#fffaf2", "#ffc145"


def _skin() -> Mesh:
    turn = np.linspace(-1, 1, 32, endpoint=False)
    on = bearing(110 * turn + 70 * turn**3, np.linspace(-90, 50, 20)[:, None])
    head = SKULL.decal(on, 0.0, SKIN, closed=True)
    head = head.tinted(BLUSH, 0.8 * spot(on, 0.58, -0.38, 0.32).ravel())
    nose = ellipsoid(SKULL.at(front(0, -0.3)), (0.012, 0.0095, 0.012), SKIN).tinted(BLUSH, 0.5)
    earring = ellipsoid(SKULL.at(bearing(88, -29), 0.09), (0.011, 0.011, 0.011), GOLD, 8)
    return join([head, nose, SKULL.ears(SKIN, SHADE), earring.paired()])


def _eyes(brows: float) -> Mesh:
    lash = [
        (0.205, -0.08, 0),
        (0.26, 0.07, 0.02),
        (0.39, 0.135, 0.032),
        (0.53, 0.06, 0.036),
        (0.585, -0.01, 0.034),
        (0.68, 0.05, 0),
    ]
    brow = np.array([(0.2, 0.29, 0.02), (0.33, 0.335, 0.03), (0.48, 0.33, 0.023), (0.6, 0.26, 0)])
    brow[:, 1] += 0.07 * brows
    eye = join(
        [
            SKULL.disc((0.39, -0.06, 0.185, 0.195), 0.012, WHITE),
            SKULL.disc((0.37, -0.05, 0.135, 0.172), 0.018, "#5c2f22"),
            SKULL.disc((0.37, -0.085, 0.105, 0.12), 0.022, "#a3602c"),
            SKULL.disc((0.37, -0.035, 0.085, 0.11), 0.027, INK),
            SKULL.stroke(lash, 0.028, INK, 16),
            SKULL.stroke(brow, 0.012, HAIR_DARK, 10),
        ]
    )
    glints = [SKULL.disc((x - 0.045, 0.02, 0.04, 0.045), 0.034, WHITE) for x in (-0.37, 0.37)]
    return join([eye.paired(), *glints])


def _mouth(grin: float) -> Mesh:
    t = np.linspace(-1, 1, 15)
    x = t * (0.23 + 0.04 * grin)
    top = -0.535 + 0.02 * grin + 0.075 * t**2
    depth = (0.085 + 0.11 * grin) * (1 - t**2) ** 0.7

    def band(start: float, end: float, height: float, colour: str, span: float = 1.0) -> Mesh:
        y = top - depth * np.array([[end], [start]])
        return SKULL.decal(front(x * span, y), height, colour, closed=False)

    teeth = 0.6 - 0.27 * grin
    return join(
        [
            band(-0.15, 1.32 - 0.17 * grin, 0.008, "#db4f58", 1.08),
            band(0, 1, 0.014, "#6b1a2c"),
            band(0.03, teeth, 0.019, WHITE, 0.9),
        ]
    )


def _hair() -> Mesh:
    cap = SKULL.scalp([42, 36, 16, 0, -26, -42, -46], HAIR)
    locks = [
        ([(-28, 66, 0.06, 0.1), (6, 52, 0.13, 0.27), (48, 33, 0.1, 0.22), (80, 2, 0.07, 0)], 0.9),
        ([(-30, 56, 0.05, 0.1), (-6, 42, 0.08, 0.17), (20, 31, 0.06, 0.13), (46, 24, 0.04, 0)], 0),
        (
            [(-30, 72, 0.06, 0.1), (26, 67, 0.14, 0.26), (70, 42, 0.13, 0.22), (98, 14, 0.08, 0)],
            0.4,
        ),
        (
            [(-18, 64, 0.06, 0.1), (-42, 47, 0.12, 0.22), (-63, 27, 0.1, 0.18), (-80, 0, 0.06, 0)],
            0.7,
        ),
    ]
    parts = [SKULL.lock(keys, HAIR).tinted(HAIR_LIGHT, light) for keys, light in locks]
    curl = [(68, 24, 0.03, 0.05), (70, 0, 0.06, 0.085), (72, -22, 0.07, 0.06), (60, -40, 0.08, 0)]
    return join([cap, *parts, SKULL.lock(curl, HAIR, 10, 6).paired()])


def _ponytail() -> Mesh:
    keys = np.array(
        [
            (0, 1.63, -0.09, 0.022),
            (0, 1.7, -0.15, 0.04),
            (0, 1.705, -0.225, 0.062),
            (0, 1.615, -0.275, 0.072),
            (0, 1.5, -0.268, 0.06),
            (0, 1.395, -0.26, 0.036),
            (0, 1.315, -0.305, 0.0),
        ]
    )
    rows = spline(keys, 20)
    path, radius = rows[:, :3], np.maximum(rows[:, 3], 0)
    smooth = tube(path, radius, radius * 1.15, (1, 0, 0), HAIR, 20)
    along = np.repeat(np.linspace(0, 1, 20), 20)
    ridge = np.tile(np.cos(np.arange(20) * np.pi / 2), 20)
    axis = np.repeat(path, 20, axis=0)
    points = axis + (smooth.points - axis) * (1 + 0.08 * ridge[:, None])
    tail = sheet(points.reshape(20, 20, 3)[:, ::-1], HAIR).tinted(HAIR_LIGHT, 0.45 - 0.45 * ridge)
    tail = tail.bound("head").bound("ponytail_1", ramp(along, 0.06, 0.25))
    tail = tail.bound("ponytail_2", ramp(along, 0.35, 0.6))
    tail = tail.bound("ponytail_3", ramp(along, 0.62, 0.85))
    tie = hoop((0, 1.668, -0.115), (0, 0.78, -0.62), 0.034, 0.017, GOLD)
    return join([tail, tie.bound("head")])


def head(grin: float = 0.0, brows: float = 0.0) -> Mesh:
    return join([join([_skin(), _eyes(brows), _mouth(grin), _hair()]).bound("head"), _ponytail()])
