"""The cast's window, and its keys."""

from functools import partial
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.formats.character_file import SUFFIXES
from spatialkey.render.cast_export import export_recorded
from spatialkey.studio.cast_panel import cast_panel
from spatialkey.studio.cast_session import CastSession
from spatialkey.studio.cast_viewport import CastViewport
from spatialkey.studio.exporting import Export
from spatialkey.studio.file_chooser import FileChooser
from spatialkey.studio.form import Action
from spatialkey.studio.plain_window import PlainWindow

_CAST = (
    ("1, 2, 3...", "Trigger the transition that has this key"),
    ("W A S D", "Steer along the motion graph"),
    ("Drag", "Draw a floor path, or move a live cursor"),
)


class CastWindow(PlainWindow):
    def __init__(self, window: Any, session: CastSession) -> None:
        super().__init__(window)
        self.session = session
        self.viewport = CastViewport(window, session)
        self._keys: dict[str, tuple[str, Action]] = {
            "E": ("Edit, or perform", lambda: session.set_editing(not session.editing)),
            "R": ("Record, or stop", self._record),
            "Ctrl+E": ("Export the take", self._export),
            "Space": ("Pause, or go on", session.toggle_running),
            "Home": ("Go to the start", session.restart),
            "N": ("Next member", session.choose_next),
            "F": ("Frame everything, and keep it so", partial(setattr, session, "tracking", True)),
            "Delete": ("Delete the transition", self._delete),
            "Ctrl+Z": ("Undo", partial(self._retrace, "undo")),
            "Ctrl+Shift+Z": ("Redo", partial(self._retrace, "redo")),
            "Ctrl+Y": ("", partial(self._retrace, "redo")),
            "Ctrl+S": ("Save", self._save),
            "Ctrl+Q": ("Quit", self._close_requested),
            "H": ("Show or hide this help", self._toggle_help),
        }
        shared = {"Save": "Ctrl+S", "Help": "H", "Undo": "Ctrl+Z", "Redo": "Ctrl+Shift+Z"}
        shared |= {"Record": "R", "Export...": "Ctrl+E"}
        actions = {title: self._keys[key][1] for title, key in shared.items()}
        title = one_line(", ".join(session.cast.members))
        self.form.watch(
            lambda: f"{title}{'*' * bool(session.unsaved)} - spatialkey",
            partial(setattr, window, "title"),
        )
        panel = cast_panel(self.form, session, actions | {"Add clips...": self._add_clips})
        does = {key: text for key, (text, _) in self._keys.items()}
        self._furnish(panel, lambda: self.viewport.mouse.hint, "Cast", _CAST, does)

    def _advance(self, dt: float) -> None:
        self.session.tick(dt, partial(self.say, problem=True))

    def _let_go(self) -> None:
        self.session.let_go()

    def _press(self, key: str) -> None:
        if key in self._keys and not self.session.has_key(key):
            self.viewport.mouse.let_go()
            self._keys[key][1]()
        else:
            self.session.press(key)

    def _export(self) -> None:
        self.session.recording = False
        if (take := self.session.take) is None:
            raise SpatialkeyError("there is no take yet; press Record, perform, and press it again")
        self.exporter.ask(
            "Export the take",
            Path.cwd() / "cast-take",
            lambda path, fps: Export(take, path, partial(export_recorded, fps=fps)),
            done=partial(setattr, take, "exported", True),
        )

    def _unless_lost(self, proceed: Action) -> None:
        def drop() -> None:
            self.session.take, self.session.recording = None, False
            proceed()

        take = self.session.take
        self.exporter.unless_lost(take and not take.exported, self._export, drop)

    def _record(self) -> None:
        session = self.session
        if session.recording and session.take:
            session.toggle_recording()
            self.say(f"Recorded {session.take.duration:.1f} s. Ctrl+E exports it.")
        else:
            self._unless_lost(session.toggle_recording)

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
        self._unless_lost(self._ask_to_save)
