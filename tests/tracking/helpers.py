"""Packets built by python-osc, and a rig to feed them to."""

import socket
import threading
from contextlib import contextmanager
from functools import cache

import numpy as np
import pytest
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder

from spatialkey.document.opening import open_project
from spatialkey.live.rig import LiveRig
from spatialkey.live.setup import Piece, Setup
from spatialkey.tracking.events import Packet
from spatialkey.tracking.profile import load_profile
from spatialkey.tracking.tracker import Tracker
from tests.conftest import CORPUS

project = cache(open_project)


def message(address, *arguments):
    builder = OscMessageBuilder(address)
    for argument in arguments:
        builder.add_arg(argument)
    return builder.build()


def bundle(*contents, time=IMMEDIATELY):
    builder = OscBundleBuilder(time)
    for content in contents:
        builder.add_content(content)
    return builder.build()


def cursor(device, position):
    return message(f"/spatialkey/cursor/{device}", *map(float, position))


def udp(content, source=0):
    if isinstance(content, Packet):
        return content
    return Packet("udp", getattr(content, "dgram", content), source)


def capture():
    path = CORPUS.parent / "captures" / "vrpn-two-wands.bin"
    if not path.exists():
        pytest.skip("the capture of a real VRPN server is not beside the project")
    return path.read_bytes()


def bound_socket(kind=socket.SOCK_DGRAM):
    made = socket.socket(type=kind)
    made.bind(("127.0.0.1", 0))
    made.settimeout(30)
    return made


def free_port():
    with bound_socket() as probe:
        return probe.getsockname()[1]


@contextmanager
def tracker(port, **places):
    """Sends the places a hundred times a second. Change them to move a hand."""
    done = threading.Event()
    with bound_socket() as sender:

        def send(content):
            sender.sendto(content.dgram, ("127.0.0.1", port))

        def stream():
            while not done.wait(0.01):
                for name, place in list(places.items()):
                    send(cursor(name, place))

        thread = threading.Thread(target=stream)
        thread.start()
        try:
            yield places, send
        finally:
            done.set()
            thread.join()


class Rig(LiveRig):
    def __init__(self, *layouts, profile="osc", calibration=None, also=(), **setup):
        self.said, self.takes = [], []
        pieces = [n if isinstance(n, Piece) else Piece(n, project(n)) for n in layouts]
        first = [Tracker(load_profile(profile), calibration=calibration)] if profile else []
        setup = Setup([*first, *(Tracker(load_profile(name)) for name in also)], **setup)
        super().__init__(pieces, setup, self.said.append, lambda take, _: self.takes.append(take))
        self.do(["physics", {"mode": "off"}])

    @property
    def lead(self):
        return next(iter(self.transport.stage.frame().actors.values()))

    def run(self, seconds, *contents, space=None):
        """(steps, 3) cursors, with the same messages arriving before each step."""
        path = []
        for _ in range(round(seconds * 120)):
            for content in contents:
                self.feed(udp(content))
            self.step()
            cursors = self.lead.cursors
            path.append(cursors[space] if space else next(iter(cursors.values()), None))
        return np.array(path)
