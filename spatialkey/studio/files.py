"""Opening, saving, exporting and closing, none of which may lose work."""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from spatialkey.base.bundled import bundled
from spatialkey.base.errors import located, quoted
from spatialkey.base.names import unique_names, unused_name
from spatialkey.control import editing
from spatialkey.control.space import Target
from spatialkey.formats import character_file
from spatialkey.motion.take import Project
from spatialkey.stage.autosave import Autosave, Leftover, leftovers
from spatialkey.stage.document import Document
from spatialkey.stage.memory import note_recent, recent_files
from spatialkey.studio.captions import shortened
from spatialkey.studio.dialogs import Dialogs
from spatialkey.studio.exporter import Exporter
from spatialkey.studio.exporting import Export
from spatialkey.studio.file_chooser import FileChooser, choose_output
from spatialkey.studio.form import Action
from spatialkey.studio.launcher import Command, Launcher, command_for
from spatialkey.studio.session import Session

_AUTOSAVE_SECONDS = 3.0


class Files:
    def __init__(
        self,
        dialogs: Dialogs,
        exporter: Exporter,
        current: Callable[[], Session],
        adopt: Callable[[Document], None],
    ) -> None:
        self._dialogs, self._current, self._adopt = dialogs, current, adopt
        self.exporter = exporter
        self.launcher = Launcher()
        self._folder = Path.cwd()
        self._autosave = Autosave()
        self._kept: object = None
        self._kept_at = 0.0

    @property
    def unsaved(self) -> bool:
        session = self._current()
        return session.document.modified or session.document.state.draft_is_new or session.recording

    def tick(self) -> None:
        self._keep_work()
        self.launcher.tick()
        if any(run.then for run in self.launcher.running):
            self._current().say("Joining the takes...")

    def open(self) -> None:
        recent = recent_files()
        names = unique_names(path.name for path in recent)
        scenes = {f"{name} (a scene)": file for name, file in bundled("scenes").items()}
        self.choose_input(
            "Open a layout, a character or a scene",
            (".json", ".toml", *character_file.SUFFIXES),
            self.open_file,
            shortcuts={
                "Recent": dict(zip(names, recent, strict=True)),
                "Bundled": bundled("layouts") | scenes,
            },
        )

    def open_file(self, path: Path) -> None:
        with located(path):
            command = command_for(path)
        if command:
            self.launch(path.name, command)
            return
        document = Document.open(path)
        if path not in bundled("layouts").values():
            self._folder = path.parent
            note_recent(path)
        self._unless_any_unsaved(partial(self._adopt, document))

    def launch(self, title: str, *commands: Command) -> None:
        self.launcher.start(*commands)
        self._current().say(f"Opening {title} in a window of its own...")

    def save(self, then: Action | None = None) -> None:
        if (path := self._current().document.path) is None:
            self.save_as(then)
        else:
            self._save(path, then)

    def save_as(self, then: Action | None = None) -> None:
        name = f"{self._current().document.title}.json"
        self.choose_output("Save the layout", name, (".json",), partial(self._save, then=then))

    def _save(self, path: Path, then: Action | None) -> None:
        session = self._current()
        session.stop()
        session.document.save(path)
        note_recent(path)
        session.say(f"Saved {path}.")
        if then:
            then()

    def export(self) -> None:
        session = self._current()
        take = session.require_take()
        name = re.sub(r"[^\w.-]+", "-", f"{session.document.title} {take.name}")

        def begin(path: Path, fps: float) -> Export:
            self._folder = path.parent
            return Export(take, path, fps=fps)

        self.exporter.ask(
            f"Export {shortened(take.name)}", self._start() / name, begin, "cursor path"
        )

    def close(self, leave: Action) -> None:
        """Ask about whatever would be lost, and then `leave`."""

        def finish() -> None:
            self._autosave.discard()
            leave()

        self.exporter.unless_running(partial(self._unless_any_unsaved, finish))

    def discard_autosave(self) -> None:
        self._autosave.discard()

    def rescue(self) -> None:
        """Write the autosave now, because the program is about to end without asking."""
        self._autosave.wait()
        self._kept_at = 0.0
        self._keep_work()
        self._autosave.wait()

    def offer_recovery(self) -> None:
        for leftover in leftovers()[:1]:
            when = time.strftime("%d %B at %H:%M", time.localtime(leftover.file.stat().st_mtime))
            self._dialogs.ask(
                f"spatialkey did not close properly on {when}, and there was unsaved work.",
                {
                    "Not now": None,
                    "Discard it": leftover.discard,
                    "Recover it": partial(self._recover, leftover),
                },
            )

    def _recover(self, leftover: Leftover) -> None:
        self._adopt(leftover.recover())
        self.rescue()
        leftover.discard()
        self._current().say("Recovered. Save it to keep it.")

    def _unless_any_unsaved(self, proceed: Action) -> None:
        """A show has several layouts, and any of them may have changes."""
        live = self._current().live
        others = [d for d in live.documents if d is not self._current().document and d.modified]

        def go_on() -> None:
            if not others:
                proceed()
                return
            live.disconnect()
            self._adopt(others.pop(0))
            self.unless_unsaved(go_on)

        self.unless_unsaved(go_on)

    def unless_unsaved(self, proceed: Action) -> None:
        session = self._current()
        session.stop()
        if not self.unsaved:
            proceed()
            return

        def save() -> None:
            if session.document.state.draft_is_new:
                session.targets.add(session.posing.pose, session.cursor, session.view.axes)
            self.save(proceed)

        question = f"Save the changes to {quoted(session.document.title)}?"
        if session.document.state.draft_is_new:
            question += " The pose that is not in a target yet will become one."
        self._dialogs.ask(question, {"Cancel": None, "Don't save": proceed, "Save": save})

    def _start(self) -> Path:
        path = self._current().document.path
        return path.parent if path else self._folder

    def choose_input(
        self, title: str, suffixes: tuple[str, ...], read: Callable[[Path], object], **more: Any
    ) -> None:
        """`more` is for the `FileChooser`."""
        FileChooser(self._dialogs, title, self._start(), suffixes, "Open", read, **more)

    def choose_output(
        self,
        title: str,
        name: str,
        suffixes: tuple[str, ...],
        write: Callable[[Path], object],
    ) -> None:
        def chosen(path: Path) -> None:
            self._folder = path.parent
            write(path)

        own = self._current().document.path
        choose_output(self._dialogs, title, self._start() / name, suffixes, chosen, own=own)

    def _keep_work(self) -> None:
        session, now = self._current(), time.monotonic()
        state, recorder = session.document.state, session.stage.recorder
        if not self.unsaved:
            self._autosave.discard()
            self._kept = None
            return
        work = (
            state.project,
            state.draft_is_new and state.draft,
            recorder and recorder.time,
            session.shot.recording and session.shot.playhead,
        )
        due = work != self._kept and now - self._kept_at > _AUTOSAVE_SECONDS
        if due and self._autosave.keep(session.document, _all_work(session)):
            self._kept, self._kept_at = work, now


def _all_work(session: Session) -> Project:
    """The project, with the recording so far as a take and an unkept pose as a target."""
    document, project = session.document, session.document.project
    if recorder := session.stage.recorder:
        project = replace(project, takes=(*project.takes, recorder.take(document.next_take_name())))
    if take := session.shot.recorded():
        project = replace(project, takes=(*(t for t in project.takes if t.name != take.name), take))
    if document.state.draft_is_new:
        place = editing.free_place(
            document.layout, document.space, session.cursor, session.view.axes
        )
        draft = Target(
            unused_name("recovered pose", document.space.names), place, session.posing.pose
        )
        project = replace(
            project, layout=document.layout.with_space(document.space.with_target(draft))
        )
    return project
