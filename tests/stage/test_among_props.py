"""Layouts and clips on a stage with props."""

from contextlib import closing
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

import spatialkey as sk
from benchmarks.locomotion import slides
from spatialkey.base.step import STEP
from spatialkey.cli.main import main
from spatialkey.document.opening import choose_take, open_playable, open_project
from spatialkey.formats.path_file import read_path
from spatialkey.motion.inputs import WALK, Input
from spatialkey.motion.layers.inputs import InputLayer
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.scenery.description import Prop, Scenery, Terrain
from spatialkey.stage.actor import Actor
from spatialkey.stage.inputs import Inputs
from spatialkey.stage.performance import Performance
from spatialkey.stage.stage import Stage
from spatialkey.stage.take import BARE, Take
from spatialkey.tuning.trace import moments
from tests.conftest import ROOT
from tests.playing import poses_of
from tests.transition_clips import TOES, dancer, joints, repertoire

WALKING = ROOT / "layouts" / "dancer-walk.csv"
GREY = (128, 128, 128)


@pytest.mark.thorough
def test_she_walks_among_props_as_far_as_alone(tmp_path):
    words = ["play", "dancer-walk", "--path", WALKING, "--duration", 5, "--fps", 60]
    assert main([*map(str, words), "-o", str(tmp_path / "a.glb")]) == 0
    her, props = (sk.load_character(tmp_path / name) for name in ("a.glb", "a-scenery.glb"))
    places = np.array([her.joint_positions(her.sample(frame / 60)) for frame in range(301)])
    alone = joints(
        sk.perform(sk.load_layout("dancer-walk"), WALKING, fps=1, physics="supported")[5]
    )
    assert np.linalg.norm(alone[0] - places[0, 0]) > 2
    assert places[-1, 0] == pytest.approx(alone[0], abs=0.01)
    assert np.abs(props.vertices(props.sample(5)) - props.vertices(props.sample(0))).max() < 0.01


def test_among_props_her_feet_stay_planted():
    take = choose_take(open_playable("dancer-walk")[0], WALKING, None, None)
    exactly = take.lead.with_layer(InputLayer("keys", {0: [Input("O")]}, 1))
    places = joints(poses_of(replace(take.with_performance(exactly), trim=(0.6, 4)), 60))
    for toes in TOES:
        assert len(steps := slides(places[:, toes], 0.022)) >= 3
        assert max(steps) < 0.005


def test_among_props_she_lags_and_a_change_of_targets_fades_as_it_does_alone():
    project, physics = open_playable("dancer-walk")[0], PhysicsSettings(follow_through=0.3)
    layout, role = project.layout, replace(project.lead.behaviour.role, physics=physics)
    behaviour = project.lead.behaviour._replace(scene=replace(project.lead.scene, roles=(role,)))
    path, other = read_path(WALKING, layout.space_names), open_project("dancer").layout.spaces

    def played(actor, scenery=BARE):
        with closing(Stage([actor], scenery, {actor.name: Inputs(path.at(0))})) as stage:
            for step in range(1, 160):
                if step == 150:
                    stage.follow([replace(actor, layout=replace(layout, spaces=other))], scenery)
                stage.step({actor.name: Inputs(path.at(step * STEP))})
                yield joints(stage.frame().actors[actor.name].pose)

    among, alone, unlagged = (
        np.array(list(each))
        for each in (
            played(replace(project.lead, physics=physics, behaviour=behaviour), project.scenery),
            played(Actor("a", layout, physics)),
            played(Actor("a", layout)),
        )
    )
    assert among == pytest.approx(alone - [0, dancer().floor, 0], abs=2e-3)
    assert np.abs(alone - unlagged).max() > 0.05
    assert 0.02 < np.linalg.norm(np.diff(among[145:], axis=0), axis=2).max() < 0.15


def watched(moves, mode, scenery, seconds, *first):
    """What she does in turn, her joints at each step, and where the props end."""
    actor = Actor("a", physics=PhysicsSettings(mode), repertoire=moves)
    performance = Performance(actor, layers=(InputLayer("keys", {0: first}, seconds),))
    frames = [stage.frame() for stage in moments(Take("t", (performance,), scenery))]
    doings = [doing for doing, _ in groupby(frame.actors["a"].doing for frame in frames)]
    places = np.array([joints(frame.actors["a"].pose) for frame in frames])
    return doings, places, frames[-1].loose.props[:, :3]


@pytest.mark.parametrize("mode", ["off", "supported"])
def test_steered_through_a_tower_she_knocks_it_over_and_walks_on(mode):
    tower = (
        Prop(False, np.full(3, 0.35), np.array([2, 0.175 + 0.35 * n, 0.9]), 5, GREY, str(n))
        for n in range(4)
    )
    scenery = Scenery(props=tuple(tower))
    assert watched(repertoire(), mode, scenery, 2)[2][-1, 1] > 1.2
    doings, places, props = watched(repertoire(), mode, scenery, 5, Input(WALK, (1.0, 0.3)))
    assert props[-1, 1] < 0.6
    assert places[-1, 0, 0] > 3
    assert "limp" not in doings


@pytest.mark.parametrize("mode", ["off", "supported"])
@pytest.mark.parametrize(("kilograms", "falls"), [(2, False), (40, True)])
@pytest.mark.thorough(every=4)
def test_hit_hard_enough_she_goes_limp_and_returns_to_her_clips(mode, kilograms, falls):
    # From 1.5 m up, a ball arrives at about 4.6 m/s. That is 0.15 m/s for her 65 kg, or 2.8.
    ramp = Terrain(np.array([[-4, 1.8], [-1.5, 0.3], [-0.6, 0.3]]), 2, 1, GREY)
    ball = Prop(True, np.full(3, 0.6), np.array([-3.9, 2.1, 0]), kilograms, GREY)
    standing = replace(repertoire(), reels=repertoire().reels[1:2], transitions=())
    doings, places, _ = watched(standing, mode, Scenery((ramp,), (ball,)), 8)
    assert doings == (["stand", "limp", "getting up", "stand"] if falls else ["stand"])
    assert (places[:, 0, 1].min() < 0.4) == falls
    assert places[-1] - places[-1, 0] == pytest.approx(places[0] - places[0, 0], abs=0.03)
    assert places[-1, 0, 1] == pytest.approx(places[0, 0, 1], abs=0.03)
    assert np.linalg.norm(np.diff(places, axis=0), axis=2).max() < 0.1
