"""The history of the files that saves have replaced. Failing to keep it never fails a save."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from spatialkey.base.state import state_folder

MOST_VERSIONS, MOST_BYTES = 30, 500 << 20  # Of each file, and in all.


class Version(NamedTuple):
    """`saved` is in nanoseconds since 1970, and `size` in bytes."""

    saved: int
    size: int
    file: Path


def add_version(path: Path) -> None:
    folder = _folder_of(path)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (part := folder / "part").write_bytes(path.read_bytes())
        part.replace(folder / f"{path.stat().st_mtime_ns}{path.suffix}")
        _prune(folder)
    with suppress(OSError):
        (folder / "part").unlink()


def versions_of(path: Path) -> list[Version]:
    """The newest first."""
    return _listed(_folder_of(path), "*")


def _folder_of(path: Path) -> Path:
    whole = os.fsencode(os.path.normcase(os.path.realpath(path)))
    return (
        state_folder() / "versions" / f"{path.stem[:40]}-{hashlib.sha256(whole).hexdigest()[:12]}"
    )


def _listed(folder: Path, pattern: str) -> list[Version]:
    found = []
    for file in folder.glob(pattern):
        with suppress(OSError, ValueError):
            found.append(Version(int(file.stem), file.stat().st_size, file))
    return sorted(found, reverse=True)


def _prune(folder: Path) -> None:
    """The oldest go first, but never the newest of the file that is being saved."""
    newest, *others = _listed(folder, "*")
    for version in others[MOST_VERSIONS - 1 :]:
        version.file.unlink()
    room = MOST_BYTES - newest.size
    for version in _listed(folder.parent, "*/*"):
        if version != newest and (room := room - version.size) < 0:
            version.file.unlink()
            if not any(version.file.parent.iterdir()):
                version.file.parent.rmdir()
