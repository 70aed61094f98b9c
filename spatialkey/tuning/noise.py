"""What differs from one try to the next, when a person plays."""

from dataclasses import replace

import numpy as np

from spatialkey.base.step import STEP
from spatialkey.behaviour.scene import Scene
from spatialkey.motion.inputs import MOUSE, Input, InputLog, as_point, by_step

# Standard deviations.
_KEY = 0.08  # Seconds by which a key is early or late.
_TEMPO, _REACH = 0.15, 0.1  # Shares of the mouse's pace, and of the length of its strokes.
_WANDER = 0.06  # Of the mouse from its line, where its range is -1 to 1.
_POSTURE = np.radians(1)  # Of the body and of each joint, at the start.
_STROKE = round(0.3 / STEP)  # The tempo and the wander are drawn anew this often.


def fumbled(log: InputLog, steps: int, dice: np.random.Generator) -> InputLog:
    """The same inputs, as a hand might give them. Keys keep their order."""
    timed = [(step, each) for step in sorted(log) for each in log[step]]
    keys = [row for row in timed if row[1].name != MOUSE]
    moments = np.array(sorted({step for step, _ in keys}), int)
    late = np.maximum.accumulate((moments + dice.normal(0, _KEY / STEP, len(moments))).clip(0))
    moved = dict(zip(moments.tolist(), late.round().astype(int).tolist(), strict=True))
    strokes = _strokes([row for row in timed if row[1].name == MOUSE], steps, dice)
    return by_step([*((moved[step], each) for step, each in keys), *strokes])


def _strokes(
    rows: list[tuple[int, Input]], steps: int, dice: np.random.Generator
) -> list[tuple[int, Input]]:
    if not rows:
        return []
    knots = np.arange(0, 2 * (steps + _STROKE), _STROKE)
    gaps = _STROKE * np.exp(dice.normal(0, _TEMPO, len(knots) - 1))
    meant = np.interp(np.arange(steps), np.append(0, gaps.cumsum()), knots)
    times = np.array([step for step, _ in rows])
    places = np.array([complex(*as_point(each.values)[:2]) for _, each in rows])
    latest = np.searchsorted(times, meant, side="right") - 1
    wander = np.append(0, dice.normal(0, _WANDER, (len(knots) - 1, 2)) @ [1, 1j])
    hand = places[latest] * dice.normal(1, _REACH) + np.interp(meant, knots, wander)
    moving = np.flatnonzero(np.diff(latest, prepend=-1))
    x, y = hand.real.clip(-1, 1).tolist(), hand.imag.clip(-1, 1).tolist()
    return [(step, Input(MOUSE, (x[step], y[step]))) for step in moving.tolist()]


def unsettled(scene: Scene, dice: np.random.Generator) -> Scene:
    """With its first character starting a little out of its pose."""
    role, *others = scene.roles
    angles = role.angles + dice.normal(0, _POSTURE, len(role.angles))
    role = replace(role, angles=angles, pitch=role.pitch + dice.normal(0, _POSTURE))
    return replace(scene, roles=(role, *others))
