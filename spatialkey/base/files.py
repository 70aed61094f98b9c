"""Reading files within a limit, and writing them all or not at all."""

import codecs
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError

MAX_FILE_BYTES = 1 << 30
MAX_TEXT_BYTES = 256 << 20


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The file's content. Errors give the cause alone: wrap the call in `located(path)`."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise SpatialkeyError("this is a folder, not a file")
        too_large = SpatialkeyError(f"the file is larger than the limit of {limit >> 20} MB")
        if status.st_size > limit:
            raise too_large
        with path.open("rb") as file:
            # A pipe has no size, so it is read up to the limit.
            data = file.read() if stat.S_ISREG(status.st_mode) else file.read(limit + 1)
        if len(data) > limit:
            raise too_large
    except OSError as error:
        raise SpatialkeyError(_cause(error)) from None
    return data


def read_beside(owner: Path, name: str) -> bytes:
    """A file that another one names. Only those in or under that one's folder are read."""
    folder = Path(os.path.realpath(owner.parent))
    file = Path(os.path.realpath(folder / name.replace("\\", "/").replace("\0", "")))
    if "://" in name or not file.is_relative_to(folder):
        raise SpatialkeyError("only files in or under the character's folder are read")
    if not os.path.isfile(file):  # noqa: PTH113 (never raises, even on odd names)
        raise SpatialkeyError("no such file")
    return read_bytes(file)


def decode_text(data: bytes) -> str:
    """Text with `\\n` line ends, from UTF-8 or UTF-16 with or without a BOM, or Windows-1252."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif data[1:4:2] == b"\0\0":
        encoding = "utf-16-le"
    elif data[0:3:2] == b"\0\0":
        encoding = "utf-16-be"
    else:
        encoding = "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a\0")


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path, MAX_TEXT_BYTES))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file beside `path`, which takes its place only if the block succeeds."""
    final = Path(os.path.realpath(path))
    scratch = final.with_name(f".spatialkey-{secrets.token_hex(4)}{path.suffix}")
    try:
        if final.is_dir():
            raise SpatialkeyError(f"{path}: cannot write: this is a folder")
        final.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(exist_ok=False)
        try:
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            if final.exists():
                shutil.copymode(final, scratch)
            scratch.replace(final)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise SpatialkeyError(f"{path}: cannot write: {_cause(error)}") from None


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
