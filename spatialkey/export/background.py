"""Exporting in another process: the window stays live, and Open3D can draw off screen there."""

import multiprocessing
import signal
import warnings
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.progress import Progress
from spatialkey.base.stopping import raise_at
from spatialkey.export.animation import check_export, export_take
from spatialkey.export.options import USUAL, ExportOptions
from spatialkey.stage.frames import DEFAULT_FPS
from spatialkey.stage.take import Take

# Writes a take to a path, and says in a few words what it wrote.
Writer = Callable[[Take, Path, Progress], str]


class ExportJob:
    """
    Attributes:
        activity, fraction: how far it is.
    """

    def __init__(
        self,
        take: Take,
        path: Path,
        write: Writer | None = None,
        fps: float = DEFAULT_FPS,
        options: ExportOptions = USUAL,
    ) -> None:
        if write is None:
            check_export(take, path, options)
        self.path, self.activity, self.fraction = path, "starting", 0.0
        context = multiprocessing.get_context("spawn")
        self._reports, theirs = context.Pipe(duplex=False)
        write = write or partial(_write, fps, options)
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
        except EOFError:
            raise SpatialkeyError(f"{self.path}: the export stopped unexpectedly") from None
        return None

    def cancel(self) -> None:
        self._process.terminate()
        self._process.join()


def _write(fps: float, options: ExportOptions, take: Take, path: Path, progress: Progress) -> str:
    return str(export_take(take, path, fps, progress, options=options))


def _work(take: Take, path: Path, write: Writer, reports: Connection) -> None:
    raise_at(signal.SIGTERM, SystemExit())

    def progress(activity: str, done: int, total: int) -> None:
        if 200 * done // total != 200 * (done - 1) // total:
            reports.send(("progress", activity, done / total))

    with warnings.catch_warnings(record=True) as caught:
        try:
            summary = write(take, path, progress)
            reports.send(("done", "; ".join([summary, *(str(w.message) for w in caught)]), 1.0))
        except SpatialkeyError as error:
            reports.send(("failed", str(error), 0.0))
