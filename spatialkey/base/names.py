"""Making names unique, and fit for a file's name."""

import re
import unicodedata
from collections.abc import Container, Iterable
from pathlib import PureWindowsPath

from spatialkey.base.errors import SpatialkeyError, quoted

_LONGEST_IN_A_FILE_NAME = 120  # Bytes.


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, or the first of `name_2`, `name_3`... that is not taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def unique_names(names: Iterable[str]) -> tuple[str, ...]:
    """The names in order, repeats numbered. A name that occurs once is never changed."""
    given = list(names)
    taken, numbers, result = set(given), dict[str, int](), []
    for name in given:
        candidate, number = name, numbers.get(name, 1)
        while name in numbers and candidate in taken:
            number += 1
            candidate = f"{name}_{number}"
        numbers[name] = number
        taken.add(candidate)
        result.append(candidate)
    return tuple(result)


def file_names(names: Iterable[str]) -> tuple[str, ...]:
    """Each as part of a file's name: letters of any script, and distinct on any file system."""
    taken, result = set[str](), []
    for name in names:
        kept = (c if c == "-" or unicodedata.category(c)[0] in "LMN" else "_" for c in name)
        plain = "".join(kept).encode()[:_LONGEST_IN_A_FILE_NAME].decode(errors="ignore")
        folded = unicodedata.normalize("NFC", plain).casefold()
        taken.add(free := unused_name(folded, taken))
        result.append(plain + free[len(folded) :])
    return tuple(result)


def portable_name(stem: str) -> str:
    """As near to it as every system allows for a whole file's name."""
    plain = re.sub(r'[<>:"/\\|?*\0-\x1f]|^\.|[. ]$', "_", stem)
    return f"_{plain}" if PureWindowsPath(plain).is_reserved() else plain


def require_unique(kind: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise SpatialkeyError(f"two {kind} are named {quoted(name)}")
        seen.add(name)
