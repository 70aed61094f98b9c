"""Each protocol's bytes, good and bad."""

import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spatialkey.base.bundled import bundled
from spatialkey.base.errors import SpatialkeyError
from spatialkey.tracking.devices import MOST_DEVICES, Devices
from spatialkey.tracking.events import ButtonEvent, Command, Packet, Sample
from spatialkey.tracking.profile import load_profile, save_profile
from spatialkey.tracking.vrpn.messages import COOKIE, VrpnReader, write_greeting, write_positions
from tests.tracking.helpers import bundle, capture, cursor, message, udp

UNTURNED = np.eye(3).ravel().tolist()
HEAD = b"#bundle\0" + (1).to_bytes(8)


def devices(profile="osc", **options):
    return Devices(load_profile(profile), **options)


def vicon(frame, **objects):
    items = (struct.pack("<BH24s6d", 0, 72, n.encode(), *p, 0, 0, 0) for n, p in objects.items())
    return (struct.pack("<IB", frame, len(objects)) + b"".join(items)).ljust(256, b"\xee")


def nested(data, depth):
    for _ in range(depth):
        data = HEAD + len(data).to_bytes(4) + data
    return data


@pytest.mark.parametrize(
    ("profile", "content", "device", "metres"),
    [
        ("osc", bundle(bundle(cursor("a", (1, 2, 3)))), "a", (1, 2, 3)),
        ("osc", message("/spatialkey/cursor/a", 1, 2, 3), "a", (1, 2, 3)),
        ("vicon-osc", message("/vicon/seg/W/w", 1e3, 2e3, 3e3, *UNTURNED), "W/w", (1, 3, -2)),
        ("vicon-udp", vicon(1, Other=(5, 5, 5), Wand=(1e3, 2e3, 3e3)), "Wand", (1, 3, -2)),
        ("optitrack", message("/rigidbody", 7, "position", 1.0, 2.0, 3.0), "7", (1, 2, 3)),
        (
            "vmc",
            message("/VMC/Ext/Con/Pos", "L", 1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0),
            "L",
            (1, 2, -3),
        ),
        ("phone", message("/3/xy1", 0.0, 0.0), "xy1", (0, 0, 0)),
    ],
)
def test_each_profile_gives_metres_with_y_up(profile, content, device, metres):
    heard = devices(profile)
    heard.feed(udp(content), 0)
    np.testing.assert_allclose(heard.metres(device, 0), metres)


@pytest.mark.parametrize(
    ("profile", "content"),
    [
        ("osc", cursor("a", (0, 0, 0))),
        ("osc", cursor("a", (1, np.nan, 1))),
        ("osc", cursor("a", (1, np.inf, 1))),
        ("osc", cursor("a", (1e30, 1, 1))),
        ("vicon-osc", message("/vicon/seg/a", 1.0, 2.0, 3.0, *[0.0] * 9)),
        ("vicon-udp", vicon(1, a=(0, 0, 0))),
        ("optitrack", message("/rigidbody", "a", "tracked", 0)),
    ],
)
def test_what_lost_looks_like(profile, content):
    heard = devices(profile)
    heard.feed(udp(content), 0)
    assert heard.readings(0)["a"].position is None


@pytest.mark.parametrize(
    "data",
    [
        HEAD + bytes.fromhex("fffffffc"),
        nested(cursor("a", (1, 2, 3)).dgram, 1500),
        b"/spatialkey/cursor/\xff\0\0\0\0,\0\0\0",
        b"/spatialkey/layout\0\0,s\0\0\xff\xfe\0\0",
        cursor("a", (1, 2, 3)).dgram[:-4],
        cursor("a", (1, 2, 3)).dgram[:-1],
        message("/spatialkey/cursor/a", 1.0, 2.0).dgram,
        message("/spatialkey/cursor/a", "1", "2", "3").dgram,
        b"",
    ],
    ids=range(9),
)
def test_a_malformed_datagram_is_dropped_whole(data):
    heard = devices()
    assert heard.feed(udp(data), 0) == []
    assert heard.malformed == 1
    assert not heard.known


def test_buttons_and_commands_keep_their_order():
    parts = [("record",), ("button/a", 1), ("panic", 0.0), ("layout", 2), ("button/a", 0)]
    content = bundle(*(message(f"/spatialkey/{name}", *rest) for name, *rest in parts))
    assert devices().feed(udp(content), 0) == [
        Command("record"),
        ButtonEvent("a", 0, True),
        Command("layout", "2"),
        ButtonEvent("a", 0, False),
    ]


def test_a_vmc_button_goes_to_its_side_and_a_touch_is_no_press():
    def con(*flags):
        return devices("vmc").feed(udp(message("/VMC/Ext/Con", 1, "T", *flags, 0.0, 0.0, 0.0)), 0)

    assert con(1, 0, 0) == [ButtonEvent(1, 0, True)]
    assert con(0, 0, 0) == [ButtonEvent(2, 0, True)]
    assert con(1, 1, 0) == []


