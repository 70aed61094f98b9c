"""Opening, saving, exporting and closing, none of which may lose work."""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from spatialkey.base.bundled import bundled, is_bundled
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.base.names import file_names, portable_name, unique_names, unused_name
from spatialkey.control import editing
from spatialkey.control.space import Target
from spatialkey.document.autosave import Autosave, Leftover, leftovers
from spatialkey.document.clips import gather
from spatialkey.document.document import Document
from spatialkey.document.memory import note_recent, recent_files
from spatialkey.document.opening import open_project
from spatialkey.document.saving import kind_for, save_project
from spatialkey.document.scenes import save_scene_as
from spatialkey.export.pictures.options import is_numbered
from spatialkey.formats import character_file, sound_file
from spatialkey.formats.kinds import kind_of
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.motion.transitions.repertoire import Repertoire
from spatialkey.stage.actor import Actor
from spatialkey.stage.project import Project
from spatialkey.stage.take import Take
from spatialkey.studio.export.exporter import Exporter
from spatialkey.studio.session import Session
from spatialkey.studio.show import plans
from spatialkey.studio.widgets.command import Action
from spatialkey.studio.widgets.dialogs import Dialogs
from spatialkey.studio.widgets.file_chooser import FileChooser, choose_output, for_each

_AUTOSAVE_SECONDS = 3.0


