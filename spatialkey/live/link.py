"""The window's end of the live loop's process."""

import multiprocessing
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError
from spatialkey.document.document import Document
from spatialkey.live.journal import Unexported, spare_folder
from spatialkey.live.process import serve
from spatialkey.live.setup import Piece, Setup
from spatialkey.live.wire import Message, Wire
from spatialkey.tracking.network import Address

_PATIENCE = 60.0  # Seconds, to start or to end.


class LiveLink:
    """Starts the process. Without a file to record to, takes are journalled beside the autosaves.

    Attributes:
        inbox: what has arrived, for the transport to take.
        sent: how many messages have gone out.
        description: where it receives; empty until it does. `ports` has each tracker's.
        ended: whether the process is over, and `problem`, why if it did not end well.
        written, owed: the journal's, once it has ended.
    """

    def __init__(self, documents: Sequence[Document], setup: Setup) -> None:
        self.documents, self.setup = list(documents), setup
        self.titles = [document.title for document in documents]
        self.inbox = deque[Message]()
        self.sent = 0
        self.description, self.ended = "", False
        self.ports: dict[int, Address] = {}
        self.problem: str | None = None
        self.written: list[tuple[Path, float]] = []
        self.owed: list[Unexported] = []
        spare = spare_folder() / time.strftime("%Y-%m-%d-%H%M%S.csv")
        pieces = [Piece(d.title, d.project) for d in documents]
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        self._wire = Wire(ours, lends=True)
        self._process = context.Process(target=serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        # The loop keeps what it is sent only for as long as this end does.
        self._first = pieces, replace(setup, record=setup.record or spare), bool(setup.record)
        # It reads only once it has started, and the window must not wait for that.
        first = self._wire.packed(*self._first)
        self._starting = threading.Thread(target=self._send, args=(first,), daemon=True)
        self._starting.start()

    @property
    def listening(self) -> Address | None:
        return next(iter(self.ports.values()), None)

    def send(self, *message: object) -> None:
        self._starting.join()
        self.sent += 1
        self._send(self._wire.packed(*message))

    def _send(self, packed: bytes) -> None:
        with suppress(OSError):
            self._wire.pipe.send_bytes(packed)

    def poll(self, seconds: float = 0.0) -> None:
        """Take in all that has arrived, waiting this long for the first."""
        try:
            while not self.ended and self._wire.pipe.poll(seconds):
                seconds, message = 0.0, self._wire.receive()
                if message[0] == "ready":
                    _, self.description, self.ports = message
                elif message[0] == "failed":
                    self.ended, self.problem = True, message[1]
                elif message[0] == "done":
                    self.ended, self.written, self.owed = True, message[1], message[2]
                else:
                    self.inbox.append(message)
        except (EOFError, OSError):
            self.ended, self.problem = True, "the live loop stopped unexpectedly"

    def wait_until_ready(self) -> None:
        deadline = time.perf_counter() + _PATIENCE
        while not self.description:
            if self.ended or time.perf_counter() > deadline:
                raise SpatialkeyError(self.problem or "the live loop did not start")
            self.poll(0.1)

    def close(self) -> None:
        if self._wire.pipe.closed:
            return
        self.send("close")
        deadline = time.perf_counter() + _PATIENCE
        while not self.ended and time.perf_counter() < deadline:
            self.poll(0.1)
        self._process.kill()
        self._process.join()
        self._wire.pipe.close()
        if self.setup.record is None:  # The takes are in the document now.
            journals = [*(path for path, _ in self.written), *(o.journal for o in self.owed)]
            for path in filter(None, journals):
                path.unlink(missing_ok=True)
            self.written, self.owed = [], []
