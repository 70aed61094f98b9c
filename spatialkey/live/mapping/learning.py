"""Finding the control that the performer moves, after they have said what it is to drive."""

import math
from dataclasses import dataclass

from spatialkey.live.mapping.controls import ANGLES, Control, all_values
from spatialkey.live.mapping.model import Assignment, Goal, Span
from spatialkey.tracking.devices import Devices
from spatialkey.tracking.osc.known import ANY_OSC

# Seconds: for a press to end, for a fader to be left alone, and at most for either.
_PRESS, _PAUSE, _LONGEST = 0.15, 0.6, 4.0
# What is tracked must be away for about this long, unlike a blink, and then has time to sweep.
_HELD, _FORGOTTEN, _SWEEP = 0.7, 1.5, 2.0


@dataclass
class _Watched:
    """`away` is for how long it has lately been from `first`, in seconds times its least stir."""

    first: float
    low: float
    high: float
    last: float
    messages: int = 0
    away: float = 0.0
    most_away: float = 0.0

    def see(self, value: float) -> None:
        self.low, self.high, self.last = min(self.low, value), max(self.high, value), value


class Learning:
    """A fader or a pad comes before anything that is tracked, which is never quite still."""

    def __init__(self, goal: Goal, devices: Devices, now: float) -> None:
        self.goal, self._devices = goal, devices
        self._watched = {c: _Watched(v, v, v, v) for c, v in all_values(devices, now).items()}
        self._turns = {name: device.quaternion() for name, device in devices.known.items()}
        self._looked_at = self._changed_at = now
        self._leader: tuple[bool, float] | None = None

    def hear(self, control: Control, value: float, now: float) -> None:
        """Each message counts, since a tap may be over within a step."""
        watched = self._watched.setdefault(control, _Watched(value, value, value, math.nan))
        if value != watched.last and (not control.is_tracked and self._score(control) >= 1):
            self._changed_at = now
        watched.see(value)
        watched.messages += 1

    def look(self, now: float) -> Assignment | None:
        """What has been learnt, once it has."""
        dt, self._looked_at = now - self._looked_at, now
        for control, value in all_values(self._devices, now).items():
            if control.is_tracked:
                watched = self._watched.setdefault(control, _Watched(value, value, value, value))
                watched.see(value)
                off = abs(value - watched.first) / control.stir(0)
                watched.away += dt * (min(off, 2.0) * (off > 1) - watched.away / _FORGOTTEN)
                watched.most_away = max(watched.most_away, watched.away)
        wanted = (c for c in self._watched if self.goal.kind != "rotation" or c.name in ANGLES)
        passed = [control for control in wanted if self._score(control) >= 1]
        if not passed:
            self._leader = None
            return None
        best = max(passed, key=lambda control: (not control.is_tracked, self._extent(control)))
        if self._leader is None or self._leader[0] != best.is_tracked:
            self._leader, self._changed_at = (best.is_tracked, now), now
        waited, pause = now - self._leader[1], _PRESS if self.goal.kind == "command" else _PAUSE
        is_left = not best.is_tracked and now - self._changed_at > pause
        if not (is_left or waited > (_SWEEP if best.is_tracked else _LONGEST)):
            return None
        if self.goal.kind == "rotation":
            turn = self._turns.get(best.device)
            neutral = None if turn is None else tuple(turn.tolist())
            return Assignment(self.goal, Control(best.device), neutral=neutral)
        return Assignment(self.goal, best, self._span(best))

    def _extent(self, control: Control) -> float:
        """How far it has gone, in its least stirs. A pad may send the same value at each press."""
        watched = self._watched[control]
        largest = max(abs(watched.low), abs(watched.high))
        is_pad = (
            not control.is_tracked and 0 < watched.messages <= 2 and watched.low == watched.high
        )
        return (largest if is_pad else watched.high - watched.low) / control.stir(largest)

    def _score(self, control: Control) -> float:
        """It counts from 1."""
        if not control.is_tracked:
            return self._extent(control)
        return self._watched[control].most_away / _HELD

    def _span(self, control: Control) -> Span:
        watched = self._watched[control]
        low, high = watched.low, watched.high
        if not control.is_tracked and control.device != ANY_OSC and low >= -1 and high <= 1:
            return -1.0 * (low < 0 or control.name.endswith((" x", " y"))) + 0.0, 1.0
        return (low, high) if low < high else (min(low, 0.0), max(high, 0.0))
