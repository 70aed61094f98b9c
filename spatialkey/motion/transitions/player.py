"""Playing clips, and blending from one to the next.

A new blend fades in over whatever is playing, unfinished blends included, and those go on under
it. Its weight starts and ends at rest, so an interruption changes neither pose nor velocity.
"""

from dataclasses import dataclass, replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.character.pose import Pose, mix
from spatialkey.motion.transitions.feet import FootLock
from spatialkey.motion.transitions.match import latest_entry, loop_of, matched
from spatialkey.motion.transitions.reel import BLEND, FPS, Places, Reel, on_floor, placed
from spatialkey.motion.transitions.repertoire import Repertoire, Transition
from spatialkey.motion.transitions.warping import Warping

_TINY = 1e-6
# A foot is free, or held fully, if this share of the blend has it down.
_LOOSE, _FIRM = 0.5, 0.9


@dataclass(eq=False)
class Playing:
    """A clip in the blend.

    Attributes:
        feet: (legs, 3), the balls of its feet, before it is carried to its place.
        turns: (joints, 4), from the pose under it to its own, at the last step.
    """

    reel: Reel
    frame: float
    transition: Transition
    feet: Floats
    age: float = 0.0
    turns: Floats | None = None

    @property
    def weight(self) -> float:
        along = min(self.age / self.transition.blend, 1)
        return along * along * (3 - 2 * along)

    def over(self, under: Pose, pose: Pose) -> Pose:
        """Each joint keeps the way round that it began with, even if the other gets shorter."""
        turns = quaternions.multiply(quaternions.inverse(under.rotations), pose.rotations)
        before = quaternions.IDENTITY if self.turns is None else self.turns
        self.turns = turns = np.where(np.sum(turns * before, -1, keepdims=True) < 0, -turns, turns)
        angles = 2 * np.arctan2(lengths(turns[:, :3]), turns[:, 3]) * self.weight
        part = quaternions.from_rotvec(unit(turns[:, :3]) * angles[:, None])
        rotations = quaternions.multiply(under.rotations, part)
        return replace(mix(under, pose, self.weight), rotations=rotations)


