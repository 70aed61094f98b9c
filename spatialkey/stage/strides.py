"""Where a take's locomotion has got to at any time, so that playing can start in the middle."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.step import STEP
from spatialkey.character.pose import Pose, mix, pick, stack
from spatialkey.motion.layers.travel import walking_at
from spatialkey.motion.locomotion import Stride
from spatialkey.motion.path import CursorPath
from spatialkey.motion.settings import MOST_LAG
from spatialkey.stage.actor import Actor
from spatialkey.stage.blending import Blending
from spatialkey.stage.performance import Performance

# A stride is kept every so many steps, and any other is worked out from the one before it.
_EVERY = 24


@dataclass
class _History:
    made_with: tuple[object, ...]
    strides: list[Stride | None] = field(default_factory=lambda: [None])


_HISTORIES: WeakKeyDictionary[CursorPath, _History] = WeakKeyDictionary()


def walks(performance: Performance) -> bool:
    """Travel in the path, or in a layer, takes the place of locomotion."""
    layout = performance.actor.layout
    return bool(layout and layout.locomotion and not (performance.path.travel or performance.walks))


def stride_at(performance: Performance, time: float) -> Stride | None:
    """None at the start, or if it has no locomotion. Follow-through is left out."""
    steps = round(min(time, performance.length + 2) / STEP)
    if steps <= 0 or not walks(performance):
        return None
    layout, path = performance.actor.layout, performance.path
    history, made_with = _HISTORIES.get(path), (layout, *performance.heard)
    if history is None or history.made_with != made_with:
        history = _HISTORIES[path] = _History(made_with)
    known = min(steps // _EVERY, len(history.strides) - 1)
    first = performance.at(known * _EVERY * STEP)._replace(stride=history.strides[known])
    blending = Blending(Actor("walker", layout), np.zeros(3), first)
    for step in range(known * _EVERY + 1, steps + 1):
        blending.step(performance.at(step * STEP))
        if step == len(history.strides) * _EVERY:
            history.strides.append(blending.stride)
    return blending.stride


def travel_at(performance: Performance, time: float) -> Floats:
    """(4,): x, y, z and degrees of heading, from its walks, its locomotion or its path."""
    if walking := walking_at(performance.walks, time):
        return np.array([walking.place.imag, 0, walking.place.real, np.degrees(walking.heading)])
    if stride := stride_at(performance, time):
        return np.append(stride.shift, np.degrees(stride.heading))
    return performance.path.travel.at(time) if performance.path.travel else np.zeros(4)


def blended(performance: Performance, times: Floats) -> Pose:
    """Its poses at rising seconds, in its own frame, with no flights and no physics."""
    actor = replace(performance.actor, heading=0.0)
    first = max(int((times[0] - MOST_LAG * actor.physics.lags) / STEP), 0)
    start = performance.at(first * STEP)._replace(stride=stride_at(performance, first * STEP))
    blending = Blending(actor, np.zeros(3), start)
    if not (actor.physics.lags or walks(performance)):
        return stack([blending.step(performance.at(time)) for time in times.tolist()])
    steps = range(first + 1, int(times[-1] / STEP) + 3)
    poses = stack([blending.pose, *(blending.step(performance.at(n * STEP)) for n in steps)])
    along, rows = np.modf((times / STEP - first).clip(0))
    return mix(pick(poses, rows.astype(int)), pick(poses, rows.astype(int) + 1), along)
