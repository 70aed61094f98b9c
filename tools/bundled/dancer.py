"""The dancer: her skeleton, body and outfit. Left parts are built, and mirrored."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .dancer_head import GOLD, SHADE, SKIN, head
from .mesh import Floats, Mesh, join, other_side, ramp
from .model import Model, Skeleton
from .shapes import ellipsoid, loft, spline, tube

TOP, TROUSERS, CREAM = "#ffc145", "#e8496b", "#fff1dc"
ARM_Y, LEG_X = 1.28, 0.08

_LEFT: Skeleton = {
    "left_shoulder": ("chest", (0.035, ARM_Y, 0.0)),
    "left_upper_arm": ("left_shoulder", (0.14, ARM_Y, 0.0)),
    "left_lower_arm": ("left_upper_arm", (0.385, ARM_Y, 0.0)),
    "left_hand": ("left_lower_arm", (0.605, ARM_Y, 0.0)),
    "left_upper_leg": ("hips", (LEG_X, 0.88, 0.0)),
    "left_lower_leg": ("left_upper_leg", (LEG_X, 0.49, 0.0)),
    "left_foot": ("left_lower_leg", (LEG_X, 0.08, 0.0)),
    "left_toes": ("left_foot", (LEG_X, 0.022, 0.1)),
}
SKELETON: Skeleton = {
    "hips": (None, (0.0, 0.93, 0.0)),
    "spine": ("hips", (0.0, 1.03, 0.0)),
    "chest": ("spine", (0.0, 1.15, 0.0)),
    "neck": ("chest", (0.0, 1.33, 0.0)),
    "head": ("neck", (0.0, 1.41, 0.0)),
    "ponytail_1": ("head", (0.0, 1.685, -0.135)),
    "ponytail_2": ("ponytail_1", (0.0, 1.63, -0.27)),
    "ponytail_3": ("ponytail_2", (0.0, 1.47, -0.265)),
    **_LEFT,
    **{
        other_side(name): (other_side(parent or ""), (-x, y, z))
        for name, (parent, (x, y, z)) in _LEFT.items()
    },
}


def _on_spine(mesh: Mesh) -> Mesh:
    x, y, _ = mesh.points.T
    mesh = mesh.bound("hips").bound("spine", ramp(y, 0.95, 1.08))
    mesh = mesh.bound("chest", ramp(y, 1.08, 1.21))
    for joint, outward in (("left_shoulder", x), ("right_shoulder", -x)):
        mesh = mesh.bound(joint, ramp(outward, 0.05, 0.15) * ramp(y, 1.19, 1.28))
    return mesh.bound("neck", ramp(y, 1.32, 1.37)).bound("head", ramp(y, 1.38, 1.44))


def _torso() -> Mesh:
    sections = [
        (0, 1.02, 0.002, 0.084, 0.065),
        (0, 1.07, 0.005, 0.088, 0.069),
        (0, 1.13, 0.01, 0.104, 0.081),
        (0, 1.19, 0.016, 0.118, 0.093),
        (0, 1.25, 0.006, 0.128, 0.077),
        (0, 1.3, -0.003, 0.132, 0.056),
        (0, 1.328, -0.005, 0.085, 0.043),
        (0, 1.35, -0.004, 0.038, 0.034),
        (0, 1.385, 0.0, 0.032, 0.032),
        (0, 1.45, 0.005, 0.036, 0.036),
    ]
    body = loft(1, sections, TOP, 28)

    def neckline(points: Floats) -> Floats:
        return np.linalg.norm((points - (0, 1.42, 0.045)) * (1.5, 1, 0.75), axis=1) - 0.155

    skin = body.clipped(neckline).tinted(SKIN)
    skin = skin.tinted(SHADE, ramp(skin.points[:, 1], 1.34, 1.41))
    top = body.clipped(lambda p: -neckline(p)).painted(CREAM, lambda p: neckline(p) - 0.016)
    sash = [
        (0, 0.995, 0.0, 0.096, 0.072),
        (0, 1.0, 0.0, 0.106, 0.081),
        (0, 1.045, 0.003, 0.095, 0.076),
        (0, 1.052, 0.003, 0.083, 0.064),
    ]
    buckle = ellipsoid((0, 1.022, 0.079), (0.02, 0.02, 0.008), GOLD)
    return _on_spine(join([skin, top, loft(1, sash, CREAM, 28), buckle]))


def _hand() -> Mesh:
    fingers = []
    for z, fan, length, droop in (
        (0.022, 0.014, 0.074, 0.006),
        (0.007, 0.001, 0.08, 0.02),
        (-0.008, -0.008, 0.074, 0.02),
        (-0.022, -0.02, 0.06, 0.009),
    ):
        fingers.append(
            [
                (0.66, ARM_Y, z * 0.9),
                (0.67 + length / 2, ARM_Y - droop * 0.2, z + fan * 0.5),
                (0.67 + length, ARM_Y - droop, z + fan),
            ]
        )
    thumb = [(0.618, ARM_Y, 0.008), (0.646, ARM_Y - 0.009, 0.04), (0.682, ARM_Y - 0.016, 0.058)]
    along = [0, 6, 12, 17, 21, 23, 24]
    taper = np.array([1.05, 1.05, 1.0, 0.93, 0.85, 0.55, 0.0])
    parts = [
        tube(spline(keys, 25)[along], taper * girth, taper * girth, (0, 1, 0), SKIN, 7)
        for keys, girth in zip([*fingers, thumb], [0.0092] * 4 + [0.011], strict=True)
    ]
    return join(parts)


def _arm() -> Mesh:
    def along_arm(rows: list[tuple[float, float, float]], colour: str, sides: int) -> Mesh:
        return loft(0, [(x, ARM_Y, 0, tall, deep) for x, tall, deep in rows], colour, sides)

    skin = [
        (0.2, 0.036, 0.036),
        (0.28, 0.035, 0.035),
        (0.345, 0.029, 0.03),
        (0.385, 0.027, 0.028),
        (0.425, 0.03, 0.031),
        (0.48, 0.029, 0.03),
        (0.57, 0.019, 0.022),
        (0.605, 0.016, 0.02),
        (0.635, 0.016, 0.03),
        (0.67, 0.012, 0.033),
        (0.686, 0.0, 0.0),
    ]
    sleeve = [
        (0.088, 0.0, 0.0),
        (0.103, 0.033, 0.035),
        (0.14, 0.048, 0.051),
        (0.19, 0.051, 0.053),
        (0.24, 0.046, 0.047),
        (0.255, 0.038, 0.038),
    ]
    cuff = [(0.245, 0.04, 0.04), (0.25, 0.046, 0.046), (0.27, 0.043, 0.043), (0.274, 0.033, 0.033)]
    band = [(0.55, 0.019, 0.022), (0.554, 0.028, 0.03), (0.58, 0.026, 0.028), (0.584, 0.016, 0.019)]
    arm = join(
        [
            along_arm(skin, SKIN, 12),
            along_arm(sleeve, TOP, 16),
            along_arm(cuff, CREAM, 16),
            along_arm(band, TROUSERS, 12),
            _hand(),
        ]
    )
    x, _, z = arm.points.T
    # The blend is tight behind a hinge, to keep its point, and wide in its fold.
    elbow = ramp((x - 0.385) / (0.028 + 0.02 * ramp(z, -0.02, 0.03)), -1, 1)
    arm = arm.bound("left_upper_arm").bound("left_lower_arm", elbow)
    return arm.bound("left_hand", ramp(x, 0.583, 0.627))


def _trouser_leg() -> Mesh:
    """One leg, widening into half of the pelvis so that the pair meet on the midline."""
    sections = [
        (LEG_X, 0.27, -0.004, 0.036, 0.038),
        (LEG_X, 0.37, -0.007, 0.046, 0.05),
        (LEG_X, 0.44, -0.002, 0.044, 0.046),
        (LEG_X, 0.49, 0.003, 0.044, 0.047),
        (LEG_X, 0.54, 0.003, 0.049, 0.052),
        (LEG_X, 0.64, 0.004, 0.062, 0.066),
        (LEG_X, 0.74, 0.003, 0.072, 0.077),
        (0.078, 0.8, -0.002, 0.077, 0.083),
        (0.066, 0.85, -0.008, 0.09, 0.09),
        (0.044, 0.9, -0.011, 0.107, 0.094),
        (0.015, 0.955, -0.006, 0.115, 0.086),
        (0.0, 1.02, 0.0, 0.09, 0.069),
    ]
    leg = loft(1, sections, TROUSERS, 22).clipped(lambda p: -p[:, 0])
    x, y, z = leg.points.T
    behind = ramp(z, 0.04, -0.06)
    crease = (0.82 + 0.55 * x - 0.015 * behind - y) / (0.06 + 0.035 * behind)
    # The seam belongs to the hips alone, so that the halves never part.
    thigh = ramp(crease, -1, 1) * np.maximum(ramp(x, 0.0, 0.05), ramp(y, 0.8, 0.74))
    knee = ramp((0.49 - y) / (0.04 + 0.03 * behind), -1, 1)
    return _on_spine(leg).bound("left_upper_leg", thigh).bound("left_lower_leg", knee)


def _leg_warmer() -> Mesh:
    profile = [
        (0.092, 0.026),
        (0.1, 0.042),
        (0.125, 0.047),
        (0.15, 0.042),
        (0.18, 0.049),
        (0.215, 0.046),
        (0.26, 0.052),
        (0.335, 0.056),
        (0.347, 0.042),
    ]
    warmer = loft(1, [(LEG_X, y, -0.005, r, r * 1.05) for y, r in profile], CREAM)
    warmer = warmer.painted(TOP, lambda p: np.abs(p[:, 1] - 0.2975) - 0.012)
    return warmer.bound("left_lower_leg")


def _foot() -> Mesh:
    profile = [
        (-0.046, 0.03, 0.0, 0.0),
        (-0.036, 0.032, 0.022, 0.027),
        (-0.005, 0.045, 0.031, 0.047),
        (0.04, 0.037, 0.034, 0.039),
        (0.09, 0.023, 0.038, 0.026),
        (0.135, 0.017, 0.031, 0.019),
        (0.157, 0.015, 0.017, 0.012),
        (0.163, 0.015, 0.0, 0.0),
    ]
    foot = loft(2, [(LEG_X, y, z, wide, tall) for z, y, wide, tall in profile], TROUSERS, 16)
    foot = replace(foot, points=np.maximum(foot.points, (-1, 0, -1)))
    foot = foot.painted(SKIN, lambda p: 0.049 + 0.012 * ramp(p[:, 2], 0.0, -0.04) - p[:, 1])
    ankle = loft(1, [(LEG_X, y, -0.002, 0.024, 0.027) for y in (0.055, 0.085, 0.12)], SKIN, 12)
    foot = join([foot, ankle])
    _, y, z = foot.points.T
    foot = foot.bound("left_foot").bound("left_toes", ramp(z, 0.08, 0.12))
    return foot.bound("left_lower_leg", ramp(y, 0.07, 0.11))


def build() -> Model:
    body = join([_torso(), join([_arm(), _trouser_leg(), _leg_warmer(), _foot()]).paired()])
    morphs = {"grin": join([body, head(grin=1)]), "brows_up": join([body, head(brows=1)])}
    return Model("dancer", SKELETON, join([body, head()]), morphs)
