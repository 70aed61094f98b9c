"""Turn a log from `live --log` into the takes that it recorded."""

import argparse
from pathlib import Path

from spatialkey.base.errors import one_line
from spatialkey.cli import options
from spatialkey.cli.live import options as live_options


def describe(parser: argparse.ArgumentParser) -> None:
    options.add_layout(parser, "the file or the show that was performed")
    parser.add_argument("log", metavar="LOG", help="what `live --log` wrote")
    options.add_output(parser, "OUT", ".csv, .glb, .bvh, .mp4 or .gif; later takes get numbers")
    live_options.add_also(parser)
    options.add_script(parser.add_mutually_exclusive_group())
    options.add_units(parser)


def run(arguments: argparse.Namespace) -> None:
    from itertools import count

    from spatialkey.cli.progress import progress_bars
    from spatialkey.export.animation import export_take
    from spatialkey.live.replay import replay
    from spatialkey.live.setup import Piece

    documents = live_options.documents(arguments)
    pieces = [Piece(d.title, d.project) for d in documents]
    script = live_options.script(arguments, documents[0])
    first = Path(arguments.output)
    later = (path for n in count(2) if not (path := first.with_stem(f"{first.stem}_{n}")).exists())
    for number, take in enumerate(replay(pieces, Path(arguments.log), script)):
        path = next(later) if number else first
        with progress_bars() as progress:
            summary = export_take(take, path, progress=progress)
        print(one_line(f"wrote {path}: {summary}"))
