"""Dialogs. There is one at a time."""

import textwrap
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from open3d.visualization import gui

from spatialkey.base.errors import one_line
from spatialkey.studio.widgets.command import Action
from spatialkey.studio.widgets.form import LIT, PANEL, Form

_LETTERS = 60  # In a line of a question.


class Dialogs:
    """
    Attributes:
        form: the open dialog's widgets, or None.
    """

    def __init__(self, window: Any, later: Callable[[Action], None]) -> None:
        self._window, self._later = window, later
        self.form: Form | None = None
        self.confirm: Action = self.close

    def new_form(self) -> Form:
        """Closing frees its widgets, so no action of theirs is run afterwards."""

        def later(action: Action) -> None:
            self._later(lambda: self.form is form and action())

        form = Form(self._window.theme.font_size, later)
        return form

    def show(
        self,
        form: Form,
        content: Any,
        answers: Mapping[str, Action | None],
        width: int = 26,
        closes: Collection[str] | None = None,
    ) -> None:
        """An answer runs its action, and then closes the dialog if it is among `closes`.

        Enter gives the last answer. `width` is in ems.
        """
        actions = {
            title: partial(self._answer, action, closes is None or title in closes)
            for title, action in answers.items()
        }
        buttons = [form.button(title, action) for title, action in actions.items()]
        buttons[-1].background_color = LIT
        body = form.column(content, form.row(None, *buttons), margin=1)
        body.preferred_width = width * form.em
        dialog = gui.Dialog("spatialkey")
        dialog.add_child(body)
        dialog.background_color = PANEL
        # The toolkit scrolls a dialog that is taller than this.
        form.steady = lambda: dialog.frame.height < 0.8 * self._window.size.height - 1
        self.close()
        self.form, self.confirm = form, list(actions.values())[-1]
        self._window.show_dialog(dialog)

    def ask(self, question: str, answers: Mapping[str, Action | None]) -> None:
        form = self.new_form()
        # The toolkit would wrap it too, but make room for too few lines.
        lines = textwrap.wrap(one_line(question), _LETTERS)
        self.show(form, form.text("\n".join([*lines, " "])), answers, width=30)

    def close(self) -> None:
        if self.form is not None:
            self.form = None
            self._window.close_dialog()

    def _answer(self, action: Action | None, closing: bool) -> None:
        form = self.form
        if action:
            action()
        if closing and self.form is form:
            self.close()
