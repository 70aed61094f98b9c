"""Packets built by python-osc, and a rig to feed them to."""

import socket
from functools import cache

import numpy as np
import pytest
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder

from spatialkey.stage.live_rig import LiveRig
from spatialkey.stage.live_setup import Piece, Setup
from spatialkey.stage.opening import open_project
from spatialkey.tracking.events import Packet
from spatialkey.tracking.profile import load_profile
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


def udp(content):
    return Packet("udp", getattr(content, "dgram", content))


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


class Rig(LiveRig):
    def __init__(self, *layouts, profile="osc", **setup):
        self.said, self.takes = [], []
        pieces = [Piece(name, project(name)) for name in layouts]
        setup = Setup(load_profile(profile), **setup)
        super().__init__(pieces, setup, self.said.append, self.takes.append)
        self.do(["physics", {"mode": "off"}])

    def run(self, seconds, *contents, space=None):
        """(steps, 3) cursors, with the same messages arriving before each step."""
        path = []
        for _ in range(round(seconds * 120)):
            for content in contents:
                self.feed(udp(content))
            cursors = self.step().cursors
            path.append(cursors[space or next(iter(cursors))])
        return np.array(path)
