"""What a try is judged by. `model` is the demo as it was meant, at the size of this body."""

from dataclasses import replace

import numpy as np

from spatialkey.base.arrays import Bools
from spatialkey.base.step import STEP
from spatialkey.physics.similarity import Similarity
from spatialkey.tuning.search import Outcome
from spatialkey.tuning.trace import Trace

_LAST = slice(-round(0.5 / STEP), None)
# A try is like its model within these: of the travel, of the body's size, and degrees.
_TRAVEL, _HEIGHT, _PITCH = 0.4, 0.2, 30.0
_FALLEN = 0.5  # The share of the links that touch something, in a demo of a fall.


def resized(model: Trace, like: Similarity) -> Trace:
    """Its travel is what the larger body would make in the same time."""
    x = model.x[0] * like.length + (model.x - model.x[0]) * like.length / like.time
    return replace(model, x=x, height=model.height * like.length)


def forbidden(links: tuple[str, ...], model: Trace) -> Bools:
    """(links,): those that must touch nothing, as neither they nor their twins do in the model."""
    touched = np.asarray(model.touching.any(axis=0))
    kinds = {_kind(name) for name, on in zip(model.links, touched, strict=True) if on}
    return np.array([touched.mean() < _FALLEN and _kind(name) not in kinds for name in links])


def _kind(link: str) -> str:
    return link.lower().replace("right", "left")


def _stumble(trace: Trace, model: Trace) -> float:
    """0 if it never touches what it should not; or else from 2 to 4, the more the sooner."""
    wrong = trace.touching @ forbidden(trace.links, model)
    return 4 - 2 * int(wrong.argmax()) / len(model.x) if wrong.any() else 0.0


def _ending(trace: Trace, model: Trace, size: float) -> tuple[float, float]:
    height = abs(trace.height[_LAST].mean() - model.height[_LAST].mean()) / size
    return height / _HEIGHT, abs(trace.pitch[_LAST].mean() - model.pitch[_LAST].mean()) / _PITCH


def as_the_demo(trace: Trace, model: Trace, size: float) -> Outcome:
    """It goes as far, ends as high and as upright, and is as quick to get there."""
    fell = model.touching.any(axis=0).mean() >= _FALLEN
    travel = abs(trace.travel - model.travel) / max(abs(model.travel), 2 * size) / _TRAVEL
    misses = np.array([travel * (not fell), *_ending(trace, model, size)])
    behind = np.maximum(model.height[: len(trace.x)] - trace.height, 0)[len(trace.x) // 2 :]
    stumble = _stumble(trace, model)
    cost = stumble + np.minimum(misses, 3).mean() + behind.mean() / size
    return Outcome(float(cost), not stumble and bool((misses < 1).all()))


def farthest(trace: Trace, model: Trace, size: float) -> Outcome:
    stumble, travel = _stumble(trace, model), trace.travel / size
    return Outcome(stumble - float(np.arcsinh(travel)), not stumble and travel > 1)


def highest(trace: Trace, model: Trace, size: float) -> Outcome:
    stumble, rise = _stumble(trace, model), float(trace.height.max() - trace.height[0]) / size
    upright = _ending(trace, model, size)[1]
    return Outcome(stumble - rise + min(upright, 3) / 3, not stumble and upright < 1)


GOALS = {"demo": as_the_demo, "distance": farthest, "height": highest}
