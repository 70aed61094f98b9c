"""The live loop's output to the audience's window, which is another process."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import AuthenticationError, current_process
from multiprocessing.connection import Client

from spatialkey.live.setup import Piece
from spatialkey.live.wire import Wire
from spatialkey.stage.frame import ActorFrame, Frame


class AudienceOutput:
    """The window asks for each frame, so a slow one costs the loop less.

    Args:
        pieces: the show's. The window is given them at first, to be ready for any cue.

    Attributes:
        address: where the window listens, if it is open. It may change at any step.
        camera: the name of the one that it looks through.
    """

    def __init__(self, camera: str, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        self.address: str | None = None
        self.camera = camera
        self._line: _Line | None = None

    def send(self, frame: Frame, lead: ActorFrame) -> None:
        if self.address != (self._line and self._line.address):
            self.close()
            stages = [(each.project.actors, each.project.scenery) for each in self._pieces]
            self._line = _Line(self.address, stages) if self.address else None
        if self._line:
            self._line.offer(frame, self.camera)

    def close(self) -> None:
        if self._line:
            self._line.close()
            self._line = None


class _Line:
    """A thread does all that could wait."""

    def __init__(self, address: str, stages: Sequence[object]) -> None:
        self.address, self._stages = address, stages
        self._asking: Wire | None = None
        self._packed, self._wake, self._closed = b"", threading.Event(), False
        threading.Thread(target=self._talk, daemon=True).start()

    def offer(self, frame: Frame, camera: str) -> None:
        if wire := self._asking:
            self._asking, self._packed = None, wire.packed(frame, camera, self._stages)
            self._stages = ()
            self._wake.set()

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    def _talk(self) -> None:
        with (
            suppress(EOFError, OSError, AuthenticationError),
            Client(self.address, authkey=current_process().authkey) as pipe,
        ):
            wire = Wire(pipe, lends=True)
            while not self._closed:
                pipe.recv_bytes()
                self._asking = wire
                self._wake.wait()
                self._wake.clear()
                if not self._closed:
                    pipe.send_bytes(self._packed)
