"""Cues, loops, show files and logs."""

import json
import select
import socket
from dataclasses import replace

import numpy as np
import pytest

from spatialkey.base.arrays import lengths
from spatialkey.base.errors import SpatialkeyError
from spatialkey.cli.main import main
from spatialkey.document.document import Document
from spatialkey.document.opening import open_project
from spatialkey.live.cues import Cue
from spatialkey.live.loop import LiveLoop
from spatialkey.live.replay import replay
from spatialkey.live.setup import Piece, Setup
from spatialkey.live.show_file import load_show, save_show
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.stage.take import Take
from spatialkey.studio.session import Session
from spatialkey.studio.show import plans
from spatialkey.studio.show.memory import ShowMemory
from spatialkey.tracking.network import Address
from spatialkey.tracking.profile import load_profile
from spatialkey.tracking.tracker import Tracker
from tests.conftest import ROOT
from tests.live.senders import about, local, mapped, morph, target, vmc_body
from tests.live.test_direct import acting, assert_same, played
from tests.tracking.helpers import Rig, bound_socket, cursor, message, project, udp

STORED = ROOT / "tests" / "stored" / "show-1"
A, B = np.array([0.5, 0.25, 0.125]), np.array([-0.5, 0.125, 0.25])


def send(rig, name, *arguments):
    rig.feed(udp(message(f"/spatialkey/{name}", *arguments)))


def with_a_take():
    """In which the speech cursor goes from A to B in two seconds."""
    face, curve = project("face"), Curve(np.array([0, 2.0]), np.array([A, B]))
    take = Take.solo("line", face.lead, CursorPath({"speech": curve}))
    return Piece("face", replace(face, takes=(take,)))


def test_next_and_back_go_through_characters_expressions_and_cameras():
    cues = [
        Cue("hello", expression="sad"),
        Cue("dance", "dancer", camera="waist"),
        Cue("end", "no", camera="face"),
    ]
    rig = Rig("face", "dancer", cues=cues)
    for command, piece, camera in (("next", 0, "full"), ("next", 1, "waist"), ("next", 1, "face")):
        send(rig, command)
        rig.run(0.1)
        assert (rig.piece, rig.camera) == (piece, camera)
    assert 'cue "end": no layout' in rig.said[-1]
    assert rig.lead.actor.character is project("dancer").lead.character
    send(rig, "next")
    assert rig.said[-1] == "that was the last cue"
    send(rig, "cue", 2)
    send(rig, "back")
    np.testing.assert_allclose(
        rig.run(1.5, space="expression")[-1], target(rig, "expression", "sad"), atol=1e-5
    )
    assert (rig.piece, rig.camera) == (0, "full")


def test_an_expression_holds_until_the_hand_moves_or_it_is_asked_for_again():
    rig = Rig("face", hands={"expression": "a"})
    rig.run(1, cursor("a", A))
    send(rig, "expression", "sly")
    for hand, place in ((A, target(rig, "expression", "sly")), (B, B)):
        np.testing.assert_allclose(
            rig.run(1.5, cursor("a", hand), space="expression")[-1], place, atol=1e-4
        )
    for weight in (1, 0):
        send(rig, "expression", "cheeks")
        rig.run(0.4)
        assert morph(rig, "cheeks") == pytest.approx(weight, abs=0.2)


@pytest.mark.parametrize("recording", [False, True])
def test_a_cue_plays_a_take_under_the_hands_even_in_a_recording(recording):
    rig = Rig(with_a_take(), cues=[Cue("go", take="line")], hands={"expression": "a"})
    rig.do(["command", "record" if recording else "stop"])
    rig.run(0.1)
    send(rig, "next")
    np.testing.assert_allclose(rig.run(1, cursor("a", A))[-1], (A + B) / 2, atol=0.01)
    np.testing.assert_allclose(rig.lead.cursors["expression"], A, atol=0.01)
    assert (rig.transport.state == "recording") == recording


def test_a_cue_loops_a_space_of_a_take():
    rig = Rig(
        with_a_take(), cues=[Cue("go", take="line", loop=("speech",)), Cue("end", release=True)]
    )
    send(rig, "next")
    path = rig.run(5)
    np.testing.assert_allclose(path[[120, 360, -1]], [(A + B) / 2] * 3, atol=0.01)
    assert lengths(np.diff(path, axis=0)).max() < 0.1 * lengths(B - A)
    send(rig, "next")
    np.testing.assert_allclose(rig.run(1.5)[-1], rig.project.layout.space().home, atol=1e-4)


def test_one_hand_makes_a_loop_and_plays_the_next_space_meanwhile():
    rig = Rig("face")
    rig.run(1, cursor("a", A))
    send(rig, "loop", "speech")
    stroke = A + np.outer(np.sin(np.linspace(0, np.pi, 120)) ** 2, B - A)
    made = np.vstack([rig.run(1 / 120, cursor("a", place)) for place in stroke])
    send(rig, "loop", "speech")
    np.testing.assert_allclose(rig.run(2, cursor("a", B))[120:], made, atol=0.01)
    np.testing.assert_allclose(rig.lead.cursors["expression"], B, atol=1e-4)
    send(rig, "loop", "speech")
    np.testing.assert_allclose(rig.run(1.5, cursor("a", B))[-1], B, atol=1e-4)


