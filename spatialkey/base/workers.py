"""Work on every core, which can be stopped at any moment."""

import multiprocessing
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.pool import IMapIterator, Pool
from multiprocessing.util import Finalize
from typing import TypeVar

from threadpoolctl import threadpool_limits

from spatialkey.base.stopping import leave_endings_to_the_parent, raise_at

T = TypeVar("T")
_GLANCE = 0.2  # Seconds.


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(count: int) -> Iterator[Pool]:
    pool = multiprocessing.get_context("spawn").Pool(count, _begin)
    try:
        yield pool
        pool.close()
        pool.join()
    finally:
        pool.terminate()


def awaited(results: "IMapIterator[T]") -> T:
    """A wait with no end would be deaf to a request to stop, and on Windows to Ctrl-C too."""
    while True:
        with suppress(multiprocessing.TimeoutError):
            return results.next(_GLANCE)


def _begin() -> None:
    leave_endings_to_the_parent()
    raise_at(signal.SIGTERM, SystemExit())
    # Raising in the middle of its exit could leave it stuck.
    Finalize(None, signal.signal, (signal.SIGTERM, signal.SIG_DFL), exitpriority=0)
    threadpool_limits(1)
