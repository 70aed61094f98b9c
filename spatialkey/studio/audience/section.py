"""The Output page's section for the audience's picture."""

from dataclasses import replace
from functools import partial
from typing import Any

from spatialkey.studio.audience.commands import TOGGLE
from spatialkey.studio.audience.settings import parse_key
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import Form
from spatialkey.studio.widgets.screens import screens

_WINDOW, _LOOK_AGAIN = "A window", "Look for screens"
TIPS = {
    "Audience's screen": "Screens are counted from the left. A recorder can capture a window.",
    "Audience's camera": "It follows smoothly. Save a view below to add a camera.",
    "Audience's background": "stage, or a key colour such as green or #00b140",
}


def audience_section(form: Form, session: Session) -> Any:
    show, audience = session.show, session.show.audience
    places: dict[str, int | None] = {}

    def look_for_screens() -> None:
        places.clear()
        places[_WINDOW] = None
        places.update({f"Screen {n}, {s.width}x{s.height}": n for n, s in enumerate(screens(), 1)})
        if (chosen := audience.settings.screen) not in places.values():
            places[f"Screen {chosen}, absent"] = chosen

    def choose_place(name: str) -> None:
        if name in places:
            audience.settings = replace(audience.settings, screen=places[name])
        look_for_screens()

    def set_background(text: str) -> None:
        audience.settings = replace(audience.settings, key=parse_key(text.strip() or "stage"))

    look_for_screens()
    screen = form.choice(
        "Audience's screen",
        lambda: [*places, _LOOK_AGAIN],
        lambda: next((name for name, n in places.items() if n == audience.settings.screen), None),
        choose_place,
    )
    camera = form.choice(
        "Audience's camera",
        lambda: list(session.document.project.all_cameras),
        lambda: show.camera,
        partial(setattr, show, "camera"),
    )
    background = form.entry(
        "Audience's background", lambda: audience.settings.background, set_background
    )
    return form.section(
        "The audience's picture",
        form.grid(("Show it on", screen), ("Through", camera), ("Background", background)),
        form.left(form.command(TOGGLE, "Show it")),
    )
