"""What takes add to a layout of ten times the usual size, beside the same layout with none."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks._crowded import crowded_layout, wandering, write_character
from spatialkey.document.saving import save_project
from spatialkey.formats.layout.reader import load_project
from spatialkey.stage.project import Project

_TAKES, _SECONDS = 100, 1


def run() -> list[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as name:
        write_character(character := Path(name, "character.glb"), 300, 2000, 200)
        take = wandering(crowded_layout(character, 500), _SECONDS, "take")
        costs = []
        for count in (0, 2, _TAKES):
            takes = tuple(replace(take, name=str(number)) for number in range(count))
            start = time.process_time()
            save_project(file := Path(name, f"{count}.json"), Project(take.actors, takes=takes))
            load_project(file)
            costs.append((file.stat().st_size, time.process_time() - start))
    (bare, quickest), (two, _), (many, slowest) = costs
    each = (many - two) / (_TAKES - 2)
    return [
        ("sharing, a further take", f"{each / 1e3:.0f} kB, {each / bare:.4f}x the targets"),
        (f"sharing, {_TAKES} takes", f"{many / 1e6:.0f} MB, {many / bare:.1f}x the file with none"),
        ("sharing, saving and opening them", f"{slowest:.1f} s, {slowest / quickest:.1f}x"),
    ]
