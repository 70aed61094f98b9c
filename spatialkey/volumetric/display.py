"""The kinds of display, and where each one's cells lie.

A display's cells form a stack of pictures, of `shape` (slices, rows, columns). Its own frame has
the stage's axes, its middle as the origin, and the side of a cell as the unit.
"""

from dataclasses import asdict, dataclass, fields
from typing import ClassVar

import numpy as np

from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.errors import SpatialkeyError
from spatialkey.volumetric.colour import DEPTHS

MAX_CELLS = 1 << 32
_RANGES = {
    "slices": (1, 2048),
    "size": (8, 8192),
    "width": (4, 1024),
    "depth": (4, 1024),
    "height": (4, 1024),
    "columns": (1, 32),
    "rows": (1, 32),
    "aspect": (0.25, 4),
    "cone": (0, 90),
    "rate": (0.1, 240),
}
_CHOICES = {"sweep": (180, 360), "colour_bits": tuple(DEPTHS)}
_QUILT_CELLS = 1024  # The most along a side of the grid that views are drawn from.


@dataclass(frozen=True)
class Swept:
    """A screen that spins about the vertical axis, and shows `slices` images in `sweep` degrees."""

    kind: ClassVar = "swept"
    slices: int = 198
    size: int = 768
    sweep: int = 180
    colour_bits: int = 3
    rate: float = 24

    def __post_init__(self) -> None:
        _check(self)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.slices, self.size, self.size

    @property
    def half(self) -> Floats:
        """(3,): how far the cells reach along x, y and z."""
        return np.full(3, self.size / 2)

    @property
    def planes(self) -> int:
        """How many different planes the slices lie in. A full turn may pass each one twice."""
        return self.slices // 2 if self.sweep == 360 and self.slices % 2 == 0 else self.slices

    def middles(self, slices: Ints, rows: Ints, columns: Ints) -> Floats:
        """(cells, 3), in the display's frame."""
        angles = np.radians(self.sweep) * np.arange(self.slices) / self.slices
        across, up = columns + (0.5 - self.size / 2), (self.size / 2 - 0.5) - rows
        return np.column_stack(
            [across * np.cos(angles)[slices], up, -across * np.sin(angles)[slices]]
        )


class _Grid:
    """Level layers from the bottom up, each as seen from above, with the front at the bottom."""

    @property
    def shape(self) -> tuple[int, int, int]:
        raise NotImplementedError

    @property
    def half(self) -> Floats:
        height, depth, width = self.shape
        return np.array([width, height, depth]) / 2

    def middles(self, slices: Ints, rows: Ints, columns: Ints) -> Floats:
        return np.column_stack([columns, slices, rows]) + (0.5 - self.half)


@dataclass(frozen=True)
class Voxels(_Grid):
    """A Cartesian grid of cubes."""

    kind: ClassVar = "voxels"
    width: int = 128
    depth: int = 128
    height: int = 64
    colour_bits: int = 8
    rate: float = 30

    def __post_init__(self) -> None:
        _check(self)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.height, self.depth, self.width


@dataclass(frozen=True)
class Quilt(_Grid):
    """A light-field display. Its views are drawn from a grid that is a little finer than they."""

    kind: ClassVar = "quilt"
    colour_bits: ClassVar = 24
    columns: int = 8
    rows: int = 6
    size: int = 3360
    aspect: float = 0.75
    cone: float = 35
    rate: float = 30

    def __post_init__(self) -> None:
        _check(self)
        if min(self.tile) < 8:
            raise SpatialkeyError(f"size {self.size} leaves a view less than 8 pixels")

    @property
    def tile(self) -> tuple[int, int]:
        """A view's width and height in pixels, which need not be square."""
        return self.size // self.columns, self.size // self.rows

    @property
    def shape(self) -> tuple[int, int, int]:
        height = 1.5 * max(self.tile[1], self.tile[0] / self.aspect, 8)
        height = min(height, _QUILT_CELLS, _QUILT_CELLS / self.aspect)
        return round(height), round(height * self.aspect), round(height * self.aspect)


Display = Swept | Voxels | Quilt
KINDS: dict[str, type[Display]] = {"swept": Swept, "voxels": Voxels, "quilt": Quilt}


def settings(display: Display) -> dict[str, object]:
    """The display as a profile or a manifest states it."""
    return {"kind": display.kind, **asdict(display)}


def described(display: Display) -> str:
    """What one volume is, in a few words."""
    if isinstance(display, Swept):
        return f"{display.slices} slices of {display.size} x {display.size}"
    if isinstance(display, Voxels):
        return f"{display.width} x {display.depth} x {display.height} voxels"
    return f"{display.columns * display.rows} views in {display.size} x {display.size}"


def _check(display: Display) -> None:
    for name in (field.name for field in fields(display)):
        value = getattr(display, name)
        if name in _CHOICES:
            if value not in _CHOICES[name]:
                choices = ", ".join(map(str, _CHOICES[name]))
                raise SpatialkeyError(f"{name} must be one of {choices}, not {value}")
        elif not _RANGES[name][0] <= value <= _RANGES[name][1]:
            low, high = _RANGES[name]
            raise SpatialkeyError(f"{name} must be from {low} to {high}, not {value}")
    slices, rows, columns = display.shape
    if slices * rows * columns > MAX_CELLS:
        raise SpatialkeyError(
            f"{described(display)} are more than the limit of {MAX_CELLS:,} pixels in a volume"
        )
