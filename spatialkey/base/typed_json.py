"""JSON as people type it, and as they like to read it."""

import difflib
import json
import math
import re
from collections.abc import Collection
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, located, quoted, warn
from spatialkey.base.files.reading import MAX_TEXT_BYTES
from spatialkey.base.json_text import MAX_DEPTH, Pairs, check_counts, check_size, parse_json
from spatialkey.base.limits import at_most
from spatialkey.base.numbers import parse_number

T = TypeVar("T")

_COMMENT = r"//[^\n]*|/\*(?:[^*]|\*(?!/))*+(?:\*/|\Z)"
_NOT_JSON = re.compile(rf'"(?:[^"\\\n]|\\.)*+"?|({_COMMENT}|,(?=(?:\s|{_COMMENT})*+[\]}}])|\xa0)')
_TITLE = re.compile(r'\A(?:[^{\["\n]*\n){1,20}(?=\s*\{)')
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_KINDS = {
    bool: "true or false",
    str: "text in quotes",
    list: "a list, in [ and ]",
    dict: "an object, in { and }",
}
_MOST_CHECKED, _LARGEST = 20, 1e100
_plain = json.JSONEncoder(ensure_ascii=False).encode


def parse_typed(text: str) -> dict[str, Any]:
    """A JSON object, allowing a title above it, a code fence, comments and trailing commas."""
    try:
        return parse_json(text, _without_repeats)
    except SpatialkeyError:
        check_counts(text)  # Tidying is slow, and would not help.
        text = _TITLE.sub(_blanked, _FENCE.sub(_blanked, text))
        text = _NOT_JSON.sub(lambda m: _blanked(m) if m.group(1) else m.group(), text)
    return parse_json(text, _without_repeats)


def _blanked(match: re.Match[str]) -> str:
    """Spaces in place of the match, so that errors still name the right line and column."""
    return re.sub(r"[^\n]", " ", match.group())


def _without_repeats(pairs: Pairs) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if result.setdefault(key, value) is not value and result[key] != value:
            raise SpatialkeyError(f"{quoted(key)} appears twice in one object, with two values")
    return result


def dump_readably(value: Any) -> str:
    """Indented JSON, with each list of plain values on one line, unless it is too large."""
    data = _dumped(value, 0).encode("utf-8", "backslashreplace")
    with located("this could not be opened again"):
        at_most(len(data), MAX_TEXT_BYTES - 1, "bytes")
        check_size(text := data.decode())
    return text


def _dumped(value: Any, depth: int) -> str:
    if depth > MAX_DEPTH:
        raise SpatialkeyError(f"a value is nested more than {MAX_DEPTH} deep")
    if isinstance(value, dict) and value:
        items = [f"{_plain(key)}: {_dumped(item, depth + 1)}" for key, item in value.items()]
    elif isinstance(value, list) and not {dict, list}.isdisjoint(map(type, value)):
        items = [_dumped(item, depth + 1) for item in value]
    else:
        return _plain(value)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    indent = "\n" + " " * depth
    return opening + ",".join(f"{indent} {item}" for item in items) + indent + closing


class Fields:
    """A JSON object whose known keys match in any case. The other keys are kept in `extra`."""

    def __init__(self, value: object, known: Collection[str]) -> None:
        self._known = known
        self._values: dict[str, Any] = {}
        self.extra: dict[str, Any] = {}
        for key, item in expect(value, dict).items():
            name = key.strip().casefold()
            if name in known and (key == name or name not in value):  # type: ignore[operator]
                self._values[name] = item
            else:
                self.extra[key] = item

    def __contains__(self, key: str) -> bool:
        return self._values.get(key) is not None

    def raw(self, key: str) -> Any:
        if key not in self:
            near = difflib.get_close_matches(key, self.extra, 1)
            hint = f"; is {quoted(near[0])} meant to be it?" if near else ""
            raise SpatialkeyError(f'"{key}" is missing{hint}')
        return self._values[key]

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        """The value, which must be present unless there is a default."""
        if default is not None and key not in self:
            return default
        value = self.raw(key)
        with located(key):
            return expect(value, kind)

    def items(self, key: str, most: int, default: list[Any] | None = None) -> list[Any]:
        """A list of at most so many."""
        at_most(len(items := self.get(key, list, default)), most, f'in "{key}"')
        return items

    def check_header(self, wanted: str, readable: int) -> None:
        """A file that was typed may leave out its format and its version."""
        if (found := self.get("format", str, wanted)).strip().casefold() != wanted:
            raise SpatialkeyError(f'the format is {quoted(found)}, and "{wanted}" is needed here')
        if (version := self.get("version", float, readable)) not in range(1, readable + 1):
            hint = ", so upgrade to read it" * (version > readable)
            known = "up to " * (readable > 1) + str(readable)
            raise SpatialkeyError(
                f"version {version:g} cannot be read; this program reads {known}{hint}"
            )

    def warn_of_misspellings(self, place: str) -> None:
        absent = [key for key in self._known if key not in self]
        for key in islice(self.extra, _MOST_CHECKED):
            if near := difflib.get_close_matches(key.casefold(), absent, 1, 0.82):
                warn(f'{place}: {quoted(key)} is not used; did you mean "{near[0]}"?')


def expect(value: Any, kind: type[T]) -> T:
    """The value as a `kind`. A number may be written as text, and a name as a whole number."""
    if kind is float:
        return _number(value)  # type: ignore[return-value]
    if kind is str and type(value) is int:
        value = str(value)
    if not isinstance(value, kind):
        raise SpatialkeyError(f"expected {_KINDS[kind]}, not {_shown(value)}")
    return value


def numbers(value: object, *counts: int) -> Floats:
    items = value if isinstance(value, list) else []
    if len(items) not in counts:
        wanted = " or ".join(map(str, counts))
        raise SpatialkeyError(f"expected a list of {wanted} numbers, not {_shown(value)}")
    return np.array([_number(item) for item in items])


def plain_table(rows: Collection[object], width: int) -> Floats | None:
    """(rows, width), at once; None unless all are lists of plain numbers, as programs write."""
    lists = [row for row in rows if isinstance(row, list) and len(row) == width]
    cells = list(chain.from_iterable(lists))
    if len(lists) != len(rows) or not set(map(type, cells)) <= {int, float}:
        return None
    try:
        table = np.array(cells, dtype=float).reshape(-1, width)
    except OverflowError:
        return None
    return table if (np.abs(table) < _LARGEST).all() else None


def _number(value: object) -> float:
    if isinstance(value, str):
        value = parse_number(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise SpatialkeyError(f"expected a number, not {_shown(value)}")
    if not abs(value) < _LARGEST:
        finite = isinstance(value, int) or math.isfinite(value)
        raise SpatialkeyError(
            f"{_shown(value)} is {'too large' if finite else 'not a finite number'}"
        )
    return float(value)


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return quoted(value) if isinstance(value, str) else json.dumps(value)[:30]
