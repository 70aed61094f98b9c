"""How often a device is heard."""

import math
from collections import deque

_BURST = 0.002  # Seconds. What waited through a stall is read faster than this.
_MARK, _MARKS, _SILENCE = 0.25, 6, 1.0


class RateMeter:
    """It counts from the end of a burst, so that a backlog is not taken for a fast sender."""

    def __init__(self) -> None:
        self._marks = deque[tuple[float, int]](maxlen=_MARKS)
        self._count, self._last, self._burst_at = 0, -math.inf, 0.0

    @property
    def rate(self) -> float:
        """In Hz, over a second or so up to when it was last heard."""
        since, count = self._marks[0] if self._marks else (self._last, 0)
        return (self._count - count) / (self._last - since) if self._last - since > 0.1 else 0.0

    def hear(self, time: float) -> None:
        pause = time - self._last
        if pause > _SILENCE:
            self._marks.clear()
        if pause > _BURST or time - self._burst_at > _MARK:
            is_due = not self._marks or self._last - self._marks[-1][0] >= _MARK
            if is_due and pause <= _SILENCE:
                self._marks.append((self._last, self._count))
            self._burst_at = time
        self._count, self._last = self._count + 1, time
