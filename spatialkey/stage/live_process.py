"""The live loop in a process of its own. Open3D holds the GIL while it draws, so a thread waits."""

import io
import pickle
import signal
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.control.layout import Cursors, Layout
from spatialkey.stage.live_hands import HandReport
from spatialkey.stage.live_loop import LiveLoop
from spatialkey.stage.live_setup import Piece, Setup
from spatialkey.tracking.devices import Reading
from spatialkey.tracking.outputs import Frame

_STEPS_A_SNAPSHOT = 2
_MOST_STEPS = 120 * 30  # Kept for a window that has stopped listening.
_MOST_NEWS = 200

Message = tuple[Any, ...]


class Snapshot(NamedTuple):
    """
    Attributes:
        steps: since the last snapshot, the cursors of each, and its time in the recording if any.
        heard: how many of the window's messages have been acted on.
        playing: the time in the take that is playing.
    """

    time: float
    piece: int
    pose: Pose
    steps: list[tuple[Cursors, float | None]]
    hands: dict[str, HandReport]
    readings: dict[str, Reading]
    presses: int
    panicked: bool
    playing: float | None
    heard: int


class Wire:
    """A pipe whose two ends have the same character, which is therefore never sent."""

    def __init__(self, pipe: Connection, character: Character) -> None:
        self.pipe, self._character = pipe, character

    def send(self, *message: object) -> None:
        pickler = pickle.Pickler(buffer := io.BytesIO())
        pickler.persistent_id = lambda obj: 1 if obj is self._character else None  # type: ignore
        pickler.dump(message)
        self.pipe.send_bytes(buffer.getvalue())

    def receive(self) -> Message:
        unpickler = pickle.Unpickler(io.BytesIO(self.pipe.recv_bytes()))
        unpickler.persistent_load = lambda pid: self._character  # type: ignore
        return unpickler.load()


class _Window:
    """The output that is the studio. Threads do the talking, so a slow window only skips frames."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._inbox, self._outbox = deque[Message](), deque[Message]()
        self._steps = deque[tuple[Cursors, float | None]](maxlen=_MOST_STEPS)
        self._heard = 0
        self._wake = threading.Event()
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def serve(self, loop: LiveLoop) -> None:
        self._loop = loop
        loop.outputs.append(self)
        loop.on_take = lambda take: self.post("take", take)
        loop.rig.on_drop = lambda space, place: self.mention("drop", space, place)
        threading.Thread(target=self._read, daemon=True).start()
        self.post("ready", str(loop.receiver), loop.receiver.listening)
        loop.run(self._obey)

    def post(self, *message: object) -> None:
        self._outbox.append(message)
        self._wake.set()

    def mention(self, *message: object) -> None:
        if len(self._outbox) < _MOST_NEWS:
            self.post(*message)

    def send(self, frame: Frame) -> None:
        rig = self._loop.rig
        recorder, playback = rig.stage.recorder, rig.stage.playback
        self._steps.append((frame.cursors, recorder.time if recorder else None))
        if len(self._steps) >= _STEPS_A_SNAPSHOT and not self._outbox:
            snapshot = Snapshot(
                frame.time,
                rig.piece,
                frame.pose,
                list(self._steps),
                rig.hands.reports(frame.time),
                rig.devices.readings(frame.time),
                rig.presses,
                rig.hands.panicked,
                playback.time if playback else None,
                self._heard,
            )
            self._steps.clear()
            self.post("snapshot", snapshot)

    def close(self) -> None:
        pass

    def finish(self, *last: object) -> None:
        self.post(*last)
        self.post()
        self._writer.join()

    def _obey(self) -> None:
        loop = self._loop
        for _ in range(len(self._inbox)):
            kind, *values = self._inbox.popleft()
            self._heard += 1
            if kind == "do":
                loop.do(*values)
            elif kind == "layout":
                self._edit(*values)
            elif kind == "play":
                loop.rig.play(*values)
            elif kind == "loop":
                loop.rig.stage.loop = values[0]
            elif kind == "volumes":
                loop.volumes.set_feed(*values)
            elif kind == "streams":
                loop.stream_to(*values)
            else:
                loop.stopping = True

    def _edit(self, piece: int, layout: Layout) -> None:
        rig = self._loop.rig
        title, project = rig.pieces[piece]
        rig.pieces[piece] = Piece(title, replace(project, layout=layout))
        if piece == rig.piece:
            rig.set_project(rig.pieces[piece].project)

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


def serve(pipe: Connection, pieces: Sequence[Piece], setup: Setup, recording: bool) -> None:
    """Until the window says so or is gone. Ctrl-C reaches both, and is the window's to handle."""
    for name in ("SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    window = _Window(Wire(pipe, pieces[0].project.layout.character))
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
