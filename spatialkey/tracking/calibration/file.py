"""Calibrations as JSON."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.files.reading import decode_text, read_bytes
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.typed_json import Fields, numbers, parse_typed
from spatialkey.tracking.calibration.fitting import Calibration

FORMAT, VERSION = "spatialkey-calibration", 1
_KEYS = ("format", "version", "matrix", "rms", "outliers", "spaces", "boxes")
LARGEST = 1e9
LARGEST_FILE = 4 << 20


def to_json(calibration: Calibration) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "matrix": calibration.matrix.tolist(),
        "rms": calibration.rms,
        "outliers": list(calibration.outliers),
        "spaces": {name: matrix.tolist() for name, matrix in calibration.spaces.items()},
        "boxes": {name: box.tolist() for name, box in calibration.boxes.items()},
    }


def from_json(content: object) -> Calibration:
    return _calibration(Fields(content, _KEYS))


def _calibration(fields: Fields) -> Calibration:
    fields.check_header(FORMAT, VERSION)
    spaces, boxes = (fields.get(key, dict, {}).items() for key in ("spaces", "boxes"))
    return Calibration(
        _matrix(fields.raw("matrix"), "matrix"),
        spaces={name: _matrix(rows, f"space {quoted(name)}") for name, rows in spaces},
        boxes={name: _table(rows, 2, 3, f"box {quoted(name)}") for name, rows in boxes},
    )


def _table(rows: object, height: int, width: int, place: str) -> Floats:
    with located(place):
        if not isinstance(rows, list) or len(rows) != height:
            raise SpatialkeyError(f"expected {height} rows of {width} numbers")
        table = np.array([numbers(row, width) for row in rows])
        if np.abs(table).max() > LARGEST:
            raise SpatialkeyError(f"a number is past {LARGEST:g}")
    return table


def _matrix(rows: object, place: str) -> Floats:
    matrix = _table(rows, 4, 4, place)
    if not np.allclose(matrix[3], [0, 0, 0, 1]):
        raise SpatialkeyError(f"{place}: the last row must be 0, 0, 0, 1; are these its columns?")
    if np.linalg.matrix_rank(matrix[:3, :3]) < 3:
        raise SpatialkeyError(f"{place}: it flattens every position onto a plane")
    return matrix


def load_calibration(path: Path) -> Calibration:
    with located(path):
        fields = Fields(parse_typed(decode_text(read_bytes(path, LARGEST_FILE))), _KEYS)
        fields.warn_of_misspellings(str(path))
        return _calibration(fields)


def save_calibration(path: Path, calibration: Calibration) -> None:
    write_atomically(path, json.dumps(to_json(calibration), indent=1) + "\n")
