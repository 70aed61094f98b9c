"""A scene's window: it places the parts, and runs queued events and the scene at each tick."""

import time
from functools import partial
from typing import Any

from spatialkey.base.errors import one_line
from spatialkey.physics.body import STEP
from spatialkey.studio.form import Action
from spatialkey.studio.play_files import PlayFiles
from spatialkey.studio.play_panel import play_panel
from spatialkey.studio.play_session import PlaySession
from spatialkey.studio.play_viewport import PlayViewport
from spatialkey.studio.shell import HEARTBEAT, Shell

_POINTER = (
    ("Drag", "Perform, as the panel's keys say"),
    ("Ctrl+drag", "Push or pull a body or a prop"),
    ("Right-drag", "Orbit; with Shift, pan"),
    ("Wheel", "Zoom"),
)
_SPELLED = {".": "Full stop", ",": "Comma", "-": "Minus", "=": "Equals", "Delete": "Backspace"}


class PlayWindow(Shell):
    """A key that the scene uses is the scene's."""

    def __init__(self, window: Any, session: PlaySession) -> None:
        super().__init__(window)
        self.session, self.viewport = session, PlayViewport(window, session)
        self.files = files = PlayFiles(session, self.dialogs, self.say)
        # Each key has a button's title or none, what the help says, and its action.
        self._keys: dict[str, tuple[str, str, Action]] = {
            "Enter": ("Pause", "Pause, or go on", session.toggle_running),
            "Space": ("", "", session.toggle_running),
            ".": ("Checkpoint", "Take a checkpoint", self._checkpoint),
            "Delete": ("Rewind", "Rewind", partial(session.go, "rewind")),
            "Ctrl+Z": ("", "", partial(session.go, "rewind")),
            ",": ("Replay", "Replay", partial(session.go, "replay")),
            "Home": ("Restart", "Restart", partial(session.go, "reset")),
            "-": ("", "Slower", partial(session.change_rate, 1)),
            "=": ("", "Faster", partial(session.change_rate, -1)),
            "F": ("", "Follow the character", session.reframe),
            "Ctrl+G": ("Gesture", "Record a gesture, or stop", files.toggle_gesture),
            "Ctrl+O": ("Open...", "Open", files.open),
            "Ctrl+S": ("", "Save as a scene of your own", files.save_scene),
            "Ctrl+E": ("Export...", "Export the take", files.export),
            "Ctrl+Q": ("", "Quit", self._close_requested),
            "H": ("Help", "Show or hide this help", self._toggle_help),
        }
        buttons = {
            title: (_SPELLED.get(key, key), action)
            for key, (title, _, action) in self._keys.items()
        }
        self._panel = play_panel(self.form, session, buttons, files.play_demo)
        self._status = self._status_bar(self._hint)
        rows = ((_SPELLED.get(key, key), does) for key, (_, does, _) in self._keys.items() if does)
        self.help = self._help_list([*_POINTER, *rows])
        self.form.watch(
            lambda: f"{one_line(session.scene.title)} - spatialkey",
            partial(setattr, window, "title"),
        )
        self._open(self.viewport.widget, self._panel, self._status, self.help)

    def _hint(self) -> str:
        session, performance = self.session, self.session.performance
        if session.gesture_from is not None:
            return "Recording a gesture: drag, then press Ctrl+G or Gesture again."
        if session.scripted or performance.replaying:
            return "Playing back. Any input takes over."
        if not session.running and performance.step < performance.end:
            return "Any input plays on from here, and drops the rest of the take. Enter replays it."
        return one_line(session.scene.about)

    def _checkpoint(self) -> None:
        self.session.performance.checkpoint()
        self.say(f"Checkpoint at {self.session.performance.step * STEP:.2f} s")

    def _tick(self) -> bool:
        if self._leaving:
            return False
        now, mouse = time.monotonic(), self.viewport.mouse
        dt, self._ticked_at = now - self._ticked_at, now
        acted = bool(self._queue)
        if acted or mouse.busy:
            self.viewport.invalidate()
        while self._queue:
            self._attempt(self._queue.pop(0), in_dialog=True)
        while mouse.queue:
            self._attempt(mouse.handle_next)
        if self._leaving:
            return False
        if self._lost_keyboard():
            self._keyboard.forget_modifiers()
            self._attempt(self.session.release_all)
        self._attempt(partial(self.session.tick, dt, self.say))
        self._attempt(self.files.poll, in_dialog=True)
        if changed := self.form.refresh(force=acted):
            self.window.set_needs_layout()
        if self.viewport.tick() or changed or now - self._drawn_at > HEARTBEAT:
            self._drawn_at = now
        return self._drawn_at == now

    def _key(self, key: str) -> None:
        if key == "Esc":
            self.dialogs.close()
            self.help.visible = False
        elif self.dialogs.form:
            if key == "Enter":
                self.dialogs.confirm()
        elif key.endswith(" up"):
            self.session.release(key.removesuffix(" up"))
        elif self.session.listens_to(key):
            self.session.press(key)
        elif key in self._keys:
            self._keys[key][2]()

    def _close_requested(self) -> None:
        if job := self.files.job:
            answers = {"Wait": None, "Cancel the export": self.leave}
            self.dialogs.ask(f"{job.path.name} is still being exported.", answers)
        else:
            self.files.unless_crafted(self.leave)

    def _lay_out(self, context: Any) -> None:
        self._centre_help(context, *self._divide(self.viewport.widget, self._panel, self._status))
