"""Checkpoints, exact replay, reloading and divergence."""

import pickle

import numpy as np
import pytest

from spatialkey.base.errors import SpatialkeyWarning
from spatialkey.base.step import STEP
from spatialkey.document.opening import open_playable
from spatialkey.document.scenes import scene_project, with_scene
from spatialkey.export.animation import export_take
from spatialkey.formats.scene.inputs import read_inputs
from spatialkey.motion.inputs import Input
from spatialkey.stage.scripts import scripted
from spatialkey.tuning.trace import scripted_take
from tests.playing import armed, played, replayed
from tests.scene.helpers import AXES, flailing, inputs, key, lamp, targets

CLUTTER = """
[[props]]
box = [0.1, 0.1, 0.1]
at = [[0.25, 0.05], [0.25, 0.15], [-0.3, 0.05]]
[[ropes]]
top = [0.11, 1.2]
length = 0.9
"""
GRASPS = key("G", '{ grasp = "head", within = 0.3 }') + key("R", "{ random = 20 }")


def cluttered():
    tugs = inputs("1.1,G", "1.9,R", "2.2,grab,0.25,0.1", "2.3,pull,0.6,0.4", "2.8,drop")
    return scene_project(lamp(AXES + GRASPS + CLUTTER)), flailing(3.5) | tugs


def dancing():
    keys = inputs("0.9,K", "1.3,Left", "1.8,S", "2.5,A", "2.7,grab,0,1,0", "2.8,pull,0.5,1,0")
    return open_playable("dancer")[0], flailing(3.5) | keys


@pytest.mark.parametrize("case", [cluttered, dancing])
@pytest.mark.thorough(every=2)
def test_replay_from_any_moment_is_exact_to_the_bit(case):
    project, sent = case()
    with armed(project) as transport:
        first = played(transport, sent, 400)
        transport.stop()
        for step in (350, 240, 133):
            transport.seek(step * STEP)
            transport.play()
            assert np.array_equal(played(transport, {}, 400 - step), first[step:])
            assert transport.state == "parked"
        elsewhere = pickle.loads(pickle.dumps(transport.take))
    assert np.array_equal(replayed(elsewhere), first)


def test_a_stunt_built_piece_by_piece_is_one_take_and_its_inputs_play_it_again(tmp_path):
    with armed(project := scene_project(lamp(AXES + CLUTTER))) as transport:
        seen = played(transport, flailing(1, seed=1), 100)
        for seed in (2, 3):
            transport.command("checkpoint")
            played(transport, flailing(1, seed=9), 130)
            transport.command("rewind")
            seen += played(transport, flailing(1, seed=seed), 100)[1:]
        transport.stop()
        take = transport.take
        assert transport.status().markers == (100 * STEP, 200 * STEP)
    assert (take.length, len(take.lead.layers)) == (300 * STEP, 1)
    assert np.array_equal(replayed(take), seen)
    export_take(take, tmp_path / "stunt.csv")
    assert np.array_equal(
        replayed(scripted(project, "", *read_inputs(tmp_path / "stunt.csv"))), seen
    )


def test_checkpoints_at_intervals_and_during_replay_and_reset():
    with armed(scene_project(lamp(AXES, "checkpoint_every = 0.5"))) as transport:
        first = played(transport, flailing(1.2), 150)
        transport.command("reset")
        transport.command("replay")
        played(transport, {}, 25)
        transport.command("checkpoint")
        assert np.array_equal(played(transport, {}, 125), first[25:])
        steps = [transport.command("rewind") or transport.playhead / STEP for _ in range(5)]
        assert steps == pytest.approx([120, 60, 25, 0, 0])


def test_an_input_takes_over_from_a_replay_and_drops_the_rest():
    with armed(scene_project(lamp(AXES))) as transport:
        played(transport, flailing(1.2), 150)
        transport.seek(70 * STEP)
        transport.play()
        played(transport, {5: [Input("mouse", (0, 0))]}, 10)
        transport.stop()
        assert (transport.take.length, max(transport.take.lead.log)) == (80 * STEP, 75)


@pytest.mark.thorough
def test_a_take_of_a_scene_runs_past_ten_minutes():
    scene = lamp(key("A", "{ set = { head = 10 } }"))
    with armed(scene_project(scene)) as transport:
        transport.play()
        transport.tick(round(610 / STEP))
        played(transport, inputs("0,A"), 60)
        transport.seek(609)
        transport.tick(0)
        assert (transport.take.length, targets(transport.stage)[2]) == pytest.approx((610.5, 0))
        transport.seek(610.4)
        transport.tick(0)
        assert targets(transport.stage)[2] == pytest.approx(10)


def test_after_a_reload_the_same_inputs_play_the_new_scene_at_the_same_moment():
    before, after = (lamp(AXES + key("A", f"{{ set = {{ head = {n} }} }}")) for n in (10, -30))
    with armed(project := scene_project(before)) as transport:
        played(transport, flailing(0.6) | inputs("0.31,A"), 100)
        assert targets(transport.stage)[2] == pytest.approx(10)
        project = with_scene(project, before, after)
        transport.set_stage(project.actors, project.scenery)
        transport.set_take(transport.take.restaged(project.actors, project.scenery))
        transport.tick(0)
        assert (transport.playhead, targets(transport.stage)[2]) == pytest.approx((100 * STEP, -30))


def test_a_simulation_that_diverges_is_put_back_and_says_so():
    scene = lamp(AXES + key("X", '{ push = [1e6, 1e6], on = "head", over = 1 }'))
    with pytest.warns(SpatialkeyWarning, match=r"diverged at 2\.2\d s.* as it was at 2\.00 s"):
        rows = replayed(scripted_take(scene, flailing(2) | inputs("2.2,X"), 330))
    assert any(np.array_equal(row, rows[240]) for row in rows[264:])
    assert np.abs(rows[-1]).max() < 10
