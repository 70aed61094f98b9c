"""Detours and carrying, measured on the skin."""

from contextlib import closing
from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.humanoid.hand import hands_of
from spatialkey.control.view import box_corners
from spatialkey.document.opening import open_project
from spatialkey.document.saving import save_project
from spatialkey.motion.layers.detour import DetourLayer
from spatialkey.stage.detours import detours_for
from spatialkey.stage.performance import Performance
from spatialkey.stage.picking_up import carry_layers
from spatialkey.stage.playback import Playback
from tests.conftest import corpus_file
from tests.editing.conftest import Editor
from tests.moving.helpers import depth_in, stage


@pytest.fixture(scope="module")
def plain():
    take = stage("reach").takes[0]
    return replace(take, performances=(replace(take.lead, layers=()),))


def among(take, *props):
    return replace(take, scenery=replace(take.scenery, props=props))


def with_layers(take, layers):
    return take.with_performance(reduce(Performance.with_layer, layers, take.lead))


def played(take, seconds):
    """At 30 frames a second: the skin, the joints, and the props' states."""
    rows, character = [], take.lead.actor.character
    with closing(Playback(take)) as playback:
        for _ in range(round(seconds * 30)):
            frame = playback.stage.frame()
            pose = frame.actors[take.lead.actor.name].pose
            rows.append(
                (character.vertices(pose), character.joint_positions(pose), frame.loose.props)
            )
            for _ in range(4):
                playback.advance()
    return map(np.array, zip(*rows, strict=True))


def test_an_arm_goes_round_a_shelf_and_is_otherwise_as_it_was(plain):
    take = among(plain, shelf := plain.scenery.props[0])
    found = detours_for(take, "dancer", (0, 3.5))
    (skin, before, _), (clear, after, _) = (
        played(take, 3.5),
        played(with_layers(take, found.layers), 3.5),
    )
    assert depth_in(shelf, skin) > 0.015
    assert not found.blocked
    assert depth_in(shelf, clear) < 0.002
    character = take.lead.actor.character
    arm = character.skeleton.subtree[character.joint_index("left_upper_arm")]
    moved = np.linalg.norm(after - before, axis=-1)
    assert moved[:, ~arm].max() < 1e-9
    assert moved[[0, 54, -1]].max() < 0.02  # At rest, and at the top of the reach.
    assert moved.max() < 0.3
    assert np.linalg.norm(np.diff(after - before, 2, axis=0), axis=-1).max() < 0.03


def test_an_arm_keeps_out_of_the_way_of_a_falling_ball(plain):
    above_the_elbow = np.array([0.44, 2.2, -0.06])
    ball = replace(
        plain.scenery.props[2], is_ball=True, size=np.full(3, 0.12), place=above_the_elbow
    )
    take = among(plain, ball)
    found = detours_for(take, "dancer", (0, 1))
    *_, struck = played(take, 0.6)
    skin, _, missed = played(with_layers(take, found.layers), 0.6)
    assert np.abs(struck[-1, 0, [0, 2]] - ball.place[::2]).max() > 0.01
    assert not found.blocked
    assert missed[-1, 0, [0, 2]] == pytest.approx(ball.place[::2], abs=1e-4)
    assert (
        max(depth_in(ball, points, state[0]) for points, state in zip(skin, missed, strict=True))
        < 0
    )


@pytest.mark.thorough
def test_where_there_is_no_way_round_it_says_when(plain):
    """The shoulder itself is in the wall, but only while she leans."""
    _, joints, _ = played(among(plain), 3.5)
    shoulder = joints[:, plain.lead.actor.character.joint_index("right_upper_arm")]
    edge = shoulder[54, 0] + 0.03
    wall = replace(
        plain.scenery.props[0], size=np.array([2.0, 4, 4]), place=np.array([edge - 1, 2, 0])
    )
    found = detours_for(among(plain, wall), "dancer", (0, 3.5))
    spans = [span for joint, span in found.blocked if joint == "right_hand"]
    assert any(start <= 1.8 <= end for start, end in spans)
    assert all(joint != "left_hand" for joint, _ in found.blocked)


