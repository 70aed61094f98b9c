"""Left and right in the names of joints and morphs."""

import re
from collections.abc import Sequence

import numpy as np

from spatialkey.base.arrays import Ints

_OPPOSITE = {"left": "right", "l": "r", "lf": "rt", "lft": "rgt", "左": "右"}
_LEFT = frozenset(_OPPOSITE)
_OPPOSITE |= {right: left for left, right in _OPPOSITE.items()}
# A whole word anywhere (LeftArm, armright), or an abbreviation that stands alone (arm.L, L_arm,
# Bip01 L Arm), begins a camel-case name (LHip, lShldr), ends one (armL), or opens it (lhand).
_SIDE = re.compile(
    r"(?i:left|right)|[左右]"
    r"|(?<![A-Za-z])(?i:lft|rgt|lf|rt|l|r)(?![a-z])"
    r"|(?<=[a-z0-9])[LR](?![a-z])"
    r"|^[lr]"
)
_SERIAL = re.compile(r"[_.]\d+$")


def _swaps(name: str) -> list[tuple[str, int]]:
    """Each way to read a side in the name: the opposite name, and +1 if this one is the left."""
    swaps = []
    for match in _SIDE.finditer(name):
        word = match.group()
        other = _OPPOSITE[word.lower()]
        other = other.upper() if word.isupper() else other.title() if word.istitle() else other
        side = 1 if word.lower() in _LEFT else -1
        swaps.append((name[: match.start()] + other + name[match.end() :], side))
    return swaps


def opposite_name(name: str) -> str | None:
    """The name with its side swapped, or None if it has no unmistakable side."""
    swaps = _swaps(name)
    if swaps and re.match(r"[lr][a-z]", name) and not name.startswith(("left", "right")):
        swaps = swaps[1:]
    return swaps[0][0] if swaps else None


def pair_up(names: Sequence[str]) -> tuple[Ints, Ints]:
    """For each name, the index of its opposite (its own if none), and its side.

    A side is +1 for left, -1 for right and 0 for none. It counts only if the opposite exists.
    Serial numbers that exporters append (`LeftHand_011`, `RightHand_08`) need not agree.
    """
    partners, sides = np.arange(len(names)), np.zeros(len(names), dtype=int)
    for keys in (list(names), [_SERIAL.sub("", name) for name in names]):
        free: dict[str, list[int]] = {}
        for index in np.flatnonzero(sides == 0).tolist():
            free.setdefault(keys[index], []).append(index)
        for key, indices in free.items():
            for other, side in _swaps(key):
                if (
                    len(free.get(other, ())) == len(indices)
                    and not sides[indices + free[other]].any()
                ):
                    partners[indices], partners[free[other]] = free[other], indices
                    sides[indices], sides[free[other]] = side, -side
    return partners, sides
