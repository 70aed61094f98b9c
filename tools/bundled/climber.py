"""The climber: a long-armed monkey in a neckerchief."""

from __future__ import annotations

import numpy as np

from .mesh import Floats, Mesh, join, ramp
from .model import Model
from .shapes import ellipsoid, hoop, loft
from .toy import INK, WHITE, ball, both_sides, cord, eye, grounded, limb, places, spot, symmetric

FUR, SKIN, BLUSH, SCARF = "#c9803f", "#ffdcb0", "#f5a58c", "#ff4f64"
# The arms are paler, to stand out from the trunk that they hang beside.
SLEEVE = "#e39d55"

SKELETON = symmetric(
    {
        "hips": (None, (0.0, 0.45, 0.0)),
        "chest": ("hips", (0.0, 0.56, 0.0)),
        "head": ("chest", (0.0, 0.78, 0.0)),
        "tail_1": ("hips", (0.0, 0.44, -0.08)),
        "tail_2": ("tail_1", (0.0, 0.40, -0.22)),
        "tail_3": ("tail_2", (0.0, 0.48, -0.34)),
    },
    {
        "left_upper_arm": ("chest", (0.13, 0.73, 0.0)),
        "left_lower_arm": ("left_upper_arm", (0.13, 0.47, 0.0)),
        "left_hand": ("left_lower_arm", (0.13, 0.22, 0.0)),
        "left_upper_leg": ("hips", (0.07, 0.44, 0.0)),
        "left_lower_leg": ("left_upper_leg", (0.07, 0.25, 0.0)),
        "left_foot": ("left_lower_leg", (0.07, 0.05, 0.0)),
    },
)
AT = places(SKELETON)


def _trunk() -> Mesh:
    sections = [
        (0, 0.375, 0, 0.0, 0.0),
        (0, 0.395, 0, 0.058, 0.055),
        (0, 0.46, 0.003, 0.092, 0.09),
        (0, 0.54, 0.008, 0.09, 0.092),
        (0, 0.63, 0.004, 0.096, 0.084),
        (0, 0.72, 0, 0.115, 0.076),
        (0, 0.77, 0, 0.078, 0.054),
        (0, 0.79, 0, 0.0, 0.0),
    ]
    trunk = loft(1, sections, FUR, 18, 3).painted(
        SKIN, lambda p: np.linalg.norm((p - (0, 0.57, 0.1)) * (0.9, 0.52, 1), axis=1) - 0.082
    )
    ends = [
        cord(
            [(0, 0.775, -0.065, 0.008), (x, y + 0.012, -0.105, 0.017), (x, y, -0.15, 0.004)],
            SCARF,
            6,
        )
        for x, y in ((0.012, 0.785), (-0.012, 0.735))
    ]
    scarf = join([hoop((0, 0.772, 0.002), (0, 1, 0.18), 0.062, 0.018, SCARF), *ends])
    trunk = trunk.bound("hips").bound("chest", ramp(trunk.points[:, 1], 0.49, 0.63))
    return join([trunk, scarf.bound("chest")])


def _head() -> Mesh:
    def mask(points: Floats) -> Floats:
        folded = np.column_stack([np.abs(points[:, 0]), points[:, 1:]])
        brow = np.linalg.norm(folded - (0.042, 0.897, 0.088), axis=1) - 0.052
        return np.minimum(brow, np.linalg.norm(folded - (0.03, 0.845, 0.08), axis=1) - 0.064)

    skull = ellipsoid((0, 0.88, 0.01), (0.1, 0.098, 0.098), FUR, 26).painted(SKIN, mask)
    side = [
        eye((0.046, 0.9, 0.092), (0.5, 0.18, 0.85), 0.026, WHITE, 0.66),
        spot((0.104, 0.88, -0.012), (0.8, 0, 0.6), 0.04, 0.014, SKIN),
        spot((0.112, 0.88, -0.006), (0.8, 0, 0.6), 0.024, 0.008, BLUSH),
        ellipsoid((0.1, 0.88, -0.016), (0.026, 0.036, 0.024), FUR, 8),
        ball((0.01, 0.862, 0.127), 0.0052, INK, 6),
    ]
    angles = np.linspace(-1.25, 1.25, 9)
    drop = 0.017 * np.cos(angles * 1.25)
    ring = np.sqrt(1 - (drop / 0.04) ** 2)
    smile = np.column_stack(
        [0.06 * ring * np.sin(angles), 0.84 - drop, 0.084 + 0.052 * ring * np.cos(angles)]
    )
    tuft = [
        cord([(0, 0.965, z, 0.016), (0, 0.99, z + 0.004, 0.009), (0, y, z + 0.026, 0.002)], FUR, 5)
        for y, z in ((0.997, 0.03), (1.005, 0.002), (0.995, -0.026))
    ]
    parts = [
        skull,
        join(side).paired(),
        ellipsoid((0, 0.84, 0.084), (0.06, 0.04, 0.052), SKIN, 16),
        cord(np.column_stack([smile, np.full(9, 0.0028)]), INK, 13, 4, (0, 1, 0)),
        ball(AT["head"], 0.048, FUR, 10),
        *tuft,
    ]
    return join(parts).bound("head")


