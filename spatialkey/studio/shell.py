"""What the program's windows share: queued actions, the status line, and closing."""

import threading
import time
import traceback
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from open3d.visualization import gui

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.studio.dialogs import Dialogs
from spatialkey.studio.exporter import Exporter
from spatialkey.studio.form import MUTED, PANEL, Action, Form
from spatialkey.studio.keys import Keyboard

# The toolkit may skip the frame that answers a click, so even an idle window redraws this often.
HEARTBEAT = 0.25
_PANEL_EMS = 19.7
_MESSAGE_SECONDS = 8.0
_ESCAPE_SECONDS = 0.5
_NEWS, _PROBLEM = gui.Color(0.6, 1.0, 0.72), gui.Color(1.0, 0.72, 0.4)


class Shell(ABC):
    """A picture, with a panel beside it and a status line under it."""

    help: Any

    def __init__(self, window: Any) -> None:
        self.window, self._em = window, window.theme.font_size
        self._queue: list[Action] = []
        self._ticked_at = self._drawn_at = time.monotonic()
        self._leaving = self._active = False
        self._close_asked = 0
        self.message, self._message_colour, self._said_at = "", _NEWS, 0.0
        self.dialogs, self.form = Dialogs(window, self.later), Form(self._em, self.later)
        self.exporter = Exporter(self.dialogs, self.say)
        self._progress = self.exporter.progress_bar(self.form)
        self._keyboard = Keyboard(lambda key: self.later(partial(self._key, key)))

    @abstractmethod
    def _tick(self) -> bool:
        """Do what is queued, and say whether the window should be redrawn."""

    @abstractmethod
    def _lay_out(self, context: Any) -> None: ...

    @abstractmethod
    def _key(self, key: str) -> None: ...

    @abstractmethod
    def _close_requested(self) -> None:
        """The user asked the window manager to close it."""

    def _open(self, *children: Any) -> None:
        for child in children:
            self.window.add_child(child)
        self.window.set_on_layout(self._lay_out)
        self.window.set_on_tick_event(self._tick)
        self.window.set_on_key(self._keyboard.on_key)
        self.window.set_on_close(self._may_close)

    def later(self, action: Action) -> None:
        self._queue.append(action)

    def say(self, message: str, *, problem: bool = False) -> None:
        self.message, self._said_at = one_line(message), time.monotonic()
        self._message_colour = _PROBLEM if problem else _NEWS

    def leave(self) -> None:
        """Close without asking."""
        self._leaving = True
        self.exporter.cancel()
        gui.Application.instance.post_to_main_thread(self.window, self.window.close)

    def _attempt(self, action: Action, *, in_dialog: bool = False) -> None:
        """Run an action. Whatever goes wrong is shown, and the work stays open."""
        with warnings.catch_warnings(record=True) as caught:
            try:
                action()
            except SpatialkeyError as error:
                text = one_line(error)
                self.say(text[:1].upper() + text[1:] if ": " not in text else text, problem=True)
                if in_dialog and ": " in text:  # It names a file, and must not be missed.
                    self.dialogs.ask(text, {"OK": None})
            except Exception as error:
                traceback.print_exc()
                self.say(f"That failed, through a fault in spatialkey: {error!r}", problem=True)
        for warning in caught:
            self.say(str(warning.message), problem=True)

    def _toggle_help(self) -> None:
        self.help.visible = not self.help.visible

    def _may_close(self) -> bool:
        if not self._leaving:
            if not self._close_asked:
                self._keyboard.escaped = False
                wait = 0 if self.dialogs.form else _ESCAPE_SECONDS
                threading.Timer(wait, self.later, [self._close_unless_escaped]).start()
            self._close_asked += 1
        return self._leaving

    def _status_bar(self, hint: Callable[[], str]) -> Any:
        label = gui.Label("")

        def status() -> tuple[str, Any]:
            if self.message and time.monotonic() - self._said_at < _MESSAGE_SECONDS:
                return self.message, self._message_colour
            return f"{hint()}   H: help.", MUTED

        def show(state: tuple[str, Any]) -> None:
            label.text, label.text_color = state

        self.form.watch(status, show)
        bar = self.form.column(label, margin=0.4)
        bar.background_color = PANEL
        return bar

    def _close_unless_escaped(self) -> None:
        """The toolkit asks to close whenever Esc goes down or up.

        In a text field it reports only the key's release, and a very quick press not at all.
        """
        asked, self._close_asked = self._close_asked, 0
        if self._keyboard.escaped or (asked > 1 and not self.dialogs.form):
            return
        if self.dialogs.form:  # Which keeps the key to itself.
            self.dialogs.close()
        else:
            self._close_requested()

    def _lost_keyboard(self) -> bool:
        """Whether a dialog or another window has taken the keys, so that releases go unseen."""
        was_active, self._active = self._active, self.window.is_active_window
        return bool(self.dialogs.form or (was_active and not self._active))

    def _divide(self, context: Any, picture: Any, panel: Any, status: Any, *banners: Any) -> None:
        """Place these, and over the picture the help and the progress bar."""
        whole, em = self.window.content_rect, self._em
        side = min(round(_PANEL_EMS * em), whole.width // 2)
        width, bar = whole.width - side, round(2 * em)
        height = max(whole.height - bar, 2)
        picture.frame = gui.Rect(whole.x, whole.y, width, height)
        panel.frame = gui.Rect(whole.x + width, whole.y, side, whole.height)
        status.frame = gui.Rect(whole.x, whole.y + height, width, bar)
        for overlay, least_width, lowness in (
            (self.help, 0, 0.5),
            (self._progress, 26 * em, 0.97),
            *((banner, 44 * em, 0.015) for banner in banners),
        ):
            size = overlay.calc_preferred_size(context, gui.Widget.Constraints())
            wide, tall = min(least_width or size.width, whole.width), min(size.height, height)
            left, top = max(width - wide, 0) // 2, round((height - tall) * lowness)
            overlay.frame = gui.Rect(whole.x + left, whole.y + top, wide, tall)
