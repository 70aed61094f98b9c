"""What makes each of the cat's stunts good."""

import numpy as np

from spatialkey.base.arrays import Bools, Floats
from spatialkey.base.step import STEP
from spatialkey.behaviour.actions import SIGNALS
from spatialkey.tuning.trace import Trace

from .search import Stunt

PAWS = ("*_lower_arm", "*_foot")
_PITCH = SIGNALS.index("pitch")
_STRIDE = round(0.3 / STEP)  # Of the bound.
_TROT_SPEED, _BOUND_SPEED, _BOUND_AIR = 0.6, 1.6, 0.35


def _toppled(signals: Floats, _: Bools) -> bool:
    return bool(abs(signals[_PITCH]) > 1)


def _stumbles(trace: Trace) -> float:
    fallen = trace.fallen(*PAWS)
    return float(10 * fallen.mean() + fallen.any() / 3 + 5 * (abs(trace.pitch[-1]) > 55))


def _trot(trace: Trace, _: str) -> float:
    """It is quick and level, and diagonal paws are down together."""
    apart = (trace.down("left_lower_arm") != trace.down("right_foot")).mean()
    slow = max(_TROT_SPEED - trace.speed.mean(), 0)
    rocking = np.sqrt(np.square(trace.pitch).mean()) / 10 + trace.rise.std()
    return float(_stumbles(trace) + 3 * slow + apart + rocking)


def _bound(trace: Trace, _: str) -> float:
    """It is quick, flies in even strides, and lands on its forepaws and hind paws in turn."""
    if trace.seconds < 3:
        return 10 - trace.seconds
    late = slice(round(1 / STEP), round(3 / STEP))  # At speed, before the demo halts.
    air = sum(flight.stop - flight.start for flight in trace.flights()) / (late.stop - late.start)
    together = (trace.down(PAWS[0]) & trace.down(PAWS[1]))[late].mean()
    together /= max(trace.down(PAWS[0])[late].mean(), 0.01)
    pace = abs(trace.speed[late].mean() - _BOUND_SPEED) + 2 * trace.speed[late].std()
    uneven = np.abs(trace.pitch[late][_STRIDE:] - trace.pitch[late][:-_STRIDE]).mean() / 8
    stoop = max(3 - trace.pitch[late].mean(), 0) / 20
    touches = np.count_nonzero(np.diff(trace.down(PAWS[0])[late].astype(int)) > 0)
    scuffs = max(touches * _STRIDE / (late.stop - late.start) - 1.1, 0)
    rearing = max(np.abs(trace.pitch).max() - 28, 0) / 30
    style = 3 * max(_BOUND_AIR - air, 0) + together + rearing + uneven + stoop + scuffs
    return float(_stumbles(trace) + pace + style)


STUNTS = {
    "trot": Stunt("cat", ("trot",), ("trail =",), _trot, _toppled, caution=0.2),
    "bound": Stunt(
        "cat", ("bound",), ("[machines.bound]",), _bound, _toppled, seconds=3.6, timed=False
    ),
}
