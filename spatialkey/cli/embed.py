"""Lay a motion out as targets, and the cursor path that replays it."""

import argparse
import math
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, located, one_line
from spatialkey.cli import options


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "motions",
        nargs="+",
        metavar="MOTION",
        help="a BVH, glTF or FBX file; or several, of one skeleton or of humanoids",
    )
    options.add_output(parser, "LAYOUT", "the layout file to write; it holds each clip as a take")
    parser.add_argument(
        "--clip",
        action="append",
        default=[],
        metavar="NAME",
        help="may be repeated (default: each file's first)",
    )
    parser.add_argument(
        "--targets", type=int, default=12, metavar="N", help="for each clip (default: 12)"
    )
    parser.add_argument(
        "--dimensions", type=int, choices=(2, 3), default=3, help="2 for a mouse (default: 3)"
    )
    parser.add_argument("--path-out", metavar="PATH.csv", help="write the first clip's cursor path")
    parser.add_argument(
        "--trail", metavar="JOINT", help="place frames along this joint's trail (default: by PCA)"
    )
    parser.add_argument(
        "--styles",
        action="store_true",
        help="align the clips and stack them along Z (default: clusters)",
    )
    parser.add_argument(
        "--character", metavar="CHARACTER", help="who plays them (default: the first MOTION)"
    )
    options.add_units(parser)


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.base.files.writing import replacing
    from spatialkey.cli.progress import progress_bars
    from spatialkey.document.characters import open_character
    from spatialkey.formats.character_file import SUFFIXES, load_character
    from spatialkey.formats.layout.writer import save_layout
    from spatialkey.formats.path_file import write_path
    from spatialkey.motion.embed.embedding import embed, plain_error
    from spatialkey.motion.embed.frames import body_height, clips_among
    from spatialkey.stage.project import Project
    from spatialkey.stage.take import Take

    output, path_out = Path(arguments.output), arguments.path_out and Path(arguments.path_out)
    if path_out and (path_out.suffix.lower() in SUFFIXES or path_out.resolve() == output.resolve()):
        raise SpatialkeyError(f"{path_out}: the cursor path needs a .csv file of its own")
    sources = [load_character(m, arguments.unit_scale, arguments.up) for m in arguments.motions]
    character = open_character(arguments.character) if arguments.character else sources[0]
    motions = clips_among(character, sources, arguments.clip)
    shape = arguments.targets, arguments.dimensions
    with located(character.path), progress_bars() as progress:
        made = embed(
            character,
            motions,
            *shape,
            trail=arguments.trail,
            styles=arguments.styles,
            progress=progress,
        )
    project = Project.of(made.layout)
    takes = tuple(Take.solo(name, project.lead, path) for name, path in made.paths.items())
    with ExitStack() as both:  # Neither file is replaced unless both can be.
        if path_out:
            write_path(both.enter_context(replacing(path_out)), takes[0].lead.path)
        save_layout(output, replace(project, takes=takes))
    height = body_height(character)
    for take, error in zip(takes, made.errors, strict=True) if character.joint_names else ():
        plain = plain_error(character, motions[take.name], *shape)
        print(
            one_line(
                f"{take.name}: mean joint error {_up(100 * error / height)}% of body height"
                f" ({_up(100 * error)} cm);"
                f" evenly spaced frames by plain PCA: {100 * plain / height:.2f}%"
            )
        )
    count = len(made.layout.space().targets)
    print(one_line(f"wrote {output}: {count} target{'s' * (count != 1)}"))
    if path_out:
        print(one_line(f"wrote {path_out}: {takes[0].duration:.2f} s"))


def _up(value: float) -> str:
    """Rounded up, so that a replay is within the printed figure."""
    return f"{math.ceil(100 * value - 1e-6) / 100:.2f}"
