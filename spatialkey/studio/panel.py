"""The panel beside the picture: its tabs, and the page of the mode or of another tab."""

from collections.abc import Callable

from open3d.visualization import gui

from spatialkey.studio.files import Files
from spatialkey.studio.modes.table import MODE_TABLE, PageMaker
from spatialkey.studio.pages.output import output_page
from spatialkey.studio.pages.show.page import show_page
from spatialkey.studio.pages.stage import stage_page
from spatialkey.studio.pages.tracker import tracker_page
from spatialkey.studio.session import Page, Session
from spatialkey.studio.widgets import theme
from spatialkey.studio.widgets.board import Board, pressing
from spatialkey.studio.widgets.command import Action, Commands
from spatialkey.studio.widgets.form import Form, side_panel

_PAGES: dict[Page, tuple[PageMaker, str]] = {
    "stage": (stage_page, "The chosen actor's place, or the selected prop's"),
    "tracker": (tracker_page, "Perform with tracked hands"),
    "show": (show_page, "Map controls, and make a list of cues"),
    "output": (output_page, "Streams, a volumetric display, and the layouts of a show"),
}


class Tabs(Board):
    background = theme.WELL

    def __init__(self, em: int, current: Callable[[], Session]) -> None:
        super().__init__(em)
        self._current = current

    def subject(self) -> object:
        session = self._current()
        return session.mode, session.page, session.show.connected, session.prop is None

    def paint(self) -> None:
        session, width = self._current(), self.width / (len(_PAGES) + 1)
        tips: dict[Page, str] = {"mode": MODE_TABLE[session.mode].tip}
        tips |= {page: tip for page, (_, tip) in _PAGES.items()}
        titles = {"mode": session.mode, "stage": "actor" if session.prop is None else "prop"}
        for index, (page, tip) in enumerate(tips.items()):
            box = index * width, 3, (index + 1) * width, self.height
            over = self.spot(f"{page} page", box, pressing(session.set_page, page), tip)
            if chosen := page == session.page:
                self.fill((*box[:3], self.height + 8), theme.PANEL, 5)
            title, tint = (
                titles.get(page, page).title(),
                theme.TEXT if chosen or over else theme.MUTED,
            )
            if page == "tracker" and session.show.connected:
                tint = theme.GREEN
            self.text(box[0] + width / 2, 3 + (self.height - 3) / 2, title, tint, align=0.5)


class Panel:
    def __init__(
        self, em: int, later: Callable[[Action], None], files: Files, commands: Commands
    ) -> None:
        self.form, self._later, self._files, self._commands = (
            Form(em, later),
            later,
            files,
            commands,
        )
        self._built_for: object = None
        self._content = gui.WidgetProxy()
        self.widget = side_panel(em, self._content)

    def refresh(self, session: Session, *, force: bool) -> bool:
        """Says whether anything changed."""
        if (subject := _subject(session)) == self._built_for:
            return self.form.refresh(force=force)

        def later(action: Action) -> None:
            """An earlier action may have chosen another actor, which this page knows nothing of."""
            self._later(lambda: _subject(session) == subject and action())

        self._built_for, self.form = subject, Form(self.form.em, later)
        self.form.steady, self.form.commands = self._fits, self._commands
        page = MODE_TABLE[session.mode].page if session.page == "mode" else _PAGES[session.page][0]
        self._content.set_widget(page(self.form, session, self._files))
        return True

    def _fits(self) -> bool:
        return not self._files.dialogs.form and bool(
            self._content.frame.get_bottom() <= self.widget.frame.get_bottom() - self.form.em / 2
        )


def _subject(session: Session) -> object:
    """What a page is built for."""
    actor, posing = session.document.actor, session.posing
    return (
        (session, session.mode, session.page, session.prop, list(session.show.handles)),
        session.page == "show" and session.show.playbook.view,
        (actor.name, actor.character, actor.behaviour, bool(actor.repertoire)),
        session.mode == "pose"
        and actor.layout
        and (list(posing.clips), posing.morphs.tolist(), posing.joints.tolist()),
    )
