"""The bundled walk, made for any two legs: a body carried over footprints."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from spatialkey.base import quaternions
from spatialkey.base.arrays import Bools, Floats, Ints, interpolated
from spatialkey.base.compiled import compiled
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.vectors import quat, vec
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import Reachers, legs_that_reach, stand_on
from spatialkey.character.kinematics import Armature, shift, turn, update
from spatialkey.character.pose import Pose
from spatialkey.motion.transitions.reel import Places, in_space
from spatialkey.motion.travel.footfalls import heels_and_balls, hip_rises
from spatialkey.motion.travel.footprints import Footprints
from spatialkey.motion.travel.physique import ROLLS, Foot, Physique, physique_of
from spatialkey.motion.travel.route import SteppedRoute
from spatialkey.motion.travel.walk import LONGEST_WALK, RATE, Walk

# Shares of a leg's length.
_LIFT, _SWAY, _STRAIGHTEST, _SHORTEST_PATH, _UNMOVED = 0.055, 0.022, 0.997, 0.15, 0.004
_LONG_FOOT = 0.4  # A longer one lands flatter, so that its toes are no higher.
_IN_THE_AIR = 0.8  # Of a step's time.
BEHIND = 0.52  # Steps by which the body trails the foot that is landing.
_PUSH_OFF, _HEEL_FIRST = np.radians([38, -16])
_HIP_TURN, _HIP_DROP, _LEAN, _CHEST_TURN, _ARM_SWING, _ELBOW = np.radians([6, 3, 2, 11, 30, 16])
_ACROSS, _UPRIGHT, _AHEAD = np.eye(3)


class _Footwork(NamedTuple):
    """One foot at each frame, in the world.

    Attributes:
        ankles: (frames, 3).
        turns: (frames, 4), from how it stands.
        bends: radians by which its toes are bent up.
    """

    ankles: Floats
    turns: Floats
    bends: Floats
    down: Bools


def walk_along(character: Character, places: Places, seconds: float | None = None) -> Walk:
    """Through places z + ix; at its own pace, or in so many seconds."""
    physique = physique_of(character)
    length, step, period = (
        np.abs(np.diff(places, prepend=0)).sum(),
        physique.step,
        physique.frames / RATE,
    )
    if length < _SHORTEST_PATH * physique.leg:
        raise SpatialkeyError("that path is too short to walk")
    if (seconds or length / step * period) > LONGEST_WALK:
        raise SpatialkeyError(f"a walk can last {LONGEST_WALK // 60} minutes at most")
    if seconds:  # Half of a change of pace is in the steps' length, and half in their rate.
        step *= np.clip(np.sqrt((length / step + 2) * period / seconds), 0.4, 1.15)
    route = SteppedRoute(places, step)
    # A step takes a whole number of frames, so that two of them make an exact loop.
    frames = max(round(seconds / (route.steps + 2) * RATE), 6) if seconds else physique.frames
    centres, headings = route.at(np.arange(1.0, route.steps + 1))
    lead = 1.0 if headings[0] >= 0 else -1.0  # The inner foot starts a turn.
    return walk_on(character, prints_under(physique, centres, headings, lead, frames))


def prints_under(
    physique: Physique, centres: Places, headings: Floats, lead: float, frames: int
) -> Footprints:
    """On the floor, for a body that is at each of these places after one more step."""
    centres, headings = np.append(centres, centres[-1]), np.append(headings, headings[-1])
    level = Footprints(centres, headings, 0 * headings, 0 * headings, lead, frames)
    return replace(level, places=centres + _beside(physique, level))


def _beside(physique: Physique, prints: Footprints) -> Places:
    """From the body's place to each print."""
    soles, narrowing = physique.by_side(prints.sides)
    walking = np.arange(len(prints)) < len(prints) - 2
    return (soles + walking * narrowing) * np.exp(1j * prints.headings)


def _clock(prints: Footprints) -> Floats:
    """For each frame. At n, the nth step lands."""
    return np.arange((len(prints) + 1) * prints.frames + 1) / prints.frames - 0.5


