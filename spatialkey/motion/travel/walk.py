"""A walk, and putting it under a performed pose."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Bools, Floats, Ints, unit
from spatialkey.base.compiled import compiled
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.immutable import Immutable
from spatialkey.base.vectors import (
    UNTURNED,
    UP,
    Quat,
    Vec,
    about_y,
    inverse,
    length,
    level,
    normalised,
    put,
    quat,
    rotate,
    slerp,
    smoothstep,
    vec,
)
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character, once_for_each
from spatialkey.character.ik.reaching import Reachers, legs_that_reach, stand_on, turn_between
from spatialkey.character.kinematics import Armature, place, turn, update
from spatialkey.character.pose import CHANNELS, Pose, pick
from spatialkey.control.space import Extra
from spatialkey.motion.path import Curve
from spatialkey.motion.transitions.reel import placed
from spatialkey.motion.travel.footfalls import heels_and_balls, runs_of
from spatialkey.motion.travel.footprints import Footprints

RATE = 30
LONGEST_WALK = 600  # Seconds.
SETTLING = 0.4  # Seconds in which the hips are taken from the performance, and given back.
_SHUFFLE = 3  # Frames in the air that are no step.


class Halves(NamedTuple):
    """
    Attributes:
        lower: the joints that a walk takes over: the pelvis, what it hangs from, and the legs.
        upper: those that it swings: the spine and the arms.
        backs: the upper ones that hang from a lower one.
    """

    lower: Ints
    upper: Ints
    backs: Ints


@once_for_each
def halves_of(character: Character) -> Halves:
    legs, anatomy, skeleton = legs_that_reach(character), anatomy_of(character), character.skeleton
    if len(legs.joints) < 2:
        raise SpatialkeyError("to walk, a character needs legs with hips, knees and ankles")
    lower = np.asarray(skeleton.subtree[:, legs.joints.ravel()].any(axis=1))
    lower |= skeleton.subtree[legs.ends].any(axis=0)
    tips = [*anatomy.spine[-1:], *(e.joints[-1] for e in anatomy.limbs if e.kind == "arm")]
    upper = skeleton.subtree[:, tips].any(axis=1) & ~lower
    return Halves(*map(np.flatnonzero, (lower, upper, upper & lower[skeleton.parents])))


class _Frames(NamedTuple):
    """A walk as the compiled step takes it.

    Attributes:
        ankles: (frames, legs, 3), on the floor that it walks over.
        means: (joints, 4), each one's mean rotation. `mean_world` is of that pose.
        first_world, last_world: of its first and last poses, on the spot.
    """

    rotations: Floats
    translations: Floats
    ankles: Floats
    means: Floats
    mean_world: Floats
    first_world: Floats
    last_world: Floats
    balls: Ints


@dataclass(frozen=True, eq=False)
class Walk(Immutable):
    """It starts at the origin, facing +Z, and has `RATE` frames a second.

    Attributes:
        poses: on the spot.
        travel: (frames, 3): x, z and degrees of heading, which carry them.
        down: (frames, legs), whether each foot is on the floor.
        extras: what each stored pose has that is not used.
        prints: those that it was made from, if it is the bundled walk.
    """

    character: Character
    poses: Pose
    travel: Floats
    down: Bools
    extras: Sequence[Extra] = field(default=())
    prints: Footprints | None = None

    @classmethod
    def of(cls, character: Character, poses: Pose, travel: Floats, down: Bools) -> "Walk":
        """With all that it has no use for at rest."""
        (lower, upper, _), rest = halves_of(character), character.rest
        channels = (getattr(rest, name) for name in CHANNELS)
        kept = Pose(*(np.broadcast_to(each, (len(travel), *each.shape)) for each in channels))
        rotations, translations = kept.rotations.copy(), kept.translations.copy()
        for joints in (lower, upper):
            rotations[:, joints] = poses.rotations[:, joints]
        translations[:, lower] = poses.translations[:, lower]
        poses = replace(kept, rotations=rotations, translations=translations)
        return cls(character, poses, travel, down)

    @property
    def duration(self) -> float:
        return (len(self.travel) - 1) / RATE

    def in_the_world(self) -> Pose:
        x, z, degrees = self.travel.T
        return placed(self.character, self.poses, z + 1j * x, np.radians(degrees))

    def place_at(self, time: float) -> tuple[complex, float]:
        """Its place on the floor as z + ix, and its heading in radians."""
        x, z, heading = self._track.at(time)[:3].tolist()
        return complex(z, x), heading

    def under(self, pose: Pose, time: float, swing: float) -> Pose:
        """The pose with this walk's legs, on the spot. `swing` is how much of its arms' it adds."""
        track = self._track.at(time)
        if time <= 0 or (not track[3] and track[4 + self.down.shape[1] :].all()):
            return pose
        character = self.character
        armature = Armature.of(character.skeleton, pose)
        _walk_under(
            armature,
            Armature.of(character.skeleton, pose),
            legs_that_reach(character),
            halves_of(character),
            self._frames,
            min(max(time, 0.0), self.duration) * RATE,
            track,
            self._track.values[-1].copy(),
            float(swing),
        )
        return armature.pose(pose.morphs)

    @cached_property
    def _track(self) -> Curve:
        """x, z and radians; the hips' share; how far each foot has left; and has arrived."""
        times = np.arange(len(self.travel)) / RATE
        hips = np.minimum(times, self.duration - times) / min(SETTLING, self.duration / 2)
        leaving, arriving = np.transpose([_steps(down) for down in self.down.T], (1, 2, 0))
        hips = hips.clip(0, 1) ** 2 * (3 - 2 * hips.clip(0, 1))
        travel = self.travel * [1, 1, np.pi / 180]
        return Curve(times, np.column_stack([travel, hips, leaving, arriving]))

    @cached_property
    def _frames(self) -> _Frames:
        skeleton, poses = self.character.skeleton, self.poses
        x, y, z = skeleton.positions(poses)[:, legs_that_reach(self.character).ends].T
        places = (z + 1j * x) * np.exp(1j * np.radians(self.travel[:, 2]))
        ankles = np.array([places.imag + self.travel[:, 0], y, places.real + self.travel[:, 1]]).T
        balls = heels_and_balls(self.character)[1]
        signs = np.copysign(1, np.vecdot(poses.rotations, poses.rotations[0]))
        means = unit((poses.rotations * signs[..., None]).sum(axis=0))
        mean_world = skeleton.world(replace(pick(poses, 0), rotations=means))
        arrays = [poses.rotations, poses.translations, ankles, means, mean_world]
        arrays += list(skeleton.world(pick(poses, np.array([0, -1]))))
        return _Frames(*(np.array(each, order="C") for each in [*arrays, balls]))


