"""The biped: a robot in running shoes."""

from __future__ import annotations

import numpy as np

from .mesh import Floats, Mesh, join
from .model import Model
from .shapes import ellipsoid, hoop, loft
from .toy import X, ball, both_sides, cord, grounded, limb, places, puck, spot, symmetric

SHELL, KIT, ACCENT, JOINT = "#f2f5fa", "#2ec4b6", "#ff7a45", "#5d7092"
VISOR, LIGHT = "#1f2b47", "#8ff7ff"

SKELETON = symmetric(
    {
        "hips": (None, (0.0, 0.93, 0.0)),
        "chest": ("hips", (0.0, 1.10, 0.0)),
        "head": ("chest", (0.0, 1.45, 0.0)),
    },
    {
        "left_upper_arm": ("chest", (0.2, 1.38, 0.0)),
        "left_lower_arm": ("left_upper_arm", (0.2, 1.10, 0.0)),
        "left_hand": ("left_lower_arm", (0.2, 0.85, 0.0)),
        "left_upper_leg": ("hips", (0.09, 0.92, 0.0)),
        "left_lower_leg": ("left_upper_leg", (0.09, 0.50, 0.0)),
        "left_foot": ("left_lower_leg", (0.09, 0.08, 0.0)),
    },
)
AT = places(SKELETON)


def _trunk() -> Mesh:
    pelvis = [
        (0, 0.84, 0, 0.0, 0.0),
        (0, 0.865, -0.004, 0.075, 0.068),
        (0, 0.94, -0.008, 0.135, 0.104),
        (0, 1.02, 0, 0.118, 0.09),
        (0, 1.04, 0, 0.06, 0.05),
    ]
    ribs = [
        (0, 1.11, 0, 0.06, 0.05),
        (0, 1.125, 0.002, 0.108, 0.088),
        (0, 1.21, 0.01, 0.134, 0.108),
        (0, 1.31, 0.012, 0.163, 0.12),
        (0, 1.39, 0.002, 0.158, 0.096),
        (0, 1.43, 0, 0.09, 0.062),
        (0, 1.44, 0, 0.0, 0.0),
    ]
    vest = loft(1, ribs, KIT, 20)

    def slope(points: Floats) -> Floats:
        return points[:, 1] - 1.255 + 0.35 * points[:, 2]

    below = vest.clipped(lambda p: slope(p) - 0.022).painted(SHELL, lambda p: -slope(p) - 0.022)
    vest = join([below, vest.clipped(lambda p: 0.022 - slope(p))])
    pack = limb((0, 1.24, -0.095), (0, 1.34, -0.095), [0.04, 0.045], ACCENT, 12, 1.8)
    waist = ellipsoid(AT["chest"] - (0, 0.015, 0), (0.092, 0.09, 0.078), JOINT, 14)
    shorts = loft(1, pelvis, KIT, 18).painted(ACCENT, lambda p: 0.998 - p[:, 1])
    badge = spot((0, 1.32, 0.128), (0, 0.1, 1), 0.032, 0.012, ACCENT)
    return join([join([shorts, waist]).bound("hips"), join([vest, pack, badge]).bound("chest")])


def _head() -> Mesh:
    centre = np.array([0, 1.58, 0.005])
    skull = ellipsoid(centre, (0.118, 0.118, 0.125), SHELL, 24)
    skull = skull.painted(
        VISOR, lambda p: np.linalg.norm((p - (0, 1.572, 0.125)) * (0.62, 1.5, 1), axis=1) - 0.122
    )
    side = [
        spot((0.06, 1.59, 0.11), (0.52, 0.06, 0.85), 0.029, 0.008, LIGHT, 0.7),
        puck((0.112, 1.575, -0.022), 0.046, 0.014, ACCENT),
        puck((0.124, 1.575, -0.022), 0.022, 0.008, SHELL, 10),
    ]
    smile = [(-0.032, 1.542, 0.119, 0.004), (0, 1.529, 0.119, 0.005), (0.032, 1.542, 0.119, 0.004)]
    aerial = [(0, 1.68, -0.03, 0.008), (0, 1.712, -0.07, 0.005), (0, 1.715, -0.12, 0.004)]
    parts = [
        skull,
        join(side).paired(),
        cord(smile, LIGHT, 7, 5, (0, 0, 1)),
        cord(aerial, JOINT, 6),
        ball(aerial[-1][:3], 0.019, ACCENT, 8),
        limb((0, 1.44, 0), (0, 1.5, 0), [0.042, 0.042], JOINT, 10),
    ]
    collar = hoop((0, 1.436, 0), (0, 1, 0.12), 0.056, 0.014, ACCENT).bound("chest")
    return join([join(parts).bound("head"), collar])


def _limbs() -> Mesh:
    shoulder, elbow, wrist = (AT[f"left_{name}"] for name in ("upper_arm", "lower_arm", "hand"))
    hip, knee, ankle = (AT[f"left_{name}"] for name in ("upper_leg", "lower_leg", "foot"))
    down = np.array([0, -1.0, 0])
    thigh = limb(hip, knee - 0.06 * down, [0.08, 0.08, 0.068, 0.05], SHELL, 14, 0.88)
    last = [
        (-0.07, 0.03, 0.0, 0.0),
        (-0.062, 0.04, 0.033, 0.036),
        (-0.03, 0.05, 0.048, 0.062),
        (0.02, 0.048, 0.051, 0.06),
        (0.09, 0.033, 0.054, 0.045),
        (0.15, 0.028, 0.047, 0.034),
        (0.174, 0.028, 0.027, 0.019),
        (0.18, 0.028, 0.0, 0.0),
    ]
    shoe = loft(2, [(0.09, y, z, wide, tall) for z, y, wide, tall in last], ACCENT, 12)
    parts = {
        "upper_arm": [
            ball(shoulder - 0.008 * X, 0.064, ACCENT),
            limb(shoulder + 0.06 * down, elbow - 0.05 * down, [0.04, 0.044, 0.035], SHELL, 10),
        ],
        "lower_arm": [
            puck(elbow, 0.038, 0.036, JOINT, 12),
            limb(elbow + 0.06 * down, wrist - 0.03 * down, [0.039, 0.041, 0.029], SHELL, 10),
        ],
        "hand": [
            ball(wrist, 0.026, JOINT, 8),
            ellipsoid((0.2, 0.8, 0), (0.04, 0.046, 0.046), KIT, 10),
            limb((0.19, 0.825, 0.028), (0.19, 0.795, 0.044), [0.016, 0.015], KIT, 6),
        ],
        "upper_leg": [thigh.painted(KIT, lambda p: 0.73 - p[:, 1])],
        "lower_leg": [
            puck(knee, 0.053, 0.048, JOINT),
            puck(knee + 0.048 * X, 0.026, 0.007, ACCENT, 10),
            limb(knee + 0.075 * down, ankle - 0.04 * down, [0.049, 0.056, 0.04, 0.031], SHELL),
        ],
        "foot": [
            ball(ankle + (0, 0.005, 0), 0.037, JOINT, 8),
            grounded(shoe.painted(SHELL, lambda p: p[:, 1] - 0.024)),
        ],
    }
    return both_sides(join([join(part).bound(f"left_{name}") for name, part in parts.items()]))


def build() -> Model:
    return Model("biped", SKELETON, join([_trunk(), _head(), _limbs()]), {})
