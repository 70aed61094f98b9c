"""Writing the first actor's cursors or keys as they are performed, so that no crash loses them."""

import csv
import io
import os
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
    """A take that belongs in `path`. Until it is exported there, `journal` has its inputs."""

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
        self._warns = not path.is_relative_to(state_folder())
        self.owed: list[Unexported] = []
        self.written: list[tuple[Path, float]] = []
        self._numbers = count(1)
        self._files: list[Appender] = []
        self._recording: Recording | None = None
        self._path, self._is_all = path, False
        self._cells: dict[CursorKey, str] = {}

    def add(self, recording: Recording, entry: Entry) -> None:
        if recording is not self._recording:
            self._begin(recording)
        actor = recording.take.lead.actor
        if self._is_all and recording.direct:
            self._is_all = False
            self._say(f"{self._path} holds cursors alone; for faces and bodies, record a .glb")
        if actor.layout:
            time, places = entry.step * STEP, entry.cursors
            rows = (
                (cell, *places[key].tolist()) for key, cell in self._cells.items() if key in places
            )
            self._files[-1].add("".join(f"{time},{cell},{x},{y},{z}\n" for cell, x, y, z in rows))
        elif actor.scene and (events := entry.events.get(actor.name)):
            time = (entry.step - 1) * STEP
            lines = (",".join([f"{time:.4f}", _cell(e.name), *map(str, e.values)]) for e in events)
            self._files[-1].add("".join(f"{line}\n" for line in lines))

    def finish(self, take: Take) -> None:
        file = self._files[-1]
        file.close(wait=False)
        if file.path == self._path and not file.failed:
            self.written.append((file.path, take.length))
        else:
            self.owed.append(Unexported(take, self._path, file.path))

    def close(self) -> None:
        for file in self._files:
            file.close()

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
        self._files = [file for file in self._files if file.busy]
        heading = f"time,{'space' if actor.layout else 'input'},x,y,z\n"
        self._files.append(Appender(journal, heading, self._say))
        self._recording, self._is_all = recording, journal == self._path and self._warns
        self._cells = {(actor.name, s.name): _cell(s.name) for s in actor.spaces}
        self._say(f"recording {self._path}")


def _cell(name: str) -> str:
    text = io.StringIO()
    csv.writer(text).writerow([text_cell(name)])
    return text.getvalue().removesuffix("\r\n")
