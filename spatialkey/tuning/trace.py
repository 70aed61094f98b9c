"""What a scene's first character did, step by step."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise

import numpy as np

from spatialkey.base.arrays import Bools, Floats
from spatialkey.base.step import STEP
from spatialkey.behaviour.actions import SIGNALS
from spatialkey.behaviour.scene import Scene
from spatialkey.document.scenes import scene_project
from spatialkey.motion.inputs import InputLog
from spatialkey.stage.drivers.machine import MachineDriver
from spatialkey.stage.playback import Playback
from spatialkey.stage.scripts import scripted
from spatialkey.stage.stage import Stage
from spatialkey.stage.take import Take
from spatialkey.tuning.noise import fumbled, unsettled


@dataclass(frozen=True, eq=False)
class Trace:
    """Each array has a row for each step. Places and speeds are the centre of mass's.

    Attributes:
        pitch, spin: of the base, in degrees. The pitch counts whole turns.
        touching, holding: (steps, links).
        angles: (steps, links), degrees.
        machines: those that ran, in the order in which they first did.
    """

    links: tuple[str, ...]
    pitch: Floats
    spin: Floats
    x: Floats
    height: Floats
    speed: Floats
    rise: Floats
    ahead: Floats
    edge: Floats
    touching: Bools
    holding: Bools
    angles: Floats
    machines: tuple[str, ...] = ()

    @property
    def seconds(self) -> float:
        return (len(self.x) - 1) * STEP

    @property
    def travel(self) -> float:
        return float(self.x[-1] - self.x[0])

    def among(self, *patterns: str) -> Bools:
        return np.array([any(fnmatchcase(name, p) for p in patterns) for name in self.links])

    def down(self, *patterns: str) -> Bools:
        """(steps,): whether any such link touches."""
        return self.touching @ self.among(*patterns)

    def fallen(self, *feet: str) -> Bools:
        """(steps,): whether anything else touches."""
        return self.touching @ ~self.among(*feet)

    def flights(self, least: float = 0.05) -> list[slice]:
        """The spans of at least so many seconds in which nothing touches or holds."""
        free = ~((self.touching | self.holding) @ self.among("*"))
        edges = [0, *(np.flatnonzero(np.diff(free)) + 1).tolist(), len(free)]
        return [slice(a, b) for a, b in pairwise(edges) if free[a] and (b - a) * STEP >= least]

    def longest_flight(self) -> slice:
        return max(self.flights(0), key=self.lasts, default=slice(0, 1))

    @staticmethod
    def lasts(span: slice) -> float:
        return float((span.stop - span.start) * STEP)


def scripted_take(scene: Scene, log: InputLog, steps: int) -> Take:
    return scripted(scene_project(scene), "inputs", log, steps)


def moments(take: Take) -> Generator[Stage, None, None]:
    """The stage as it starts, and after each step."""
    with closing(Playback(take)) as playback:
        yield playback.stage
        for _ in range(round(take.length / STEP)):
            playback.advance()
            yield playback.stage


def lead(stage: Stage) -> MachineDriver:
    return next(each for each in stage.drivers.values() if isinstance(each, MachineDriver))


def traced(stages: Iterable[Stage], lost: Callable[[Floats, Bools], bool] | None = None) -> Trace:
    """It stops early if `lost` says so, given the signals and the links that touch."""
    rows, machines = [], dict[str, None]()
    for driver in map(lead, stages):
        signals, touching = driver.signals(driver.now.interpreter.side), driver.now.touching
        rows.append((signals, touching, driver.limbs.holding, driver.body.angles()))
        machines |= dict.fromkeys(each.machine for each in driver.now.interpreter.lanes.values())
        if lost and lost(signals, touching):
            break
    table, touching, holding, angles = map(np.array, zip(*rows, strict=True))
    columns = dict(zip(SIGNALS, table.T, strict=True))
    columns["pitch"] = np.degrees(np.unwrap(columns["pitch"]))
    columns["spin"] = np.degrees(columns["spin"])
    rig = driver.actor.behaviour and driver.actor.behaviour.role.rig
    links = rig.names if rig else ()
    return Trace(
        links,
        **columns,
        touching=touching,
        holding=holding,
        angles=np.degrees(angles),
        machines=tuple(machines),
    )


def attempt(
    scene: Scene,
    log: InputLog,
    steps: int,
    seed: int,
    lost: Callable[[Floats, Bools], bool] | None = None,
) -> Trace:
    """One try, with a person's noise; or with none, if the seed is 0."""
    if seed:
        dice = np.random.default_rng(seed)
        scene, log = unsettled(scene, dice), fumbled(log, steps, dice)
    with closing(moments(scripted_take(scene, log, steps))) as stages:
        return traced(stages, lost)
