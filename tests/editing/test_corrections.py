"""Corrections at the playhead, pins, and anticipation."""

import numpy as np
import pytest

from spatialkey import SpatialkeyError
from spatialkey.character.picking import Grip
from spatialkey.document.opening import with_anticipation
from spatialkey.stage.frame import SCENERY
from spatialkey.stage.frames import performed
from tests.editing.conftest import BODY, Editor
from tests.measures import turns_between


def drag(editor, joint, by):
    """Returns where it was dragged to."""
    index, start = editor.character.joint_index(joint), editor.pose
    place = editor.character.joint_positions(start)[index]
    editor.shaping.begin(start)
    for share in (0.3, 1):
        editor.shaping.drag(start, Grip(index, np.zeros(3)), place + share * np.array(by))
        editor.wait(0)
    editor.document.history.end_gesture()
    return place + by


def test_a_correction_is_the_pose_at_the_playhead_and_fades_away(dance):
    before = dance.places()
    dance.go(2.0)
    goal = drag(dance, "left_hand", [-0.05, 0.2, 0])
    after, hand = dance.places(), dance.character.joint_index("left_hand")
    assert after[60, hand] == pytest.approx(goal, abs=1e-6)
    moved = np.linalg.norm(after - before, axis=2).max(axis=1)
    assert not moved[:49].any() and not moved[72:].any()
    assert (np.diff(moved[48:60]) > 0).all() and moved[49] < 0.01

    goal = drag(dance, "right_hand", [0.05, 0.2, 0])
    assert list(dance.takes.layers) == [BODY, ("dancer", "correction")]
    assert dance.places(joint="right_hand")[60] == pytest.approx(goal, abs=1e-6)
    dance.retrace("undo")
    assert np.array_equal(dance.places(), after)
    dance.retrace("undo")
    assert np.array_equal(dance.places(), before)


def test_lowering_the_hips_leaves_the_feet_planted_through_the_fade(dance):
    before, feet = (
        dance.places(),
        [dance.character.joint_index(f"{s}_foot") for s in ("left", "right")],
    )
    dance.go(5.0)
    goal = drag(dance, "hips", [0.04, -0.2, 0])
    after = dance.places()
    assert after[150, 0] == pytest.approx(goal, abs=1e-3)
    assert after[:, feet] == pytest.approx(before[:, feet], abs=1e-4)


def test_a_morph_is_corrected_over_what_is_performed():
    face = Editor("face", [(0, "aa"), (2, "oo")])
    before, smile = face.poses().morphs, face.character.morph_index("smile")
    face.go(1.0)
    face.shaping.set_morph(smile, 0.8)
    after = face.poses().morphs
    assert after[[15, 24, 30, 45], smile] == pytest.approx([0, 0.4, 0.8, 0], abs=0.01)
    assert np.delete(after, smile, 1) == pytest.approx(np.delete(before, smile, 1))


@pytest.mark.parametrize("mode", ["off", "supported"])
def test_a_pinned_hand_keeps_its_place_and_its_turn(mode):
    editor = Editor(visits=[(0, "rest"), (1, "sway"), (2, "groove"), (3, "rest")], mode=mode)
    before, hand = editor.places(joint="right_hand"), editor.character.joint_index("right_hand")
    editor.go(1.5)
    editor.pinning.add("right_hand", (1.0, 2.0), editor.frame)
    editor.pinning.move(editor.key, np.array([-0.2, 1.2, 0.25]), editor.frame)
    world = editor.character.skeleton.world(editor.poses())[:, hand]
    assert np.ptp(before[30:61], axis=0).max() > 0.1
    assert world[30:61, :3, 3] == pytest.approx(np.tile([-0.2, 1.2, 0.25], (31, 1)), abs=1e-4)
    assert np.ptp(world[30:61], axis=0).max() < 1e-4
    assert np.array_equal(world[:22, :3, 3], before[:22])
    with pytest.raises(SpatialkeyError, match="left_hand"):
        editor.pinning.add("head", (0, 1), editor.frame)


def test_a_hand_follows_the_prop_that_it_is_pinned_to_under_any_name():
    editor = Editor(visits=[(0, "rest"), (0.3, "rest")])
    start = editor.places(joint="left_hand")[0] + [0.02, 0.45, 0.2]
    editor.staging.add_prop(is_ball=True)
    editor.staging.change_prop("ball", place=start, size=np.full(3, 0.1))
    editor.go(0)
    editor.pinning.add("left_hand", (0, 0.3), editor.frame)
    editor.pinning.move(editor.key, start, editor.frame)
    editor.pinning.attach(editor.key, "ball", editor.frame)
    editor.staging.change_prop("ball", name="apple")
    poses = performed(editor.document.take, 30)
    fall = np.outer(9.81 / 2 * (np.arange(8) / 30) ** 2, [0, 1, 0])
    assert editor.places(joint="left_hand")[:8] == pytest.approx(start - fall, abs=0.01)
    assert SCENERY in poses
    editor.staging.delete_prop("apple")
    assert np.ptp(editor.places(joint="left_hand"), axis=0).max() < 1e-9


def test_anticipation_winds_up_and_overshoots_and_leaves_holds_and_feet():
    editor = Editor(visits=[(0, "rest"), (1, "rest"), (1.2, "crouch"), (2.2, "crouch")])
    plain, rotations = editor.places(60), editor.poses(60).rotations
    gains = []
    for amount in (0.5, 1):
        editor.takes.change_layer(BODY, anticipation=amount)
        lively = editor.places(60)
        hips, drop = lively[:, 0, 1] - plain[:, 0, 1], plain[0, 0, 1] - plain[-1, 0, 1]
        gains.append(-hips[72:].min() / drop)
        turned = turns_between(editor.poses(60).rotations[58], rotations[58])
        assert turned.max() > 0.05 * amount
        assert np.array_equal(lively[:45], plain[:45]) and np.array_equal(lively[88:], plain[88:])
        feet = [editor.character.joint_index(f"{side}_toes") for side in ("left", "right")]
        assert lively[:, feet] == pytest.approx(plain[:, feet], abs=1e-4)
    assert 0.1 < gains[1] < 0.3 and gains[0] == pytest.approx(gains[1] / 2, rel=0.25)


def test_a_wind_up_goes_against_the_move_and_a_slow_move_has_next_to_none():
    def lead(seconds):
        editor = Editor(visits=[(0, "rest"), (1, "rest"), (1 + seconds, "reach"), (5, "reach")])
        plain = editor.places(60, "left_hand")
        editor.takes.put("dial", with_anticipation(editor.document.take, 1))
        setting_out = plain[60 + round(6 * seconds)] - plain[60]
        return (
            (editor.places(60, "left_hand")[59] - plain[59])
            @ setting_out
            / np.linalg.norm(setting_out)
        )

    assert lead(0.2) < -0.03 and abs(lead(3)) < abs(lead(0.2)) / 6
    with pytest.raises(SpatialkeyError, match="from 0 to 2"):
        with_anticipation(Editor(visits=[(0, "rest")]).document.take, -1)
