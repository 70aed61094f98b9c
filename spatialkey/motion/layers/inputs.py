"""A layer of keys, triggers or steering."""

import math
from dataclasses import dataclass, field, replace

from spatialkey.base.step import STEP
from spatialkey.control.space import Extra
from spatialkey.motion.inputs import InputLog, by_step
from spatialkey.motion.layers.timing import Span, Warp


@dataclass(frozen=True, eq=False)
class InputLayer:
    """It replaces the inputs of earlier layers from its `start`, up to its `end` if it has one.

    Attributes:
        stop: the second at which its recording ended.
    """

    name: str
    log: InputLog
    stop: float
    start: float | None = None
    end: float | None = None
    muted: bool = False
    solo: bool = False
    extra: Extra = field(default_factory=dict)

    @property
    def span(self) -> Span:
        return self.start or 0.0, self.stop if self.end is None else self.end

    def over(self, earlier: InputLog) -> InputLog:
        first = round((self.start or 0) / STEP)
        last = math.inf if self.end is None else round(self.end / STEP)
        merged = {step: each for step, each in earlier.items() if not first <= step < last}
        for step, each in self.log.items():
            merged[step] = [*each, *merged.get(step, ())]
        return merged

    def warped(self, warp: Warp) -> "InputLayer":
        """Inputs that would come before the take's start come at it."""

        def step_of(time: float) -> int:
            return max(round(warp.at(time) / STEP), 0)

        log = by_step((step_of(s * STEP), e) for s in sorted(self.log) for e in self.log[s])
        start, stop = (step_of(time) * STEP for time in (self.start or 0.0, self.stop))
        end = None if self.end is None else step_of(self.end) * STEP
        return replace(self, log=log, start=start or None, stop=stop, end=end)

    def split(self, time: float) -> tuple["InputLayer", "InputLayer"]:
        step = round(time / STEP)
        before = {each: sent for each, sent in self.log.items() if each < step}
        after = {each: sent for each, sent in self.log.items() if each >= step}
        return (
            replace(self, log=before, stop=step * STEP, end=self.end and step * STEP),
            replace(self, log=after, start=step * STEP),
        )
