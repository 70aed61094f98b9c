"""The flags for the audience's picture."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from spatialkey.base.errors import located

if TYPE_CHECKING:
    from spatialkey.document.document import Document
    from spatialkey.live.loop import LiveLoop
    from spatialkey.stage.project import Project
    from spatialkey.studio.audience.settings import AudienceSettings


def add(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the audience's picture")
    group.add_argument(
        "--audience",
        nargs="?",
        const="window",
        metavar="SCREEN",
        help="open it in a window, or fill the screen of this number, from 1",
    )
    group.add_argument(
        "--camera", metavar="NAME", help="full (default), waist, face, or a saved one"
    )
    group.add_argument(
        "--background", metavar="COLOUR", help="a key colour, such as green (default: stage)"
    )


def camera(arguments: argparse.Namespace, project: "Project") -> str:
    with located("--camera"):
        return project.camera(arguments.camera or "full").name


def chosen(
    arguments: argparse.Namespace, saved: "AudienceSettings | None" = None
) -> "AudienceSettings | None":
    """The flags that were given, over any `saved` settings. None if it is not to open."""
    from spatialkey.studio.audience.settings import AudienceSettings, parse_key, parse_screen

    if arguments.audience is None:
        return None
    with located("--audience"):
        settings = replace(saved or AudienceSettings(), screen=parse_screen(arguments.audience))
    if arguments.background is not None:
        with located("--background"):
            settings = replace(settings, key=parse_key(arguments.background))
    return settings


@contextmanager
def watching(
    loop: "LiveLoop", documents: Sequence["Document"], settings: "AudienceSettings | None"
) -> Iterator[Callable[[], None]]:
    """The picture of a loop that has no studio. Yields what to do before each step."""
    yield lambda: None
