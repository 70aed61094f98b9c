"""A clip with a pose for every frame."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Bools, Floats, Ints
from spatialkey.character.pose import CHANNELS, Pose, pick
from spatialkey.formats.keys.spool import FRAMES_AT_ONCE, Spool

STILL = 1e-7  # Metres, a weight, or a part of a quaternion.
_WIDTHS = dict(zip(CHANNELS, (4, 3, 3, 1), strict=True))


class Channel(NamedTuple):
    """What is keyed as one: a joint's rotation, translation or scale, or a mesh's morphs."""

    kind: str
    indices: range

    @classmethod
    def of(cls, kind: str, joint: int) -> "Channel":
        return cls(kind, range(joint, joint + 1))

    @property
    def width(self) -> int:
        return _WIDTHS[self.kind]

    def columns(self, rest: Pose) -> slice:
        """Its place in `flat` poses."""
        start = sum(getattr(rest, kind).size for kind in CHANNELS[: CHANNELS.index(self.kind)])
        return slice(*(start + self.width * n for n in (self.indices.start, self.indices.stop)))


def flat(poses: Pose) -> Floats:
    """A row of numbers for each pose."""
    arrays = [getattr(poses, kind) for kind in CHANNELS]
    rows = [each.reshape(*each.shape[:-2], each.shape[-2] * each.shape[-1]) for each in arrays[:3]]
    return np.concatenate([*rows, poses.morphs], axis=-1)


def unflat(rows: Floats, rest: Pose) -> Pose:
    arrays = [getattr(rest, kind) for kind in CHANNELS]
    parts = np.split(rows, np.cumsum([each.size for each in arrays[:-1]]), axis=1)
    return Pose(*(p.reshape(len(rows), *a.shape) for p, a in zip(parts, arrays, strict=True)))


def in_blocks(poses: Pose) -> Iterator[Pose]:
    starts = range(0, len(poses.morphs), FRAMES_AT_ONCE)
    return (pick(poses, slice(start, start + FRAMES_AT_ONCE)) for start in starts)


class BakedClip:
    """Close it after use.

    Attributes:
        beats: the frames that must be keys.
        loop: whether its last frame leads on to its first.
        steady: the channels that go from their first value to their last at an even pace.
    """

    def __init__(
        self, name: str, rest: Pose, fps: float, beats: Sequence[int] = (), loop: bool = False
    ) -> None:
        self.name, self.rest, self.fps, self.beats, self.loop = name, rest, fps, beats, loop
        self.spool, self.steady = Spool(), list[Channel]()
        self._rotations = rest.rotations[None]

    def __len__(self) -> int:
        return len(self.spool)

    def __iter__(self) -> Iterator[Pose]:
        """Some frames at a time."""
        return (unflat(rows, self.rest) for rows in self.spool.blocks())

    @property
    def moving(self) -> Bools:
        """For each column."""
        return self.spool.high - self.spool.low > STILL

    def add(self, poses: Pose) -> None:
        rotations = quaternions.continuous(np.concatenate([self._rotations, poses.rotations]))
        self._rotations = rotations[-1:]
        self.spool.add(flat(replace(poses, rotations=rotations[1:])))

    def filled(self, blocks: Iterable[Pose]) -> "BakedClip":
        for poses in blocks:
            self.add(poses)
        return self

    def like(self, rest: Pose) -> "BakedClip":
        """An empty one, for a figure with this rest pose."""
        return BakedClip(self.name, rest, self.fps, self.beats, self.loop)

    def close(self) -> None:
        self.spool.close()


def changes(blocks: Iterable[Floats]) -> Iterator[tuple[Ints, Floats]]:
    """The frames, and their rows, but for those inside a hold. The first and last always come."""
    start = 0
    kept: Floats = np.zeros(0)
    for block in blocks:
        # Each block is judged with the two rows before it, and its last row with the next block.
        rows = np.concatenate([kept if start else block[:1] + 1, block])
        steps = np.count_nonzero(np.diff(np.round(rows / STILL), axis=0), axis=1) > 0
        chosen = 1 + np.flatnonzero(steps[:-1] | steps[1:])
        start, kept = start + len(block), rows[-2:]
        yield chosen + start - len(rows), rows[chosen]
    yield np.array([start - 1]), kept[-1:]