def test_a_log_of_every_kind_of_input_replays_to_the_same_take(tmp_path):
    pieces, takes, port = [Piece("face", project("face"))], [], Address("127.0.0.1", 0)
    trackers = [Tracker(load_profile(name), port) for name in ("osc", "livelink", "vmc", "phone")]
    goals = mapped((("command", "next"), "/go"), (("dial", "follow_through"), "/lag"))
    cues = [Cue("a", expression="cheeks")]
    loop = LiveLoop(
        pieces, Setup(trackers, log=tmp_path / "a.log", mappings=goals, cues=cues), print
    )
    loop.on_take = lambda take, _: takes.append(take)
    loop.do("command", "record")
    loop.do("learn", "morph", "smirk")
    for step in range(200):
        packets = [acting(step)._replace(source=1), udp(vmc_body(Head=about("x", step / 9)), 2)]
        packets += [udp(message("/xy1", step / 200, 0.5), 3), udp(message("/lag", step / 9e3))]
        packets += [local("viseme/microphone", ("aa", "ou")[step // 30 % 2], 1.0)]
        packets += [local("control/keys/cc 1", step / 30)] * (step < 30)
        for packet in packets + [udp(message("/go"))] * (step == 150):
            loop.take_in(packet)
        loop.rig.step()
    loop.close()
    (take,), (again,) = takes, replay(pieces, tmp_path / "a.log")
    assert {layer.name for layer in take.lead.layers} == {"face", "head", "morphs", "expression"}
    assert take.lead.moving_spaces == {"speech", "expression"}
    assert_same(played(again, 200), played(take, 200), 0)


def test_the_stored_show_opens_whole_and_is_saved_as_it_was(tmp_path):
    plan, stored = load_show(STORED / "show.json"), json.loads((STORED / "show.json").read_text())
    assert [tracker.profile.name for tracker in plan.trackers] == [
        "livelink",
        "glove",
        "webcam",
        "motive",
    ]
    assert plan.cues[1] == Cue("reply", take="face", loop=("speech",), camera="face", release=True)
    save_show(tmp_path / "show.json", replace(plan, layouts=plan.layouts[1:]))
    saved = json.loads((tmp_path / "show.json").read_text())
    assert {key: saved[key] for key in stored if key != "streams"} | {
        "streams": stored["streams"]
    } == stored | {"layouts": ["dancer"]}
    assert saved["streams"].items() >= stored["streams"].items()
    pose = played(open_project(STORED / "show.json").take("face"), 30)[-1]
    assert pose.morphs[0] == pytest.approx(0.5 * 1.3, abs=1e-3)  # The jaw was half open.


def test_opening_a_show_in_the_studio_starts_nothing_and_is_remembered(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setattr(socket.socket, "__init__", lambda *_, **__: pytest.fail("a socket"))
    show = Session(Document(project("dancer")), print).show
    memory = ShowMemory(show)
    first = plans.opening(show, STORED / "show.json")()
    assert (show.connected, show.streaming, show.unconfirmed) == (False, False, True)
    assert plans.plan_of(show).requests == [
        "listen to the network on 0.0.0.0:11111",
        "turn on the webcam",
        "connect to 127.0.0.1:3884",
        "send to 127.0.0.1:39539",
    ]
    memory.keep()
    later = Session(first, print).show
    ShowMemory(later).reopen_show()
    assert (later.unconfirmed, later.local_settings) == (True, {"webcam": {"face": False}})
    assert (later.playbook.cues, later.playbook.mappings) == (
        show.playbook.cues,
        show.playbook.mappings,
    )


@pytest.mark.parametrize("allowed", [False, True])
def test_a_show_sends_only_with_the_users_say(allowed, tmp_path, capsys):
    with bound_socket() as receiver:
        streams = {"osc": [receiver.getsockname()[1]]}
        inputs = [{"tracker": "osc", "listen": "127.0.0.1:0"}]
        (file := tmp_path / "a.json").write_text(
            json.dumps({"layouts": ["face"], "inputs": inputs, "streams": streams})
        )
        assert not main(
            ["live", str(file), "--headless", "--duration", "0.1", *["--allow"] * allowed]
        )
        assert bool(select.select([receiver], [], [], 0)[0]) == allowed
    assert ("add --allow" in capsys.readouterr().err) != allowed


def test_a_confined_show_has_only_loopback_ports():
    plan = load_show(STORED / "show.json").confined()
    assert [str(each.address) for each in plan.trackers] == ["127.0.0.1:11111", "127.0.0.1:9100"]
    assert not plan.requests


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"version": 2}, "upgrade"),
        ({"layouts": ["a.json"]}, "another show"),
        (
            {"inputs": [{"tracker": "vrpn", "connect": "stage-left"}]},
            "input 1: connect: .*in numbers",
        ),
        (
            {"mappings": [{"device": "a", "control": "b", "drives": "dial", "name": "stifness"}]},
            'mapping 1: .*"stiffness"',
        ),
        ({"cues": [{"loop": "body"}]}, 'cue 1: "loop" needs'),
    ],
)
def test_a_bad_show_names_the_place_and_the_cause(content, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a look-up"))
    (tmp_path / "a.json").write_text(json.dumps({"layouts": ["face"]} | content))
    with pytest.raises(SpatialkeyError, match=f"a.json: .*{cause}"):
        load_show(tmp_path / "a.json")
