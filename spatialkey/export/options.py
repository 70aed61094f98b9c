"""What can be asked of an export, and the names of its files."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, unknown
from spatialkey.export.pictures.options import (
    PICTURE_SUFFIXES,
    PictureOptions,
    is_numbered,
    numbered_in,
)

ANIMATIONS = (".glb", ".vrma", ".bvh")
SUFFIXES = (*ANIMATIONS, *PICTURE_SUFFIXES, ".csv")
# The formats that can hold each choice.
KEYS = {"all": SUFFIXES, "editable": (".glb",), "blender": (".glb",)}
TRAVELS = {"hips": SUFFIXES, "root": (".glb", ".bvh"), "none": ANIMATIONS}
SEVERAL_CLIPS = (".glb", ".vrma")
_TOLERANCES = 1e-5, 1.0


@dataclass(frozen=True)
class ExportOptions:
    """
    Attributes:
        keys, travel: among `KEYS` and `TRAVELS`.
        tolerance: the metres by which curves through few keys may stray.
    """

    pictures: PictureOptions = field(default_factory=PictureOptions)
    keys: str = "all"
    tolerance: float = 0.01
    travel: str = "hips"

    def __post_init__(self) -> None:
        if self.keys not in KEYS:
            raise unknown("kind of keys", self.keys, KEYS)
        if self.travel not in TRAVELS:
            raise unknown("kind of travel", self.travel, TRAVELS)
        least, most = _TOLERANCES
        if not least <= self.tolerance <= most:
            raise SpatialkeyError(
                f"the tolerance must be from {least:.5f} to {most:g} metres, not {self.tolerance:g}"
            )

    def check(self, path: Path) -> None:
        """Refuse what the path's format cannot hold."""
        suffix = path.suffix.lower()
        if self.keys != "all" and suffix not in KEYS[self.keys]:
            why = {".bvh": "BVH has a row for every frame", ".vrma": "VRM players need linear keys"}
            cause = why.get(suffix, "this format has no keys")
            raise SpatialkeyError(f"{path}: {cause}; only .glb can have editable keys")
        if self.travel != "hips" and suffix not in (able := TRAVELS[self.travel]):
            what = "be in place" if self.travel == "none" else "have travel on a root track"
            raise SpatialkeyError(f"{path}: only {', '.join(able)} can {what}")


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
