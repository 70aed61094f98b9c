"""The Live menu's commands for the audience's picture."""

from collections.abc import Iterator
from functools import partial

from spatialkey.base.errors import quoted
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.command import MenuCommand as Do

TOGGLE = "The audience's window"


def audience_commands(session: Session) -> Iterator[Do | None]:
    show = session.show

    def turn(by: int) -> None:
        names = list(session.document.project.all_cameras)
        now = names.index(show.camera) if show.camera in names else 0
        show.camera = names[(now + by) % len(names)]
        session.say(f"The audience's camera is {quoted(show.camera)}.")

    def is_shown() -> bool:
        return show.audience.shown

    yield Do(TOGGLE, "Ctrl+U", show.audience.toggle, checked=is_shown)
    yield Do("Audience's next camera", "Ctrl+Page Down", partial(turn, 1), is_shown)
    yield Do("", "Ctrl+Page Up", partial(turn, -1), is_shown)
