"""Reading files within a limit, and finding those that they name."""

import json
import logging
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, quoted

MAX_FILE_BYTES = 1 << 30
MAX_TEXT_BYTES = 256 << 20

_read: set[str] = set()
_notes: list[dict[Path, None]] = []

# It would report an empty file, which our own error does better.
logging.getLogger("bs4.dammit").disabled = True


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The file's content. Errors give the cause alone: wrap the call in `located(path)`."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise SpatialkeyError("this is a folder, not a file")
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISFIFO(status.st_mode)):
            raise SpatialkeyError("this is not an ordinary file")
        too_large = SpatialkeyError(f"the file is larger than the limit of {limit >> 20} MB")
        if status.st_size > limit:
            raise too_large
        with path.open("rb") as file:
            # A pipe has no size, so it is read up to the limit. A file in /proc may never end.
            data = file.read(status.st_size if stat.S_ISREG(status.st_mode) else limit + 1)
        if len(data) > limit:
            raise too_large
    except OSError as error:
        raise SpatialkeyError(cause_of(error)) from None
    _read.add(os.path.realpath(path))
    for noted in _notes:
        noted[path] = None
    return data


def require_ordinary(path: Path) -> None:
    """For a file that another one names: a pipe would never answer."""
    if os.path.exists(path) and not (path.is_file() or path.is_dir()):  # noqa: PTH110
        raise SpatialkeyError("this is not an ordinary file")


def is_remote(name: str) -> bool:
    """Windows logs in to another computer merely to look for such a path."""
    return bool(re.match(r"\s*([/\\]{2}|[/\\]\?\?|[a-zA-Z][\w+.-]+://)", name))


def local_name(name: str) -> str:
    """A path that a file gives."""
    if is_remote(name):
        raise SpatialkeyError(f"{quoted(name)} is on the network; only local files are read")
    try:
        if b"\0" not in os.fsencode(name):
            return name
    except UnicodeError:
        pass
    raise SpatialkeyError(f"{quoted(name)} cannot be a file's name")


def is_under(file: Path, folder: Path) -> bool:
    """Whether it is in the folder or below it, once links are followed."""
    return Path(os.path.realpath(file)).is_relative_to(os.path.realpath(folder))


def relative_name(file: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:  # It is on another drive.
        return file.as_posix()


def file_beside(owner: Path, name: str) -> Path:
    """A part of a character. It must be in or under the same folder, and in no hidden one."""
    folder = Path(os.path.realpath(owner.parent))
    file = Path(os.path.realpath(folder / local_name(name).replace("\\", "/")))
    if not is_under(file, folder):
        raise SpatialkeyError("only files in or under the character's folder are read")
    if any(part.startswith(".") for part in file.relative_to(folder).parts):
        raise SpatialkeyError("hidden files are not read")
    if not os.path.isfile(file):  # noqa: PTH113 (never raises, even on odd names)
        raise SpatialkeyError("no such file")
    return file


def decode_text(data: bytes) -> str:
    """Text with `\\n` line ends, from any form of Unicode, or else from Windows-1252."""
    from bs4.dammit import UnicodeDammit  # It would nearly double the time of `--help`.

    text = UnicodeDammit(data, [json.detect_encoding(data), "cp1252"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a\0")


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path, MAX_TEXT_BYTES))


@contextmanager
def noting_reads() -> Iterator[dict[Path, None]]:
    """Yields the files that are read in the block, as they are named and in order."""
    _notes.append(noted := dict[Path, None]())
    try:
        yield noted
    finally:
        _notes.pop()


def was_read(path: Path) -> bool:
    """By this program, since it started."""
    return os.path.realpath(path) in _read


def cause_of(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
