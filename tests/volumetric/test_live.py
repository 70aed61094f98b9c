"""`live --send-volumes`, from a tracker's packet to a display's points."""

import socket
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from pythonosc.osc_message_builder import build_msg
from scipy.spatial import KDTree

from spatialkey.cli.main import main
from spatialkey.document.document import Document
from spatialkey.studio.session import Session
from tests.volumetric.geometry import dancer
from tests.volumetric.receiver import Receiver, until

CENTRE, RADIUS = np.array([0, 1.1, 0]), 2.6


def shows(points, pose):
    x, y, z = (points[:, :3] + 0.5 - (64, 64, 32)).T
    places = CENTRE + np.column_stack([x, z, -y]) * RADIUS / 64
    return KDTree(places).query(dancer().character.vertices(pose))[0].max() < RADIUS / 64


def test_a_tracked_hand_moves_the_character_on_the_display():
    target = dancer().space().targets[3]
    packet = build_msg("/spatialkey/cursor/hand", target.position.tolist()).dgram
    with Receiver().listen() as receiver, socket.socket(type=socket.SOCK_DGRAM) as tracker:
        words = "live dancer --tracker osc --listen 127.0.0.1:0 --headless --physics off"
        words += f" --send-volumes 127.0.0.1:{receiver.port} --centre 0,1.1,0 --radius {RADIUS}"
        command = [sys.executable, "-m", "spatialkey", *words.split()]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as live:
            try:
                port = int(live.stderr.readline().rpartition(":")[2].split()[0])
                assert not shows(receiver.points(), target.pose)
                until(
                    lambda: (
                        tracker.sendto(packet, ("127.0.0.1", port))
                        and shows(receiver.points(), target.pose)
                    )
                )
            finally:
                live.terminate()
            assert list(iter(receiver.message, None))[-1][1] == b""
            news = live.stderr.read()
    assert live.returncode == 0
    assert f"sending volumes to 127.0.0.1:{receiver.port}" in news
    assert "Traceback" not in news


@pytest.mark.thorough
def test_the_studio_sends_volumes_with_no_tracker_and_however_slowly_it_draws(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    session = Session(Document.open("dancer"), lambda _: None)
    with Receiver().listen() as receiver, closing(session), closing(session.show):
        session.show.dome.choose_display("multivox")
        session.show.dome.send_to(f"127.0.0.1:{receiver.port}")
        until(lambda: session.tick(0) or session.show.transport)
        session.tick(0)
        for _ in range(2):
            assert len(receiver.points()) > 500
            receiver.hang_up()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--style light", "give --send-volumes too"),
        ("--send-volumes 127.0.0.1:99999", "--send-volumes: "),
        (
            "--send-volumes 127.0.0.1:{port} --display looking-glass-portrait",
            "quilts cannot be sent",
        ),
    ],
)
def test_what_cannot_be_sent_is_refused_before_the_show(capsys, words, cause):
    with Receiver() as receiver:
        words = f"live dancer --tracker osc --listen 127.0.0.1:0 --headless --duration 1 {words}"
        assert main(words.format(port=receiver.port).split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
