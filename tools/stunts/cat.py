"""What makes each of the cat's stunts good."""

from functools import partial

import numpy as np

from spatialkey.base.arrays import Bools, Floats
from spatialkey.base.step import STEP
from spatialkey.behaviour.actions import SIGNALS
from spatialkey.behaviour.scene import Scene
from spatialkey.formats.scene.overlay import Table
from spatialkey.tuning.search import Outcome
from spatialkey.tuning.trace import Trace

from .search import Case, Stunt

PAWS = ("*_lower_arm", "*_foot")
_PITCH = SIGNALS.index("pitch")
_STRIDE = round(0.3 / STEP)  # Of the bound.
_TROT_SPEED, _BOUND_SPEED, _BOUND_AIR = 0.6, 1.6, 0.35


def _toppled(signals: Floats, _: Bools) -> bool:
    return bool(abs(signals[_PITCH]) > 1.4)


def _stumbles(trace: Trace) -> float:
    fallen = trace.fallen(*PAWS)
    return float(10 * fallen.mean() + fallen.any() / 3 + 5 * (abs(trace.pitch[-1]) > 55))


def _trot(trace: Trace, _: Scene) -> Outcome:
    """It is quick and level, and diagonal paws are down together."""
    apart = (trace.down("left_lower_arm") != trace.down("right_foot")).mean()
    slow = max(_TROT_SPEED - trace.speed.mean(), 0)
    rocking = np.sqrt(np.square(trace.pitch).mean()) / 10 + trace.rise.std()
    return Outcome(
        float(_stumbles(trace) + 3 * slow + apart + rocking), _stumbles(trace) < 1 and slow < 0.35
    )


def _bound(trace: Trace, _: Scene) -> Outcome:
    """It is quick, flies in even strides, and lands on its forepaws and hind paws in turn."""
    if trace.seconds < 3:
        return Outcome(10 - trace.seconds, False)
    late = slice(round(1 / STEP), round(3 / STEP))  # At speed, before the demo halts.
    air = sum(flight.stop - flight.start for flight in trace.flights()) / (late.stop - late.start)
    together = (trace.down(PAWS[0]) & trace.down(PAWS[1]))[late].mean()
    together /= max(trace.down(PAWS[0])[late].mean(), 0.01)
    pace = abs(trace.speed[late].mean() - _BOUND_SPEED) + 2 * trace.speed[late].std()
    uneven = np.abs(trace.pitch[late][_STRIDE:] - trace.pitch[late][:-_STRIDE]).mean() / 8
    rearing = max(np.abs(trace.pitch).max() - 28, 0) / 30
    style = 3 * max(_BOUND_AIR - air, 0) + together + rearing + uneven
    return Outcome(
        float(_stumbles(trace) + pace + style), _stumbles(trace) < 1 and trace.travel > 3
    )


def _crossing(trace: Trace, scene: Scene, past: float) -> Outcome:
    """It gets so far on its legs, the right way up."""
    short, tilt = max(past - trace.x[-1], 0), np.abs(trace.pitch).max()
    bumps = trace.down("hips", "spine", "chest", "head").mean()
    cost = (
        3 * short + 5 * bumps + max(tilt - 35, 0) / 60 + 2 * (tilt > 80) + abs(trace.pitch[-1]) / 90
    )
    return Outcome(float(cost), not short and tilt < 80)


def _course(trace: Trace, scene: Scene) -> Outcome:
    return _crossing(trace, scene, scene.scenery.terrain[-1].top[-1, 0] + 0.3)


def _before(kind: str, dice: np.random.Generator) -> Table:
    x = dice.uniform(0.55, 0.8)
    tops = {
        "step": [[[x, 0.1], [3, 0.1]]],
        "gap": [[[-1, 0.1], [x, 0.1]], [[x + 0.2, 0.1], [3, 0.1]]],
        "drop": [[[-1, 0.1], [x, 0.1]]],
    }
    return {"terrain": [{"top": top} for top in tops[kind]]}


STUNTS = {
    "trot": Stunt(
        "cat",
        ("trail", "lift", "reach", "push", "stand", "plant"),
        (Case("trot", _trot),),
        _toppled,
    ),
    "bound": Stunt("cat", ("bound",), (Case("bound", _bound, seconds=3.6),), _toppled),
    "pounce": Stunt(
        "cat",
        ("pounce",),
        tuple(
            Case("0,Right,1\n3.6,end", partial(_crossing, past=1.25), partial(_before, kind))
            for kind in ("step", "gap", "drop")
        ),
        _toppled,
    ),
    "course": Stunt("cat-course", ("pounce",), (Case("forward", _course),), _toppled),
}
