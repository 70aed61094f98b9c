"""When a motion's feet are down, and how to keep them from sliding then."""

import numpy as np
import scipy

from spatialkey.base.arrays import Bools, Floats, Ints, interpolated, lengths
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import legs_that_reach, shift_feet
from spatialkey.character.kinematics import Armature
from spatialkey.character.pose import Pose, stack, unstack

# In character sizes: a foot is down if it is this low, and moves less than this in a second.
_LOW, _SLOW = 0.04, 0.2
_MOST_HOLD = 0.2  # A share of the size. A foot that slides further is meant to.


def heels_and_balls(character: Character) -> Ints:
    """(2, legs): each leg's ankle, and the ball of its foot, or the ankle again if it has none."""
    ankles = legs_that_reach(character).ends.tolist()
    balls = [(*character.skeleton.children[ankle], ankle)[0] for ankle in ankles]
    return np.array([ankles, balls], dtype=int)


def touching(feet: Floats, size: float, fps: float) -> Bools:
    """(frames, 2, legs), for the (frames, 2, legs, 3) places of heels and balls."""
    heights = feet[..., 1] - np.quantile(feet[..., 1], 0.05, axis=0)
    speeds = lengths(np.gradient(feet, axis=0)) * fps if len(feet) > 1 else 0.0
    return (heights < _LOW * size) & (speeds < _SLOW * size)


def steady(down: Bools) -> Bools:
    """(frames, ...) contacts, less the frame or two in which a planted foot only jitters."""
    padded = np.concatenate([down[:1], down[:1], down, down[-1:], down[-1:]])
    return scipy.ndimage.binary_closing(padded, np.ones((3, *[1] * (down.ndim - 1))))[2:-2]


def runs_of(flags: Bools) -> list[slice]:
    return [each[0] for each in scipy.ndimage.find_objects(scipy.ndimage.label(flags)[0])]


def pivot_slides(feet: Floats, down: Bools) -> Floats:
    """(frames - 1, legs, 2): how each foot's ball moves, or its heel if that alone is down."""
    moves, stays = np.diff(feet[..., ::2], axis=0), (down[:-1] & down[1:])[..., None]
    return np.where(stays[:, 1] | ~stays[:, 0], moves[:, 1], moves[:, 0])


def holding_shifts(slides: Floats, down: Bools, size: float) -> Floats:
    """(frames, legs, 2): x and z by which to move each foot, so that it is still while it is down.

    `slides` is how far it goes from each frame to the next. In the air, it makes up the gap.
    """
    slid = np.concatenate([np.zeros((1, *slides.shape[1:])), np.cumsum(slides, axis=0)])
    frames, shifts = np.arange(len(slid)), np.zeros_like(slid)
    for leg, planted in enumerate(down.T):
        for run in runs_of(planted):
            shifts[run, leg] = slid[run, leg].mean(axis=0) - slid[run, leg]
        if planted.any():
            shifts[:, leg] = interpolated(frames, frames[planted], shifts[planted, leg])
    return shifts.clip(-_MOST_HOLD * size, _MOST_HOLD * size)


def hip_rises(spans: Floats, longest: Floats | float, spread: float) -> Floats:
    """(frames,), 0 or less: smooth, and low enough that no knee must snap straight.

    `spans` is (frames, legs, 3), from each hip to its ankle, and `spread` is in frames.
    """
    heights = np.sqrt(np.maximum(longest**2 - lengths(spans[..., ::2]) ** 2, 0))
    rises = np.minimum((heights + spans[..., 1]).min(axis=1), 0)
    rises = scipy.ndimage.minimum_filter1d(rises, 1 + 2 * round(spread), mode="nearest")
    return scipy.ndimage.gaussian_filter1d(rises, spread, mode="nearest")


def with_feet_shifted(character: Character, poses: Pose, shifts: Floats) -> Pose:
    """`shifts` is (poses, legs, 3)."""
    shifted = []
    for pose, row in zip(unstack(poses), shifts, strict=True):
        armature = Armature.of(character.skeleton, pose)
        shift_feet(armature, legs_that_reach(character), row.copy())
        shifted.append(armature.pose(pose.morphs))
    return stack(shifted)


def footing_shifts(rows: Floats) -> Floats:
    """(..., legs, 3), from rows of x and z for each leg in turn."""
    return np.insert(rows.reshape(*rows.shape[:-1], -1, 2), 1, 0.0, axis=-1)
