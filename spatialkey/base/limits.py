"""Refusing input that is too large, before it takes time or memory."""

from spatialkey.base.errors import SpatialkeyError

_FREE_VALUES, _VALUES_A_BYTE = 20_000_000, 8


def at_most(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise SpatialkeyError(f"more than the limit of {limit:,} {what}")


class Budget:
    """How many numbers a file may unfold into. A small file can name the same data endlessly."""

    def __init__(self, file_bytes: int) -> None:
        self._left = _FREE_VALUES
        self.earn(file_bytes)

    def earn(self, file_bytes: int) -> None:
        self._left += _VALUES_A_BYTE * file_bytes

    def check(self, values: int) -> None:
        if values > self._left:
            raise SpatialkeyError("it unfolds past the limit for a file of its size")

    def spend(self, values: int) -> None:
        self.check(values)
        self._left -= values
