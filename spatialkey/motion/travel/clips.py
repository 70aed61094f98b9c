"""A clip as a walk: its travel apart from its poses, and its planted feet kept still."""

import math

import numpy as np
import scipy

from spatialkey.base import quaternions
from spatialkey.base.arrays import Bools, lengths
from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import legs_that_reach
from spatialkey.character.pose import Pose, concatenate, mix, pick
from spatialkey.character.skeleton import moved
from spatialkey.character.standing import carried, standing
from spatialkey.control.planting import soles_of
from spatialkey.motion.transitions.reel import Reel, in_space, on_floor, placed, reel_from
from spatialkey.motion.travel.footfalls import (
    heels_and_balls,
    hip_rises,
    holding_shifts,
    steady,
    with_feet_shifted,
)
from spatialkey.motion.travel.walk import LONGEST_WALK, RATE, SETTLING, Walk, halves_of

_SLOWEST = 0.12  # Sizes a second. A clip whose feet pass under it faster is on a treadmill.
_LEVEL = 0.08  # A share of the size: feet that are no further apart along the way are side by side.
# Shares of the size: how low a foot that is down is, how soft a sole, and how high one that is up.
_LOW, _GIVE, _CLEARANCE = 0.016, 0.002, 0.008
_STRAIGHTEST = 0.98  # Of a leg's length.
_AHEAD = np.radians(20)  # A clip that sets out this nearly ahead is turned to do so exactly.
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
    poses, down = _planted(character, poses)
    walked, pelvis = reel_from(character, poses, ""), legs_that_reach(character).pelvis
    middle = complex(on_floor(character.joint_positions(standing(character))[pelvis]))
    headings = scipy.ndimage.gaussian_filter1d(walked.headings, RATE / 2, mode="nearest")
    way = np.angle((walked.places[: 2 * RATE][-1] - walked.places[0]) * np.exp(-1j * headings[0]))
    facing = headings[0] + way * (abs(way) < _AHEAD)
    headings += np.interp(np.arange(len(down)), [0, RATE], [facing - headings[0], 0])
    places = walked.places - middle * np.exp(1j * headings)
    back = quaternions.from_rotvec(np.outer(-headings, [0, 1, 0]))
    poses = carried(character, poses, pelvis, back, in_space(-places * np.exp(-1j * headings)))
    places = (places - places[0]) * np.exp(-1j * facing)
    travel = np.column_stack([places.imag, places.real, np.degrees(headings - facing)])
    return Walk.of(character, poses, travel, down)


def _planted(character: Character, poses: Pose) -> tuple[Pose, Bools]:
    """A foot that is down is on the floor and still, and any other is clear of it.

    Also (frames, legs), whether each is down. It is judged by the sole, where that touches.
    """
    size, ends = character.size, legs_that_reach(character).ends
    mesh, rest = character.mesh.subset(soles_of(character, ends).ravel()), character.rest.morphs
    worlds = character.skeleton.world(concatenate([pick(character.stance, None), poses]))
    soles = np.reshape(
        [mesh.posed(world, rest) for world in worlds], (len(worlds), len(ends), -1, 3)
    )
    lows = soles[..., 1].min(axis=2)
    soles, heights = soles[1:], lows[1:] - lows[0]
    above = soles[..., 1] - lows[1:, :, None]
    pressures = scipy.special.softmax(-(above[1:] + above[:-1]) / (_GIVE * size), axis=2)
    slides = (pressures[..., None] * np.diff(soles[..., ::2], axis=0)).sum(axis=2)

    floor_track = worlds[1:, legs_that_reach(character).pelvis, :3:2, 3]
    paces = scipy.ndimage.uniform_filter1d(lengths(np.diff(floor_track, axis=0)), RATE // 3)
    slow = lengths(slides) < np.maximum(_SLOWEST * size / RATE, 0.5 * paces[:, None])
    low = heights < np.quantile(heights, 0.25, axis=0) + _LOW * size
    down = steady(low & (np.vstack([slow[:1], slow]) | np.vstack([slow, slow[-1:]])))

    clear = np.column_stack([scipy.ndimage.distance_transform_edt(~each) for each in down.T])
    sunk = heights * np.exp(-clear / 2) * (np.abs(heights) < 3 * _LOW * size)
    rises = np.maximum(heights - sunk, _CLEARANCE * size * ~down) - heights
    shifts = np.insert(holding_shifts(slides, down, size), 1, rises, axis=2)
    hips, knees, ankles = (worlds[1:, :, :3, 3][:, e] for e in legs_that_reach(character).joints.T)
    longest = _STRAIGHTEST * (lengths(knees - hips) + lengths(ankles - knees))
    sunken = np.array([0, max(-np.quantile(heights, 0.1), 0), 0])  # If it wades through the floor.
    lowered = sunken + np.outer(hip_rises(ankles + shifts - hips - sunken, longest, 2), [0, 1, 0])
    poses = moved(character.skeleton, poses, quaternions.IDENTITY, lowered)
    return with_feet_shifted(character, poses, shifts - lowered[:, None]), down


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
    frames = np.pad(frames, round(SETTLING * RATE / 2), "edge")
    before = np.minimum(frames.astype(int), last - 1)
    return mix(pick(poses, before), pick(poses, before + 1), frames - before)
