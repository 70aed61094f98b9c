"""What becomes of a file that is replaced.

One that could not be made again is kept beside the new one, and the user is told. Any of a kind
that holds their work also goes to the history.
"""

import filecmp
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from pathlib import Path

from spatialkey.base.errors import warn
from spatialkey.base.files.reading import MAX_TEXT_BYTES, is_under, was_read
from spatialkey.base.files.versions import add_version
from spatialkey.base.state import state_folder

_WORK = (".json", ".toml")
_written: dict[Path, int] = {}
_choice = ContextVar[tuple[bool | None, Callable[[str], None]]]("choice", default=(None, warn))


@contextmanager
def keeping_former(keep: bool, say: Callable[[str], None] = warn) -> Iterator[None]:
    """For a caller who knows whether what the block replaces would be a loss."""
    token = _choice.set((keep, say))
    try:
        yield
    finally:
        _choice.reset(token)


def keep_former(path: Path, new: Path) -> None:
    """`new` is about to take its place."""
    old, (keep, say) = Path(os.path.realpath(path)), _choice.get()
    if is_under(old, state_folder()) or not old.stat().st_size or _same(old, new):
        return
    if keep or (keep is None and (_is_an_input(old) or _holds_a_performance(old))):
        say(f"the former {path} is kept as {_kept_beside(old).name}")
    if old.suffix.lower() in _WORK:
        add_version(old)


def note_written(file: Path) -> None:
    _written[file] = file.stat().st_mtime_ns


def unused_beside(path: Path, word: str) -> Path:
    return next(name for name in _names(path, word) if not os.path.lexists(name))


def _names(path: Path, word: str) -> Iterator[Path]:
    return (path.with_stem(f"{path.stem}.{word}{f'_{n}' * (n > 1)}") for n in count(1))


def _kept_beside(old: Path) -> Path:
    names = _names(old, "former")
    kept = next(name for name in names if not os.path.lexists(name) or _same(old, name))
    if not kept.exists():
        try:
            os.link(old, kept)  # Which needs no room on the disk.
        except OSError:
            shutil.copy2(old, kept)
    return kept


def _same(file: Path, other: Path) -> bool:
    filecmp.clear_cache()  # It goes by times, which can be too coarse.
    return other.is_file() and filecmp.cmp(file, other, shallow=False)


def _is_an_input(file: Path) -> bool:
    """Reading back what this program wrote does not make it one."""
    return was_read(file) and _written.get(file) != file.stat().st_mtime_ns


def _holds_a_performance(file: Path) -> bool:
    """Takes or a log. It may be typed in any case, and saved as UTF-16."""
    with file.open("rb") as stream:
        head = stream.read(200)
        if file.suffix.lower() != ".json" and b'"format": "spatialkey-' not in head:
            return False
        text = (head + stream.read(MAX_TEXT_BYTES)).replace(b"\0", b"").lower()
    return b'"takes"' in text or b'"spatialkey-log"' in head
