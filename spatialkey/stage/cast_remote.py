"""Directing a cast by OSC. A message names members and transitions, and never a file."""

from collections.abc import Callable
from typing import Any

import numpy as np

from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.stage.cast import Cast
from spatialkey.stage.cast_members import Joiner, Live
from spatialkey.tracking.events import Malformed
from spatialkey.tracking.network import Address, listen_on, parse_address
from spatialkey.tracking.osc import address_part, messages

VERBS = ("trigger", "steer", "cursor")
_PORT = 9000
_MOST_AT_ONCE = 256


class Remote:
    def __init__(self, address: str) -> None:
        wanted = parse_address(address, _PORT, listening=True)
        self._socket = listen_on(wanted)
        self.address = Address(wanted.host, self._socket.getsockname()[1])

    def poll(self, cast: Cast, complain: Callable[[str], object]) -> None:
        """Obey what has arrived. A bad message is reported, and the rest go on."""
        for _ in range(_MOST_AT_ONCE):
            try:
                arrived = messages(self._socket.recv(65536))
            except OSError:
                return
            except Malformed as error:
                complain(f"OSC: {error}")
                continue
            for message in arrived:
                try:
                    _obey(cast, message.address, message.arguments())
                except (SpatialkeyError, Malformed) as error:
                    complain(f"OSC {quoted(message.address)}: {error}")

    def close(self) -> None:
        self._socket.close()


def _obey(cast: Cast, address: str, values: list[Any]) -> None:
    root, verb, who, space, *_ = [*address[1:].split("/"), None, None, None]
    if root != "spatialkey" or verb not in VERBS:
        return
    name = next((each for each in cast.members if address_part(each) == who), who)
    if verb == "trigger":
        if len(values) != 1 or not isinstance(values[0], str):
            raise SpatialkeyError("expected the name of a transition")
        cast.trigger(values[0], name)
        return
    count = 2 if verb == "steer" else 3
    if len(values) != count or not all(isinstance(value, int | float) for value in values):
        raise SpatialkeyError(f"expected {count} numbers")
    if verb == "steer":
        cast.find(Joiner, name).steer(np.array(values, dtype=float))
    else:
        member = cast.find(Live, name)
        space = next((s for s in member.layout.space_names if address_part(s) == space), space)
        member.move(np.array(values, dtype=float), space)
