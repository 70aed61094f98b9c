"""Slow work that runs on a thread while the window stays live."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.progress import Progress

T = TypeVar("T")


class Jobs:
    """There is one at a time.

    Attributes:
        activity: what it is doing, or "" if there is none.
    """

    def __init__(self) -> None:
        self._job: tuple[Future[Any], Callable[[Any], object]] | None = None
        self._closed, self.activity = False, ""

    def start(
        self, activity: str, work: Callable[[Progress], T], done: Callable[[T], object]
    ) -> None:
        """`done` is called in a later `tick`."""
        if self._job:
            raise SpatialkeyError(f"wait for this to end: {self.activity}")
        self.activity, pool = activity, ThreadPoolExecutor(1)
        self._job = pool.submit(work, self._report), done
        pool.shutdown(wait=False)

    def tick(self) -> None:
        if self._job and self._job[0].done():
            (job, done), self._job, self.activity = self._job, None, ""
            done(job.result())

    def close(self) -> None:
        self._closed = True

    def _report(self, activity: str, done: int, total: int) -> None:
        if self._closed:
            raise SpatialkeyError("the work was abandoned")
        self.activity = f"{activity}, {100 * done // total}%"


def apart(work: Callable[[Progress], T], progress: Progress) -> T:
    """Do it in another process, and wait. It is for a library that would stop all other threads."""
    context = multiprocessing.get_context("spawn")
    reports, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(work, theirs), daemon=True)
    process.start()
    theirs.close()
    try:
        while (report := reports.recv())[0] == "progress":
            progress(*report[1])
    except EOFError:
        raise SpatialkeyError("the work stopped unexpectedly") from None
    finally:
        process.terminate()
        process.join()
    if report[0] == "failed":
        raise SpatialkeyError(report[1])
    return report[1]


def _work(work: Callable[[Progress], object], reports: Connection) -> None:
    try:
        reports.send(("done", work(lambda *state: reports.send(("progress", state)))))
    except SpatialkeyError as error:
        reports.send(("failed", str(error)))
