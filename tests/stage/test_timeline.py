"""Scenes, clips and layouts on one timeline, and in one file."""

import json
from contextlib import closing

import numpy as np
import pytest

import spatialkey as sk
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.step import STEP
from spatialkey.cli.main import main
from spatialkey.document.autosave import Autosave, Leftover
from spatialkey.document.document import Document
from spatialkey.document.opening import open_project
from tests.playing import Player, everything, poses_of, replayed
from tests.transition_clips import joints, write_moves


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def run(session, steps):
    """`everything` after each step."""
    return [(session.wait(1), everything(session.deck.transport.stage))[1] for _ in range(steps)]


def tap(session, key):
    assert session.keys.press(key)
    session.keys.release(key)


def add(session, name):
    session.staging.add_actors(open_project(name))
    session.restaged()
    session.deck.set(count_in=0.0)


def test_one_lamp_is_recorded_and_a_second_is_played_beside_it():
    with closing(Player("lamp.toml")) as session:
        tap(session, "3")
        run(session, 300)
        session.deck.stop()
        alone = poses_of(session.document.take, 30)
        add(session, "lamp.toml")
        session.deck.toggle_recording()
        seen = run(session, 60)
        tap(session, "1")
        seen += run(session, 240)
        session.deck.stop()
        take = session.document.take
        assert list(session.takes.layers) == [("lamp", "keys"), ("lamp_2", "keys")]
        assert np.array_equal(replayed(take)[1:], seen)
        for step in (270, 30, 250):
            session.deck.seek(step * STEP)
            assert np.array_equal(run(session, 1)[0], seen[step - 1])
        first, second = (each.forces.centre[0] for each in session.frame.actors.values())
        assert 0.1 < second < 0.35 < 0.75 < first  # A small hop, and a large one.
        assert np.array_equal(poses_of(take, 30).translations, alone.translations)

        session.takes.change_layer(("lamp", "keys"), muted=True)
        run(session, 1)
        assert abs(session.frame.actors["lamp"].forces.centre[0]) < 0.05
        assert session.frame.actors["lamp_2"].forces.centre[0] == second


@pytest.fixture
def crowd(tmp_path):
    """Clips, a layout, a scene and two props; a take with a layer for each, and another take."""
    with closing(Player(write_moves(tmp_path))) as session:
        for name in ("dancer", "lamp.toml"):
            add(session, name)
        for is_ball in (False, True):
            session.staging.add_prop(is_ball=is_ball)
        session.staging.hide("dancer", "space:body", True)
        session.deck.toggle_recording()
        tap(session, "2")
        run(session, 30)
        session.deck.stop()
        session.deck.toggle_recording(new=True)
        tap(session, "3")
        run(session, 100)
        for actor in ("moves", "dancer"):
            session.deck.stop()
            session.choose_actor(actor)
            session.deck.toggle_recording()
            if actor == "moves":
                session.keys.press("D")
            else:
                session.deck.move_cursor(session.document.space.target("kick").position)
            session.seen = run(session, 100)
            session.keys.release_all()
        session.deck.stop()
        yield session


def test_each_kind_of_actor_is_a_layer_of_one_take_that_plays_as_it_was_seen(crowd):
    assert [actor for actor, _ in crowd.takes.layers] == ["moves", "dancer", "lamp"]
    assert np.array_equal(replayed(crowd.document.take)[1:], crowd.seen)


@pytest.mark.thorough(every=2)
def test_a_stage_is_saved_reopened_and_autosaved(crowd, tmp_path):
    document, before = crowd.document, (tmp_path / "moves.json").read_bytes()
    with pytest.raises(SpatialkeyError, match="Save As"):
        document.save()
    document.save(tmp_path / "shows" / "stage.json")
    assert (tmp_path / "moves.json").read_bytes() == before
    (autosave := Autosave(tmp_path / "kept")).keep(document, document.project)
    autosave.wait()
    recovered = Leftover(next((tmp_path / "kept").glob("*.json"))).recover()
    assert recovered.path == document.path
    for again in (Document.open(document.path), recovered):
        assert again.project.actor_names == ("moves", "dancer", "lamp")
        assert [prop.name for prop in again.project.scenery.props] == ["box", "ball"]
        assert again.project.actor("dancer").hidden == {"space:body"}
        for ours, theirs in zip(document.project.takes, again.project.takes, strict=True):
            assert np.array_equal(replayed(ours), replayed(theirs))
        text = document.path.read_text()
        again.save()
        assert json.loads(document.path.read_text()) == json.loads(text)

    assert (
        main(["perform", str(document.path), "--take", "take 2", "-o", str(tmp_path / "a.glb")])
        == 0
    )
    her = sk.load_character(tmp_path / "a-dancer.glb")
    crowd.deck.seek(0.5)
    run(crowd, 1)
    shown = joints(crowd.frame.actors["dancer"].pose)
    assert her.joint_positions(her.sample(0.5)) == pytest.approx(shown, abs=1e-4)


def test_every_edit_to_a_stage_is_one_step_to_undo(crowd):
    document, staging = crowd.document, crowd.staging
    edits = [
        lambda: staging.place_actor(place=np.array([1.0, 0, 2])),
        lambda: staging.rename_actor("Ann"),
        lambda: staging.change_prop("box", mass=3.0),
        lambda: staging.delete_prop("ball"),
        lambda: staging.hide("lamp", "actor", True),
        crowd.takes.delete_layer,
        staging.delete_actor,
        crowd.takes.delete,
    ]
    states = [document.project]
    for edit in edits:
        edit()
        run(crowd, 1)
        assert document.project is not states[-1]
        states.append(document.project)
    for state in reversed(states[:-1]):
        crowd.retrace("undo")
        run(crowd, 1)
        assert document.project is state
    while document.history.undo_label:
        crowd.retrace("undo")
        run(crowd, 1)
    assert (list(crowd.frame.actors), document.modified) == (["moves"], False)


def test_a_stage_keeps_the_scene_that_its_takes_were_played_in(tmp_path):
    (scene := tmp_path / "mine.toml").write_text('include = "lamp"\n')
    with closing(Player(scene)) as session:
        tap(session, "3")
        seen = run(session, 90)
        session.deck.stop()
        session.document.save(tmp_path / "stage.json")
    scene.write_text('include = "lamp"\ngravity = 2\n')
    assert np.array_equal(replayed(Document.open(tmp_path / "stage.json").take)[1:], seen)
