"""The panel's page for performing: takes and physics."""

from typing import Any

from spatialkey.studio.files import Files
from spatialkey.studio.modes.edit.layer import layer_section
from spatialkey.studio.modes.perform.body import body_sections
from spatialkey.studio.modes.perform.keys import scene_section, trigger_section
from spatialkey.studio.modes.perform.lip_sync import words_row
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import MUTED, Form

_COUNT_INS = {"none": 0.0, "1 second": 1.0, "2 seconds": 2.0, "3 seconds": 3.0}
_TIPS = {
    "Count-in": "The earlier layers and the sound lead up to a recording",
    "Words": "What is said in the sound. Lip sync is better with them.",
    "Smooth": "Seconds over which the layer's path is blurred",
    "Parts": "What is simulated. A joint that you click in Pose is offered too.",
}


def perform_page(form: Form, session: Session, files: Files) -> Any:
    form.tips = _TIPS
    actor = session.document.actor
    return form.column(
        *([scene_section(form, session)] if actor.scene else []),
        *([trigger_section(form, session)] if actor.repertoire else []),
        _take(form, session, files),
        form.shown_if(lambda: session.takes.layer_key, layer_section(form, session)),
        *([] if actor.behaviour else body_sections(form, session)),
    )


def _take(form: Form, session: Session, files: Files) -> Any:
    document, deck, takes = session.document, session.deck, session.takes

    def name() -> str:
        return document.take.name if document.take else ""

    def sound() -> str:
        track = document.take and document.take.sound
        return f"Silent: {deck.speaker.problem}." if track and deck.speaker.problem else ""

    def count_in() -> str | None:
        return next((k for k, value in _COUNT_INS.items() if value == deck.options.count_in), None)

    entry = form.entry("Take name", name, takes.rename, "none yet", enabled=name)
    choice = form.choice(
        "Count-in", lambda: list(_COUNT_INS), count_in, lambda k: deck.set(count_in=_COUNT_INS[k])
    )
    return form.section(
        "Take",
        form.grid(
            ("Name", form.row(entry, form.command("Delete take", "Delete"))),
            ("Count-in", choice),
        ),
        words_row(form, session, files),
        form.left(
            form.command("Sound..."),
            form.command("Lip sync"),
            form.command("Export take...", "Export..."),
        ),
        form.shown_if(sound, form.text(sound, MUTED)),
    )
