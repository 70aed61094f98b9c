"""From OSC messages to samples, buttons and commands, as a profile's rules say."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from spatialkey.tracking.events import (
    FRAME_SECONDS,
    ButtonEvent,
    Command,
    Direction,
    Event,
    Malformed,
    RotationEvent,
    Sample,
)
from spatialkey.tracking.osc import packets as osc
from spatialkey.tracking.osc.known import read_controls, read_known
from spatialkey.tracking.osc.values import LONGEST_NAME, as_number, as_text, finite_numbers
from spatialkey.tracking.profile import WIDTHS, Profile, Rule

_FIRST_COMMANDS = ("record", "stop", "panic", "resume", "layout")
# These take a name.
NAMING_COMMANDS = ("layout", "cue", "take", "loop", "expression", "camera")
_PLAIN = ("next", "back", "release", "centre")
COMMANDS = {f"/spatialkey/{n}": n for n in (*_FIRST_COMMANDS, *_PLAIN, *NAMING_COMMANDS)}
# Any profile takes this, so that a pedal can serve a tracker that has no button.
BUTTON_RULE = Rule("/spatialkey/button/{device}", ("button",))
CURSOR = "/spatialkey/cursor/"
_MOST_STRANGERS = 200


class _Matcher:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        pattern = re.escape(rule.address).replace(r"\*", "[^/]*").replace(r"\{device\}", "(.+)")
        self.address = re.compile(pattern)
        roles = [r for role in rule.arguments for r in [role] * WIDTHS.get(role, 1)]
        self.at, self.count = {role: roles.index(role) for role in roles}, len(roles)
        if roles[-1] == "quaternion" and "x" in roles:  # A position is of use without it.
            self.count = self.at["quaternion"]
        self.literals = [(at, role[1:]) for at, role in enumerate(roles) if role.startswith("=")]

    def accepts(self, values: list[Any]) -> bool:
        return all(at < len(values) and as_text(values[at]) == text for at, text in self.literals)


class OscReader:
    """
    Args:
        strict: reads as the first release did, for its logs: it knows fewer types and addresses,
            and one bad message spoils its bundle.

    Attributes:
        strangers: when `curious`, a guessed rule for each device that no rule covers.
        unread: the latest address that no rule covers.
        directs: says whether such an address is for an actor.
        dropped: how many messages were malformed.
    """

    def __init__(self, profile: Profile, *, curious: bool = False, strict: bool = False) -> None:
        self._matchers = [_Matcher(rule) for rule in (*profile.rules, BUTTON_RULE)]
        self._matching = lru_cache(maxsize=1024)(self._match)
        self._curious, self._strict = curious, strict
        self._from_metres = np.linalg.inv(profile.to_metres)
        self._frame: float | None = None
        self._axes: dict[str, list[float]] = {}
        self.strangers: dict[str, Rule | None] = {}
        self.unread: str | None = None
        self.directs: Callable[[str], bool] = lambda address: False
        self.dropped = 0

    def read(self, data: bytes) -> list[Event]:
        events: list[Event] = []
        self._frame = None
        for message in osc.messages(data):
            try:
                events += self._message(message)
            except Malformed:
                if self._strict:
                    raise
                self.dropped += 1
        return events

    def _message(self, message: osc.Message) -> list[Event]:
        if len(address := message.address) > LONGEST_NAME:
            raise Malformed("the address is too long")
        command, matches = COMMANDS.get(address), self._matching(address)
        if command not in _FIRST_COMMANDS and not matches and not self.directs(address):
            return [] if self._strict else self._other(message)
        if self._strict and not set(message.tags).isdisjoint("IS[]c"):
            raise Malformed("an argument is of an unknown type")
        values = message.arguments()
        if command in _FIRST_COMMANDS:
            return _command(command, values)
        if not matches:
            return [Direction(address, values)]
        events: list[Event] = []
        for matcher, device in matches:
            if not matcher.accepts(values):
                continue
            if len(values) < matcher.count:
                raise Malformed("there are fewer arguments than the profile has")
            if "frame" in matcher.at:
                self._frame = as_number(values[matcher.at["frame"]]) * FRAME_SECONDS
            stamp = message.stamp if self._frame is None else self._frame
            events += self._events(matcher, device, values, stamp)
        return events

    def _other(self, message: osc.Message) -> list[Event]:
        address, values = message.address, message.arguments()
        if address in COMMANDS:
            return _command(COMMANDS[address], values)
        if address.startswith(CURSOR):
            x, y, z = (self._from_metres @ finite_numbers(values, 3)).tolist()
            return [Sample(address.removeprefix(CURSOR), (x, y, z), message.stamp)]
        if (events := read_known(address, values)) is not None:
            return events
        if address.startswith("/VMC/") and not self._curious:
            return []
        self.unread = address
        return self._guess(message) if self._curious else read_controls(address, values)

    def _match(self, address: str) -> list[tuple[_Matcher, str]]:
        found = ((matcher, matcher.address.fullmatch(address)) for matcher in self._matchers)
        return [(m, m.rule.device or (*hit.groups(), address)[0]) for m, hit in found if hit]

    def _guess(self, message: osc.Message) -> list[Event]:
        """Take the first two or three floats for a position, and what precedes them for a name."""
        values = message.arguments()
        first = next((at for at, v in enumerate(values) if isinstance(v, float)), len(values))
        numbers = [v for v in values[first : first + 3] if isinstance(v, float)]
        labels = [as_text(value) for value in values[:first]] if len(numbers) > 1 else []
        name = " ".join([message.address, *labels])[:LONGEST_NAME]
        if name not in self.strangers and len(self.strangers) >= _MOST_STRANGERS:
            return []
        if len(numbers) < 2:
            self.strangers[name] = None
            return [Sample(name, None)]
        arguments = (*(f"={label}" for label in labels), *"xyz"[: len(numbers)])
        self.strangers[name] = Rule(message.address, arguments, name)
        return [Sample(name, (numbers[0], numbers[1], (*numbers, 0.0)[2]))]

    def _events(
        self, m: _Matcher, device: str, values: list[Any], stamp: float | None
    ) -> Iterator[Event]:
        at = m.at
        if "device" in at:
            device = as_text(values[at["device"]])
        turn = values[at["quaternion"] :][:4] if "quaternion" in at else []
        if "tracked" in at and not as_number(values[at["tracked"]]) > 0:
            yield Sample(device, None, stamp)
        elif "x" in at and "y" in at:
            x, y, z = (as_number(values[at[axis]]) if axis in at else 0.0 for axis in "xyz")
            turn = values[at["rotation"] :][:9] if "rotation" in at else turn
            seen = "rotation" not in at or _is_rotation(turn)
            whole = len(turn) > 3 and all(isinstance(n, int | float) for n in turn)
            yield Sample(device, (x, y, z) if seen else None, stamp, turn if whole else None)
        elif axes := [axis for axis in "xyz" if axis in at]:
            place = self._axes.setdefault(device, [0.0, 0.0, 0.0])
            for axis in axes:
                place["xyz".index(axis)] = as_number(values[at[axis]])
            yield Sample(device, (place[0], place[1], place[2]), stamp, counts="x" in at)
        elif turn:
            yield RotationEvent(device, finite_numbers(turn, 4))
        if "button" in at:
            yield ButtonEvent(m.rule.hand or device, 0, as_number(values[at["button"]]) > 0.5)


def _command(name: str, values: list[Any]) -> list[Event]:
    if name in NAMING_COMMANDS:
        return [Command(name, as_text(values[0]))] if values else []
    # A control surface's button sends 1 when it is pressed, and 0 when it is let go.
    return [] if values and values[0] == 0 else [Command(name)]


def _is_rotation(values: list[Any]) -> bool:
    a, b, c, d, e, f, g, h, i = numbers = [as_number(value) for value in values[:9]]
    determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
    return abs(determinant - 1) < 0.1 and abs(sum(n * n for n in numbers) - 3) < 0.2
