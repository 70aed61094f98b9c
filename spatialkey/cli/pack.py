"""Copy a layout and all that it names into one folder, to send to someone."""

import argparse
from pathlib import Path

from spatialkey.base.errors import one_line
from spatialkey.cli import options


def describe(parser: argparse.ArgumentParser) -> None:
    options.add_layout(parser, "a layout, a stage, a show, a scene, a cast or transitions")
    options.add_output(parser, "FOLDER", "a new or an empty one")


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.document.packing import pack

    first, *others = pack(arguments.layout, Path(arguments.output))
    print(one_line(f"wrote {first}: with {len(others)} other file{'s' * (len(others) != 1)}"))
