"""What a scene's window opens, saves and exports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from spatialkey.base.bundled import bundled
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.names import file_names
from spatialkey.formats.character_file import SUFFIXES as CHARACTERS
from spatialkey.render.export import SUFFIXES
from spatialkey.render.scene_export import check_export, export_recording
from spatialkey.stage.scene_file import SceneFile
from spatialkey.studio.dialogs import Dialogs
from spatialkey.studio.exporting import Export
from spatialkey.studio.file_chooser import FileChooser
from spatialkey.studio.form import MUTED, Action
from spatialkey.studio.play_session import PlaySession, Script


class PlayFiles:
    """
    Attributes:
        job: the export that is running.
    """

    def __init__(
        self, session: PlaySession, dialogs: Dialogs, say: Callable[[str], object]
    ) -> None:
        self._session, self._dialogs, self._say = session, dialogs, say
        self.job: Export | None = None
        self._exported = 0

    @property
    def _folder(self) -> Path:
        file = self._session.file
        return file.path.resolve().parent if file.is_own else Path.cwd()

    @property
    def _stem(self) -> str:
        return file_names([self._session.file.path.stem])[0]

    def open(self) -> None:
        form, names = self._dialogs.new_form(), list(bundled("scenes"))
        chosen = names[:1]

        def browse() -> None:
            suffixes = (".toml", ".json", *CHARACTERS)
            FileChooser(self._dialogs, "Play", self._folder, suffixes, "Open", self._switch)

        choice = form.choice("Scene", lambda: names, lambda: chosen[0], partial(chosen.insert, 0))
        note = form.text("Or a file: a scene, or any character or layout, among props.\n ", MUTED)
        content = form.section("Play", form.grid(("Bundled scene", choice)), note)
        answers = {"Cancel": None, "A file...": browse, "Open": lambda: self._switch(chosen[0])}
        self._dialogs.show(form, content, answers)

    def play_demo(self, name: str) -> None:
        self.unless_crafted(partial(self._session.play_demo, name))

    def unless_crafted(self, then: Action) -> None:
        """Ask before dropping a take that was built piece by piece."""
        if self._session.crafted:
            answers = {"Cancel": None, "Drop it": then, "Export...": self.export}
            self._dialogs.ask("The take has not been exported.", answers)
        else:
            then()

    def export(self) -> None:
        session = self._session
        if self.job:
            raise SpatialkeyError("an export is still running")
        if not session.performance.end:
            raise SpatialkeyError("there is no take yet; play first")
        session.running, recording = False, session.performance.recording()

        def start(path: Path) -> None:
            check_export(recording.scene, path)
            self.job, self._exported = Export(recording, path, export_recording), recording.end

        title = "Export as .glb, .bvh, .mp4, .gif, or .csv inputs"
        self._choose(title, f"{self._stem}-take.glb", SUFFIXES, "Export", start)

    def poll(self) -> None:
        job, self.job = self.job, None  # If it has failed, it stays so.
        if job and (summary := job.poll()):
            self._session.crafted &= self._session.performance.end != self._exported
            self._say(f"Exported {job.path.name}: {summary}")
        elif job:
            self.job = job
            self._say(f"Exporting {job.path.name}: {job.activity}, {job.fraction:.0%}")

    def cancel_export(self) -> None:
        if self.job:
            self.job.cancel()
            self.job = None

    def save_scene(self, then: Action | None = None) -> None:
        session = self._session

        def save(path: Path) -> None:
            session.file.save_as(path)
            session.reload()
            self._say(f"Saved {path.name}. It is played again whenever you save it in an editor.")
            if then:
                then()

        title = "Save a scene of your own, which starts as this one"
        self._choose(title, f"my-{self._stem}.toml", (".toml",), "Save", save)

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

    def _choose(
        self,
        title: str,
        name: str,
        suffixes: tuple[str, ...],
        verb: str,
        write: Callable[[Path], None],
    ) -> None:
        def chosen(path: Path) -> None:
            if path.suffix.lower() not in suffixes:
                path = path.with_name(path.name + suffixes[0])
            if path.exists():
                answers = {"Cancel": None, "Replace": partial(write, path)}
                self._dialogs.ask(f"{path.name} exists. Replace it?", answers)
            else:
                write(path)

        FileChooser(self._dialogs, title, self._folder / name, suffixes, verb, chosen)