def track_of(physique: Physique, prints: Footprints) -> tuple[Places, Floats]:
    """The body's place and heading at each frame."""
    clock, count = _clock(prints), len(prints) - 1
    between = np.arange(1, count + 1)
    gone = scipy.interpolate.PchipInterpolator(
        [clock[0], 0, *between, count + 1, clock[-1]], [0, 0, *between - BEHIND, count, count]
    )(clock)
    centres = np.append(0, (prints.places - _beside(physique, prints))[:-1])
    steps = np.diff(centres)
    before, after = np.append(steps[0], steps), np.append(steps, steps[-1])
    # So that it does not overshoot where it stops.
    sizes = np.abs([before, after])
    ways = (before + after) * sizes.min(axis=0) / np.maximum(sizes.sum(axis=0), 1e-12)
    places = scipy.interpolate.CubicHermiteSpline(np.arange(count + 1), centres, ways)(gone)
    headings = np.interp(gone, np.arange(count + 1), np.append(0, prints.headings[:-1]))
    return places, scipy.ndimage.gaussian_filter1d(headings, prints.frames / 8, mode="nearest")


def walk_on(character: Character, prints: Footprints) -> Walk:
    physique, legs = physique_of(character), legs_that_reach(character)
    clock, (places, headings), frames = _clock(prints), track_of(physique, prints), prints.frames
    if len(clock) > (LONGEST_WALK + 10) * RATE:
        raise SpatialkeyError(f"a walk can last {LONGEST_WALK // 60} minutes at most")
    speeds = np.abs(np.gradient(places, clock)) / physique.step
    vigour = scipy.ndimage.gaussian_filter1d(speeds.clip(0, 1.2), frames / 4, mode="nearest")

    feet = [_footwork(character, physique, foot, prints, clock) for foot in physique.feet]
    back = quaternions.from_rotvec(np.outer(-headings, _UPRIGHT))[:, None]
    ankles = quaternions.rotate(
        back, np.stack([foot.ankles for foot in feet], axis=1) - in_space(places)[:, None]
    )
    turns = quaternions.multiply(back, np.stack([foot.turns for foot in feet], axis=1))
    down = np.column_stack([foot.down for foot in feet])

    # `stride` is 1 when the left foot lands ahead, and `stance` when the body is over it.
    stepping = scipy.ndimage.gaussian_filter1d(1.0 - down.all(axis=1), frames / 3, mode="nearest")
    stride = -prints.lead * np.cos(np.pi * clock) * vigour
    stance = -prints.lead * np.sin(np.pi * clock) * np.minimum(stepping / 0.6, 1)
    stance *= np.interp(clock, [-0.5, 0.2, len(prints) - 0.2, len(prints) + 0.5], [0, 1, 1, 0])
    hips = np.outer(stance, _SWAY * physique.leg * _ACROSS)
    ground = np.interp(clock, np.arange(len(prints) + 1) + 0.4, np.append(0, prints.heights))
    hips[:, 1] = scipy.ndimage.gaussian_filter1d(ground, frames / 6, mode="nearest")
    reach = ankles - character.joint_positions(physique.still)[legs.joints[:, 0]] - hips[:, None]
    hips[:, 1] += hip_rises(reach, _STRAIGHTEST * physique.leg, frames / 10)

    poses = _posed(character, physique, hips, stride, stance, vigour, ankles, turns, feet)
    travel = np.column_stack([places.imag, places.real, np.degrees(headings)])
    return replace(Walk.of(character, poses, travel, down), prints=prints)


def _footwork(
    character: Character, physique: Physique, foot: Foot, prints: Footprints, clock: Floats
) -> _Footwork:
    """It rolls from heel to toe on each of its prints, and swings from one to the next."""
    own = np.flatnonzero(prints.sides == foot.side)
    landings, ways, levels = (
        own + 1,
        *(np.append(0, e[own]) for e in (prints.headings, prints.heights)),
    )
    marks = np.append(0, prints.places[own] - foot.sole * np.exp(1j * ways[1:]))
    moves = np.abs(np.diff(marks)) + np.abs(np.diff(ways)) * foot.half.real
    stays = moves < _UNMOVED * physique.leg
    sizes = np.where(stays, 0, (np.abs(np.diff(marks)) / (2 * physique.step)).clip(0.15, 1.1))

    swing = np.clip(np.searchsorted(landings, clock), 0, len(landings) - 1)
    along = np.clip((clock - landings[swing]) / _IN_THE_AIR + 1, 0, 1)
    # It leaves the floor before it moves on, and stops before it lands.
    eased = _eased((along - 0.05) / 0.87)
    places = marks[swing] + eased * np.diff(marks)[swing]
    headings = ways[swing] + eased * np.diff(ways)[swing]
    arch = np.sqrt(sizes[swing]) * np.sin(np.pi * along**0.9).clip(0) ** 1.2
    lifts = _LIFT * (physique.leg + character.size / 2) / 2 * arch
    tops = np.max([levels[:-1], levels[1:], prints.overs[own]], axis=0)[swing]
    lifts += levels[swing] + (tops - levels[swing]) * _eased(along / 0.35)
    lifts += (levels[swing + 1] - tops) * _eased((along - 0.68) / 0.32)

    keys = np.add.outer(landings, [-_IN_THE_AIR - 0.7, -_IN_THE_AIR + 0.1, -0.08, 0.25]).ravel()
    heel_first = _HEEL_FIRST * min(_LONG_FOOT * physique.leg / max(2 * foot.half.real, 1e-9), 1)
    angles = np.outer(sizes, [0, _PUSH_OFF, heel_first, 0]).ravel()
    pitches = scipy.interpolate.PchipInterpolator(keys, angles)(clock.clip(keys[0], keys[-1]))
    tilts = quaternions.from_rotvec(np.outer(pitches, _ACROSS))
    rolls, bends = interpolated(pitches, ROLLS[1:], foot.rolled), 0 * pitches
    if foot.toes:  # They stay flat as the heel rises, and follow it in the air.
        bends = np.maximum(pitches, 0) * (1 - _eased((along - 0.1) / 0.5))
        lifts += np.sin(np.maximum(pitches, 0) - bends) * foot.toes
    facing = quaternions.from_rotvec(np.outer(headings, _UPRIGHT))
    rolled = quaternions.rotate(facing, rolls + quaternions.rotate(tilts, foot.ankle))
    down = (along == 0) | (along == 1) | stays[swing]
    return _Footwork(
        rolled + in_space(places, lifts), quaternions.multiply(facing, tilts), bends, down
    )