def test_a_box_is_picked_up_carried_and_put_down(tmp_path):
    save_project(tmp_path / "s.json", stage("reach"))
    take = open_project(tmp_path / "s.json").takes[0]
    assert any(isinstance(layer, DetourLayer) for layer in take.lead.layers)
    _, joints, props = played(take, 7)
    box, hand = props[:, 2], joints[:, take.lead.actor.character.joint_index("right_hand")]
    held = slice(112, 170)
    assert box[110, :3] == pytest.approx(take.scenery.props[2].place, abs=0.002)
    assert np.ptp(np.linalg.norm(box[held, :3] - hand[held], axis=1)) < 0.002
    assert np.linalg.norm(box[held, :3] - hand[held], axis=1).max() < 0.2
    assert np.linalg.norm(box[held, :3] - box[0, :3], axis=1).max() > 0.2
    assert box[-1, 1] == pytest.approx(0.97, abs=0.003)
    assert np.abs(box[-1, [3, 5]]).max() < 0.01
    assert np.linalg.norm(box[-1, :3] - box[171, :3]) < 0.01


@pytest.mark.thorough(every=2)
@pytest.mark.parametrize("is_ball", [False, True])
def test_an_avatar_closes_its_hand_on_a_prop_and_lifts_it_off_the_table(plain, is_ball):
    """Its arm is performed hanging, so the straight way there and back is through the table."""
    editor = Editor(corpus_file("more/avatar.glb"), [(0, "idle"), (3, "idle")])
    character, (fixed, _, loose) = editor.character, plain.scenery.props[:3]
    table = replace(fixed, size=np.array([0.6, 1, 0.3]), place=np.array([-0.5, 0.5, 0.35]))
    thing = replace(
        loose, is_ball=is_ball, size=np.full(3, 0.08), place=np.array([-0.3, 1.04, 0.33])
    )
    take, hand = among(editor.document.take, table, thing), hands_of(character)["right"]
    name, joint = take.lead.actor.name, character.joint_names[hand.wrist]
    take = with_layers(take, carry_layers(take, name, joint, (0.7, 2.3)))
    found = detours_for(take, name, (0, 3), only=joint)
    (*_, through), (skin, joints, props) = (
        played(take, 3),
        played(with_layers(take, found.layers), 3),
    )

    def sunk(states):
        corners = box_corners(np.outer([-1, 1], thing.size / 2)) / (3**0.5 if is_ball else 1)
        return max(
            depth_in(table, s[:3] + Rotation.from_quat(s[3:7]).apply(corners)) for s in states
        )

    assert not found.blocked
    assert sunk(through[:, 1]) > 0.02
    assert sunk(props[:, 1]) < 0.008
    assert props[-1, 1, 1] == pytest.approx(1.04, abs=0.003)
    centre, turn, wrist = (
        props[45, 1, :3],
        Rotation.from_quat(props[45, 1, 3:7]),
        joints[45, hand.wrist],
    )
    index, little = (joints[45, hand.fingers[each][0]] - wrist for each in ("index", "little"))
    assert np.cross(little, index) @ (centre - wrist) < 0  # On the palm's side.
    owners = character.mesh.strongest_joints(len(character.skeleton))[0]
    for finger in ("index", "middle", "ring"):
        points = turn.inv().apply(skin[45, np.isin(owners, hand.fingers[finger][1:])] - centre)
        assert abs(depth_in(thing, points, np.zeros(3))) < 0.012, finger


def test_a_prop_out_of_reach_is_named(plain):
    far = replace(plain.scenery.props[2], place=np.array([0, 0.07, 2.0]))
    with pytest.raises(SpatialkeyError, match=r'"box" is 1\.\d+ m out of reach at 0.50 s'):
        carry_layers(among(plain, far), "dancer", "right_hand", (0.5, 1))
