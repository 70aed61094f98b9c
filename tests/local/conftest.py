import os
import select
import shutil
import subprocess
import time

import pytest

from spatialkey.tracking.osc.packets import messages


def decoded(packets):
    """Each message's address after /spatialkey/, and its arguments."""
    every = (each for packet in packets for each in messages(packet))
    return [(each.address.removeprefix("/spatialkey/"), *each.arguments()) for each in every]


def until(source, wanted, seconds=30):
    """All that a source sends, up to a message with this text in it."""
    heard, deadline = [], time.monotonic() + seconds
    while not any(wanted in str(each) for each in heard):
        assert time.monotonic() < deadline, heard
        select.select([source], [], [], 0.05)
        heard += decoded(source.read())
    return heard


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.delenv("SPATIALKEY_MODELS", raising=False)


@pytest.fixture
def jack(monkeypatch):
    """A JACK server of the test's own, with no hardware, which carries real MIDI."""
    if not shutil.which("jackd"):
        pytest.skip("jackd, which stands in for MIDI hardware, is not installed")
    monkeypatch.setenv("JACK_DEFAULT_SERVER", name := f"spatialkey-{os.getpid()}")
    monkeypatch.setenv("JACK_NO_START_SERVER", "1")
    monkeypatch.setenv("MIDO_BACKEND", "mido.backends.rtmidi/UNIX_JACK")
    command = ["jackd", "-r", "-n", name, "-d", "dummy", "-p", "2048"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        subprocess.run(["jack_wait", "-w", "-t", "10"], check=True, capture_output=True)
        yield server
        server.terminate()
