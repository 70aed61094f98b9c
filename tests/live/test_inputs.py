"""Several inputs at once, and what each kind does with no set-up."""

import socket
from contextlib import closing

import numpy as np
import pytest

from spatialkey.base.errors import SpatialkeyError
from spatialkey.cli.live import trackers
from spatialkey.cli.main import parser_for
from spatialkey.live.watchman import Watchman
from spatialkey.tracking.devices import Devices
from spatialkey.tracking.events import Command, Sample
from spatialkey.tracking.network import Address
from spatialkey.tracking.profile import load_profile
from spatialkey.tracking.receiver import Receiver
from spatialkey.tracking.simulator import Simulator
from spatialkey.tracking.tracker import Tracker
from tests.conftest import ROOT
from tests.live.senders import local, target, vmc_body
from tests.tracking.helpers import Rig, bound_socket, bundle, cursor, free_port, message, udp
from tests.tracking.test_sockets import ANY_PORT, gather

A, B = np.array([0.5, 1.5, 0.25]), np.array([-0.5, 1.0, 0.75])


def case(name):
    return udp((ROOT / "tests" / "cases" / "osc" / f"{name}.osc").read_bytes())


@pytest.mark.parametrize(
    ("name", "profile", "commands", "places", "malformed"),
    [
        ("record-impulse", "osc", [Command("record")], {}, 0),
        ("layout-symbol", "osc", [Command("layout", "two")], {}, 0),
        ("cursor-array", "osc", [], {"a": (0.1, 0.2, 0.3)}, 0),
        ("bundle-one-short", "osc", [Command("panic")], {"a": (0.1, 0.2, 0.3)}, 1),
        ("touchosc-mk2", "phone", [], {"xy1": (0.2, 0.3, 0)}, 0),
        ("touchdesigner-chop", "osc", [], {"txyz": (0.1, 0.2, 0.3)}, 0),
    ],
)
def test_osc_as_other_programs_send_it(name, profile, commands, places, malformed):
    heard = Devices(load_profile(profile))
    assert [e for e in heard.feed(case(name), 0) if not isinstance(e, Sample)] == commands
    assert (heard.placed(), heard.malformed) == (list(places), malformed)
    for device, place in places.items():
        np.testing.assert_allclose(heard.metres(device, 0), place, atol=1e-7)


@pytest.mark.parametrize("name", ["record-impulse", "cursor-array", "bundle-one-short"])
def test_a_released_log_drops_what_the_release_dropped(name):
    assert Devices(load_profile("osc"), strict=True).feed(case(name), 0) == []


def test_motive_has_y_up_and_the_vrpn_profile_still_has_z():
    up = [load_profile(name).to_metres @ (0, 0, 1) for name in ("vrpn", "motive")]
    np.testing.assert_array_equal(up, [(0, 1, 0), (0, 0, 1)])


@pytest.mark.parametrize(("backlog", "stall"), [(85, 0), (0, 0.5), (0, 3)])
def test_a_rate_is_true_through_a_backlog(backlog, stall):
    heard, rates = Devices(load_profile("osc")), []
    sent = np.arange(-backlog, 400) / 60
    read = np.where((sent > 2) & (sent < 2 + stall), 2 + stall, sent.clip(0))
    for time in read + np.arange(len(read)) * 1e-5:
        twice = bundle(cursor("a", A), cursor("a", A), message("/spatialkey/button/a", 0))
        heard.feed(udp(twice), time)
        rates.append((time, heard.readings(time)["a"].rate))
    settled = [rate for time, rate in rates if rate and not 2 < time < 2.02 + stall]
    assert len(settled) > 150
    assert 57 < min(settled) <= max(settled) < 63


def test_trackers_of_other_units_each_keep_their_own_and_namesakes_stay_apart():
    rig = Rig("face", also=["vicon-osc"])
    wand = message("/vicon/seg/a", *(1000 * B[[0, 2, 1]] * [1, -1, 1]), *np.eye(3).ravel())
    rig.run(1.5, cursor("a", A), udp(wand, 1))
    assert rig.hands.bound == {"speech": "a", "expression": "a (2)"}
    np.testing.assert_allclose(list(rig.lead.cursors.values()), [A, B], atol=1e-5)


