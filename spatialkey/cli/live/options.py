"""What the commands that use a tracker share."""

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from spatialkey.base.errors import SpatialkeyError, located, one_line, quoted, unknown
from spatialkey.cli.live.trackers import address as address

if TYPE_CHECKING:
    from spatialkey.document.document import Document
    from spatialkey.stage.take import Take
    from spatialkey.tracking.network import Address
    from spatialkey.tracking.profile import Profile
    from spatialkey.tracking.receiver import Receiver


def say(news: str) -> None:
    print(one_line(news), file=sys.stderr, flush=True)


def add_hands(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--hand",
        action="extend",
        nargs="+",
        default=[],
        metavar="SPACE=DEVICE",
        help="which device drives a space (default: the profile's hands, or the first to turn up)",
    )


def add_also(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--also",
        action="append",
        default=[],
        metavar="LAYOUT",
        help="another layout, of any character, for a cue or /spatialkey/layout to choose",
    )


def hands(
    words: Sequence[str], profiles: "Sequence[Profile]", spaces: Sequence[str]
) -> dict[str, str]:
    from spatialkey.control.space import meant_space

    chosen: dict[str, str] = {}
    for word in words:
        space, _, device = (part.strip() for part in word.partition("="))
        with located(f"--hand {word}"):
            if not device:
                raise SpatialkeyError(f"expected SPACE=DEVICE, as in {spaces[0]}=left")
            if (space := meant_space(space, spaces)) not in spaces:
                raise unknown("space", space, spaces)
            if chosen.setdefault(space, device) != device:
                raise SpatialkeyError(f"{quoted(chosen[space])} drives that space already")
    usual = {meant_space(space, spaces): name for p in profiles for space, name in p.hands.items()}
    return chosen or {space: name for space, name in usual.items() if space in spaces}


def show_file(arguments: argparse.Namespace) -> Path | None:
    """What was named, if that is a show."""
    from spatialkey.formats.kinds import kind_of

    path = Path(arguments.layout)
    return path if os.path.isfile(path) and kind_of(path) == "show" else None  # noqa: PTH113 (never raises)


def documents(arguments: argparse.Namespace) -> "list[Document]":
    """The show's stages. With a demo or inputs, the first is as `play` has it, with that take."""
    from spatialkey.document.document import Document
    from spatialkey.document.opening import open_playable, script_take, show_layouts
    from spatialkey.live.setup import admitted

    opened: list[Document] = []
    units, script = (arguments.unit_scale, arguments.up), (arguments.demo, arguments.input)
    file = show_file(arguments)
    for name in (*(show_layouts(file) if file else [arguments.layout]), *arguments.also):
        if opened or script == (None, None):
            document = Document.open(name, *units)
        else:
            project, played = open_playable(name, *units)
            take = script_take(project, *script, name)
            document = Document.of(project.with_take(take) if take else project, played)
        with located(name):
            opened.append(admitted(document, opened))
    return opened


def script(arguments: argparse.Namespace, document: "Document") -> "Take | None":
    """What plays under the performance: a demo or inputs, or what a cast was given."""
    given = document.kind == "cast" or (arguments.demo, arguments.input) != (None, None)
    return document.take if given else None


def announce(receiver: "Receiver | str", listening: "Mapping[int, Address]") -> None:
    say(f"ready: {receiver}".removesuffix(": "))
    if closed := [address.port for address in listening.values() if address.is_loopback]:
        say(f"only this computer can send to it; for others, add --listen 0.0.0.0:{closed[0]}")
