"""Stopping at a signal by an exception, so that half-written files are removed.

A compiled loop calls Python to hand back its result, and Numba crashes if that raises. There the
exception waits for the next call or return outside.
"""

import signal
import sys
from types import FrameType

# What asks a program to end. Windows sends SIGBREAK when its terminal is closed.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
ENDINGS = tuple(getattr(signal, name) for name in _NAMES if hasattr(signal, name))
_HANDING_BACK = ("numba.core.serialize", "namedtuple_")  # The second makes named tuples.


def raise_at(number: int, stop: BaseException) -> None:
    def try_to_raise(frame: FrameType | None, *_: object) -> None:
        while frame and not frame.f_globals.get("__name__", "").startswith(_HANDING_BACK):
            frame = frame.f_back
        if frame is None:
            raise stop  # Which also takes this out of the profiler's place.
        sys.setprofile(try_to_raise)

    signal.signal(number, lambda _, frame: try_to_raise(frame))


def leave_endings_to_the_parent() -> None:
    """A terminal signals all of a program's processes, and the first one ends the others."""
    for number in set(ENDINGS) - {signal.SIGTERM}:
        signal.signal(number, signal.SIG_IGN)
