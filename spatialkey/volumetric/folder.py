"""A folder of PNG slices, or of quilts, that only ever holds whole volumes of one export.

Each volume is written out of sight and then moved into place. If the folder has an earlier export,
the new one stays out of sight until it is complete. No other file in the folder is touched.

Changing one export for another takes many renames: the old manifest leaves first, and the new one
arrives last. If the program is killed between, `current` reads the new export, and the next export
to the folder finishes the change.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.files.reading import cause_of, read_bytes, require_ordinary
from spatialkey.base.files.writing import remove
from spatialkey.volumetric import manifest
from spatialkey.volumetric.display import Quilt
from spatialkey.volumetric.png import slice_png
from spatialkey.volumetric.quilt import picture_png, quilt_picture, quilt_tag
from spatialkey.volumetric.volume import Volume

_UNFINISHED = ".spatialkey-unfinished"
_VOLUME = re.compile(r"volume_\d{5,}")
_QUILT = re.compile(r"quilt_\d{5,}_qs\d+x\d+a[\d.]+\.png")
# File browsers leave the last three wherever they look.
_SLICE = re.compile(r"slice_\d{3,}\.png|\.DS_Store|Thumbs\.db|desktop\.ini")


def volume_name(number: int) -> str:
    return f"volume_{number:05d}"


def slice_name(index: int) -> str:
    return f"slice_{index:03d}.png"


def volume_files(volume: Volume, number: int) -> Iterator[tuple[Path, bytes]]:
    """The files of one volume, by their paths in the folder."""
    if isinstance(display := volume.display, Quilt):
        yield (
            Path(f"quilt_{number:05d}{quilt_tag(display)}.png"),
            picture_png(quilt_picture(volume)),
        )
    else:
        for index in range(display.shape[0]):
            yield Path(volume_name(number), slice_name(index)), slice_png(volume, index)


def earlier_export(folder: Path) -> list[Path]:
    """What an export to this folder would replace. Refuses if that might be someone's own work."""
    with _writing(folder):
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if not nearest.is_dir():
            raise SpatialkeyError(f"{nearest}: this is a file, and slices need a folder")
        found = []
        for path in sorted(folder.iterdir()) if folder.exists() else ():
            if path.name == manifest.NAME:
                with located(path):
                    require_ordinary(path)
                    ours = manifest.is_manifest(read_bytes(path, manifest.LARGEST))
                stranger = None if ours else path
            elif _VOLUME.fullmatch(path.name):
                inside = [path] if path.is_symlink() or not path.is_dir() else path.iterdir()
                odd = (p for p in inside if not _SLICE.fullmatch(p.name) or p.is_dir())
                stranger = next(odd, None)
            elif _QUILT.fullmatch(path.name):
                stranger = path if path.is_dir() else None
            else:
                continue
            if stranger:
                raise SpatialkeyError(
                    f"{stranger}: this is not from an export, and would be lost;"
                    " move it, or choose another folder"
                )
            found.append(path)
        return found


def write_folder(folder: Path, volumes: Iterable[Volume]) -> None:
    with _writing(folder), _workshop(folder) as workshop:
        new, old, part = (workshop / name for name in ("new", "old", "part"))
        home = new if earlier_export(folder) else folder
        for place in (new, old, part):
            place.mkdir()
        for number, volume in enumerate(volumes):
            for name, content in volume_files(volume, number):
                (part / name).parent.mkdir(exist_ok=True)
                (part / name).write_bytes(content)
            text = manifest.manifest_text(volume.display, volume.fit, number + 1)
            (part / manifest.NAME).write_text(text, "utf-8", newline="\n")
            _move_all([(path, home / path.name) for path in _manifest_last(part.iterdir())])
        if home is new:
            _change_over(folder)


def current(folder: Path, name: str) -> Path:
    """Where a file of the folder's export is."""
    waiting = folder / _UNFINISHED / "new" / name
    return waiting if _is_changing(folder) and os.path.exists(waiting) else folder / name  # noqa: PTH110


def _is_changing(folder: Path) -> bool:
    manifests = (folder / _UNFINISHED / side / manifest.NAME for side in ("old", "new"))
    return all(map(os.path.exists, manifests))


def _change_over(folder: Path) -> None:
    """Renaming `part` to `cleared` marks that all of the old export has left."""
    new, old, part, cleared = (folder / _UNFINISHED / n for n in ("new", "old", "part", "cleared"))
    moves = []
    if not cleared.exists():
        moves = [(p, old / p.name) for p in _manifest_last(earlier_export(folder))[::-1]]
        moves.append((part, cleared))
    _move_all(moves + [(p, folder / p.name) for p in _manifest_last(new.iterdir())])


def _manifest_last(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: path.name == manifest.NAME)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Rename in order. If that is cut short before the last, what was moved is put back."""
    begun = 0
    try:
        for begun, (source, target) in enumerate(moves, 1):  # noqa: B007
            source.replace(target)
    except BaseException:
        if os.path.lexists(moves[-1][0]):
            for source, target in reversed(moves[:begun]):
                if not os.path.lexists(source):
                    target.replace(source)
        raise


@contextmanager
def _workshop(folder: Path) -> Iterator[Path]:
    """An empty, hidden folder inside `folder`, which no other export is using."""
    existed, workshop = folder.exists(), folder / _UNFINISHED
    if workshop.is_symlink() or any(path.is_symlink() for path in workshop.glob("*")):
        raise SpatialkeyError(f"{workshop}: this is not from an export; move it")
    lock, is_ours = FileLock(workshop / "lock", timeout=0), not workshop.exists()
    try:
        workshop.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            is_ours = False
            raise SpatialkeyError(f"{folder}: another export is writing to this folder") from None
        if _is_changing(folder):
            _change_over(folder)
        is_ours = True
        for leftover in workshop.iterdir():  # Of an export that was killed.
            shutil.rmtree(leftover, ignore_errors=True)
        yield workshop
    finally:
        lock.release()
        if is_ours:
            remove(workshop)
        if not existed:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SpatialkeyError(f"{folder}: cannot write: {cause_of(error)}") from None
