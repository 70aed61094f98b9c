"""The panel's page for building a shot in layers."""

from functools import partial
from pathlib import Path
from typing import Any

from spatialkey.formats import sound_file
from spatialkey.motion.layer import MOST_SMOOTHING
from spatialkey.motion.settings import MODES, MOST_LAG
from spatialkey.studio.files import Files
from spatialkey.studio.form import ALERT, MUTED, Form
from spatialkey.studio.session import Session

_SPEEDS = {"full": 1.0, "three quarters": 0.75, "half": 0.5, "a quarter": 0.25}
_COUNT_INS = {"none": 0.0, "1 second": 1.0, "2 seconds": 2.0, "3 seconds": 3.0}


def shot_page(form: Form, session: Session, files: Files) -> Any:
    return form.column(
        _transport(form, session), _take(form, session, files), _layer(form, session)
    )


def _transport(form: Form, session: Session) -> Any:
    shot = session.shot

    def setting(title: str, field: str, values: dict[str, float], tip: str) -> tuple[str, Any]:
        return form.setting(title, shot, field, values, tip, enabled=lambda: not shot.running)

    def note() -> str:
        if shot.speaker.problem and shot.take.sound:
            return f"Silent: {shot.speaker.problem}."
        return (
            "Record punches in over the range." if shot.range else "Record starts at the playhead."
        )

    return form.section(
        "Timeline",
        form.row(
            form.button(
                "Record",
                session.toggle_recording,
                "Record the chosen space as a layer (R)",
                lit=lambda: shot.recording,
                light=ALERT,
            ),
            form.button(
                "Play",
                session.toggle_playing,
                "Play or stop (Space)",
                lit=lambda: shot.running and not shot.recording,
            ),
            form.button(
                "Loop",
                session.toggle_loop,
                "Play the range over and over (L)",
                lit=lambda: shot.loop,
            ),
            None,
        ),
        form.text(note, MUTED),
        form.grid(
            setting("Speed", "speed", _SPEEDS, "Perform slowly what will play at full speed"),
            setting(
                "Count-in", "count_in", _COUNT_INS, "The earlier layers lead up to the recording"
            ),
        ),
    )


def _layer(form: Form, session: Session) -> Any:
    layers = session.layers

    def name() -> str:
        return layers.layer.name if layers.layer else ""

    smoothing = form.slider(
        "Smooth",
        lambda: (0.0, MOST_SMOOTHING),
        lambda: layers.layer.smoothing if layers.layer else 0.0,
        lambda seconds: layers.change(name(), smoothing=seconds),
        "Seconds over which the layer's path is blurred",
        enabled=name,
    )
    rename = form.entry(
        "Layer name", name, lambda new: layers.change(name(), name=new), enabled=name
    )
    return form.section(
        "Layer",
        form.grid(("Name", rename), ("Smooth", smoothing)),
        form.row(
            form.button(
                "Delete layer",
                layers.delete_selected,
                "Remove it from the take (Delete)",
                enabled=name,
            ),
            None,
        ),
    )


def _take(form: Form, session: Session, files: Files) -> Any:
    shot, layers, document = session.shot, session.layers, session.document

    def exists() -> bool:
        return layers.take is not None

    def set_sound(file: Path | None) -> None:
        session.stop()
        layers.set_sound(shot.take, file)

    def new_take() -> None:
        session.stop()
        layers.put("new take", shot.blank())
        shot.playhead, shot.range = 0.0, None

    lag = form.slider(
        "Follow",
        lambda: (0.0, MOST_LAG),
        lambda: shot.take.physics.follow_through,
        lambda seconds: layers.set_physics(follow_through=seconds),
        "Follow-through: seconds by which hands, head and tail lag behind",
        enabled=exists,
    )
    physics = form.choice(
        "Physics",
        lambda: MODES,
        lambda: shot.take.physics.mode,
        lambda mode: layers.set_physics(mode=mode),
        enabled=lambda: exists() and not session.physics_problem,
    )
    takes = form.choice(
        "Take",
        lambda: document.project.take_names,
        lambda: shot.take.name,
        session.choose_take,
        enabled=exists,
    )
    choose_sound = partial(files.choose_input, "Choose a sound", sound_file.SUFFIXES, set_sound)
    return form.section(
        "Take",
        form.row(
            form.button(
                "Sound...", choose_sound, "A WAV, FLAC, MP3 or Ogg file to perform against"
            ),
            form.button("No sound", partial(set_sound, None), enabled=lambda: shot.take.sound),
            form.button("New take", new_take, "Start another, with no layers"),
            None,
        ),
        form.grid(("Take", takes), ("Physics", physics), ("Follow", lag)),
        form.row(
            form.button(
                "Export...", files.export, "Write the take to a file (Ctrl+E)", enabled=exists
            ),
            None,
        ),
    )
