"""The panel's section for the selected layer."""

from typing import Any

from spatialkey.motion.layers.cursor import MOST_SMOOTHING, CursorLayer
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import Form


def layer_section(form: Form, session: Session) -> Any:
    takes = session.takes

    def change(**changes: Any) -> None:
        if key := takes.layer_key:
            takes.change_layer(key, **changes)

    def smoothing() -> float | None:
        layer = takes.layers[key] if (key := takes.layer_key) else None
        return layer.smoothing if isinstance(layer, CursorLayer) else None

    smooth = form.slider(
        "Smooth",
        lambda: (0.0, MOST_SMOOTHING),
        lambda: smoothing() or 0.0,
        lambda seconds: change(smoothing=seconds),
    )
    name = form.entry(
        "Layer name", lambda: (takes.layer_key or ("", ""))[1], lambda new: change(name=new)
    )
    return form.section(
        "Layer",
        form.grid(("Name", name)),
        form.shown_if(lambda: smoothing() is not None, form.grid(("Smooth", smooth))),
    )
