"""Any stage takes a tracker, and goes to any output."""

import time
from contextlib import closing

import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket

import spatialkey as sk
from spatialkey.base.errors import SpatialkeyError
from spatialkey.cli.main import main
from spatialkey.document.document import Document
from spatialkey.formats.scene.inputs import read_inputs
from spatialkey.studio.session import Session
from tests.playing import poses_of
from tests.stage.test_layers import beep
from tests.tracking.helpers import Rig, bound_socket, cursor, free_port, message, tracker, udp
from tests.tracking.test_commands import running
from tests.transition_clips import write_moves
from tests.volumetric.geometry import read_folder


def received(socket, address):
    """The arguments of each message with this address."""
    while True:
        for timed in OscPacket(socket.recv(65535)).messages:
            if timed.message.address == address:
                yield timed.message.params


def test_a_hand_is_a_scenes_mouse_and_bad_messages_are_only_said():
    rig = Rig("lamp.toml")
    rig.run(0.2, cursor("wand", (3, 1, 0)))
    crouched = rig.run(1, cursor("wand", (3.125, 0.8, 0)))[-1]
    assert crouched == pytest.approx([0.5, -0.8, 0], abs=0.01)
    rig, heard = Rig("cat.toml", profile=None), message("/spatialkey/mouse", 0.5, -7.0)
    for values in ((float("nan"), 0.0), ("left",), (0.5,)):
        rig.feed(udp(message("/spatialkey/mouse", *values)))
    assert len(rig.said) == 3
    assert rig.run(0.1, heard, message("/spatialkey/key/Space", 1))[-1].tolist() == [0.5, -1, 0]
    assert list(rig.lead.held) == ["Space"]


def test_a_hand_steers_along_the_motion_graph(tmp_path):
    rig = Rig(write_moves(tmp_path))
    rig.run(0.1, cursor("wand", (0, 1, 0)))
    rig.run(4, cursor("wand", (0.25, 1, 0)))
    assert rig.lead.actor.character.joint_positions(rig.lead.pose)[0, 0] > 2


def test_a_tracked_scene_streams_as_vmc_and_its_log_replays_to_the_same_take(tmp_path):
    words = "live lamp.toml --tracker osc --headless --record take.csv --log raw.log --duration 3"
    with (
        bound_socket() as vmc,
        running(tmp_path, *words.split(), "--send-vmc", vmc.getsockname()[1]) as (live, send),
    ):
        heights = []
        for _, _, height, *_ in received(vmc, "/VMC/Ext/Bone/Pos"):  # It has only a head.
            send(cursor("wand", (0, 1 - 0.2 * (len(heights) > 20), 0)))
            heights.append(height)
            if height < 0.4:
                break
        assert min(heights[:20]) > 0.47
        assert live.wait(60) == 0
    take, again = tmp_path / "take.csv", tmp_path / "again.csv"
    assert main(["replay", "lamp.toml", str(tmp_path / "raw.log"), "-o", str(again)]) == 0
    assert read_inputs(take) == read_inputs(again)
    assert min(sent[0].values[1] for sent in read_inputs(take)[0].values()) < -0.7


def test_a_scenes_demo_streams_with_nothing_tracked(tmp_path):
    words = ["live", "biped", "--demo", "forward", "--tracker", "osc", "--headless", "--send-vmc"]
    with bound_socket() as vmc, running(tmp_path, *words, vmc.getsockname()[1]):
        roots = received(vmc, "/VMC/Ext/Root/Pos")
        assert any(abs(root[1]) > 1 for _, root in zip(range(600), roots, strict=False))


def test_a_scene_is_sliced_for_the_dome_where_it_is(tmp_path):
    words = ["lamp", "--demo", "large"]
    assert main(["play", *words, "--fps", "24", "-o", str(tmp_path / "hop.glb")]) == 0
    fit = "--slices 24 --size 96 --centre 0.4,0.5,0 --radius 1.4 -o"
    assert main(["slices", *words, *fit.split(), str(tmp_path / "dome")]) == 0
    lamp = sk.load_character(tmp_path / "hop.glb")
    for number in (0, 24, 47):
        lit, points = (
            read_folder(tmp_path / "dome", number)[0],
            lamp.vertices(lamp.sample(number / 24)),
        )
        for extreme in (np.min, np.max):
            assert extreme(lit, axis=0)[:2] == pytest.approx(extreme(points, axis=0)[:2], abs=0.05)


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with closing(Session(Document.open("face"), print)) as made, closing(made.show):
        yield made