def _steps(down: Bools) -> tuple[Floats, Floats]:
    """A foot leaves the performance in its first step, and comes back to it in its last."""
    frames = np.arange(len(down))
    swings = [
        s
        for s in runs_of(~down)
        if s.stop - s.start > _SHUFFLE or not s.start or s.stop == len(down)
    ]
    if not swings:
        return np.zeros(len(down)), np.zeros(len(down))
    first, last = ((max(s.start - 1, 0), min(s.stop, frames[-1])) for s in (swings[0], swings[-1]))
    if len(swings) == 1:
        first, last = (first[0], sum(first) / 2), (sum(first) / 2, first[1])
    # One that is in the air at either end has only the pause there.
    first = first if down[0] else (0, min(first[1], SETTLING * RATE))
    last = last if down[-1] else (max(last[0], frames[-1] - SETTLING * RATE), last[1])
    return np.interp(frames, first, (0, 1)), np.interp(frames, last, (0, 1))


@compiled
def _walk_under(
    armature: Armature,
    walking: Armature,
    legs: Reachers,
    halves: Halves,
    frames: _Frames,
    frame: float,
    track: Floats,
    end: Floats,
    swing: float,
) -> None:
    """Both armatures start in the performed pose. `end` is the last `track`."""
    before = min(int(frame), len(frames.rotations) - 2)
    along, hips, performed = frame - before, track[3], armature.world.copy()
    rotations, moves = frames.rotations[before : before + 2], frames.translations[before:]
    for joint in halves.lower:
        put(
            walking.rotations,
            joint,
            slerp(quat(rotations[0], joint), quat(rotations[1], joint), along),
        )
        moved = vec(moves[0], joint) * (1 - along) + vec(moves[1], joint) * along
        put(walking.translations, joint, moved)
        own = quat(armature.rotations, joint)
        put(armature.rotations, joint, slerp(own, quat(walking.rotations, joint), hips))
        put(
            armature.translations,
            joint,
            vec(armature.translations, joint) * (1 - hips) + moved * hips,
        )
    update(walking)
    update(armature)

    # The chest keeps the way that it was performed, whatever the hips now do.
    sway = slerp(
        UNTURNED, turn_between(frames.mean_world, walking.world, legs.pelvis), swing * hips
    )
    for joint in halves.backs:
        turn(armature, joint, sway * turn_between(armature.world, performed, joint))
    for joint in halves.upper:
        now = slerp(quat(rotations[0], joint), quat(rotations[1], joint), along)
        added = slerp(UNTURNED, inverse(quat(frames.means, joint)) * now, swing * hips)
        put(armature.rotations, joint, quat(armature.rotations, joint) * added)

    count, back, here = len(legs.joints), about_y(-track[2]), Vec(track[0], 0.0, track[1])
    goals, tilts, ankles = np.empty((count, 3)), np.empty((count, 4)), frames.ankles
    for leg in range(count):
        ankle, left, arrived = legs.joints[leg, 2], track[4 + leg], track[4 + count + leg]
        goal = vec(ankles[before], leg) * (1 - along) + vec(ankles[before + 1], leg) * along
        lifted, lowered = smoothstep(left, 0.0, 0.6), smoothstep(arrived, 0.4, 1.0)
        # Before its first step and after its last, a foot rolls on the spot where it is performed.
        joints, worlds = (ankle, frames.balls[leg]), (performed, armature.world, walking.world)
        moved = goal - vec(ankles[0], leg)
        early, tilt = _as_performed(frames.first_world, worlds, joints, moved, track[2])
        tilt = slerp(tilt, turn_between(armature.world, walking.world, ankle), lifted)
        moved = rotate(about_y(-end[2]), goal - vec(ankles[-1], leg))
        late, turned = _as_performed(frames.last_world, worlds, joints, moved, track[2] - end[2])
        late = rotate(about_y(end[2]), late) + Vec(end[0], 0.0, end[1])
        # It is clear of the floor before it moves along it, and stops before it comes down.
        early, late = early - goal, late - goal
        goal += level(early) * (1 - smoothstep(left, 0.2, 0.8)) + UP * (early.y * (1 - lifted))
        goal += level(late) * smoothstep(arrived, 0.2, 0.8) + UP * (late.y * lowered)
        stepping = length(level(early)) * left * (1 - left) + length(level(late)) * arrived * (
            1 - arrived
        )
        goal += UP * stepping
        put(goals, leg, rotate(back, goal - here))
        put(tilts, leg, slerp(tilt, turned, lowered))
    stand_on(armature, legs, goals, tilts)


@compiled
def _as_performed(
    standing: Floats,
    worlds: tuple[Floats, Floats, Floats],
    joints: tuple[int, int],
    moved: Vec,
    heading: float,
) -> tuple[Vec, Quat]:
    """Where a performed ankle goes, and its tilt, to do as the walk's has done since `standing`.

    It rolls about its own ball, in the way that it points.

    Args:
        worlds: as it is performed, as it is now, and as it is walked.
        moved, heading: the walk's ankle and its body, since then.
    """
    (performed, now, walked), (ankle, ball) = worlds, joints
    whole = turn_between(standing, performed, ankle)
    toed = normalised(Quat(0.0, whole.y, 0.0, whole.w))
    roll = toed * turn_between(standing, walked, ankle) * inverse(toed)
    longer = rotate(toed, place(standing, ball) - place(standing, ankle))
    longer -= place(performed, ball) - place(performed, ankle)
    goal = place(performed, ankle) + rotate(toed, moved)
    goal += rotate(about_y(heading) * roll, longer) - longer
    return goal, roll * turn_between(now, performed, ankle)
