"""An export's size, keys and memory, beside a key for every channel on every frame."""

import tempfile
import time
import tracemalloc
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks._crowded import wandering
from spatialkey.base.bundled import bundled
from spatialkey.character.pose import pick
from spatialkey.document.opening import choose_take
from spatialkey.export.animation import export_take
from spatialkey.export.options import ExportOptions
from spatialkey.formats.character_file import load_character
from spatialkey.formats.keys.baked import flat
from spatialkey.formats.layout.reader import load_project
from spatialkey.stage.frames import performed
from spatialkey.stage.take import Take

_FPS = 30


def _straying(take: Take, file: Path) -> tuple[int, int, float]:
    """Its keys, its frames, and the farthest that a vertex is from where it was performed."""
    (poses,), ours = performed(take, _FPS).values(), take.lead.actor.character
    frames, read = range(len(poses.morphs)), load_character(file)
    played = read.clips[-1].sample(np.divide(frames, _FPS))
    gaps = (ours.vertices(pick(poses, f)) - read.vertices(pick(played, f)) for f in frames)
    keys = max(len(track.times) for track in read.clips[-1].tracks)
    return keys, len(frames), max(np.linalg.norm(gap, axis=1).max() for gap in gaps)


def _peak(take: Take, file: Path, keys: str = "all") -> int:
    tracemalloc.start()
    export_take(take, file, _FPS, options=ExportOptions(keys=keys))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _seconds(take: Take, file: Path, keys: str) -> float:
    start = time.perf_counter()
    export_take(take, file, _FPS, options=ExportOptions(keys=keys))
    return time.perf_counter() - start


def run() -> list[tuple[str, str]]:
    warnings.filterwarnings("ignore", ".*BVH cannot hold morphs")
    project, rows = load_project("dancer"), []
    dance = choose_take(project, bundled("layouts")["dancer"].with_suffix(".csv"), None, None)
    dancer = project.lead.character
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "take.glb")
        for kind in ("editable", "blender"):
            export_take(dance, file, _FPS, options=ExportOptions(keys=kind))
            keys, frames, gap = _straying(dance, file)
            figure = f"{keys} of {frames} frames: {keys / frames:.1%}; within {gap * 1e3:.1f} mm"
            rows.append((f"keys, the dancer's path, {kind}", figure))

        export_take(replace(wandering(project.layout, 1, "rest"), trim=(0, 601)), file, _FPS)
        size, dense = file.stat().st_size - dancer.file.stat().st_size, 4 * flat(dancer.rest).size
        figure = f"{size / 1e3:.0f} kB: {dense * 601 * _FPS / size:.0f}x smaller than all keyed"
        rows.append(("keys, a second of motion before ten minutes of rest", figure))

        short, long = (wandering(project.layout, seconds, "take") for seconds in (120, 360))
        for suffix, kind in (
            (".glb", "all"),
            (".glb", "editable"),
            (".vrma", "all"),
            (".bvh", "all"),
        ):
            out, costs = file.with_suffix(suffix), []
            for take in (short, long):
                costs.append((_peak(take, out, kind), out.stat().st_size))
            memory, size = np.subtract(costs[1], costs[0]) / (240 * _FPS)
            figure = f"{memory:.0f} bytes, and {size:.0f} in the file"
            rows.append((f"keys, memory for each more frame, {suffix}, {kind}", figure))

        plain = _seconds(short, file, "all")
        for kind in ("editable", "blender"):
            seconds = _seconds(short, file, kind)
            figure = f"{seconds:.1f} s: {seconds / plain:.1f}x the time of all keys"
            rows.append((f"keys, two restless minutes, {kind}", figure))
    return rows
