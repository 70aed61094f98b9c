"""A clip as cubic tracks. It is fitted a few seconds at a time, so the cost is as its length."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from spatialkey.base import quaternions
from spatialkey.base.arrays import Bools, Floats, Ints, lengths
from spatialkey.base.progress import Progress
from spatialkey.character.character import Character
from spatialkey.character.clip import Track
from spatialkey.formats.keys.baked import BakedClip, Channel, changes, unflat
from spatialkey.formats.keys.editable.fitting import Columns, HandleFit, Stretch, TangentFit
from spatialkey.formats.keys.editable.placing import placed
from spatialkey.formats.keys.editable.straying import Straying
from spatialkey.formats.keys.tracks import even_track, linear_tracks

_STRETCH = 300  # Frames.
_MARGIN = 0.97  # The skin is measured at some of its points only.
_SHORTEST_HOLD = 0.25  # Seconds.
_THINNING = 1.25  # Inside a hold, each frame that is looked at is this much farther from its end.
_BUFFER = 4  # Keys on either side of a join, past which Blender's handles no longer feel it.


class Fitting(NamedTuple):
    """
    Attributes:
        tolerance: metres.
        handles: whether the curves must also hold with Blender's handles in place of the tangents.
    """

    tolerance: float
    handles: bool


class CurveFitter:
    """`bones` is (joints, 4): the rotations from which Blender measures each joint's."""

    def __init__(self, character: Character, fitting: Fitting, bones: Floats) -> None:
        self._straying, self._fitting, self._bones = Straying(character), fitting, bones

    def tracks(
        self, clip: BakedClip, channels: Sequence[Channel], progress: Progress
    ) -> Iterator[tuple[Channel, Track]]:
        moving, rest = clip.moving, clip.rest
        curved = [c for c in channels if moving[c.columns(rest)].any() and c not in clip.steady]
        if not curved:
            yield from linear_tracks(clip, channels)
            return
        fitted = np.zeros_like(moving)
        for channel in curved:
            columns = channel.columns(rest)
            fitted[columns] = moving[columns] if channel.kind == "morphs" else True
        frames, curves = self._fit(clip, fitted, self._columns(clip, curved, fitted), progress)
        for channel in channels:
            if channel not in curved:
                yield channel, even_track(clip, channel)
                continue
            columns = channel.columns(rest)
            own = slice(fitted[: columns.start].sum(), fitted[: columns.stop].sum())
            values = np.zeros((len(frames), 3, columns.stop - columns.start), "f4")
            values[:, 1] = clip.spool.first[columns]
            values[..., fitted[columns]] = np.concatenate([each[..., own] for each in curves])
            values[:, ::2] *= clip.fps
            values = values.reshape(len(frames), 3, -1, channel.width)
            indices, times = np.array(channel.indices), frames / clip.fps
            yield channel, Track(channel.kind, indices, times, values, "CUBICSPLINE")

    def _fit(
        self, clip: BakedClip, fitted: Bools, columns: Columns, progress: Progress
    ) -> tuple[Ints, list[Floats]]:
        frames, held, forced = _looked_at(clip)
        joins = np.linspace(0, len(frames) - 1, 2 + len(frames) // _STRETCH).astype(int)
        near = _BUFFER * self._fitting.handles
        for join in joins[1:-1]:
            forced[join - near : join + near + 1] = True
        seams = _seams(clip, fitted, columns) if clip.loop else {}
        keys, curves = [frames[:1]], list[Floats]()
        for start, end in pairwise(joins):
            span = slice(start, end + 1)
            rows = clip.spool.rows(frames[span])
            own = {at: slope for at, slope in seams.items() if frames[span][at] == frames[at]}
            stretch = Stretch(frames[span].astype(float), rows[:, fitted], held[span], own)
            chosen, more = self._place(clip, rows, fitted, stretch, columns, forced[span])
            if curves:
                curves[-1][-1, 2] = more[0, 2]
                if near:  # Each stretch has taken this key for an end, and so made it level.
                    around = clip.spool.rows(frames[[start - 1, start + 1]])[:, fitted]
                    span_of = frames[start + 1] - frames[start - 1]
                    curves[-1][-1, ::2] = (around[1] - around[0]) / span_of
            keys.append(frames[span][chosen[1:]])
            curves.append(more[bool(curves) :].astype("f4"))
            progress("choosing keys", int(frames[end]) + 1, len(clip))
        return np.concatenate(keys), curves

    def _place(
        self,
        clip: BakedClip,
        rows: Floats,
        fitted: Bools,
        stretch: Stretch,
        columns: Columns,
        forced: Bools,
    ) -> tuple[Ints, Floats]:
        straying, (tolerance, handles) = self._straying, self._fitting
        true, levers = unflat(rows, clip.rest), straying.levers[fitted]
        world = straying.world(true)

        def exact(values: Floats) -> Floats:
            (played := rows.copy())[:, fitted] = values
            return straying.between(unflat(played, clip.rest), true, world) / (_MARGIN * tolerance)

        def rough(values: Floats) -> Floats:
            return lengths((values - stretch.values) * levers) / tolerance

        fitter = partial(HandleFit if handles else TangentFit, stretch, columns)
        turns = stretch.values[:, columns.turns]
        return placed(fitter, forced, turns, exact, None if handles else rough)

    def _columns(self, clip: BakedClip, curved: Sequence[Channel], fitted: Bools) -> Columns:
        places, limited, turns = np.cumsum(fitted) - 1, np.zeros_like(fitted), []
        to_bones = sparse.lil_array(sparse.eye_array(fitted.sum()))
        for channel in curved:
            own = places[columns := channel.columns(clip.rest)]
            limited[columns] = channel.kind == "morphs"
            if channel.kind == "rotations":
                turns.append(own)
                undo = quaternions.inverse(self._bones[channel.indices.start])
                to_bones[np.ix_(own, own)] = quaternions.multiply(undo, np.eye(4))
            elif channel.kind == "translations":
                bone = self._bones[channel.indices.start]
                to_bones[np.ix_(own, own)] = quaternions.to_matrix(bone)
        low = np.where(limited, clip.spool.low, -np.inf)[fitted]
        high = np.where(limited, clip.spool.high, np.inf)[fitted]
        return Columns(np.array(turns, int).reshape(-1, 4), low, high, to_bones.tocsr())


def _looked_at(clip: BakedClip) -> tuple[Ints, Bools, Bools]:
    """Frames, but for most of those in a long hold; which are in a hold; and which must be keys."""
    frames = np.concatenate([some for some, _ in changes(clip.spool.blocks())])
    gaps = np.flatnonzero(np.diff(frames) > 1)
    inside, holds = [frames, np.array(clip.beats, int)], []
    for start, end in zip(frames[gaps], frames[gaps + 1], strict=True):
        steps = (_THINNING ** np.arange(np.log((end - start) / 2) / np.log(_THINNING) + 1)).astype(
            int
        )
        inside += [start + steps, end - steps]
        if end - start >= _SHORTEST_HOLD * clip.fps:
            holds += [start, end]
    frames = np.unique(np.concatenate(inside))
    ends = np.isin(frames, holds)
    held = ends | (np.searchsorted(holds, frames) % 2 == 1)
    return frames, held, ends | np.isin(frames, [0, *clip.beats, len(clip) - 1])


def _seams(clip: BakedClip, fitted: Bools, columns: Columns) -> dict[int, Floats]:
    """One slope for both ends of a loop. A joint that has gone right round ends negated."""
    first, last = clip.spool.first[fitted], clip.spool.last[fitted]
    second, last_but_one = (clip.spool.rows(np.array([n]))[0, fitted] for n in (1, len(clip) - 2))
    signs = np.ones_like(first)
    signs[columns.turns] = np.sign(np.vecdot(first[columns.turns], last[columns.turns]))[:, None]
    slope = (second - first + signs * (last - last_but_one)) / 2
    return {0: slope, -1: signs * slope}
