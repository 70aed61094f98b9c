"""The computer's screens."""

import sys
from contextlib import suppress
from typing import NamedTuple

from spatialkey.base.errors import SpatialkeyError


class ScreenArea(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def screens() -> list[ScreenArea]:
    """From left to right. Those that mirror each other are one."""
    import screeninfo

    # Window managers go by Xinerama's list.
    for source in (*["xinerama"] * (sys.platform == "linux"), None):
        with suppress(screeninfo.ScreenInfoError):
            found = screeninfo.get_monitors(source)
            return sorted({ScreenArea(m.x, m.y, m.width, m.height) for m in found})
    return []


def screen_numbered(number: int) -> ScreenArea:
    if number > len(found := screens()):
        listed = ", ".join(f"{n} ({s.width}x{s.height})" for n, s in enumerate(found, 1))
        raise SpatialkeyError(f"no screen {number}; from the left, there are: {listed or 'none'}")
    return found[number - 1]
