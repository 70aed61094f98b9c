"""Gather clips or takes into a transitions file."""

import argparse
import sys
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.cli import options


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "motions", nargs="+", metavar="MOTION", help="a file with clips, or a layout with takes"
    )
    options.add_output(parser, "FILE.json", "the transitions file, for `spatialkey cast`")
    parser.add_argument(
        "--character", metavar="CHARACTER", help="who plays them (default: the first MOTION)"
    )
    parser.add_argument(
        "--clip",
        action="append",
        default=[],
        metavar="NAME",
        help="a clip or take of a file that has several; may be repeated (default: all)",
    )
    options.add_units(parser)


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.cli.progress import progress_bars
    from spatialkey.document.clips import gather
    from spatialkey.formats.transition_file import save_repertoire
    from spatialkey.motion.graph.graph import Graph
    from spatialkey.motion.transitions.gaits import labels_of

    if (output := Path(arguments.output)).suffix.lower() != ".json":
        raise SpatialkeyError(f"{output}: the name must end in .json")
    repertoire = gather(
        arguments.motions, arguments.character, arguments.clip, arguments.unit_scale, arguments.up
    )
    if output.resolve() in (reel.file.resolve() for reel in repertoire.reels):
        raise SpatialkeyError(f"{output}: this is one of the motions; choose another name")
    with progress_bars() as progress:
        graph = Graph(repertoire.reels, progress)
    save_repertoire(output, repertoire)
    for reel, start in zip(repertoire.reels, graph.starts, strict=False):
        share = graph.alive[start : start + reel.last + 1].mean()
        print(one_line(f"{reel.name}: frames 0 to {reel.last}, {share:.0%} in the motion graph"))
    gaits = (f"{reel.name}: {', '.join(labels_of(reel))}" for reel in repertoire.reels)
    print(one_line(f"labels: {'; '.join(gaits)}"), file=sys.stderr)
    pace = f"travels at {graph.pace:.2f} m/s" if graph.pace else "stays on the spot"
    print(one_line(f"wrote {output}: its graph has {graph.joins:,} joins, and {pace}"))
