"""The strips above and below the picture: the modes and the views, and the status line."""

import time
from collections.abc import Callable
from typing import get_args

from spatialkey.base.errors import one_line
from spatialkey.studio.session import Mode, Session
from spatialkey.studio.widgets import theme
from spatialkey.studio.widgets.board import Board
from spatialkey.studio.widgets.command import Commands
from spatialkey.studio.widgets.desktop import with_own_keys
from spatialkey.studio.widgets.strip import Strip

_MESSAGE_SECONDS = 8.0


class Header(Board):
    def __init__(self, em: int, current: Callable[[], Session], commands: Commands) -> None:
        super().__init__(em)
        self._current, self._commands = current, commands

    def subject(self) -> object:
        session = self._current()
        views = session.show.dome.shown, session.close_up.on, session.thumbnails
        return session.mode, session.modes, views, session.deck.chosen

    def paint(self) -> None:
        state, strip = (
            self._current().document.state,
            Strip(self, self._commands, 6, self.height / 2),
        )
        for mode in get_args(Mode):
            strip.button(mode.title(), mode.title(), width=72)
        chosen = " / ".join(filter(None, [state.actor, state.space]))
        self.text(strip.x + 14, strip.y, chosen, theme.MUTED, room=self.width - strip.x - 360)
        strip.x, strip.flat = self.width - 326, True
        strip.button("Frame everything", "Frame", width=58)
        strip.button("From the front", "Front", width=58)
        strip.button("Close-up of the face", "Face", width=58)
        strip.button("Targets as pictures", "Pictures", width=72)
        strip.button("In a volumetric display", "Dome", width=58)


class StatusLine(Board):
    """It shows the last message for a while, and otherwise the `hint`, which may be urgent."""

    background = theme.WELL

    def __init__(self, em: int, hint: Callable[[], tuple[str, bool]]) -> None:
        super().__init__(em)
        self.message, self._tint, self._said_at, self._hint = "", theme.GREEN, 0.0, hint

    def say(self, message: str, *, problem: bool = False) -> None:
        self.message, self._said_at = one_line(message), time.perf_counter()
        self._tint = theme.AMBER if problem else theme.GREEN

    def subject(self) -> tuple[str, theme.Rgb]:
        hint, urgent = self._hint()
        if urgent or not self.message or time.perf_counter() - self._said_at > _MESSAGE_SECONDS:
            return hint, theme.TEXT if urgent else theme.MUTED
        return self.message, self._tint

    def paint(self) -> None:
        text, tint = self.subject()
        self.text(10, self.height / 2, with_own_keys(text), tint, room=self.width - 20)