@pytest.mark.parametrize(
    ("profile", "packet"),
    [
        ("osc", lambda n: bundle(cursor("a", (n % 1000, 1, 1)), time=1.7e9 + n / 240)),
        ("vicon-udp", lambda n: vicon(n, a=(n % 1000, 1, 1))),
        (
            "vicon-osc",
            lambda n: bundle(
                message("/vicon/frame", n, 240.0),
                message("/vicon/seg/a", n % 1000, 1, 1, *UNTURNED),
            ),
        ),
    ],
)
def test_the_newest_wins_through_reordering_a_wild_stamp_and_a_restart(profile, packet):
    heard, shown = devices(profile), []
    for tick, number in enumerate([500, 502, 501, 503, 900_777, 504, 503, 505, *range(1, 100)]):
        heard.feed(udp(packet(number)), tick / 240)
        shown.append(heard.known["a"].position[0])
    assert shown[:9] == [500, 502, 502, 503, 777, 504, 504, 505, 505]
    assert shown[-1] == 99


def test_rates_are_measured_and_a_flood_of_names_is_bounded():
    heard = devices()
    heard.pinned = {"a"}
    for tick in range(600):
        heard.feed(udp(cursor("a", (1, 1, 1))), tick / 240)
    assert heard.readings(2.5)["a"].rate == pytest.approx(240, abs=1)
    for number in range(3 * MOST_DEVICES):
        heard.feed(udp(cursor(number, (1, 1, 1))), 2.5)
    assert len(heard.known) == MOST_DEVICES
    assert "a" in heard.known


@pytest.mark.parametrize("size", [1, 7, 1000, 30000])
def test_a_real_vrpn_server_in_pieces_of_any_size(size):
    data, reader = capture(), VrpnReader()
    events = [e for at in range(0, len(data), size) for e in reader.read(data[at : at + size])]
    left, right = (
        [e.position for e in events if isinstance(e, Sample) and e.device == name]
        for name in ("LeftWand", "RightWand/1")
    )
    angles = np.r_[0:50, 70:120] * np.pi / 60
    np.testing.assert_allclose(left, np.c_[0.3 * np.cos(angles), 0.3 * np.sin(angles), [1.2] * 100])
    np.testing.assert_allclose(right, [(-0.5 + 0.005 * i, 0.25, 1) for i in range(120)], atol=1e-12)
    buttons = [e for e in events if isinstance(e, ButtonEvent)]
    assert buttons == [ButtonEvent("RightWand", 2, True), ButtonEvent("RightWand", 2, False)]


def test_a_vrpn_button_is_let_go_when_the_server_goes():
    data, reader = capture(), VrpnReader()
    next(
        at
        for at in range(len(data))
        if ButtonEvent("RightWand", 2, True) in reader.read(data[at : at + 1])
    )
    assert reader.end() == [ButtonEvent("RightWand", 2, False)]


@pytest.mark.parametrize("length", [0, 23, 64001, 2**32 - 1])
def test_a_vrpn_length_out_of_range_breaks_the_connection(length):
    heard = devices("vrpn")
    heard.feed(Packet("tcp", COOKIE + struct.pack(">IIIiiI", length, 0, 0, 0, 0, 0)), 0)
    assert str(length) in heard.decoders[0].broken


GOOD = {
    "osc": bundle(cursor("a", (1, 2, 3)), bundle(message("/spatialkey/layout", "x", b"ab"))).dgram,
    "vicon-osc": bundle(
        message("/vicon/frame", 3), message("/vicon/seg/a", 1.0, 2.0, 3.0, *UNTURNED)
    ).dgram,
    "optitrack": message("/rigidbody", 7, "position", 1.0, 2.0, 3.0).dgram,
    "vicon-udp": vicon(1, a=(1, 2, 3), b=(4, 5, 6)),
    "vrpn": write_greeting(["a"]) + write_positions(1.0, {"a": (1, 2, 3)}),
}
BYTES = st.integers(0, 255) | st.sampled_from(b"\0\xff\x7f,ifsbdhtTN[]/")


@pytest.mark.parametrize("name", GOOD)
@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 255), BYTES), max_size=6), st.integers(0, 400))
@pytest.mark.thorough(every=2)
def test_fuzzed_packets_raise_nothing_and_give_only_finite_positions(name, edits, length):
    data = bytearray(GOOD[name])
    for at, value in edits:
        data[at % len(data)] = value
    heard = devices(name, curious=True)
    heard.feed(Packet("tcp" if name == "vrpn" else "udp", bytes(data[:length])), 0)
    assert np.isfinite([r.position for r in heard.readings(0).values() if r.position]).all()


@pytest.mark.parametrize("name", bundled("trackers"))
def test_a_profile_reads_the_same_when_rewritten_and_saved_by_windows(name, tmp_path):
    profile, path = load_profile(name), tmp_path / "mine.toml"
    save_profile(path, profile.changed(hands={"body": "Wänd"}))
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-16"))
    again = load_profile(path)
    assert (again.rules, again.hands) == (profile.rules, {"body": "Wänd"})
    np.testing.assert_array_equal(again.to_metres, profile.to_metres)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("protocol = vrpn", "line 1"),
        ('protocol = "vrpn"\nunit = "mm"', 'did you mean "units"'),
        ('protocol = "vrpn"\naxes = ["x", "x", "y"]', "once each"),
        ("version = 2\nnovel = 1", "newer"),
        ('[[message]]\naddress = "/a"\narguments = ["x"]', "message 1: the arguments need"),
        ('[[message]]\naddress = "/a"\nunits = "mm"', "belongs above"),
    ],
)
def test_a_bad_profile_names_its_file_and_the_cause(text, cause, tmp_path):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(SpatialkeyError, match=f"bad.toml: .*{cause}"):
        load_profile(tmp_path / "bad.toml")