class Files:
    def __init__(
        self,
        dialogs: Dialogs,
        exporter: Exporter,
        current: Callable[[], Session],
        adopt: Callable[[Document], None],
    ) -> None:
        self.dialogs, self._current, self._adopt = dialogs, current, adopt
        self.exporter = exporter
        self._folder = Path.cwd()
        self._autosave = Autosave()
        self._kept: object = None
        self._kept_at = 0.0

    @property
    def unsaved(self) -> bool:
        session = self._current()
        document = session.document
        return document.modified or document.state.draft_is_new or session.deck.state == "recording"

    def open(self) -> None:
        self._choose_stage("Open", self.open_file)

    def open_file(self, path: Path) -> None:
        if kind_of(path) == "show":
            proceed = partial(self._open_show, plans.opening(self._current().show, path))
        else:
            proceed = partial(self._adopt, Document.open(path))
        if not is_bundled(path):
            self._folder = path.parent
            note_recent(path)
        self._unless_any_unsaved(proceed)

    def open_document(self, document: Document, news: str) -> None:
        def proceed() -> None:
            self._adopt(document)
            self._current().say(news)

        self._unless_any_unsaved(proceed)

    def _open_show(self, replace_show: Callable[[], Document]) -> None:
        self._adopt(replace_show())
        self._current().set_page("show")
        self._current().say("Opened the show. Connect starts its inputs and streams.")

    def save_show(self) -> None:
        session = self._current()
        show = session.show

        def write(path: Path) -> None:
            plans.save(show, path)
            note_recent(path)
            unsaved = [quoted(each.title) for each in show.documents if each.modified]
            session.say(f"Saved {path}." + "".join(f" {n} has changes to save." for n in unsaved))

        start = show.file or self._start() / f"{show.documents[0].title}-show.json"
        choose_output(self.dialogs, "Save the show", start, (".json",), write, own=show.file)

    def connect(self) -> None:
        """Or disconnect. A show file needs leave for the network, a camera or a microphone."""
        show = self._current().show

        def allow() -> None:
            show.unconfirmed = False
            show.toggle_connection()

        if show.unconfirmed and not show.connected and (asked := plans.plan_of(show).requests):
            question = f"This show will {', '.join(asked)}. Allow it?"
            self.dialogs.ask(question, {"Cancel": None, "Allow": allow})
        else:
            show.toggle_connection()

    def add_actor(self) -> None:
        self._choose_stage("Add the actors of", lambda path: self._add(open_project(path)))

    def add_actor_from_clips(self) -> None:
        """One that plays all the clips and takes of the files that are ticked."""

        def join(paths: list[Path]) -> None:
            def done(repertoire: Repertoire) -> None:
                self._add(
                    Project((Actor(paths[0].stem.strip() or "actor", repertoire=repertoire),))
                )

            self._current().jobs.start(
                "joining the clips", lambda _: gather(list(map(str, paths))), done
            )

        suffixes = (".json", *character_file.SUFFIXES)
        FileChooser(
            self.dialogs,
            "Tick motions, or layouts with takes",
            self._start(),
            suffixes,
            "Add",
            join,
            several=True,
        )

    def choose_sound(self) -> None:
        def use(path: Path) -> None:
            self._current().deck.end_recording()
            self._current().takes.set_sound(path)

        self.choose_input("Choose a sound", sound_file.SUFFIXES, use)

    def _choose_stage(self, verb: str, read: Callable[[Path], object]) -> None:
        recent = recent_files()
        names = unique_names(path.name for path in recent)
        scenes = {f"{name} (a scene)": file for name, file in bundled("scenes").items()}
        self.choose_input(
            f"{verb} a character, layout, stage, scene, cast or show",
            (".json", ".toml", *character_file.SUFFIXES),
            read,
            shortcuts={
                "Recent": dict(zip(names, recent, strict=True)),
                "Bundled": bundled("layouts") | scenes | bundled("stages"),
            },
        )

    def _add(self, project: Project) -> None:
        session = self._current()
        session.deck.end_recording()
        session.staging.add_actors(project)
        session.restaged()

    def save(self, then: Action | None = None) -> None:
        self._current().deck.end_recording()
        document = self._current().document
        if document.path is None or document.outgrew_its_file:
            self.save_as(then)
        else:
            self._save(None, then)

    def save_as(self, then: Action | None = None) -> None:
        document = self._current().document
        kind = kind_for(document.project)
        # It must not be offered the name of the layout or the cast that it grew from.
        name = document.title + "-stage" * (kind == "stage" and document.kind != "stage")
        self.choose_output(
            f"Save the {kind}", f"{name}.json", (".json",), partial(self._save, then=then)
        )

    def save_actor(self) -> None:
        """The chosen one's layout or transitions alone, for other files to use."""
        session = self._current()
        if (actor := session.document.actor).layout is None and actor.repertoire is None:
            raise SpatialkeyError(f"{quoted(actor.name)} has only a scene; use Save scene as")
        physics = actor.physics if actor.layout else PhysicsSettings()
        alone = Project((Actor(actor.name, actor.layout, physics, actor.repertoire),))

        def write(path: Path) -> None:
            save_project(path, alone)
            session.say(f"Saved {path}.")

        name = f"{portable_name(file_names([actor.name])[0])}.json"
        choose_output(
            self.dialogs,
            f"Save the actor's {kind_for(alone)}",
            self._start() / name,
            (".json",),
            write,
        )

    def save_scene(self, then: Action | None = None) -> None:
        session = self._current()
        if (scene := session.document.actor.scene) is None:
            raise SpatialkeyError(f"{quoted(session.document.actor.name)} has no scene")

        def save(path: Path) -> None:
            session.deck.end_recording()
            session.staging.swap_scene("save scene", scene, save_scene_as(scene, path.absolute()))
            session.say(f"Saved {path.name}. It is read again whenever you save it in an editor.")
            if then:
                then()

        name = f"my-{file_names([scene.files[0].stem])[0]}.toml"
        self.choose_output(
            "Save a scene of your own, which starts as this one", name, (".toml",), save
        )

    def _save(self, path: Path | None, then: Action | None) -> None:
        session = self._current()
        session.deck.end_recording()
        session.document.save(path)
        if path := session.document.path:
            note_recent(path)
        session.say(f"Saved {path}.")
        if then:
            then()

    def require_take(self) -> Take:
        (session := self._current()).deck.stop()
        return session.document.project.as_shown(session.takes.require())

    def export(self) -> None:
        session, take = self._current(), self.require_take()
        name = re.sub(r"[^\w.-]+", "-", f"{session.document.title} {take.name}")

        def chosen(path: Path) -> None:
            self._folder = path.parent.parent if is_numbered(path) else path.parent

        self.exporter.ask(session, take, self._start() / name, chosen)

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
        self.keep_work()
        self._autosave.wait()

    def offer_recovery(self) -> None:
        for leftover in leftovers()[:1]:
            when = time.strftime("%d %B at %H:%M", time.localtime(leftover.file.stat().st_mtime))
            self.dialogs.ask(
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
        show = self._current().show
        others = [d for d in show.documents if d is not self._current().document and d.modified]

        def go_on() -> None:
            if not others:
                proceed()
                return
            show.close()
            self._adopt(others.pop(0))
            self.unless_unsaved(go_on)

        self.unless_unsaved(go_on)

    def unless_unsaved(self, proceed: Action) -> None:
        session = self._current()
        session.deck.end_recording()
        if not self.unsaved:
            proceed()
            return

        def save() -> None:
            if session.document.state.draft_is_new:
                session.targets.add(session.posing.pose, session.deck.cursor, session.view.axes)
            self.save(proceed)

        question = f"Save the changes to {quoted(session.document.title)}?"
        if session.document.state.draft_is_new:
            question += " The pose that is not in a target yet will become one."
        self.dialogs.ask(question, {"Cancel": None, "Don't save": proceed, "Save": save})

    def _start(self) -> Path:
        path = self._current().document.path
        return path.parent if path else self._folder

    def choose_input(
        self, title: str, suffixes: tuple[str, ...], read: Callable[[Path], object], **more: Any
    ) -> None:
        """`read` is given each file that is chosen. `more` is for the `FileChooser`."""
        each = partial(for_each, read)
        FileChooser(self.dialogs, title, self._start(), suffixes, "Open", each, **more)

    def choose_output(
        self, title: str, name: str, suffixes: tuple[str, ...], write: Callable[[Path], object]
    ) -> None:
        def chosen(path: Path) -> None:
            self._folder = path.parent
            write(path)

        own = self._current().document.path
        choose_output(self.dialogs, title, self._start() / name, suffixes, chosen, own=own)

    def keep_work(self) -> None:
        session, now = self._current(), time.perf_counter()
        state, recording = session.document.state, session.deck.transport.recording
        if not self.unsaved:
            self._autosave.discard()
            self._kept = None
            return
        work = state.project, state.draft_is_new and state.draft, recording and recording.step
        due = work != self._kept and now - self._kept_at > _AUTOSAVE_SECONDS
        if due and self._autosave.keep(session.document, _all_work(session)):
            self._kept, self._kept_at = work, now


def _all_work(session: Session) -> Project:
    """The project, with the recording so far as a take and an unkept pose as a target."""
    document, project = session.document, session.document.project
    if (recording := session.deck.transport.recording) and (take := recording.result()):
        project = project.with_take(
            replace(take, name=project.next_take_name()) if recording.is_new else take
        )
    if document.state.draft_is_new:
        place = editing.free_place(
            document.layout, document.space, session.deck.cursor, session.view.axes
        )
        draft = Target(
            unused_name("recovered pose", document.space.names), place, session.posing.pose
        )
        layout = document.layout.with_space(document.space.with_target(draft))
        project = project.with_actor(replace(document.actor, layout=layout))
    return project
