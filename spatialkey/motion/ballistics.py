"""A body in free flight: its centre on a parabola, and its angular momentum constant.

The body is points of mass, (frames, points, 3), which change shape as they were performed.
"""

from typing import NamedTuple

import numpy as np
import scipy

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.gravity import GRAVITY

_TURNED = 0.02  # Radians. A landing that is further off than this was not found.


class Trajectory(NamedTuple):
    """
    Attributes:
        centres: (frames, 3), of mass. `performed` is where that was.
        turns: (frames, 4), about it, from the body as it was performed.
        exact: whether momentum alone brings it to its landing.
    """

    performed: Floats
    centres: Floats
    turns: Floats
    exact: bool


def rise_of(seconds: float, gain: float) -> float:
    """The top of a flight that lands `gain` metres higher, from its start."""
    return max(gain / seconds + GRAVITY * seconds / 2, 0) ** 2 / (2 * GRAVITY)


def seconds_for(rise: float, gain: float) -> float:
    return float(np.sqrt(2 * rise / GRAVITY) + np.sqrt(2 * max(rise - gain, 0) / GRAVITY))


def whole_turns(frames: Floats, axis: Floats) -> float:
    """How many (frames, 4) rotations make about an axis, besides getting from first to last."""
    steps = quaternions.to_rotvec(
        quaternions.multiply(frames[1:], quaternions.inverse(frames[:-1]))
    )
    direct = quaternions.to_rotvec(quaternions.multiply(frames[-1], quaternions.inverse(frames[0])))
    return float((steps.sum(axis=0) - direct) @ axis / (2 * np.pi))


def flown(
    points: Floats, masses: Floats, frames: Floats, dt: float, axis: Floats, turns: int
) -> Trajectory:
    """It starts and ends as performed. `frames` is (frames, 4), the rotation of its pelvis."""
    performed, times = masses @ points / masses.sum(), dt * np.arange(len(points))
    centres = performed[0] + np.outer(times / times[-1], performed[-1] - performed[0])
    centres[:, 1] += GRAVITY / 2 * times * (times[-1] - times)

    # As the pelvis sees it, half way through each step.
    shapes = (points - performed[:, None]) @ quaternions.to_matrix(frames)
    middles, rates = (shapes[1:] + shapes[:-1]) / 2, np.diff(shapes, axis=0) / dt
    spreads = middles.mT @ (masses[:, None] * middles)
    inertias = np.trace(spreads, axis1=1, axis2=2)[:, None, None] * np.eye(3) - spreads
    looseness, own = np.linalg.inv(inertias), masses @ np.cross(middles, rates)

    def rolled_out(momenta: Floats) -> Floats:
        """(frames, momenta, 4)."""
        path = [np.tile(frames[0], (len(momenta), 1))]
        for loose, inner in zip(looseness, own, strict=True):
            half = path[-1]
            for share in (0.5, 1.0):
                seen = quaternions.rotate(quaternions.inverse(half), momenta)
                half = quaternions.multiply(
                    path[-1], quaternions.from_rotvec((seen - inner) @ loose * dt * share)
                )
            path.append(half)
        return np.array(path)

    def misses(path: Floats) -> Floats:
        return quaternions.to_rotvec(
            quaternions.multiply(frames[-1], quaternions.inverse(path[-1]))
        )

    direct = misses(frames[:1])
    in_body = quaternions.rotate(quaternions.inverse(frames[0]), 2 * np.pi * turns * axis + direct)
    drift = (looseness @ own[..., None])[..., 0].sum(axis=0) * dt
    guess = quaternions.rotate(
        frames[0], np.linalg.solve(looseness.sum(axis=0) * dt, in_body + drift)
    )
    scale = max(float(lengths(guess)), float(np.trace(inertias[0])) / times[-1] / 10)

    def jacobian(momentum: Floats) -> Floats:
        tried = misses(rolled_out(scale * (momentum + 1e-6 * np.eye(4, 3))))
        return (tried[:3] - tried[3]).T / 1e-6

    found = scipy.optimize.least_squares(
        lambda each: misses(rolled_out(scale * each[None]))[0],
        guess / scale,
        jacobian,
        x_scale=0.05,
        max_nfev=30,
    )
    path = rolled_out(scale * found.x[None])[:, 0]
    exact = lengths(miss := misses(path)) < _TURNED and abs(whole_turns(path, axis) - turns) < 0.5
    path = quaternions.multiply(quaternions.from_rotvec(np.outer(times / times[-1], miss)), path)
    return Trajectory(
        performed, centres, quaternions.multiply(path, quaternions.inverse(frames)), bool(exact)
    )
