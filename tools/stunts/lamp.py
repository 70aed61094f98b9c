"""What makes each of the lamp's stunts good."""

from functools import partial

import numpy as np

from spatialkey.base.arrays import Bools, Floats
from spatialkey.base.step import STEP
from spatialkey.tuning.trace import Trace

from .search import Stunt


def _landing(trace: Trace, turn: float) -> float:
    """It stays on its base, lands flat, and has come to rest by the end."""
    last = slice(-60, None)
    unrest = np.abs(trace.speed[last]).mean() + np.abs(trace.spin[last]).mean() / 100
    tilt = abs(trace.pitch[-1] - turn) / 60
    return float(5 * trace.fallen("base").mean() + trace.fallen("base").any() + unrest + tilt)


def _hop(trace: Trace, _: str, *, travel: float, air: float, turn: float = 0) -> float:
    flights = trace.flights(0.03)
    longest = max(flights, key=lambda flight: flight.stop - flight.start, default=slice(0, 1))
    aloft = (longest.stop - longest.start) * STEP
    touchdown = max(abs(trace.pitch[longest.stop - 1] - turn) - 10, 0) / 50
    miss = abs(trace.travel - travel) + abs(trace.height[-1] - trace.height[0])
    bounces = sum(flight.stop - flight.start for flight in flights) * STEP - aloft
    style = 6 * max(air - aloft, 0) + touchdown + 2 * max(bounces, 0)
    return float(_landing(trace, turn) + style + (0.3 if turn else 3) * miss)


def _crashed(_: Floats, touching: Bools) -> bool:
    return bool(touching[1:].any())


def _somersault(trace: Trace, demo: str) -> float:
    """Until it lands on its base, all that counts is how far it turns in the air."""
    landed = max(trace.flights(), key=lambda f: f.stop - f.start, default=slice(0, 1)).stop - 1
    if trace.fallen("base").any() or abs(trace.pitch[-1] - 360) > 90:
        return 4 + abs(trace.pitch[landed] - 355) / 60 - trace.height.max()
    return _hop(trace, demo, travel=-0.3, air=0.65, turn=360)


def _stunt(demo: str, travel: float, air: float) -> Stunt:
    return Stunt("lamp", (demo,), (), partial(_hop, travel=travel, air=air))


STUNTS = {
    "small": _stunt("small", travel=0.2, air=0.2),
    "medium": _stunt("medium", travel=0.45, air=0.33),
    "large": _stunt("large", travel=0.9, air=0.5),
    "backward": _stunt("backward", travel=-0.3, air=0.28),
    "poses": _stunt("poses", travel=0.4, air=0.33),
    "somersault": Stunt("lamp", ("somersault",), (), _somersault, _crashed),
}
