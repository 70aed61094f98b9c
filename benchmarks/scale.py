"""Ten times the usual size, beside the usual: processor time, and the peak of memory allocated."""

import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks._crowded import crowded_layout, wandering, write_character
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout_reader import load_project
from spatialkey.formats.layout_writer import save_project
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.motion.take import Project
from spatialkey.physics.body import STEP
from spatialkey.render.export import export_take
from spatialkey.stage.performer import Performer


class _Size(NamedTuple):
    targets: int
    joints: int
    vertices: int
    morphs: int
    seconds: float


_USUAL, _LARGE = _Size(50, 30, 20_000, 20, 360), _Size(500, 300, 200_000, 200, 3600)
_FRAMES = 60


def _jobs(size: _Size, folder: Path) -> dict[str, tuple[Callable[[], object], float]]:
    """Each with a count of the numbers that it must read or write."""
    write_character(file := folder / "character.glb", size.joints, size.vertices, size.morphs)
    layout, saved = crowded_layout(file, size.targets), folder / "layout.json"
    take = wandering(layout, size.seconds, "take")
    project = Project(layout, takes=(take,))
    save_project(saved, project)
    channels, bytes_ = 4 * size.joints + size.morphs, file.stat().st_size

    def start() -> Performer:
        return Performer(
            replace(layout, character=load_character(file)), PhysicsSettings("supported"), {}
        )

    performer = Performer(layout, PhysicsSettings("supported"), {})

    def frames() -> None:
        for step in range(2 * _FRAMES):
            performer.advance(take.path.at(step * STEP))
            if step % 2:
                layout.character.vertices(performer.pose)

    return {
        "opening the character": (lambda: load_character(file), bytes_),
        "opening it, and fitting its body": (lambda: start().close(), bytes_),
        "saving the layout and take": (lambda: save_project(saved, project), saved.stat().st_size),
        "opening them": (lambda: load_project(saved), bytes_ + saved.stat().st_size),
        f"{_FRAMES} frames with physics and skinning": (
            frames,
            bytes_ + size.targets * channels * 8,
        ),
        "exporting the take": (
            lambda: export_take(take, folder / "take.glb"),
            size.seconds * channels,
        ),
    }


def _cost(work: Callable[[], object]) -> tuple[float, float]:
    start = time.process_time()
    work()
    seconds = time.process_time() - start
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def run() -> list[tuple[str, str]]:
    costs = []
    for size in (_USUAL, _LARGE):
        with tempfile.TemporaryDirectory() as folder:
            jobs = _jobs(size, Path(folder))
            costs.append({name: (*_cost(work), data) for name, (work, data) in jobs.items()})
    rows = []
    for name, (seconds, peak, data) in costs[1].items():
        slower, larger, more = (
            a / b for a, b in zip((seconds, peak, data), costs[0][name], strict=True)
        )
        figure = f"{seconds:.2f} s ({slower:.0f}x), {peak / 1e6:.0f} MB ({larger:.0f}x), for {more:.0f}x the data"
        rows.append((f"scale, {name}", figure))
    return rows
