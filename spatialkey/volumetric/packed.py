"""The packed file: a ZIP archive of a manifest and one sparse record for each volume."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files.writing import replacing
from spatialkey.volumetric import manifest
from spatialkey.volumetric.display import Display
from spatialkey.volumetric.fit import Fit
from spatialkey.volumetric.volume import Volume

SUFFIX = ".skv"


def record_name(number: int) -> str:
    return f"volume_{number:05d}.bin"


def cell_bytes(display: Display) -> int:
    """How many bytes of a record each lit cell takes."""
    return 4 + (display.colour_bits + 7) // 8


def pack(volume: Volume) -> bytes:
    """Rows of one byte a cell: four of the step from the cell before, then one to three of colour.

    The lowest bytes come first. Most of the higher rows are 0, and so compress to nothing.
    """
    steps = np.diff(volume.cells, prepend=np.uint32(0))
    table = np.column_stack([steps, volume.codes]).astype("<u4", copy=False).view(np.uint8)
    return table[:, : cell_bytes(volume.display)].T.tobytes()


def unpack(record: bytes, display: Display, fit: Fit) -> Volume:
    width = cell_bytes(display)
    if len(record) % width:
        raise SpatialkeyError(f"its length is not a multiple of {width}")
    table = np.zeros((len(record) // width, 8), np.uint8)
    table[:, :width] = np.frombuffer(record, np.uint8).reshape(width, -1).T
    steps, codes = table.view("<u4").T
    cells = np.cumsum(steps, dtype=np.uint64)
    if len(cells) and (
        cells[-1] >= np.prod(display.shape)
        or not steps[1:].all()
        or codes.max() >> display.colour_bits
    ):
        raise SpatialkeyError("it has cells or colours that the display does not")
    return Volume(display, fit, cells.astype(np.uint32), codes.astype(np.uint32))


def write_packed(path: Path, volumes: Iterable[Volume]) -> None:
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for number, volume in enumerate(volumes):
            add_entry(archive, record_name(number), pack(volume))
        text = manifest.manifest_text(volume.display, volume.fit, number + 1)
        add_entry(archive, manifest.NAME, text)


def add_entry(archive: zipfile.ZipFile, name: str, content: bytes | str) -> None:
    """It has no date, so that the same volumes always give the same file."""
    entry = zipfile.ZipInfo(name)
    entry.external_attr = 0o644 << 16
    archive.writestr(entry, content, zipfile.ZIP_DEFLATED, 1)
