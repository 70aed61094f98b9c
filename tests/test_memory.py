"""The files that the studio keeps of its own accord: frozen samples, and damaged ones."""

import json
import os
import shutil
import socket
from pathlib import Path

import pytest

from spatialkey.document.autosave import Leftover
from spatialkey.document.document import Document
from spatialkey.document.memory import recall, recent_files, remember
from spatialkey.studio.session import Session
from spatialkey.studio.show.memory import ShowMemory
from tests.test_stored import STORED, literal

TRACKER = literal("spatialkey/memory/tracker.json")


@pytest.fixture(autouse=True)
def memory(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    return shutil.copytree(STORED / "spatialkey", tmp_path / "spatialkey") / "memory"


def opened():
    show = Session(Document.open("dancer"), print).show
    ShowMemory(show).reopen_show()
    return show


def test_the_set_up_and_the_show_come_back_without_a_socket(monkeypatch):
    monkeypatch.setattr(socket.socket, "__init__", lambda *_, **__: pytest.fail("a socket"))
    show = opened()
    assert (show.link, show.profile.name, show.button) == (None, "vicon-osc", "grab")
    assert (show.address, show.hands) == (("127.0.0.1", 7123), {"body": "wand"})
    assert (show.streams.vmc, show.streams.osc) == ((("127.0.0.1", 39540),), ())
    assert show.calibration.matrix.tolist() == TRACKER["calibration"]["matrix"]
    assert show.calibration_note == TRACKER["note"]
    assert [document.title for document in show.documents] == ["dancer", "dancer-3d"]


def test_recent_files_and_the_export_rate(monkeypatch):
    monkeypatch.setattr(os.path, "isfile", lambda name: True)
    assert recent_files() == [Path("/shows/opening.json"), Path("/shows/猫.glb")]
    assert recall("export") == {"rate": "24"}


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2},
        {"note": "\ud800"},
        {"address": "localhost:7123"},
        {"streams": {"VMC": "localhost:1", "OSC": None}},
    ],
)
def test_a_later_version_broken_text_or_a_host_to_look_up_is_forgotten(change, memory, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a look-up"))
    (memory / "tracker.json").write_text(json.dumps(TRACKER | change))
    assert opened().profile.name == "osc"


def test_a_recent_file_that_cannot_be_looked_for_is_left_out():
    remember("recent", {"files": ["w" * 5000, "\0", 7, __file__]})
    assert recent_files() == [Path(__file__)]


def test_a_recent_file_on_the_network_is_not_looked_for(monkeypatch):
    monkeypatch.setattr(os.path, "isfile", lambda name: pytest.fail("looked for"))
    remember("recent", {"files": ["//localhost/a.json"]})
    assert recent_files() == [Path("//localhost/a.json")]


def test_an_autosave_is_recovered_even_if_its_origin_is_damaged(tmp_path):
    document = Leftover(STORED / "autosave.json").recover()
    assert (document.path, document.modified) == (Path("/shows/opening.json"), True)
    assert "autosave_of" not in document.project.extra
    (file := tmp_path / "a.json").write_text(json.dumps(literal("plain.json") | {"autosave_of": 1}))
    document = Leftover(file).recover()
    assert (document.path, document.title) == (None, "recovered")
