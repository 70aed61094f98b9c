"""Giving a part to others: a take to a chorus, and a scene to the user's own character."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.names import file_names
from spatialkey.behaviour.scene import Scene
from spatialkey.document.scenes import played_by
from spatialkey.formats import character_file
from spatialkey.formats.scene.reader import load_scene
from spatialkey.studio.files import Files
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import MUTED
from spatialkey.tuning.tune import Tuned, tune

_GOALS = {"as the demo does": "demo", "as far as it can": "distance", "as high as it can": "height"}
_LENGTHS = {"20 seconds": 20.0, "1 minute": 60.0, "5 minutes": 300.0, "20 minutes": 1200.0}


@dataclass
class _Tuning:
    demo: str
    goal: str = "demo"
    seconds: float = 60.0


def ask_for_chorus(session: Session, files: Files) -> None:
    form, values = files.dialogs.new_form(), {"Actors": 5.0, "Delay, s": 0.12, "Style": 0.3}

    def make() -> None:
        count, delay, style = values.values()
        session.deck.end_recording()
        session.staging.add_chorus(round(count), delay, style)
        session.restaged()

    rows = (
        form.numbers(
            name,
            partial(lambda key: [values[key]], name),
            partial(lambda key, new: values.update({key: new[0]}), name),
        )
        for name in values
    )
    note = form.text("Each is later by the delay. Style, from 0 to 1, makes them differ.", MUTED)
    content = form.section("A chorus for this take", form.grid(*rows), note)
    files.dialogs.show(form, content, {"Cancel": None, "Add": make})


def ask_for_player(session: Session, files: Files) -> None:
    def use(path: Path) -> None:
        scene = _scene(session)
        _swap(
            session,
            "change character",
            scene,
            played_by(scene, character_file.load_character(path)),
        )
        session.say(f"{path.name} plays it now. If a stunt fails, use Take > Tune...")

    files.choose_input("Choose a humanoid to play this scene", character_file.SUFFIXES, use)


def ask_to_tune(session: Session, files: Files) -> None:
    scene, form = _scene(session), files.dialogs.new_form()
    if not scene.demos:
        raise SpatialkeyError("this scene has no demos to tune by")
    chosen = _Tuning(next(iter(scene.demos)))

    def start(path: Path) -> None:
        def done(tuned: Tuned) -> None:
            _swap(session, "tune", scene, load_scene(path))
            session.say(f"Saved {path.name}: {tuned}.")

        work = partial(
            tune, scene, chosen.demo, path.absolute(), chosen.goal, chosen.seconds, (), 0
        )
        session.jobs.start("tuning", work, done)

    name = f"{file_names([scene.files[0].stem])[0]}-tuned.toml"
    rows = form.grid(
        form.setting("Demo", chosen, "demo", {demo: demo for demo in scene.demos}),
        form.setting("Goal", chosen, "goal", _GOALS),
        form.setting("Search for", chosen, "seconds", _LENGTHS),
    )
    content = form.section("Tune the controllers for this body", rows, form.text(" "))
    choose = partial(files.choose_output, "Save the tuned scene", name, (".toml",), start)
    files.dialogs.show(form, content, {"Cancel": None, "Tune...": choose})


def _scene(session: Session) -> Scene:
    assert session.document.actor.scene
    return session.document.actor.scene


def _swap(session: Session, label: str, old: Scene, new: Scene) -> None:
    session.deck.end_recording()
    session.staging.swap_scene(label, old, new)
    session.restaged()
