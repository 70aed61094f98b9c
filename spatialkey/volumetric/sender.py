"""Sending volumes as they are performed, without ever making the performer wait.

A process of its own slices and sends, so it does not even share the interpreter's lock. When it is
ready for a volume it asks, and a thread here answers with the newest pose. Older ones are dropped.
"""

import multiprocessing
import signal
import threading
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.volumetric.display import Display
from spatialkey.volumetric.fit import Fit
from spatialkey.volumetric.marks import Marks
from spatialkey.volumetric.slicer import Slicer
from spatialkey.volumetric.stream import Link, check_stream

_STOP = "stop"
_LAST_WORDS = 0.5  # Seconds that closing allows for darkening the display.


@dataclass(frozen=True)
class Status:
    """
    Attributes:
        sent: volumes so far, of which `clipped` reached outside the display.
        problem: why nothing is being sent just now.
    """

    sent: int = 0
    clipped: int = 0
    problem: str | None = None


class VolumeSender:
    def __init__(self, character: Character, display: Display, style: str, host: str, port: int):
        check_stream(display)
        self.status = Status()
        self._newest: tuple[Pose, Fit, Marks | None] | None = None
        self._closing = threading.Event()
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs, host, port), daemon=True)
        self._process.start()
        theirs.close()
        subject = replace(character, clips=(), source=None), display, style
        self._courier = threading.Thread(target=self._answer, args=(subject,), daemon=True)
        self._courier.start()

    def offer(self, pose: Pose, fit: Fit, marks: Marks | None = None) -> None:
        """Returns at once. The pose is sent at the display's rate until a newer one is offered."""
        self._newest = pose, fit, marks

    def close(self) -> None:
        self._closing.set()
        self._process.join(_LAST_WORDS)
        self._process.kill()
        self._process.join()
        self._courier.join()
        self._pipe.close()

    def _answer(self, subject: tuple[Character, Display, str]) -> None:
        try:
            self._pipe.send(subject)
            while True:
                self.status = self._pipe.recv()
                self._pipe.send(_STOP if self._closing.is_set() else self._newest)
        except (EOFError, OSError):
            if not self._closing.is_set() and not self.status.problem:
                self.status = replace(self.status, problem="the process that slices has stopped")


def _work(pipe: Connection, host: str, port: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the performer's, who closes this.
    warnings.simplefilter("ignore")
    link = Link(host, port)
    with suppress(EOFError, OSError), threadpool_limits(1):
        try:
            _serve(pipe, Slicer(*pipe.recv()), link)
        except SpatialkeyError as error:
            pipe.send(Status(problem=str(error)))
    link.close()


def _serve(pipe: Connection, slicer: Slicer, link: Link) -> None:
    sent, clipped, volume, due = 0, 0, None, time.monotonic()
    try:
        while True:
            connected = link.connect()
            due = max(due + 1 / slicer.display.rate, now := time.monotonic())
            time.sleep(due - now)
            pipe.send(Status(sent, clipped, link.problem))
            if (moment := pipe.recv()) == _STOP:
                return
            if connected and moment:
                volume = slicer.volume(*moment)
                if link.send(volume):
                    sent, clipped = sent + 1, clipped + bool(volume.clipped)
    finally:
        if volume:
            link.darken(volume)
