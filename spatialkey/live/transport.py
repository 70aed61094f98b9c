"""A transport whose steps are made by the live loop. It passes on calls, and shows the replies."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from spatialkey.base.arrays import Floats
from spatialkey.live.link import LiveLink
from spatialkey.live.process import Snapshot
from spatialkey.live.wire import Message
from spatialkey.motion.inputs import Input
from spatialkey.physics.scenery.description import Scenery
from spatialkey.stage.actor import Actor
from spatialkey.stage.handles import handles_of
from spatialkey.stage.project import Project
from spatialkey.stage.recording import CursorKey, Recording
from spatialkey.stage.take import Take
from spatialkey.stage.transport import Status, TransportState

_PATIENCE = 3.0


class RemoteTransport:
    """The window's calls on a `Transport`, for a link whose first snapshot has arrived.

    Attributes:
        recording: a copy of the loop's, for the autosave.
        news: every message but takes, since it was last emptied.
    """

    def __init__(self, link: LiveLink) -> None:
        self._link, self._labels = link, dict[CursorKey, str]()
        self.on_take: Callable[[Take, bool], object] = lambda take, is_new: None
        self.recording: Recording | None = None
        self.news: list[Message] = []
        self._take: Take | None = None
        self._sent: dict[int, Project] = {}
        self.piece = link.setup.piece
        self.snapshot: Snapshot = next(m[1] for m in link.inbox if m[0] == "snapshot")

    @property
    def state(self) -> TransportState:
        return self.snapshot.status.state

    def status(self) -> Status:
        return self.snapshot.status

    def set(self, **options: Any) -> None:
        self._ask("transport", "set", (), options)

    def set_stage(self, actors: Sequence[Actor], scenery: Scenery) -> None:
        self._labels = {handle.key: name for name, handle in handles_of(actors).items()}
        self._sent[self.piece] = project = Project(tuple(actors), scenery)
        self._link.send("project", self.piece, project)

    def set_take(self, take: Take | None) -> None:
        if take is not self._take or take is None:
            self._take = take
            self._link.send("transport", "set_take", (take,), {})

    def move_cursor(self, key: CursorKey, place: Floats, glide: bool = False) -> None:
        if key in self._labels:
            self._link.send("do", "point", self._labels[key], *place.tolist())

    def place_cursor(self, key: CursorKey, place: Floats) -> None:
        if self.state == "live":
            self.move_cursor(key, place)

    def send(self, actor: str, event: Input) -> None:
        self._link.send("do", "input", actor, *event)

    def go_live(self) -> None:
        self._press("go_live")

    def seek(self, seconds: float) -> None:
        self._press("seek", seconds)

    def play(self) -> None:
        self._press("play")

    def command(self, name: str) -> None:
        self._press("command", name)

    def record(self, *, new: bool = False) -> None:
        if new:  # Which the log keeps, and which goes on if the show changes its layout.
            self._ask("do", "command", "record")
        else:
            self._press("record")

    def stop(self) -> None:
        if self.state in ("playing", "recording"):
            self._ask("do", "command", "stop")

    def advance(self, seconds: float = 0.0) -> None:
        """Take in what has arrived."""
        self._link.poll(seconds)
        while self._link.inbox:
            message = self._link.inbox.popleft()
            if message[0] == "take":
                self.recording, self._take = None, message[1]
                self.on_take(*message[1:])
                continue
            if message[0] == "snapshot":
                self._show(message[1])
            self.news.append(message)

    def close(self) -> None:
        """If the loop has died with a recording, the copy is kept."""
        self.stop()
        if self._link.ended and self.recording and (take := self.recording.result()):
            self.on_take(take, self.recording.is_new)
        self.recording = None

    def _show(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        for each in snapshot.entries:
            if isinstance(each, Recording):
                self.recording = each
            elif self.recording and each.step <= self.recording.step + 1:
                self.recording.add(each)
        if snapshot.status.state != "recording":
            self.recording, self._take = None, None if self.recording else self._take

    def _press(self, method: str, *arguments: object) -> None:
        if self.state == "recording" and arguments != ("checkpoint",):
            self.stop()
        self._ask("transport", method, arguments, {})

    def _ask(self, *message: object) -> None:
        """Send, and wait the few steps that it takes to be done."""
        self._link.send(*message)
        deadline = time.perf_counter() + _PATIENCE
        while self.snapshot.heard < self._link.sent and time.perf_counter() < deadline:
            self.advance(0.02)
            if self._link.ended:
                return
