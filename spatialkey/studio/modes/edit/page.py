"""The panel's page for editing a take."""

from typing import Any

from spatialkey.studio.files import Files
from spatialkey.studio.modes.edit.layer import layer_section
from spatialkey.studio.modes.pose.page import morph_section
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import Form

_GHOST_FRAMES = {f"{n} frame{'s' * (n > 1)} away": n for n in (1, 2, 3, 4, 6, 12)}


def edit_page(form: Form, session: Session, files: Files) -> Any:
    aids, blended = session.edit_aids, session.document.actor.only_blends
    words = ("Split", "Repeat", "Copy", "Paste")
    layer = form.column(
        layer_section(form, session),
        form.left(*(form.command(f"{word} layer", word) for word in words)),
    )
    seconds = form.numbers(
        "Seconds", lambda: [aids.loop_seconds], lambda new: setattr(aids, "loop_seconds", new[0])
    )[1]
    loop = form.section(
        "Loop",
        form.row(
            form.command("Close the loop", "Close"),
            form.command("Find a loop", "Find one of"),
            seconds,
            form.text("s"),
        ),
    )
    sections = [form.shown_if(lambda: session.takes.layer_key, layer), loop]
    if blended:
        body = form.left(
            form.command("Make a flight", "Flight"),
            form.command("Go round props", "Go round"),
            form.command("Carry a prop", "Carry"),
        )
        adding = form.left(
            form.command("Walk a floor path", "Floor path"),
            form.command("Walk to a goal", "Goal"),
            form.command("Walk a clip...", "Clip..."),
            form.command("Pin hand or foot", "Pin"),
        )
        _, apart = form.setting("Ghost frames", aids, "ghost_frames", _GHOST_FRAMES)
        sections.insert(1, form.section("Walk, pin and fly", adding, body))
        sections.append(form.section("Step by frames", form.row(form.command("Ghosts"), apart)))
        sections += filter(None, [morph_section(form, session)])
    return form.column(*sections)
