"""Leading a person through binding hands, touching points and sweeping a reach.

A guide is fed what the devices read, and says what to do next. The terminal and the window both
show it.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.character.character import Character
from spatialkey.control.space import Space
from spatialkey.tracking.calibration.fitting import (
    Calibration,
    affine,
    box_of,
    fit,
    reach_to_space,
    transformed,
)
from spatialkey.tracking.devices import Reading, find_device
from spatialkey.tracking.profile import Profile

Readings = Mapping[str, Reading]

# Corners of the display volume as the user sees them: 0 is left, bottom or far.
CORNERS = {
    "bottom near left": (0, 0, 1),
    "bottom near right": (1, 0, 1),
    "bottom far right": (1, 0, 0),
    "bottom far left": (0, 0, 0),
    "top near left": (0, 1, 1),
    "top far right": (1, 1, 0),
}
_STILL_SECONDS, _STILL_METRES = 1.2, 0.012
_APART = 0.05  # Metres that a hand must travel between one touch and the next.
_WAVE_SECONDS, _WAVE_METRES, _WAVE_LEAD = 1.5, 0.12, 3.0
SWEEP_SECONDS = 6.0


def display_volume(character: Character) -> Floats:
    """(2, 3): the corners of a cube that stands on the floor, with the character in it."""
    side = 1.15 * (character.size or 1.0)
    x, _, z = character.bounds(character.stance).mean(axis=0)
    low = np.array([x - side / 2, character.floor, z - side / 2])
    return np.array([low, low + side])


class Guide:
    """
    Attributes:
        prompt: what to do now. It is empty once the guide is done.
        progress: how far that is, from 0 to 1.
    """

    prompt = ""
    progress = 0.0

    def feed(self, now: float, readings: Readings, pressed: bool) -> None:
        raise NotImplementedError


class _Trails:
    """Each device's positions over the last few seconds."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._rows: dict[str, deque[tuple[float, ...]]] = {}

    def add(self, now: float, readings: Readings) -> dict[str, Floats]:
        """Rows of time, x, y and z, for the devices that are not lost."""
        seen = {name: reading.position for name, reading in readings.items() if reading.position}
        self._rows = {name: self._rows.get(name, deque()) for name in seen}
        for name, rows in self._rows.items():
            rows.append((now, *seen[name]))
            while now - rows[0][0] > self._seconds:
                rows.popleft()
        return {name: np.array(rows) for name, rows in self._rows.items()}


class HandBinding(Guide):
    """Gives each space the device that moves when it is asked for."""

    def __init__(self, spaces: Sequence[str]) -> None:
        self._spaces = spaces
        self.hands: dict[str, str] = {}
        self._ask()

    def _ask(self) -> None:
        self._trails, self.progress, self.prompt = _Trails(_WAVE_SECONDS), 0.0, ""
        if (done := len(self.hands)) < len(self._spaces):
            hand = ("the left hand", "the right hand")[done] if len(self._spaces) == 2 else "a hand"
            self.prompt = f"Move {hand} now, for {self._spaces[done]}. Keep the rest still."

    def feed(self, now: float, readings: Readings, pressed: bool) -> None:
        free = {name: r for name, r in readings.items() if name not in self.hands.values()}
        spans = {
            name: free[name].unit * float(lengths(np.ptp(rows[:, 1:], axis=0)))
            for name, rows in self._trails.add(now, free).items()
        }
        second, first = sorted([0.0, 0.0, *spans.values()])[-2:]
        self.progress = min(first / max(_WAVE_METRES, _WAVE_LEAD * second), 1.0)
        if self.progress == 1:
            self.hands[self._spaces[len(self.hands)]] = max(spans, key=spans.__getitem__)
            self._ask()


class Touching(Guide):
    """Takes a point when the hand has moved on and then kept still, or at the press of a button.

    Attributes:
        corners: (points, 3), on stage.
        touched: the tracker's numbers for those that are done.
    """

    def __init__(self, profile: Profile, volume: Floats, device: str) -> None:
        self._profile, self._device = profile, device
        self.corners: Floats = volume[np.array(list(CORNERS.values())), np.arange(3)]
        self.touched: list[Floats] = []
        self._trails = _Trails(_STILL_SECONDS * 1.2)
        self._left: Floats | None = None
        self._ask()

    def _ask(self) -> None:
        self.progress, self.prompt, self._armed = 0.0, "", False
        if (done := len(self.touched)) < len(CORNERS):
            corner = list(CORNERS)[done]
            self.prompt = f"Point {done + 1} of {len(CORNERS)}: hold still at the {corner} corner."

    def feed(self, now: float, readings: Readings, pressed: bool) -> None:
        name = find_device(self._device, readings) or ""
        rows = self._trails.add(now, {name: readings[name]} if name else {}).get(name)
        if rows is None:
            self.progress = 0.0
            return
        metres = rows[:, 1:] @ self._profile.to_metres.T
        self._left = metres[-1] if self._left is None else self._left
        self._armed |= bool(lengths(metres[-1] - self._left) > _APART)
        moved = np.flatnonzero(lengths(metres - metres[-1]) > _STILL_METRES)
        still = rows[min(moved[-1] + 1, len(rows) - 1) if moved.size else 0 :]
        self.progress = min((now - still[0, 0]) / _STILL_SECONDS, 1.0) * self._armed
        if self.progress == 1 or (pressed and (self._armed or not self.touched)):
            self.touched.append(np.median(still[:, 1:], axis=0))
            self._left = metres[-1]
            self._ask()

    def calibration(self) -> Calibration:
        return fit(np.array(self.touched), self.corners)


class Sweeping(Guide):
    """Maps the box that a hand sweeps onto its space. The clock starts when the hand moves."""

    def __init__(self, profile: Profile, space: Space, device: str) -> None:
        self._profile, self._space, self._device = profile, space, device
        self._swept: list[Floats] = []
        self._last = 0.0
        self.prompt = f"Sweep the hand for {space.name} all round its comfortable reach."

    def feed(self, now: float, readings: Readings, pressed: bool) -> None:
        elapsed, self._last = min(now - self._last, 0.1), now
        name = find_device(self._device, readings)
        if name is None or (position := readings[name].position) is None:
            return
        place = np.array(position)
        if len(self._swept) == 1:
            if lengths(self._profile.to_metres @ (place - self._swept[0])) < _APART:
                return
            self._swept = [place]
        self._swept.append(place)
        self.progress = min(self.progress + elapsed / SWEEP_SECONDS, 1.0)
        if self.progress == 1:
            self.prompt = ""

    def calibration(self, before: Calibration | None) -> Calibration:
        before = before or Calibration(affine(self._profile.to_metres))
        swept = transformed(before.matrix, np.array(self._swept))
        matrix = reach_to_space(swept, self._space.positions) @ before.matrix
        name, box = self._space.name, box_of(self._space.positions)
        return replace(
            before, spaces={**before.spaces, name: matrix}, boxes={**before.boxes, name: box}
        )
