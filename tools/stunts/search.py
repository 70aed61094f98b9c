"""A bundled stunt as a trial for the search, and writing its best numbers back."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tomlkit

from spatialkey.base.arrays import Bools, Floats
from spatialkey.base.bundled import locate
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files.former import keeping_former
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.step import STEP
from spatialkey.behaviour.scene import Scene
from spatialkey.formats.scene.inputs import parse_inputs
from spatialkey.formats.scene.overlay import Table, merged_tables, overlay_text
from spatialkey.formats.scene.reader import load_scene, parse_scene
from spatialkey.tuning.knobs import Knobs, holder_of
from spatialkey.tuning.search import Outcome
from spatialkey.tuning.trace import Trace, attempt
from spatialkey.tuning.tune import FAILED


class Case(NamedTuple):
    """
    Attributes:
        inputs: the name of a demo, or the rows of one.
        judge: is given the trace, and the scene that it was made in.
        changes: to the scene, as a file that includes it would have them. They may take dice.
    """

    inputs: str
    judge: Callable[[Trace, Scene], Outcome]
    changes: Table | Callable[[np.random.Generator], Table] | None = None
    seconds: float = 60.0


@dataclass(frozen=True)
class Stunt:
    """A seed chooses one of its cases, and the noise. Seed 0 is the first, with none.

    Attributes:
        tuned: machines, states, sequences and poses.
        lost: whether to stop playing, given the signals and the links that touch.
    """

    scene: str
    tuned: tuple[str, ...]
    cases: tuple[Case, ...]
    lost: Callable[[Floats, Bools], bool] | None = None

    @cached_property
    def knobs(self) -> Knobs:
        scene = load_scene(self.scene)
        tables = {kind: merged_tables(scene, kind) for kind in ("machines", "sequences", "poses")}
        return Knobs.of(tables, self.tuned)

    def staged(self, seed: int, offsets: Floats | None = None) -> tuple[Case, Scene, str]:
        """With the text of its inputs."""
        case = self.cases[seed % len(self.cases)]
        changes = (
            case.changes(np.random.default_rng(seed)) if callable(case.changes) else case.changes
        )
        tables = {} if offsets is None else self.knobs.turned(offsets)
        text = overlay_text({"include": self.scene, **tables, **(changes or {})})
        scene = parse_scene(text, Path("stunt.toml"))
        demo = scene.demos.get(case.inputs)
        return case, scene, demo.read_text() if demo else f"time,input,x,y\n{case.inputs}"

    def __call__(self, offsets: Floats | None, seed: int) -> Outcome:
        try:
            case, scene, inputs = self.staged(seed, offsets)
            log, steps = parse_inputs(inputs)
            with warnings.catch_warnings(action="error"):
                trace = attempt(scene, log, min(steps, round(case.seconds / STEP)), seed, self.lost)
        except (SpatialkeyError, UserWarning):
            if offsets is None or not offsets.any():
                raise
            return FAILED
        return case.judge(trace, scene)

    def keep(self, offsets: Floats) -> None:
        """Each number goes into the nearest file that has its table. All else is left alone."""
        files = [f for f in load_scene(locate(self.scene, "scenes")).files if f.suffix == ".toml"]
        documents = {file: tomlkit.parse(file.read_text()) for file in files}
        for keys, value in self.knobs.values(offsets):
            own = next(each for each in documents.values() if keys[1] in each.get(keys[0], ()))
            holder_of(own, keys)[keys[-1]] = value
        with keeping_former(False):
            for file, document in documents.items():
                if (text := tomlkit.dumps(document)) != file.read_text():
                    write_atomically(file, text)
