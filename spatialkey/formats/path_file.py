"""Cursor paths as CSV."""

import csv
import difflib
import math
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown, warn
from spatialkey.base.files.reading import read_text
from spatialkey.base.files.writing import replacing
from spatialkey.base.tables import LENGTHS, Table, read_table, text_cell, without_torn_row
from spatialkey.control.space import meant_space
from spatialkey.motion.path import MAX_SECONDS, MOST_FEET, CursorPath, Curve

_TRAVEL = ("root_x", "root_y", "root_z", "heading")
_FOOTING = tuple(f"foot{leg + 1}_{axis}" for leg in range(MOST_FEET) for axis in "xz")
_COLUMNS = ("time", "space", "x", "y", "z", *_TRAVEL, *_FOOTING)
_ALIASES = {"t": "time", "seconds": "time", "time_s": "time"} | {
    name.replace("_", ""): name for name in _TRAVEL
}
_TIMES = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 0.001}
_ANGLES = {"deg": 1.0, "degrees": 1.0, "°": 1.0, "rad": math.degrees(1), "radians": math.degrees(1)}
_LARGEST = 1e100
FARTHEST_TRAVEL = 1e7


def read_path(path: Path, spaces: Sequence[str]) -> CursorPath:
    """A path for a layout that has these spaces. With no `space` column, it drives the first."""
    with located(path):
        table = read_table(without_torn_row(read_text(path), path), ("time", "x", "y"), _ALIASES)
        for name in table.columns.keys() - _COLUMNS:
            if near := difflib.get_close_matches(name, _COLUMNS, 1, 0.7):
                warn(f"{path}: column {quoted(name)} is not used; did you mean {near[0]}?")
        times = table.numbers("time", _TIMES)
        if outside := np.flatnonzero((times < 0) | (times > MAX_SECONDS)).tolist():
            raise SpatialkeyError(
                f"line {table.lines[outside[0]]}: time {times[outside[0]]:g} is outside"
                f" 0 to {MAX_SECONDS} seconds"
            )
        places = np.column_stack([_coordinate(table, axis) for axis in "xyz"])
        owners = _owners(table, spaces)
        if "space" not in table.columns and len(spaces) > 1 and 2 * len(set(times)) <= len(times):
            warn(f"{path}: times repeat, and with no space column all drive {quoted(spaces[0])}")
        cursors = {}
        for index in np.unique(owners).tolist():
            rows = np.flatnonzero(owners == index)
            if backwards := np.flatnonzero(np.diff(times[rows]) < 0).tolist():
                before, row = rows[backwards[0] : backwards[0] + 2]
                raise SpatialkeyError(
                    f"line {table.lines[row]}: time runs backwards,"
                    f" from {times[before]:g} to {times[row]:g}"
                )
            cursors[spaces[index]] = Curve(times[rows], places[rows])
        return CursorPath(cursors, _carrying(table, times, _TRAVEL), _footing(table, times))


def _coordinate(table: Table, axis: str) -> Floats:
    if axis == "z" and not any(table.columns.get("z", ())):
        return np.zeros(len(table.lines))
    # A 2D space may leave z empty, beside a 3D one that does not.
    mixed = axis == "z" and len(set(table.columns.get("space", ()))) > 1
    return np.nan_to_num(table.numbers(axis, LENGTHS, optional=mixed)).clip(-_LARGEST, _LARGEST)


def _owners(table: Table, spaces: Sequence[str]) -> Floats:
    """Each row's space, as an index. Case counts only where two spaces differ by nothing else."""
    exact = {form(name): index for form in (str, text_cell) for index, name in enumerate(spaces)}
    loose = [name.strip().casefold() for name in spaces]
    owners = np.zeros(len(table.lines), dtype=int)
    for row, cell in enumerate(table.columns.get("space", ())):
        name = cell if cell in exact or cell.casefold() in loose else cell.removeprefix("'").strip()
        name = meant_space(name, exact)
        if name in exact:
            owners[row] = exact[name]
        elif loose.count(name.casefold()) == 1:
            owners[row] = loose.index(name.casefold())
        elif name or len(spaces) > 1:
            raise SpatialkeyError(f"line {table.lines[row]}: {unknown('space', name, spaces)}")
    return owners


def _footing(table: Table, times: Floats) -> Curve | None:
    legs = [1 + index // 2 for index, name in enumerate(_FOOTING) if name in table.columns]
    return _carrying(table, times, _FOOTING[: 2 * max(legs)]) if legs else None


def _carrying(table: Table, times: Floats, names: Sequence[str]) -> Curve | None:
    """Each of these columns runs through the rows that fill it in."""
    order = np.argsort(times, kind="stable")
    keys = np.unique(times)
    values = np.zeros((len(keys), len(names)))
    for index, name in enumerate(names):
        if any(table.columns.get(name, ())):
            column = table.numbers(name, _ANGLES if name == "heading" else LENGTHS, optional=True)
            if far := np.flatnonzero(np.abs(column) > FARTHEST_TRAVEL).tolist():
                raise SpatialkeyError(f"line {table.lines[far[0]]}: {name} is past ten million")
            filled = order[~np.isnan(column[order])]
            values[:, index] = np.interp(keys, times[filled], column[filled])
    return Curve(keys, values) if values.any() else None


def write_path(path: Path, cursor_path: CursorPath) -> None:
    travel, footing = cursor_path.travel, cursor_path.footing
    carrying, columns = [each for each in (travel, footing) if each], list(_COLUMNS[:5])
    columns += _TRAVEL * bool(travel) + _FOOTING[: footing.values.shape[1] if footing else 0]
    rows = []
    for name, curve in cursor_path.cursors.items():
        cell = text_cell(name)
        times = reduce(np.union1d, (each.times for each in carrying), curve.times)
        places = np.array([curve.at(t) for t in times]) if carrying else curve.values
        for time, place in zip(times.tolist(), places.tolist(), strict=True):
            rows.append([time, cell, *place, *(x for e in carrying for x in e.at(time).tolist())])
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(sorted(rows, key=lambda row: row[0]))
