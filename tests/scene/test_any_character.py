"""Props, pushes, parts and ragdolls, for characters that have no scene of their own."""

import numpy as np
import pytest

from spatialkey.base.step import STEP
from spatialkey.document.opening import open_playable
from spatialkey.tuning.trace import lead
from tests.conftest import corpus_file
from tests.scene.helpers import flailing, inputs, key, scene_of, watch


def sandbox(name):
    return open_playable(corpus_file(name) if "." in name else name)[0].lead.scene


def joints(now):
    return lead(now).actor.character.joint_positions(lead(now).body.pose())


def props(now):
    return now.frame().loose.props[:, :3]


@pytest.mark.parametrize("name", ["dancer", "knight.glb", "fox.glb", "cesium-man.glb"])
@pytest.mark.thorough(every=4)
def test_the_towers_stand_until_the_character_is_pushed_into_them(name):
    scene = sandbox(name)
    size, body = scene.roles[0].character.size, watch(scene, {}, 0, joints)[0].mean(axis=0)
    tower = max(scene.scenery.props, key=lambda prop: prop.place[1]).place
    past = body + 2 * (tower - body) * [1, 0, 1]
    sent = inputs("1,grab,{},{},{}".format(*body), "1,pull,{},{},{}".format(*past), "1.2,K")
    places = watch(scene, sent, 3, props)
    assert np.abs(places[120] - places[0]).max() < 0.01 * size
    assert (places[0, :, 1] - places[-1, :, 1]).max() > 0.1 * size


@pytest.mark.parametrize("mode", ["S", "O", "A"])
def test_a_performed_arm_knocks_boxes_over(mode):
    places = watch(sandbox("dancer"), flailing(3, seed=4) | inputs(f"0,{mode}"), 3, props)
    assert (places[0, :, 1] - places[-1, :, 1]).max() > 0.3


def test_a_prop_is_tugged_to_the_pointer():
    scene = sandbox("dancer")
    x, y, z = scene.scenery.props[-1].place
    sent = inputs(f"0,grab,{x},{y},{z}", f"0,pull,{x},1.5,{z + 1}")
    # The spring gives 150 N a metre for each kilogram, so it hangs 9.81 / 150 m low.
    hung = watch(scene, sent, 2.5, props)[-1, -1]
    assert hung == pytest.approx([x, 1.5 - 9.81 / 150, z + 1], abs=0.02)


def test_with_physics_on_the_tail_alone_the_rest_is_as_performed():
    cat = '[characters.cat]\nmodel = "cat"\nparts = "tail_1"\n'
    scene = scene_of(cat + key("A", "{ set = { spine = 25, hips = [0, 50, 0] }, over = 0.1 }"))
    character = scene.roles[0].character
    gaps = watch(
        scene,
        inputs("0.1,A"),
        1.5,
        lambda now: joints(now) - character.joint_positions(lead(now).body.target()),
    )
    gaps = np.linalg.norm(gaps, axis=2)
    tail = character.skeleton.subtree[character.joint_index("tail_1")]
    assert gaps[:, ~tail].max() < 1e-6
    assert gaps[:, tail].max() > 0.02
    assert gaps[-1].max() < 0.003


@pytest.mark.parametrize("name", ["dancer", "knight.glb"])
def test_into_ragdoll_and_back_with_no_pop(name):
    scene = sandbox(name)
    size = scene.roles[0].character.size
    # Not at 2 s: the world is rebuilt then, which twitches a fallen body whatever its mode.
    sent = inputs("0,mouse,0,0", "1,glide,0.5,0.3", "0.5,K", "2.5,S")
    places = watch(scene, sent, 4, joints)
    jolts = np.linalg.norm(np.diff(places, 2, axis=0), axis=2).max(axis=1) / size
    for change in (0.5, 2.5):
        assert jolts[round(change / STEP) - 2 :][:5].max() < 0.004
    steady = watch(scene, inputs("0,mouse,0.5,0.3"), 1.5, joints)[-1]
    assert np.abs(places[300] - steady).max() > 0.2 * size
    assert np.abs(places[-1] - steady).max() < 0.01 * size


def test_any_character_reaches_for_a_bar_and_hangs_from_it():
    reach = """[
    { reach = "left_hand", to = [0.3, 1.7], hold = true, over = 0.5 },
    { grasp = "left_hand" },
    ]"""
    text = '[characters.dancer]\nmodel = "dancer"\n[[bars]]\nat = [0.3, 1.7]\n'
    scene = scene_of(text + key("R", reach) + key("K", '{ mode = "ragdoll" }'))
    hand = scene.roles[0].character.joint_index("left_hand")
    places = watch(scene, inputs("0,R", "1.2,K"), 2.5, joints)
    assert places[-1, hand, :2] == pytest.approx([0.3, 1.7], abs=0.12)
