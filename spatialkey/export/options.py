"""What can be asked of an export, and the names of its files."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from spatialkey.export.pictures.options import (
    PICTURE_SUFFIXES,
    PictureOptions,
    is_numbered,
    numbered_in,
)

ANIMATIONS = (".glb", ".bvh")
SUFFIXES = (*ANIMATIONS, *PICTURE_SUFFIXES, ".csv")


@dataclass(frozen=True)
class ExportOptions:
    pictures: PictureOptions = field(default_factory=PictureOptions)


USUAL = ExportOptions()


def output_path(typed: str | os.PathLike[str]) -> Path:
    """A name that ends in a slash, or a folder that exists, is for numbered pictures."""
    path = Path(typed)
    exists = os.path.isdir(typed) and path.suffix.lower() not in SUFFIXES  # noqa: PTH112
    return numbered_in(path) if exists or os.fspath(typed).endswith(("/", os.sep)) else path


def named_for(path: Path, name: str) -> Path:
    """The path for one of several takes or actors."""
    if is_numbered(path):
        return numbered_in(path.parent / name)
    return path.with_stem(f"{path.stem}-{name}")
