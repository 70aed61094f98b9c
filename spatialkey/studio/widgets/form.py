"""Widgets that show the document's state and call its methods, so panels only declare them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from open3d.visualization import gui

from spatialkey.base.errors import one_line
from spatialkey.base.numbers import parse_number
from spatialkey.studio.widgets import theme
from spatialkey.studio.widgets.clicks import on_click
from spatialkey.studio.widgets.command import Action, Commands
from spatialkey.studio.widgets.lettering import shortened

Test = Callable[[], object]

TICKS = ("[  ]  ", "[x]  ")
_TITLE_EMS = 6.2


def colour(tint: theme.Rgb, opacity: float = 1.0) -> Any:
    """As the toolkit takes it."""
    return gui.Color(*(each / 255 for each in tint), opacity)


PANEL, MUTED, LIT, ALERT, _BUTTON = map(
    colour, (theme.PANEL, theme.MUTED, theme.ACCENT, theme.RED, theme.BUTTON)
)


class Form:
    """
    Args:
        later: queues an action. Widgets must not be changed from inside their own callbacks.

    Attributes:
        named: the widgets that can be operated, by what they are labelled.
        tips: by the same names.
        steady: whether it is all shown and unscrolled, so that quick clicks can be caught.
    """

    commands: Commands

    def __init__(self, em: int, later: Callable[[Action], None]) -> None:
        self.em, self.later = em, later
        self.named: dict[str, Any] = {}
        self.steady: Callable[[], bool] = lambda: False
        self.tips: Mapping[str, str] = {}
        self._watches: list[list[Any]] = []

    def watch(self, read: Callable[[], Any], write: Callable[[Any], object]) -> None:
        """Call `write` with what `read` gives, now and whenever that changes."""
        write(value := read())
        self._watches.append([read, write, value])

    def refresh(self, *, force: bool = False) -> bool:
        """Says whether anything changed. `force` also puts back what a refused edit left behind."""
        changed = False
        for watch in self._watches:
            read, write, last = watch
            if (value := read()) != last or force:
                write(value)
                watch[2], changed = value, True
        return changed

    def column(self, *children: Any, margin: float = 0) -> Any:
        edge = round(margin * self.em)
        return _filled(
            gui.Vert(round(0.35 * self.em), gui.Margins(edge, edge, edge, edge)), children
        )

    def row(self, *children: Any) -> Any:
        """`None` is a stretch."""
        return _filled(gui.Horiz(round(0.3 * self.em)), children)

    def left(self, *children: Any) -> Any:
        """A row that keeps to the left."""
        return self.row(*children, None)

    def grid(self, *pairs: tuple[str, Any]) -> Any:
        """Titles and widgets. Each pair is a row, as the columns of the toolkit's grid drift."""
        return self.column(
            *(self.row(self.cell(self.text(shortened(t, 15), MUTED)), w) for t, w in pairs)
        )

    def cell(self, label: Any, ems: float = _TITLE_EMS, level: float = 0.2) -> Any:
        """A label of a fixed width, lowered so many ems to be level with a widget beside it."""
        cell = gui.Vert(0, gui.Margins(0, round(level * self.em), 0, 0))
        cell.preferred_width = round(ems * self.em)
        return _filled(cell, (label,))

    def shown_if(self, test: Test, widget: Any) -> Any:
        self.watch(lambda: bool(test()), partial(setattr, widget, "visible"))
        return widget

    def section(self, title: str, *children: Any) -> Any:
        edge = round(0.45 * self.em)
        heading = gui.Vert(0, gui.Margins(0, edge, 0, 0))
        return self.column(_filled(heading, (self.text(title, colour(theme.GREEN)),)), *children)

    def text(self, text: str | Callable[[], str], colour: Any = None) -> Any:
        label = gui.Label("")
        if colour is not None:
            label.text_color = colour
        self.watch(text if callable(text) else lambda: text, partial(setattr, label, "text"))
        return label

    def button(
        self,
        title: str,
        action: Action,
        tip: str = "",
        *,
        enabled: Test | None = None,
        lit: Test | None = None,
        light: Any = LIT,
    ) -> Any:
        button = gui.Button(title)
        button.horizontal_padding_em, button.vertical_padding_em = 0.45, 0.15
        button.background_color = _BUTTON
        on_click(
            button,
            lambda: self.later(action),
            lambda: self.steady() and bool(not enabled or enabled()),
        )
        if lit:
            colour = partial(setattr, button, "background_color")
            self.watch(lambda: bool(lit()), lambda on: colour(light if on else _BUTTON))
        return self._finish(title, button, tip, enabled)

    def command(self, title: str, label: str = "") -> Any:
        """A button for the menus' command of this title."""
        found = self.commands(title)
        return self.button(
            label or title, found.action, found.tip, enabled=found.enabled, lit=found.checked
        )

    def check(self, title: str, read: Test, write: Callable[[bool], object], tip: str = "") -> Any:
        box = gui.Checkbox(shortened(title, 32))
        box.set_on_checked(lambda on: self.later(partial(write, on)))
        self.watch(lambda: bool(read()), partial(setattr, box, "checked"))
        return self._finish(title, box, tip, None)

    def ticks(
        self,
        name: str,
        options: Sequence[str],
        ticked: Callable[[], Collection[str]],
        write: Callable[[str, bool], object],
    ) -> Any:
        """A list that scrolls, in which a click ticks a row or clears it."""
        listed = gui.ListView()
        listed.set_max_visible_items(12)

        def toggle(row: int) -> None:
            listed.selected_index = -1
            if 0 <= row < len(options):
                write(options[row], options[row] not in ticked())

        def rows() -> list[str]:
            on = ticked()
            return [TICKS[option in on] + shortened(option, 48) for option in options]

        listed.set_on_selection_changed(
            lambda *_: self.later(partial(toggle, listed.selected_index))
        )
        self.watch(rows, listed.set_items)
        return self._finish(name, listed, "", None)

    def listing(
        self,
        name: str,
        rows: Callable[[], Sequence[str]],
        selected: Callable[[], int],
        write: Callable[[int], object],
        height: int = 6,
    ) -> Any:
        """A list that scrolls. `write` is given the number of a row that is clicked."""
        listed = gui.ListView()
        listed.set_max_visible_items(height)

        def show(state: tuple[tuple[str, ...], int]) -> None:
            # Rows that read alike would be one to the toolkit, and it fits itself to their count.
            texts = [*(shortened(row, 44) for row in state[0]), *[""] * (height - len(state[0]))]
            listed.set_items([f"{t.replace('##', '# #')}##{n}" for n, t in enumerate(texts)])
            listed.selected_index = state[1]

        def clicked(row: int) -> None:
            if 0 <= row < len(rows()):
                write(row)

        listed.set_on_selection_changed(
            lambda *_: self.later(partial(clicked, listed.selected_index))
        )
        self.watch(lambda: (tuple(rows()), selected()), show)
        return self._finish(name, listed, "", None)

    def slider(
        self,
        name: str,
        limits: Callable[[], tuple[float, float]],
        read: Callable[[], float],
        write: Callable[[float], object],
        tip: str = "",
        *,
        enabled: Test | None = None,
    ) -> Any:
        slider = gui.Slider(gui.Slider.DOUBLE)

        def slid(value: float) -> None:
            low, high = limits()
            if abs(value - min(max(round(read(), 3), low), high)) > 1e-6 * (high - low):
                write(min(max(round(value, 3), low), high))

        slider.set_on_value_changed(lambda value: self.later(partial(slid, value)))
        self.watch(limits, lambda pair: slider.set_limits(*pair))
        # Given any value but a float32, it reports its own rounding as a change, at every picture.
        self.watch(
            lambda: float(np.float32(round(read(), 3) + 0.0)),
            partial(setattr, slider, "double_value"),
        )
        # The toolkit's slider has no track, so a thin bar under it shows its range.
        track = gui.ProgressBar()
        self.watch(
            lambda: float(np.interp(read(), limits(), (0, 1))), partial(setattr, track, "value")
        )
        return _filled(gui.Vert(0), (self._finish(name, slider, tip, enabled), track))

    def choice(
        self,
        name: str,
        options: Callable[[], Sequence[str]],
        read: Callable[[], str | None],
        write: Callable[[str], object],
        tip: str = "",
        *,
        enabled: Test | None = None,
    ) -> Any:
        box = gui.Combobox()

        def show(state: tuple[tuple[str, ...], str | None]) -> None:
            items, current = state
            box.clear_items()
            for item in items or ("none yet",):
                box.add_item(shortened(item, 24).replace("##", "# #") + "   ")
            box.selected_index = items.index(current) if current in items else 0

        def chosen(index: int) -> None:
            if index < len(options()):
                write(options()[index])

        box.set_on_selection_changed(lambda _, index: self.later(partial(chosen, index)))
        self.watch(lambda: (tuple(options()), read()), show)
        return self._finish(name, box, tip, enabled)

    def setting(
        self,
        title: str,
        owner: object,
        field: str,
        values: Mapping[str, object],
        tip: str = "",
        *,
        enabled: Test | None = None,
    ) -> tuple[str, Any]:
        """A row for `grid`, which sets an attribute to one of these values."""

        def shown() -> str | None:
            return next((k for k, value in values.items() if value == getattr(owner, field)), None)

        def choose(key: str) -> None:
            setattr(owner, field, values[key])

        return title, self.choice(title, lambda: list(values), shown, choose, tip, enabled=enabled)

    def entry(
        self,
        name: str,
        read: Callable[[], str],
        write: Callable[[str], object],
        placeholder: str = "",
        *,
        enabled: Test | None = None,
    ) -> Any:
        """A line of text, which is written when Enter is pressed or it is left."""
        edit = gui.TextEdit()
        edit.placeholder_text = placeholder
        edit.set_on_value_changed(lambda text: self.later(partial(write, text)))
        self.watch(lambda: one_line(read()), partial(setattr, edit, "text_value"))
        return self._finish(name, edit, "", enabled)

    def search(self, name: str, text: str, write: Callable[[str], object]) -> Any:
        """A line of text that is written at each letter."""
        edit = gui.TextEdit()
        edit.placeholder_text, edit.text_value = name, text
        edit.set_on_text_changed(lambda typed: self.later(partial(write, typed)))
        return self._finish(name, edit, "", None)

    def numbers(
        self, name: str, read: Callable[[], Sequence[float]], write: Callable[[list[float]], object]
    ) -> tuple[str, Any]:
        """A row for `grid`, of as many numbers as `read` gives."""

        def typed(index: int, text: str) -> None:
            write([parse_number(text) if n == index else old for n, old in enumerate(read())])

        def field(index: int) -> Any:
            return self.entry(
                f"{name} {index + 1}", lambda: f"{read()[index]:z.4g}", partial(typed, index)
            )

        return name, self.row(*map(field, range(len(read()))))

    def _finish(self, name: str, widget: Any, tip: str, enabled: Test | None) -> Any:
        widget.tooltip = tip or self.tips.get(name, "")
        if enabled:
            self.watch(lambda: bool(enabled()), partial(setattr, widget, "enabled"))
        self.named[name] = widget
        return widget


def side_panel(em: int, content: Any) -> Any:
    """It scrolls if the window is too short."""
    edge = round(0.7 * em)
    # The scroll bar lies over the right margin.
    panel = gui.ScrollableVert(0, gui.Margins(edge, 0, round(1.2 * em), edge))
    panel.background_color = PANEL
    return _filled(panel, (content,))


def _filled(layout: Any, children: Sequence[Any]) -> Any:
    for child in children:
        if child is None:
            layout.add_stretch()
        else:
            layout.add_child(child)
    return layout
