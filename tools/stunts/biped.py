"""What makes each of the biped's stunts good."""

from functools import partial

import numpy as np

from spatialkey.base.arrays import Bools, Floats
from spatialkey.base.step import STEP
from spatialkey.behaviour.actions import SIGNALS
from spatialkey.behaviour.scene import Scene
from spatialkey.tuning.search import Outcome
from spatialkey.tuning.trace import Trace

from .search import Case, Stunt

_PITCH = SIGNALS.index("pitch")
_RUNNING_SPEED, _RUNNING_AIR, _RUN_SECONDS = 3.6, 0.3, 6.0
JUMPS = {"1": 1.1, "2": 1.6, "3": 2.1}  # Metres of flight, by key.


def _toppled(signals: Floats, touching: Bools) -> bool:
    return bool(abs(signals[_PITCH]) > 1.1 or touching[:3].any())


def _fell(trace: Trace) -> bool:
    return bool(trace.fallen("*_foot", "*_lower_leg").any() or np.abs(trace.pitch).max() > 60)


def _course(trace: Trace, scene: Scene) -> Outcome:
    end = scene.scenery.terrain[-1].top[-1, 0] + 0.5
    short, wobble = max(end - trace.x.max(), 0), trace.pitch.std() / 10
    return Outcome(float(4 * short / end + _fell(trace) + wobble), not (short or _fell(trace)))


def _run(trace: Trace, _: Scene) -> Outcome:
    """It gets up to speed, leaves the ground at each step, and keeps its trunk steady."""
    if trace.seconds < _RUN_SECONDS - 0.1:
        return Outcome(10 - trace.seconds / 2 - min(trace.travel, 6) / 3, False)
    late = slice(len(trace.x) // 2, None)
    air = 1 - float(trace.down("*")[late].mean())
    pace = abs(trace.speed[late].mean() - _RUNNING_SPEED) + trace.speed[late].std()
    poise = (trace.pitch[late].std() + abs(trace.pitch[late].mean() + 8) / 2) / 15
    limp = np.ptp([flight.stop - flight.start for flight in trace.flights()[-6:-1]] or [0]) / 20
    return Outcome(float(limp + pace + 5 * max(_RUNNING_AIR - air, 0) + poise), not _fell(trace))


def _jump(trace: Trace, _: Scene, length: float) -> Outcome:
    """It flies as far as was asked, and runs out of its landing."""
    flight = trace.longest_flight()
    miss = abs(trace.x[flight.stop - 1] - trace.x[flight.start] - length) / length
    after = slice(flight.stop - 1, None)
    stoop = 4 * max(0.78 - trace.height[after].min(), 0) + np.abs(trace.pitch).max() / 80
    crash = _fell(trace) * (2.5 - min(len(trace.x[after]) * STEP, 1.5))
    return Outcome(float(3 * miss + min(stoop, 1.5) + crash), not crash and miss < 0.25)


def _brake(trace: Trace, _: Scene) -> Outcome:
    """It is soon slow, and never stoops."""
    late = slice(min(round(2.5 / STEP), len(trace.x) - 1), None)
    stoop = np.abs(trace.pitch[late]).max() / 30 + 5 * max(0.87 - trace.height[late].min(), 0)
    return Outcome(
        float(np.abs(trace.speed[late]).mean() + stoop + 3 * _fell(trace)), not _fell(trace)
    )


def _jumping(key: str, name: str) -> Stunt:
    judge = partial(_jump, length=JUMPS[key])
    inputs = (f"0,R\n2.6,{key}\n5,end", f"0,W\n1.6,{key}\n5.8,end")
    return Stunt("biped", (name,), tuple(Case(each, judge) for each in inputs), _toppled)


STUNTS = {
    "course": Stunt("biped-course", ("walk",), (Case("forward", _course),), _toppled),
    "run": Stunt("biped", ("run",), (Case("run", _run),), _toppled),
    "brake": Stunt("biped", ("brake",), (Case("brake", _brake, seconds=5.2),), _toppled),
    "short": _jumping("1", "short jump"),
    "middling": _jumping("2", "middling jump"),
    "long": _jumping("3", "jump"),
}