@pytest.mark.parametrize("most", [1.0, 127.0])
def test_a_pad_covers_its_space_whatever_its_range(most):
    rig = Rig("dancer", profile="phone")
    targets = rig.project.layout.space().positions[:, :2]
    for corner, wanted in ((most, targets.max(0)), (0.0, targets.min(0))):
        np.testing.assert_allclose(
            rig.run(1.5, message("/xy1", corner, corner))[-1, :2], wanted, atol=1e-3
        )
    middle = rig.run(1.5, message("/xy1", most / 2, most / 2))[-1, :2]
    np.testing.assert_allclose(middle, (targets.max(0) + targets.min(0)) / 2, atol=1e-3)


def test_a_stick_rests_at_rest_reaches_the_corners_and_holds_when_unplugged():
    rig = Rig("dancer", profile="gamepad")
    rig.feed(local("cursor/left stick", 0.0, 0.0, 0.0))
    np.testing.assert_allclose(rig.run(1)[-1], target(rig, "body", "rest"), atol=1e-6)
    rig.feed(local("cursor/left stick", 0.7071, 0.7071, 0.0))
    corner = rig.project.layout.space().positions[:, :2].max(0)
    np.testing.assert_allclose(rig.run(1.5)[-1, :2], corner, atol=1e-3)
    rig.feed(local("lost/left stick"))
    np.testing.assert_allclose(rig.run(1)[-1, :2], corner, atol=1e-3)
    assert rig.hands.reports(rig.time)["body"].state == "lost"


def test_a_bare_hand_covers_its_space_from_wherever_it_came_in():
    rig = Rig("dancer", profile="webcam")
    xs = rig.project.layout.space().positions[:, 0]
    for x, wanted in ((-0.3, (xs.min() + xs.max()) / 2), (0.0, xs.max()), (-0.24, xs.min())):
        last = rig.run(1.5, local("cursor/left hand", x, 0.1, 0.05))[-1]
        assert last[0] == pytest.approx(wanted, abs=0.01)


def test_a_pinch_cannot_leave_the_cursor_outside_its_space():
    rig = Rig("dancer", profile="webcam")
    xs = rig.project.layout.space().positions[:, 0]
    rig.run(0.5, local("cursor/left hand", 0.0, 0.0, 0.0))
    for x, pinch in ((-0.12, 1), (0.12, 0)):
        rig.feed(local("button/left hand", pinch))
        last = rig.run(1.5, local("cursor/left hand", x, 0.0, 0.0))[-1]
    assert last[0] == pytest.approx(xs.max(), abs=0.01)
    last = rig.run(1.5, local("cursor/left hand", -0.12, 0.0, 0.0))[-1]
    assert last[0] == pytest.approx(xs.min(), abs=0.01)


def test_the_voice_has_the_speech_space_and_hands_take_the_others():
    rig = Rig("face", also=["microphone"])
    for viseme, name in (("aa", "aa"), ("pp", "mbp"), ("rest", "rest")):
        rig.feed(local("viseme/microphone", viseme, 1.0, source=1))
        rig.run(0.4 if viseme == "aa" else 0.05, cursor("a", A))
        space = rig.project.layout.space("speech")
        assert space.names[rig.lead.weights["speech"].argmax()] == name
    assert rig.hands.bound == {"expression": "a"}


def test_only_this_computers_devices_may_speak_to_the_user():
    rig = Rig("face")
    rig.feed(udp(message("/spatialkey/news", "from the network")))
    rig.feed(local("news", "from a camera"))
    assert rig.said == ["from a camera"]


