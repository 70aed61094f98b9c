"""Exporting several takes at once, on every core."""

import multiprocessing
import os
import signal
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import product
from multiprocessing.pool import IMapIterator, Pool
from pathlib import Path
from typing import TypeVar

from threadpoolctl import threadpool_limits

from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.base.files.writing import remove_scratch
from spatialkey.base.names import file_names
from spatialkey.base.stopping import leave_endings_to_the_parent, raise_at
from spatialkey.export.animation import check_export, export_take
from spatialkey.export.options import USUAL, ExportOptions, named_for
from spatialkey.stage.frames import frames_in
from spatialkey.stage.take import Take

T = TypeVar("T")
_GLANCE = 0.2  # Seconds.


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_files(
    takes: Sequence[Take], path: Path, fps: float, options: ExportOptions
) -> list[tuple[Take, Path]]:
    """Each take's name is added to the path's."""
    names = file_names(take.name for take in takes)
    jobs = [(take, named_for(path, n)) for take, n in zip(takes, names, strict=True)]
    for take, file in jobs:
        check_export(take, file, options)
        frames_in(take.duration, fps)
    return jobs


def export_takes(
    takes: Sequence[Take], path: Path, fps: float, options: ExportOptions = USUAL
) -> Iterator[tuple[Path, str]]:
    """Yields each file as it is done, with its summary.

    One that fails does not stop the others; the first failure is raised at the end.
    """
    jobs = checked_files(takes, path, fps, options)
    jobs.sort(key=lambda job: -job[0].duration)  # So that no long one is left for the end.
    failures = []
    with _workers(min(cores(), len(jobs)), {file.parent for _, file in jobs}) as pool:
        results = pool.imap_unordered(partial(_export, fps, options), jobs)
        for file, result, warned in (_awaited(results) for _ in jobs):
            for message in warned:
                warn(message)
            if isinstance(result, SpatialkeyError):
                failures.append(result)
            else:
                yield file, result
        pool.close()
        pool.join()
    if failures:
        raise failures[0]


def _awaited(results: "IMapIterator[T]") -> T:
    """A wait with no end would be deaf to a request to stop, and on Windows to Ctrl-C too."""
    while True:
        with suppress(multiprocessing.TimeoutError):
            return results.next(_GLANCE)


@contextmanager
def _workers(count: int, folders: set[Path]) -> Iterator[Pool]:
    others = set(multiprocessing.active_children())
    pool = multiprocessing.get_context("spawn").Pool(count, _begin)
    workers = set(multiprocessing.active_children()) - others
    try:
        yield pool
    finally:
        pool.terminate()
        for folder, worker in product(folders, workers):
            remove_scratch(folder, worker.pid or 0)


def _begin() -> None:
    leave_endings_to_the_parent()
    raise_at(signal.SIGTERM, SystemExit())
    threadpool_limits(1)


def _export(
    fps: float, options: ExportOptions, job: tuple[Take, Path]
) -> tuple[Path, str | SpatialkeyError, list[str]]:
    result: str | SpatialkeyError
    with warnings.catch_warnings(record=True) as caught:
        try:
            result = str(export_take(*job, fps, options=options))
        except SpatialkeyError as error:
            result = error
    return job[1], result, [str(each.message) for each in caught]
