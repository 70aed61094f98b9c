"""The values of a TOML file, each able to name its own line in an error."""

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, quoted, unknown
from spatialkey.base.typed_json import expect

T = TypeVar("T")
Keys = tuple[str | int, ...]

_DEEPEST = 16
# What may close a file that is cut off at the end of a line, inside arrays.
_CLOSINGS = ("", "]", "]]", "]}", "]}]")
_MOST_PARSED = 8_000_000  # Letters, in looking for a line. Then the nearest so far must do.


class Mistake(SpatialkeyError):
    """It already names its file and line."""


@dataclass(frozen=True)
class TomlSource:
    path: Path
    text: str

    def line_of(self, keys: Keys) -> int:
        """The parser keeps no places, so this is the shortest start of the file that has them."""
        lines = self.text.split("\n")
        low, high, tries = 1, len(lines), iter(range(_MOST_PARSED // (len(self.text) + 1)))
        while low < high:
            middle = (low + high) // 2
            if (start := _parsed(lines, middle, tries)) is None:
                break
            low, high = (low, middle) if _has(start, keys) else (middle + 1, high)
        return low


@dataclass(frozen=True, eq=False)
class Node:
    """`value` is a plain value, or a list or table of nodes."""

    value: Any
    source: TomlSource
    keys: Keys = ()

    @classmethod
    def of(cls, value: Any, source: TomlSource, keys: Keys = ()) -> "Node":
        if len(keys) > _DEEPEST:
            raise cls(None, source, keys[:2]).error(f"this is nested more than {_DEEPEST} deep")
        if isinstance(value, dict):
            given = ((key, item) for key, item in value.items() if item is not None)
            value = {key: cls.of(item, source, (*keys, key)) for key, item in given}
        elif isinstance(value, list):
            value = [cls.of(item, source, (*keys, index)) for index, item in enumerate(value)]
        elif not isinstance(value, str | int | float):
            value = str(value)
        return cls(value, source, keys)

    def error(self, message: object) -> Mistake:
        name = next((key for key in reversed(self.keys) if isinstance(key, str)), None)
        if not self.source.text:  # It is not from TOML, and its reader names the file.
            return Mistake(
                ": ".join(
                    [*(str(k + 1 if isinstance(k, int) else k) for k in self.keys), str(message)]
                )
            )
        place = f"line {self.source.line_of(self.keys)}: {name}: " if name is not None else ""
        return Mistake(f"{self.source.path}: {place}{message}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Errors raised inside are this node's, unless they are another's."""
        try:
            yield
        except Mistake:
            raise
        except SpatialkeyError as error:
            raise self.error(error) from None

    def read(self, kind: type[T]) -> T:
        with self.blamed():
            return expect(self.value, kind)

    def text(self) -> str:
        return self.read(str)

    def choice(self, kind: str, choices: Collection[str]) -> str:
        if (name := self.text()) not in choices and (name := name.strip().lower()) not in choices:
            raise self.error(unknown(kind, self.value, choices))
        return name

    def number(self, low: float = -1e6, high: float = 1e6) -> float:
        if not low <= (value := self.read(float)) <= high:
            raise self.error(f"must be from {low:g} to {high:g}, not {value:g}")
        return value

    def numbers(self, *counts: int, low: float = -1e6, high: float = 1e6) -> Floats:
        if not isinstance(self.value, list) or len(self.value) not in counts:
            raise self.error(f"expected a list of {' or '.join(map(str, counts))} numbers")
        return np.array([item.number(low, high) for item in self.value])

    def span(self) -> tuple[float, float]:
        """The least and the most, either of which may be `inf`."""
        if len(items := self.read(list)) != 2:
            raise self.error("expected a list of the least and the most")
        low, high = (n.value if n.value in (-np.inf, np.inf) else n.number() for n in items)
        if low > high:
            raise self.error("give the least, and then the most")
        return low, high

    def point(self) -> Floats:
        """(3,), from two numbers or three."""
        return np.append(self.numbers(2, 3), 0.0)[:3]

    def rows(self, most: int) -> list["Node"]:
        """The rows of a list of lists. One row alone needs no outer brackets."""
        items = self.read(list)
        return self.each(most) if items and isinstance(items[0].value, list) else [self]

    def each(self, most: int = 10_000) -> list["Node"]:
        """The items of a list. One alone needs no brackets."""
        items: list[Node] = self.value if isinstance(self.value, list) else [self]
        if len(items) > most:
            raise self.error(f"there are {len(items):,}; the limit is {most:,}")
        return items

    def named(self) -> dict[str, "Node"]:
        """A table whose keys the author chooses."""
        if not isinstance(self.value, dict):
            raise self.error("expected a table, such as { name = value }")
        return self.value

    def table(self, *known: str) -> "TomlTable":
        fields = TomlTable(self)
        for key, node in self.named().items():
            if (name := key.strip().lower()) not in known:
                raise node.error(unknown("setting", key, known))
            if fields.setdefault(name, node) is not node:
                raise node.error(f"{quoted(name)} is given twice")
        return fields


class TomlTable(dict[str, Node]):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self.node = node

    def __missing__(self, key: str) -> Node:
        raise self.node.error(f"{quoted(key)} is missing")

    def number(self, key: str, default: float, low: float = -1e6, high: float = 1e6) -> float:
        return self[key].number(low, high) if key in self else default

    def text(self, key: str, default: str = "") -> str:
        return self[key].text() if key in self else default

    def flag(self, key: str) -> bool:
        return key in self and self[key].read(bool)

    def each(self, key: str, most: int = 10_000) -> list[Node]:
        return self[key].each(most) if key in self else []

    def named(self, key: str) -> dict[str, Node]:
        return self[key].named() if key in self else {}

    def colour(self, default: str) -> tuple[int, int, int]:
        if not re.fullmatch("#[0-9a-fA-F]{6}", code := self.text("colour", default).strip()):
            raise self["colour"].error('expected a colour such as "#e8496b"')
        red, green, blue = bytes.fromhex(code[1:])
        return red, green, blue


def _parsed(lines: list[str], count: int, tries: Iterator[int]) -> dict[str, Any] | None:
    """The first `count` lines, or as few more as it takes to end a statement."""
    ways = ((end, closing) for end in range(count, len(lines) + 1) for closing in _CLOSINGS)
    for (end, closing), _ in zip(ways, tries, strict=False):
        with suppress(ValueError):
            return tomllib.loads("\n".join([*lines[:end], closing]))
    return None


def _has(value: Any, keys: Keys) -> bool:
    try:
        for key in keys:
            value = value[key]
    except (KeyError, IndexError, TypeError):
        return False
    return True