@pytest.mark.parametrize("hands", [{}, {"body": "b"}])
def test_hands_take_the_spaces_of_another_layout_and_come_back(hands):
    rig = Rig("dancer", "face", hands=hands)
    rig.run(0.2, cursor("b", A))
    for layout, space, place in (("face", "speech", B), ("dancer", "body", A)):
        rig.feed(udp(message("/spatialkey/layout", layout)))
        np.testing.assert_allclose(
            rig.run(1.5, cursor("b", place), space=space)[-1], place, atol=1e-5
        )
        assert rig.said[-1] == f'"b" drives {space}'


@pytest.mark.parametrize(("hands", "place"), [({}, B), ({"body": "a"}, A)])
def test_an_idle_device_is_reported_and_takes_over_from_one_that_only_turned_up(hands, place):
    rig = Rig("dancer", hands=hands)
    watchman = Watchman(rig, rig.said.append)
    for _ in range(4):
        rig.run(0.4, cursor("a", A), cursor("b", B))
        watchman.report()
    assert rig.said.count('heard, but bound to no space: "b"') == 1
    np.testing.assert_allclose(rig.run(2.5, cursor("b", B))[-1], place, atol=1e-4)


def test_a_vmc_sender_of_controllers_does_not_take_the_body_too():
    rig = Rig("dancer", profile="vmc")
    rig.run(0.5, vmc_body(), message("/VMC/Ext/Con/Pos", "L", *A))
    alone = Rig("dancer", profile="vmc")
    alone.run(0.5, message("/VMC/Ext/Con/Pos", "L", *A))
    np.testing.assert_array_equal(rig.lead.pose.rotations, alone.lead.pose.rotations)


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("--listen 1 --tracker osc", [("osc", 1)]),
        ("--tracker osc --listen 1 --listen 2", [("osc", 1), ("osc", 2)]),
        ("--tracker osc --tracker vmc --listen 1 --listen 2", [("osc", 1), ("vmc", 2)]),
        ("--tracker osc --tracker vmc --listen 2", [("osc", None), ("vmc", 2)]),
        ("--tracker osc --tracker midi --listen 1", [("osc", 1), ("midi", None)]),
        ("--tracker osc --tracker vrpn --listen 1", [("osc", 1), ("vrpn", None)]),
        ("--tracker midi --listen 1", [("midi", None), ("commands", 1)]),
    ],
)
def test_each_address_goes_to_its_tracker(words, wanted):
    chosen = trackers.chosen(parser_for("live").parse_args(["face", *words.split()]))
    assert [(t.profile.name, t.listen and t.listen.port) for t in chosen] == wanted


def test_a_busy_port_gets_one_line_and_is_taken_up_once_it_is_free():
    profile, said = load_profile("livelink"), []
    with bound_socket() as taken:
        busy = Address(*taken.getsockname())
        receiver = Receiver([Tracker(profile, ANY_PORT), Tracker(profile, busy)], said.append)
    heard = Devices(profile, profile)
    with closing(receiver), closing(Simulator(profile, busy, ["iPhone"])) as phone:
        gather(receiver, heard, bool, lambda: phone.send(0, np.zeros((1, 3))))
    assert ["in use" in line for line in said] == [True, False]
    assert heard.readings(0)["iPhone"][3:] == (1, ("rotation", "face"))
    with pytest.raises(SpatialkeyError, match="two trackers"):
        Receiver([Tracker(profile, busy)] * 2, print)


def test_vmc_is_heard_on_both_of_its_ports_but_never_on_one_that_we_send_to():
    vmc = load_profile("vmc")
    assert (vmc.port, vmc.spare_port) == (39540, 39539)
    profile = vmc.changed(port=free_port(), spare_port=free_port())
    spare = Address("127.0.0.1", profile.spare_port)
    with closing(Receiver([Tracker(profile)], print)) as receiver, bound_socket() as sender:
        sender.sendto(vmc_body().dgram, spare)
        assert gather(receiver, Devices(profile), bool)
        receiver.keep_clear_of([spare])
        with socket.socket(type=sender.type) as other:
            other.bind(spare)
