"""Which clips are of which gait."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from spatialkey.control.ready.clip_names import GAITS, kind_of_clip, words_of
from spatialkey.motion.transitions.reel import FPS, Reel

IDLE, WALK, ANY = "idle", "walk", "any"
TRAVELLING = 0.08  # Character sizes a second.
_RUNNING, _RESTLESS = 1.2, 0.12  # The same, of the whole body and of its joints.


@lru_cache(maxsize=1024)
def labels_of(reel: Reel) -> tuple[str, ...]:
    """Its own; or else one from its name; or else one from how it moves."""
    if reel.labels:
        return reel.labels
    if named := kind_of_clip(words_of([reel.name])[0]):
        kind, word = named
        return (kind if kind in (IDLE, "jump", *GAITS[:2]) else word,)
    size, seconds = reel.character.size or 1.0, max(reel.last, 1) / FPS
    second = min(FPS, reel.last) or 1
    speed = np.abs(reel.places[second:] - reel.places[:-second]).sum() / second / seconds / size
    aloft = float((reel.contacts.max(axis=1, initial=0) == 0).mean()) if reel.contacts.size else 0.0
    if speed > TRAVELLING:
        return ("run" if speed > _RUNNING else "jump" if aloft > 0.25 else WALK,)
    stirring = np.abs(np.diff(reel.character.joint_positions(reel.poses), axis=0)).sum(axis=0)
    return (IDLE if stirring.max(initial=0) / seconds / size < _RESTLESS else "other",)


def of_gait(reels: Sequence[Reel], gait: str) -> tuple[Reel, ...]:
    """Those that steering may use: the gait's, and those that stand. With none named, the walks."""
    own = [reel for reel in reels if (gait or WALK) in labels_of(reel)]
    return tuple(r for r in reels if not own or r in own or IDLE in labels_of(r))
