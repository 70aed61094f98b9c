"""The flags that change a take before it is performed."""

import argparse
from typing import TYPE_CHECKING

from spatialkey.base.errors import located
from spatialkey.cli import options

if TYPE_CHECKING:
    from spatialkey.stage.take import Take


def add(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--parts",
        type=_names,
        metavar="NAME,NAME",
        help="simulate only these joints and all below them; or tail, hair, head, arms, legs",
    )
    parser.add_argument(
        "--chains",
        type=_names,
        metavar="NAME,NAME",
        help="swing these joints and all below them on springs; or hair, tail, ears, skirt, cape",
    )
    parser.add_argument(
        "--loop", action="store_true", help="make the last frame equal the first, but for travel"
    )
    parser.add_argument(
        "--find-loop",
        type=options.number,
        metavar="SECONDS",
        help="as --loop, of the range of about this length that closes best",
    )
    parser.add_argument(
        "--anticipation",
        type=options.number,
        metavar="AMOUNT",
        help="wind up before fast moves and overshoot after: from 0, which is none, to 2",
    )


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def changed(take: "Take", arguments: argparse.Namespace) -> "Take":
    from dataclasses import replace

    from spatialkey.document.opening import with_anticipation, with_chains, with_parts
    from spatialkey.stage.frames import frames_in
    from spatialkey.stage.loops.finding import best_loop

    if arguments.parts is not None:
        with located("--parts"):
            take = with_parts(take, arguments.parts, switch_on=arguments.physics is None)
    if arguments.chains is not None:
        with located("--chains"):
            take = with_chains(take, arguments.chains)
    if arguments.anticipation is not None:
        with located("--anticipation"):
            take = with_anticipation(take, arguments.anticipation)
    if arguments.find_loop is not None:
        with located("--find-loop"):
            frames_in(0, arguments.fps)
            span = best_loop(take, arguments.find_loop, arguments.fps, take.span)
        return replace(take, trim=span, loop=True)
    return replace(take, loop=True) if arguments.loop else take
