"""Exporting several takes at once, on every core."""

import multiprocessing
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import product
from multiprocessing.pool import Pool
from multiprocessing.process import BaseProcess
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.base.files.writing import remove_scratch
from spatialkey.base.names import file_names
from spatialkey.base.workers import awaited, cores, workers
from spatialkey.export.animation import check_export, export_take
from spatialkey.export.options import USUAL, ExportOptions, named_for
from spatialkey.stage.frames import frames_in
from spatialkey.stage.take import Take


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
        for file, result, warned in (awaited(results) for _ in jobs):
            for message in warned:
                warn(message)
            if isinstance(result, SpatialkeyError):
                failures.append(result)
            else:
                yield file, result
    if failures:
        raise failures[0]


@contextmanager
def _workers(count: int, folders: set[Path]) -> Iterator[Pool]:
    """Those that are stopped leave no scratch files."""
    others, ours = set(multiprocessing.active_children()), set[BaseProcess]()
    try:
        with workers(count) as pool:
            ours = set(multiprocessing.active_children()) - others
            yield pool
    finally:
        for folder, worker in product(folders, ours):
            remove_scratch(folder, worker.pid or 0)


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
