"""What makes each of the climber's stunts good."""

import numpy as np

from spatialkey.tuning.trace import Trace

from .search import Stunt

_HANG_HEIGHT, _SWING, _STANDING_HEIGHT = 1.25, 1.7, 0.46


def _leap(trace: Trace, _: str) -> float:
    """It catches the rope high up, swings far, and hangs upright."""
    late = slice(len(trace.x) // 2, None)
    hands = trace.holding[-1].sum()
    low = max(_HANG_HEIGHT - trace.height[late].min(), 0)
    short = max(_SWING - trace.x.max(), 0)
    tilt = np.abs(trace.pitch[late] - 10).mean() / 60
    return float(2 - hands + 2 * low + short + tilt + trace.down("*")[late].any())


def _drop(trace: Trace, _: str) -> float:
    """It lands on its feet, and stands still."""
    late = slice(-60, None)
    low = max(_STANDING_HEIGHT - trace.height[-1], 0)
    unrest = np.abs(trace.speed[late]).mean() + np.abs(trace.ahead[-150:] - 0.04).mean()
    return float(3 * low + unrest + 3 * trace.fallen("*_foot").mean())


STUNTS = {
    "leap": Stunt("climber-rope", ("leap",), ("[machines.leap]",), _leap, seconds=2.6),
    "drop": Stunt("climber", ("drop",), ("[machines.drop.",), _drop),
}
