"""Turns an animator's description of a dance pose into joint rotations.

Angles are degrees. Limbs are described as if they were left ones, so the same numbers on both
sides give a symmetric pose.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from .mesh import Floats, unit
from .model import Model, Pose, Vector, offset

FLIP = np.array([-1.0, 1.0, 1.0])
# Half a per cent short of straight keeps a soft knee.
REACH = 0.995


@dataclass(frozen=True)
class Arm:
    lift: float  # -90 hangs, 0 is level, 90 is overhead
    forward: float = 0
    roll: float = 0  # the forearm folds forwards at 0, upwards at 90 and downwards at -90
    elbow: float = 15
    wrist: float = 0  # towards the back of the hand
    palm: float = 0  # from down to forwards


@dataclass(frozen=True)
class Planted:
    """A leg whose ball of the foot is on the floor, `out` from the midline and `ahead`."""

    out: float = 0.13
    ahead: float = 0.09
    turnout: float = 22
    heel: float = 0


@dataclass(frozen=True)
class Lifted:
    """A leg in the air with a pointed foot, its angles taken from the pelvis."""

    forward: float = 0
    out: float = 0
    turnout: float = 30
    knee: float = 5
    point: float = 60


@dataclass(frozen=True)
class Figure:
    """Trunk angles are (bow forwards, turn to screen right, lean to screen right)."""

    hips: Vector  # lowered if a planted foot is out of reach
    pelvis: Vector
    back: Vector
    head: Vector
    left_arm: Arm
    right_arm: Arm
    left_leg: Planted | Lifted
    right_leg: Planted | Lifted
    hair: tuple[float, float] = (0, 0)  # flung back, and to screen right
    grin: float = 0
    brows: float = 0


def _about(axes: str, *degrees: float) -> Rotation:
    return Rotation.from_euler(axes, degrees if len(axes) > 1 else degrees[0], degrees=True)


def trunk(angles: Vector, share: float = 1.0) -> Rotation:
    bow, turn, lean = (share * angle for angle in angles)
    return _about("ZYX", -lean, turn, bow)


def _mirrored(rotation: Rotation) -> Rotation:
    return Rotation.from_quat(rotation.as_quat() * (1, -1, -1, 1))


def _arm(arm: Arm) -> dict[str, Rotation]:
    shrug = _about("ZY", 0.22 * max(arm.lift, 0) + 0.06 * min(arm.lift, 0), -0.12 * arm.forward)
    return {
        "shoulder": shrug,
        "upper_arm": shrug.inv() * _about("ZYX", arm.lift, -arm.forward, -arm.roll),
        "lower_arm": _about("YX", -arm.elbow, -0.4 * arm.palm),
        "hand": _about("XZ", -0.6 * arm.palm, arm.wrist),
    }


def _lifted(leg: Lifted) -> dict[str, Rotation]:
    swing = Rotation.from_rotvec((-leg.forward, 0, leg.out), degrees=True)
    return {
        "upper_leg": swing * _about("Y", leg.turnout),
        "lower_leg": _about("X", leg.knee),
        "foot": _about("X", leg.point),
        "toes": _about("X", leg.point / 4),
    }


class _Leg:
    """Two-bone IK for a left leg, with the knee over the toes."""

    def __init__(self, model: Model) -> None:
        self.socket = offset(model.skeleton, "left_upper_leg")
        self.thigh = float(-offset(model.skeleton, "left_lower_leg")[1])
        self.shin = float(-offset(model.skeleton, "left_foot")[1])
        self.instep = offset(model.skeleton, "left_toes")
        self.ball_height = model.skeleton["left_toes"][1][1]

    def _ankle(self, leg: Planted) -> Floats:
        ball = np.array([leg.out, self.ball_height, leg.ahead])
        return ball - _about("YX", leg.turnout, leg.heel).apply(self.instep)

    def highest_hips(self, leg: Planted, hips: Floats, pelvis: Rotation) -> float:
        x, y, z = self._ankle(leg) - hips - pelvis.apply(self.socket)
        return float(hips[1] + y + np.sqrt((REACH * (self.thigh + self.shin)) ** 2 - x**2 - z**2))

    def solve(self, leg: Planted, hips: Floats, pelvis: Rotation) -> dict[str, Rotation]:
        span = self._ankle(leg) - hips - pelvis.apply(self.socket)
        a, b, c = self.thigh, self.shin, np.linalg.norm(span)
        at_hip = np.degrees(np.arccos((a * a + c * c - b * b) / (2 * a * c)))
        at_knee = 180 - np.degrees(np.arccos((a * a + b * b - c * c) / (2 * a * b)))
        up = -unit(span)
        hinge = unit(np.cross(up, _about("Y", leg.turnout).apply((0, 0, 1))))
        straight = Rotation.from_matrix(np.column_stack([hinge, up, np.cross(hinge, up)]))
        thigh, knee = straight * _about("X", -at_hip), _about("X", at_knee)
        return {
            "upper_leg": pelvis.inv() * thigh,
            "lower_leg": knee,
            "foot": (thigh * knee).inv() * _about("YX", leg.turnout, leg.heel),
            "toes": _about("X", -leg.heel),
        }


def solve(model: Model, figure: Figure) -> Pose:
    """The figure's pose. If a foot is planted, the lowest sole is exactly on the floor."""
    pelvis, hips, ik = trunk(figure.pelvis), np.array(figure.hips, dtype=float), _Leg(model)
    back, sideways = figure.hair
    rotations = {
        "hips": pelvis,
        "spine": trunk(figure.back, 0.5),
        "chest": trunk(figure.back, 0.5),
        "neck": trunk(figure.head, 0.45),
        "head": trunk(figure.head, 0.55),
        "ponytail_1": _about("YX", -0.8 * sideways, 0.4 * back),
        "ponytail_2": _about("ZX", 0.5 * sideways, 0.4 * back),
        "ponytail_3": _about("ZX", 0.4 * sideways, 0.3 * back),
    }
    sides = [
        ("left", figure.left_arm, figure.left_leg, np.ones(3), pelvis),
        ("right", figure.right_arm, figure.right_leg, FLIP, _mirrored(pelvis)),
    ]
    limits = [
        ik.highest_hips(leg, hips * flip, seen)
        for _, _, leg, flip, seen in sides
        if isinstance(leg, Planted)
    ]
    hips[1] = min([hips[1], *limits])
    for side, arm, leg, flip, seen in sides:
        legs = ik.solve(leg, hips * flip, seen) if isinstance(leg, Planted) else _lifted(leg)
        for part, rotation in (_arm(arm) | legs).items():
            rotations[f"{side}_{part}"] = rotation if side == "left" else _mirrored(rotation)
    pose = Pose(rotations, {"hips": hips}, {"grin": figure.grin, "brows_up": figure.brows})
    if not limits:
        return pose
    return replace(pose, translations={"hips": hips - (0, model.skinned(pose)[:, 1].min(), 0)})
