"""Real UDP and TCP on loopback."""

import socket
import time
from contextlib import closing

import numpy as np
import pytest

from spatialkey.base.bundled import bundled
from spatialkey.base.errors import SpatialkeyError
from spatialkey.tracking.devices import Devices
from spatialkey.tracking.events import ButtonEvent, Sample
from spatialkey.tracking.local.source import KINDS
from spatialkey.tracking.network import Address, parse_address
from spatialkey.tracking.profile import load_profile
from spatialkey.tracking.receiver import Receiver
from spatialkey.tracking.simulator import Simulator, device_names
from spatialkey.tracking.tracker import Tracker
from tests.tracking.helpers import bound_socket, bundle, capture, cursor, message

ANY_PORT = Address("127.0.0.1", 0)


def gather(receiver, devices, done, each=lambda: None):
    events, deadline = [], time.monotonic() + 30
    while not done(events):
        assert time.monotonic() < deadline
        each()
        events += [e for packet in receiver.wait(0.01) for e in devices.feed(packet, 0)]
    return events


@pytest.mark.parametrize("name", [n for n in bundled("trackers") if n not in (*KINDS, "livelink")])
def test_the_simulator_speaks_each_profile(name):
    profile, places = load_profile(name), np.array([[0.25, 0.5, 0.0], [0.75, 1.0, 0.0]])
    names, devices = device_names(profile, 2), Devices(profile)
    if profile.protocol == "vrpn":
        simulator = Simulator(profile, ANY_PORT, names)
        receiver = Receiver([Tracker(profile, None, simulator.address)], print)
    else:
        receiver = Receiver([Tracker(profile, ANY_PORT)], print)
        simulator = Simulator(profile, receiver.listening[0], names)
    with closing(simulator), closing(receiver):
        gather(
            receiver, devices, lambda _: len(devices.known) == 2, lambda: simulator.send(0, places)
        )
    np.testing.assert_allclose([devices.metres(n, 0) for n in names], places, atol=1e-6)


def test_a_large_bundle_stamped_next_year_arrives_whole_and_at_once():
    profile = load_profile("osc")
    content = bundle(*(cursor("a", (n, 1, 1)) for n in range(1000)), time=time.time() + 3e7)
    with (
        closing(Receiver([Tracker(profile, ANY_PORT)], print)) as receiver,
        bound_socket() as sender,
    ):
        sender.sendto(content.dgram, receiver.listening[0])
        assert len(gather(receiver, Devices(profile), bool)) == 1000


def test_a_flood_is_thinned_but_keeps_every_button_and_the_newest_position():
    profile = load_profile("osc")
    devices, events = Devices(profile), []
    with (
        closing(Receiver([Tracker(profile, ANY_PORT)], print)) as receiver,
        bound_socket() as sender,
    ):
        for burst in range(5):  # Each fits the smallest of system buffers.
            for n in range(30):
                sender.sendto(bytes([n + 1]) * 1000, receiver.listening[0])
                sender.sendto(cursor("a", (burst, n, 1)).dgram, receiver.listening[0])
                sender.sendto(message("/spatialkey/button/a", n % 2).dgram, receiver.listening[0])
            events += gather(
                receiver, devices, lambda e: sum(isinstance(x, ButtonEvent) for x in e) == 30
            )
            assert devices.known["a"].position == (burst, 29, 1)
    assert [e.down for e in events if isinstance(e, ButtonEvent)] == [False, True] * 75
    assert sum(isinstance(e, Sample) for e in events) < 150


def test_a_vrpn_server_that_starts_late_and_restarts_is_reconnected():
    profile, data, said = load_profile("vrpn"), capture(), []
    devices, cookies = Devices(profile), []
    with bound_socket(socket.SOCK_STREAM) as server:
        receiver = Receiver([Tracker(profile, None, Address(*server.getsockname()))], said.append)
        gather(receiver, devices, lambda _: said)
        assert "waiting" in said[0]
        server.listen()
        for sent in (data[:9001], data):  # The first dies in the middle of a message.
            gather(receiver, devices, lambda _: receiver.clients[0].connected)
            with server.accept()[0] as connection:
                cookies.append(connection.recv(24))
                connection.sendall(sent)
            events = gather(receiver, devices, lambda _: not receiver.clients[0].connected)
        receiver.close()
    assert cookies == [b"vrpn: ver. 07.38  0\0\0\0\0\0"] * 2
    assert sum(isinstance(e, Sample) for e in events) == 220


def test_it_listens_on_loopback_unless_told_and_says_when_the_port_is_taken():
    with bound_socket() as taken, pytest.raises(SpatialkeyError, match=r"127\.0\.0\.1:.*in use"):
        Receiver([Tracker(load_profile("osc").changed(port=taken.getsockname()[1]))], print)
    assert {parse_address(text, 7) for text in ("7", ":7", "127.0.0.1")} == {("127.0.0.1", 7)}
    assert parse_address("[::1]:8", 7) == ("::1", 8)
