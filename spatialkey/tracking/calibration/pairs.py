"""Touched pairs of tracker and stage points, as CSV."""

from pathlib import Path

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.files.reading import decode_text, read_bytes
from spatialkey.base.numbers import parse_number
from spatialkey.base.tables import LENGTHS, read_table
from spatialkey.tracking.calibration.file import LARGEST, LARGEST_FILE

_COLUMNS = tuple(f"{frame}_{axis}" for frame in ("tracker", "stage") for axis in "xyz")
_ALIASES = {name.replace("_", ""): name for name in _COLUMNS}


def read_pairs(path: Path) -> tuple[Floats, Floats]:
    """Tracker points and stage points. The tracker's stay in its own units, whatever they are."""
    with located(path):
        text = decode_text(read_bytes(path, LARGEST_FILE))
        delimiter = _delimiter_without_header(text)
        table = read_table(
            text if delimiter is None else f"{delimiter.join(_COLUMNS)}\n{text}",
            _COLUMNS,
            _ALIASES,
        )
        if delimiter is not None:  # Errors count lines as the file does.
            table.lines[:] = [line - 1 for line in table.lines]
        as_given = dict.fromkeys(LENGTHS, 1.0)
        values = np.column_stack(
            [table.numbers(n, LENGTHS if n.startswith("stage") else as_given) for n in _COLUMNS]
        )
        if far := np.flatnonzero(np.abs(values).max(axis=1) > LARGEST).tolist():
            raise SpatialkeyError(f"line {table.lines[far[0]]}: a number is past {LARGEST:g}")
    return values[:, :3], values[:, 3:]


def _delimiter_without_header(text: str) -> str | None:
    first = next((s for line in text.split("\n") if (s := line.strip()) and s[0] != "#"), "")
    for delimiter in ";\t, ":
        try:
            cells = [cell.strip('" ') for cell in first.split(delimiter) if cell]
            if len([parse_number(cell) for cell in cells]) == 6 and "tracker" not in text.lower():
                return delimiter
        except SpatialkeyError:
            continue
    return None
