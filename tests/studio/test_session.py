"""What the studio does for its window, tested without one."""

import time
import wave
from dataclasses import replace

import numpy as np
import pytest

from spatialkey.base.errors import SpatialkeyError
from spatialkey.control.space import Space, Target
from spatialkey.document.document import Document
from spatialkey.document.memory import note_recent, recent_files
from spatialkey.export.animation import export_take
from spatialkey.motion.graph import cache
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.stage.take import SoundTrack
from spatialkey.studio.modes.motion import actions
from spatialkey.studio.session import Session
from spatialkey.studio.show.memory import ShowMemory
from spatialkey.studio.viewport.markers import under_titles
from spatialkey.studio.widgets.desktop import fonts_for
from spatialkey.tracking.calibration.fitting import Calibration
from tests.conftest import corpus_file
from tests.playing import Player, solo
from tests.stage.test_layers import beep
from tests.transition_clips import write_moves


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def start(file):
    session = Session(Document.open(file), print)
    memory = ShowMemory(session.show)
    memory.reopen_show()
    return session.show, memory


def test_the_set_up_and_the_show_are_there_the_next_day(tmp_path):
    one, two = tmp_path / "one.json", tmp_path / "two.json"
    for file in (one, two):
        Document.open("face").save(file)
    show, memory = start(one)
    show.choose_profile("vicon-osc")
    show.set_address("7123")
    show.choose_device("speech", "wand")
    show.calibrate(Calibration(np.diag([2.0, 3, 4, 1])), "Mine.")
    show.set_stream("VMC", "39540")
    show.add_layout(two)
    for name, cause in ((two, "already"), ("lamp.toml", "only among layouts")):
        with pytest.raises(SpatialkeyError, match=cause):
            show.add_layout(name)
    memory.keep()

    show, _ = start(two)
    assert show.link is None
    assert (show.profile.name, show.address.port) == ("vicon-osc", 7123)
    assert (show.hands, show.streams.vmc[0].port) == ({"speech": "wand"}, 39540)
    assert show.calibration.matrix.diagonal().tolist() == [2, 3, 4, 1]
    assert [document.title for document in show.documents] == ["one", "two"]
    show.step_through_show(1)
    assert show.wanted.title == "one"

    for file in tmp_path.rglob("memory/*.json"):
        file.write_text('{"name": 1, "profile": [], "layouts": 7}')
    show, _ = start(two)
    assert (show.profile.name, len(show.documents)) == ("osc", 1)


def test_recent_files_are_the_latest_first_and_still_there(tmp_path):
    a, b, gone = (tmp_path / name for name in "abc")
    for file in (a, b, gone, a):
        file.touch()
        note_recent(file)
    gone.unlink()
    assert recent_files() == [a, b]


@pytest.mark.parametrize(("slid", "trim", "heard"), [(0, None, 1.0), (0.5, (0.25, 3.0), 1.25)])
def test_an_animation_gets_its_sound_cut_to_its_first_frame(slid, trim, heard, tmp_path):
    layout = Document.open("face").layout
    path = CursorPath({"speech": Curve(np.array([0.0, 3.0]), np.eye(3)[:2])})
    take = solo("t", layout, path, sound=SoundTrack(beep(tmp_path / "a.wav"), slid), trim=trim)
    with wave.open(str(export_take(take, tmp_path / "a.glb", 1).sound)) as file:
        rate, samples = file.getframerate(), np.frombuffer(file.readframes(-1), "<i2")[::2]
    assert len(samples) / rate == pytest.approx(2.75 if trim else 3)
    assert np.argmax(np.abs(samples) > 1000) / rate == pytest.approx(heard, abs=0.002)

    own = beep(tmp_path / "b-sound.wav")
    before = own.read_bytes()
    with pytest.warns(UserWarning, match="own sound"):
        export_take(replace(take, sound=SoundTrack(own)), tmp_path / "b.glb")
    assert own.read_bytes() == before


def test_files_of_other_skeletons_are_chosen_for_one_embedding():
    session = Session(Document.open(corpus_file("jumping-jacks.bvh")), print)
    for name in ("jumping.bvh", "jumping-jacks.bvh", "dance.bvh"):
        actions.add_clips(session, corpus_file(name))
    assert len(actions.chosen_clips(session)) == 3
    actions.choose_clip(session, "jumping", False)
    assert list(actions.chosen_clips(session)) == ["jumping-jacks", "dance"]


def test_a_long_graph_is_built_aside_while_the_clips_play(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_QUICK_FRAMES", 0)
    session, deadline = Player(write_moves(tmp_path)), time.monotonic() + 60
    while True:
        try:
            session.keys.press("D")
            break
        except SpatialkeyError as error:
            assert "still being built" in str(error)
            assert time.monotonic() < deadline
            session.wait()
    for _ in range(24):
        session.wait()
    assert session.document.character.joint_positions(session.shown.pose)[0, 0] > 1


def test_a_system_font_is_asked_for_only_the_scripts_in_use(tmp_path, monkeypatch):
    (font := tmp_path / "Sans.ttf").touch()
    (tool := tmp_path / "fc-list").write_text(f'#!/bin/sh\ncase "$3" in *821e) echo {font};; esac')
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("LANG", "en_GB.UTF-8")
    assert fonts_for(["plain", "поза"]) == {}
    assert fonts_for(["歩く", "춤"]) == {"zh_all": str(font)}
    monkeypatch.setenv("LANG", "ja_JP.UTF-8")
    assert fonts_for([]) == {"zh_all": str(font)}


def test_a_name_that_a_whole_group_shares_becomes_its_title():
    pose = Document.open("face").character.rest
    named = [("run 1s", "run"), ("run 2s", "run"), ("hop 1s", "hop"), ("land", "hop")]
    space = Space("s", tuple(Target(name, np.zeros(3), pose, group) for name, group in named))
    assert under_titles(space) == (["1s", "2s", "hop 1s", "land"], {"run": [0, 1]})
