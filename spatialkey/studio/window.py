"""The window: it places the parts, and at each tick runs queued events and the stage."""

import threading
import time
import traceback
import warnings
from functools import partial
from typing import Any

from open3d.visualization import gui

from spatialkey.base.errors import SpatialkeyError, one_line, quoted
from spatialkey.base.step import STEP
from spatialkey.document.document import Document
from spatialkey.document.memory import note_recent
from spatialkey.studio.commands import Menus, menus
from spatialkey.studio.export.exporter import Exporter
from spatialkey.studio.files import Files
from spatialkey.studio.header import Header, StatusLine
from spatialkey.studio.menu_bar import MenuBar, help_sheet
from spatialkey.studio.modes.table import tool_for
from spatialkey.studio.outliner import Outliner
from spatialkey.studio.pages.streams import read_avatar
from spatialkey.studio.pages.tracker import guide_banner
from spatialkey.studio.panel import Panel, Tabs
from spatialkey.studio.session import Session
from spatialkey.studio.show.memory import ShowMemory
from spatialkey.studio.timeline.timeline import Timeline
from spatialkey.studio.viewport.viewport import Viewport
from spatialkey.studio.widgets.command import Action
from spatialkey.studio.widgets.dialogs import Dialogs
from spatialkey.studio.widgets.form import Form
from spatialkey.studio.widgets.keyboard import Keyboard, Naming

# The toolkit may skip the frame that answers a click, so even an idle window redraws this often.
_HEARTBEAT = 0.25
_ESCAPE_SECONDS = 0.5
# Ems.
_SIDE, _HEADER, _TABS, _STATUS = 19.7, 2.0, 1.8, 1.5
# A drag goes on through these.
_PERFORMING_KEYS = (
    *"RLHCBTPVK.",
    "Shift+R",
    "Space",
    "Page Up",
    "Page Down",
    "Ctrl+Page Down",
    "Ctrl+Page Up",
)


