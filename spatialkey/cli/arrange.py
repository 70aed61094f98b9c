"""Move targets to face a view, so that the mouse can reach them.

Their former places are kept as a named arrangement, which --restore brings back.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Literal

from spatialkey.base.errors import SpatialkeyError, located, one_line, quoted
from spatialkey.base.numbers import parse_number
from spatialkey.cli import options

_ARRANGING = ("view", "clusters", "flatten", "from_poses", "even", "space", "name")


def describe(parser: argparse.ArgumentParser) -> None:
    options.add_layout(parser)
    options.add_output(parser, "OUT", "the layout file to write")
    parser.add_argument(
        "--view",
        metavar="front|side|top|X,Y,Z",
        help="the direction to look along (default: front, which is 0,0,-1)",
    )
    parser.add_argument(
        "--clusters",
        type=_count,
        metavar="K|auto",
        help="turn each cluster on its own, and spread them out; named groups come first",
    )
    parser.add_argument(
        "--flatten",
        action="store_true",
        help="put every target on the plane and part hidden ones, so that all are reachable",
    )
    parser.add_argument(
        "--from-poses",
        action="store_true",
        help="ignore where the targets are, and put similar poses close together",
    )
    parser.add_argument(
        "--even",
        action="store_true",
        help="space the targets evenly beside the character, with room for their names",
    )
    parser.add_argument(
        "--space", action="append", metavar="NAME", help="a space to arrange (default: all)"
    )
    parser.add_argument("--name", help="what to call the new arrangement (default: the view)")
    parser.add_argument("--restore", metavar="NAME", help="switch to a kept arrangement instead")
    options.add_units(parser)


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.control.arrange.arrangements import switched
    from spatialkey.control.arrange.facing import arrange, view_direction
    from spatialkey.document.origin import Origin
    from spatialkey.formats.layout.reader import load_project

    given = [key for key in _ARRANGING if getattr(arguments, key) not in (None, False)]
    if arguments.restore is not None and given:
        raise SpatialkeyError(f"--restore does not go with --{given[0].replace('_', '-')}")
    view = "front" if arguments.view is None else arguments.view.strip().lower()
    with located(f"--view={view}"):
        direction = view_direction([*map(parse_number, view.split(","))] if "," in view else view)
    origin = Origin(Path(arguments.layout))
    project = origin.read(load_project(arguments.layout, arguments.unit_scale, arguments.up))
    with located(arguments.layout):
        if arguments.restore is not None:
            layout, report = switched(project.layout, arguments.restore), ""
        else:
            arranged = arrange(
                project.layout,
                direction,
                clusters=arguments.clusters,
                flatten=arguments.flatten,
                from_poses=arguments.from_poses,
                even=arguments.even,
                spaces=arguments.space,
                name=arguments.name,
            )
            layout = arranged.layout
            report = (
                f"; of {arranged.total} targets, {arranged.reachable_before} were reachable"
                f" before and {arranged.reachable_after} are now"
            )
    origin.save(Path(arguments.output), project.with_actor(replace(project.lead, layout=layout)))
    print(one_line(f"wrote {arguments.output}: arrangement {quoted(layout.arrangement)}{report}"))


def _count(text: str) -> int | Literal["auto"]:
    word = text.strip().lower()
    if word == "auto":
        return "auto"
    if word.isdecimal() and len(word) < 10 and int(word) > 0:
        return int(word)
    raise argparse.ArgumentTypeError(f'{quoted(text)} is neither "auto" nor a count from 1')
