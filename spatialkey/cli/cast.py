"""Put characters on one stage: trigger and edit transitions, steer, or export."""

import argparse
from dataclasses import replace
from pathlib import Path

from spatialkey.base.bundled import locate
from spatialkey.base.errors import SpatialkeyError, one_line, quoted
from spatialkey.cli import options, window


def _cue(text: str) -> tuple[float, str]:
    time, equals, name = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected SECONDS=NAME, not {quoted(text)}")
    return options.number(time), name


def _point(text: str) -> list[float]:
    if text.count(",") != 1:
        raise argparse.ArgumentTypeError(f"expected X,Z, not {quoted(text)}")
    return [options.number(part) for part in text.split(",")]


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a transitions file, a layout or a cast")
    add(
        "--trigger",
        type=_cue,
        action="append",
        default=[],
        metavar="SECONDS=NAME",
        help="cue a transition of the first actor that has any; may be repeated",
    )
    add("--follow", type=_point, nargs="+", metavar="X,Z", help="a floor path for it, in metres")
    add("--gait", metavar="NAME", help="the label or the blend space to steer by (default: walk)")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("-o", "--output", metavar="OUT", help=".glb, .bvh, .mp4 or .gif; no window")
    where.add_argument(
        "--listen", metavar="[HOST:]PORT", help="obey OSC; on loopback unless HOST is given"
    )
    add("--duration", type=options.number, metavar="S", help="of OUT (default: until all is over)")
    add("--fps", type=options.number, default=30.0, metavar="N", help="of OUT (default: 30)")


def run(arguments: argparse.Namespace) -> None:
    import numpy as np

    from spatialkey.cli.progress import progress_bars
    from spatialkey.document.document import Document
    from spatialkey.document.opening import cast_entries, usual_take
    from spatialkey.export.animation import check_suffix, export_take
    from spatialkey.export.options import ANIMATIONS
    from spatialkey.export.pictures.options import PICTURE_SUFFIXES
    from spatialkey.formats.cast_file import cast_project

    entries = cast_entries(arguments.files)
    if arguments.trigger or arguments.follow or arguments.gait:
        entry = next((each for each in entries if each.actor.repertoire), None)
        if entry is None:
            raise SpatialkeyError("--trigger and --follow need a transitions file")
        follow = np.array(arguments.follow) if arguments.follow else entry.follow
        cues = (*entry.cues, *arguments.trigger)
        entries[entries.index(entry)] = replace(
            entry, cues=cues, follow=follow, gait=arguments.gait or entry.gait
        )
    with progress_bars("actors") as progress:
        project = cast_project(entries, progress)
    if arguments.output is None:
        first = locate(arguments.files[0], "layouts", "stages")
        alone = len(arguments.files) == 1
        window.show(
            Document.of(project, first) if alone else Document(project, title="cast"),
            arguments.listen,
        )
        return
    check_suffix(path := Path(arguments.output), (*ANIMATIONS, *PICTURE_SUFFIXES))
    take = replace(usual_take(project, arguments.duration), name=path.stem)
    with progress_bars() as progress:
        written = export_take(take, path, arguments.fps, progress, name_all=True)
    print(one_line(f"wrote {', '.join(map(str, written.files))}: {written.what}"))
