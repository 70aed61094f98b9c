"""Actors with goals, and a chorus."""

import json
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.pose import pick
from spatialkey.document.opening import choose_take, open_project
from spatialkey.stage.chorus import chorus_of
from spatialkey.stage.drivers.blend import BlendDriver
from spatialkey.stage.frames import performed
from spatialkey.stage.performance import DialChange
from spatialkey.stage.playback import Playback
from spatialkey.stage.take import Take
from tests.conftest import ROOT
from tests.moving.helpers import cast, hips, stage, walker


@pytest.fixture(scope="module")
def dance():
    return choose_take(stage("dancer"), ROOT / "layouts" / "dancer.csv", None, "off")


@pytest.mark.parametrize(("name", "seconds"), [("crowd", 17), ("doorway", 25)])
def test_twenty_arrive_without_touching(name, seconds):
    take = stage(name).takes[0]
    paths, goals = hips(take), [each.walks[0].goal for each in take.performances]
    shoulders = np.ptp(take.lead.actor.character.vertices(take.lead.actor.layout.pose({}))[:, 0])
    assert len(goals) == 20
    assert min(pdist(places).min() for places in paths) > shoulders
    assert np.abs(paths[-1] @ [1j, 1] - goals).max() < 0.08
    assert take.length < seconds
    for wall in take.scenery.props:
        gaps = (np.abs(paths - wall.place[::2]) - wall.size[::2] / 2).clip(0)
        assert np.linalg.norm(gaps, axis=-1).min() > 0.4 * shoulders


@pytest.mark.thorough
@pytest.mark.parametrize("seed", [4, 5])
def test_the_doorway_is_passed_whatever_the_order_of_its_cast(seed, tmp_path):
    doorway = json.loads((ROOT / "stages" / "doorway.json").read_text())
    np.random.default_rng(seed).shuffle(doorway["members"])
    take = open_project(cast(tmp_path, doorway["members"], *doorway["scenery"]["props"])).takes[0]
    paths = hips(take, 5)
    assert np.abs(paths[-1] - [each["goal"] for each in doorway["members"]]).max() < 0.08
    assert min(pdist(places).min() for places in paths) > 0.5


@pytest.mark.thorough
def test_they_keep_clear_of_one_who_stands_and_of_a_loose_box(tmp_path):
    members = [walker("a", [0, -3], [0, 3]), {"name": "b", "layout": "dancer", "at": [0, 0]}]
    members.append(
        {"name": "c", "transitions": "moves", "at": [3, 1.5], "heading": -90, "goal": [-3, 1.5]}
    )
    box = {"box": [0.6, 0.6, 0.6], "at": [1.5, 0.3, 1.5]}
    take = open_project(cast(tmp_path, members, box)).takes[0]
    paths = hips(take, 4)
    assert min(pdist(places).min() for places in paths) > 0.6
    assert paths[-1, [0, 2]] == pytest.approx(np.array([[0, 3], [-3, 1.5]]), abs=0.08)
    assert np.abs(paths[:, 2] - 1.5).max(axis=1).min() > 0.55


def test_goals_too_close_are_named(tmp_path):
    members = [walker("ann", [0, 0], [0, 3]), walker("bo", [2, 0], [0.2, 3])]
    with pytest.raises(SpatialkeyError, match='goals of "ann" and "bo" must be'):
        open_project(cast(tmp_path, members))


def test_a_chorus_is_the_take_later(dance):
    first, second = chorus_of(dance.lead, 2, 0.5, 0)
    poses = performed(Take("all", (dance.lead, first, second)), 4)
    lead, late = (poses[each.actor.name].rotations for each in (dance.lead, second))
    np.testing.assert_allclose(late[4:], lead[:-4], atol=1e-6)
    assert pdist([each.actor.place for each in (dance.lead, first, second)]).min() > 1


def test_style_makes_each_differ_a_little(dance):
    chorus = chorus_of(dance.lead, 3, 0, 0.5)
    home = (replace(each, actor=replace(each.actor, place=np.zeros(3))) for each in chorus)
    character = dance.lead.actor.character
    poses = performed(Take("all", (dance.lead, *home)), 2).values()
    gaps = pdist([character.joint_positions(each).ravel() for each in poses], "chebyshev")
    assert (gaps > 0.02).all()
    assert (gaps < 0.9).all()


def test_steps_that_are_put_off_give_the_poses_of_steps_that_are_made(dance, monkeypatch):
    """Follow-through comes on in mid-take, and so needs the steps before it."""
    physics = replace(dance.lead.actor.physics, springs=False)
    dial = DialChange(1.0, replace(physics, follow_through=0.3))
    take = Take(
        "late", (replace(dance.lead.with_physics(springs=False), dials=(dial,)),), trim=(0, 1.3)
    )
    with closing(Playback(take)) as playback:
        playback.advance()
        assert playback.stage.drivers[take.lead.actor.name]._put_off
    (lazy,) = performed(take, 10).values()
    monkeypatch.setattr(BlendDriver, "is_exact", False)
    (eager,) = performed(take, 10).values()
    np.testing.assert_array_equal(lazy.rotations, eager.rotations)
    assert not np.allclose(pick(lazy, -1).rotations, pick(lazy, -3).rotations)
