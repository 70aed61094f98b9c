"""A UDP port, which thins a flood of datagrams to what a frame has time for."""

import re
import socket
import time
from collections import Counter

from spatialkey.tracking.network import Address, listen_on
from spatialkey.tracking.osc.packets import BUNDLE
from spatialkey.tracking.osc.reader import BUTTON_RULE, COMMANDS
from spatialkey.tracking.profile import Profile

_DRAIN_SECONDS = 0.002
# Decoding a datagram takes about as long as its bytes, plus so many. A batch may cost this much.
_OVERHEAD, _BUDGET = 100, 24_000
_NEWEST_OF_A_KIND = 8
_MOST_KINDS = 1024
_NAMED = re.compile(rb"/VMC/Ext/[^\0]*\0+,s[^\0]*\0+[^\0]*")


class Port:
    """Attributes:
    address: once it has been opened, the one that was bound.
    """

    def __init__(self, profile: Profile, address: Address, source: int) -> None:
        self.address, self.source = address, source
        self.socket: socket.socket | None = None
        buttons = [rule for rule in (*profile.rules, BUTTON_RULE) if "button" in rule.arguments]
        marks = ["/spatialkey/key/", "/spatialkey/trigger"]
        marks += [re.split(r"[{*]", f"{rule.address}\0")[0] for rule in buttons]
        self._urgent = re.compile(b"|".join(re.escape(m.encode()) for m in (*COMMANDS, *marks)))
        self._useful: set[bytes] = set()

    def open(self) -> None:
        self.socket = listen_on(self.address)
        self.address = Address(*self.socket.getsockname()[:2])

    def close(self) -> None:
        if self.socket:
            self.socket.close()
        self.socket = None

    def trust(self, data: bytes) -> None:
        """Note that a datagram drove something. In a flood, those like it go first."""
        if len(self._useful) >= _MOST_KINDS:
            self._useful.clear()
        self._useful.add(_kind(data))

    def read(self) -> list[bytes]:
        """Reading is far cheaper than decoding, so the system's buffer seldom overflows."""
        batch, urgent, cost, urgent_cost = list[bytes](), set[int](), 0, 0
        deadline = time.perf_counter() + _DRAIN_SECONDS
        while self.socket and urgent_cost < _BUDGET:
            try:
                data = self.socket.recv(65535)
            except OSError:
                break
            cost += len(data) + _OVERHEAD
            if self._urgent.search(data):
                urgent.add(len(batch))
                urgent_cost += len(data) + _OVERHEAD
            batch.append(data)
            if time.perf_counter() > deadline:
                break
        return batch if cost <= _BUDGET else self._thinned(batch, urgent)

    def _thinned(self, batch: list[bytes], urgent: set[int]) -> list[bytes]:
        """Every button and command, and the newest few of each other kind, still in order."""
        kinds, seen = [_kind(data) for data in batch], Counter[bytes]()
        kept, cost = set(urgent), 0
        for index in sorted(range(len(batch)), key=lambda i: (kinds[i] not in self._useful, -i)):
            if cost > _BUDGET:
                break
            seen[kinds[index]] += 1
            if seen[kinds[index]] <= _NEWEST_OF_A_KIND:
                kept.add(index)
                cost += len(batch[index]) + _OVERHEAD
        return [batch[index] for index in sorted(kept)]


def _kind(data: bytes) -> bytes:
    """Its first OSC address, with VMC's bone or shape; or the name of its first Vicon object."""
    start = 20 if data.startswith(BUNDLE) else 0 if data.startswith(b"/") else 8
    named = _NAMED.match(head := data[start : start + 64])
    return named[0] if named else head.partition(b"\0")[0]
