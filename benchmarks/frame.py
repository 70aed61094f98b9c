"""One 60 Hz frame of the real studio, part by part, while the mouse performs with physics on.

Our share is the processor time of the window's thread; Open3D draws on others, and skips pictures
if it must. The stage's clock moves 1/60 s for each frame, however long that takes. Needs a display.
The baseline is the release's own benchmark, run in turn on the same file, which asks only for what
both can do.
"""

import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from benchmarks._crowded import crowded_layout, write_character
from benchmarks._release import RELEASE, release_tree, run_in
from spatialkey.control.layout import Layout
from spatialkey.control.ready.layout import starter_layout, with_corrections
from spatialkey.control.ready.sampled import sampled_layout
from spatialkey.document.document import Document
from spatialkey.document.saving import save_project
from spatialkey.formats.character_file import load_character
from spatialkey.motion.settings import NEW_SETTINGS, PhysicsSettings
from spatialkey.render.system import display_problem
from spatialkey.stage.actor import Actor
from spatialkey.stage.blending import Blending
from spatialkey.stage.project import Project
from spatialkey.stage.transport import Transport
from spatialkey.studio.app import run_studio

if TYPE_CHECKING:
    from spatialkey.studio.window import Studio

_FRAME, _WARM_UP, _FRAMES = 1 / 60, 30, 300
_ROOT = Path(__file__).parents[1]
_HEAVIEST = _ROOT.parent / "shared" / "corpus" / "more" / "avatar.glb"


class _Meter:
    def __init__(self) -> None:
        self.frames: list[dict[str, float]] = [defaultdict(float)]

    def time(self, part: str, owner: Any, name: str) -> None:
        work: Callable[..., object] = getattr(owner, name)

        def timed(*arguments: object, **options: object) -> object:
            start = time.thread_time()
            result = work(*arguments, **options)
            self.frames[-1][part] += time.thread_time() - start
            return result

        setattr(owner, name, timed)


def _perform(studio: "Studio") -> None:
    from spatialkey.physics.fitted.solo import SoloBody
    from spatialkey.render.canvas import LiveMesh
    from spatialkey.render.figure import Figure
    from spatialkey.studio.viewport.mouse import Mouse
    from spatialkey.studio.widgets.pointer import MouseEvent, Pointer

    meter, transport, ticks = _Meter(), studio.session.deck.transport, list[float]()
    assert isinstance(transport, Transport)
    meter.time("input", Mouse, "handle_next")
    meter.time("blend", Blending, "_blend")
    meter.time("physics", SoloBody, "advance")
    meter.time("physics", SoloBody, "pose")
    meter.time("skin and light", Figure, "_posed")
    meter.time("upload", LiveMesh, "update")
    meter.time("all", studio, "_tick")
    start = time.perf_counter()
    transport._clock = lambda: start + len(ticks) * _FRAME

    def tick() -> bool:
        session, turn = studio.session, len(ticks) * _FRAME * 4
        pixels = session.view.project(session.document.space.positions)
        pixel = pixels.mean(axis=0) + pixels.std(axis=0) * [np.cos(turn), np.sin(1.3 * turn)]
        pressing = len(ticks) == _WARM_UP // 2
        studio.viewport.mouse.queue.events.append(
            MouseEvent("down" if pressing else "move", Pointer(pixel))
        )
        ticks.append(time.process_time() - time.thread_time())
        meter.frames.append(defaultdict(float))
        drawn = studio._tick()
        if len(ticks) == _WARM_UP + _FRAMES:
            _report(meter.frames[-_FRAMES:], (ticks[-1] - ticks[_WARM_UP]) / _FRAMES)
            studio.leave()
        return drawn

    studio.window.set_on_tick_event(tick)


def _report(frames: list[dict[str, float]], drawing: float) -> None:
    for frame in frames:
        frame["markers and panel"] = 2 * frame["all"] - sum(frame.values())
    parts = {part: 1e3 * float(np.median([frame[part] for frame in frames])) for part in frames[0]}
    whole = parts.pop("all")
    listed = ", ".join(f"{part} {ms:.2f}" for part, ms in parts.items())
    print(f"{whole:.2f} ms, {whole / 1e3 / _FRAME:.0%} of a 60 Hz frame: {listed}", end="")
    print(f"; the drawing's threads {drawing * 1e3:.0f} ms")


def run() -> list[tuple[str, str]]:
    if problem := display_problem():
        return [("frame", f"skipped: {problem}")]
    rows = []
    with tempfile.TemporaryDirectory() as name, release_tree() as release:
        write_character(character := Path(name, "usual.glb"), 65, 20_000, 0)
        layouts = {"65 joints, 20,000 vertices, 50 targets": crowded_layout(character, 50)}
        if _HEAVIEST.exists():
            layouts["the heaviest corpus character"] = with_corrections(
                sampled_layout(load_character(_HEAVIEST))
            )

        def frame_in(tree: Path, layout: Layout, physics: PhysicsSettings) -> str:
            save_project(file := Path(name, "layout.json"), Project((Actor("a", layout, physics),)))
            return run_in(tree, "-m", "benchmarks.frame", file).strip()

        for label, layout in layouts.items():
            plain = replace(layout, joint_limits=False, self_collision=False)
            ours = frame_in(_ROOT, plain, PhysicsSettings("supported"))
            rows.append((f"frame, {label}", ours))
            if release is None:
                rows.append((f"  commit {RELEASE}", "skipped: it needs git, and the history"))
            else:
                theirs = frame_in(release, plain, PhysicsSettings("supported"))
                ratio = float(theirs.split()[0]) / float(ours.split()[0])
                rows += [(f"  commit {RELEASE}", theirs), ("  times as fast", f"{ratio:.1f}x")]
            whole = frame_in(_ROOT, layout, replace(NEW_SETTINGS, mode="supported"))
            rows.append(("  with limits, self-collision and held feet on top", whole))
        if _HEAVIEST.exists():
            ready = starter_layout(load_character(_HEAVIEST))
            whole = frame_in(_ROOT, ready, replace(NEW_SETTINGS, mode="supported"))
            rows.append((f"  and with its {len(ready.spaces)} ready spaces", whole))
    return rows


if __name__ == "__main__":
    run_studio(Document.open(sys.argv[1]), _perform)
