"""Scrubbing a ten-minute take beside a ten-second one: three layers, follow-through and sound."""

from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks._timing import best
from spatialkey.formats.layout.reader import load_project
from spatialkey.motion.layers.cursor import CursorLayer, alone
from spatialkey.motion.path import Curve
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.motion.sound import RATE, Sound
from spatialkey.stage.actor import Actor
from spatialkey.stage.performance import Performance
from spatialkey.stage.playback import run_up_to
from spatialkey.stage.take import Take


def _scrub(seconds: int) -> float:
    layout, rng = load_project("face").layout, np.random.default_rng(0)
    times = np.arange(120 * seconds) / 120
    layers = tuple(
        CursorLayer(
            str(index),
            alone(layout, name),
            Curve(times, rng.random((len(times), 3))),
            smoothing=0.05,
        )
        for index, name in enumerate(("speech", "expression", "speech"))
    )
    actor = Actor("face", layout, PhysicsSettings(follow_through=0.1))
    take = Take("take", (Performance(actor, layers=layers),))
    sound = Sound(Path(), rng.integers(-999, 999, (RATE * seconds, 2), dtype=np.int16))
    moments = cycle(rng.integers(120, 120 * seconds, 50).tolist())
    return best(lambda: (run_up_to(take, next(moments)), sound.peaks(0, seconds, 400)), 20)


def run() -> list[tuple[str, str]]:
    short, long = _scrub(10), _scrub(600)
    figure = f"{long * 1e3:.2f} ms, ten seconds {short * 1e3:.2f} ms: {long / short:.2f}x the cost"
    return [("scrubbing a ten-minute take", figure)]
