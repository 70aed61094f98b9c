"""A clip made ready for joining: its poses apart from its travel, its footfalls, and its likeness.

A place on the floor is the complex number z + ix, so that a heading h turns it by exp(ih).
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, Ints, lengths, unit
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.immutable import Immutable
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.humanoid.retarget import Retargeter
from spatialkey.character.ik.hinges import legs_of
from spatialkey.character.pose import Pose, mix, pick
from spatialkey.character.skeleton import moved
from spatialkey.motion.travel.footfalls import touching

Places = NDArray[np.complexfloating[Any, Any]]

FPS = 30
BLEND = 10
LONGEST_SECONDS = 1800
# Frames over which travel and heading are smoothed, which leaves the hips' sway in the pose.
_TRAVEL_SPREAD, _HEADING_SPREAD = 4, 7
_SEAMLESS = 0.004
_LOOK_AHEAD = 4  # Frames of movement that count as much as the same distance in the pose.
_PHASE_WEIGHT, _CONTACT_WEIGHT, _MORPH_WEIGHT = 0.35, 0.04, 0.04


def on_floor(points: Floats) -> Places:
    return np.asarray(points[..., 2] + 1j * points[..., 0])


def in_space(places: ArrayLike, height: ArrayLike = 0.0) -> Floats:
    flat = np.asarray(places)
    return np.stack(np.broadcast_arrays(flat.imag, height, flat.real), axis=-1)


def placed(character: Character, pose: Pose, place: ArrayLike, heading: ArrayLike) -> Pose:
    """The pose turned by `heading` radians, then carried to `place`; or each of a sequence."""
    turn = quaternions.from_rotvec(np.multiply.outer(heading, [0.0, 1.0, 0.0]))
    return moved(character.skeleton, pose, turn, in_space(place))


def feet_of(character: Character) -> Ints:
    """(2, legs): each leg's ankle, and the ball of its foot, or the ankle again if it has none."""
    ankles = [leg.end for leg in legs_of(character) if leg.end is not None]
    balls = [(*character.skeleton.children[ankle], ankle)[0] for ankle in ankles]
    return np.array([ankles, balls], dtype=int)


