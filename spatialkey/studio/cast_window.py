"""The cast's window: it places the parts, and runs queued events and the stage at each tick."""

import time
import traceback
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from open3d.visualization import gui

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.formats.character_file import SUFFIXES
from spatialkey.studio.cast_panel import cast_panel
from spatialkey.studio.cast_session import CastSession
from spatialkey.studio.cast_viewport import CastViewport
from spatialkey.studio.dialogs import Dialogs
from spatialkey.studio.file_chooser import FileChooser
from spatialkey.studio.form import MUTED, PANEL, Action, Form
from spatialkey.studio.keys import Keyboard

_PANEL_EMS = 19.7
_MESSAGE_SECONDS, _HEARTBEAT = 8.0, 0.25
_NEWS, _PROBLEM = gui.Color(0.6, 1.0, 0.72), gui.Color(1.0, 0.72, 0.4)
_POINTER = (
    ("1, 2, 3...", "Trigger the transition that has this key"),
    ("W A S D", "Steer along the motion graph"),
    ("Drag", "Draw a floor path, or move a live cursor"),
    ("Right-drag", "Orbit; with Shift, pan"),
    ("Wheel", "Zoom the picture, or the bars"),
)


class CastWindow:
    def __init__(self, window: Any, session: CastSession) -> None:
        self.window, self.session, self._em = window, session, window.theme.font_size
        self._queue: list[Action] = []
        self._ticked_at = self._drawn_at = time.monotonic()
        self._leaving = self._active = False
        self.message, self._message_colour, self._said_at = "", _NEWS, 0.0
        self.dialogs, self.form = Dialogs(window, self.later), Form(self._em, self.later)
        self.viewport = CastViewport(window, session)
        self._keyboard = Keyboard(lambda key: self.later(partial(self._key, key)))
        self._keys: dict[str, tuple[str, Action]] = {
            "E": ("Edit, or play", lambda: session.set_editing(not session.editing)),
            "Space": ("Pause, or go on", session.toggle_running),
            "Home": ("Restart", session.restart),
            "N": ("Next member", session.choose_next),
            "F": ("Keep everyone in the picture", partial(setattr, session, "tracking", True)),
            "Delete": ("Delete the transition", self._delete),
            "Ctrl+Z": ("Undo", partial(self._retrace, "undo")),
            "Ctrl+Shift+Z": ("Redo", partial(self._retrace, "redo")),
            "Ctrl+Y": ("", partial(self._retrace, "redo")),
            "Ctrl+S": ("Save", self._save),
            "Ctrl+Q": ("Quit", self._ask_to_close),
            "H": ("Show or hide this help", self._toggle_help),
        }
        shared = {"Save": "Ctrl+S", "Help": "H", "Undo": "Ctrl+Z", "Redo": "Ctrl+Shift+Z"}
        actions = {title: self._keys[key][1] for title, key in shared.items()}
        self._panel = cast_panel(self.form, session, actions | {"Add clips...": self._add_clips})
        self._status, self.help = self._status_bar(), self._help()
        title = one_line(", ".join(session.cast.members))
        self.form.watch(
            lambda: f"{title}{'*' * bool(session.unsaved)} - spatialkey",
            partial(setattr, window, "title"),
        )
        for child in (self.viewport.widget, self._panel, self._status, self.help):
            window.add_child(child)
        window.set_on_layout(self._lay_out)
        window.set_on_tick_event(self._tick)
        window.set_on_key(self._keyboard.on_key)
        window.set_on_close(self._may_close)

    def later(self, action: Action) -> None:
        self._queue.append(action)

    def say(self, message: str, *, problem: bool = False) -> None:
        self.message, self._said_at = one_line(message), time.monotonic()
        self._message_colour = _PROBLEM if problem else _NEWS

    def leave(self) -> None:
        """Close without asking."""
        self._leaving = True
        gui.Application.instance.post_to_main_thread(self.window, self.window.close)

    def _tick(self) -> bool:
        if self._leaving:
            return False
        now, mouse = time.monotonic(), self.viewport.mouse
        dt, self._ticked_at = now - self._ticked_at, now
        acted = bool(self._queue)
        if acted or mouse.busy:
            self.viewport.invalidate()
        while self._queue:
            self._attempt(self._queue.pop(0))
        while mouse.queue:
            self._attempt(mouse.handle_next)
        if self._leaving:
            return False
        self._attempt(partial(self.session.tick, dt, partial(self.say, problem=True)))
        was_active, self._active = self._active, self.window.is_active_window
        if self.dialogs.form or (was_active and not self._active):
            self._keyboard.forget_modifiers()
            self._attempt(self.session.let_go)
        if changed := self.form.refresh(force=acted):
            self.window.set_needs_layout()
        if self.viewport.tick() or changed or now - self._drawn_at > _HEARTBEAT:
            self._drawn_at = now
        return self._drawn_at == now

    def _attempt(self, action: Action) -> None:
        """Run an action. Whatever goes wrong is shown, and the work stays open."""
        with warnings.catch_warnings(record=True) as caught:
            try:
                action()
            except SpatialkeyError as error:
                text = one_line(error)
                self.say(text[:1].upper() + text[1:] if ": " not in text else text, problem=True)
            except Exception as error:
                traceback.print_exc()
                self.say(f"That failed, through a fault in spatialkey: {error!r}", problem=True)
        for warning in caught:
            self.say(str(warning.message), problem=True)

    def _key(self, key: str) -> None:
        if key == "Esc":
            self.dialogs.close()
            self.help.visible = False
        elif self.dialogs.form:
            if key == "Enter":
                self.dialogs.confirm()
        elif key in self._keys:
            self.viewport.mouse.let_go()
            self._keys[key][1]()
        else:
            self.session.press(key)

    def _retrace(self, way: str) -> None:
        self.session.set_editing(True)
        history = self.session.editor.history
        label = history.undo() if way == "undo" else history.redo()
        self.say(f"{way.title()}: {label}" if label else f"Nothing to {way}")

    def _delete(self) -> None:
        if self.session.editing:
            self.session.editor.delete()

    def _save(self) -> None:
        for editor in self.session.unsaved:
            editor.save()
            self.say(f"Saved {editor.repertoire.path}")

    def _add_clips(self) -> None:
        editor = self.session.editor
        folder = (editor.repertoire.path or Path()).resolve().parent
        FileChooser(
            self.dialogs, "Add clips", folder, (*SUFFIXES, ".json"), "Add", editor.add_clips
        )

    def _toggle_help(self) -> None:
        self.help.visible = not self.help.visible

    def _ask_to_close(self) -> None:
        def save() -> None:
            self._save()
            self.leave()

        if self.session.unsaved:
            answers = {"Cancel": None, "Don't save": self.leave, "Save": save}
            self.dialogs.ask("Save the changes to the transitions?", answers)
        else:
            self.leave()

    def _may_close(self) -> bool:
        if not self._leaving:
            self._keyboard.escaped = False
            self.later(self._close_unless_escaped)
        return self._leaving

    def _close_unless_escaped(self) -> None:
        """The toolkit asks to close at every Esc, just before it reports the key."""
        if not self._keyboard.escaped:
            (self.dialogs.close if self.dialogs.form else self._ask_to_close)()

    def _status_bar(self) -> Any:
        label = gui.Label("")

        def status() -> tuple[str, Any]:
            if self.message and time.monotonic() - self._said_at < _MESSAGE_SECONDS:
                return self.message, self._message_colour
            return f"{self.viewport.mouse.hint}   H: help.", MUTED

        def show(state: tuple[str, Any]) -> None:
            label.text, label.text_color = state

        self.form.watch(status, show)
        bar = self.form.column(label, margin=0.4)
        bar.background_color = PANEL
        return bar

    def _help(self) -> Any:
        rows = (*_POINTER, *((key, does) for key, (does, _) in self._keys.items() if does))
        grid = gui.VGrid(2, round(0.2 * self._em))
        for key, does in rows:
            grid.add_child(self.form.text(f"{key}    "))
            grid.add_child(self.form.text(does, MUTED))
        overlay = self.form.column(self.form.section("Keys", grid), margin=0.9)
        overlay.background_color, overlay.visible = PANEL, False
        return overlay

    def _lay_out(self, context: Any) -> None:
        whole, em = self.window.content_rect, self._em
        side = min(round(_PANEL_EMS * em), whole.width // 2)
        width, bar = whole.width - side, round(2 * em)
        height = max(whole.height - bar, 2)
        self.viewport.widget.frame = gui.Rect(whole.x, whole.y, width, height)
        self._panel.frame = gui.Rect(whole.x + width, whole.y, side, whole.height)
        self._status.frame = gui.Rect(whole.x, whole.y + height, width, bar)
        size = self.help.calc_preferred_size(context, gui.Widget.Constraints())
        left, top = max(width - size.width, 0) // 2, max(height - size.height, 0) // 2
        self.help.frame = gui.Rect(whole.x + left, whole.y + top, size.width, size.height)
