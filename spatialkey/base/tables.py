"""Reading a table as people and spreadsheets save it."""

import csv
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, located, one_line, quoted, warn
from spatialkey.base.limits import at_most
from spatialkey.base.numbers import parse_number

LENGTHS = {"m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "mm": 0.001}

_DELIMITERS = ",;\t| "
_LINES_ABOVE_HEADER = 50
_MAX_ROWS, _MAX_COLUMNS, _MAX_CELLS = 5_000_000, 1000, 50_000_000
_LONGEST_HEADER = 100_000
# A spreadsheet would run a cell that starts with one of these; an apostrophe keeps it text.
_FORMULA_STARTS = tuple("=+-@'#＝＋－＠")
_HEADING = re.compile(r"(.*?)\s*(?:[(\[](.*)[)\]])?", re.DOTALL)
# Not a spreadsheet's #N/A or #VALUE!, which must be reported.
_COMMENT = re.compile(r"\s*#(?!#|N/A|[A-Z/0]+[!?])")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_CUT = (",", "-", "e")
_HUNDREDS = re.compile(r"[+-]?[1-9]\d\d")


@dataclass(frozen=True)
class Table:
    """
    Attributes:
        columns: each column's cells, by its heading in lower case with underscores for spaces.
        units: the unit in brackets after a heading, as in `Time (ms)`.
        lines: the line of the file that each row is on.
    """

    columns: Mapping[str, list[str]]
    units: Mapping[str, str]
    lines: list[int]

    def numbers(self, column: str, units: Mapping[str, float], *, optional: bool = False) -> Floats:
        """A column, times the factor for its unit. If it is `optional`, empty cells are NaN."""
        unit = self.units.get(column)
        if unit and unit not in units:
            raise SpatialkeyError(f"column {column}: the unit must be one of {', '.join(units)}")
        cells = self.columns[column]
        values = np.full(len(cells), np.nan)
        for row, cell in enumerate(cells):
            if cell or not optional:
                try:
                    values[row] = parse_number(cell)
                except SpatialkeyError as error:
                    raise SpatialkeyError(
                        f"line {self.lines[row]}, column {column}: {error}"
                    ) from None
        self._refuse_thousands(column)
        return values * units[unit] if unit else values

    def _refuse_thousands(self, column: str) -> None:
        """Beside 0.5, or beside 750, is 1,250 a thousand or one? Only its author knows."""
        cells = self.columns[column]
        marked = {mark: [cell for cell in cells if mark in cell] for mark in ",."}
        for mark, other in (",.", ".,"):
            if not marked[mark]:
                continue
            if marked[other]:
                doubtful = len(marked[mark]) <= len(marked[other])
            else:
                doubtful = all(map(_THOUSANDS.fullmatch, marked[mark])) and (
                    any(map(_HUNDREDS.fullmatch, cells)) or self._has_decimals(other)
                )
            for line, cell in zip(self.lines, cells, strict=True) if doubtful else ():
                if mark in cell and _THOUSANDS.fullmatch(cell):
                    raise SpatialkeyError(
                        f"line {line}, column {column}: {quoted(cell)} is ambiguous beside the"
                        " other numbers; write them without thousands separators"
                    )

    def _has_decimals(self, mark: str) -> bool:
        cells = (cell for column in self.columns.values() for cell in column if mark in cell)
        return any(re.fullmatch(r"[+-]?\d*[.,]\d+", cell) for cell in cells)


def read_table(text: str, required: Collection[str], aliases: Mapping[str, str]) -> Table:
    """The rows under the first line that has the `required` headings.

    Titles above it, blank rows, `#` comments and repeats of the header are passed over.
    """
    at_most(text.count("\n"), _MAX_ROWS, "rows")
    lines = text.split("\n")
    start, delimiter, headings = _find_header(lines, required, aliases)
    at_most(len(headings), _MAX_COLUMNS, "columns")
    at_most(len(headings) * len(lines), _MAX_CELLS, "cells")
    names = [name for name, _ in headings]
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise SpatialkeyError(
            f"line {start + 1}: there are two columns named {quoted(repeated[0])}"
        )
    rows, numbers = [], []
    first_heading = _split(lines[start], delimiter)
    for number, cells in _rows(lines[start + 1 :], delimiter, start + 1):
        if not any(cells) or cells == first_heading or _COMMENT.match(lines[number - 1]):
            continue
        if any(cells[len(names) :]) or (not names[-1] and any(cells[_width(names) :])):
            hint = "; with decimal commas, separate columns by semicolons" * (delimiter == ",")
            raise SpatialkeyError(f"line {number}: more values than the header has columns{hint}")
        rows.append(cells + [""] * (len(names) - len(cells)))
        numbers.append(number)
    if not rows:
        raise SpatialkeyError(f"line {start + 1}: there are no rows under the header")
    columns = {name: [row[index] for row in rows] for index, name in enumerate(names) if name}
    return Table(columns, {name: unit for name, unit in headings if unit}, numbers)


def without_torn_row(text: str, path: Path) -> str:
    """A crash or a full disk can end a recording in the middle of a line."""
    whole, _, last = text.rpartition("\n")
    # A typed file need not end its last line either. In one that we wrote, no row is short.
    before = whole[-1000:].split("\n")[-2:]
    is_ours = whole.startswith("time,space,x,y,z\n") and whole.count("\n") > 2
    is_short = all(line.count(",") > last.count(",") for line in before) or last.endswith(_CUT)
    if last.strip() and whole and (".recording" in path.name or (is_ours and is_short)):
        warn(f"{path}: line {text.count(chr(10)) + 1} is cut short, and is left out")
        return whole
    return text


def text_cell(name: str) -> str:
    """A name as a cell that stays text, on one line, and the same when it is read back."""
    cell = re.sub(r"[\0-\x1f\ud800-\udfff]", lambda code: one_line(code.group()), name)
    bare = cell == cell.strip() and not cell.startswith(_FORMULA_STARTS)
    return cell if bare else "'" + cell + "'" * (cell != cell.rstrip())


def _width(names: list[str]) -> int:
    return max(index for index, name in enumerate(names) if name) + 1


def _find_header(
    lines: list[str], required: Collection[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[tuple[str, str]]]:
    best: tuple[int, list[str]] = (0, list(required))
    for index, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        at_most(len(line), _LONGEST_HEADER, f"characters in line {index + 1}")
        for delimiter in _DELIMITERS:
            with located(f"line {index + 1}"):
                headings = [_heading(c, aliases) for c in _split(line.lstrip("# "), delimiter)]
            missing = [name for name in required if name not in dict(headings)]
            # A title such as "time, x and y of take 3" must not pass for a header.
            if not missing and (delimiter != " " or not set(line) & set(_DELIMITERS[:-1])):
                return index, delimiter, headings
            if 0 < len(missing) < len(best[1]):
                best = (index, missing)
    if not any(line.strip() for line in lines):
        raise SpatialkeyError("the file is empty")
    raise SpatialkeyError(
        f"line {best[0] + 1}: the header has no column {quoted(best[1][0])};"
        f" it needs {', '.join(required)}"
    )


def _heading(cell: str, aliases: Mapping[str, str]) -> tuple[str, str]:
    match = _HEADING.fullmatch(cell[:200].casefold())
    name, unit = match.groups("") if match else (cell, "")
    name = re.sub(r"[\s_.-]+", "_", name)
    return aliases.get(name, name), unit.strip()


def _split(line: str, delimiter: str) -> list[str]:
    return next((cells for _, cells in _rows([line], delimiter, 0)), [])


def _rows(lines: list[str], delimiter: str, lines_before: int) -> Iterator[tuple[int, list[str]]]:
    source = (line.strip() if delimiter == " " else line for line in lines)
    reader = csv.reader(
        (line + "\n" for line in source), delimiter=delimiter, skipinitialspace=True
    )
    try:
        for cells in reader:
            yield lines_before + reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise SpatialkeyError(f"line {lines_before + reader.line_num}: {error}") from None
