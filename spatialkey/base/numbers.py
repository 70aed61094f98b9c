"""Numbers as people type them."""

import math
import re

from spatialkey.base.errors import SpatialkeyError, quoted

_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d+)([eE][+-]?\d+)?")
_LOOKALIKES = str.maketrans({"−": "-", "–": "-", "\u200b": None})


def parse_number(text: str) -> float:
    """A finite number, written with a decimal point or a decimal comma."""
    plain = text.translate(_LOOKALIKES).strip().removeprefix("'")
    if _NUMBER.fullmatch(plain) and math.isfinite(value := float(plain.replace(",", "."))):
        return value
    raise SpatialkeyError(
        f"{quoted(text)} is not a finite number" if plain else "a number is missing"
    )
