"""Checkpoints, exact replay, reloading and divergence."""

import pickle

import numpy as np
import pytest

from spatialkey.base.errors import SpatialkeyWarning
from spatialkey.formats.scene.inputs import read_inputs, write_inputs
from spatialkey.scene.inputs import Input
from spatialkey.scene.performance import Performance
from spatialkey.stage.scene_file import SceneFile
from tests.scene.helpers import AXES, everything, flailing, inputs, key, lamp, targets

CLUTTER = """
[[props]]
box = [0.1, 0.1, 0.1]
at = [[0.25, 0.05], [0.25, 0.15], [-0.3, 0.05]]
[[ropes]]
top = [0.11, 1.2]
length = 0.9
"""
GRASPS = key("G", '{ grasp = "head", within = 0.3 }') + key("R", "{ random = 20 }")


def played(performance, sent, steps):
    return [everything(now) for now in performance.play(sent, steps)]


def cluttered():
    tugs = inputs("1.1,G", "1.9,R", "2.2,grab,0.25,0.1", "2.3,pull,0.6,0.4", "2.8,drop")
    return lamp(AXES + GRASPS + CLUTTER), flailing(3.5) | tugs


def dancing():
    keys = inputs("0.9,K", "1.3,Left", "1.8,S", "2.5,A", "2.7,grab,0,1,0", "2.8,pull,0.5,1,0")
    return SceneFile("dancer").load(), flailing(3.5) | keys


@pytest.mark.parametrize("case", [cluttered, dancing])
def test_replay_from_any_checkpoint_is_exact_to_the_bit(case):
    scene, sent = case()
    with Performance(scene) as performance:
        first = played(performance, sent, 400)
        for step in (350, 240, 133):
            performance.seek(step)
            performance.checkpoint()
            performance.replay()
            assert np.array_equal(played(performance, {}, 400 - step), first[step:])
            assert not performance.replaying
        elsewhere = pickle.loads(pickle.dumps(performance.recording()))
    assert np.array_equal([everything(now) for now in elsewhere.moments()], first)


def test_a_stunt_built_piece_by_piece_is_one_take_and_its_inputs_play_it_again(tmp_path):
    scene = lamp(AXES + CLUTTER)
    with Performance(scene) as performance:
        take = played(performance, flailing(1, seed=1), 100)
        for seed in (2, 3):
            performance.checkpoint()
            played(performance, flailing(1, seed=9), 130)
            performance.rewind()
            take += played(performance, flailing(1, seed=seed), 100)[1:]
        assert (performance.end, performance.checkpoints) == (300, [0, 100, 200])
        recording = performance.recording()
    assert np.array_equal([everything(now) for now in recording.moments()], take)
    write_inputs(tmp_path / "stunt.csv", recording.inputs, recording.end)
    with Performance(scene) as again:
        assert np.array_equal(played(again, *read_inputs(tmp_path / "stunt.csv")), take)


def test_checkpoints_at_intervals_and_during_replay_and_reset():
    with Performance(lamp(AXES, "checkpoint_every = 0.5")) as performance:
        first = played(performance, flailing(1.2), 150)
        performance.reset()
        performance.replay()
        played(performance, {}, 25)
        performance.checkpoint()
        assert np.array_equal(played(performance, {}, 125), first[25:])
        steps = [performance.rewind() or performance.step for _ in range(5)]
        assert steps == [120, 60, 25, 0, 0]


def test_an_input_takes_over_from_a_replay_and_drops_the_rest():
    with Performance(lamp(AXES, "checkpoint_every = 0.5")) as performance:
        played(performance, flailing(1.2), 150)
        performance.seek(70)
        performance.replay()
        played(performance, {5: [Input("mouse", (0, 0))]}, 10)
        assert (performance.end, performance.checkpoints) == (80, [0, 60])
        assert max(performance.inputs) == 75


def test_a_reload_goes_on_from_the_same_moment_and_the_take_keeps_its_past():
    before, after = (lamp(AXES + key("A", f"{{ set = {{ head = {n} }} }}")) for n in (10, -30))
    with Performance(before) as performance:
        take = played(performance, flailing(0.6) | inputs("0.31,A"), 100)
        performance.reload(after)
        assert np.array_equal(everything(performance.simulation), take[-1])
        assert targets(performance.simulation)[2] == pytest.approx(10)
        take += played(performance, inputs("0.1,A"), 50)[1:]
        assert targets(performance.simulation)[2] == pytest.approx(-30)
        assert np.array_equal([everything(now) for now in performance.recording().moments()], take)


def test_a_simulation_that_diverges_returns_to_its_checkpoint_and_says_so():
    scene = lamp(AXES + key("X", '{ push = [1e6, 1e6], on = "head", over = 1 }'))
    with Performance(scene) as performance:
        take = played(performance, flailing(0.5), 60)
        performance.checkpoint()
        played(performance, {}, 30)
        performance.send(Input("X"))
        with pytest.warns(SpatialkeyWarning, match=r"diverged at 0\.7\d s.* checkpoint at 0\.50 s"):
            while not performance.divergences:
                performance.advance()
        assert np.array_equal(everything(performance.simulation), take[-1])
        assert np.abs(played(performance, {}, 60)).max() < 10
