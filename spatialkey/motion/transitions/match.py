"""Choosing the frames at which to leave one clip and enter another."""

from functools import lru_cache

import numpy as np
from scipy.spatial.distance import cdist

from spatialkey.base.arrays import lengths
from spatialkey.motion.transitions.reel import BLEND, FPS, Reel
from spatialkey.motion.transitions.repertoire import Transition

_MOST_ROWS = 600


def latest(reel: Reel, blend: int = BLEND) -> int:
    """The last frame from which a whole blend can be played."""
    return reel.last - 1 if reel.cyclic else max(reel.last - blend, 0)


def latest_entry(reel: Reel, transition: Transition) -> int:
    """The last frame worth matching: most of the clip must still lie ahead, or of a warp."""
    last = latest(reel) if reel.cyclic else min(latest(reel, transition.blend), reel.last // 3)
    return min(last, transition.warp.frame // 3) if transition.warp else last


def matched(source: Reel, frame: float, destination: Reel, until: int) -> int:
    """The frame of `destination`, up to `until`, that is most like this one of `source`."""
    wanted = source.likeness[round(source.wrapped(frame))]
    return int(lengths(destination.likeness[: until + 1] - wanted).argmin())


def best_join(
    source: Reel, first: int, last: int, destination: Reel, until: int
) -> tuple[int, int]:
    """The most alike frames: one of `source` from `first` to `last`, and one up to `until`."""
    rows = np.arange(first, last + 1, 1 + (last - first) // _MOST_ROWS)
    gaps = cdist(source.likeness[rows], destination.likeness[: until + 1])
    row, column = divmod(int(gaps.argmin()), gaps.shape[1])
    return int(rows[row]), column


@lru_cache(maxsize=64)
def loop_of(reel: Reel) -> tuple[int, int] | None:
    """Where a clip leaves its end and enters its start, if it needs a blend to go round."""
    if reel.cyclic or not reel.loop or not reel.last:
        return None
    end = max(latest(reel), (reel.last + 1) // 2)
    room = min(end // 4, 3 * FPS)
    return best_join(reel, end - room, end, reel, room)
