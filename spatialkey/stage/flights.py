"""A take's flights, worked out from whatever is performed under them."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, unit
from spatialkey.base.errors import SpatialkeyError, quoted, warn
from spatialkey.base.step import STEP
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import legs_that_reach
from spatialkey.character.pose import Pose, unstack
from spatialkey.character.standing import sole_height
from spatialkey.motion.ballistics import Trajectory, flown, rise_of, seconds_for, whole_turns
from spatialkey.motion.layers.flight import LONGEST_FLIGHT, FlightLayer, Flying, Spin
from spatialkey.motion.layers.timing import Span, Warp
from spatialkey.motion.path import Curve
from spatialkey.physics.fitted.masses import mass_points
from spatialkey.physics.fitted.solo import unavailable
from spatialkey.stage.inputs import Inputs
from spatialkey.stage.performance import Performance
from spatialkey.stage.strides import blended

# Seconds before take-off in which the body winds up, and after landing in which it gives.
_GATHERING = 0.22
_DEEPEST, _MOST_LEAN = 0.1, 0.35  # Of that: a share of the size, and radians.
_ALOFT = 0.004  # The share of the size by which the soles are off the floor.


class _Solved(NamedTuple):
    """`changes` has the centre as it was, its shift, and a rotation about it."""

    changes: Curve
    rise: float
    gain: float


def with_flights(performance: Performance, inputs: Inputs) -> Inputs:
    time = inputs.time or 0.0
    for layer in performance.flights:
        if layer.start - _GATHERING < time < layer.end + _GATHERING:
            row = _solved(performance, layer).changes.at(time)
            centre, turn = row[:3], row[6:] / np.linalg.norm(row[6:])
            shift = centre + row[3:6] - quaternions.rotate(turn, centre)
            legs = len(legs_that_reach(performance.actor.character).joints)
            planted = None if layer.start <= time <= layer.end or not legs else np.ones(legs)
            flying = (*inputs.edits.flying, Flying(turn, shift, planted))
            inputs = inputs._replace(edits=inputs.edits._replace(flying=flying))
    return inputs


def marked(performance: Performance, time: float, span: Span | None) -> FlightLayer:
    """The jump about a second, or the longest in a span; with the turns that it already has.

    A span in which the feet never leave the floor is taken as it is.
    """
    character = performance.actor.character
    if why := unavailable(character):
        raise SpatialkeyError(f"it cannot fly, because {why}")
    first, last = span or (max(time - LONGEST_FLIGHT / 2, 0), time + LONGEST_FLIGHT / 2)
    if last - first > LONGEST_FLIGHT + 1e-9:
        raise SpatialkeyError(f"mark one jump, of {LONGEST_FLIGHT:g} seconds at most")
    times = np.arange(round(first / STEP), round(last / STEP) + 1, 2) * STEP
    heights = np.array([sole_height(character, p) for p in unstack(blended(performance, times))])
    down = np.flatnonzero(heights < character.floor + _ALOFT * character.size)
    jumps = [(times[a], times[b]) for a, b in zip(down, down[1:], strict=False) if b - a > 6]  # noqa: RUF007
    jumps = jumps if span else [each for each in jumps if each[0] <= time <= each[1]]
    if not (jumps or span):
        raise SpatialkeyError("put the playhead where both feet are in the air, or mark a range")
    start, end = max(jumps, key=np.ptp, default=(first, last))
    frames = _pelvis(character, blended(performance, _steps(start, end)))
    counts = {spin: whole_turns(frames, axis) for spin, axis in _axes(character, frames).items()}
    spin = max(counts, key=lambda each: abs(round(counts[each])))
    layer = FlightLayer(name="flight", start=float(start), end=float(end), spin=spin)
    return replace(layer, turns=int(np.clip(round(counts[spin]), -5, 5)))


def height_of(performance: Performance, layer: FlightLayer) -> float:
    """Metres that the centre of mass rises."""
    return _solved(performance, layer).rise


def with_height(performance: Performance, layer: FlightLayer, metres: float) -> Performance:
    """The flight takes as long as that needs, and all that follows it moves to suit."""
    gain = _solved(performance, layer).gain
    if not 0 < metres <= (most := rise_of(LONGEST_FLIGHT, gain)):
        raise SpatialkeyError(f"a flight's height is above 0 and at most {most:.0f} m")
    return performance.warped(
        Warp(layer.span, (layer.start, layer.start + seconds_for(metres, gain)))
    )


def _steps(start: float, end: float) -> Floats:
    return np.linspace(start, end, max(round((end - start) / STEP), 4) + 1)


def _pelvis(character: Character, poses: Pose) -> Floats:
    """(poses, 4), its rotation from the stance."""
    skeleton, pelvis = character.skeleton, anatomy_of(character).pelvis or 0
    standing = np.linalg.pinv(skeleton.world(character.stance)[pelvis, :3, :3])
    return quaternions.from_matrix(skeleton.world(poses)[:, pelvis, :3, :3] @ standing)


def _axes(character: Character, frames: Floats) -> dict[Spin, Floats]:
    """Level or upright, as the body faces at take-off."""
    left = unit(quaternions.rotate(frames[0], anatomy_of(character).left) * [1, 0, 1])
    up = np.eye(3)[1]
    return {"flip": left, "twist": up, "cartwheel": np.cross(up, left)}


@lru_cache(maxsize=256)
def _solved(performance: Performance, layer: FlightLayer) -> _Solved:
    character, times = performance.actor.character, _steps(*layer.span)
    dt = times[1] - times[0]
    before = np.arange(-round(_GATHERING / dt), 0) * dt
    around = np.concatenate([layer.start + before, times, layer.end - before[::-1]])
    poses, inside = blended(performance, around), slice(len(before), -len(before))
    (points, masses), frames = mass_points(character, poses), _pelvis(character, poses)
    axis = _axes(character, frames[inside])[layer.spin]
    path = flown(points[inside], masses, frames[inside], dt, axis, layer.turns)
    if not path.exact:
        warn(f"in {quoted(layer.name)}, momentum alone does not land it, so it is helped round")
    early, late = (_gathered(path, end, -before / dt, character.size) for end in (0, -1))
    rows = np.vstack([early, np.hstack([path.centres - path.performed, path.turns]), late[::-1]])
    rows[:, 3:] = quaternions.continuous(rows[:, 3:])
    changes = Curve(around, np.hstack([masses @ points / masses.sum(), rows]))
    gain = float(path.centres[-1, 1] - path.centres[0, 1])
    return _Solved(changes, rise_of(layer.end - layer.start, gain), gain)


def _gathered(path: Trajectory, end: int, away: Floats, size: float) -> Floats:
    """(steps, 7) shifts and rotations, so many steps `away`, that meet one end at its own pace."""
    inner = 1 if end == 0 else -2
    shift, turn = (path.centres - path.performed)[inner], quaternions.to_rotvec(path.turns[inner])
    shape = -away * (1 - away / away.max()) ** 2

    def limited(step: Floats, most: float) -> Floats:
        size = max(float(np.linalg.norm(step)), 1e-12)
        return np.outer(most * np.tanh(shape * size / most), step / size)

    # It sinks to spring or to land. It never rises off its feet.
    shifts = limited(np.array([shift[0], max(shift[1], 0), shift[2]]), _DEEPEST * size)
    return np.hstack([shifts, quaternions.from_rotvec(limited(turn, _MOST_LEAN))])
