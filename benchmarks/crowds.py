"""Ten and a hundred walkers, in groups of ten that each cross a circle."""

import json
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from spatialkey.base.step import STEP
from spatialkey.document.opening import open_project
from spatialkey.stage.transport import Transport

_SECONDS, _STEPS_A_FRAME = 6.0, 4


def _crowd(count: int) -> dict[str, object]:
    members = []
    for number in range(count):
        middle, out = complex(*divmod(number // 10, 4)) * 8, 3 * np.exp(2j * np.pi * number / 10)
        at, goal, heading = middle + out, middle - out, np.degrees(np.angle(-out))
        members.append(
            {"name": str(number), "character": "dancer", "heading": heading}
            | {"at": [at.imag, at.real], "goal": [goal.imag, goal.real]}
        )
    pillar = {"kind": "fixed", "box": [0.5, 2, 0.5], "at": [0, 1, 0]}
    return {"members": members, "scenery": {"props": [pillar]}}


def _timed(count: int) -> tuple[float, float]:
    """Seconds to plan, and for each second that is played, with every pose 30 times in it."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "crowd.json").write_text(json.dumps(_crowd(count)))
        start = time.perf_counter()
        project = open_project(file)
    planning = time.perf_counter() - start
    with closing(Transport(project.actors, project.scenery)) as transport:
        transport.set_take(project.takes[0])
        transport.play()
        transport.tick(round(1 / STEP))
        transport.status()
        start = time.perf_counter()
        for _ in range(round(_SECONDS / STEP / _STEPS_A_FRAME)):
            transport.tick(_STEPS_A_FRAME)
            transport.status()
        return planning, (time.perf_counter() - start) / _SECONDS


def run() -> list[tuple[str, str]]:
    _, few, many = map(_timed, (2, 10, 100))
    return [
        ("crowd, planning 10 and 100", f"{few[0]:.1f} s, {many[0]:.1f} s: {many[0] / few[0]:.1f}x"),
        (
            "crowd, playing 10 and 100",
            f"{1 / few[1]:.1f}x and {1 / many[1]:.2f}x real time: {many[1] / few[1]:.1f}x",
        ),
    ]
