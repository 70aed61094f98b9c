"""Easing the parts that are driven directly: in, along and out again."""

from collections.abc import Iterable

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.step import STEP
from spatialkey.motion.layers.direct import DirectPart, DirectPass, grained

# An actor's name, a part, and the values that it should have.
Wanted = tuple[str, DirectPart, Floats]
# Values bridge the frames of a sender at 30 a second; strength takes a quarter of a second.
_EASE, _FADE = 1 - 0.5 ** (STEP / 0.012), STEP / 0.25


class DirectMixer:
    def __init__(self) -> None:
        self._states: dict[tuple[str, object], tuple[DirectPart, Floats]] = {}

    def forget(self) -> None:
        self._states = {}

    def step(self, wanted: Iterable[Wanted]) -> dict[str, list[DirectPass]]:
        """By actor. A part that is no longer wanted fades, and is last given with no strength."""
        goals = {(actor, part.key): (part, values) for actor, part, values in wanted}
        states, passes = {}, dict[str, list[DirectPass]]()
        for key, (part, goal) in (self._states | goals).items():
            values = self._states[key][1] if key in self._states else np.append(0.0, goal[1:])
            if key not in goals and not values[0]:
                continue
            change = goal - values
            turns, wanted_turns = part.split(values)[1], part.split(goal)[1]
            if len(turns):
                signs = np.copysign(1, (turns * wanted_turns).sum(axis=1, keepdims=True))
                part.split(change)[1][:] = signs * wanted_turns - turns
            strength = min(max(values[0] + (_FADE if key in goals else -_FADE), 0.0), 1.0)
            values = values + _EASE * change
            values[0] = strength
            states[key] = part, values
            passes.setdefault(key[0], []).append(DirectPass(part, grained(values)))
        self._states = states
        return passes
