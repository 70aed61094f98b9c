"""Exporting in another process: the window stays live, and Open3D can draw off screen there."""

import multiprocessing
import signal
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files.writing import remove_scratch
from spatialkey.base.progress import Progress
from spatialkey.base.stopping import raise_at
from spatialkey.export.animation import check_export, check_together, export_take, export_together
from spatialkey.export.batch import checked_files, export_takes
from spatialkey.export.options import USUAL, ExportOptions
from spatialkey.stage.frames import DEFAULT_FPS
from spatialkey.stage.take import Take

# Writes a take to a path, and says in a few words what it wrote.
Writer = Callable[[Take, Path, Progress], str]
_PATIENCE = 5.0  # Seconds, for it to stop.


class ExportJob:
    """
    Attributes:
        activity, fraction: how far it is.
    """

    def __init__(self, take: Take, path: Path, write: Writer | None = None) -> None:
        """By default, it is written as the suffix says."""
        write = write or writer_for([take], path)
        self.path, self.activity, self.fraction = path, "starting", 0.0
        context = multiprocessing.get_context("spawn")
        self._reports, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(take, path, write, theirs))
        self._process.start()
        theirs.close()

    def poll(self) -> str | None:
        """What was written, once it is done. Raises if it failed."""
        try:
            while self._reports.poll():
                kind, text, self.fraction = self._reports.recv()
                if kind == "failed":
                    raise SpatialkeyError(text)
                if kind == "done":
                    return str(text)
                self.activity = text
        except (EOFError, OSError):
            raise SpatialkeyError(f"{self.path}: the export stopped unexpectedly") from None
        return None

    def cancel(self) -> None:
        """It is asked first: on Windows, ending a process gives it no chance to tidy up."""
        with suppress(OSError):
            self._reports.send("stop")
        self._process.join(_PATIENCE)
        self._process.kill()
        self._process.join()
        remove_scratch(self.path.parent, self._process.pid or 0)


def writer_for(
    takes: Sequence[Take],
    path: Path,
    fps: float = DEFAULT_FPS,
    options: ExportOptions = USUAL,
    *,
    together: bool = False,
) -> Writer:
    """Refuses at once what cannot work. Several takes get a file each, unless `together`."""
    if together:
        check_together(takes, path, options)
        return partial(_write_together, takes, fps, options)
    if len(takes) > 1:
        checked_files(takes, path, fps, options)
        return partial(_write_each, takes, fps, options)
    check_export(takes[0], path, options)
    return partial(_write, fps, options)


def _write(fps: float, options: ExportOptions, take: Take, path: Path, progress: Progress) -> str:
    return str(export_take(take, path, fps, progress, options=options))


def _write_together(
    takes: Sequence[Take],
    fps: float,
    options: ExportOptions,
    _: Take,
    path: Path,
    progress: Progress,
) -> str:
    return str(export_together(takes, path, fps, progress, options))


def _write_each(
    takes: Sequence[Take],
    fps: float,
    options: ExportOptions,
    _: Take,
    path: Path,
    progress: Progress,
) -> str:
    names = []
    for file, _summary in export_takes(takes, path, fps, options):
        names.append(str(file.relative_to(path.parent)))
        progress("exporting the takes", len(names), len(takes))
    return f"{len(names)} takes, as {', '.join(sorted(names))}"


def _work(take: Take, path: Path, write: Writer, reports: Connection) -> None:
    raise_at(signal.SIGTERM, SystemExit())

    def listen() -> None:
        with suppress(EOFError, OSError):
            reports.recv()
            signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=listen, daemon=True).start()

    def progress(activity: str, done: int, total: int) -> None:
        if 200 * done // total != 200 * (done - 1) // total:
            reports.send(("progress", activity, done / total))

    with warnings.catch_warnings(record=True) as caught:
        try:
            summary = write(take, path, progress)
            reports.send(("done", "; ".join([summary, *(str(w.message) for w in caught)]), 1.0))
        except SpatialkeyError as error:
            reports.send(("failed", str(error), 0.0))
