"""Exporting, as whole commands."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks._crowded import wandering
from benchmarks._timing import best
from spatialkey.base.workers import cores
from spatialkey.document.saving import save_project
from spatialkey.formats.layout.reader import load_project

_SECONDS, _TAKES = 20, 4


def _python(*arguments: object, repeats: int) -> float:
    command = [sys.executable, *map(str, arguments)]
    return best(lambda: subprocess.run(command, check=True, capture_output=True), repeats=repeats)


def run() -> list[tuple[str, str]]:
    rows = []
    project = load_project("dancer")
    takes = tuple(wandering(project.layout, _SECONDS, f"take {n}") for n in range(_TAKES))
    with tempfile.TemporaryDirectory() as folder:
        save_project(layout := Path(folder, "takes.json"), replace(project, takes=takes))

        def perform(suffix: str, physics: str, *which: str, repeats: int = 2) -> float:
            options = ("--physics", physics, "-o", layout.with_suffix(suffix), *which)
            return _python("-m", "spatialkey", "perform", layout, *options, repeats=repeats)

        for suffix, physics in (
            (".mp4", "off"),
            (".bvh", "off"),
            (".glb", "off"),
            (".glb", "supported"),
        ):
            one = perform(suffix, physics, "--take", "take 0", repeats=1 if suffix == ".mp4" else 2)
            label = f"export, {_SECONDS} s of the dancer to {suffix}, physics {physics}"
            rows.append((label, f"{one:.2f} s: {_SECONDS / one:.1f}x real time"))
        batch = perform(".glb", "supported", "--all-takes")
    figure = f"{batch:.2f} s: {_TAKES * one / batch:.1f}x as fast as one by one"
    return [*rows, (f"export, {_TAKES} such takes on {cores()} cores", figure)]
