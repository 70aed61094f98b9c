"""A clip as a walk: its travel apart from its poses, and its planted feet kept still."""

import math

import numpy as np
import scipy

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import legs_that_reach, shift_feet
from spatialkey.character.kinematics import Armature
from spatialkey.character.pose import Pose, concatenate, mix, pick, stack, unstack
from spatialkey.character.skeleton import moved
from spatialkey.character.standing import carried, standing
from spatialkey.motion.transitions.reel import Reel, in_space, on_floor, placed, reel_from
from spatialkey.motion.travel.footfalls import footfalls, heels_and_balls, holding_shifts
from spatialkey.motion.travel.walk import LONGEST_WALK, RATE, Walk, halves_of

_SLOWEST = 0.12  # Sizes a second. A clip whose feet pass under it faster is on a treadmill.
_LEVEL = 0.08  # A share of the size: feet that are no further apart along the way are side by side.
_EASING = 0.4  # Seconds in which it gets up to speed, and stops.


def walk_from(reel: Reel, seconds: float = 0) -> Walk:
    """A cycle goes round for about so many seconds, and twice at least."""
    character = reel.character
    halves_of(character)
    if max(seconds, reel.last / RATE) > LONGEST_WALK:
        raise SpatialkeyError(f"a walk can last {LONGEST_WALK // 60} minutes at most")
    if reel.last < _EASING * RATE:
        raise SpatialkeyError("the clip is too short to walk with")
    laps = max(math.ceil(seconds * RATE / reel.last), 2) if reel.cyclic else 1
    poses = _off_the_treadmill(character, _in_the_world(reel, laps))
    return walk_of(character, _from_rest_to_rest(character, poses))


def walk_of(character: Character, poses: Pose) -> Walk:
    """From poses in the world, at `RATE` a second."""
    feet = character.joint_positions(poses)[:, heels_and_balls(character)]
    down = footfalls(feet, character.size, RATE)
    poses = with_feet_shifted(character, poses, holding_shifts(feet, down, character.size))

    walked, pelvis = reel_from(character, poses, ""), legs_that_reach(character).pelvis
    middle = complex(on_floor(character.joint_positions(standing(character))[pelvis]))
    facing = walked.headings[:RATE].mean()
    headings = walked.headings - np.interp(
        np.arange(len(feet)), [0, RATE], [walked.headings[0] - facing, 0]
    )
    places = walked.places - middle * np.exp(1j * headings)
    back = quaternions.from_rotvec(np.outer(-headings, [0, 1, 0]))
    poses = carried(character, poses, pelvis, back, in_space(-places * np.exp(-1j * headings)))
    places = (places - places[0]) * np.exp(-1j * facing)
    travel = np.column_stack([places.imag, places.real, np.degrees(headings - facing)])
    return Walk.of(character, poses, travel, down[:, 0] | down[:, 1])


def with_feet_shifted(character: Character, poses: Pose, shifts: Floats) -> Pose:
    """`shifts` has, for each of the poses, x and z for each leg."""
    shifted = []
    for pose, row in zip(unstack(poses), shifts, strict=True):
        armature = Armature.of(character.skeleton, pose)
        shift_feet(armature, legs_that_reach(character), row.flatten())
        shifted.append(armature.pose(pose.morphs))
    return stack(shifted)


def _in_the_world(reel: Reel, laps: int) -> Pose:
    places, headings, parts = reel.places, reel.headings, []
    for lap in range(laps):
        parts.append(
            pick(placed(reel.character, reel.poses, places, headings), slice(bool(lap), None))
        )
        turn = headings[-1] - headings[0]
        places, headings = places[-1] + (places - places[0]) * np.exp(1j * turn), headings + turn
    return concatenate(parts)


def _off_the_treadmill(character: Character, poses: Pose) -> Pose:
    """A clip that walks on the spot goes as fast as its lowest foot passes under it."""
    feet = character.joint_positions(poses)[:, heels_and_balls(character).ravel()]
    lowest = (feet[..., 1] - feet[..., 1].min(axis=0)).argmin(axis=1)
    frames = np.arange(len(feet))
    drift = np.median(np.gradient(feet, axis=0)[frames, lowest], axis=0) * [1, 0, 1]
    if lengths(drift) * RATE < _SLOWEST * character.size:
        return poses
    return moved(character.skeleton, poses, quaternions.IDENTITY, np.outer(-frames, drift))


def _from_rest_to_rest(character: Character, poses: Pose) -> Pose:
    """From when its feet are first side by side to when they last are, easing in and out."""
    spot = reel_from(character, poses, "").poses
    ahead = character.joint_positions(spot)[:, legs_that_reach(character).ends[:2], 2]
    gaps = np.abs(np.diff(ahead, axis=1))[:, 0] / character.size
    level = np.flatnonzero(
        (gaps < _LEVEL) & (gaps <= scipy.ndimage.minimum_filter1d(gaps, 3) + 0.002)
    )
    first, last = 0, len(gaps) - 1
    if level.size and level[0] < RATE and last - level[-1] < RATE < 2 * np.ptp(level):
        first, last = level[0], level[-1]
    ramp = round(_EASING * RATE)
    count = last - first + ramp
    speeds = np.minimum((np.arange(count) + 0.5) / ramp, 1)
    frames = np.append(0, np.cumsum(np.minimum(speeds, speeds[::-1])))
    frames = first + frames * (last - first) / frames[-1]
    before = np.minimum(frames.astype(int), last - 1)
    return mix(pick(poses, before), pick(poses, before + 1), frames - before)
