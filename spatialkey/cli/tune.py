"""Search a scene's controllers for numbers that work with this body."""

import argparse
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.cli import options

_LONGEST = 86_400


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scene", metavar="SCENE", help="a scene with a planar body, such as biped")
    add("--demo", default="forward", metavar="NAME", help="what to play (default: forward)")
    options.add_output(parser, "OUT.toml", "the tuned scene, for `spatialkey play`")
    options.add_player(parser)
    add(
        "--goal",
        type=str.lower,
        choices=("demo", "distance", "height"),
        default="demo",
        help="to do as the demo does with the scene's own body (the default), or to go far or high",
    )
    add("--seconds", type=options.number, default=60.0, metavar="S", help="to search (default: 60)")
    add(
        "--only",
        action="append",
        default=[],
        metavar="NAME",
        help="a machine, sequence or pose; may be repeated (default: the machines that run)",
    )
    add("--seed", type=int, default=0, metavar="N", help="of the search (default: 0)")
    options.add_units(parser)


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.cli.progress import progress_bars
    from spatialkey.document.opening import open_scene
    from spatialkey.tuning.tune import tune

    if not 0 < arguments.seconds <= _LONGEST:
        raise SpatialkeyError(f"--seconds must be above 0 and at most {_LONGEST}")
    if not 0 <= arguments.seed < 2**32:
        raise SpatialkeyError(f"--seed must be from 0 to {2**32 - 1}")
    scene = open_scene(arguments.scene, arguments.character, arguments.unit_scale, arguments.up)
    path, how = Path(arguments.output), (arguments.goal, arguments.seconds, arguments.only)
    with progress_bars("s") as progress:
        tuned = tune(scene, arguments.demo, path, *how, arguments.seed, progress)
    print(one_line(f"wrote {path}: {tuned}"))
