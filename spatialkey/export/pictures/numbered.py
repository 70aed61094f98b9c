"""A folder of numbered PNGs. Each is marked as ours, and no other file is ever touched."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files.reading import cause_of
from spatialkey.base.files.writing import scratch_in

_KEY, _MARK = "Software", "spatialkey"
_DIGITS = 4


def write_numbered(folder: Path, pictures: Iterable[NDArray[np.uint8]], count: int) -> None:
    """From 0001.png on. Earlier frames stay until all of these are ready, and then all go."""
    digits, mark = max(_DIGITS, len(str(count))), PngImagePlugin.PngInfo()
    mark.add_text(_KEY, _MARK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        earlier = _earlier_frames(folder)
        with scratch_in(folder) as scratch:
            scratch.mkdir()
            for number, picture in enumerate(pictures, 1):
                file = scratch / f"{number:0{digits}}.png"
                Image.fromarray(picture).save(file, pnginfo=mark, compress_level=3)
            for file in earlier:
                file.unlink(missing_ok=True)
            for file in list(scratch.iterdir()):
                file.replace(folder / file.name)
    except OSError as error:
        raise SpatialkeyError(f"{folder}: cannot write: {cause_of(error)}") from None


def _earlier_frames(folder: Path) -> list[Path]:
    """Another program's would be overwritten, or be taken for frames of ours."""
    files = sorted(f for f in folder.iterdir() if re.fullmatch(r"(?i)\d{4,7}\.png", f.name))
    if other := next((file for file in files if not _is_ours(file)), None):
        raise SpatialkeyError(f"{other}: this is not a frame from spatialkey; use another folder")
    return files


def _is_ours(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return f"tEXt{_KEY}\0{_MARK}".encode() in stream.read(128)