class Studio:
    """Attributes:
    ends_at: the second of the timeline at which it closes by itself.
    """

    def __init__(self, window: Any, document: Document, large_font: int) -> None:
        self.window, self._em = window, (em := window.theme.font_size)
        self._queue: list[Action] = []
        self._ticked_at = self._drawn_at = time.perf_counter()
        self._leaving = self._active = False
        self._close_asked, self._lanes = 0, 0
        self.ends_at: float | None = None
        self._warnings: list[warnings.WarningMessage] = []
        self._panels_show: object = None

        def current() -> Session:
            return self.session

        self.status = StatusLine(em, self._hint)
        self.say = self.status.say
        self.dialogs, self.form = Dialogs(window, self.later), Form(em, self.later)
        self.exporter = Exporter(self.dialogs, self.say)
        self.files = Files(self.dialogs, self.exporter, current, self._adopt)
        self.session = Session(document, self.say)
        self._memory = ShowMemory(self.session.show)
        self._memory.reopen_show()
        if document.path:
            note_recent(document.path)
        self.menus = MenuBar(window, self.later, self._menus())
        commands = self.menus.titled
        self.viewport = Viewport(window, self.session, tool_for)
        self.panel, self.tabs = Panel(em, self.later, self.files, commands), Tabs(em, current)
        self.header, self.outliner = Header(em, current, commands), Outliner(em, current, commands)
        self.timeline = Timeline(em, current, commands, self.exporter)
        self.boards = self.header, self.outliner, self.tabs, self.timeline, self.status
        self.help, self._progress = help_sheet(self.form), self.exporter.progress_bar(self.form)
        self._banner = guide_banner(self.form, lambda: self.session.show, large_font)
        self.form.watch(self._title, partial(setattr, window, "title"))
        self._keyboard = Keyboard(lambda key, repeat: self.later(partial(self._key, key, repeat)))
        for part in (self.viewport, self.panel, *self.boards):
            window.add_child(part.widget)
        for overlay in (self._progress, self._banner, self.help):
            window.add_child(overlay)
        window.set_on_layout(self._lay_out)
        window.set_on_tick_event(self._tick)
        window.set_on_key(self._keyboard.on_key)
        window.set_on_close(self._may_close)
        self.later(self.files.offer_recovery)

    def later(self, action: Action) -> None:
        self._queue.append(action)

    def leave(self) -> None:
        """Close without asking."""
        self._leaving = True
        self.exporter.cancel()
        gui.Application.instance.post_to_main_thread(self.window, self.window.close)

    def _menus(self) -> Menus:
        return menus(self.session, self.files, self._ask_to_close, self._toggle_help)

    def _adopt(self, document: Document) -> None:
        old = self.session
        in_show = document in old.show.documents
        old.close()
        self.session = Session(document, self.say, show=old.show)
        if in_show:
            self.session.set_page(old.page)
        else:
            self._memory.reopen_show()
            self.session.begin()
        self.viewport.attach(self.session)
        self.menus.attach(self._menus())

    def _follow_show(self) -> None:
        show = self.session.show
        if document := show.wanted:
            show.wanted = None
            self._adopt(document)
            self.say(f"The layout is now {document.title}.")
        self._memory.keep()
        if show.over or (self.ends_at and self.session.deck.status.playhead > self.ends_at - STEP):
            self.files.rescue()
            if not show.edited or self.ends_at:  # The takes go to their own files.
                self.files.discard_autosave()
            self.leave()

    # Each tick

    def _tick(self) -> bool:
        """Says whether the window should be redrawn."""
        with warnings.catch_warnings(record=True) as self._warnings:
            return not self._leaving and self._advance()

    def _advance(self) -> bool:
        now, mouse = time.perf_counter(), self.viewport.mouse
        dt, self._ticked_at, moved = now - self._ticked_at, now, mouse.busy
        acted = self._handle_events()
        self._attempt(partial(read_avatar, self.session.show), in_dialog=True)
        self._attempt(partial(self.session.tick, dt), in_dialog=True)
        self._attempt(self._follow_show)
        if self._leaving:
            return False
        self._attempt(self.files.keep_work, in_dialog=True)
        self._attempt(self.exporter.tick, in_dialog=True)
        if acted or moved:
            self.viewport.invalidate()
        self._attempt(partial(self._show, now, dt, acted))
        return self._drawn_at == now

    def _handle_events(self) -> bool:
        """Says whether there were any, besides the picture's own."""
        queues = [(self.viewport.mouse.queue, None), *((b.mouse, b) for b in self.boards)]
        queues = [(queue, board) for queue, board in queues if queue.events]
        presses = [board for queue, board in queues if any(e.kind == "down" for e in queue.events)]
        acted = bool(self._queue or any(presses))
        # The toolkit does not say when the pointer leaves a widget, only that it is in another.
        if entered := [board for _, board in queues]:
            for left in {*self.boards} - {entered[-1], *presses}:
                left.hovered = None
        if acted or any(entered):
            self.session.hovered = None
        if acted or presses or any(entered):
            self._panels_show = None
        while self._queue:
            self._attempt(self._queue.pop(0), in_dialog=True)
        if presses:
            self._attempt(self._finish_naming)
        for queue, board in queues:
            while queue.events:
                self._attempt((board or self.viewport.mouse).handle_next, in_dialog=bool(board))
        return acted

    def _show(self, now: float, dt: float, acted: bool) -> None:
        if self.dialogs.form:
            self.dialogs.form.refresh()
        subject, before = self._panel_subject(now), self._panels_show
        self._panels_show, stale = subject, subject is None or subject != before
        if stale or self.dialogs.form or self._keyboard.holding or self.session.keys.holding:
            self._follow_focus()
        if stale:
            changed = self._refresh_panels(acted)
        else:
            on_a_take = self.session.deck.state != "live"
            changed = on_a_take and self.timeline.refresh() | self.status.refresh()
        if self.viewport.tick(dt) or changed or acted or now - self._drawn_at > _HEARTBEAT:
            self._drawn_at = now

    def _panel_subject(self, now: float) -> object:
        """While performing, the menus and panels are read only when this changes; otherwise None.

        It changes at each heartbeat too, for whatever they show that is not listed.
        """
        session, show, shown = self.session, self.session.show, self.session.shown
        if (session.mode, session.page) != ("perform", "mode"):
            return None
        if self.exporter.job or show.guides.guide:
            return None
        status, keys = session.deck.status, shown and (shown.controls, *shown.held)
        return (
            (session, session.document.state, status.state, status.options, status.markers, keys),
            (show.connected, show.panicked, session.jobs.activity, session.mistake),
            (self.status.message, [board.hovered for board in self.boards], now // _HEARTBEAT),
        )

    def _refresh_panels(self, acted: bool) -> bool:
        """Says whether any changed."""
        self.menus.refresh()
        changed = self.panel.refresh(self.session, force=acted) | self.form.refresh()
        if changed or self._lanes != (self.timeline.lanes_wanted or 0):
            self._lanes = self.timeline.lanes_wanted or 0
            self.window.set_needs_layout()
        return any([changed, *(board.refresh() for board in self.boards)])

    def _follow_focus(self) -> None:
        was_active, self._active = self._active, self.window.is_active_window
        if self.dialogs.form or (was_active and not self._active):  # Releases will go unseen.
            self._keyboard.forget_modifiers()
            self.session.keys.release_all()

    def _attempt(self, action: Action, *, in_dialog: bool = False) -> None:
        """Run an action. Whatever goes wrong is shown, and the work stays open."""
        try:
            action()
        except SpatialkeyError as error:
            text = one_line(error)
            self.say(_sentence(text), problem=True)
            if in_dialog and ": " in text:  # It names a file, and must not be missed.
                self.dialogs.ask(text, {"OK": None})
        except Exception as error:
            traceback.print_exc()
            self.say(f"That failed, through a fault in spatialkey: {error!r}", problem=True)
        while self._warnings:
            self.say(_sentence(self._warnings.pop(0).message), problem=True)

    def _hint(self) -> tuple[str, bool]:
        session = self.session
        if naming := session.naming:
            return f"Type a name for {quoted(naming.old)}, then Enter:  {naming.text}|", True
        if session.mistake:
            return session.mistake, True
        if activity := session.jobs.activity:
            return f"{activity.capitalize()}...", True
        if (behind := session.deck.status.behind) > 1:
            return f"Simulating up to the playhead: {behind:.0f} s to go", True
        tip = next((board.tip for board in self.boards if board.tip), "")
        return tip or f"{self.viewport.mouse.tool.hint}   H: help.", False

    def _title(self) -> str:
        return f"{one_line(self.session.document.title)}{'*' * self.files.unsaved} - spatialkey"

    def _lay_out(self, context: Any) -> None:
        whole, em, self._panels_show = self.window.content_rect, self._em, None
        side = min(round(_SIDE * em), whole.width // 2)
        header, tabs, status = (round(ems * em) for ems in (_HEADER, _TABS, _STATUS))
        width, tall = whole.width - side - 1, whole.height - status
        timeline = self.timeline.wanted_height(whole.height)
        height = max(tall - header - timeline, 2)
        outliner = round(min(max(0.24 * tall, 8 * em), 17 * em))

        def place(widget: Any, left: int, top: int, across: int, down: int) -> None:
            widget.frame = gui.Rect(whole.x + left, whole.y + top, across, max(down, 1))

        place(self.header.widget, 0, 0, width, header)
        place(self.viewport.widget, 0, header, width, height)
        place(self.timeline.widget, 0, header + height, width, timeline)
        place(self.outliner.widget, width + 1, 0, side, outliner)
        place(self.tabs.widget, width + 1, outliner, side, tabs)
        place(self.panel.widget, width + 1, outliner + tabs, side, tall - outliner - tabs)
        place(self.status.widget, 0, tall, whole.width, status)
        for overlay, least_width, lowness in (
            (self.help, 0, 0.3),
            (self._progress, 26 * em, 0.97),
            (self._banner, 44 * em, 0.015),
        ):
            size = overlay.calc_preferred_size(context, gui.Widget.Constraints())
            wide = min(least_width or size.width, whole.width)
            top = header + round(max(height - size.height, 0) * lowness)
            place(overlay, max(width - wide, 0) // 2, top, wide, min(size.height, tall - top))

    # Keys

    def _key(self, key: str, repeat: bool) -> None:
        session = self.session
        if key.endswith(" up"):
            session.keys.release(key.removesuffix(" up"))
            self._command(key)
        elif self.dialogs.form:
            {"Esc": self.dialogs.close, "Enter": self.dialogs.confirm}.get(key, lambda: None)()
        elif session.naming and not key.startswith("Ctrl+"):
            self._type(session.naming, key)
        elif key == "Esc" and (self.help.visible or session.show.guides.guide):
            self.help.visible = False
            session.show.guides.cancel()
        elif not (session.mode == "perform" and session.keys.press(key, repeat=repeat)):
            self._finish_naming()
            self._command(key)

    def _command(self, key: str) -> None:
        if command := self.menus.for_key(key):
            if key not in _PERFORMING_KEYS and not key.endswith(" up"):
                self.viewport.mouse.let_go()
            command.action()

    def _type(self, naming: Naming, key: str) -> None:
        if key == "Esc":
            self.session.naming = None
        elif key == "Enter":
            self._finish_naming()
        else:
            naming.type(key)

    def _finish_naming(self) -> None:
        naming, self.session.naming = self.session.naming, None
        if naming:
            naming.finish()

    def _toggle_help(self) -> None:
        self.help.visible = not self.help.visible

    # Closing

    def _may_close(self) -> bool:
        if not self._leaving:
            if not self._close_asked:
                self._keyboard.escaped = False
                wait = 0 if self.dialogs.form else _ESCAPE_SECONDS
                threading.Timer(wait, self.later, [self._close_unless_escaped]).start()
            self._close_asked += 1
        return self._leaving

    def _close_unless_escaped(self) -> None:
        """The toolkit asks to close whenever Esc goes down or up.

        In a text field it reports only the key's release, and a very quick press not at all.
        """
        asked, self._close_asked = self._close_asked, 0
        if self._keyboard.escaped or (asked > 1 and not self.dialogs.form):
            return
        if self.dialogs.form:  # Which keeps the key to itself.
            self.dialogs.close()
        elif self.session.show.connected:
            answers = {"Go on performing": None, "Quit": self._ask_to_close}
            self.dialogs.ask("A tracker is connected. End the performance?", answers)
        else:
            self._ask_to_close()

    def _ask_to_close(self) -> None:
        self.files.close(self.leave)


def _sentence(message: object) -> str:
    """With a capital, unless it may begin with a file's name."""
    text = str(message)
    return text if ": " in text else text[:1].upper() + text[1:]
