"""Writing the first actor's cursors or keys as they are performed, so that no crash loses them."""

import csv
import io
import os
from collections import deque
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from spatialkey.base.state import state_folder
from spatialkey.base.step import STEP
from spatialkey.base.tables import text_cell
from spatialkey.stage.recording import CursorKey, Entry, Recording
from spatialkey.stage.take import Take
from spatialkey.tracking.appender import Appender


class Unexported(NamedTuple):
    """A take that belongs in `path`. Until it is exported there, any `journal` has its inputs."""

    take: Take
    path: Path
    journal: Path | None


class Journal:
    """The first take goes to `path`, and the next to `name_2` and so on, wherever those are free.

    Attributes:
        owed: the takes that are still to be exported, as that is too slow to do during a show.
        written: the cursor paths that are complete, and their lengths in seconds.
    """

    def __init__(self, path: Path, say: Callable[[str], None]) -> None:
        self._base, self._say = path, say
        self._warns = not path.is_relative_to(state_folder())
        self.owed: list[Unexported] = []
        self.written: list[tuple[Path, float]] = []
        self._numbers = count(1)
        self._file: Appender | None = None
        self._closing = deque[tuple[Appender, Take, Path]]()
        self._recording: Recording | None = None
        self._path, self._is_all = path, False
        self._cells: dict[CursorKey, str] = {}

    def add(self, recording: Recording, entry: Entry) -> None:
        if recording is not self._recording:
            self._begin(recording)
        actor, file = recording.take.lead.actor, self._file
        assert file
        if self._is_all and recording.direct:
            self._is_all = False
            self._say(f"{self._path} holds cursors alone; for faces and bodies, record a .glb")
        if actor.layout:
            time, places = entry.step * STEP, entry.cursors
            rows = (
                (cell, *places[key].tolist()) for key, cell in self._cells.items() if key in places
            )
            file.add("".join(f"{time},{cell},{x},{y},{z}\n" for cell, x, y, z in rows))
        elif actor.scene and (events := entry.events.get(actor.name)):
            time = (entry.step - 1) * STEP
            lines = (",".join([f"{time:.4f}", _cell(e.name), *map(str, e.values)]) for e in events)
            file.add("".join(f"{line}\n" for line in lines))

    def finish(self, take: Take) -> None:
        assert self._file
        self._file.close(wait=False)
        self._closing.append((self._file, take, self._path))

    def close(self) -> None:
        for file in filter(None, (*(each[0] for each in self._closing), self._file)):
            file.close()
        self._settle()

    def _settle(self) -> None:
        """Only once a file's last lines are written is it known to be whole."""
        while self._closing and not self._closing[0][0].busy:
            file, take, path = self._closing.popleft()
            if file.path == path and not file.failed:
                self.written.append((path, take.length))
            else:
                self.owed.append(Unexported(take, path, file.path if file.begun else None))

    def _begin(self, recording: Recording) -> None:
        take, actor = recording.take, recording.take.lead.actor
        is_whole = len(take.actors) == 1 and actor.only_blends and take.lead.is_blank
        base = self._path = self._base
        while (number := next(self._numbers)) > 1:
            self._path = base.with_stem(f"{base.stem}_{number}")
            if not os.path.lexists(self._path):
                break
        journal = self._path
        if journal.suffix.lower() != ".csv" or not is_whole:
            # An earlier crash's journal is left alone.
            names = (f"{journal.stem}.recording{f'_{n}' * (n > 1)}.csv" for n in count(1))
            journal = next(p for p in map(journal.with_name, names) if not os.path.lexists(p))
        self._settle()
        heading = f"time,{'space' if actor.layout else 'input'},x,y,z\n"
        self._file = Appender(journal, heading, self._say)
        self._recording, self._is_all = recording, journal == self._path and self._warns
        self._cells = {(actor.name, s.name): _cell(s.name) for s in actor.spaces}
        self._say(f"recording {self._path}")


def spare_folder() -> Path:
    """Where takes are journalled that have no file of their own."""
    return state_folder() / "recordings"


def unexported(folder: Path) -> list[Path]:
    """The journals that a crash left there, or that a show is writing now."""
    return sorted(folder.glob("*.csv" if folder == spare_folder() else "*.recording*.csv"))


def _cell(name: str) -> str:
    text = io.StringIO()
    csv.writer(text).writerow([text_cell(name)])
    return text.getvalue().removesuffix("\r\n")
