"""The studio's memory while it animates, beside its memory after warming up. Needs a display."""

import subprocess
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from spatialkey.document.document import Document
from spatialkey.render.system import display_problem
from spatialkey.studio.app import run_studio

if TYPE_CHECKING:
    from spatialkey.studio.window import Studio

_WARM_UP, _PICTURES = 300, 3000


def _megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def _animate(studio: "Studio") -> None:
    from open3d.visualization import gui

    marks: list[tuple[float, float]] = []

    def step() -> None:
        now = time.perf_counter()
        studio.session.deck.move_cursor(np.array([np.sin(3 * now), 1.2 + np.cos(2 * now), 0.6]))
        if studio.viewport.pictures >= _WARM_UP + _PICTURES * len(marks):
            marks.append((now, _megabytes()))
        if len(marks) < 2:
            studio.later(lambda: gui.Application.instance.post_to_main_thread(studio.window, step))
            return
        (start, before), (end, after) = marks
        rate = _PICTURES / (end - start)
        print(f"{before:.0f} MB, then {after:.0f} MB: {after / before:.3f}x; {rate:.0f} a second")
        studio.leave()

    step()


def run() -> list[tuple[str, str]]:
    label = f"studio memory over {_PICTURES:,} pictures"
    if (problem := display_problem()) or sys.platform != "linux":
        return [(label, f"skipped: {problem or 'it is measured on Linux'}")]
    command = [sys.executable, "-m", "benchmarks.window"]
    return [(label, subprocess.check_output(command, text=True, timeout=400).strip())]


if __name__ == "__main__":
    run_studio(Document.open("dancer"), _animate)