def until(session, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
        session.tick(0.01)


def connect(session, port):
    session.show.set_address(str(port))
    session.show.choose_device("speech", "wand")
    session.show.toggle_connection()


def test_a_hand_and_the_mouse_record_a_take_while_the_window_is_stuck(session, tmp_path):
    show, port, hand, mouse = session.show, free_port(), (-0.5, 0.25, 0.5), np.array([0.5, 0.3, 0])
    with tracker(port, wand=hand) as (_, send), bound_socket() as vmc:
        connect(session, port)
        until(session, lambda: show.snapshot)
        session.document.choose_space("expression")
        session.deck.move_cursor(mouse)
        until(session, lambda: np.allclose(list(session.cursors.values()), [hand, mouse]))
        session.document.set_physics(follow_through=0.25)
        show.set_stream("VMC", str(vmc.getsockname()[1]))
        session.tick(0)
        session.deck.toggle_recording()
        for _ in zip(range(120), received(vmc, "/VMC/Ext/T"), strict=False):
            pass  # With no tick of the window's.
        send(message("/spatialkey/stop"))
        until(session, lambda: session.document.take)
        lead = session.document.take.lead
        assert (lead.actor.character, lead.actor.physics.follow_through) == (
            session.document.character,
            0.25,
        )
        assert lead.length > 0.5
        np.testing.assert_allclose(
            [lead.path.at(0.5)[name] for name in ("speech", "expression")], [hand, mouse], atol=1e-4
        )
        show.set_button("drop")
        session.deck.toggle_playing()
        until(session, lambda: session.deck.state == "live")
        send(message("/spatialkey/button/wand", 1))
        until(session, lambda: len(session.document.layout.space("speech").targets) == 10)
    show.close()
    assert not list(tmp_path.rglob("*.csv"))


@pytest.mark.thorough(every=2)
def test_a_tracked_hand_overdubs_a_shot_to_its_sound(session, tmp_path):
    document, deck, port = session.document, session.deck, free_port()
    speech, expression = (document.layout.owned[name][1] for name in ("speech", "expression"))
    shut, wide = (document.space.target(name) for name in ("mbp", "aa"))
    session.takes.set_sound(beep(tmp_path / "line.wav"))
    deck.set(count_in=0.5)
    document.choose_space("expression")
    deck.toggle_recording()
    deck.move_cursor(document.space.target("happy").position)
    until(session, lambda: deck.state != "recording")
    first = poses_of(document.take, 30).morphs
    with tracker(port, wand=shut.position) as (places, _):
        connect(session, port)
        until(session, lambda: np.allclose(session.cursors["speech"], shut.position, atol=1e-3))
        document.choose_space("speech")
        deck.toggle_recording()
        until(session, lambda: deck.status.playhead > 0.7)
        assert deck.speaker.time == pytest.approx(deck.status.playhead, abs=0.1)
        places["wand"] = wide.position
        until(session, lambda: deck.state != "recording")
    second = poses_of(document.take, 30).morphs
    assert (document.project.take_names, document.take.length) == (("take 1",), pytest.approx(2))
    assert document.take.sound.file.name == "line.wav"
    assert np.array_equal(second[:, expression], first[:, expression])
    assert second[15, speech] == pytest.approx(shut.pose.morphs[speech], abs=0.02)
    assert second[-1, speech] == pytest.approx(wide.pose.morphs[speech], abs=0.02)
    session.retrace("undo")
    assert np.array_equal(poses_of(document.take, 30).morphs, first)


def test_streams_go_out_with_no_tracker(session):
    with bound_socket() as vmc:
        session.show.set_stream("VMC", str(vmc.getsockname()[1]))
        until(session, lambda: session.show.transport)
        session.tick(0)
        session.deck.move_cursor((wide := session.document.space.target("aa")).position)
        wanted = wide.pose.morphs[session.document.character.morph_names.index("aa")]
        values = (value for name, value in received(vmc, "/VMC/Ext/Blend/Val") if name == "aa")
        assert any(abs(value - wanted) < 0.01 for _, value in zip(range(300), values, strict=False))
        assert wanted > 0.5
        assert not session.show.connected
        assert session.show.link.listening is None


def test_a_port_in_use_is_said_and_the_mouse_still_works(session):
    with bound_socket() as taken:
        connect(session, taken.getsockname()[1])
        with pytest.raises(SpatialkeyError, match="in use"):
            until(session, lambda: False)
    session.tick(0)
    session.deck.move_cursor(np.ones(3))
    until(session, lambda: np.allclose(session.cursors["speech"], 1))


def test_a_demo_that_nobody_plays_over_is_recorded_for_as_long_as_it_ran(tmp_path):
    words = "live lamp --demo small --tracker osc --headless --duration 0.5 --record hop.glb"
    with running(tmp_path, *words.split()) as (live, _):
        assert live.wait(60) == 0
    (file,) = tmp_path.iterdir()
    assert list(sk.load_character(file).clips.values()) == pytest.approx([0.5], abs=1 / 30)
