"""A puppetry instrument: move a cursor among poses, and the character performs.

With no command, opens the studio on FILE.
"""

import argparse

from spatialkey.base.errors import SpatialkeyError
from spatialkey.cli import options


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        default="dancer",
        metavar="FILE",
        help="a layout; a glTF, VRM, FBX or BVH character; dancer (the default), dancer-3d or face",
    )
    options.add_units(parser)


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.render.system import display_problem
    from spatialkey.stage.document import Document

    document = Document.open(arguments.file, arguments.unit_scale, arguments.up)
    if problem := display_problem():
        raise SpatialkeyError(f"the studio needs a display, and {problem}; `perform` needs none")
    from spatialkey.studio.app import run_studio

    run_studio(document)
