"""Parsing JSON, with errors that name the line."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.limits import at_most

Pairs = list[tuple[str, Any]]

MAX_DEPTH = 100
_MAX_CONTAINERS, _MAX_VALUES = 5_000_000, 30_000_000
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


def parse_json(
    text: str,
    make_object: Callable[[Pairs], Any] | None = None,
    make_float: Callable[[str], Any] | None = None,
) -> dict[str, Any]:
    """The JSON object in `text`."""
    if not text.strip():
        raise SpatialkeyError("the file is empty")
    check_size(text)
    try:
        value = json.loads(text, object_pairs_hook=make_object, parse_float=make_float)
    except json.JSONDecodeError as error:
        cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the JSON ends too early; is the file truncated?" if cut else error.msg.lower()
        raise SpatialkeyError(f"line {error.lineno}, column {error.colno}: {cause}") from None
    except RecursionError:
        raise SpatialkeyError("the JSON is nested too deeply") from None
    except SpatialkeyError:
        raise
    except ValueError:
        raise SpatialkeyError("the JSON has a number with thousands of digits") from None
    if not isinstance(value, dict):
        raise SpatialkeyError("expected a JSON object, in { and }")
    return value


def check_counts(text: str) -> None:
    """Parsed, an empty list takes twenty times its bytes."""
    at_most(text.count("[") + text.count("{"), _MAX_CONTAINERS, "lists and objects")
    at_most(max(text.count(","), text.count('"') // 4), _MAX_VALUES, "values")


def check_size(text: str) -> None:
    """Also the nesting, as what is deep cannot be copied."""
    check_counts(text)
    unescaped = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _NOT_STRUCTURE), np.uint8)
    quotes = marks == ord('"')
    brackets = marks[~(np.logical_xor.accumulate(quotes) | quotes)][: 2 * _MAX_CONTAINERS]
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    at_most(int(steps.cumsum(dtype=np.int32).max(initial=0)), MAX_DEPTH, "levels of nesting")
