"""The numbers of a scene that a search may change: those written with a decimal point."""

from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.formats.scene.overlay import Table

Keys = tuple[str | int, ...]
# How far each kind is tried at first. All others are degrees.
_TIMES = ("over", "wait", "after")
_STRIDES = {
    **dict.fromkeys(_TIMES, 0.03),
    **{"pitch": 0.15, "spin": 0.015, "ahead": 25.0, "speed": 4.0, "rise": 4.0, "height": 10.0},
    **{"stiffness": 0.15, "damping": 0.15, "lean": 4.0, "lift": 0.015, "within": 0.0},
}
_RANGE_STRIDES = {"pitch": 8.0, "spin": 30.0, "speed": 0.15, "rise": 0.15, "gesture": 0.0}
_DEGREES, _METRES, _PACE = 7.0, 0.04, 0.15
_UNTUNED = ("when", "unless", "push", "gravity", "friction", "slow")


class Knobs(NamedTuple):
    """
    Attributes:
        tables: the machines, sequences and poses that hold them, as a scene has those.
    """

    tables: Table
    keys: list[Keys]
    first: Floats
    strides: Floats

    @classmethod
    def of(cls, tables: Mapping[str, Table], names: Collection[str]) -> "Knobs":
        """Those of the named machines, sequences and poses; or of one state, as `machine.state`."""
        found = [
            (keys, value, stride)
            for keys, value in _floats(tables, ())
            if (keys[1] in names or ".".join(map(str, keys[1:3])) in names)
            and (stride := _stride(keys))
        ]
        used = {keys[:2] for keys, *_ in found}
        kept = {k: {n: v for n, v in t.items() if (k, n) in used} for k, t in tables.items()}
        return cls(
            {kind: table for kind, table in kept.items() if table},
            [keys for keys, *_ in found],
            *np.reshape([row[1:] for row in found], (-1, 2)).T,
        )

    def values(self, offsets: Floats) -> Iterator[tuple[Keys, float]]:
        """`offsets` are in strides."""
        moved = (self.first + offsets * self.strides).tolist()
        for keys, value, stride in zip(self.keys, moved, self.strides, strict=True):
            least = 0 if keys[-1] in (*_TIMES, "stiffness", "damping") else -np.inf
            yield (
                keys,
                round(max(value, least), 1 if stride > 1 else 3 if stride < 0.1 else 2) + 0.0,
            )

    def turned(self, offsets: Floats) -> Table:
        tables = deepcopy(self.tables)
        for keys, value in self.values(offsets):
            holder_of(tables, keys)[keys[-1]] = value
        return tables


def holder_of(tables: Any, keys: Keys) -> Any:
    return reduce(getitem, keys[:-1], tables)


def _floats(value: object, keys: Keys) -> Iterator[tuple[Keys, float]]:
    if isinstance(value, float) and np.isfinite(value):
        yield keys, value
    elif isinstance(value, Mapping | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            if key not in _UNTUNED:
                yield from _floats(item, (*keys, key))


def _stride(keys: Keys) -> float:
    name = next(key for key in reversed(keys) if isinstance(key, str))
    if isinstance(keys[-1], int):
        return _RANGE_STRIDES.get(name, _METRES)
    return _PACE if name == "speed" and "feedback" not in keys else _STRIDES.get(name, _DEGREES)
