"""The menu bar, the keys of its commands, and the help that lists the rest."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from open3d.visualization import gui

from spatialkey.studio.commands import Menus
from spatialkey.studio.widgets import theme
from spatialkey.studio.widgets.command import Action, MenuCommand
from spatialkey.studio.widgets.desktop import with_own_keys
from spatialkey.studio.widgets.form import MUTED, Form, colour
from spatialkey.studio.widgets.lettering import toolkit_width

_GESTURES = (
    {
        "Perform": (
            ("Drag", "Move the cursor, or a scene's mouse"),
            ("Ctrl+drag", "Pull a body part; tug a prop"),
            ("Shift+wheel", "Change the cursor's depth"),
            ("Hover", "See a target's pose"),
            ("W A S D", "Steer an actor that plays clips"),
            ("C, B (held)", "Clutch; grab with a tracked hand"),
        ),
        "Timeline": (
            ("R, Space", "Record a layer; play"),
            ("Drag", "Scrub"),
            ("Shift+drag", "Mark a range"),
            ("Ctrl+drag", "Slide the sound"),
        ),
        "View": (
            ("Right-drag", "Orbit (or Alt+drag)"),
            ("Middle-drag", "Pan (or Shift+Alt+drag)"),
            ("Wheel", "Zoom"),
        ),
    },
    {
        "Pose": (
            ("Drag", "Move a body part"),
            ("Ctrl+drag", "Rotate a joint; with Shift, twist it"),
            ("Shift+drag", "On a face: trace a line, then redraw it"),
            ("Double-click", "Pin a hand or foot"),
            ("Click a target", "Edit its pose"),
            ("A", "Add a target, and type its name"),
        ),
        "Layout": (
            ("Drag", "Move targets, props and actors"),
            ("Shift+click", "Add to the selection"),
            ("Double-click", "Select a group"),
            ("Drag a handle", "Turn or scale"),
            ("Shift+wheel", "Change their depth"),
        ),
        "Motion": (("Drag a curve", "Pick a frame"), ("Drag the body", "Pose the variation")),
        "Edit": (
            ("Drag", "Reshape the path, or correct the pose"),
            ("Double-click", "Pin a hand or foot for a range"),
        ),
    },
)


class MenuBar:
    """The toolkit's is built once, and then serves each session's commands in turn."""

    def __init__(self, window: Any, later: Callable[[Action], None], menus: Menus) -> None:
        self._bar, self._shown = gui.Menu(), dict[int, tuple[bool, bool]]()
        self.attach(menus)
        for title, commands in menus.items():
            menu = gui.Menu()
            widest = max(toolkit_width(each.title) for each in commands if each)
            for command in commands:
                if command is None:
                    menu.add_separator()
                elif command.title:
                    menu.add_item(_label(command, widest), number := self._commands.index(command))
                    run = partial(later, partial(self._run, number))
                    window.set_on_menu_item_activated(number, run)
            self._bar.add_menu(title, menu)
        gui.Application.instance.menubar = self._bar

    def attach(self, menus: Menus) -> None:
        self._commands = [each for commands in menus.values() for each in commands if each]

    def titled(self, title: str) -> MenuCommand:
        return next(each for each in self._commands if each.title == title)

    def for_key(self, key: str) -> MenuCommand | None:
        return next((c for c in self._commands if key in c.keys.split(" | ") and c.enabled()), None)

    def refresh(self) -> None:
        for number, command in enumerate(self._commands):
            state = bool(command.enabled()), bool(command.checked())
            if command.title and self._shown.get(number) != state:
                self._shown[number] = state
                self._bar.set_enabled(number, state[0])
                self._bar.set_checked(number, state[1])

    def _run(self, number: int) -> None:
        self._commands[number].action()


def help_sheet(form: Form) -> Any:
    """It starts hidden."""

    def section(title: str, rows: Sequence[tuple[str, str]]) -> Any:
        lines = gui.Vert(round(0.1 * form.em))
        for key, does in rows:
            lines.add_child(
                form.row(
                    form.cell(form.text(with_own_keys(key)), 6.6, 0),
                    form.cell(form.text(with_own_keys(does), MUTED), 15, 0),
                )
            )
        return form.section(title, lines)

    columns = (form.column(*(section(*pair) for pair in each.items())) for each in _GESTURES)
    note = form.text("The menus show every other key. An actor's own keys come first.", MUTED)
    sheet = form.column(form.row(*columns), note, margin=0.8)
    sheet.background_color, sheet.visible = colour(theme.PANEL, 0.97), False
    return sheet


def _label(command: MenuCommand, widest: float) -> str:
    """The toolkit has no column for keys, so spaces make one."""
    spaces = round((widest + 1.5 - toolkit_width(command.title)) / toolkit_width(" "))
    return command.title + " " * spaces + command.shortcut
