"""The side panel: files, modes and spaces above, and the mode's page below."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

from open3d.visualization import gui

from spatialkey.studio.dialogs import Dialogs
from spatialkey.studio.dome_page import dome_section
from spatialkey.studio.files import Files
from spatialkey.studio.form import Action, Form, side_panel
from spatialkey.studio.layout_page import layout_page
from spatialkey.studio.live_page import live_page
from spatialkey.studio.motion_page import motion_page
from spatialkey.studio.perform_page import perform_page
from spatialkey.studio.pose_page import pose_page
from spatialkey.studio.session import Mode, Session
from spatialkey.studio.shot_page import shot_page
from spatialkey.studio.windows_dialog import ask_for_window

_MODE_TIPS = {
    "perform": "Move the cursor, and record takes (1)",
    "pose": "Make and change poses (2)",
    "layout": "Move and arrange targets, and set up spaces (3)",
    "shot": "Record in layers, against a sound (4)",
    "live": "Perform with tracked hands, and stream the pose (5)",
    "motion": "Embed a clip, and vary it (6)",
}
# In ems, so that the buttons come out equally wide.
_MODE_PADS = {
    "perform": 1.1,
    "pose": 1.7,
    "layout": 1.38,
    "shot": 1.75,
    "live": 1.88,
    "motion": 1.33,
}


class Panel:
    def __init__(
        self,
        em: int,
        later: Callable[[Action], None],
        files: Files,
        dialogs: Dialogs,
        show_help: Action,
    ) -> None:
        self._new_form = partial(Form, em, later)
        self._files, self._dialogs, self._show_help = files, dialogs, show_help
        self.form = self._new_form()
        self._built_for: tuple[object, ...] = ()
        self._content = gui.WidgetProxy()
        self.widget = side_panel(em, self._content)

    def refresh(self, session: Session, *, force: bool) -> bool:
        """Says whether anything changed."""
        morphs = session.posing.morphs.tolist() if session.mode == "pose" else None
        spaces = session.document.layout.space_names
        clips = list(session.posing.clips)
        page = session.mode, session.live.page, session.dome.shown
        subject = (session, clips, session.stage, page, morphs, spaces)
        if subject == self._built_for:
            return self.form.refresh(force=force)
        self._built_for, self.form = subject, self._new_form()
        self.form.steady = self._fits
        self._content.set_widget(self.form.column(*self._header(session), self._page(session)))
        return True

    def _fits(self) -> bool:
        return not self._dialogs.form and bool(
            self._content.frame.get_bottom() <= self.widget.frame.get_bottom() - self.form.em / 2
        )

    def _header(self, session: Session) -> list[Any]:
        form, files, document = self.form, self._files, session.document

        def mode_button(mode: Mode) -> Any:
            choose = partial(session.set_mode, mode)
            button = form.button(
                mode.title(), choose, _MODE_TIPS[mode], lit=lambda: session.mode == mode
            )
            button.horizontal_padding_em, button.vertical_padding_em = _MODE_PADS[mode], 0.25
            return button

        spaces = form.choice(
            "Space",
            lambda: document.layout.space_names,
            lambda: document.state.space,
            document.choose_space,
            "The space that the mouse and edits act on (N)",
        )
        return [
            form.row(
                form.button("Open...", files.open, "A layout, a character or a scene (Ctrl+O)"),
                form.button("Save", files.save, "Save the layout and its takes (Ctrl+S)"),
                form.button("Save as...", files.save_as, "Ctrl+Shift+S"),
                form.button("Help", self._show_help, "The keys and the mouse (H)"),
                None,
            ),
            form.row(
                form.button(
                    "Undo", session.undo, "Ctrl+Z", enabled=lambda: document.history.undo_label
                ),
                form.button(
                    "Redo",
                    session.redo,
                    "Ctrl+Shift+Z",
                    enabled=lambda: document.history.redo_label,
                ),
                form.button(
                    "Dome",
                    session.dome.toggle,
                    "See it in a volumetric display, send volumes and export slices (V)",
                    lit=lambda: session.dome.shown,
                ),
                form.button(
                    "Windows...",
                    partial(ask_for_window, self._dialogs, session, files),
                    "Props and pushes, physical scenes, and takes joined by transitions",
                ),
                None,
            ),
            form.row(*map(mode_button, get_args(Mode)[:3]), None),
            form.row(*map(mode_button, get_args(Mode)[3:]), None),
            *([form.grid(("Space", spaces))] if len(document.layout.spaces) > 1 else []),
            *([dome_section(form, session, files)] if session.dome.shown else []),
        ]

    def _page(self, session: Session) -> Any:
        if session.mode == "pose":
            return pose_page(self.form, session)
        if session.mode == "layout":
            return layout_page(self.form, session, self._dialogs, self._files)
        if session.mode == "shot":
            return shot_page(self.form, session, self._files)
        if session.mode == "live":
            return live_page(self.form, session, self._files)
        if session.mode == "motion":
            return motion_page(self.form, session, self._files, self._dialogs)
        return perform_page(self.form, session, self._files)
