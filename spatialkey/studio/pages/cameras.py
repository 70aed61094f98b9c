"""Saving the view as a camera, and looking through one."""

from functools import partial
from typing import Any

from spatialkey.base.errors import quoted
from spatialkey.control.view import View
from spatialkey.document.edits.cameras import Cameras, Footing
from spatialkey.stage.cameras import FULL, AnyCamera, SavedCamera
from spatialkey.stage.frame import ActorFrame
from spatialkey.stage.framing import footing, subject_of, view_through
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import Form

TIPS = {
    "Cameras": "Choose one to look through it. F brings the targets back.",
    "Travels with the actor": "Otherwise it stays where it is",
}


def chosen_camera(session: Session) -> AnyCamera:
    return session.document.project.all_cameras.get(session.camera.chosen, FULL)


def save_camera(session: Session) -> None:
    """It travels with the actor if the view does."""
    shown = session.shown
    travels = shown and (shown.travels or (session.camera.following and not shown.actor.layout))
    follows = _footing(shown) if shown and travels else None
    session.camera.chosen = Cameras(session.document).add(_present_view(session), follows)
    session.set_page("output")
    session.say(f"Saved this view as {quoted(session.camera.chosen)}. Choose it when you export.")


def look_through(session: Session, name: str | None = None) -> None:
    camera = session.camera
    camera.chosen = name or chosen_camera(session).name
    camera.cut(session.picture_view)
    session.close_up.drop()
    camera.goal, camera.following = _view_of(session), False
    session.say(f"Looking through {quoted(camera.chosen)}. F brings the targets back.")


def cameras_section(form: Form, session: Session) -> Any:
    cameras = Cameras(session.document)

    def name() -> str:
        return chosen_camera(session).name

    def follows() -> bool:
        return isinstance(camera := chosen_camera(session), SavedCamera) and bool(camera.follows)

    def rename(text: str) -> None:
        session.camera.chosen = cameras.rename(name(), text)

    def follow(on: bool) -> None:
        shown = session.shown
        cameras.place(name(), _view_of(session), _footing(shown) if on and shown else None)

    def update() -> None:
        actors = session.frame.actors
        subject = subject_of(chosen_camera(session), [each.actor for each in actors.values()])
        following = _footing(actors[subject.name]) if follows() else None
        cameras.place(name(), _present_view(session), following)

    def names() -> list[str]:
        return list(session.document.project.all_cameras)

    saved = form.column(
        form.grid(("Name", form.entry("Camera name", name, rename))),
        form.check("Travels with the actor", follows, follow),
        form.left(
            form.button("Move it to this view", update),
            form.button("Delete camera", lambda: cameras.delete(name())),
        ),
    )
    return form.section(
        "Cameras",
        form.grid(("Camera", form.choice("Cameras", names, name, partial(look_through, session)))),
        form.left(
            form.command("Look through the camera", "Look through it"),
            form.command("Save this view as a camera", "Save this view"),
        ),
        form.shown_if(lambda: isinstance(chosen_camera(session), SavedCamera), saved),
    )


def _present_view(session: Session) -> View:
    return session.close_up.over(session.camera.settled)


def _view_of(session: Session) -> View:
    """The chosen camera's, at this moment."""
    actors = [each.actor for each in session.frame.actors.values()]
    return view_through(chosen_camera(session), actors, session.frame.poses(), session.camera.view)


def _footing(shown: ActorFrame) -> Footing:
    return shown.actor.name, footing(shown.actor.character, shown.pose)
