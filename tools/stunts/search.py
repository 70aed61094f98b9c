"""Tuning the numbers in a scene or a demo by differential evolution.

Only numbers written with a decimal point are tuned, so the author marks what is free. A candidate
is the files' text with other numbers, read and played as any scene is; the best is written back.
"""

import heapq
import re
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import differential_evolution

from spatialkey.base.arrays import Bools, Floats
from spatialkey.base.bundled import locate
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.step import STEP
from spatialkey.formats.scene.inputs import parse_inputs
from spatialkey.formats.scene.reader import load_scene, parse_scene
from spatialkey.tuning.trace import Trace, moments, scripted_take, traced

# A number that may be tuned, or the key or the bracket that tells what kind of number follows.
# Comments, strings and the conditions under which a machine may run are passed over.
_TOKEN = re.compile(
    r"(?m)^(?:when|unless) = .*|#.*|\"[^\"\n]*\"(?! =)|([\w*\"]+) = (\[)?|(-?\d+\.\d+)"
)
# How far each kind is tried at first. All others are degrees.
_STRIDES = {
    **dict.fromkeys(("over", "wait", "after"), 0.03),
    **{"pitch": 0.15, "spin": 0.015, "ahead": 25.0, "speed": 4.0, "rise": 4.0},
    **{"stiffness": 0.15, "damping": 0.15, "lean": 4.0},
    **{"pitch[": 8.0, "spin[": 30.0, "speed[": 0.15, "rise[": 0.15, "at[": 0.1},
    **dict.fromkeys(("x[", "height[", "ahead[", "by[", "to[", "arc["), 0.04),
}
_DEGREES, _SECONDS, _MOUSE = 7.0, 0.03, 0.12
_POPULATION, _GENERATIONS, _REACH, _FAILED = 16, 40, 12.0, 1e6
# A stunt must also work with gravity and friction off by these factors.
CONDITIONS = ((1.0, 1.0), (1.01, 0.95), (0.99, 1.05))


@dataclass(frozen=True)
class Stunt:
    """
    Attributes:
        demos: the scene's demos to play. Their costs are summed.
        tuned: paragraphs of the scene, by how a line of each begins. With none, the demo is tuned.
        cost: given a trace and the name of its demo.
        lost: whether to stop playing, given the signals and the links that touch.
        pitch: degrees. The character starts so, in place of standing.
        seconds: how much of each demo to play, at most.
        timed: whether times are tuned too.
        caution: the cost of moving every number one stride from where it was.
    """

    scene: str
    demos: tuple[str, ...]
    tuned: tuple[str, ...]
    cost: Callable[[Trace, str], float]
    lost: Callable[[Floats, Bools], bool] | None = None
    pitch: float = 0.0
    seconds: float = 60.0
    timed: bool = True
    caution: float = 0.0


class Blanks:
    """The tunable numbers of a file."""

    def __init__(self, path: Path, tuned: tuple[str, ...], timed: bool = True) -> None:
        self._tuned, self._timed, self.text = tuned, timed, path.read_text()
        found = self._find(self.text)
        self.first = np.array([float(self.text[span]) for span, _ in found])
        self.strides = np.array([stride for _, stride in found])

    def filled(self, text: str, offsets: Floats) -> str:
        """`offsets` are in strides."""
        values = self.first + offsets * self.strides
        if not self._tuned:  # A demo's row carries the later ones with it.
            times = self.strides == _SECONDS
            gaps = np.diff(self.first[times], prepend=0) + offsets[times] * _SECONDS
            values[times] = np.maximum(gaps, 0.01).cumsum()
        for (span, stride), value in reversed(list(zip(self._find(text), values, strict=True))):
            timed = stride == _SECONDS
            digits = 1 if stride > 1 else 3 if stride < 0.1 else 2
            number = max(value, 0) if timed else value if self._tuned else np.clip(value, -1, 1)
            text = f"{text[: span.start]}{round(number, digits) + 0.0}{text[span.stop :]}"
        return text

    def _find(self, text: str) -> list[tuple[slice, float]]:
        if not self._tuned:
            numbers = re.finditer(r"(?m)(^)?(-?\d+\.\d+)", text)
            return [(slice(*m.span()), _MOUSE if m.group(1) is None else _SECONDS) for m in numbers]
        found, kind = [], ""
        for paragraph in re.finditer(r"(?s).+?(\n\n|\Z)", text):
            if any(line.startswith(self._tuned) for line in paragraph.group().split("\n")):
                for token in _TOKEN.finditer(text, *paragraph.span()):
                    kind = token.group(1) + (token.group(2) or "") if token.group(1) else kind
                    if token.group(3):
                        found.append((slice(*token.span()), _STRIDES.get(kind, _DEGREES)))
        return [(span, stride) for span, stride in found if self._timed or stride != _SECONDS]


