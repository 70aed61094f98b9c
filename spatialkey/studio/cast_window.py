"""The cast's window: it places the parts, and runs queued events and the stage at each tick."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from spatialkey.base.errors import one_line
from spatialkey.formats.character_file import SUFFIXES
from spatialkey.studio.cast_export import CastExport
from spatialkey.studio.cast_panel import cast_panel
from spatialkey.studio.cast_session import CastSession
from spatialkey.studio.cast_viewport import CastViewport
from spatialkey.studio.file_chooser import FileChooser
from spatialkey.studio.form import Action
from spatialkey.studio.keys import VIEW_MOUSE, help_sheet
from spatialkey.studio.shell import HEARTBEAT, Shell

_CAST = (
    ("1, 2, 3...", "Trigger the transition that has this key"),
    ("W A S D", "Steer along the motion graph"),
    ("Drag", "Draw a floor path, or move a live cursor"),
)
_EVERYWHERE = ("Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+S", "Ctrl+Q", "H")


class CastWindow(Shell):
    def __init__(self, window: Any, session: CastSession) -> None:
        super().__init__(window)
        self.session = session
        self.viewport = CastViewport(window, session)
        self.export = CastExport(session, self.dialogs, self.say)
        self._keys: dict[str, tuple[str, Action]] = {
            "E": ("Edit, or perform", lambda: session.set_editing(not session.editing)),
            "R": ("Record, or stop", self._record),
            "Ctrl+E": ("Export the take", self.export.ask),
            "Space": ("Pause, or go on", session.toggle_running),
            "Home": ("Go to the start", session.restart),
            "N": ("Next member", session.choose_next),
            "F": ("Frame everything, and keep it so", partial(setattr, session, "tracking", True)),
            "Delete": ("Delete the transition", self._delete),
            "Ctrl+Z": ("Undo", partial(self._retrace, "undo")),
            "Ctrl+Shift+Z": ("Redo", partial(self._retrace, "redo")),
            "Ctrl+Y": ("", partial(self._retrace, "redo")),
            "Ctrl+S": ("Save", self._save),
            "Ctrl+Q": ("Quit", self._ask_to_close),
            "H": ("Show or hide this help", self._toggle_help),
            "Shift+H": ("", self._toggle_help),
        }
        shared = {"Save": "Ctrl+S", "Help": "H", "Undo": "Ctrl+Z", "Redo": "Ctrl+Shift+Z"}
        shared |= {"Record": "R", "Export...": "Ctrl+E"}
        actions = {title: self._keys[key][1] for title, key in shared.items()}
        self._panel = cast_panel(self.form, session, actions | {"Add clips...": self._add_clips})
        self._status, self.help = self._status_bar(lambda: self.viewport.mouse.hint), self._help()
        title = one_line(", ".join(session.cast.members))
        self.form.watch(
            lambda: f"{title}{'*' * bool(session.unsaved)} - spatialkey",
            partial(setattr, window, "title"),
        )
        self._open(self.viewport.widget, self._panel, self._status, self.help)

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
        self._attempt(self.export.tick, in_dialog=True)
        if self.dialogs.form:
            self.dialogs.form.refresh()
        if self._lost_keyboard():
            self._keyboard.forget_modifiers()
            self._attempt(self.session.let_go)
        if changed := self.form.refresh(force=acted):
            self.window.set_needs_layout()
        if self.viewport.tick() or changed or now - self._drawn_at > HEARTBEAT:
            self._drawn_at = now
        return self._drawn_at == now

    def _key(self, key: str) -> None:
        if key == "Esc":
            self.dialogs.close()
            self.help.visible = False
        elif self.dialogs.form:
            if key == "Enter":
                self.dialogs.confirm()
        elif key in self._keys and not self.session.has_key(key):
            self.viewport.mouse.let_go()
            self._keys[key][1]()
        else:
            self.session.press(key)

    def _record(self) -> None:
        session = self.session
        if session.recording and session.take:
            session.toggle_recording()
            self.say(f"Recorded {session.take.duration:.1f} s. Ctrl+E exports it.")
        else:
            self.export.unless_lost(session.toggle_recording)

    def _retrace(self, way: str) -> None:
        self.session.set_editing(True)
        history = self.session.editor.history
        label = history.undo() if way == "undo" else history.redo()
        self.say(f"{way.title()[:-1]}id {label}." if label else f"There is nothing to {way}.")

    def _delete(self) -> None:
        if self.session.editing:
            self.session.editor.delete()

    def _save(self) -> None:
        for editor in self.session.unsaved:
            editor.save()
            self.say(f"Saved {editor.repertoire.path}.")

    def _add_clips(self) -> None:
        editor = self.session.editor
        folder = (editor.repertoire.path or Path()).resolve().parent
        FileChooser(
            self.dialogs,
            "Add clips",
            folder,
            (*SUFFIXES, ".json"),
            "Add",
            editor.add_clips,
            several=True,
        )

    def _ask_to_close(self) -> None:
        self.export.unless_lost(self._ask_to_save)

    def _ask_to_save(self) -> None:
        def save() -> None:
            self._save()
            self.leave()

        if self.session.unsaved:
            answers = {"Cancel": None, "Don't save": self.leave, "Save": save}
            self.dialogs.ask("Save the changes to the transitions?", answers)
        else:
            self.leave()

    def _close_requested(self) -> None:
        self._ask_to_close()

    def _help(self) -> Any:
        does = {key: text for key, (text, _) in self._keys.items() if text}
        view = [*VIEW_MOUSE, ("F", does.pop("F"))]
        everywhere = [(key, does.pop(key)) for key in _EVERYWHERE]
        return help_sheet(
            self.form, {"Cast": [*_CAST, *does.items()]}, {"View": view, "Everywhere": everywhere}
        )

    def _lay_out(self, context: Any) -> None:
        self._centre_help(context, *self._divide(self.viewport.widget, self._panel, self._status))
