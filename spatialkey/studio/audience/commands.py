"""The Live menu's commands for the audience's picture."""

from collections.abc import Iterator
from functools import partial

from spatialkey.studio.session import Session
from spatialkey.studio.widgets.command import MenuCommand as Do


def audience_commands(session: Session) -> Iterator[Do | None]:
    show = session.show

    def turn(by: int) -> None:
        names = list(session.document.project.all_cameras)
        now = names.index(show.camera) if show.camera in names else 0
        show.camera = names[(now + by) % len(names)]

    yield Do("Audience's next camera", "", partial(turn, 1))
