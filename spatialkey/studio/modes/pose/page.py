"""The panel's page for posing: the draft, pins, clips and morphs."""

from functools import partial
from typing import Any

from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.face.head import head_in
from spatialkey.character.face.looking import eye_place, face_axes
from spatialkey.character.face.movements import face_of
from spatialkey.character.face.namesakes import namesakes_of
from spatialkey.motion.lag import joint_lags
from spatialkey.motion.settings import MOST_LAG
from spatialkey.studio.files import Files
from spatialkey.studio.modes.layout.page import name_entry
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import MUTED, Form
from spatialkey.studio.widgets.lettering import shortened

_MOST_PINS, _FEW_MORPHS = 8, 6
_TIPS = {
    "Lag": "Seconds by which this joint lags behind the blend when it is performed",
    "Neck": "The share of a look that the neck and head take. The eyes do the rest.",
    "Look at a point": "Drag the point in the picture, and the eyes and head follow it",
    "Time": "Scrub to a frame, then Add target",
}


def pose_page(form: Form, session: Session, files: Files) -> Any:
    form.tips = _TIPS
    sections = (section(form, session) for section in (_draft, _look, _pins, _clips, morph_section))
    return form.column(*(section for section in sections if section is not None))


def _draft(form: Form, session: Session) -> Any:
    document = session.document

    def note() -> str:
        if document.state.draft_is_new:
            return "This pose is not in a target yet."
        return "Click a target to edit its pose."

    def joint() -> str:
        return "" if session.joint is None else document.character.joint_names[session.joint]

    def angles() -> list[float]:
        return (
            [0.0] * 3
            if session.joint is None
            else session.posing.angles(session.joint).round(1).tolist()
        )

    def set_angles(degrees: list[float]) -> None:
        if session.joint is not None:
            session.posing.set_angles(session.joint, degrees)

    def lag() -> float:
        lags = joint_lags(document.character, document.actor.physics)
        return 0.0 if session.joint is None else lags[session.joint]

    def set_lag(seconds: float) -> None:
        document.set_physics(lag={**document.actor.physics.lag, joint(): seconds})

    of_the_joint = form.grid(
        ("Joint", form.cell(form.text(lambda: shortened(joint())), 11)),
        form.numbers("Angles", angles, set_angles),
        ("Lag", form.slider("Lag", lambda: (0.0, MOST_LAG), lag, set_lag)),
    )
    return form.section(
        "Pose",
        form.left(form.command("Target", "Add target"), form.command("Update target")),
        form.text(note, MUTED),
        form.grid(("Target", name_entry(form, session))),
        form.shown_if(joint, of_the_joint),
        form.left(form.command("Mirror", "Mirror pose"), form.command("Reset pose")),
    )


def _pins(form: Form, session: Session) -> Any:
    character, pins = session.document.character, session.posing.pins

    def box(joint: int) -> Any:
        name, tip = character.joint_names[joint], "It stays in place while other parts are dragged"
        return form.check(
            name, lambda: joint in pins, lambda _: session.posing.toggle_pin(joint), tip
        )

    ends = sorted(limb.joints[-1] for limb in anatomy_of(character).limbs[:_MOST_PINS])
    own = [joint for joint in ends if joint in session.posing.joints]
    return form.section("Pinned", *map(box, own)) if own else None


def _clips(form: Form, session: Session) -> Any:
    clips = session.posing.clips
    if not clips:
        return None
    name, time = next(iter(clips)), 0.0

    def scrub(new_name: str, new_time: float) -> None:
        nonlocal name, time
        name, time = new_name, min(new_time, clips[new_name].duration)
        session.posing.scrub(name, time)

    def limits() -> tuple[float, float]:
        return 0.0, max(clips[name].duration, 0.01)

    clip = form.choice("Clip", lambda: list(clips), lambda: name, lambda new: scrub(new, time))
    slider = form.slider("Time", limits, lambda: time, lambda new: scrub(name, new))
    return form.section("Grab a frame", form.grid(("Clip", clip), ("Time", slider)))


def _look(form: Form, session: Session) -> Any:
    character, aids = session.document.character, session.pose_aids
    if head_in(character).joint < 0 and not face_of(character).get("lookLeft"):
        return None

    def show(on: bool) -> None:
        world, far = character.skeleton.world(session.pose), 3 * head_in(character).height
        ahead = eye_place(character, world) + far * face_axes(character, world)[2]
        aids.look_at = ahead if on else None

    def set_tension(tension: float) -> None:
        aids.tension = tension
        if aids.look_at is not None:
            session.shaping.look(aids.look_at, tension)

    def looks() -> bool:
        return aids.look_at is not None

    dial = form.slider("Neck", lambda: (0.0, 1.0), lambda: aids.tension, set_tension)
    bones = form.check("Bones", lambda: aids.bones, partial(setattr, aids, "bones"))
    return form.column(
        form.left(bones, form.check("Look at a point", looks, show)),
        form.shown_if(looks, form.grid(("Neck", dial))),
    )


def morph_section(form: Form, session: Session) -> Any:
    posing, aids = session.shaping, session.pose_aids

    def row(name: str, morph: int) -> Any:
        def weight() -> float:
            return float(posing.pose.morphs[morph])

        def is_found() -> bool:
            return all(word in name.casefold() for word in aids.search.casefold().split())

        limits = (min(weight(), 0.0), max(weight(), 1.0))
        write = partial(posing.set_morph, morph)
        slider = form.slider(name, lambda: limits, weight, write, shortened(name, 80))
        title = form.cell(form.text(shortened(name, 19), MUTED), 9.5)
        return form.shown_if(is_found, form.row(title, slider))

    groups = namesakes_of(session.document.character).items()
    rows = [row(name, int(morphs[0])) for name, morphs in groups if morphs[0] in posing.morphs]
    if len(rows) > _FEW_MORPHS:
        rows.insert(0, form.search("Search", aids.search, partial(setattr, aids, "search")))
    else:
        aids.search = ""
    return form.section("Morphs", *rows) if rows else None
