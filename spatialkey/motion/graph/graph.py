"""A motion graph: every frame of every clip, and the frames that each can blend into.

It is walked a blend's length at a time. At each such stride the character plays on, or joins.
"""

from collections.abc import Sequence

import numpy as np
import scipy
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from spatialkey.base.arrays import Bools, Floats, Ints, lengths
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.immutable import Immutable
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.motion.transitions.gaits import TRAVELLING
from spatialkey.motion.transitions.match import latest
from spatialkey.motion.transitions.reel import BLEND, FPS, Reel

# Frames this alike may be joined; so may the best few between any two clips, to connect them.
_ALIKE, _BEST_SHARE = 0.11, 0.04
_FOR_EACH_CLIP, _MOST_JOINS = 3, 12
# Clips are cut into pieces of at most so many frames. Each is compared with a few like it, and with
# a few that lie evenly through the list, so the work grows in proportion to the frames.
_PIECE, _LIKE_PIECES, _HUBS = 600, 6, 2


def _aloft(reel: Reel) -> Floats:
    off = 1 - reel.contacts.max(axis=1, initial=0)
    return np.asarray(
        scipy.ndimage.uniform_filter1d(off, BLEND, mode="nearest", origin=-BLEND // 2)
    )


class Graph(Immutable):
    """Frames are numbered through all the clips.

    Attributes:
        options: (frames, n), the frame to play from for a stride. The first is the frame itself.
        costs: (frames, n), how unlike each is; infinite if it is no option, or a dead end.
        after, shifts, turns: (frames,), where a stride from each frame ends, and how it travels.
        aloft: (frames,), the share of that stride in which no foot is down.
        alive: (frames,), whether it is in the largest part whose frames all reach each other.
        pace: a usual speed of travel in metres a second; 0 if the clips stay on the spot.
    """

    def __init__(self, reels: Sequence[Reel], progress: Progress = ignore_progress) -> None:
        self.reels = tuple(reels)
        self._rows = {reel: row for row, reel in enumerate(reels)}
        self.starts = np.cumsum([0, *(reel.last + 1 for reel in reels)])
        self._likeness = np.vstack([reel.likeness for reel in reels]).astype(np.float32)
        frames = [(reel, frame) for reel in reels for frame in range(reel.last + 1)]
        self.after: Ints = np.array([self.node(r, f + BLEND) for r, f in frames])
        self.shifts, turns = np.array([reel.travel(frame, BLEND) for reel, frame in frames]).T
        self.turns: Floats = turns.real
        self.aloft: Floats = np.concatenate([_aloft(reel) for reel in reels])
        self._playable: Bools = np.array([frame <= latest(reel) for reel, frame in frames])
        self.options, self.costs = self._joins(progress)
        self.alive = self._connected()
        self.costs[~self.alive[self.after[self.options]]] = np.inf
        speeds = np.abs(self.shifts[self.alive]) * FPS / BLEND
        moving = speeds[speeds > TRAVELLING * reels[0].character.size]
        self.pace = float(np.quantile(moving, 0.7)) if len(moving) > 0.05 * len(speeds) else 0.0

    @property
    def joins(self) -> int:
        return int(np.isfinite(self.costs[self.alive, 1:]).sum())

    def node(self, reel: Reel, frame: float) -> int:
        return int(self.starts[self._rows[reel]]) + int(reel.wrapped(round(frame)))

    def frame(self, node: int) -> tuple[Reel, int]:
        row = int(np.searchsorted(self.starts, node, side="right")) - 1
        return self.reels[row], node - int(self.starts[row])

    def has(self, reel: Reel) -> bool:
        return reel in self._rows

    def way_in(self, reel: Reel, frame: float) -> int:
        """The most alike frame that leads into the graph, from any clip's."""
        likeness = reel.likeness[int(reel.wrapped(round(frame)))].astype(np.float32)
        gaps = lengths(self._likeness - likeness)
        return int(np.where(self._playable & self.alive[self.after], gaps, np.inf).argmin())

    def require_travel(self) -> None:
        if not self.alive.any():
            raise SpatialkeyError(
                "these clips are too short to go round, so they cannot be steered"
            )
        if not self.pace:
            raise SpatialkeyError("these clips stay on the spot, so there is nothing to steer")

    def _joins(self, progress: Progress) -> tuple[Ints, Floats]:
        count = len(self.after)
        pieces = [
            (reel, piece)
            for reel, start in zip(self.reels, self.starts, strict=False)
            for piece in np.array_split(start + np.arange(reel.last + 1), 1 + reel.last // _PIECE)
        ]
        options, costs = np.zeros((count, _MOST_JOINS), int), np.full((count, _MOST_JOINS), np.inf)
        for (_, rows), partners in zip(pieces, self._partners([p for _, p in pieces]), strict=True):
            found = [self._nearest(rows, *pieces[each]) for each in partners]
            ways, prices = np.hstack([f[0] for f in found]), np.hstack([f[1] for f in found])
            ranks = np.arange(ways.shape[1]) % _FOR_EACH_CLIP  # Each clip's best come first.
            # Each partner has its turn at a sure place, so that the most alike do not take all.
            sure = np.arange(ways.shape[1]) == _FOR_EACH_CLIP * (rows[:, None] % len(partners))
            best = np.argsort(prices + _ALIKE * ranks - sure, axis=1, kind="stable")[
                :, :_MOST_JOINS
            ]
            options[rows, : best.shape[1]] = np.take_along_axis(ways, best, 1)
            costs[rows, : best.shape[1]] = np.take_along_axis(prices, best, 1)
            progress("building the motion graph", int(rows[-1]) + 1, count)
        onward = np.where(self._playable, 0, np.inf)
        return np.column_stack([np.arange(count), options]), np.column_stack([onward, costs])

    def _partners(self, pieces: list[Ints]) -> list[list[int]]:
        """For each piece, those that it may join; and they may all join it."""
        summaries = [np.append(self._likeness[p].mean(0), self._likeness[p].std(0)) for p in pieces]
        nearest = list(range(1, min(_LIKE_PIECES, len(pieces)) + 1))
        alike = scipy.spatial.KDTree(summaries).query(summaries, nearest)[1]
        hubs = np.linspace(0, len(pieces), _HUBS, endpoint=False).astype(int).tolist()
        partners = [{own, *row, *hubs} for own, row in enumerate(alike.tolist())]
        for own, row in enumerate([set(each) for each in partners]):
            for other in row:
                partners[other].add(own)
        return [sorted(each) for each in partners]

    def _nearest(self, rows: Ints, reel: Reel, nodes: Ints) -> tuple[Ints, Floats]:
        """For each of some frames, the few most alike in a piece, from different moments."""
        options, costs = (
            np.zeros((len(rows), _FOR_EACH_CLIP), int),
            np.full((len(rows), _FOR_EACH_CLIP), np.inf),
        )
        if not (nodes := nodes[self._playable[nodes]]).size:
            return options, costs
        ours, theirs, each = self._likeness[rows], self._likeness[nodes], np.arange(len(rows))
        gaps = lengths(ours)[:, None] ** 2 + lengths(theirs) ** 2 - 2 * ours @ theirs.T
        if self.frame(int(rows[0]))[0] is reel:
            gaps[np.abs(rows[:, None] - nodes) <= BLEND] = np.inf
        beside = np.arange(-BLEND, BLEND + 1)
        for column in range(_FOR_EACH_CLIP):
            best = gaps.argmin(axis=1)
            options[:, column], costs[:, column] = nodes[best], np.sqrt(gaps[each, best].clip(0))
            gaps[each[:, None], np.clip(best[:, None] + beside, 0, len(nodes) - 1)] = np.inf
        costs[~self._playable[rows]] = np.inf
        if (finite := costs[np.isfinite(costs)]).size:
            # The frames around a good one count too, so that no stride steps over it.
            around = scipy.ndimage.minimum_filter1d(costs, BLEND + 1, axis=0)
            costs[around > max(_ALIKE, float(np.quantile(finite, _BEST_SHARE)))] = np.inf
        return options, costs

    def _connected(self) -> Bools:
        """The largest strongly connected part, without its dead ends."""
        count, (rows, columns) = len(self.after), np.nonzero(np.isfinite(self.costs))
        ends = self.after[self.options[rows, columns]]
        # Playing on by one frame counts too, or each tenth frame would form a part of its own.
        onward = np.setdiff1d(np.arange(count), self.starts[1:] - 1)
        pairs = np.concatenate([rows, onward]), np.concatenate([ends, onward + 1])
        links = coo_array((np.ones(len(pairs[0])), pairs), shape=(count, count))
        parts = connected_components(links, connection="strong")[1]
        alive: Bools = parts == np.bincount(parts, self._playable).argmax()
        while True:
            kept = alive & (np.isfinite(self.costs) & alive[self.after[self.options]]).any(axis=1)
            if np.array_equal(kept, alive):
                return alive
            alive = kept
