"""Waits that end on time."""

import ctypes
import sys
from functools import cache


@cache
def sharpen_timers() -> None:
    """Unless a process asks, Windows ends its waits on a tick of 16 ms, which is two steps."""
    if sys.platform == "win32":
        ctypes.WinDLL("winmm").timeBeginPeriod(1)
