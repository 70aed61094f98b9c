"""Writing each take as a cursor path while it is performed, so that no crash can lose it."""

import csv
import io
import os
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from spatialkey.base.tables import text_cell
from spatialkey.control.layout import Cursors
from spatialkey.motion.take import Take
from spatialkey.stage.recorder import Recorder
from spatialkey.tracking.appender import Appender


class Recorded(NamedTuple):
    """A take that belongs in `path`. Until it is exported there, `journal` has its cursors."""

    take: Take
    path: Path
    journal: Path


class Journal:
    """The first take goes to `path`, and the next to `name_2` and so on, wherever those are free.

    Attributes:
        owed: the takes that are still to be exported, as that is too slow to do during a show.
        written: the cursor paths that are complete, and their lengths in seconds.
    """

    def __init__(self, path: Path, say: Callable[[str], None]) -> None:
        self._base, self._say = path, say
        self.owed: list[Recorded] = []
        self.written: list[tuple[Path, float]] = []
        self._numbers = count(1)
        self._files: list[Appender] = []
        self._recorder: Recorder | None = None
        self._path = path
        self._cells: dict[str, str] = {}

    def follow(self, recorder: Recorder | None, cursors: Cursors) -> None:
        """Call after each step."""
        if recorder is None:
            return
        if recorder is not self._recorder:
            self._begin(recorder)
        self._write(recorder.time, cursors)

    def finish(self, take: Take) -> None:
        file = self._files[-1]
        file.close(wait=False)
        if file.path == self._path and not file.failed:
            self.written.append((file.path, take.path.duration))
        else:
            self.owed.append(Recorded(take, self._path, file.path))

    def close(self) -> None:
        for file in self._files:
            file.close()

    def _begin(self, recorder: Recorder) -> None:
        base = self._path = self._base
        while (number := next(self._numbers)) > 1:
            self._path = base.with_stem(f"{base.stem}_{number}")
            if not os.path.lexists(self._path):
                break
        journal = self._path
        if journal.suffix.lower() != ".csv":  # An earlier crash's journal is left alone.
            names = (f"{journal.stem}.recording{f'_{n}' * (n > 1)}.csv" for n in count(1))
            journal = next(p for p in map(journal.with_name, names) if not os.path.lexists(p))
        self._files = [file for file in self._files if file.busy]
        self._files.append(Appender(journal, "time,space,x,y,z\n", self._say))
        self._recorder, self._cells = recorder, {n: _cell(n) for n in recorder.first}
        self._write(0.0, recorder.first)
        self._say(f"recording {self._path}")

    def _write(self, time: float, cursors: Cursors) -> None:
        rows = ((self._cells[space], *cursor.tolist()) for space, cursor in cursors.items())
        self._files[-1].add("".join(f"{time},{name},{x},{y},{z}\n" for name, x, y, z in rows))


def _cell(name: str) -> str:
    text = io.StringIO()
    csv.writer(text).writerow([text_cell(name)])
    return text.getvalue().removesuffix("\r\n")
