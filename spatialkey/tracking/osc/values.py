"""The arguments of a message, as what they must be."""

import math
from typing import Any

from spatialkey.tracking.events import Malformed

LONGEST_NAME = 200
_LARGEST = 1e12


def as_number(value: object) -> float:
    if not isinstance(value, int | float):
        raise Malformed("an argument is not a number")
    return float(value)


def finite_numbers(values: list[Any], count: int) -> list[float]:
    """The first so many."""
    numbers = [as_number(value) for value in values[:count]]
    if len(numbers) < count or not math.hypot(*numbers) < _LARGEST:
        raise Malformed("a number is missing, or is not finite")
    return numbers


def as_text(value: object) -> str:
    return (f"{value:g}" if isinstance(value, float | bool) else str(value))[:LONGEST_NAME]
