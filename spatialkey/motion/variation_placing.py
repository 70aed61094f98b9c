"""Finding room beside a curve for a new variation's target."""

import numpy as np
from scipy.spatial import cKDTree

from spatialkey.base.arrays import Floats, unit
from spatialkey.control.space import Space
from spatialkey.motion.path import Curve

# Seconds on either side of a new variation's frame, and its sidestep as a share of the layout.
REACH, _SIDESTEP = 0.5, 0.18
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)


def sidestep(space: Space, curve: Curve, time: float, axes: Floats) -> Floats:
    """The way in which a second curve keeps clearest of the others; out of plane if it must."""
    length = _SIDESTEP * (float(np.ptp(space.positions, axis=0).max()) or 1.0)
    flat = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) @ axes[:2]
    steps = length * unit(np.vstack([flat, flat + 0.7 * axes[2]]))
    ramps = np.linspace(-0.75, 0.75, 25)
    bumps = 1 - ramps**2 * (3 - 2 * np.abs(ramps))
    along = curve.along(time + REACH * ramps)
    others = [curve.values, *(v.second_curve[1] for v in space.variations)]
    dense = [np.linspace(c[:-1], c[1:], 5).reshape(-1, 3) for c in others]
    tree = cKDTree(np.vstack([*others, *dense]))
    room = tree.query(along + steps[:, None] * bumps[:, None])[0] / bumps
    scores = (1.5 * room.min(axis=1) + room[:, len(ramps) // 2]) * np.repeat([1, 0.8], len(flat))
    return steps[int(scores.argmax())]
