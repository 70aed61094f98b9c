"""Tuning the controllers that one demo uses, into a scene file of the user's."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, SpatialkeyWarning, quoted, unknown
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.base.workers import cores, workers
from spatialkey.behaviour.scene import Scene
from spatialkey.formats.scene.inputs import read_inputs
from spatialkey.formats.scene.overlay import Table, merged_tables, overlay_of, overlay_text
from spatialkey.formats.scene.reader import load_scene, parse_scene
from spatialkey.motion.inputs import InputLog
from spatialkey.physics.similarity import Similarity
from spatialkey.tuning.goals import GOALS, forbidden, resized
from spatialkey.tuning.knobs import Knobs
from spatialkey.tuning.search import TRIES, Outcome, judged, searched
from spatialkey.tuning.trace import Trace, attempt

FAILED = Outcome(100.0, False)
_MOST_KNOBS, _MOST_STEPS = 400, 7200


class Tuned(NamedTuple):
    """Each pair is before and after: successes in `TRIES`, and metres with no noise."""

    machines: Sequence[str]
    numbers: int
    successes: tuple[int, int]
    travel: tuple[float, float]

    def __str__(self) -> str:
        (before, after), (short, far) = self.successes, self.travel
        return (
            f"tuned {self.numbers} numbers of {', '.join(map(quoted, self.machines))};"
            f" {after} of {TRIES} tries succeed, from {before};"
            f" it travels {far:.1f} m, from {short:.1f}"
        )


@dataclass(frozen=True)
class _DemoTrial:
    overlay: Table
    path: Path
    knobs: Knobs
    log: InputLog
    steps: int
    model: Trace
    goal: str

    def text(self, offsets: Floats) -> str:
        return overlay_text(self.overlay | self.knobs.turned(offsets))

    def trace(self, offsets: Floats, seed: int) -> Trace:
        scene = _parsed(self.text(offsets), self.path)
        rig = scene.roles[0].rig
        assert rig
        wrong = forbidden(rig.names, self.model)
        return attempt(scene, self.log, self.steps, seed, lambda _, on: bool(on @ wrong))

    def __call__(self, offsets: Floats, seed: int) -> Outcome:
        """Numbers that cannot be read, or that make the simulation diverge, fail."""
        try:
            with warnings.catch_warnings(action="ignore"):
                warnings.filterwarnings("error", "the simulation diverged")
                trace = self.trace(offsets, seed)
        except (SpatialkeyError, SpatialkeyWarning):
            return FAILED
        rig = _parsed(self.text(offsets), self.path).roles[0].rig
        return GOALS[self.goal](trace, self.model, rig.centre.imag if rig else 1.0)


def tune(
    scene: Scene,
    demo: str,
    path: Path,
    goal: str = "demo",
    seconds: float = 60.0,
    only: Sequence[str] = (),
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> Tuned:
    """`only` names machines, sequences or poses, in place of the machines that the demo runs."""
    if path.suffix.lower() != ".toml":
        raise SpatialkeyError(f"{path}: the name must end in .toml")
    if path.resolve() in {file.resolve() for file in scene.files}:
        raise SpatialkeyError(f"{path}: the scene is read from this file; choose another name")
    if not path.parent.is_dir():
        raise SpatialkeyError(f"{path}: cannot write: there is no such folder")
    if not scene.roles[0].rig:
        raise SpatialkeyError("only a planar body's controllers can be tuned")
    if demo not in scene.demos:
        raise unknown("demo", demo, scene.demos)
    log, steps = read_inputs(scene.demos[demo])
    if steps > _MOST_STEPS:
        raise SpatialkeyError(f"{scene.demos[demo]}: a demo to tune lasts a minute at most")
    own = attempt(scene, log, steps, 0)
    model = resized(attempt(_as_written(scene), log, steps, 0), Similarity(scene.roles[0].scale))
    tables = {kind: merged_tables(scene, kind) for kind in ("machines", "sequences", "poses")}
    known = [name for table in tables.values() for name in table]
    if missing := [name for name in only if name not in known]:
        raise unknown("machine, sequence or pose", missing[0], known)
    knobs = Knobs.of(tables, only or model.machines)
    if not 0 < len(knobs.keys) <= _MOST_KNOBS:
        raise SpatialkeyError(
            f"{len(knobs.keys)} numbers with a decimal point are in what {quoted(demo)} runs;"
            f" name what to tune, with 1 to {_MOST_KNOBS} of them"
        )
    trial = _DemoTrial(overlay_of(scene, path.parent), path, knobs, log, steps, model, goal)
    with workers(cores()) as pool:
        before = judged(pool, trial, np.zeros(len(knobs.keys)))[1]
        best = searched(pool, trial, len(knobs.keys), seconds, seed, progress)
        after = judged(pool, trial, best)[1]
    write_atomically(path, trial.text(best))
    names = [name for table in knobs.tables.values() for name in table]
    return Tuned(names, len(knobs.keys), (before, after), (own.travel, trial.trace(best, 0).travel))


def _as_written(scene: Scene) -> Scene:
    """The nearest scene that it includes and that is played by its own character."""
    files = [file for file in scene.files if file.suffix.lower() == ".toml"]
    scenes = (each for each in map(load_scene, files) if each.roles[0].scale == 1)
    return scene if scene.roles[0].scale == 1 else next(scenes, scene)


@lru_cache(maxsize=1)
def _parsed(text: str, path: Path) -> Scene:
    return parse_scene(text, path)
