"""Bending a clip so that one of its joints meets a point at one of its frames."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.vectors import UNTURNED, Vec
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import arms_that_reach, reach_to
from spatialkey.character.kinematics import Armature
from spatialkey.character.pose import Pose
from spatialkey.motion.layers.pin import pinnable
from spatialkey.motion.transitions.reel import FPS, Reel, on_floor
from spatialkey.motion.transitions.repertoire import Aiming
from spatialkey.motion.travel.footfalls import heels_and_balls

_LIMB_FRAMES = 8  # To either side, in which the limb makes up what the body has not.
_EARLY = 3  # Frames before the meeting by which the body is in its place.
_STEP_FRAMES = 13
_SHUFFLE, _LIFT = 0.04, 0.03  # In sizes: the gap that needs a step, and its height.
_BLOW = 0.5  # Sizes a second, over the floor. A slower joint is placed, and not swung.


def strikers(character: Character) -> list[str]:
    """The names of its hands, and of the balls of its feet."""
    joints = (*arms_that_reach(character).ends, *heels_and_balls(character)[1])
    return [character.joint_names[joint] for joint in joints]


def striking_frame(reel: Reel, joint: str, first: int) -> int:
    """From `first` on, the one at which it moves fastest away from the body."""
    places = reel.character.joint_positions(reel.poses)
    own = places[:, reel.character.joint_index(joint)]
    moves, out = np.gradient(own, axis=0), own - places[:, anatomy_of(reel.character).pelvis or 0]
    speeds = lengths(moves) * (np.vecdot(moves[:, ::2], out[:, ::2]) > 0)
    return first + int(speeds[first:].argmax()) if first < len(speeds) else first


def _blow(reel: Reel, joint: int, frame: int) -> complex:
    """Its velocity over the floor, as the body sees it; or 0 if that is slow."""
    frames = np.clip([frame - 1, frame + 1], 0, reel.last).tolist()
    before, after = (reel.character.joint_positions(reel.pose(f))[joint] for f in frames)
    velocity = complex(on_floor(after - before)) * FPS / 2
    return velocity * (abs(velocity) > _BLOW * reel.character.size)


def _aim(point: complex, reached: complex, blow: complex, size: float) -> float:
    """The turn that puts a point on the line of the blow; or with none, of the reach."""
    way = blow or reached
    if min(abs(point), abs(way)) < 0.1 * size:
        return 0.0
    aside = (reached * abs(way) / way).imag / abs(point)
    return cmath.phase(point / way) - math.asin(min(max(aside, -0.7), 0.7))


@dataclass
class Warping:
    """
    Attributes:
        left: frames until the meeting; negative after it.
        miss: (3,), what the limb makes up.
        step: the frames left at which the standing foot's step begins and ends, if it needs one.
        off: the radians that it has still to turn.
    """

    aiming: Aiming
    point: Floats
    left: float
    miss: Floats | None = None
    step: tuple[float, float] | None = None
    off: float | None = None

    @property
    def is_over(self) -> bool:
        return self.left <= -_LIMB_FRAMES

    def stepping(self, reel: Reel) -> Floats:
        """(legs,): how high each foot is lifted, if it stands at the meeting and must be moved."""
        first, last = self.step or (0.0, 0.0)
        along = (first - self.left) / (first - last) if last < self.left < first else 0.0
        return reel.contact(self.aiming.frame) * _LIFT * reel.character.size * np.sin(np.pi * along)

    def steered(
        self, reel: Reel, place: complex, heading: float, frames: float
    ) -> tuple[complex, float]:
        """The body's place and heading, given a share of the turn and the shift that are left."""
        self.left -= frames
        character, joint = reel.character, reel.character.joint_index(self.aiming.joint)
        if self.left < -1e-6 and self.miss is not None:
            return place, heading
        shift, turn = reel.travel(self.aiming.frame - max(self.left, 0), max(self.left, 0))
        local = character.joint_positions(reel.pose(self.aiming.frame))[joint]
        ahead = shift + complex(on_floor(local)) * cmath.exp(1j * turn)
        wanted = complex(on_floor(self.point)) - place
        far = abs(wanted - ahead * cmath.exp(1j * heading)) > _SHUFFLE * character.size
        if self.miss is None and far and self.left > 2 * _EARLY:
            self.step = self.left, max(self.left - _STEP_FRAMES, _EARLY)
        until = self.step[1] + _EARLY if self.step else _EARLY
        share = min(frames / max(self.left + frames - until, 1e-9), 1) * (
            self.left + frames > until
        )
        if self.off is None:
            blow = _blow(reel, joint, self.aiming.frame) * cmath.exp(1j * turn)
            self.off = _aim(wanted * cmath.exp(-1j * heading), ahead, blow, character.size)
        place += share * (wanted - ahead * cmath.exp(1j * (heading + self.off)))
        heading, self.off = heading + share * self.off, (1 - share) * self.off
        met = place + ahead * cmath.exp(1j * heading)
        self.miss = self.point - [met.imag, local[1], met.real]
        return place, heading

    def applied(self, character: Character, pose: Pose) -> Pose:
        """A joint that is in no hand or foot is left to the body."""
        joint, near = character.joint_index(self.aiming.joint), 1 - abs(self.left) / _LIMB_FRAMES
        below = character.skeleton.subtree[:, joint]
        limb = next(
            (each for each in pinnable(character).values() if below[each[0].ends[each[1]]]), None
        )
        if near <= 0 or limb is None or self.miss is None:
            return pose
        armature = Armature.of(character.skeleton, pose)
        if abs(self.left) < 0.5:
            self.miss = self.point - armature.world[joint, :3, 3]
        goal = armature.world[limb[0].ends[limb[1]], :3, 3] + self.miss * near * near * (
            3 - 2 * near
        )
        reach_to(armature, *limb, Vec(*goal.tolist()), UNTURNED)
        return armature.pose(pose.morphs)
