"""The panel's section for the selected layer."""

from typing import Any, get_args

from spatialkey.motion.layers.cursor import MOST_ANTICIPATION, MOST_SMOOTHING
from spatialkey.motion.layers.fading import LONGEST_FADE, SHORTEST_FADE
from spatialkey.motion.layers.flight import FlightLayer, Spin
from spatialkey.motion.layers.pin import PinLayer
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import Form

# By title: the layer's field, its range, and a tip. A layer shows those that it has.
_DIALS = {
    "Smooth": ("smoothing", 0.0, MOST_SMOOTHING, "Seconds over which the layer's path is blurred"),
    "Anticipation": (
        "anticipation",
        0.0,
        MOST_ANTICIPATION,
        "Wind-up before fast moves, and overshoot after",
    ),
    "Fade": ("fade", SHORTEST_FADE, LONGEST_FADE, "Seconds in which it fades in, and out"),
    "Swing": ("swing", 0.0, 1.0, "How much the walk swings the arms and the chest"),
}
_NO_PROP = "a fixed point"


def layer_section(form: Form, session: Session) -> Any:
    takes = session.takes

    def change(**changes: Any) -> None:
        takes.change_layer(takes.require_layer(), **changes)

    def dial(title: str, field: str, low: float, high: float, tip: str) -> Any:
        slider = form.slider(
            title,
            lambda: (low, high),
            lambda: getattr(takes.selected_layer, field, low),
            lambda value: change(**{field: value}),
            tip,
        )
        return form.shown_if(
            lambda: hasattr(takes.selected_layer, field), form.grid((title, slider))
        )

    def attach(prop: str) -> None:
        session.pinning.attach(
            takes.require_layer(), None if prop == _NO_PROP else prop, session.frame
        )

    prop = form.choice(
        "Pinned to",
        lambda: [_NO_PROP, *(p.name for p in session.frame.scenery.props if p.kind == "loose")],
        lambda: getattr(takes.selected_layer, "prop", None),
        attach,
    )
    name = form.entry(
        "Layer name", lambda: (takes.layer_key or ("", ""))[1], lambda new: change(name=new)
    )
    return form.section(
        "Layer",
        form.grid(("Name", name)),
        *(dial(title, *rest) for title, rest in _DIALS.items()),
        _flight(form, session),
        form.shown_if(
            lambda: isinstance(takes.selected_layer, PinLayer), form.grid(("Pinned to", prop))
        ),
    )


def _flight(form: Form, session: Session) -> Any:
    takes, edits = session.takes, session.body_edits

    def flight() -> FlightLayer | None:
        return layer if isinstance(layer := takes.selected_layer, FlightLayer) else None

    def change(**changes: Any) -> None:
        takes.change_layer(takes.require_layer(), **changes)

    def heighten(metres: float) -> None:
        edits.set_height(takes.require_layer(), metres)
        session.frame_all()

    height = form.numbers(
        "Height",
        lambda: [round(edits.height(takes.require_layer()), 2) if flight() else 0],
        lambda new: heighten(new[0]),
    )
    turns = form.numbers(
        "Turns",
        lambda: [getattr(flight(), "turns", 0)],
        lambda new: change(turns=int(new[0]) if new[0] == int(new[0]) else new[0]),
    )
    spin = form.choice(
        "Spin",
        lambda: get_args(Spin),
        lambda: getattr(flight(), "spin", None),
        lambda new: change(spin=new),
    )
    return form.shown_if(flight, form.grid(height, turns, ("Spin", spin)))
