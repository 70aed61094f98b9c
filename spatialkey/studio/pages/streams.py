"""Where VMC and OSC go, and what they carry."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.numbers import parse_number
from spatialkey.live.avatar import with_avatar
from spatialkey.studio.files import Files
from spatialkey.studio.show.show import Show
from spatialkey.studio.widgets.form import Form
from spatialkey.tracking.streams.output import usual_rate

_OWN, _OPEN = "This character", "Another avatar..."
TIPS = {
    "VMC": "One receiver, or several with commas",
    "Rate": "Frames a second, from 1 to 120",
    "Receiver's avatar": "The model that VMC's receivers show. The stream is fitted to it.",
    "Travel on the root": "Otherwise the hips carry travel and crouches",
    "Normalised bones": "A VRM 1's bones as turns from its T-pose, as VMC4B needs",
}


def streams_section(form: Form, show: Show, files: Files) -> Any:
    def change(**changes: Any) -> None:
        show.streams = replace(show.streams, **changes)

    def receivers(kind: str, example: str) -> tuple[str, Any]:
        def read() -> str:
            return ", ".join(map(str, getattr(show.streams, kind.lower())))

        return f"{kind} to", form.entry(kind, read, partial(show.set_stream, kind), example)

    def names() -> tuple[str, ...]:
        return show.document.project.actor_names

    def avatar_name() -> str:
        return show.streams.avatar_file.name if show.streams.avatar_file else _OWN

    def open_avatar(path: Path) -> None:
        show.streams = with_avatar(replace(show.streams, avatar_file=path, avatar=None))

    def choose_avatar(name: str) -> None:
        if name == _OPEN:
            files.choose_input(
                "The receiver's avatar", (".vrm", ".glb", ".gltf", ".fbx"), open_avatar
            )
        elif name == _OWN:
            change(avatar_file=None, avatar=None)

    rate = form.entry(
        "Rate",
        lambda: f"{show.streams.rate or usual_rate(show.document.character):g}",
        lambda text: change(rate=parse_number(text) if text.strip() else None),
    )
    actor = form.choice(
        "Streamed actor", names, lambda: show.streams.actor, lambda name: change(actor=name)
    )
    avatar = form.choice(
        "Receiver's avatar",
        lambda: list(dict.fromkeys([_OWN, avatar_name(), _OPEN])),
        avatar_name,
        choose_avatar,
    )
    of_vmc = form.column(
        form.grid(("It shows", avatar)),
        form.check(
            "Travel on the root", lambda: show.streams.on_root, lambda on: change(on_root=on)
        ),
        form.check(
            "Normalised bones",
            lambda: show.streams.normalised,
            lambda on: change(normalised=on, avatar=None),
        ),
    )
    return form.section(
        "Streams",
        form.grid(receivers("VMC", "try 127.0.0.1:39539")),
        form.shown_if(lambda: show.streams.vmc, of_vmc),
        form.grid(receivers("OSC", "HOST:PORT")),
        form.shown_if(lambda: show.streams.has_receivers, form.grid(("Rate", rate))),
        form.shown_if(lambda: names()[1:], form.grid(("Actor", actor))),
        form.check("Send them", lambda: show.streaming, partial(setattr, show, "streaming")),
    )


def read_avatar(show: Show) -> None:
    """One that was remembered is read when it is first needed, or else forgotten."""
    if show.streaming and show.streams.vmc:
        try:
            show.streams = with_avatar(show.streams)
        except SpatialkeyError:
            show.streams = replace(show.streams, avatar_file=None)
            raise
