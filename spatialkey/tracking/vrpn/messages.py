"""VRPN's TCP stream: trackers and buttons."""

import struct
from collections.abc import Mapping, Sequence

from spatialkey.tracking.events import ButtonEvent, Event, Malformed, Point, Sample

COOKIE = b"vrpn: ver. 07.38  0".ljust(24, b"\0")
_MAJOR_VERSION = b"vrpn: ver. 07."
_HEADER, _POSE, _PAIR = struct.Struct(">IIIiiI"), struct.Struct(">ii7d"), struct.Struct(">ii")
_NAMES_SENDER, _NAMES_TYPE = -1, -2
_POSITION, _CHANGE, _STATES = "vrpn_Tracker Pos_Quat", "vrpn_Button Change", "vrpn_Button States"
_LONGEST, _LONGEST_NAME, _MOST_NAMES, _MOST_BUTTONS = 64000, 200, 4000, 256


class VrpnReader:
    """Reads one connection after another, in pieces of any size.

    Sensor 0 of a sender is the device `Wand`, and its other sensors are `Wand/1` and so on.
    """

    def __init__(self) -> None:
        self._pending = b""
        self._greeted = False
        self._names: dict[tuple[int, int], str] = {}
        self._down: set[tuple[str, int]] = set()

    def end(self) -> list[Event]:
        """Forget the connection, and let go of its buttons."""
        released: list[Event] = [ButtonEvent(*button, False) for button in sorted(self._down)]
        self._pending, self._greeted, self._names, self._down = b"", False, {}, set()
        return released

    def read(self, piece: bytes) -> list[Event]:
        """After `Malformed`, the stream has lost its framing and must be ended."""
        data, at = self._pending + piece, 0
        if not self._greeted and len(data) >= len(COOKIE):
            if not data.startswith(_MAJOR_VERSION):
                raise Malformed("it is not a VRPN 07 server")
            self._greeted, at = True, len(COOKIE)
        events: list[Event] = []
        while self._greeted and at + _HEADER.size <= len(data):
            length, _, _, sender, kind, _ = _HEADER.unpack_from(data, at)
            if not _HEADER.size <= length <= _LONGEST:
                raise Malformed(f"a message claims to be {length} bytes long")
            if (end := at + (length + 7) // 8 * 8) > len(data):
                break
            try:
                events += self._message(sender, kind, data[at + _HEADER.size : at + length])
            except struct.error:
                raise Malformed("a message is cut short") from None
            at = end
        self._pending = data[at:]
        return events

    def _message(self, sender: int, kind: int, body: bytes) -> list[Event]:
        if kind in (_NAMES_SENDER, _NAMES_TYPE):
            if len(self._names) >= _MOST_NAMES:
                raise Malformed("there are too many names")
            name = body[4 : 4 + _LONGEST_NAME].partition(b"\0")[0]
            self._names[kind, sender] = name.decode(errors="replace")
            return []
        device, what = (self._names.get(k) for k in ((_NAMES_SENDER, sender), (_NAMES_TYPE, kind)))
        if device is None:
            return []
        if what == _POSITION:
            sensor, _, x, y, z, *turn = _POSE.unpack_from(body)
            return [Sample(f"{device}/{sensor}" if sensor else device, (x, y, z), None, turn)]
        if what == _CHANGE:
            return self._button(device, *_PAIR.unpack_from(body))
        if what == _STATES:
            count = min(int.from_bytes(body[:4]), _MOST_BUTTONS)
            states = struct.unpack_from(f">{count}i", body, 4)
            return [e for pair in enumerate(states) for e in self._button(device, *pair)]
        return []

    def _button(self, device: str, button: int, state: int) -> list[Event]:
        if not 0 <= button < _MOST_BUTTONS or (state == 1) == ((device, button) in self._down):
            return []
        self._down ^= {(device, button)}
        return [ButtonEvent(device, button, state == 1)]


def _framed(time: float, sender: int, kind: int, body: bytes) -> bytes:
    header = _HEADER.pack(_HEADER.size + len(body), int(time), int(time % 1 * 1e6), sender, kind, 0)
    return header + body + bytes(-len(body) % 8)


def write_greeting(devices: Sequence[str]) -> bytes:
    """What a server sends first. The devices keep this order in `write_positions`."""
    return COOKIE + b"".join(
        _framed(0, number, kind, (len(name.encode()) + 1).to_bytes(4) + name.encode() + b"\0")
        for kind, names in ((_NAMES_SENDER, devices), (_NAMES_TYPE, [_POSITION]))
        for number, name in enumerate(names)
    )


def write_positions(time: float, positions: Mapping[str, Point]) -> bytes:
    return b"".join(
        _framed(time, sender, 0, _POSE.pack(0, 0, *position, 0, 0, 0, 1))
        for sender, position in enumerate(positions.values())
    )
