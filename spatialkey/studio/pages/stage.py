"""The panel's page for the selected prop, or else the chosen actor."""

from functools import partial
from typing import Any, get_args

import numpy as np

from spatialkey.physics.scenery.description import Prop, PropKind
from spatialkey.studio.files import Files
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import MUTED, Form
from spatialkey.studio.widgets.lettering import shortened

_KINDS = "A loose prop can be moved. A walk may step on a low fixed one, and never in a pool."


def stage_page(form: Form, session: Session, files: Files) -> Any:
    return _actor(form, session) if session.prop is None else _prop(form, session, session.prop)


def _actor(form: Form, session: Session) -> Any:
    document, staging, actor = session.document, session.staging, session.document.actor

    def place(**changes: Any) -> None:
        staging.place_actor(**changes)
        document.history.end_gesture()

    drivers = {
        "a scene": actor.scene,
        "clips and transitions": actor.repertoire,
        "a layout": actor.layout,
    }
    heading = form.numbers(
        "Heading", lambda: [document.actor.heading], lambda n: place(heading=n[0])
    )
    return form.section(
        "Actor",
        form.grid(
            ("Name", form.entry("Actor name", lambda: document.actor.name, staging.rename_actor)),
            ("Character", form.cell(form.text(shortened(actor.character.file.name)), 11)),
            (
                "Driven by",
                form.cell(form.text(" and ".join(k for k, v in drivers.items() if v)), 11),
            ),
            form.numbers(
                "Place", lambda: document.actor.place.tolist(), lambda n: place(place=np.array(n))
            ),
            *([] if actor.is_planar else [heading]),
        ),
        form.left(
            form.button(
                "Delete actor", staging.delete_actor, enabled=lambda: document.project.actors[1:]
            )
        ),
    )


def _prop(form: Form, session: Session, name: str) -> Any:
    def prop() -> Prop:
        return next(each for each in session.document.project.scenery.props if each.name == name)

    def change(**changes: Any) -> None:
        session.staging.change_prop(name, **changes)
        session.document.history.end_gesture()
        session.prop = changes.get("name", name)

    def resize(sides: list[float]) -> None:
        size, old = np.resize(sides, 3), prop()
        change(size=size, place=old.place + np.array([0, size[1] - old.size[1], 0]) / 2)

    return form.section(
        "Ball" if prop().is_ball else "Box",
        form.grid(
            ("Name", form.entry("Prop name", lambda: name, lambda text: change(name=text.strip()))),
            form.numbers(
                "Place", lambda: prop().place.tolist(), lambda n: change(place=np.array(n))
            ),
            form.numbers(
                "Size", lambda: prop().size[: 1 if prop().is_ball else 3].tolist(), resize
            ),
            (
                "Kind",
                form.choice(
                    "Kind",
                    lambda: get_args(PropKind),
                    lambda: prop().kind,
                    lambda k: change(kind=k),
                    _KINDS,
                ),
            ),
            form.numbers("Kilograms", lambda: [prop().mass], lambda n: change(mass=n[0])),
        ),
        form.text("Metres, with Y up. In Layout, drag it.", MUTED),
        form.left(form.button("Delete prop", partial(session.staging.delete_prop, name))),
    )
