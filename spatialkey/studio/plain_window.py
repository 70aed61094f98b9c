"""A window that has no modes: one picture, one panel, and a table of keys."""

import time
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from spatialkey.studio.keys import VIEW_MOUSE, help_sheet
from spatialkey.studio.shell import HEARTBEAT, Shell

_EVERYWHERE = ("Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+O", "Ctrl+S", "Ctrl+Q", "H")


class PlainWindow(Shell):
    viewport: Any

    @abstractmethod
    def _advance(self, dt: float) -> None: ...

    @abstractmethod
    def _let_go(self) -> None:
        """Release every key that is held."""

    @abstractmethod
    def _press(self, key: str) -> None:
        """A key that no dialog wants."""

    def _furnish(
        self,
        panel: Any,
        hint: Callable[[], str],
        title: str,
        own: Iterable[tuple[str, str]],
        keys: Mapping[str, str],
    ) -> None:
        """The help lists `own` rows under the title, and then the `keys` that say what they do."""
        does = {key: text for key, text in keys.items() if text}
        view = [*VIEW_MOUSE, ("F", does.pop("F"))]
        everywhere = [(key, does.pop(key)) for key in _EVERYWHERE if key in does]
        columns = {title: [*own, *does.items()]}, {"View": view, "Everywhere": everywhere}
        self.help = help_sheet(self.form, *columns)
        self._panel, self._status = panel, self._status_bar(hint)
        self._open(self.viewport.widget, panel, self._status, self._progress, self.help)

    def _tick(self) -> bool:
        if self._leaving:
            return False
        now, mouse = time.monotonic(), self.viewport.mouse
        dt, self._ticked_at = now - self._ticked_at, now
        acted = bool(self._queue)
        if acted or mouse.busy:
            self.viewport.invalidate()
        while self._queue:
            self._attempt(self._queue.pop(0), in_dialog=True)
        while mouse.queue:
            self._attempt(mouse.handle_next)
        if self._leaving:
            return False
        if self._lost_keyboard():
            self._keyboard.forget_modifiers()
            self._attempt(self._let_go)
        self._attempt(lambda: self._advance(dt))
        self._attempt(self.exporter.tick, in_dialog=True)
        if self.dialogs.form:
            self.dialogs.form.refresh()
        if changed := self.form.refresh(force=acted):
            self.window.set_needs_layout()
        if self.viewport.tick() or changed or now - self._drawn_at > HEARTBEAT:
            self._drawn_at = now
        return self._drawn_at == now

    def _key(self, key: str) -> None:
        if key == "Esc":
            self.dialogs.close()
            self.help.visible = False
        elif not self.dialogs.form:
            self._press("H" if key == "Shift+H" else key)
        elif key == "Enter":
            self.dialogs.confirm()

    def _lay_out(self, context: Any) -> None:
        self._divide(context, self.viewport.widget, self._panel, self._status)
