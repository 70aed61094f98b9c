"""A local device's process: it opens the device, and again whenever that is lost."""

import importlib
import json
import os
import queue
import socket
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from typing import Any

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.stopping import leave_endings_to_the_parent
from spatialkey.tracking.local.device import LocalDevice, Show, news
from spatialkey.tracking.local.source import post
from spatialkey.tracking.osc.packets import bundle

_CLASSES = {
    "gamepad": "Gamepads",
    "midi": "MidiPorts",
    "microphone": "Microphone",
    "webcam": "Webcam",
}
_RETRY = 1.0  # Seconds.
_IN_A_PACKET = 80
Words = list[str] | None


def serve(
    kind: str,
    make: Callable[[], LocalDevice],
    send: Callable[[list[bytes]], None],
    orders: "queue.Queue[Words]",
    watcher: Callable[[str], Show],
) -> None:
    """Until the order None. Each trouble is told once, however often it is met."""
    trouble, ticket = "", ""
    while True:
        device = None
        try:
            with closing(device := make()):
                while True:
                    device.watched = watcher(ticket) if ticket else None
                    send(device.poll() + ([news(f"the {kind} is back")] if trouble else []))
                    trouble = ""
                    while not orders.empty():
                        if (words := orders.get()) is None:
                            return
                        ticket = words[1] if words[0] == "watch" else ticket
                        send(device.obey(*words))
        except SpatialkeyError as error:
            lost = [device.lost(name) for name in sorted(device.names)] if device else []
            send(lost + ([news(str(error))] if str(error) != trouble else []))
            trouble = str(error)
        with suppress(queue.Empty):
            if (words := orders.get(timeout=_RETRY)) is None:
                return
            ticket = words[1] if words[0] == "watch" else ticket


def _device(kind: str, which: str | None, settings: Mapping[str, Any]) -> LocalDevice:
    module = importlib.import_module(f"spatialkey.tracking.local.{kind}")
    return getattr(module, _CLASSES[kind])(which, settings)


def main() -> None:
    """The first line of its input says what to open. Each other is an order."""
    leave_endings_to_the_parent()
    kind, which, settings, ticket = json.loads(sys.stdin.readline())
    sender, orders = socket.socket(type=socket.SOCK_DGRAM), queue.Queue[Words]()
    # By default, macOS refuses a datagram of over 9 kB, such as the camera's picture.
    sender.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 18)

    def listen() -> None:
        for line in sys.stdin:
            orders.put(json.loads(line))
        orders.put(None)

    def send(messages: list[bytes]) -> None:
        waiting = iter(messages)
        while some := list(islice(waiting, _IN_A_PACKET)):
            post(sender, ticket, bundle(some))

    if kind == "webcam" and hasattr(os, "nice"):
        os.nice(5)  # It can fill a core, and the loop comes first.
    threading.Thread(target=listen, daemon=True).start()
    make = partial(_device, kind, which, settings)
    serve(kind, make, send, orders, lambda watching: partial(post, sender, watching))


if __name__ == "__main__":
    main()
