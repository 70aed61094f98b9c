"""The commands, in processes of their own."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import islice

import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket

from spatialkey.cli.main import main
from spatialkey.formats.character_file import load_character
from spatialkey.formats.path_file import read_path
from spatialkey.tracking.calibration.file import load_calibration
from spatialkey.tracking.profile import load_profile
from tests.tracking.helpers import bound_socket, bundle, cursor, message

SPACES = ("speech", "expression")


@contextmanager
def running(folder, *words):
    """Yields the process, and a function that sends to it."""
    command = [sys.executable, "-m", "spatialkey", *map(str, words), "--listen", "127.0.0.1:0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as process, bound_socket() as sender:
        try:
            ready = next(line for line in process.stderr if line.startswith("ready"))
            address = ("127.0.0.1", int(ready.rpartition(":")[2]))
            yield process, lambda content: sender.sendto(content.dgram, address)
        finally:
            process.kill()


@contextmanager
def live(folder, *flags):
    """Yields the process, and a function that performs until the stream's clock says so."""
    with bound_socket() as vmc:
        words = ["live", "face", "--tracker", "osc", "--headless", *flags]
        with running(folder, *words, "--send-vmc", f":{vmc.getsockname()[1]}") as (process, send):

            def perform(until, *contents):
                now = 0
                for content in contents:
                    send(content)
                while now < until:
                    for timed in OscPacket(vmc.recv(65535)).messages:
                        if timed.message.address == "/VMC/Ext/T":
                            now = timed.message.params[0]
                            send(cursor("left", (-0.45 + 0.1 * np.sin(5 * now), 0.2, 0.1)))
                            send(cursor("right", (0.5, 0.25, 0.125)))

            yield process, perform


def test_ctrl_c_keeps_every_take_and_the_log_replays_to_the_same_ones(tmp_path):
    with live(tmp_path, "--record", "take.csv", "--log", "raw.log") as (process, perform):
        perform(1.0)
        perform(1.3, message("/spatialkey/button/left", 1))
        perform(1.6, message("/spatialkey/stop"), message("/spatialkey/record"))
        perform(2.0, message("/spatialkey/panic"))
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert (
        main(["replay", "face", str(tmp_path / "raw.log"), "-o", str(tmp_path / "again.csv")]) == 0
    )
    for suffix in ("", "_2"):
        first, again = (read_path(tmp_path / f"{n}{suffix}.csv", SPACES) for n in ("take", "again"))
        assert first.duration == again.duration
        for name, curve in first.cursors.items():
            np.testing.assert_array_equal(curve.values, [again.at(t)[name] for t in curve.times])
    held = read_path(tmp_path / "take.csv", SPACES).at(9)["expression"]
    np.testing.assert_allclose(held, (0.5, 0.25, 0.125), atol=1e-3)


def test_a_kill_leaves_the_cursor_path_and_the_old_file(tmp_path):
    (tmp_path / "take.glb").write_text("old")
    journal = tmp_path / "take.recording.csv"
    with live(tmp_path, "--record", "take.glb") as (process, perform):
        perform(2.0)
        process.kill()
        process.wait()
    assert read_path(journal, SPACES).duration > 1.0
    assert (tmp_path / "take.glb").read_text() == "old"


def test_a_timed_run_exports_a_clip_and_saves_dropped_targets(tmp_path):
    flags = ("--record", "take.glb", "--duration", "1.5", "--button", "drop")
    with live(tmp_path, *flags) as (process, perform):
        perform(0.2)
        perform(0.3, message("/spatialkey/button/right", 1))
        assert process.wait() == 0
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["face-live.json", "take.glb", "take_2.glb"]
    clips = [load_character(tmp_path / name).clips[-1] for name in names[1:]]
    assert sum(clip.duration for clip in clips) == pytest.approx(1.5, abs=0.07)


def test_monitor_lists_what_arrives(tmp_path):
    with running(tmp_path, "monitor", "--duration", "1") as (process, send):
        while process.poll() is None:
            send(cursor("wand", (1, 2, 3)))
            send(message("/other/thing", 0.5, 0.25))
            time.sleep(0.01)
        lines = {line.split()[0]: line.split() for line in process.stdout}
    assert lines["wand"][2:] == ["Hz", "1.000", "2.000", "3.000", "tracking"]
    assert lines["/other/thing"][-1] == "unknown"


def test_moving_a_device_that_no_profile_knows_writes_one(tmp_path):
    with running(tmp_path, "monitor", "--bind", "dancer", "-o", "new.toml") as (process, send):
        while process.poll() is None:
            send(message("/glove", 1, "at", 900.0, 1.0, 1.0))
            send(message("/glove", 2, "at", 900.0 + time.monotonic() % 1 * 300, 1.0, 1.0))
            time.sleep(0.01)
    profile = load_profile(tmp_path / "new.toml")
    assert profile.hands == {"body": profile.rules[-1].device}
    assert profile.rules[-1].arguments == ("=2", "=at", "x", "y", "z")
    assert profile.to_metres[0, 0] == 0.001


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--tracker", "vicon"], "vicon-osc"),
        (["--hand", "speach=a"], 'did you mean "speech"'),
        (["--hand", "speech"], "SPACE=DEVICE"),
        (["--listen", "127.0.0.1:99999"], "--listen"),
        (["--connect", "127.0.0.1:1"], "for VRPN"),
        (["--record", "take.txt"], ".csv"),
        (["--log", "take.csv"], "another use"),
        (["--calibration", "none.json"], "none.json"),
        (["--also", "lamp.toml"], "only among layouts"),
        (["--device", "1"], "--device is for"),
        (["--turn", "tail=Wand"], "no joint"),
        (["--duration", "0"], "above 0"),
        ([], "in use"),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(flags, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "take.csv").write_text("old")
    with bound_socket() as taken:
        usual = [
            "--tracker",
            "osc",
            "--listen",
            f":{taken.getsockname()[1]}",
            "--record",
            "take.csv",
        ]
        assert main(["live", "face", "--headless", *usual, *flags]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert (tmp_path / "take.csv").read_text() == "old"


def test_the_guided_calibration_takes_a_corner_at_each_press(tmp_path):
    words = ("calibrate", "--layout", "face", "--hand", "speech=wand", "-o", "room.json")
    with running(tmp_path, *words) as (process, send):
        prompts = (line for line in process.stderr if line.startswith("Point"))
        for prompt in islice(prompts, 6):
            place = [1 + 0.3 * (word in prompt) for word in ("right", "top", "near")]
            send(bundle(cursor("wand", place), message("/spatialkey/button/wand", 1)))
        assert process.wait() == 0
        assert "residual 0.0 mm" in process.stdout.read()
    found = load_calibration(tmp_path / "room.json")
    np.testing.assert_allclose(found.matrix[:3, :3] / found.scale, np.eye(3), atol=1e-6)
