"""What makes each of the biped's stunts good."""

import numpy as np

from spatialkey.base.arrays import Bools, Floats
from spatialkey.base.step import STEP
from spatialkey.behaviour.actions import SIGNALS
from spatialkey.tuning.trace import Trace

from .search import Stunt

_HEIGHT = SIGNALS.index("height")
_RUNNING_SPEED, _RUNNING_AIR, _RUN_SECONDS = 3.6, 0.3, 6.0
_RUN_UP, _JUMP_LENGTH = 3.0, 2.0
_STANDING_HEIGHT = 0.95


def _toppled(signals: Floats, _: Bools) -> bool:
    return bool(signals[_HEIGHT] < 0.65)


def _run(trace: Trace, _: str) -> float:
    """It gets up to speed, leaves the ground at each step, and keeps its trunk steady."""
    if trace.seconds < _RUN_SECONDS - 0.1:
        return 10 - trace.seconds / 2 - min(trace.travel, 6) / 3
    late = slice(len(trace.x) // 2, None)
    air = 1 - float(trace.down("*")[late].mean())
    steps = int(np.count_nonzero(np.diff(trace.down("left_foot")[late].astype(int)) > 0))
    scuffs = max(steps - 5, 0)
    pace = abs(trace.speed[late].mean() - _RUNNING_SPEED) + trace.speed[late].std()
    poise = (trace.pitch[late].std() + abs(trace.pitch[late].mean() + 8) / 2) / 15
    limp = np.ptp([flight.stop - flight.start for flight in trace.flights()[-6:-1]] or [0]) / 20
    return float(limp + pace + 5 * max(_RUNNING_AIR - air, 0) + poise + 0.1 * scuffs)


def _jump(trace: Trace, _: str) -> float:
    """It flies far, and runs out of its landing."""
    run_up = round(_RUN_UP / STEP)
    flights = (each for each in trace.flights() if each.stop > run_up)
    flight = max(flights, key=lambda each: each.stop - each.start, default=slice(0, 1))
    landed = flight.stop - 1
    length = min(trace.x[landed] - trace.x[flight.start], _JUMP_LENGTH)
    stoop = 4 * max(0.78 - trace.height[landed:].min(), 0) + np.abs(trace.pitch).max() / 60
    crash = trace.fallen("*_foot").any() + 2 * (trace.height[-1] < 0.7)
    return float(2 * (_JUMP_LENGTH - length) + stoop + crash + abs(trace.speed[-1]) / 6)


def _brake(trace: Trace, _: str) -> float:
    """It is soon slow, and never stoops."""
    late = slice(round(2.5 / STEP), None)
    stoop = np.abs(trace.pitch[late]).max() / 30 + 5 * max(0.87 - trace.height[late].min(), 0)
    return float(np.abs(trace.speed[late]).mean() + stoop + 3 * (trace.height[-1] < 0.7))


def _rise(trace: Trace, _: str) -> float:
    """It ends up standing, and never flings itself."""
    late = slice(-150, None)
    low = np.maximum(_STANDING_HEIGHT - trace.height[late], 0).mean()
    on_feet = (
        np.where(trace.fallen("*_foot"), 0.3, 0)
        + np.abs(trace.ahead - 0.05)
        + np.abs(trace.speed) / 3
    )
    haste = np.square(trace.spin / 200).mean() + np.abs(trace.speed[late]).mean()
    return float(3 * low + on_feet.min() + haste + (1 - trace.down("*").mean()))


STUNTS = {
    "run": Stunt("biped", ("run",), ("[machines.run]",), _run, _toppled),
    "brake": Stunt("biped", ("brake",), ("[machines.brake]",), _brake, _toppled, seconds=5.2),
    "jump": Stunt("biped", ("jump",), ("[machines.jump]",), _jump, _toppled, seconds=5.2),
    "back": Stunt("biped", ("stand",), ('[machines."rise from the back"."push',), _rise, pitch=90),
    "front": Stunt("biped", ("stand",), ('[machines."rise from the front"]',), _rise, pitch=-90),
}
