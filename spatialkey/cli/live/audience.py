"""The flags for the audience's picture."""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from spatialkey.base.errors import SpatialkeyError, located

if TYPE_CHECKING:
    from spatialkey.document.document import Document
    from spatialkey.live.loop import LiveLoop
    from spatialkey.stage.project import Project
    from spatialkey.studio.audience.settings import AudienceSettings

_STEPS_A_LOOK = 30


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
    if arguments.audience is None:
        if arguments.background is not None:
            raise SpatialkeyError("--background is for the audience's picture; give --audience too")
        return None
    from spatialkey.studio.audience.audience import check_screen
    from spatialkey.studio.audience.settings import AudienceSettings, parse_key, parse_screen

    with located("--audience"):
        settings = replace(saved or AudienceSettings(), screen=parse_screen(arguments.audience))
        check_screen(settings.screen)
    if arguments.background is not None:
        with located("--background"):
            settings = replace(settings, key=parse_key(arguments.background))
    return settings


@contextmanager
def watching(
    loop: "LiveLoop", documents: Sequence["Document"], settings: "AudienceSettings | None"
) -> Iterator[Callable[[], None]]:
    """The picture of a loop that has no studio. Yields what to do before each step."""
    if settings is None:
        yield lambda: None
        return
    from spatialkey.studio.audience.audience import Audience

    def tick() -> None:
        if audience.shown and loop.rig.steps % _STEPS_A_LOOK == 0:
            try:
                audience.tick(documents[loop.rig.piece])
            except SpatialkeyError as error:
                loop.say(str(error))
            loop.audience.address = audience.address
            if not audience.shown:
                loop.say("the audience's window is closed, and the show goes on; Ctrl-C ends it")

    with closing(Audience(documents)) as audience:
        audience.open(settings)
        while audience.shown and not (audience.address or loop.stopping):
            audience.tick(documents[0])
            time.sleep(0.02)
        yield tick
