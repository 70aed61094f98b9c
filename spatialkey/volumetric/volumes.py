"""The public face of an export that is read back."""

import operator
from pathlib import Path
from typing import Any, Self

from spatialkey.base.arrays import Floats
from spatialkey.volumetric.colour import Pixels
from spatialkey.volumetric.manifest import manifest_of
from spatialkey.volumetric.reader import Reader
from spatialkey.volumetric.volume import Volume


class Volumes:
    """The volumes of a packed file or a folder of slices. Made by `load_volumes`.

    Only the volume that was last asked for is in memory. Use `with`, or call `close`.
    """

    def __init__(self, path: Path) -> None:
        self._reader = Reader(path)
        self._last: tuple[int, Volume] | None = None

    @property
    def manifest(self) -> dict[str, Any]:
        """The display's keys, with `centre`, `radius` and the number of `volumes`."""
        return manifest_of(self._reader.display, self._reader.fit, len(self))

    def __len__(self) -> int:
        return self._reader.count

    def slice(self, volume: int, index: int) -> Pixels:
        """(rows, columns, 3): one slice of one volume in sRGB, black where unlit."""
        return self._volume(volume).image(_checked("slice", index, self._reader.display.shape[0]))

    def points(self, volume: int) -> tuple[Floats, Pixels]:
        """A volume's lit pixels: (n, 3) positions on the stage in metres, and (n, 3) sRGB."""
        found = self._volume(volume)
        return found.points(), found.colours()

    def close(self) -> None:
        self._reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Volumes of {self._reader.path}: {len(self)}>"

    def _volume(self, number: int) -> Volume:
        number = _checked("volume", number, len(self))
        if self._last is None or self._last[0] != number:
            self._last = number, self._reader.volume(number)
        return self._last[1]


def _checked(kind: str, index: int, count: int) -> int:
    if not -count <= operator.index(index) < count:
        raise IndexError(f"no {kind} {index}; there are {count}")
    return int(index) % count
