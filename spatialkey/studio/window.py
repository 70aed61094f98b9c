"""The studio's window: it places the parts, and runs queued events and the stage at each tick."""

import time
import traceback
import warnings
from functools import partial
from typing import Any

from open3d.visualization import gui

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.stage.document import Document
from spatialkey.studio import keys
from spatialkey.studio.dialogs import Dialogs
from spatialkey.studio.files import Files
from spatialkey.studio.form import MUTED, PANEL, Action, Form
from spatialkey.studio.live_page import guide_banner
from spatialkey.studio.panel import Panel
from spatialkey.studio.session import Session
from spatialkey.studio.viewport import Viewport

_PANEL_EMS = 19.7
_MESSAGE_SECONDS = 8.0
_HEARTBEAT = 0.25
_NEWS, _PROBLEM = gui.Color(0.6, 1.0, 0.72), gui.Color(1.0, 0.72, 0.4)


class Studio:
    def __init__(self, window: Any, document: Document, large_font: int) -> None:
        self.window, self._em = window, window.theme.font_size
        self._queue: list[Action] = []
        self._ticked_at = self._drawn_at = time.monotonic()
        self._leaving = self._active = False
        self.message, self._message_colour, self._said_at = "", _NEWS, 0.0
        self.dialogs = Dialogs(window, self.later)
        self.files = Files(self.dialogs, lambda: self.session, self._adopt)
        self.session = Session(document, self.say)
        self.viewport = Viewport(window, self.session)
        self.panel = Panel(self._em, self.later, self.files, self.dialogs, self._toggle_help)
        self._keyboard = keys.Keyboard(lambda key: self.later(partial(self._key, key)))
        self.form = Form(self._em, self.later)
        self.help = keys.help_overlay(self.form, self._bindings())
        self._status, self._progress = self._status_bar(), self._progress_bar()
        self._banner = guide_banner(self.form, lambda: self.session.live, large_font)
        self.form.watch(self._title, partial(setattr, window, "title"))
        for child in (
            self.viewport.widget,
            self.panel.widget,
            self._status,
            self._progress,
            self._banner,
            self.help,
        ):
            window.add_child(child)
        window.set_on_layout(self._lay_out)
        window.set_on_tick_event(self._tick)
        window.set_on_key(self._keyboard.on_key)
        window.set_on_close(self._may_close)
        self.later(self.files.offer_recovery)

    def later(self, action: Action) -> None:
        self._queue.append(action)

    def say(self, message: str, *, problem: bool = False) -> None:
        self.message, self._said_at = one_line(message), time.monotonic()
        self._message_colour = _PROBLEM if problem else _NEWS

    def leave(self) -> None:
        """Close without asking."""
        self._leaving = True
        gui.Application.instance.post_to_main_thread(self.window, self.window.close)

    def _adopt(self, document: Document) -> None:
        self.session.close()
        self.session = Session(document, self.say, live=self.session.live, dome=self.session.dome)
        self.viewport.attach(self.session)

    def _follow_show(self) -> None:
        live = self.session.live
        if document := live.wanted:
            live.wanted, mode = None, self.session.mode
            self.session = Session(document, self.say, live=live, dome=self.session.dome)
            self.session.set_mode("live" if mode == "live" else "perform")
            self.viewport.attach(self.session)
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
        if acted or moved:
            self.viewport.invalidate()
        self._attempt(partial(self._show, now, dt, acted))
        return self._drawn_at == now

    def _show(self, now: float, dt: float, acted: bool) -> None:
        was_active, self._active = self._active, self.window.is_active_window
        if self.dialogs.form:
            self.dialogs.form.refresh()
        if self.dialogs.form or (was_active and not self._active):
            self._keyboard.forget_modifiers()
        if changed := self.panel.refresh(self.session, force=acted) | self.form.refresh():
            self.window.set_needs_layout()
        # The toolkit may skip the frame that answers a click, so even an idle window redraws.
        if self.viewport.tick(dt) or changed or acted or now - self._drawn_at > _HEARTBEAT:
            self._drawn_at = now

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
            if key not in ("R", "L", "Space", "H", "C", "B", "T", "P", "V"):
                self.viewport.mouse.let_go()
            action()

    def _toggle_help(self) -> None:
        self.help.visible = not self.help.visible

    def _ask_to_close(self) -> None:
        self._close_each([d for d in self.session.live.documents if d is not self.session.document])

    def _close_each(self, others: list[Document]) -> None:
        """A show has several layouts, and any of them may have changes."""

        def go_on() -> None:
            if changed := [document for document in others if document.modified]:
                self.session.live.disconnect()
                self._adopt(changed[0])
                self._close_each(changed[1:])
            else:
                self.leave()

        self.files.close(go_on)

    def _may_close(self) -> bool:
        if not self._leaving:
            self._keyboard.escaped = False
            self.later(self._close_unless_escaped)
        return self._leaving

    def _close_unless_escaped(self) -> None:
        """The toolkit asks to close at every Esc, just before it reports the key."""
        if self._keyboard.escaped:
            return
        if self.dialogs.form:  # Which keeps the key to itself.
            self.dialogs.close()
        elif self.session.live.link:
            answers = {"Go on performing": None, "Quit": self._ask_to_close}
            self.dialogs.ask("A tracker is connected. End the performance?", answers)
        else:
            self._ask_to_close()

    def _title(self) -> str:
        return f"{one_line(self.session.document.title)}{'*' * self.files.unsaved} - spatialkey"

    def _status_bar(self) -> Any:
        label = gui.Label("")

        def status() -> tuple[str, Any]:
            if self.message and time.monotonic() - self._said_at < _MESSAGE_SECONDS:
                return self.message, self._message_colour
            return f"{self.viewport.mouse.tool.hint}   H: help.", MUTED

        def show(state: tuple[str, Any]) -> None:
            label.text, label.text_color = state

        self.form.watch(status, show)
        bar = self.form.column(label, margin=0.4)
        bar.background_color = PANEL
        return bar

    def _progress_bar(self) -> Any:
        form, files, bar = self.form, self.files, gui.ProgressBar()
        title = form.text(
            lambda: one_line(f"{files.job.path.name}: {files.job.activity}") if files.job else ""
        )
        box = form.column(
            form.row(title, None, form.button("Cancel export", files.cancel_export)),
            bar,
            margin=0.6,
        )
        box.background_color = PANEL
        form.watch(lambda: files.job.fraction if files.job else 0.0, partial(setattr, bar, "value"))
        form.watch(lambda: files.job is not None, partial(setattr, box, "visible"))
        return box

    def _lay_out(self, context: Any) -> None:
        whole, em = self.window.content_rect, self._em
        side = min(round(_PANEL_EMS * em), whole.width // 2)
        width, bar = whole.width - side, round(2 * em)
        height = max(whole.height - bar, 2)
        self.viewport.widget.frame = gui.Rect(whole.x, whole.y, width, height)
        self.panel.widget.frame = gui.Rect(whole.x + width, whole.y, side, whole.height)
        self._status.frame = gui.Rect(whole.x, whole.y + height, width, bar)
        for overlay, least_width, lowness in (
            (self.help, 0, 0.5),
            (self._progress, 26 * em, 0.97),
            (self._banner, 44 * em, 0.015),
        ):
            size = overlay.calc_preferred_size(context, gui.Widget.Constraints())
            wide, tall = min(least_width or size.width, whole.width), min(size.height, height)
            left, top = max(width - wide, 0) // 2, round((height - tall) * lowness)
            overlay.frame = gui.Rect(whole.x + left, whole.y + top, wide, tall)
