"""The studio's window: it places the parts, and runs queued events and the stage at each tick."""

import time
from functools import partial
from typing import Any

from spatialkey.base.errors import one_line
from spatialkey.stage.document import Document
from spatialkey.stage.memory import note_recent
from spatialkey.studio import keys
from spatialkey.studio.files import Files
from spatialkey.studio.live_memory import LiveMemory
from spatialkey.studio.live_page import guide_banner
from spatialkey.studio.panel import Panel
from spatialkey.studio.session import Session
from spatialkey.studio.shell import HEARTBEAT, Shell
from spatialkey.studio.viewport import Viewport


class Studio(Shell):
    def __init__(self, window: Any, document: Document, large_font: int) -> None:
        super().__init__(window)
        self.files = Files(self.dialogs, self.exporter, lambda: self.session, self._adopt)
        self.session = Session(document, self.say)
        self._memory = LiveMemory(self.session.live)
        self._memory.reopen_show()
        if document.path:
            note_recent(document.path)
        self.viewport = Viewport(window, self.session)
        self.panel = Panel(self._em, self.later, self.files, self.dialogs, self._toggle_help)
        self.help = keys.help_overlay(self.form, self._bindings())
        self._status = self._status_bar(lambda: self.viewport.mouse.tool.hint)
        self._banner = guide_banner(self.form, lambda: self.session.live, large_font)
        self.form.watch(self._title, partial(setattr, window, "title"))
        self._open(
            self.viewport.widget,
            self.panel.widget,
            self._status,
            self._progress,
            self._banner,
            self.help,
        )
        self.later(self.files.offer_recovery)

    def _adopt(self, document: Document) -> None:
        old = self.session
        in_show = document in old.live.documents
        old.close()
        self.session = Session(document, self.say, live=old.live, dome=old.dome)
        if not in_show:
            self._memory.reopen_show()
        self.viewport.attach(self.session)

    def _follow_show(self) -> None:
        live = self.session.live
        if document := live.wanted:
            live.wanted, mode = None, self.session.mode
            self._adopt(document)
            self.session.set_mode("live" if mode == "live" else "perform")
            self.say(f"The layout is now {document.title}.")
        self._memory.keep()
        if live.over:
            self.files.rescue()
            if not live.edited:  # The takes go to their own files.
                self.files.discard_autosave()
            self.leave()

    def _tick(self) -> bool:
        if self._leaving:
            return False
        now = time.monotonic()
        dt, self._ticked_at = now - self._ticked_at, now
        acted, moved = bool(self._queue), self.viewport.mouse.busy
        if acted:  # The toolkit does not say when the pointer leaves the picture for the panel.
            self.session.hovered = None
        while self._queue:
            self._attempt(self._queue.pop(0), in_dialog=True)
        mouse = self.viewport.mouse
        while mouse.queue:
            self._attempt(mouse.handle_next)
        self._attempt(partial(self.session.tick, dt), in_dialog=True)
        self._attempt(self._follow_show)
        if self._leaving:
            return False
        self._attempt(self.files.tick, in_dialog=True)
        self._attempt(self.exporter.tick, in_dialog=True)
        if acted or moved:
            self.viewport.invalidate()
        self._attempt(partial(self._show, now, dt, acted))
        return self._drawn_at == now

    def _show(self, now: float, dt: float, acted: bool) -> None:
        if self.dialogs.form:
            self.dialogs.form.refresh()
        if self._lost_keyboard():
            self._keyboard.forget_modifiers()
        if changed := self.panel.refresh(self.session, force=acted) | self.form.refresh():
            self.window.set_needs_layout()
        if self.viewport.tick(dt) or changed or acted or now - self._drawn_at > HEARTBEAT:
            self._drawn_at = now

    def _bindings(self) -> list[keys.Binding]:
        return keys.bindings(self.session, self.files, self._toggle_help, self._ask_to_close)

    def _key(self, key: str) -> None:
        if key.endswith(" up"):
            if action := keys.find(self._bindings(), key, self.session.mode):
                action()
        elif key == "Esc" and self.session.live.guides.guide:
            self.session.live.guides.cancel()
        elif key == "Esc":
            self.dialogs.close()
            self.help.visible = False
            self.session.stop()
        elif self.dialogs.form and key == "Enter":
            self.dialogs.confirm()
        elif not self.dialogs.form and (
            action := keys.find(self._bindings(), key, self.session.mode)
        ):
            if key not in ("R", "L", "Space", "H", "C", "B", "T", "P", "V", "Page Up", "Page Down"):
                self.viewport.mouse.let_go()
            action()

    def _ask_to_close(self) -> None:
        self.files.close(self.leave)

    def _close_requested(self) -> None:
        if self.session.live.link:
            answers = {"Go on performing": None, "Quit": self._ask_to_close}
            self.dialogs.ask("A tracker is connected. End the performance?", answers)
        else:
            self._ask_to_close()

    def _title(self) -> str:
        return f"{one_line(self.session.document.title)}{'*' * self.files.unsaved} - spatialkey"

    def _lay_out(self, context: Any) -> None:
        self._divide(context, self.viewport.widget, self.panel.widget, self._status, self._banner)