@dataclass(frozen=True, eq=False)
class Reel(Immutable):
    """
    Attributes:
        poses: one a frame, at the origin and facing +Z.
        places, headings: (frames,), where each pose was captured.
        contacts: (frames, legs), 1 while a foot is down.
        file, clip: where it came from.
        loop: whether it goes round again at its end, or holds its last frame.
        labels: the gaits that it is of. With none, one is guessed.
        style: its place along a blend space's third axis.
    """

    name: str
    character: Character
    poses: Pose
    places: Places
    headings: Floats
    contacts: Floats
    file: Path = Path()
    clip: str | None = None
    loop: bool = True
    extra: Mapping[str, Any] = field(default_factory=dict)
    labels: tuple[str, ...] = ()
    style: float = 0.0

    @property
    def last(self) -> int:
        return len(self.places) - 1

    @cached_property
    def cyclic(self) -> bool:
        """Whether it loops and ends as it starts, and so needs no blend to go round."""
        ends = pick(self.poses, np.array([0, -1]))
        gap = lengths(np.diff(self.character.joint_positions(ends), axis=0)).max(initial=0)
        closed = (
            gap <= _SEAMLESS * self.character.size and (np.ptp(ends.morphs, axis=0) < 0.01).all()
        )
        return bool(self.loop and self.last and closed)

    def wrapped(self, frame: float) -> float:
        return frame % self.last if self.cyclic else min(max(frame, 0), self.last)

    def pose(self, frame: float) -> Pose:
        before, part = self._between(frame)
        pose = pick(self.poses, before)
        return mix(pose, pick(self.poses, before + 1), part) if part > 1e-9 else pose

    def contact(self, frame: float) -> Floats:
        return np.asarray(self._at(self.contacts, frame))

    def root(self, frame: float) -> tuple[complex, float]:
        return complex(self._at(self.places, frame)), float(self._at(self.headings, frame))

    def travel(self, start: float, frames: float) -> tuple[complex, float]:
        """The shift, as the character sees it at `start`, and the turn, over so many frames."""
        end = min(start + frames, self.last)
        (here, facing), (there, faces) = self.root(start), self.root(end)
        shift, turn = (there - here) * np.exp(-1j * facing), faces - facing
        if self.cyclic and start + frames > self.last:
            more, further = self.travel(0, start + frames - self.last)
            return shift + more * np.exp(1j * turn), turn + further
        return shift, turn

    @cached_property
    def likeness(self) -> Floats:
        """(frames, d): frames are near if pose, movement and leg phase agree for a whole blend."""
        character, anatomy = self.character, anatomy_of(self.character)
        joints = [j for limb in anatomy.limbs for j in limb.joints[1:]] + list(anatomy.spine[-1:])
        chosen = [*joints, anatomy.pelvis or 0] if joints else list(range(len(character.skeleton)))
        size, facing = character.size or 1.0, np.exp(1j * self.headings)[:, None]
        points = character.joint_positions(self.poses)
        body = points[:, chosen]
        carried = _rate(self.places[:, None] + on_floor(body) * facing) / facing
        moves = in_space(carried, _rate(body[..., 1])) * _LOOK_AHEAD
        shape = np.hstack([body, moves]).reshape(len(body), -1) / np.sqrt(len(chosen) or 1)
        # Each foot's lead and its rate go round a circle once a stride: the leg's phase.
        lead = points[:, feet_of(character)[0], 2]
        phase = _PHASE_WEIGHT * np.hstack([lead, _LOOK_AHEAD * _rate(lead)])
        parts = [shape / size, phase / size, _CONTACT_WEIGHT * self.contacts]
        each = np.hstack([*parts, _MORPH_WEIGHT * self.poses.morphs])
        ahead = np.add.outer(np.arange(len(each)), [0, BLEND // 2, BLEND])
        ahead = ahead % self.last if self.cyclic else np.minimum(ahead, self.last)
        return np.asarray(each[ahead].reshape(len(each), -1) / np.sqrt(3))

    def _between(self, frame: float) -> tuple[int, float]:
        before, part = divmod(min(max(frame, 0), self.last), 1)
        return int(before), part

    def _at(self, values: NDArray[Any], frame: float) -> Any:
        before, part = self._between(frame)
        return values[before] * (1 - part) + values[min(before + 1, self.last)] * part


def reel_of(character: Character, owner: Character, clip: str | None, name: str) -> Reel:
    """A clip of `owner`, by default its first. It is retargeted if the skeletons differ."""
    if not owner.clips:
        raise SpatialkeyError("it has no clips")
    source = owner.clips[0] if clip is None else owner.clip(clip)
    if source.duration > LONGEST_SECONDS:
        raise SpatialkeyError(f"the clip is longer than {LONGEST_SECONDS // 60} minutes")
    frames = round(source.duration * FPS)
    times = np.linspace(0, source.duration, frames + 1)
    if frames > 3:  # Captures often open with one frame of T-pose.
        start = owner.joint_positions(source.sample(times[:4]))
        jumps = lengths(np.diff(start, axis=0)).max(axis=1, initial=0)
        if jumps[0] > max(8 * jumps[1:].max(), 0.1 * owner.size):
            times[0] = times[1]
    poses = source.sample(times)
    if not _same_build(character, owner):
        try:
            poses = _grounded(character, Retargeter(owner, character).poses(poses))
        except SpatialkeyError as error:
            cause = f"its skeleton is not {character.path.name}'s, and only humanoids share clips"
            raise SpatialkeyError(f"{cause} ({error})") from None
    return replace(reel_from(character, poses, name), file=owner.file, clip=clip)


def reel_from(character: Character, poses: Pose, name: str) -> Reel:
    """From poses at 30 frames a second."""
    anatomy, world = anatomy_of(character), character.skeleton.world(poses)
    points, count = world[..., :3, 3], len(poses.morphs)
    hips = np.zeros((count, 3)) if anatomy.pelvis is None else points[:, anatomy.pelvis]
    places = on_floor(_smoothed(hips, _TRAVEL_SPREAD))
    headings = _smoothed(np.unwrap(anatomy.heading(world))[:, None], _HEADING_SPREAD)[:, 0]
    down = touching(points[:, feet_of(character)], character.size, FPS).any(axis=1)
    contacts = (
        scipy.ndimage.median_filter(down.astype(float), (3, 1), mode="nearest")
        if down.size
        else down
    )
    local = placed(character, poses, -places * np.exp(-1j * headings), -headings)
    local = local if anatomy.pelvis is None else _roots_stilled(character, local, anatomy.pelvis)
    return Reel(name, character, local, places, headings, contacts.astype(float))


def _roots_stilled(character: Character, poses: Pose, pelvis: int) -> Pose:
    """The same body, with the joints above its pelvis at rest.

    Otherwise a root and the pelvis hold large moves that cancel, which no mix of two clips keeps.
    """
    skeleton, stance = character.skeleton, character.stance
    above = skeleton.subtree[:, pelvis] & (np.arange(len(skeleton)) != pelvis)
    hung = (skeleton.parents >= 0) & above[skeleton.parents] & ~above
    if not hung.any():
        return poses
    rotations, translations = poses.rotations.copy(), poses.translations.copy()
    rotations[:, above] = stance.rotations[above]
    translations[:, above] = stance.translations[above]
    stilled = replace(poses, rotations=rotations, translations=translations)
    frames = skeleton.parent_frames(skeleton.world(stilled))[:, hung]
    local = np.linalg.pinv(frames) @ skeleton.world(poses)[:, hung]
    axes = unit(local[..., :3, :3].mT) * np.copysign(1, poses.scales[:, hung, :, None])
    rotations[:, hung], translations[:, hung] = quaternions.from_matrix(axes.mT), local[..., :3, 3]
    return replace(poses, rotations=rotations, translations=translations)


def _same_build(ours: Character, theirs: Character) -> bool:
    if (ours.joint_names, ours.morph_names) != (theirs.joint_names, theirs.morph_names):
        return False
    places = [each.joint_positions(each.rest) for each in (ours, theirs)]
    return bool(np.allclose(places[0], places[1], atol=1e-3 * ours.size))


def _grounded(character: Character, poses: Pose) -> Pose:
    """Captures disagree about the floor's height, so each is stood on the character's."""
    if not (feet := feet_of(character).ravel()).size:
        return poses
    lowest = np.quantile(character.joint_positions(poses)[:, feet, 1].min(axis=1), 0.25)
    rise = character.joint_positions(character.stance)[feet, 1].min() - lowest
    return moved(character.skeleton, poses, quaternions.IDENTITY, np.array([0, rise, 0]))


def _rate(values: NDArray[Any]) -> NDArray[Any]:
    return np.gradient(values, axis=0) if len(values) > 1 else np.zeros_like(values)


def _smoothed(values: Floats, spread: int) -> Floats:
    """(n, d), with its ends and its pace at the ends kept."""
    edge = 4 * spread
    padded = np.pad(values, ((edge, edge), (0, 0)), "reflect", reflect_type="odd")
    return np.asarray(scipy.ndimage.gaussian_filter1d(padded, spread, axis=0)[edge:-edge])
