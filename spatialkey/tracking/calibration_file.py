"""Calibrations as JSON, and touched pairs as CSV."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.files import decode_text, read_bytes, write_atomically
from spatialkey.base.numbers import parse_number
from spatialkey.base.tables import read_table
from spatialkey.tracking.calibration import Calibration

FORMAT, VERSION = "spatialkey-calibration", 1
_COLUMNS = tuple(f"{frame}_{axis}" for frame in ("tracker", "stage") for axis in "xyz")
_ALIASES = {name.replace("_", ""): name for name in _COLUMNS}
_LENGTHS = {"m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "mm": 0.001}
_LARGEST = 1e9
_LARGEST_FILE = 4 << 20


def read_pairs(path: Path) -> tuple[Floats, Floats]:
    """Tracker points and stage points. The tracker's stay in its own units, whatever they are."""
    with located(path):
        text = decode_text(read_bytes(path, _LARGEST_FILE))
        delimiter = _delimiter_without_header(text)
        table = read_table(
            text if delimiter is None else f"{delimiter.join(_COLUMNS)}\n{text}",
            _COLUMNS,
            _ALIASES,
        )
        if delimiter is not None:  # Errors count lines as the file does.
            table.lines[:] = [line - 1 for line in table.lines]
        as_given = dict.fromkeys(_LENGTHS, 1.0)
        values = np.column_stack(
            [table.numbers(n, _LENGTHS if n.startswith("stage") else as_given) for n in _COLUMNS]
        )
        if far := np.flatnonzero(np.abs(values).max(axis=1) > _LARGEST).tolist():
            raise SpatialkeyError(f"line {table.lines[far[0]]}: a number is past {_LARGEST:g}")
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
    if not isinstance(content, dict) or content.get("format", FORMAT) != FORMAT:
        raise SpatialkeyError("this is not a calibration; `spatialkey calibrate` makes one")
    if content.get("version", VERSION) not in (VERSION, str(VERSION)):
        raise SpatialkeyError("this calibration is from a newer spatialkey; upgrade to read it")
    if not isinstance(spaces := content.get("spaces") or {}, dict):
        raise SpatialkeyError("spaces must be an object, with a matrix for each space")
    return Calibration(
        _matrix(content.get("matrix"), "matrix"),
        spaces={name: _matrix(rows, f"space {quoted(name)}") for name, rows in spaces.items()},
        boxes=_boxes(content.get("boxes") or {}),
    )


def _boxes(content: Any) -> dict[str, Floats]:
    with suppress(AttributeError, TypeError, ValueError, OverflowError):
        boxes = {name: np.array(rows, dtype=float) for name, rows in content.items()}
        if all(b.shape == (2, 3) and (np.abs(b) <= _LARGEST).all() for b in boxes.values()):
            return boxes
    raise SpatialkeyError("boxes must be an object, with two rows of three numbers for each space")


def _matrix(rows: Any, place: str) -> Floats:
    try:
        matrix = np.array(rows, dtype=float)
    except (TypeError, ValueError, OverflowError):
        matrix = np.zeros(0)
    if matrix.shape != (4, 4) or not (np.abs(matrix) <= _LARGEST).all():
        raise SpatialkeyError(f"{place}: expected four rows of four finite numbers")
    if not np.allclose(matrix[3], [0, 0, 0, 1]):
        raise SpatialkeyError(f"{place}: the last row must be 0, 0, 0, 1; are these its columns?")
    if np.linalg.matrix_rank(matrix[:3, :3]) < 3:
        raise SpatialkeyError(f"{place}: it flattens every position onto a plane")
    return matrix


def load_calibration(path: Path) -> Calibration:
    with located(path):
        if not (text := decode_text(read_bytes(path, _LARGEST_FILE))).strip():
            raise SpatialkeyError("the file is empty")
        try:
            content = json.loads(text)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise SpatialkeyError(f"{place}: this is not JSON: {error.msg.lower()}") from None
        except (ValueError, RecursionError):
            content = None
        return from_json(content)


def save_calibration(path: Path, calibration: Calibration) -> None:
    write_atomically(path, json.dumps(to_json(calibration), indent=1) + "\n")
