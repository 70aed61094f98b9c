"""Targets as green cubes, and cursors as white stars."""

from dataclasses import dataclass, field

import numpy as np

from spatialkey.base.arrays import Floats, Ints
from spatialkey.control.layout import Cursors, Layout

_TARGET_SIZE, _CURSOR_SIZE = 0.016, 0.045  # Of the character's size, from the middle.
_GREEN, _WHITE = (0.0, 1.0, 0.0), (1.0, 1.0, 1.0)
_CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], dtype=float)
_CUBE = _CORNERS[[(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]]
_RAYS = np.vstack([np.eye(3), 0.35 * _CORNERS[:4]])
_STAR = np.stack([_RAYS, -_RAYS], axis=1)


@dataclass(frozen=True, eq=False)
class Marks:
    """`targets` and `cursors` are (n, 3), metres, stage frame."""

    targets: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    cursors: Floats = field(default_factory=lambda: np.zeros((0, 3)))

    def points(self, size: float) -> Floats:
        """(n, 3): the ends of their lines, in pairs, beside a character of this size."""
        cubes = self.targets[:, None, None] + _TARGET_SIZE * size * _CUBE
        stars = self.cursors[:, None, None] + _CURSOR_SIZE * size * _STAR
        return np.vstack([cubes.reshape(-1, 3), stars.reshape(-1, 3)])

    def colours(self) -> Floats:
        """(lines, 3), linear."""
        return np.repeat([_GREEN, _WHITE], self._counts(), axis=0)

    def edges(self) -> Ints:
        return np.arange(2 * sum(self._counts())).reshape(-1, 2).T

    def _counts(self) -> tuple[int, int]:
        return len(self.targets) * len(_CUBE), len(self.cursors) * len(_STAR)


def marks_of(layout: Layout, cursors: Cursors | None) -> Marks:
    """Every target; and, unless `cursors` is None, the cursor of each space that has targets."""
    spaces = [space for space in layout.spaces if space.targets]
    held = [] if cursors is None else [cursors.get(space.name, space.home) for space in spaces]
    targets = np.vstack([np.zeros((0, 3)), *(space.positions for space in spaces)])
    return Marks(targets, np.reshape(held, (-1, 3)))
