"""Writing slices in the form that the output's name asks for."""

import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice, starmap
from pathlib import Path

import numpy as np

from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.control.view import View
from spatialkey.export.pictures.encoding import encode
from spatialkey.export.volumes.sheet import contact_sheet
from spatialkey.export.volumes.slicing import Slices
from spatialkey.render.dome.glass import outline_points
from spatialkey.render.dome.picture import dome_picture
from spatialkey.volumetric import folder, packed, voxon
from spatialkey.volumetric.colour import Pixels
from spatialkey.volumetric.display import Display, Quilt, Voxels, described
from spatialkey.volumetric.quilt import picture_png, quilt_picture, quilt_tag
from spatialkey.volumetric.volume import Volume

PICTURES = {".png": 1200, ".mp4": 900, ".gif": 480}  # And the side of a dome in each, pixels.
SUFFIXES = (packed.SUFFIX, voxon.SUFFIX, *PICTURES)

# These are surely meant as files, so they are not taken for the names of folders.
_OTHER_FILES = (".jpg", ".jpeg", ".webp", ".mov", ".webm", ".avi", ".glb", ".bvh", ".json", ".npz")
_YAW, _PITCH = np.radians(20), np.radians(13)
_SWAY_SECONDS = 12.0  # In a video the viewer walks from side to side, which shows depth.
_BLOCK = 4096  # Bytes that even a small file takes on most disks.


def form_of(path: Path) -> str:
    """One of `SUFFIXES`, or "" for a folder."""
    suffix = path.suffix.lower()
    return suffix if suffix in SUFFIXES and not os.path.isdir(path) else ""  # noqa: PTH112


def check_output(display: Display, path: Path, sheet: bool = False) -> None:
    """Refuse what cannot work, before any time is spent."""
    form = form_of(path)
    if sheet and (form not in PICTURES or isinstance(display, Quilt)):
        raise SpatialkeyError(
            f"{path}: a contact sheet is a .png, .mp4 or .gif, of a swept or a voxel display"
        )
    if form == voxon.SUFFIX and not isinstance(display, Voxels):
        raise SpatialkeyError(f"{path}: a Voxon animation needs a voxel display, such as voxon")
    if isinstance(display, Quilt) and form == ".mp4" and display.size % 2:
        raise SpatialkeyError(f"{path}: a video needs an even size, not {display.size}")
    if not form:
        if path.suffix.lower() in _OTHER_FILES and not os.path.isdir(path):  # noqa: PTH112
            raise SpatialkeyError(
                f"{path}: name a folder, or a file ending in {', '.join(SUFFIXES)}"
            )
        folder.earlier_export(path)


def export_slices(
    show: Slices,
    path: Path,
    *,
    sheet: bool = False,
    progress: Progress = ignore_progress,
    announce: Callable[[str], None] = lambda _: None,
) -> tuple[Path, str]:
    """Write it, and return where and what. `announce` is told the size beforehand."""
    display, form = show.display, form_of(path)
    check_output(display, path, sheet)
    if (
        isinstance(display, Quilt)
        and form in PICTURES
        and not path.stem.endswith(quilt_tag(display))
    ):
        path = path.with_stem(path.stem + quilt_tag(display))
    count = 1 if form == ".png" else show.count
    source = islice(show.volumes(), count)
    first, clipped = next(source), []
    summary = f"{count:,} volume{'s' * (count != 1)} of {described(display)}"
    if form not in PICTURES:
        size = count * _bytes_of(first, form)
        announce(f"writing {summary}: about {_amount(size)}")
        _require_space(path, size)
    elif count > 1:
        announce(f"writing a video of {summary}: {count / display.rate:.1f} s")

    def volumes() -> Iterator[Volume]:
        for number, volume in enumerate(chain([first], source)):
            if volume.clipped:
                clipped.append((volume.clipped, number))
            yield volume
            if count > 1:
                progress("rendering" if form in PICTURES else "slicing", number + 1, count)

    if form in PICTURES:
        _write_pictures(path, starmap(_painter(first, form, sheet), enumerate(volumes())), display)
    else:
        writers = {packed.SUFFIX: packed.write_packed, voxon.SUFFIX: voxon.write_voxon}
        writers.get(form, folder.write_folder)(path, volumes())
    if clipped:
        share, number = max(clipped)
        warn(
            f"{len(clipped):,} of {count:,} volumes are clipped; at worst, in volume {number},"
            f" {share:.1%} of the lines reach outside"
        )
    return path, summary


def _painter(first: Volume, form: str, sheet: bool) -> Callable[[int, Volume], Pixels]:
    if sheet:
        return lambda _, volume: contact_sheet(volume)
    if isinstance(display := first.display, Quilt):
        return lambda _, volume: quilt_picture(volume)
    view = View(pitch=_PITCH, width=PICTURES[form], height=PICTURES[form])
    view = view.framing(outline_points(display, first.fit), margin=1.04)

    def paint(number: int, volume: Volume) -> Pixels:
        yaw = _YAW * np.cos(2 * np.pi * number / (display.rate * _SWAY_SECONDS))
        # The dome is round, so turning the whole view about its axis keeps it framed.
        turned, offset = replace(view, yaw=yaw), view.axes @ (view.centre - first.fit.centre)
        return dome_picture(volume, replace(turned, centre=first.fit.centre + offset @ turned.axes))

    return paint


def _write_pictures(path: Path, pictures: Iterator[Pixels], display: Display) -> None:
    first = next(pictures)
    if path.suffix.lower() == ".png":
        write_atomically(path, picture_png(first))
    else:
        encode(path, chain([first], pictures), (first.shape[1], first.shape[0]), display.rate)


def _bytes_of(volume: Volume, form: str) -> int:
    if form:
        record = packed.pack(volume) if form == packed.SUFFIX else voxon.kv6(volume)
        return len(zlib.compress(record, 1)) + 120
    return sum(-(-len(data) // _BLOCK) * _BLOCK for _, data in folder.volume_files(volume, 0))


def _require_space(path: Path, size: int) -> None:
    place = Path(os.path.realpath(path))
    free = shutil.disk_usage(next(filter(os.path.exists, (place, *place.parents)))).free
    if size > free:
        raise SpatialkeyError(
            f"{path}: this needs about {_amount(size)}, and the disk has {_amount(free)} free"
        )


def _amount(size: float) -> str:
    scale, unit = (1e9, "GB") if size >= 1e9 else (1e6, "MB") if size >= 1e6 else (1e3, "kB")
    return f"{size / scale:,.{int(size < 10 * scale)}f} {unit}"
