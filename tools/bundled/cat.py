"""The cat: a ginger tabby with white socks."""

from __future__ import annotations

import numpy as np

from .mesh import Floats, Mesh, join, ramp
from .model import Model
from .shapes import ellipsoid, hoop, loft
from .toy import ball, both_sides, cord, eye, grounded, lathe, limb, places, symmetric

FUR, STRIPE, CREAM, PINK = "#ffa64d", "#d9692b", "#fff1dc", "#ff8fa0"
IRIS, COLLAR, BELL = "#c8f58a", "#2ec4b6", "#ffd24a"

SKELETON = symmetric(
    {
        "hips": (None, (0.0, 0.25, -0.15)),
        "spine": ("hips", (0.0, 0.26, -0.05)),
        "chest": ("spine", (0.0, 0.26, 0.05)),
        "head": ("chest", (0.0, 0.28, 0.16)),
        "tail_1": ("hips", (0.0, 0.27, -0.19)),
        "tail_2": ("tail_1", (0.0, 0.32, -0.27)),
        "tail_3": ("tail_2", (0.0, 0.40, -0.31)),
    },
    {
        "left_upper_arm": ("chest", (0.04, 0.23, 0.125)),
        "left_lower_arm": ("left_upper_arm", (0.04, 0.135, 0.10)),
        "left_hand": ("left_lower_arm", (0.04, 0.04, 0.12)),
        "left_upper_leg": ("hips", (0.045, 0.24, -0.15)),
        "left_lower_leg": ("left_upper_leg", (0.045, 0.155, -0.10)),
        "left_foot": ("left_lower_leg", (0.045, 0.085, -0.175)),
    },
)
AT = places(SKELETON)


def _trunk() -> Mesh:
    profile = [
        (-0.212, 0.252, 0.0, 0.0),
        (-0.198, 0.252, 0.033, 0.036),
        (-0.155, 0.25, 0.052, 0.057),
        (-0.09, 0.252, 0.051, 0.054),
        (-0.02, 0.247, 0.053, 0.056),
        (0.05, 0.241, 0.056, 0.063),
        (0.115, 0.243, 0.055, 0.066),
        (0.165, 0.256, 0.043, 0.052),
        (0.19, 0.264, 0.0, 0.0),
    ]
    trunk = loft(2, [(0, y, z, wide, tall) for z, y, wide, tall in profile], FUR, 16, 4)

    def stripes(points: Floats) -> Floats:
        _, y, z = points.T
        gap = np.abs((z + 0.2 * (0.3 - y) + 0.025) % 0.05 - 0.025)
        return np.maximum(gap - 0.2 * (y - 0.245), np.abs(z + 0.025) - 0.125)

    def bib(points: Floats) -> Floats:
        return points[:, 1] - 0.21 - 0.075 * ramp(points[:, 2], 0.1, 0.19)

    coat = trunk.clipped(lambda p: -bib(p)).painted(STRIPE, stripes)
    trunk = join([coat, trunk.clipped(bib).tinted(CREAM)])
    z = trunk.points[:, 2]
    return trunk.bound("hips").bound("spine", ramp(z, -0.11, 0)).bound("chest", ramp(z, 0, 0.1))


def _head() -> Mesh:
    skull = ellipsoid((0, 0.32, 0.225), (0.06, 0.053, 0.055), FUR, 20)
    skull = skull.painted(CREAM, lambda p: p[:, 1] - 0.296 - 0.35 * (p[:, 2] - 0.23))
    ear = np.array([(0, 0.023), (0.016, 0.021), (0.036, 0.012), (0.05, 0.004), (0.053, 0)])
    whiskers = [
        cord(
            [
                (0.02, 0.303, 0.277, 0.0009),
                (0.05, 0.305 + y / 2, 0.268, 0.0008),
                (0.08, 0.302 + y, 0.245, 0.0004),
            ],
            CREAM,
            4,
            3,
            (0, 1, 0),
        )
        for y in (0.008, -0.006, -0.02)
    ]
    side = [
        lathe((0.031, 0.349, 0.213), (0.4, 1, -0.05), ear, FUR, 10, 0.85),
        lathe((0.037, 0.353, 0.222), (0.36, 1, -0.1), ear * (0.8, 0.62), PINK, 8),
        ellipsoid((0.012, 0.302, 0.271), (0.018, 0.014, 0.016), CREAM, 10),
        eye((0.0385, 0.329, 0.2615), (0.68, 0.16, 0.72), 0.0185, IRIS, 0.7),
        *whiskers,
    ]
    parts = [
        skull,
        join(side).paired(),
        ellipsoid((0, 0.313, 0.283), (0.008, 0.0058, 0.007), PINK, 8),
        ellipsoid((0, 0.289, 0.264), (0.014, 0.009, 0.014), CREAM, 8),
        limb(AT["head"] - (0, 0.008, 0), (0, 0.305, 0.205), [0.04, 0.038], FUR),
        hoop((0, 0.285, 0.178), (0, 0.55, 0.83), 0.043, 0.006, COLLAR),
        ball((0, 0.241, 0.208), 0.011, BELL, 8),
    ]
    return join(parts).bound("head")


def _tail() -> Mesh:
    keys = [
        (0, 0.268, -0.185, 0.017),
        (0, 0.32, -0.27, 0.015),
        (0, 0.40, -0.31, 0.017),
        (0, 0.472, -0.308, 0.016),
    ]
    tail = cord(keys, FUR, 22, 8)

    def rings(points: Floats) -> Floats:
        return np.abs((points[:, 1] - 0.6 * points[:, 2]) % 0.055 - 0.0275) - 0.011

    shaft = tail.clipped(lambda p: p[:, 1] - 0.445).painted(STRIPE, rings)
    tail = join([shaft, tail.clipped(lambda p: 0.445 - p[:, 1]).tinted(CREAM)])
    _, y, z = tail.points.T
    tail = tail.bound("tail_1").bound("tail_2", ramp(y - z, 0.55, 0.63))
    return tail.bound("tail_3", ramp(y, 0.37, 0.43))


def _legs() -> Mesh:
    shoulder, elbow, wrist = (AT[f"left_{name}"] for name in ("upper_arm", "lower_arm", "hand"))
    hip, knee, hock = (AT[f"left_{name}"] for name in ("upper_leg", "lower_leg", "foot"))
    front, hind = np.array([0.04, 0.016, 0.135]), np.array([0.045, 0.016, -0.15])

    def paw(start: Floats, centre: Floats) -> Mesh:
        pad = ellipsoid(centre + np.array([0, -0.001, 0.003]), (0.019, 0.017, 0.023), CREAM)
        return grounded(join([limb(start, centre, [0.0148, 0.014], CREAM, 10), pad]))

    forearm = limb(elbow, wrist, [0.02, 0.017, 0.015], FUR, 10)
    hindpaw = paw(hock, hind).painted(FUR, lambda p: 0.06 - p[:, 1])
    parts = {
        "upper_arm": limb(shoulder, elbow, [0.034, 0.028, 0.02], FUR, 12, 0.8),
        "lower_arm": forearm.painted(CREAM, lambda p: p[:, 1] - 0.07),
        "hand": paw(wrist, front),
        "upper_leg": limb(hip, knee, [0.047, 0.04, 0.023], FUR, 14, 0.62),
        "lower_leg": limb(knee, hock, [0.022, 0.019, 0.015], FUR, 10, 0.85),
        "foot": hindpaw,
    }
    return both_sides(join([part.bound(f"left_{name}") for name, part in parts.items()]))


def build() -> Model:
    return Model("cat", SKELETON, join([_trunk(), _head(), _tail(), _legs()]), {})
