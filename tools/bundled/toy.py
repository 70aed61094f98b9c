"""Parts for jointed figures. Segments are rigid and end in balls, so that any bend looks whole."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .mesh import Floats, Mesh, join, other_side, unit
from .model import Skeleton
from .shapes import circle, ellipsoid, refine, solid, spline, tube

INK, WHITE = "#1d1a26", "#ffffff"
X = np.array([1.0, 0.0, 0.0])

_FAR_SHADE = 0.55


def symmetric(middle: Skeleton, left: Skeleton) -> Skeleton:
    right = {
        other_side(name): (other_side(parent or ""), (-x, y, z))
        for name, (parent, (x, y, z)) in left.items()
    }
    return {**middle, **left, **right}


def places(skeleton: Skeleton) -> dict[str, Floats]:
    return {name: np.array(place) for name, (_, place) in skeleton.items()}


def both_sides(left: Mesh) -> Mesh:
    """A left limb and its mirror image. The left is darker, to tell them apart from the side."""
    return join([replace(left, colours=left.colours * _FAR_SHADE), left.mirrored()])


def lathe(
    start: ArrayLike,
    direction: ArrayLike,
    profile: ArrayLike,
    colour: str,
    sides: int = 12,
    width: float = 1.0,
) -> Mesh:
    """Rows of distance and radius, spun about a line. `width` stretches it along X."""
    axis = unit(direction)
    top = unit(np.cross(axis, X if abs(axis[0]) < 0.9 else (0, 1, 0)))
    cos, sin = circle(sides)
    ring = cos[:, None] * top + sin[:, None] * np.cross(top, axis) * width
    along, radii = np.asarray(profile, dtype=float).T[..., None, None]
    return solid(np.asarray(start) + along * axis + radii * ring, colour)


def limb(
    start: ArrayLike,
    end: ArrayLike,
    radii: ArrayLike,
    colour: str,
    sides: int = 12,
    width: float = 1.0,
) -> Mesh:
    """A capsule whose radius flows through `radii`."""
    line, girths = np.subtract(end, start), np.asarray(radii, dtype=float)
    length = np.linalg.norm(line)
    shaft = np.column_stack([np.linspace(0, length, len(girths)), girths])
    angles = np.radians([0, 30, 60])
    cap = np.column_stack([np.cos(angles), np.sin(angles)])
    profile = [
        cap * (-girths[0], girths[0]),
        refine(shaft, 2) if len(girths) > 2 else shaft,
        cap[::-1] * girths[-1] + (length, 0),
    ]
    return lathe(start, line, np.vstack(profile), colour, sides, width)


def ball(centre: ArrayLike, radius: float, colour: str, sides: int = 12) -> Mesh:
    return ellipsoid(centre, [radius] * 3, colour, sides)


def puck(
    centre: ArrayLike,
    radius: float,
    depth: float,
    colour: str,
    sides: int = 14,
    axis: ArrayLike = X,
) -> Mesh:
    """A disc with bevelled edges, reaching `depth` each way along its axis."""
    bevel = min(radius / 4, depth / 1.5)
    half = np.array([(depth - bevel, radius), (depth, radius - bevel), (depth, 0)])
    return lathe(centre, axis, np.vstack([half[::-1] * (-1, 1), half]), colour, sides)


def cord(keys: ArrayLike, colour: str, count: int = 12, sides: int = 6, up: ArrayLike = X) -> Mesh:
    """A round-ended tube flowing through rows of x, y, z and radius."""
    rows = spline(keys, count)
    ends = []
    for end, inner in ((rows[0], rows[1]), (rows[-1], rows[-2])):
        out = unit(end[:3] - inner[:3]) * end[3]
        ends.append([[*end[:3] + 0.7 * out, 0.7 * end[3]], [*end[:3] + out, 0]])
    rows = np.vstack([ends[0][::-1], rows, ends[1]])
    return tube(rows[:, :3], rows[:, 3], rows[:, 3], up, colour, sides)


def spot(
    centre: ArrayLike, facing: ArrayLike, radius: float, depth: float, colour: str, width: float = 1
) -> Mesh:
    """A shallow dome, to lie on a surface."""
    angles = np.radians([110, 85, 55, 28, 0])
    profile = np.column_stack([depth * np.cos(angles), radius * np.sin(angles)])
    return lathe(centre, facing, profile, colour, 12, width)


def eye(centre: ArrayLike, facing: ArrayLike, radius: float, iris: str, pupil: float) -> Mesh:
    """A left eye that glances forward, with a glint."""
    out, middle = unit(facing), np.asarray(centre)
    gaze = unit(out + np.array([-0.16, 0, 0.24]))
    up = unit(np.cross(gaze, np.cross((0, 1, 0), gaze)))
    glint = middle + radius * (0.52 * gaze + 0.3 * up)
    return join(
        [
            spot(middle, out, radius, 0.5 * radius, iris),
            spot(middle + 0.34 * radius * gaze, gaze, pupil * radius, 0.24 * radius, INK),
            spot(glint, gaze + 0.3 * up, 0.2 * radius, 0.08 * radius, WHITE),
        ]
    )


def grounded(mesh: Mesh) -> Mesh:
    """Flattened where it would be below the floor."""
    return replace(mesh, points=np.maximum(mesh.points, (-np.inf, 0, -np.inf)))