def _tail() -> Mesh:
    curl = [(0.445, -0.07), (0.41, -0.15), (0.4, -0.22), (0.425, -0.295), (0.48, -0.34)]
    curl += [(0.55, -0.35), (0.605, -0.315), (0.61, -0.262), (0.57, -0.24), (0.54, -0.268)]
    radii = np.linspace(0.021, 0.014, len(curl))
    tail = cord([(0, y, z, r) for (y, z), r in zip(curl, radii, strict=True)], FUR, 34, 8)
    _, y, z = tail.points.T
    tail = tail.tinted(SKIN, ramp(z, -0.31, -0.27) * (y > 0.5))
    tail = tail.bound("tail_1").bound("tail_2", ramp(z, -0.18, -0.26))
    return tail.bound("tail_3", ramp(y, 0.45, 0.51) * (z < -0.15))


def _hand() -> Mesh:
    """Fingers hook round a bar along X at y = 0.17, from behind."""
    angles = np.radians([20, 80, 140, 200, 255])
    arc = np.column_stack([0.17 + 0.027 * np.cos(angles), -0.027 * np.sin(angles)])
    fingers = [cord([(x, y, z, 0.0098) for y, z in arc], SKIN, 8) for x in (0.112, 0.13, 0.148)]
    thumb = [(0.118, 0.212, 0.006, 0.012), (0.114, 0.2, 0.024, 0.01), (0.114, 0.182, 0.03, 0.009)]
    palm = ellipsoid((0.13, 0.208, -0.005), (0.03, 0.027, 0.025), SKIN, 10)
    return join([palm, cord(thumb, SKIN, 4), *fingers])


def _limbs() -> Mesh:
    shoulder, elbow, wrist = (AT[f"left_{name}"] for name in ("upper_arm", "lower_arm", "hand"))
    hip, knee, ankle = (AT[f"left_{name}"] for name in ("upper_leg", "lower_leg", "foot"))
    sole = [
        (-0.04, 0.022, 0.0, 0.0),
        (-0.03, 0.023, 0.022, 0.021),
        (0.0, 0.025, 0.028, 0.03),
        (0.05, 0.018, 0.032, 0.022),
        (0.09, 0.014, 0.031, 0.016),
        (0.1, 0.014, 0.0, 0.0),
    ]
    foot = [loft(2, [(0.07, y, z, wide, tall) for z, y, wide, tall in sole], SKIN, 10)]
    foot += [
        limb((x, 0.014, 0.07), (x, 0.012, 0.108), [0.012, 0.012], SKIN, 6)
        for x in (0.05, 0.07, 0.09)
    ]
    parts = {
        "upper_arm": limb(shoulder, elbow, [0.043, 0.033, 0.028], SLEEVE),
        "lower_arm": limb(elbow, wrist + np.array([0, 0.018, 0]), [0.028, 0.033, 0.024], SLEEVE),
        "hand": _hand(),
        "upper_leg": limb(hip, knee, [0.056, 0.046, 0.033], FUR),
        "lower_leg": limb(knee, ankle, [0.033, 0.032, 0.024], FUR),
        "foot": grounded(join(foot)),
    }
    return both_sides(join([part.bound(f"left_{name}") for name, part in parts.items()]))


def build() -> Model:
    return Model("climber", SKELETON, join([_trunk(), _head(), _tail(), _limbs()]), {})
