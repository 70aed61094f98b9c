"""What a scene's window opens, saves and exports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from spatialkey.base.bundled import bundled
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.names import file_names
from spatialkey.formats.character_file import SUFFIXES as CHARACTERS
from spatialkey.render.scene_export import check_export, export_recording
from spatialkey.stage.scene_file import SceneFile
from spatialkey.studio.dialogs import Dialogs
from spatialkey.studio.exporter import Exporter
from spatialkey.studio.exporting import Export
from spatialkey.studio.file_chooser import FileChooser, choose_output
from spatialkey.studio.form import Action
from spatialkey.studio.play_session import PlaySession, Script


class PlayFiles:
    def __init__(
        self,
        session: PlaySession,
        dialogs: Dialogs,
        exporter: Exporter,
        say: Callable[[str], object],
    ) -> None:
        self._session, self._dialogs, self._exporter, self._say = session, dialogs, exporter, say

    @property
    def _folder(self) -> Path:
        file = self._session.file
        return file.path.resolve().parent if file.is_own else Path.cwd()

    @property
    def _stem(self) -> str:
        return file_names([self._session.file.path.stem])[0]

    def open(self) -> None:
        title, suffixes = (
            "Open a scene, or a character among props",
            (".toml", ".json", *CHARACTERS),
        )
        shortcuts = {"Bundled": bundled("scenes")}
        FileChooser(
            self._dialogs, title, self._folder, suffixes, "Open", self._switch, shortcuts=shortcuts
        )

    def play_demo(self, name: str) -> None:
        self.unless_crafted(partial(self._session.play_demo, name))

    def unless_crafted(self, then: Action) -> None:
        """Ask before dropping a take that was built piece by piece."""
        self._exporter.unless_lost(self._session.crafted, self.export, then)

    def export(self) -> None:
        session = self._session
        if not session.performance.end:
            raise SpatialkeyError("there is no take yet; play first")
        session.running, recording = False, session.performance.recording()

        def begin(path: Path, fps: float) -> Export:
            check_export(recording.scene, path)
            return Export(recording, path, partial(export_recording, fps=fps))

        def done() -> None:
            session.crafted &= session.performance.end != recording.end

        stem = self._folder / f"{self._stem}-take"
        self._exporter.ask("Export the take", stem, begin, "inputs", done)

    def save_scene(self, then: Action | None = None) -> None:
        session = self._session

        def save(path: Path) -> None:
            session.file.save_as(path)
            session.reload()
            self._say(f"Saved {path.name}. It is played again whenever you save it in an editor.")
            if then:
                then()

        title = "Save a scene of your own, which starts as this one"
        choose_output(
            self._dialogs, title, self._folder / f"my-{self._stem}.toml", (".toml",), save
        )

    def toggle_gesture(self) -> None:
        session = self._session
        if session.gesture_from is None:
            session.gesture_from = session.performance.step
            return
        session.running = False
        gesture, keys, form = session.take_gesture(), session.free_keys(), self._dialogs.new_form()
        if not keys:
            raise SpatialkeyError("the scene has no key left for a gesture")
        chosen = keys[:1]

        def bind() -> None:
            keep = partial(self._bind, chosen[0], gesture)
            keep() if session.file.is_own else self.save_scene(keep)

        choice = form.choice("Key", lambda: keys, lambda: chosen[0], partial(chosen.insert, 0))
        content = form.section("Bind the gesture", form.grid(("Key", choice)), form.text(" "))
        self._dialogs.show(form, content, {"Discard": None, "Bind": bind})

    def _bind(self, key: str, gesture: Script) -> None:
        session = self._session
        controls = session.performance.simulation.situation.controls
        session.file.bind_gesture(key, *gesture, controls)
        if session.reload():
            self._say(f"{key} now plays the gesture. It is kept in {session.file.path.name}.")

    def _switch(self, name: str | Path) -> None:
        self.unless_crafted(lambda: self._session.switch(SceneFile(name)))
