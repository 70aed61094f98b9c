"""The bundled walk, made for any two legs: footprints along a path, and a body over them."""

from typing import NamedTuple

import numpy as np
import scipy

from spatialkey.base import quaternions
from spatialkey.base.arrays import Bools, Floats, interpolated, lengths
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.vectors import Quat, Vec
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import legs_that_reach, stand_on
from spatialkey.character.kinematics import Armature, shift, turn, update
from spatialkey.character.pose import Pose, stack
from spatialkey.character.standing import standing
from spatialkey.control.ready.acting import IDLE, acted, can_act
from spatialkey.motion.transitions.reel import Places, in_space
from spatialkey.motion.travel.footfalls import heels_and_balls, hip_rises
from spatialkey.motion.travel.route import SteppedRoute
from spatialkey.motion.travel.walk import LONGEST_WALK, RATE, Walk, halves_of

# Shares of a leg's length.
_STEP, _LIFT, _SWAY, _STRAIGHTEST, _SHORTEST_PATH = 0.68, 0.055, 0.022, 0.997, 0.15
_NARROWER = 0.7  # Of the feet's distance apart when standing.
_STEP_SECONDS = 0.53  # For a leg of 0.8 m. A shorter one swings faster, as a pendulum does.
_IN_THE_AIR = 0.8  # Of a step's time.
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
    halves_of(character)
    legs = legs_that_reach(character)
    if len(legs.joints) != 2:
        raise SpatialkeyError("the bundled walk is for two legs; give this character a clip")
    still = acted(character, IDLE) if can_act(character) else standing(character)
    points = character.joint_positions(still)[legs.joints]
    leg = float(lengths(np.diff(points, axis=1)).sum(axis=1).min())
    length = np.abs(np.diff(places, prepend=0)).sum()
    if length < _SHORTEST_PATH * leg:
        raise SpatialkeyError("that path is too short to walk")
    period, step = _STEP_SECONDS * np.sqrt(leg / 0.8), _STEP * leg
    if (seconds or length / step * period) > LONGEST_WALK:
        raise SpatialkeyError(f"a walk can last {LONGEST_WALK // 60} minutes at most")
    if seconds:  # Half of a change of pace is in the steps' length, and half in their rate.
        step *= np.clip(np.sqrt((length / step + 2) * period / seconds), 0.4, 1.15)
    route = SteppedRoute(places, step)
    # A step takes a whole number of frames, so that two of them make an exact loop.
    frames = max(round((seconds / (route.steps + 2) if seconds else period) * RATE), 6)
    clock = np.arange((route.steps + 2) * frames + 1) / frames - 0.5
    return _walked(character, still, route, clock, leg)


def _walked(
    character: Character, still: Pose, route: SteppedRoute, clock: Floats, leg: float
) -> Walk:
    """At `clock` n, the nth step lands. One more than the route has brings the feet together."""
    legs, count = legs_that_reach(character), route.steps
    between = np.arange(1, count + 1)
    gone = scipy.interpolate.PchipInterpolator(
        [clock[0], 0, *between, count + 1, clock[-1]], [0, 0, *between - 0.52, count, count]
    )(clock)
    places, headings = route.at(gone)
    frames = len(clock) / (count + 2)
    headings = scipy.ndimage.gaussian_filter1d(headings, frames / 8, mode="nearest")
    speeds = np.abs(np.gradient(places, clock)) / (_STEP * leg)
    vigour = scipy.ndimage.gaussian_filter1d(speeds.clip(0, 1.2), frames / 4, mode="nearest")

    points = character.joint_positions(still)
    sides = np.sign(points[legs.ends, 0] - points[legs.ends, 0].mean())
    lead = 1.0 if route.at(np.ones(1))[1][0] >= 0 else -1.0  # The inner foot starts a turn.
    feet = [
        _footwork(character, still, row, route, clock, leg, first=1 + (side != lead))
        for row, side in enumerate(sides)
    ]
    back = quaternions.from_rotvec(np.outer(-headings, _UPRIGHT))[:, None]
    ankles = quaternions.rotate(
        back, np.stack([foot.ankles for foot in feet], axis=1) - in_space(places)[:, None]
    )
    turns = quaternions.multiply(back, np.stack([foot.turns for foot in feet], axis=1))

    # `stride` is 1 when the left foot lands ahead, and `stance` when the body is over it.
    stride = -lead * np.cos(np.pi * clock) * vigour
    stance = (
        -lead
        * np.sin(np.pi * clock)
        * np.interp(clock, [-0.5, 0.2, count + 0.8, count + 1.5], [0, 1, 1, 0])
    )
    hips = np.outer(stance, _SWAY * leg * _ACROSS)
    reach = ankles - points[legs.joints[:, 0]] - hips[:, None]
    hips[:, 1] = hip_rises(reach, _STRAIGHTEST * leg, frames / 10)

    poses = _posed(character, still, hips, stride, stance, vigour, ankles, turns, feet)
    travel = np.column_stack([places.imag, places.real, np.degrees(headings)])
    return Walk.of(character, poses, travel, np.column_stack([foot.down for foot in feet]))


