"""Progress bars on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from spatialkey.base.progress import Progress


@contextmanager
def progress_bars(unit: str = "frames") -> Iterator[Progress]:
    """One bar for each activity. Work that is over at once shows none, and a log gets few lines."""
    bars = {}

    def progress(activity: str, done: int, total: int) -> None:
        if activity not in bars:
            live = sys.stderr.isatty()
            delay = 0 if activity == "rendering" else 0.3 if live else 5
            bars[activity] = tqdm(
                desc=activity,
                total=total,
                unit=f" {unit}",
                delay=delay,
                mininterval=0.1 if live else 5,
            )
        bars[activity].update(done - bars[activity].n)
        if done == total:
            bars[activity].close()

    try:
        yield progress
    finally:
        for bar in bars.values():
            bar.close()