class Player:
    """
    Attributes:
        repertoire: may be replaced between steps, by one with the same clips.
        place, heading: where the character is on the floor, and its radians from +Z.
        playing: the clips in the blend, the newest last.
        waiting: the transition that was triggered, until its range comes.
        warping: the last transition's, until it has met its point.
        pose: the result of the last step, in the world.
    """

    def __init__(
        self,
        repertoire: Repertoire,
        place: complex = 0,
        heading: float = 0.0,
        start: tuple[str, float] | None = None,
    ) -> None:
        self.repertoire, self.place, self.heading = repertoire, place, heading
        self._lock = FootLock(repertoire.character)
        self.playing: list[Playing] = []
        self.waiting: Transition | None = None
        self.warping: Warping | None = None
        self._point: Floats | None = None
        name, frame = start or (repertoire.clip_names[0], 0)
        self.enter(Transition("", None, name), frame)
        self.now.age = BLEND
        # The turn and the shift from the capture's floor to the stage's.
        captured, faced = self.now.reel.root(frame)
        self._turn = heading - faced
        self._shift = place - captured * np.exp(1j * self._turn)
        self.pose = self._advance(0, 0)

    @property
    def now(self) -> Playing:
        return self.playing[-1]

    def trigger(self, name: str, point: Floats | None = None) -> None:
        """It waits for its range if its source is playing, and otherwise begins at once."""
        self.waiting, self._point = self.repertoire.transition(name), point

    def enter(
        self, transition: Transition, frame: float | None = None, reel: Reel | None = None
    ) -> None:
        """Begin a blend now; into the `reel`, if the destination is a blend space."""
        reel, warp = reel or self.repertoire.reel(transition.destination), transition.warp
        frame = transition.frame if frame is None else frame
        if frame is None:
            frame = matched(self.now.reel, self.now.frame, reel, latest_entry(reel, transition))
        self.warping = None
        if warp and self._point is not None:
            self.warping, self._point = Warping(warp, self._point, warp.frame - frame), None
        self.playing.append(Playing(reel, frame, transition, self._feet(reel.pose(frame))))

    def remix(self, reel: Reel) -> None:
        """Go on in another mix of the blend space that is playing."""
        self.now.reel, self.now.feet = reel, self._feet(reel.pose(self.now.frame))

    def move_to(self, place: complex) -> None:
        """Go on from another place on the floor, with no foot left behind."""
        self.place, self._lock = place, FootLock(self.repertoire.character)

    def step(self, dt: float, veer: float = 0.0, *, looping: bool = True) -> Pose:
        """Advance by `dt` seconds, turning by `veer` radians a second more than the clips do."""
        left = dt * FPS
        while left > _TINY:
            # Steps stop at whole frames, so that a blend begins on its frame at any rate.
            self._begin_what_is_due(looping)
            frames = min(left, 1 - (self.now.frame + _TINY) % 1 + _TINY)
            self.pose = self._advance(frames, veer * frames / FPS)
            left -= frames
        return self.pose

    def _begin_what_is_due(self, looping: bool) -> None:
        reel, frame, waiting = self.now.reel, self.now.frame, self.waiting
        loop = loop_of(reel) if looping and not self.warping else None
        if waiting:
            ranged = waiting.range if waiting.source == reel.name else None
            first, last = ranged or (0, reel.last)
            first = min(first, reel.last - reel.cyclic)
            if frame < first - _TINY:
                return
            if frame <= last + _TINY or not (loop or reel.cyclic):
                self.waiting = None
                self.enter(waiting)
                return
            if loop and loop[1] > last:
                loop = loop[0], matched(reel, loop[0], reel, last)
        if loop and frame >= loop[0] - _TINY and (self.now.weight == 1 or frame >= reel.last):
            blend = max(min(BLEND, reel.last - loop[0]), 1)
            back = loop[1] if frame < loop[0] + 1 else matched(reel, frame, reel, loop[1])
            self.enter(Transition("", None, reel.name, blend=blend), back)

    def _feet(self, pose: Pose) -> Floats:
        return self.repertoire.character.joint_positions(pose)[self._lock.balls]

    def _advance(self, frames: float, veer: float) -> Pose:
        facing, legs = np.exp(1j * self.heading), len(self._lock.balls)
        shift, turn, locking, pose = 0j, 0.0, 1.0, None
        heights, down = np.zeros((2, legs))
        moves: Places = np.zeros(legs, dtype=complex)
        pulls: list[tuple[Playing, float]] = []
        for each in self.playing:
            reel, was = each.reel, each.weight
            own_shift, own_turn = reel.travel(each.frame, frames)
            # Never quite zero, so that a foot that is being let go still moves with its clip.
            contact = reel.contact(each.frame + frames / 2) + _TINY
            each.frame, each.age = reel.wrapped(each.frame + frames), each.age + frames
            own = reel.pose(each.frame)
            before, each.feet = on_floor(each.feet), self._feet(own)
            move = own_shift + on_floor(each.feet) * np.exp(1j * own_turn) - before
            pose = own if pose is None else each.over(pose, own)
            share = each.weight
            shift += (own_shift - shift) * share
            turn += (own_turn - turn) * share
            locking += (each.transition.lock_feet - locking) * share
            heights += (each.feet[:, 1] - heights) * share
            down += (contact - down) * share
            moves += (move * contact - moves) * share
            pulls = [(other, pull * (1 - share)) for other, pull in pulls]
            if not each.transition.align and was < 1:
                pulls.append((each, (share - was) / (1 - was)))
        self.place += shift * facing
        self.heading += turn + veer
        for each, pull in pulls:
            captured, faced = each.reel.root(each.frame)
            self.place += (self._shift + captured * np.exp(1j * self._turn) - self.place) * pull
            self.heading += float(np.angle(np.exp(1j * (faced + self._turn - self.heading)))) * pull
        if warping := self.warping:
            self.place, self.heading = warping.steered(
                self.now.reel, self.place, self.heading, frames
            )
        whole = max(row for row, each in enumerate(self.playing) if each.weight == 1)
        del self.playing[:whole]
        if whole:
            self.playing[0].transition = replace(self.playing[0].transition, lock_feet=True)
        assert pose is not None
        pose = placed(self.repertoire.character, pose, self.place, self.heading)
        if locking < 1:
            self._lock.release()
            loose = self.repertoire.character.joint_positions(pose)[self._lock.balls, 1]
            heights = loose + (heights - loose) * locking
        held = np.clip((down - _LOOSE) / (_FIRM - _LOOSE), 0, 1) * (locking == 1)
        moves *= facing / down
        if warping:
            lifts = warping.stepping(self.now.reel)
            held, heights = held * (lifts == 0), heights + lifts
        pose = self._lock.step(pose, held, moves, heights, frames / FPS)
        if not warping:
            return pose
        self.warping = None if warping.is_over else warping
        return warping.applied(self.repertoire.character, pose)