class Search:
    def __init__(self, stunt: Stunt, conditions: int = len(CONDITIONS)) -> None:
        self._stunt, self._conditions = stunt, CONDITIONS[:conditions]
        self._scene = load_scene(scene_path := locate(stunt.scene, "scenes"))
        self.path = scene_path if stunt.tuned else self._scene.demos[stunt.demos[0]]
        self._blanks = Blanks(self.path, stunt.tuned, stunt.timed)
        self._leaders: list[float] = []
        self._offsets: Floats = np.zeros(len(self._blanks.first))
        self.tries = 0
        self.best = self.cost(self._offsets)

    def cost(self, offsets: Floats) -> float:
        """The worst of all conditions. One that is out of the running already is not played on."""
        self.tries += 1
        worst, text = -np.inf, self._blanks.filled(self._blanks.text, offsets)
        strayed = self._stunt.caution * float(np.square(offsets).mean())
        for condition in self._conditions:
            worst = max(worst, strayed + self._cost_in(text, *condition))
            if len(self._leaders) == _POPULATION and worst > -self._leaders[0]:
                return worst
        full = len(self._leaders) == _POPULATION
        (heapq.heappushpop if full else heapq.heappush)(self._leaders, -worst)
        return worst

    def run(self, seconds: float, spread: float = 1.0, seed: int = 0) -> None:
        """Each round starts a new population around the best so far."""
        dice, end = np.random.default_rng(seed), time.perf_counter() + seconds

        def keep_best(offsets: Floats) -> float:
            if time.perf_counter() > end:
                raise TimeoutError
            if (cost := self.cost(offsets)) < self.best:
                self.best, self._offsets = cost, offsets.copy()
            return cost

        try:
            while True:
                self._leaders = []
                cloud = self._offsets + spread * dice.normal(size=(_POPULATION, len(self._offsets)))
                differential_evolution(
                    keep_best,
                    [(middle - _REACH, middle + _REACH) for middle in self._offsets],
                    strategy="currenttobest1bin",
                    maxiter=_GENERATIONS,
                    mutation=(0.5, 1.0),
                    recombination=0.8,
                    init=cloud,
                    x0=self._offsets,
                    seed=dice,
                    polish=False,
                )
                spread *= 0.7
        except TimeoutError:
            write_atomically(self.path, self._blanks.filled(self.path.read_text(), self._offsets))

    def _cost_in(self, text: str, gravity: float, friction: float) -> float:
        stunt, total = self._stunt, 0.0
        try:
            scene = parse_scene(text, self.path) if stunt.tuned else self._scene
            gravity, friction = gravity * scene.scenery.gravity, friction * scene.scenery.friction
            scenery = replace(scene.scenery, gravity=gravity, friction=friction)
            scene = replace(scene, scenery=scenery)
            if stunt.pitch:
                scene = replace(
                    scene, roles=(replace(scene.roles[0], pitch=np.radians(stunt.pitch)),)
                )
            for demo in stunt.demos:
                inputs, end = parse_inputs(scene.demos[demo].read_text() if stunt.tuned else text)
                take = scripted_take(scene, inputs, min(end, round(stunt.seconds / STEP)))
                with warnings.catch_warnings(action="error"):
                    total += stunt.cost(traced(moments(take), stunt.lost), demo)
        except (SpatialkeyError, UserWarning):
            if self.tries == 1:
                raise
            return _FAILED
        return total