def _footwork(
    character: Character,
    still: Pose,
    row: int,
    route: SteppedRoute,
    clock: Floats,
    leg: float,
    first: int,
) -> _Footwork:
    """It rolls from heel to toe on each of its prints, and swings from one to the next."""
    ankle, ball, skin = _foot(character, still, row)
    landings = np.arange(first, route.steps + 2, 2)
    marks = np.minimum(np.append(0, landings), route.steps)
    prints, ways = route.at(marks)
    inward = ankle[0] - character.joint_positions(still)[legs_that_reach(character).ends, 0].mean()
    narrowed = (marks > 0) & (marks < route.steps)
    prints = prints - narrowed * (1 - _NARROWER) * inward * 1j * np.exp(1j * ways)
    sizes = (np.abs(np.diff(prints)) / (2 * _STEP * leg)).clip(0.15, 1.1)

    swing = np.clip(np.searchsorted(landings, clock), 0, len(landings) - 1)
    along = np.clip((clock - landings[swing]) / _IN_THE_AIR + 1, 0, 1)
    # It leaves the floor before it moves on, and stops before it lands.
    eased = _eased((along - 0.05) / 0.87)
    places = prints[swing] + eased * np.diff(prints)[swing]
    headings = ways[swing] + eased * np.diff(ways)[swing]
    lifts = (
        _LIFT
        * (leg + character.size / 2)
        / 2
        * np.sqrt(sizes[swing])
        * np.sin(np.pi * along**0.9).clip(0) ** 1.2
    )

    keys = np.add.outer(landings, [-_IN_THE_AIR - 0.7, -_IN_THE_AIR + 0.1, -0.08, 0.25]).ravel()
    angles = np.outer(sizes, [0, _PUSH_OFF, _HEEL_FIRST, 0]).ravel()
    pitches = scipy.interpolate.PchipInterpolator(keys, angles)(clock.clip(keys[0], keys[-1]))
    tilts = quaternions.from_rotvec(np.outer(pitches, _ACROSS))
    moves, bends = _rolled(skin, pitches), 0 * pitches
    if _has_toes(character, row):  # They stay flat as the heel rises, and follow it in the air.
        moves = np.where(pitches[:, None] > 0, ball - quaternions.rotate(tilts, ball), moves)
        bends = np.maximum(pitches, 0) * (1 - _eased((along - 0.1) / 0.5))
        lifts += np.sin(np.maximum(pitches, 0) - bends) * (skin[:, 2].max() - ball[2])
    facing = quaternions.from_rotvec(np.outer(headings, _UPRIGHT))
    rolled = quaternions.rotate(facing, moves + quaternions.rotate(tilts, ankle))
    turns, down = quaternions.multiply(facing, tilts), (along == 0) | (along == 1)
    return _Footwork(rolled + in_space(places, lifts), turns, bends, down)


def _eased(along: Floats) -> Floats:
    along = along.clip(0, 1)
    return along * along * (3 - 2 * along)


def _foot(character: Character, still: Pose, row: int) -> tuple[Floats, Floats, Floats]:
    """A standing foot's ankle and ball, and the (n, 3) points of its skin."""
    skeleton, (ankle, ball) = character.skeleton, heels_and_balls(character)[:, row]
    points, owners = skeleton.positions(still), character.mesh.strongest_joints(len(skeleton))[0]
    skin = character.vertices(still)[skeleton.subtree[ankle][owners]]
    return points[ankle], points[ball], np.vstack([skin, points[ankle]])


def _rolled(skin: Floats, pitches: Floats) -> Floats:
    """(n, 3): how far a shape is carried as it pitches, rolling on the floor with no slip."""
    angles = np.linspace(-1, 1, 201)
    turns = quaternions.to_matrix(quaternions.from_rotvec(np.outer(angles, _ACROSS)))
    touching = skin[(turns[:-1, 1] @ skin.T + turns[1:, 1] @ skin.T).argmin(axis=1)]
    moves = np.cumsum((-np.diff(turns, axis=0) @ touching[..., None])[..., 0], axis=0)
    return interpolated(pitches, angles[1:], moves - moves[99])


def _has_toes(character: Character, row: int) -> bool:
    ankle, ball = heels_and_balls(character)[:, row]
    return bool(ball != ankle and anatomy_of(character).carried[ball] > 0)


def _posed(
    character: Character,
    still: Pose,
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
        if _has_toes(character, row):
            rotvecs[heels_and_balls(character)[1, row]] = np.outer(-foot.bends, _ACROSS)
    by_joint = {int(joint): quaternions.from_rotvec(each) for joint, each in rotvecs.items()}
    hung = ~skeleton.subtree[legs.pelvis, legs.ends]
    tilts = quaternions.multiply(turns, quaternions.inverse(by_joint[legs.pelvis])[:, None])
    tilts[:, hung] = turns[:, hung]

    poses = []
    for frame, move in enumerate(hips):
        armature = Armature.of(skeleton, still)
        shift(armature, legs.pelvis, Vec(*move))
        for joint, rotations in by_joint.items():
            turn(armature, joint, Quat(*rotations[frame]))
        update(armature)
        stand_on(armature, legs, ankles[frame].copy(), tilts[frame].copy())
        poses.append(armature.pose(still.morphs))
    return stack(poses)
