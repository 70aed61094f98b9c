"""Perform a cursor path or a saved take, to a file."""

import argparse
from pathlib import Path

from spatialkey.base.errors import located, one_line
from spatialkey.cli import options


def describe(parser: argparse.ArgumentParser) -> None:
    options.add_layout(parser)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--path", metavar="PATH.csv", help="a cursor path: time,x,y[,z] or time,space,x,y,z"
    )
    source.add_argument("--take", metavar="NAME", help="a take that is saved in the layout")
    options.add_output(parser, "OUT", ".glb, .bvh, .mp4 or .gif; or .csv for the cursor path")
    parser.add_argument("--fps", type=options.number, default=30.0, metavar="N", help="default: 30")
    parser.add_argument(
        "--physics",
        type=str.lower,
        choices=("off", "supported", "free", "ragdoll"),
        help="default: what the layout or the take says, or else off",
    )
    parser.add_argument(
        "--parts",
        type=lambda text: [name.strip() for name in text.split(",") if name.strip()],
        metavar="NAME,NAME",
        help="simulate only these joints and all below them; or tail, hair, head, arms, legs",
    )
    options.add_units(parser)


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.cli.progress import progress_bars
    from spatialkey.formats.layout_reader import load_project
    from spatialkey.render.export import export_take
    from spatialkey.stage.opening import choose_take, with_parts

    project = load_project(arguments.layout, arguments.unit_scale, arguments.up)
    take = choose_take(project, arguments.path, arguments.take, arguments.physics, arguments.layout)
    if arguments.parts is not None:
        with located("--parts"):
            take = with_parts(take, arguments.parts, switch_on=arguments.physics is None)
    with progress_bars() as progress:
        summary = export_take(take, Path(arguments.output), arguments.fps, progress)
    print(one_line(f"wrote {arguments.output}: {summary}"))
