"""The keys, and the help that lists them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from open3d.visualization import gui

from spatialkey.control.layout import FRONT
from spatialkey.studio.files import Files
from spatialkey.studio.form import MUTED, PANEL, Action, Form
from spatialkey.studio.session import Session

_K = gui.KeyName
_MODIFIERS = {
    _K.LEFT_CONTROL: "Ctrl",
    _K.RIGHT_CONTROL: "Ctrl",
    _K.META: "Ctrl",
    _K.LEFT_SHIFT: "Shift",
    _K.RIGHT_SHIFT: "Shift",
}
_NAMES = {
    _K.SPACE: "Space",
    _K.DELETE: "Delete",
    _K.BACKSPACE: "Delete",
    _K.ENTER: "Enter",
    _K.HOME: "Home",
    _K.PAGE_UP: "Page Up",
    _K.PAGE_DOWN: "Page Down",
    _K.ESCAPE: "Esc",
    _K.F1: "H",
    _K.SLASH: "H",
    _K.LEFT: "Left",
    _K.RIGHT: "Right",
    _K.UP: "Up",
    _K.DOWN: "Down",
}

VIEW_MOUSE = (
    ("Right-drag", "Orbit (or Alt+drag)"),
    ("Middle-drag", "Pan (or Shift+right-drag)"),
    ("Wheel", "Zoom"),
)
_MOUSE = {
    "Perform": (
        ("Drag", "Move the cursor"),
        ("Ctrl+drag", "Pull a body part"),
        ("Shift+wheel", "Change the cursor's depth"),
        ("Hover", "See a target's pose"),
    ),
    "Pose": (
        ("Drag", "Move a body part"),
        ("Ctrl+drag", "Rotate one joint"),
        ("Ctrl+Shift+drag", "Twist one joint"),
        ("Double-click", "Pin a hand or foot"),
        ("Click a target", "Edit its pose"),
    ),
    "Layout": (
        ("Drag", "Move targets, or box-select"),
        ("Shift+click", "Add to the selection"),
        ("Double-click", "Select a group"),
        ("Drag a handle", "Turn or scale"),
        ("Shift+wheel", "Change their depth"),
    ),
    "Shot": (
        ("Drag the timeline", "Scrub"),
        ("Shift+drag", "Mark a range"),
        ("Ctrl+drag", "Slide the sound"),
    ),
    "Live": (("Drag", "Move a space that has no hand"),),
    "Motion": (
        ("Drag a curve", "Pick a frame"),
        ("Drag the body", "Pose the variation"),
    ),
    "View": VIEW_MOUSE,
    "Everywhere": (("1 to 6", "Choose the mode"),),
}


@dataclass(frozen=True)
class Binding:
    """A key of the Pose, Layout, Shot or Motion section works in that mode alone."""

    section: str
    key: str
    does: str
    action: Action


def bindings(session: Session, files: Files, toggle_help: Action, close: Action) -> list[Binding]:
    targets, live = session.targets, session.live
    table: dict[str, list[tuple[str, str, Action]]] = {
        "Perform": [
            ("R", "Record, or stop", session.toggle_recording),
            ("Space", "Play, or stop", session.toggle_playing),
            ("L", "Loop", session.toggle_loop),
            ("K", "Go limp, or recover", session.toggle_ragdoll),
            ("Ctrl+E", "Export the take", files.export),
        ],
        "Pose": [
            ("A", "Add the pose as a target", session.add_target),
            ("U", "Update the selected target", session.update_target),
            ("M", "Mirror the pose", session.posing.mirror),
        ],
        "Layout": [
            ("G", "Arrange for this view", session.arranger.start),
            ("Shift+G", "Spread out evenly", lambda: session.arranger.start(even=True)),
            ("Ctrl+A", "Select all", lambda: targets.select(session.document.space.names)),
            ("D", "Duplicate", lambda: targets.duplicate(session.view.axes)),
            ("M", "Add mirror images", lambda: targets.mirror(session.view.axes)),
            ("Delete", "Delete", targets.delete),
        ],
        "Shot": [
            ("Home", "Go to the start", lambda: session.shot.seek(0)),
            ("Delete", "Delete the layer", session.layers.delete_selected),
        ],
        "Live": [
            ("C", "Clutch, while held", lambda: live.key("clutch", True)),
            ("C up", "", lambda: live.key("clutch", False)),
            ("B", "Grab a body part, while held", lambda: live.key("grab", True)),
            ("B up", "", lambda: live.key("grab", False)),
            ("T", "Drop a target at the hand", lambda: live.key("drop", True)),
            ("P", "Panic, or resume", live.toggle_panic),
            ("Page Down", "Next layout of the show", lambda: live.step_through_show(1)),
            ("Page Up", "", lambda: live.step_through_show(-1)),
        ],
        "Motion": [
            ("A", "Add a variation here", session.motion.add_variation),
            ("Delete", "Delete the variation", session.motion.motions.delete_variation),
        ],
        "View": [
            ("F", "Frame everything", session.camera.look),
            ("0", "Look from the front", lambda: session.camera.look(FRONT)),
            ("V", "Show it in a volumetric display", session.dome.toggle),
        ],
        "Everywhere": [
            ("1", "", lambda: session.set_mode("perform")),
            ("2", "", lambda: session.set_mode("pose")),
            ("3", "", lambda: session.set_mode("layout")),
            ("4", "", lambda: session.set_mode("shot")),
            ("5", "", lambda: session.set_mode("live")),
            ("6", "", lambda: session.set_mode("motion")),
            ("N", "Next space", session.next_space),
            ("Ctrl+Z", "Undo", session.undo),
            ("Ctrl+Shift+Z", "Redo", session.redo),
            ("Ctrl+Y", "", session.redo),
            ("Ctrl+O", "Open", files.open),
            ("Ctrl+S", "Save", files.save),
            ("Ctrl+Shift+S", "Save as", files.save_as),
            ("Ctrl+Q", "Quit", close),
            ("H", "Show or hide this help", toggle_help),
            ("Shift+H", "", toggle_help),
        ],
    }
    return [Binding(section, *row) for section, rows in table.items() for row in rows]


def find(bound: list[Binding], key: str, mode: str) -> Action | None:
    usable = (
        b
        for b in bound
        if b.section not in ("Pose", "Layout", "Shot", "Motion") or b.section == mode.title()
    )
    return next((binding.action for binding in usable if binding.key == key), None)


class Keyboard:
    """Turns key events, which carry no modifiers, into names such as "Ctrl+Z" and "C up".

    Attributes:
        escaped: set whenever Esc goes down or up.
    """

    def __init__(self, pressed: Callable[[str], None]) -> None:
        self._pressed = pressed
        self._held: set[str] = set()
        self.escaped = False

    def forget_modifiers(self) -> None:
        """Their release goes unseen while a dialog or a text field has the keyboard."""
        self._held.clear()

    def on_key(self, event: Any) -> bool:
        down = event.type == gui.KeyEvent.DOWN
        self.escaped |= event.key == int(_K.ESCAPE)
        modifier = next((name for key, name in _MODIFIERS.items() if int(key) == event.key), None)
        if modifier:
            (self._held.add if down else self._held.discard)(modifier)
            return True
        plain = chr(event.key).upper() if 32 < event.key < 127 else ""
        name = next((name for key, name in _NAMES.items() if int(key) == event.key), plain)
        if down and not event.is_repeat:
            self._pressed("+".join([*sorted(self._held), name]))
        elif name and not down:
            self._pressed(f"{name} up")
        return True


def help_overlay(form: Form, bound: list[Binding]) -> Any:
    def rows(title: str) -> list[tuple[str, str]]:
        return [*_MOUSE[title], *((b.key, b.does) for b in bound if b.section == title and b.does)]

    columns = (("Perform", "Shot", "Live"), ("Pose", "Layout"), ("Motion", "View", "Everywhere"))
    return help_sheet(form, *({title: rows(title) for title in titles} for titles in columns))


def help_sheet(form: Form, *columns: Mapping[str, Sequence[tuple[str, str]]]) -> Any:
    """Each column has titles, and under each the keys and what they do. It starts hidden."""

    def section(title: str, rows: Sequence[tuple[str, str]]) -> Any:
        grid = gui.VGrid(2, 0)
        for key, does in rows:
            grid.add_child(form.text(f"{key}    "))
            grid.add_child(form.text(does, MUTED))
        return form.section(title, grid)

    parts = (form.column(*(section(*pair) for pair in c.items()), margin=0.4) for c in columns)
    overlay = form.column(form.row(*parts), margin=0.3)
    overlay.background_color = gui.Color(PANEL.red, PANEL.green, PANEL.blue, 0.96)
    overlay.visible = False
    return overlay
