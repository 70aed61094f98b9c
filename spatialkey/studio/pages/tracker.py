"""The panel's page for tracked hands, and the banner that leads a calibration."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from open3d.visualization import gui

from spatialkey.base.bundled import bundled
from spatialkey.live.mapping.controls import KEYBOARD
from spatialkey.studio.files import Files
from spatialkey.studio.pages.local import local_section
from spatialkey.studio.session import Session
from spatialkey.studio.show import calibrating
from spatialkey.studio.show.show import Show
from spatialkey.studio.widgets.form import ALERT, MUTED, PANEL, Form
from spatialkey.studio.widgets.lettering import shortened
from spatialkey.tracking.calibration.file import save_calibration
from spatialkey.tracking.profile import BUTTON_ACTIONS

_FROM_FILE, _MOUSE, _FIRST = "From a file...", "the mouse", "first to turn up"
_COMMON = ("webcam", "microphone", "gamepad", "midi", "livelink", "phone", "osc")
_ADD, _MOST_HEARD = "Add an input", 4
_UNCALIBRATED = "None yet. Sweep reach is the quickest.", "None is needed: it fits itself."
_TIPS = {
    "Address": "Where the tracker sends to: 127.0.0.1 hears this computer alone, 0.0.0.0 the whole"
    " network.\nFor VRPN, the server.",
    "Button": "clutch: move the hand without the cursor (C)\ndrop: add a target at the hand (T)"
    "\ngrab: pull the nearest body part (B)",
    "Add an input": "Any number may be connected at once",
    "Remove this": "Take this input out of the show",
    "Device": "Part of its name, a camera's number, or a video or sound file in its place",
    "Panic": "Ease to rest, or resume (P)",
    "Bind by moving": "Move each hand in turn",
    "Save profile...": "With these hands, for the command line",
    "Touch corners": "Fit the tracker to the display volume",
    "Sweep reach": "Fit each hand's comfortable reach to its space",
    "Load...": "Open a calibration",
    "Save...": "Save the calibration",
}


def tracker_page(form: Form, session: Session, files: Files) -> Any:
    form.tips = _TIPS
    show = session.show

    def state() -> str:
        if not (snapshot := show.snapshot):
            return "Starting..." if show.connected else "Not connected"
        count = len(snapshot.readings.keys() - {KEYBOARD})
        return f"{count} device{'s' * (count > 1)}" if count else "Nothing heard yet"

    connect = form.button("Connect", files.connect, lit=lambda: show.connected)
    form.watch(
        lambda: "Disconnect" if show.connected else "Connect", partial(setattr, connect, "text")
    )
    panic = form.button(
        "Panic",
        show.toggle_panic,
        enabled=lambda: show.snapshot,
        lit=lambda: show.panicked,
        light=ALERT,
    )
    form.watch(lambda: "Resume" if show.panicked else "Panic", partial(setattr, panic, "text"))
    top = form.section(
        "Tracker",
        form.left(connect, panic, form.cell(form.text(state, MUTED), 8)),
        _tracker(form, show, files),
    )
    return form.column(top, _hands(form, show, files), _calibration(form, show, files))


def _tracker(form: Form, show: Show, files: Files) -> Any:
    names, inputs = list(dict.fromkeys([*_COMMON, *bundled("trackers")])), show.inputs

    def choosing(use: Callable[[str | Path], None], current: Callable[[], str]) -> Any:
        def choose(name: str) -> None:
            if name == _FROM_FILE:
                files.choose_input("Open a tracker profile", (".toml",), use)
            elif name != current():
                use(name)

        def options() -> list[str]:
            return [*[current()] * (current() not in names), *names, _FROM_FILE]

        return options, current, choose

    def heard() -> str:
        readings = show.snapshot.readings if show.snapshot else {}
        lines = [
            f"{shortened(name, 16)}: {', '.join(each.sends)}"
            + f", {each.rate:.0f} Hz" * bool(each.rate)
            for name, each in readings.items()
            if each.sends and name != KEYBOARD and name not in show.bound().values()
        ]
        return "\n".join(
            lines[:_MOST_HEARD]
            + [f"and {len(lines) - _MOST_HEARD} more"] * (len(lines) > _MOST_HEARD)
        )

    which = form.choice(
        "Input",
        lambda: inputs.titles,
        lambda: inputs.titles[inputs.at],
        lambda title: setattr(inputs, "at", inputs.titles.index(title)),
    )
    profile = form.choice("Profile", *choosing(show.choose_profile, lambda: show.profile.name))
    form.watch(
        lambda: shortened(show.profile.description, 200), partial(setattr, profile, "tooltip")
    )
    address = form.entry("Address", lambda: str(show.address), show.set_address)
    device = form.entry("Device", lambda: inputs.chosen.device or "", show.set_address, "the usual")
    add = form.choice(_ADD, *choosing(show.add_tracker, lambda: _ADD))
    remove = form.button("Remove this", show.remove_tracker, enabled=lambda: inputs.titles[1:])
    return form.column(
        form.shown_if(lambda: inputs.titles[1:], form.grid(("Input", which))),
        form.grid(("Profile", profile)),
        form.shown_if(lambda: not show.profile.is_local, form.grid(("Address", address))),
        form.shown_if(lambda: show.profile.is_local, form.grid(("Device", device))),
        form.row(add, remove),
        local_section(form, show, files),
        form.shown_if(heard, form.text(heard, MUTED)),
    )


def _hands(form: Form, show: Show, files: Files) -> Any:
    def device(space: str) -> tuple[str, Any]:
        def current() -> str:
            hand = show.reports.get(space)
            waits = hand.state == "waiting" if hand else not show.chosen()
            otherwise = show.playbook.played.get(space, _FIRST if waits else _MOUSE)
            return show.bound().get(space, otherwise)

        def options() -> list[str]:
            readings = show.snapshot.readings if show.snapshot else {}
            heard = [name for name, each in readings.items() if "position" in each.sends]
            return list(dict.fromkeys([*heard, current(), _MOUSE]))

        def choose(name: str) -> None:
            if name not in (_FIRST, show.playbook.played.get(space)):
                show.choose_device(space, None if name == _MOUSE else name)

        return space, form.choice(f"Hand {space}", options, current, choose, "What drives it")

    button = form.choice("Button", lambda: BUTTON_ACTIONS, lambda: show.button, show.set_button)
    save = partial(
        files.choose_output, "Save the profile", "my-tracker.toml", (".toml",), show.save_profile
    )
    bind = partial(calibrating.lead, show, calibrating.binding)
    return form.section(
        "Hands",
        form.grid(*map(device, show.handles), ("Button", button)),
        form.left(
            form.button("Bind by moving", bind, enabled=lambda: show.snapshot),
            form.button("Save profile...", save),
        ),
    )


def _calibration(form: Form, show: Show, files: Files) -> Any:
    def write(path: Path) -> None:
        if show.calibration:
            save_calibration(path, show.calibration)
            show.say(f"Saved {path}.")

    def note() -> str:
        return (
            show.calibration_note if show.calibration else _UNCALIBRATED[show.profile.fit != "none"]
        )

    load = partial(files.choose_input, "Open a calibration", (".json",), show.load_calibration)
    save = partial(
        files.choose_output, "Save the calibration", "calibration.json", (".json",), write
    )
    lead = partial(calibrating.lead, show)
    tracked, calibrated = (lambda: show.snapshot and show.bound()), (lambda: show.calibration)
    return form.section(
        "Calibration",
        form.left(
            form.button("Touch corners", partial(lead, calibrating.touching), enabled=tracked),
            form.button("Sweep reach", partial(lead, calibrating.sweeping), enabled=tracked),
        ),
        form.left(
            form.button("Load...", load),
            form.button("Save...", save, enabled=calibrated),
            form.button("Clear", partial(show.calibrate, None), enabled=calibrated),
        ),
        form.text(note, MUTED),
    )


def guide_banner(form: Form, current: Callable[[], Show], font: int) -> Any:
    """In large letters, for someone who stands away from the screen."""
    bar = gui.ProgressBar()

    def read(name: str, default: object) -> Any:
        return getattr(current().guides.guide, name, default)

    def cancel_all() -> None:
        current().guides.cancel()
        current().playbook.cancel()

    prompt = form.text(lambda: current().prompt)
    prompt.font_id = font
    cancel = form.button("Cancel", cancel_all)
    form.shown_if(lambda: current().guides.guide, bar)
    box = form.column(prompt, bar, form.row(None, cancel), margin=0.7)
    box.background_color = PANEL
    form.watch(lambda: round(read("progress", 0.0), 2), partial(setattr, bar, "value"))
    # It would cover the targets that teaching asks for.
    form.watch(
        lambda: bool(current().prompt and not current().playbook.teaching),
        partial(setattr, box, "visible"),
    )
    return box
