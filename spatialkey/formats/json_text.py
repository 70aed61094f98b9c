"""Parsing JSON, with errors that name the line."""

import json
from collections.abc import Callable
from typing import Any

from spatialkey.base.errors import SpatialkeyError

Pairs = list[tuple[str, Any]]


def parse_json(text: str, make_object: Callable[[Pairs], Any] | None = None) -> dict[str, Any]:
    """The JSON object in `text`."""
    if not text.strip():
        raise SpatialkeyError("the file is empty")
    try:
        value = json.loads(text, object_pairs_hook=make_object)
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
