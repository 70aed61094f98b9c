"""Commands that controls fire."""

from collections.abc import Sequence

from spatialkey.live.mapping.model import Assignment
from spatialkey.tracking.events import Command

_DOWN, _UP = 0.5, 0.35  # Shares of a control's travel.
_AGAIN = 0.25  # Seconds of silence, after which the same value is another press.


class Triggers:
    def __init__(self) -> None:
        self._down: dict[object, tuple[float, float]] = {}

    def fired(self, each: Assignment, value: float, now: float) -> Sequence[Command]:
        """As it goes down. Some senders never say that it came up."""
        key, share = (each.goal, each.control), each.scaled(value)
        last = self._down.pop(key, None)
        if share <= (_UP if last else _DOWN):
            return ()
        self._down[key] = value, now
        is_new = last is None or (last[0] == value and now - last[1] > _AGAIN)
        return [Command(each.goal.name, each.goal.detail or None)] * is_new
