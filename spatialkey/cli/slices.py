"""Slice a clip or a performance for a volumetric display, or see how it would look.

The name of the output chooses its form:
  a folder    PNG slices, or quilts, with manifest.json
  .skv        one packed file
  .zip        a Voxon animation, for a voxel display
  .png        a picture of the dome at the start, or at --time; a quilt, for a quilt display
  .mp4 .gif   the same as a video
"""

import argparse
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from spatialkey.base.bundled import bundled, locate
from spatialkey.base.errors import SpatialkeyError, located, one_line
from spatialkey.cli import options, volumetric_options

if TYPE_CHECKING:
    from spatialkey.base.progress import Progress
    from spatialkey.export.volumes.slicing import Slices
    from spatialkey.stage.take import Take
    from spatialkey.volumetric.display import Display

_FOR_CHARACTERS = (
    "clip",
    "path",
    "take",
    "demo",
    "input",
    "physics",
    "slices",
    "size",
    "unit_scale",
    "up",
)


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a character, layout, stage, scene, cast or transitions; or earlier slices",
    )
    options.add_output(parser, "OUT", "a folder, or a file as above")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--clip", metavar="NAME", help="default: the first, or else the rest pose")
    source.add_argument("--path", metavar="PATH.csv", help="perform this cursor path")
    source.add_argument("--take", metavar="NAME", help="perform a take that is saved in the layout")
    options.add_script(source)
    parser.add_argument(
        "--time", type=options.number, metavar="T", help="only this moment, seconds"
    )
    options.add_physics(parser, "the layout or the take")
    volumetric_options.add_display(parser, "dome")
    parser.add_argument("--slices", type=int, metavar="N", help="default: the display's, 198")
    parser.add_argument("--size", type=int, metavar="N", help="pixels; default: the display's, 768")
    parser.add_argument("--sheet", action="store_true", help="draw a contact sheet, not the dome")
    options.add_units(parser)


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.cli.progress import progress_bars
    from spatialkey.export.volumes.slicing import stored
    from spatialkey.export.volumes.writing import check_output, export_slices, form_of
    from spatialkey.volumetric.reader import Reader, is_export

    source, output = Path(arguments.file), Path(arguments.output)
    if not arguments.output:
        raise SpatialkeyError("the output has no name; use . for the current folder")
    if arguments.time is None and form_of(output) == ".png":
        arguments.time = 0.0

    def export(show: "Slices") -> None:
        path, summary = export_slices(
            show, output, sheet=arguments.sheet, progress=progress, announce=_announce
        )
        print(one_line(f"wrote {path}: {summary}"))

    with progress_bars() as progress:
        if _names_export(arguments, is_export(source)):
            with closing(Reader(source)) as reader:
                if output.resolve() == source.resolve():
                    raise SpatialkeyError(
                        f"{output}: this is what is being read; choose another name"
                    )
                export(stored(reader, arguments.time))
        else:
            display = _display(arguments)
            check_output(display, output, arguments.sheet)
            export(_sliced(arguments, display, progress))


def _names_export(arguments: argparse.Namespace, is_export: bool) -> bool:
    """After `slices dancer -o dancer`, the same command must still mean the bundled dancer."""
    if not is_export or arguments.file in bundled("characters") | bundled("layouts"):
        return False
    if flag := volumetric_options.first_given(
        arguments, _FOR_CHARACTERS + volumetric_options.NAMES
    ):
        raise SpatialkeyError(f"{arguments.file}: it is sliced already, so {flag} cannot apply")
    return True


def _display(arguments: argparse.Namespace) -> "Display":
    from spatialkey.volumetric.profile import load_display

    display = load_display(arguments.display or "dome")
    changes = {k: v for k in ("slices", "size") if (v := getattr(arguments, k)) is not None}
    if strange := [key for key in changes if not hasattr(display, key)]:
        raise SpatialkeyError(f"{arguments.display}: this kind of display has no --{strange[0]}")
    return replace(display, **changes)


def _sliced(arguments: argparse.Namespace, display: "Display", progress: "Progress") -> "Slices":
    import numpy as np

    from spatialkey.document.characters import open_character
    from spatialkey.document.opening import open_project
    from spatialkey.export.volumes.slicing import clip_moments, framed, sliced, take_moments
    from spatialkey.formats.kinds import kind_of
    from spatialkey.stage.frame import visible
    from spatialkey.volumetric.bust import cropped
    from spatialkey.volumetric.marks import marks_of
    from spatialkey.volumetric.slicer import Slicer
    from spatialkey.volumetric.staging import stage_character

    file = arguments.file, arguments.unit_scale, arguments.up
    size, style = volumetric_options.size_and_style(arguments)
    if take := _take(arguments):
        character = stage_character(take.actors, take.scenery, size)
        action = take_moments(take, display.rate, arguments.time, bool(arguments.targets), size)
    elif arguments.physics not in (None, "off"):
        raise SpatialkeyError("--physics is for a performance; give --path or --take too")
    else:
        bare = kind_of(locate(arguments.file, "characters", "layouts")) == "character"
        project = None if bare and not arguments.targets else open_project(*file)
        character = visible(project.lead) if project else open_character(*file)
        marks = marks_of(project.layout, None) if project and arguments.targets else None
        with located(character.path):
            action = clip_moments(character, arguments.clip, display.rate, arguments.time, marks)
        action, character = framed(action, character, size), cropped(character, size)
    centre = None if arguments.centre is None else np.array(arguments.centre)
    with located(character.path):
        slicer = Slicer(character, display, style)
        return sliced(slicer, action, centre, arguments.radius, progress)


def _take(arguments: argparse.Namespace) -> "Take | None":
    """None for a character's clip."""
    from spatialkey.document import opening
    from spatialkey.formats.kinds import kind_of

    file = arguments.file, arguments.unit_scale, arguments.up
    if arguments.demo is not None or arguments.input is not None:
        project, _ = opening.open_playable(*file)
        return opening.script_take(project, arguments.demo, arguments.input, arguments.file)
    if arguments.path is not None or arguments.take is not None:
        given = arguments.path, arguments.take, arguments.physics
        return opening.choose_take(opening.open_project(*file), *given, arguments.file)
    kind = kind_of(locate(arguments.file, *opening.BUNDLED_KINDS))
    if kind in ("character", "layout") or arguments.clip is not None:
        return None
    take = opening.usual_take(opening.open_project(*file))
    return take.with_physics(mode=arguments.physics) if arguments.physics else take


def _announce(message: str) -> None:
    print(one_line(message), file=sys.stderr, flush=True)
