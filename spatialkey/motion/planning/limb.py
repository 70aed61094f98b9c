"""The least change to a limb's motion that keeps it out of some solids, frame by frame.

A change is a shift of the wrist and a swivel of the elbow. Dynamic programming over a grid of them
picks the way round, and a continuous search then smooths it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from spatialkey.base.arrays import Floats, Ints, lengths, unit
from spatialkey.base.compiled import compiled
from spatialkey.base.vectors import Vec, vec

# The grid: shifts in limb's lengths, and swivels in radians.
_SHIFTS, _SWIVELS = np.linspace(-0.72, 0.72, 13), np.linspace(-1.4, 1.4, 5)
_SWIVEL_COST, _PACE_COST, _BEND_COST = 0.3, 8.0, 60.0  # Beside a shift of the limb's length.
_DEPTH_COST, _CLEARANCE, _STRAIGHTEST = 3e3, 0.03, 0.995
_UPPER, _LOWER = (0.55, 1.0), (0.25, 0.5, 0.75, 1.0)  # Of the way along each bone.


class Obstacle(NamedTuple):
    """A box with rounded edges, at each frame. With no sides, it is a ball.

    Attributes:
        centres, axes: (frames, 3) and (frames, 3, 3).
        allowed: (frames,), how deep the limb may be.
    """

    centres: Floats
    axes: Floats
    half: Floats
    rounding: float
    allowed: Floats

    def packed(self) -> "Obstacle":
        """In the one layout for which the loops are compiled."""
        arrays = (self.centres, self.axes, self.half, self.allowed)
        centres, axes, half, allowed = (np.ascontiguousarray(each, float) for each in arrays)
        return Obstacle(centres, axes, half, float(self.rounding), allowed)


class LimbPath(NamedTuple):
    """
    Attributes:
        joints: (frames, 3, 3): the shoulder, the elbow and the wrist.
        hand: (frames, n, 4), balls that fill it and what it holds: from the wrist, and a radius.
        radii: of the upper bone and the lower.
        free: (frames,), whether its end may be moved. A planted foot may not.
    """

    joints: Floats
    hand: Floats
    radii: Floats
    free: np.ndarray

    @property
    def length(self) -> float:
        return float(lengths(np.diff(self.joints[0], axis=0)).sum())

    def changed(self, frames: Ints | int, changes: Floats) -> tuple[Floats, Floats]:
        """The elbows and the wrists, for (n, 4) changes at one frame or at one each."""
        root, elbow, wrist = np.moveaxis(self.joints[frames], -2, 0)
        upper, lower = lengths(elbow - root)[..., None], lengths(wrist - elbow)[..., None]
        span = wrist + changes[:, :3] * self.length - root
        longest = np.maximum(_STRAIGHTEST * (upper + lower), lengths(wrist - root)[..., None])
        far, axis = lengths(span)[:, None].clip(0.3 * (upper + lower), longest), unit(span)
        was = unit(wrist - root)
        out = unit(np.cross(was, np.cross(elbow - root, was)))
        out = out - (axis + was) * (np.vecdot(out, axis) / (1.001 + np.vecdot(axis, was)))[:, None]
        out = out * np.cos(changes[:, 3:]) + np.cross(axis, out) * np.sin(changes[:, 3:])
        along = (upper**2 - lower**2 + far**2) / (2 * far)
        return root + along * axis + np.sqrt((upper**2 - along**2).clip(0)) * out, root + far * axis

    def depths(self, frames: Ints | int, changes: Floats, solids: Sequence[Obstacle]) -> Floats:
        """(n, solids): how much deeper than is allowed; negative if it is clear."""
        elbows, wrists = self.changed(frames, changes)
        frames = np.resize(frames, len(changes))
        limb = np.ascontiguousarray(self.joints[:, 0]), np.ascontiguousarray(self.hand), self.radii
        return np.transpose([_depths(*limb, frames, elbows, wrists, s.packed()) for s in solids])


@compiled
def _depths(
    roots: Floats,
    hands: Floats,
    radii: Floats,
    frames: Ints,
    elbows: Floats,
    wrists: Floats,
    solid: Obstacle,
) -> Floats:
    depths = np.empty(len(frames))
    for row, frame in enumerate(frames):
        root, elbow, wrist = vec(roots, frame), vec(elbows, row), vec(wrists, row)
        depth, balls = -math.inf, hands[frame]
        for along in _UPPER:
            depth = max(depth, radii[0] - _gap(solid, frame, root + (elbow - root) * along))
        for along in _LOWER:
            depth = max(depth, radii[1] - _gap(solid, frame, elbow + (wrist - elbow) * along))
        for ball in range(len(balls)):
            depth = max(depth, balls[ball, 3] - _gap(solid, frame, wrist + vec(balls, ball)))
        depths[row] = depth - solid.allowed[frame]
    return depths


@compiled
def _gap(solid: Obstacle, frame: int, point: Vec) -> float:
    """Negative inside."""
    off, axes = point - vec(solid.centres, frame), solid.axes
    outside, nearest = 0.0, -math.inf
    for k in range(3):
        along = off.x * axes[frame, 0, k] + off.y * axes[frame, 1, k] + off.z * axes[frame, 2, k]
        past = abs(along) - solid.half[k]
        outside, nearest = outside + max(past, 0.0) ** 2, max(nearest, past)
    return math.sqrt(outside) + min(nearest, 0.0) - solid.rounding


def way_round(path: LimbPath, solids: Sequence[Obstacle]) -> Floats:
    """(frames, 4) changes, which are zero at both ends unless the limb is in a solid there."""
    rough = _searched(path, solids)
    frames, weights = np.arange(len(rough)), np.array([1, 1, 1, _SWIVEL_COST**2])

    def cost(flat: Floats) -> tuple[float, Floats]:
        changes = flat.reshape(-1, 4)
        tried = (changes + 1e-5 * np.eye(5, 4)[:, None]).reshape(-1, 4)
        clashes = _clashes(path, np.tile(frames, 5), tried, solids).reshape(5, -1)
        padded = np.pad(changes, ((2, 2), (0, 0)), "edge")
        pace, bends = np.diff(padded[1:-1], axis=0), np.diff(padded, 2, axis=0)
        total = (
            (changes**2).sum(0)
            + _PACE_COST * (pace**2).sum(0)
            + _BEND_COST * (bends[1:-1] ** 2).sum(0)
        )
        slopes = changes - _PACE_COST * np.diff(pace, axis=0)
        back = np.diff(np.pad(bends[1:-1], ((2, 2), (0, 0))), 2, axis=0)
        back[[1, -2]] += back[[0, -1]]
        slopes = 2 * weights * (slopes + _BEND_COST * back[1:-1])
        return total @ weights + clashes[4].sum(), (
            slopes + (clashes[:4] - clashes[4]).T / 1e-5
        ).ravel()

    limits = np.outer(path.free, [1, 1, 1, 0]) * _SHIFTS[-1] + [0, 0, 0, _SWIVELS[-1]]
    limits[[0, -1]] *= rough[[0, -1]].any(axis=1, keepdims=True)
    bounds = scipy.optimize.Bounds(-limits.ravel(), limits.ravel())
    found = scipy.optimize.minimize(
        cost, rough.ravel(), jac=True, bounds=bounds, options={"maxiter": 150}
    )
    return found.x.reshape(-1, 4)


def _clashes(
    path: LimbPath, frames: Ints | int, changes: Floats, solids: Sequence[Obstacle]
) -> Floats:
    depths = path.depths(frames, changes, solids) / path.length + _CLEARANCE
    return _DEPTH_COST * np.square(depths.clip(0)).sum(axis=1)


def _searched(path: LimbPath, solids: Sequence[Obstacle]) -> Floats:
    """From one frame to the next, each of the four numbers moves by one place at most."""
    axes = (_SHIFTS, _SHIFTS, _SHIFTS, _SWIVELS)
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    changes, scales = grid.reshape(-1, 4), np.array([1, 1, 1, _SWIVEL_COST])
    sizes, shifted = np.square(changes * scales).sum(axis=1), changes[:, :3].any(axis=1)
    paces = _PACE_COST * np.square([each[1] - each[0] for each in axes] * scales)
    moves = np.stack(np.meshgrid(*[[1.0, 0, 1]] * 4, indexing="ij"), axis=-1) @ paces
    totals, best = [], np.zeros(grid.shape[:-1])
    for frame, free in enumerate(path.free):
        ends = 1 + 1e3 * (frame in (0, len(path.free) - 1))
        own = ends * sizes + 3 * _clashes(path, frame, changes, solids) + 1e6 * (shifted & ~free)
        for axis, pace in enumerate(paces):
            structure = np.expand_dims([-pace, 0, -pace], [n for n in range(4) if n != axis])
            best = scipy.ndimage.grey_erosion(best, structure=structure, mode="nearest")
        best = best + own.reshape(best.shape)
        totals.append(best.astype(np.float32))
    rows = [np.array(np.unravel_index(best.argmin(), best.shape))]
    for total in reversed(totals[:-1]):
        around = np.pad(total, 1, constant_values=np.inf)[tuple(slice(n, n + 3) for n in rows[-1])]
        rows.append(rows[-1] + np.unravel_index((around + moves).argmin(), moves.shape) - 1)
    return grid[tuple(np.transpose(rows[::-1]))]
