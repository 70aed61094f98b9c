"""The flags for a take that is exported as pictures."""

import argparse
from typing import TYPE_CHECKING

from spatialkey.base.errors import located

if TYPE_CHECKING:
    from spatialkey.export.pictures.options import PictureOptions
    from spatialkey.stage.project import Project

OUTPUTS = ".mp4, .webm, .gif, or DIR/ for numbered PNGs"  # As the help for -o lists them.


def add(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for pictures")
    group.add_argument("--size", metavar="WxH", help="default: 960x720, or 480x360 for a GIF")
    group.add_argument(
        "--camera",
        default="full",
        metavar="NAME",
        help="full (default), waist, face, or a saved one",
    )
    group.add_argument(
        "--background",
        metavar="COLOUR|none",
        help="such as white or #00b140; none for alpha (default: stage, or none for a WebM)",
    )
    group.add_argument(
        "--quality",
        type=str.lower,
        choices=("draft", "fine"),
        default="draft",
        help="fine has real lights, shadows and materials (default: draft)",
    )


def chosen(arguments: argparse.Namespace, project: "Project") -> "PictureOptions":
    from spatialkey.export.pictures.options import PictureOptions, parse_background, parse_size

    with located("--size"):
        size = None if arguments.size is None else parse_size(arguments.size)
    with located("--background"):
        background = (
            None if arguments.background is None else parse_background(arguments.background)
        )
    with located("--camera"):
        return PictureOptions(size, project.camera(arguments.camera), background, arguments.quality)
