"""A file that grows during a performance, without the loop ever waiting for the disk."""

import os
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files.former import keeping_former
from spatialkey.base.files.reading import cause_of
from spatialkey.base.files.writing import write_atomically

_FLUSH_SECONDS = 0.2
_MOST_WAITING = 64 << 20


class Appender:
    """Whole lines reach the disk five times a second, so a killed program loses next to nothing.

    An older file is kept beside it. If writing fails, that is said once, and the whole lines that
    were written stay.
    """

    def __init__(self, path: Path, heading: str, say: Callable[[str], None]) -> None:
        self.path, self._say = path, say
        self.begun = self.failed = False
        self._lines = deque([heading])
        self._given = self._taken = 0
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._write)
        self._writer.start()

    @property
    def busy(self) -> bool:
        return self._writer.is_alive()

    def add(self, lines: str) -> None:
        if self.failed:
            return
        self._given += len(lines)
        if self._given - self._taken > _MOST_WAITING:
            self._fail("the disk cannot keep up")
        else:
            self._lines.append(lines)

    def close(self, *, wait: bool = True) -> None:
        self._closing.set()
        if wait:
            self._writer.join()

    def _write(self) -> None:
        self._closing.wait(_FLUSH_SECONDS)
        try:
            if self.path.is_file() or not self.path.exists():
                with keeping_former(True, self._say):
                    write_atomically(self.path, self._take())
            self.begun = True
            with self.path.open("ab", buffering=0) as file:
                while True:
                    last = self._closing.is_set()
                    _append(file, self._take())
                    with suppress(OSError):  # A pipe cannot be synced.
                        os.fsync(file.fileno())
                    if last:
                        return
                    self._closing.wait(_FLUSH_SECONDS)
        except OSError as error:
            self._fail(cause_of(error))
        except SpatialkeyError as error:
            self._fail(str(error).rpartition("cannot write: ")[2])

    def _take(self) -> bytes:
        text = "".join(self._lines.popleft() for _ in range(len(self._lines)))
        self._taken += len(text)
        return text.encode()

    def _fail(self, cause: str) -> None:
        self.failed = True
        self._say(f"{self.path}: cannot write: {cause}; the performance goes on")


def _append(file: FileIO, lines: bytes) -> None:
    """A full disk takes a part of them, of which any torn line is cut off again."""
    done = 0
    try:
        while done < len(lines):
            done += file.write(lines[done:])
    except OSError:
        with suppress(OSError):
            file.truncate(file.tell() - (done - 1 - lines.rfind(b"\n", 0, done)))
        raise