def _eased(along: Floats) -> Floats:
    along = along.clip(0, 1)
    return along * along * (3 - 2 * along)


def _posed(
    character: Character,
    physique: Physique,
    hips: Floats,
    stride: Floats,
    stance: Floats,
    vigour: Floats,
    ankles: Floats,
    turns: Floats,
    feet: list[_Footwork],
) -> Pose:
    """All is on the spot, and has a row for each frame."""
    legs, anatomy, skeleton = legs_that_reach(character), anatomy_of(character), character.skeleton
    pelvis = np.column_stack([_LEAN * vigour, -_HIP_TURN * stride, _HIP_DROP * stance])
    chest = np.column_stack([0 * stride, _CHEST_TURN * stride, -_HIP_DROP * stance])
    rotvecs = {legs.pelvis: pelvis}
    rotvecs |= {joint: chest / len(anatomy.spine[:2]) for joint in anatomy.spine[:2]}
    if len(anatomy.spine) > 2:
        rotvecs[anatomy.spine[-1]] = -(pelvis + chest)
    for limb in anatomy.limbs:
        if limb.kind == "arm":
            for joint, angle in zip(limb.joints, (_ARM_SWING, _ELBOW), strict=False):
                rotvecs[joint] = np.outer(limb.side * angle * stride, _ACROSS)
    for row, foot in enumerate(feet):
        if physique.feet[row].toes:
            rotvecs[heels_and_balls(character)[1, row]] = np.outer(-foot.bends, _ACROSS)
    bends = quaternions.from_rotvec(np.stack(list(rotvecs.values()), axis=1))
    hung = ~skeleton.subtree[legs.pelvis, legs.ends]
    tilts = quaternions.multiply(turns, quaternions.inverse(bends[:, :1]))
    tilts[:, hung] = turns[:, hung]

    still, joints = physique.still, np.array(list(rotvecs), np.int64)
    arrays = (np.array(each, order="C") for each in (hips, bends, ankles, tilts))
    rotations, translations = _pose_all(Armature.of(skeleton, still), legs, joints, *arrays)
    scales, morphs = (
        np.broadcast_to(e, (len(hips), *e.shape)) for e in (still.scales, still.morphs)
    )
    return Pose(rotations, translations, scales, morphs)


@compiled
def _pose_all(
    armature: Armature,
    legs: Reachers,
    joints: Ints,
    hips: Floats,
    bends: Floats,
    ankles: Floats,
    tilts: Floats,
) -> tuple[Floats, Floats]:
    still = armature.rotations.copy(), armature.translations.copy(), armature.world.copy()
    rotations = np.empty((len(hips), len(armature.parents), 4))
    translations = np.empty((len(hips), len(armature.parents), 3))
    for frame in range(len(hips)):
        armature.rotations[:], armature.translations[:], armature.world[:] = still
        shift(armature, legs.pelvis, vec(hips, frame))
        for row, joint in enumerate(joints):
            turn(armature, joint, quat(bends[frame], row))
        update(armature)
        stand_on(armature, legs, ankles[frame], tilts[frame])
        rotations[frame], translations[frame] = armature.rotations, armature.translations
    return rotations, translations
