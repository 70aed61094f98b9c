"""Play a physical scene: in a window, or to a file."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.cli import options, window

if TYPE_CHECKING:
    from spatialkey.stage.project import Project
    from spatialkey.stage.take import Take


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "scene",
        metavar="SCENE",
        help="a scene (lamp, cat, biped...), a stage, or a character or layout among props",
    )
    options.add_player(parser)
    source = parser.add_mutually_exclusive_group()
    options.add_script(source)
    source.add_argument("--path", metavar="PATH.csv", help="a cursor path, for a layout")
    add(
        "--duration",
        type=options.number,
        metavar="S",
        help="stop after this long (default for OUT: as long as the input, or else 10)",
    )
    add("--friction", type=options.number, metavar="F", help="in place of the scene's")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help=".glb, .bvh, .mp4, .gif, or .csv for inputs; no window",
    )
    where.add_argument(
        "--listen", metavar="[HOST:]PORT", help="obey OSC; on loopback unless HOST is given"
    )
    add("--fps", type=options.number, default=30.0, metavar="N", help="of OUT (default: 30)")
    options.add_units(parser)


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.cli.progress import progress_bars
    from spatialkey.document.document import Document
    from spatialkey.document.opening import lasting, open_playable, open_scene, usual_take
    from spatialkey.document.scenes import scene_project
    from spatialkey.export.animation import export_take
    from spatialkey.formats.scene.programs import MOST_FRICTION
    from spatialkey.motion.path import MAX_SECONDS
    from spatialkey.stage.frames import frames_in

    friction, duration = arguments.friction, arguments.duration
    if friction is not None and not 0 <= friction <= MOST_FRICTION:
        raise SpatialkeyError(f"--friction must be from 0 to {MOST_FRICTION:g}, not {friction:g}")
    if duration is not None and not 0 < duration <= MAX_SECONDS:
        raise SpatialkeyError(
            f"--duration must be above 0 and at most {MAX_SECONDS}, not {duration:g}"
        )
    units = arguments.unit_scale, arguments.up
    if arguments.character:
        scene = open_scene(arguments.scene, arguments.character, *units)
        project, file = scene_project(scene), scene.files[0]
    else:
        project, file = open_playable(arguments.scene, *units)
    if friction is not None:
        scenery = replace(project.scenery, friction=friction)
        takes = (replace(t, scenery=replace(t.scenery, friction=friction)) for t in project.takes)
        project = replace(project, scenery=scenery, takes=tuple(takes))
    take = _given_take(arguments, project)
    if arguments.output is None:
        take = take or (usual_take(project, duration) if duration else None)
        project = project.with_take(take) if take else project
        window.show(
            Document.of(project, file), arguments.listen, play=bool(take), duration=duration
        )
        return
    path, fps = Path(arguments.output), arguments.fps
    for source in filter(None, (arguments.input, arguments.path)):
        if path.resolve() == Path(source).resolve():
            raise SpatialkeyError(f"{path}: the scene plays from this file; choose another name")
    take = replace(take or usual_take(project, duration), name=path.stem)
    if path.suffix.lower() != ".csv" and not arguments.path:  # No frame is after the last step.
        frames_in(take.duration, fps)
        take = lasting(take, int(take.duration * fps + 1e-6) / fps)
    with progress_bars() as progress:
        written = export_take(take, path, fps, progress)
    print(one_line(f"wrote {path}: {written._replace(clip=None)}"))


def _given_take(arguments: argparse.Namespace, project: "Project") -> "Take | None":
    from spatialkey.document.opening import choose_take, lasting, script_take

    if arguments.path is None:
        return script_take(
            project, arguments.demo, arguments.input, arguments.scene, arguments.duration
        )
    take = choose_take(project, arguments.path, None, None, arguments.scene)
    return lasting(take, arguments.duration) if arguments.duration else take
