"""The live loop in a process of its own. Open3D holds the GIL while it draws, so a thread waits."""

import signal
import threading
from collections import deque
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import NamedTuple

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.stopping import leave_endings_to_the_parent
from spatialkey.live.hands import HandReport
from spatialkey.live.loop import LiveLoop
from spatialkey.live.mapping.model import Goal, Mappings
from spatialkey.live.wire import Message, Wire
from spatialkey.stage.frame import ActorFrame, Frame
from spatialkey.stage.recording import Entry, Recording
from spatialkey.stage.transport import Status
from spatialkey.tracking.devices import Reading

_STEPS_A_SNAPSHOT = 2
_MOST_ENTRIES = 120 * 30  # Kept for a window that has stopped listening.
_MOST_NEWS = 200


class Snapshot(NamedTuple):
    """
    Attributes:
        entries: what was recorded since the last snapshot. Each recording comes before its own.
        heard: how many of the window's messages have been acted on.
        camera: the audience's.
        learning: what a control is being chosen for.
        cue: the number of the last that was fired, from 0.
        played: what each space is doing, if it plays by itself or is mapped.
        take: as the director's `shown`.
    """

    time: float
    piece: int
    status: Status
    entries: list[Recording | Entry]
    hands: dict[str, HandReport]
    readings: dict[str, Reading]
    presses: int
    panicked: bool
    heard: int
    camera: str
    mappings: Mappings
    learning: Goal | None
    cue: int
    played: dict[str, str]
    take: tuple[int, str]


class _Window:
    """The output that is the studio. Threads do the talking, so a slow window only skips frames."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._inbox, self._outbox = deque[Message](), deque[Message]()
        self._entries: list[Recording | Entry] = []
        self._recording: Recording | None = None
        self._heard = 0
        self._wake = threading.Event()
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def serve(self, loop: LiveLoop) -> None:
        self._loop = loop
        loop.outputs.append(self)
        loop.on_take = partial(self.post, "take")
        loop.on_entry = self._recorded
        loop.rig.on_drop = lambda key, place: self.mention("drop", key, place)
        threading.Thread(target=self._read, daemon=True).start()
        self.post("ready", str(loop.receiver), loop.receiver.listening)
        loop.run(self._obey)

    def post(self, *message: object) -> None:
        self._outbox.append(message)
        self._wake.set()

    def mention(self, *message: object) -> None:
        if len(self._outbox) < _MOST_NEWS:
            self.post(*message)

    def send(self, frame: Frame, lead: ActorFrame) -> None:
        rig = self._loop.rig
        if rig.steps % _STEPS_A_SNAPSHOT == 0 and not self._outbox:
            entries, self._entries = self._entries, []
            snapshot = Snapshot(
                frame.time,
                rig.piece,
                rig.transport.status(),
                entries,
                rig.hands.reports(frame.time),
                rig.devices.readings(frame.time),
                rig.presses,
                rig.hands.panicked,
                self._heard,
                rig.camera,
                rig.mapper.mappings,
                rig.mapper.learning.goal if rig.mapper.learning else None,
                rig.director.cues.at,
                rig.mapper.players | rig.accompanist.states,
                rig.director.shown,
            )
            self.post("snapshot", snapshot)

    def close(self) -> None:
        pass

    def finish(self, *last: object) -> None:
        self.post(*last)
        self.post()
        self._writer.join()

    def _recorded(self, recording: Recording, entry: Entry) -> None:
        """The window keeps a copy of the recording, for its autosave."""
        if recording is not self._recording:
            self._recording, self._entries = recording, [recording.restarted()]
        if len(self._entries) < _MOST_ENTRIES:
            self._entries.append(entry)

    def _obey(self) -> None:
        loop = self._loop
        for _ in range(len(self._inbox)):
            kind, *values = self._inbox.popleft()
            self._heard += 1
            if kind == "do":
                loop.do(*values)
            elif kind == "project":
                loop.set_project(*values)
            elif kind == "transport":
                try:
                    getattr(loop.rig.transport, values[0])(*values[1], **values[2])
                except SpatialkeyError as error:
                    self.mention("say", str(error))
            elif kind == "volumes":
                loop.volumes.feed = values[0]
            elif kind == "streams":
                loop.stream_to(*values)
            elif kind == "audience":
                loop.audience.address = values[0]
            elif kind == "camera":
                loop.rig.director.camera = values[0]
            elif kind == "stock":
                loop.rig.director.takes, loop.rig.director.cameras = values
            elif kind == "tell":
                loop.receiver.tell(*values)
            else:
                loop.stopping = True

    def _read(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._inbox.append(self._wire.receive())
        self._inbox.append(("close",))

    def _write(self) -> None:
        with suppress(OSError):
            while self._wake.wait():
                self._wake.clear()
                while self._outbox:
                    if not self._outbox[0]:
                        return
                    self._wire.send(*self._outbox[0])
                    self._outbox.popleft()


def serve(pipe: Connection) -> None:
    """Until the window says so or is gone. Ctrl-C reaches both, and is the window's to handle."""
    leave_endings_to_the_parent()
    pieces, setup, recording = (wire := Wire(pipe, lends=False)).receive()
    window = _Window(wire)
    try:
        loop = LiveLoop(pieces, setup, lambda news: window.mention("say", news))
    except SpatialkeyError as error:
        window.finish("failed", str(error))
        return
    signal.signal(signal.SIGTERM, lambda *_: setattr(loop, "stopping", True))
    try:
        if recording:
            loop.do("command", "record")
        window.serve(loop)
    finally:
        loop.close()
    journal = loop.journal
    window.finish("done", *((journal.written, journal.owed) if journal else ([], [])))
