"""The log of raw input: a line of JSON for the set-up, then one for each packet or gesture."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.base.limits import at_most
from spatialkey.tracking.appender import Appender
from spatialkey.tracking.events import Channel, Packet

FORMAT, VERSION = "spatialkey-log", 1
_LONGEST_LINE = 1 << 22
_MOST_STEPS = 120 * 3600 * 48
_LONGEST_SILENCE = 4  # Hours. A replay has to step through it all.

# The name of something that the user did in the window, and its arguments.
Gesture = list[Any]


class LogWriter:
    """Input is stamped with the step that it came before, which is all that a replay needs."""

    def __init__(self, path: Path, setup: Mapping[str, Any], say: Callable[[str], None]) -> None:
        heading = json.dumps({"format": FORMAT, "version": VERSION, **setup}, default=str)
        self._file = Appender(path, heading + "\n", say)

    def packet(self, step: int, packet: Packet) -> None:
        data, source = b64encode(packet.data).decode(), f", {packet.source}" * bool(packet.source)
        self._file.add(f'[{step}, "{packet.channel}", "{data}"{source}]\n')

    def gesture(self, step: int, gesture: Gesture) -> None:
        self._file.add(json.dumps([step, *gesture]) + "\n")

    def close(self) -> None:
        self._file.close()


def read_setup(path: Path) -> dict[str, Any]:
    try:
        setup = json.loads(next(_lines(path), b""))
    except (ValueError, RecursionError):
        setup = None
    if not isinstance(setup, dict) or setup.get("format") != FORMAT:
        raise SpatialkeyError("line 1: this is not a log that `live --log` wrote")
    if setup.get("version") not in (VERSION, str(VERSION)):
        raise SpatialkeyError("this log is from a newer spatialkey; upgrade to read it")
    return setup


def read_entries(path: Path) -> Iterator[tuple[int, int, Packet | Gesture]]:
    """Each entry's line, its step and its content."""
    latest = 0
    for number, line in enumerate(_lines(path), 1):
        if number == 1 or not line.strip():
            continue
        try:
            step, kind, *rest = json.loads(line)
            if not isinstance(step, int) or not 0 <= step <= _MOST_STEPS:
                raise ValueError(step)
            entry: Packet | Gesture = [kind, *rest]
            if kind in get_args(Channel):
                entry = Packet(kind, b64decode(rest[0], validate=True), *rest[1:2])
        except (ValueError, TypeError, IndexError, RecursionError):
            if line.endswith(b"\n") or len(line) == _LONGEST_LINE:
                raise SpatialkeyError(f"line {number}: this entry is damaged") from None
            warn(f"{path}: line {number} is cut short, and is left out")
            return
        at_most(
            (step - latest) / 120 / 3600, _LONGEST_SILENCE, f"silent hours before line {number}"
        )
        latest = max(latest, step)
        yield number, step, entry


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            while line := file.readline(_LONGEST_LINE):
                yield line
    except OSError as error:
        raise SpatialkeyError(str(error.strerror).lower()) from None
