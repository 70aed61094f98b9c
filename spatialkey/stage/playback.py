"""Playing a take on a stage, from any moment of it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace

from spatialkey.base.errors import warn
from spatialkey.base.step import STEP
from spatialkey.character.pose import Pose, mix
from spatialkey.motion.springs import has_springs
from spatialkey.physics.fitted.solo import unavailable
from spatialkey.stage.actor import has_history
from spatialkey.stage.flights import with_flights
from spatialkey.stage.frame import Frame
from spatialkey.stage.inputs import Inputs
from spatialkey.stage.performance import Performance
from spatialkey.stage.stage import Stage
from spatialkey.stage.strides import stride_at, walks
from spatialkey.stage.take import Take

_SWING = 0.75  # Seconds, in which spring bones forget most of how they began.
_TINY = 1e-9


class Playback:
    """It makes the very steps that recorded the take.

    Args:
        step: where it starts. A stage with a history can start only at 0.
        simulated: whether bodies have their physics. Those of a shared world always do.
        origin, dt: the time of step 0, and the length of a step.
        over: changes the inputs with which the stage is set.
    """

    def __init__(
        self,
        take: Take,
        step: int = 0,
        *,
        simulated: bool = True,
        origin: float = 0.0,
        dt: float = STEP,
        over: Callable[[dict[str, Inputs]], dict[str, Inputs]] = dict,
    ) -> None:
        self.take, self._origin, self._dt, self._simulated = take, origin, dt, simulated
        self.step = 0 if has_history(take.actors, take.scenery) else step
        first = {each.actor.name: self._first(each) for each in take.performances}
        self.stage = Stage(take.actors, take.scenery, over(first))

    @property
    def time(self) -> float:
        return self._origin + self.step * self._dt

    def inputs(self) -> dict[str, Inputs]:
        """What the take has for the next step."""
        span = self.time, self._origin + (self.step + 1) * self._dt
        inputs = {
            each.actor.name: with_flights(each, each.between(*span))
            for each in self.take.performances
        }
        if self._simulated:
            return inputs
        return {name: each._replace(physics=None) for name, each in inputs.items()}

    def advance(self, inputs: Mapping[str, Inputs] | None = None) -> None:
        self.stage.step(inputs or self.inputs(), self._dt)
        self.step += 1

    def close(self) -> None:
        self.stage.close()

    def _first(self, performance: Performance) -> Inputs:
        physics = performance.physics_before(self.time)
        return with_flights(performance, performance.at(self.time))._replace(
            physics=physics if self._simulated else replace(physics, mode="off"),
            stride=stride_at(performance, self.time),
        )


def swings(performance: Performance) -> bool:
    """Whether it has spring bones at any time."""
    character = performance.actor.character
    return any(has_springs(character, each.springs, each.chains) for each in performance.settings)


def run_up_to(take: Take, step: int, *, simulated: bool = False) -> Playback:
    """A take with no history at a moment, played from just before. Its length does not matter."""
    lags = [max([a.physics.follow_through, *a.physics.lag.values()]) for a in take.actors]
    bodies = simulated and any(actor.physics.mode != "off" for actor in take.actors)
    run_up = max(lags) + _SWING * (bodies or any(map(swings, take.performances)))
    playback = Playback(take, max(step - math.ceil(run_up / STEP), 0), simulated=simulated)
    while playback.step < step:
        playback.advance()
    return playback


def poses_at(take: Take, times: Iterable[float], dt: float = STEP) -> Iterator[dict[str, Pose]]:
    """At these rising seconds of its span, which are `dt` apart if that is given."""
    # A blend alone is exact at any time. What has a memory runs from the take's very start, on its
    # own step, and frames fall between.
    remembers = [_remembers(each) for each in take.performances]
    stepped = any(remembers) or has_history(take.actors, take.scenery)
    origin, dt = (0.0, STEP) if stepped else (take.span[0], dt)
    with closing(Playback(take, origin=origin, dt=dt)) as playback:
        for time in times:
            while (now := playback.time) < time - _TINY:
                if now + dt > time + _TINY:
                    earlier = playback.stage.poses()
                playback.advance()
            poses, overshoot = playback.stage.poses(), now - time
            if overshoot > _TINY:
                poses = {n: mix(pose, earlier[n], overshoot / dt) for n, pose in poses.items()}
            yield poses


def frames_at(take: Take, times: Iterable[float]) -> Iterator[Frame]:
    """At the steps nearest to these rising seconds, played from its start."""
    with closing(Playback(take)) as playback:
        for time in times:
            while playback.step < round(time / STEP):
                playback.advance()
            yield playback.stage.frame()


def _remembers(performance: Performance) -> bool:
    simulated = any(physics.mode != "off" for physics in performance.settings)
    if simulated and (reason := unavailable(performance.actor.character)):
        warn(f"physics is off, because {reason}")
        simulated = False
    lags = any(each.lags for each in performance.settings)
    return simulated or lags or walks(performance) or swings(performance)
