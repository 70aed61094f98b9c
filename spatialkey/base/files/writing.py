"""Writing files all or not at all."""

import os
import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files.former import keep_former, note_written, unused_beside
from spatialkey.base.files.reading import cause_of

# On Windows, a virus scanner or a sync client holds a file for a moment after each change.
_TRIES, _PAUSE = 20, 0.05


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file beside `path`, which takes its place only if the block succeeds."""
    _require_usable_name(path)
    final = Path(os.path.realpath(path))
    try:
        if final.is_dir():
            raise SpatialkeyError(f"{path}: cannot write: this is a folder")
        if final.exists() and not final.is_file():
            raise SpatialkeyError(f"{path}: cannot write: this is not an ordinary file")
        final.parent.mkdir(parents=True, exist_ok=True)
        with scratch_in(final.parent, path.suffix) as scratch:
            scratch.touch(exist_ok=False)
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            if final.exists():
                keep_former(path, scratch)
                shutil.copymode(final, scratch)
            _put_in_place(scratch, final, path)
            note_written(final)
    except OSError as error:
        raise SpatialkeyError(f"{path}: cannot write: {cause_of(error)}") from None


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def scratch_in(folder: Path, suffix: str = "") -> Iterator[Path]:
    """A name for a file or a folder, which is removed afterwards.

    Make it inside the block, so that there is no moment at which Ctrl-C would leave it.
    """
    scratch = folder / f".spatialkey-{os.getpid()}-{secrets.token_hex(4)}{suffix}"
    try:
        yield scratch
    finally:
        remove(scratch)


def remove(scratch: Path) -> None:
    """A file or a folder, even if Ctrl-C comes meanwhile."""
    try:
        _remove(scratch)
    finally:
        _remove(scratch)


def remove_scratch(folder: Path, process: int) -> None:
    """Of a process that was ended from outside. Windows gives it no chance to do so itself."""
    for scratch in folder.glob(f".spatialkey-{process}-*"):
        remove(scratch)


def require_writable(path: Path) -> None:
    """Find out before the performance, and without touching the file."""
    _require_usable_name(path)
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        raise SpatialkeyError(f"{path}: cannot write: this is a folder")
    nearest = next(p for p in (path, *path.absolute().parents) if os.path.exists(p))  # noqa: PTH110
    if nearest != path and not nearest.is_dir():
        raise SpatialkeyError(f"{path}: cannot write: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise SpatialkeyError(f"{path}: cannot write: permission denied")


def _require_usable_name(path: Path) -> None:
    """Windows would write to a device, a hidden stream or another name, and report no error."""
    if sys.platform == "win32":
        name = path.name
        if PureWindowsPath(name).is_reserved() or re.search(r'[<>:"|?*]|[. ]$', name):
            raise SpatialkeyError(f"{path}: cannot write: Windows does not allow this name")


def _put_in_place(scratch: Path, final: Path, path: Path) -> None:
    for _ in range(_TRIES if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            scratch.replace(final)
            return
        time.sleep(_PAUSE)
    try:
        scratch.replace(final)
    except PermissionError:
        scratch.replace(other := unused_beside(final, "new"))
        raise SpatialkeyError(
            f"{path}: cannot write: it is locked, or open in another program;"
            f" what was to replace it is in {other.name}"
        ) from None


def _remove(scratch: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(scratch, ignore_errors=True) if scratch.is_dir() else scratch.unlink()
