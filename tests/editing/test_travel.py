"""Walks under a performance, and the feet of embedded replays."""

from dataclasses import replace

import numpy as np
import pytest

from spatialkey import SpatialkeyError, SpatialkeyWarning
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.document.clips import open_motions
from spatialkey.formats.path_file import read_path, write_path
from spatialkey.motion.embed.embedding import embed
from tests.conftest import ROOT, VRM, corpus_character, corpus_file
from tests.editing.conftest import Editor
from tests.measures import SIDES, turns_between, worst_slide
from tests.playing import poses_of, solo

# As z + ix: ahead, and then to the left.
CORNER = np.array([1, 2, 2.4 + 0.6j, 2.4 + 2j])


def acting(file=ROOT / "characters" / "dancer.glb"):
    names = ["idle", "greet left", "explain right", "shrug", "idle"]
    return Editor(file, list(enumerate(names)))


def hips_of(editor, fps=30):
    return editor.places(fps)[:, humanoid_bones(editor.character)["hips"]]


def test_the_legs_walk_a_path_while_the_acting_goes_on():
    editor = acting()
    before, character = editor.poses(), editor.character
    editor.walks.along(CORNER, 0.5)
    editor.takes.change_layer(editor.key, swing=0.0)
    after, hips = editor.poses(), hips_of(editor)
    assert hips[-1, ::2] == pytest.approx([2, 2.4], abs=0.03)
    assert np.array_equal(
        character.joint_positions(after)[:15], character.joint_positions(before)[:15]
    )
    above = np.flatnonzero(character.skeleton.subtree[character.joint_index("chest")])
    assert turns_between(after.rotations[:121, above], before.rotations[:, above]).max() < 1e-6
    assert np.array_equal(after.morphs[:121], before.morphs)
    left = np.subtract(*(editor.places(joint=f"{side}_upper_leg")[-1] for side in SIDES))
    assert np.degrees(np.arctan2(-left[2], left[0])) == pytest.approx(90, abs=3)
    assert 0.8 < np.linalg.norm(hips[75] - hips[45]) < 1.5  # Metres in a second, as people stroll.
    assert worst_slide(character, editor.poses(60)) < 0.01


@pytest.mark.parametrize("name", ["more/avatar.glb", VRM, "jumping.bvh"])
def test_any_humanoid_walks_with_its_planted_feet_still(name):
    editor = Editor(corpus_file(name))
    size, bones = editor.character.size, humanoid_bones(editor.character)
    editor.walks.along(CORNER * size / 2, 0)
    places, down = editor.places(), editor.takes.selected_layer.walk.down
    assert hips_of(editor)[-1, ::2] == pytest.approx([size, 1.2 * size], abs=0.1 * size)
    for side in SIDES:
        ball = places[40:-40, bones.get(side + "Toes", bones[side + "Foot"])]
        flat = ball[:, 1] < ball[:, 1].min() + 0.001 * size
        moves = np.linalg.norm(np.diff(ball, axis=0), axis=1)[flat[1:] & flat[:-1]]
        assert flat.mean() > 0.2 and moves.max() < 0.003 * size
    assert down.any(axis=1).all()


def test_a_supported_body_walks_with_its_feet_held_and_a_balanced_one_is_told():
    editor = Editor(ROOT / "characters" / "dancer.glb", [(0, "idle")], mode="supported")
    editor.walks.along(np.array([1.5 + 0.5j]), 0)
    assert worst_slide(editor.character, editor.poses(60)) < 0.01
    editor.takes.set_physics(mode="balanced")
    with pytest.warns(SpatialkeyWarning, match="a balanced body does not follow a walk"):
        editor.walks.along(np.array([3.0]), 0)


def test_a_marked_range_sets_the_pace_and_a_path_behind_turns_it_round():
    editor = acting()
    editor.walks.along(np.array([-1, -2.5]), 0, (1.0, 5.0))
    assert editor.takes.selected_layer.span == pytest.approx((1, 5))
    assert hips_of(editor)[-1, ::2] == pytest.approx([0, -2.5], abs=0.03)
    assert worst_slide(editor.character, editor.poses(60)) < 0.01


def test_walks_follow_on_from_each_other_and_never_overlap():
    editor = acting()
    editor.walks.along(np.array([1j]), 0)
    editor.walks.along(np.array([1 + 1j]), 0.5)
    first, second = editor.document.take.lead.walks
    assert second.start == first.stop
    before = editor.places()
    assert hips_of(editor)[-1, ::2] == pytest.approx([1, 1], abs=0.03)
    with pytest.raises(SpatialkeyError, match='"walk_2" would set out before "walk" ends'):
        editor.retiming.sliding(editor.key)(-0.5)
    editor.retiming.split(second.start + 1)
    assert editor.places() == pytest.approx(before, abs=1e-9)
    assert np.abs(np.diff(before, axis=0)).max() < 0.2


def test_a_clip_lends_its_legs_and_its_travel():
    editor, owner = acting(), open_motions("dancer-walk").owner
    editor.walks.from_clip(owner, "take", 0.0)
    theirs = owner.joint_positions(owner.clips[0].sample(np.arange(331) / 30))[:, 0]

    def gone(hips):
        return np.linalg.norm(np.diff(hips[:, ::2], axis=0), axis=1).sum()

    assert gone(hips_of(editor)) == pytest.approx(gone(theirs), rel=0.1)
    assert worst_slide(editor.character, editor.poses(60)) < 0.01


def test_a_cycle_on_the_spot_goes_as_fast_as_its_feet_for_as_long_as_asked():
    fox = Editor(corpus_file("fox.glb"))
    fox.walks.from_clip(fox.character, "Walk", 0, (0.0, 4.0))
    assert 3.5 < fox.document.take.length < 5.5
    paws = fox.places()[30:-30, [j for j, n in enumerate(fox.character.joint_names) if "Hand" in n]]
    speeds = np.linalg.norm(np.diff(paws, axis=0), axis=2) * 30
    assert np.quantile(speeds, 0.2) < 0.25 * np.mean(speeds) and np.mean(speeds) > 0.5


def test_what_cannot_walk_says_why():
    with pytest.raises(SpatialkeyError, match="needs legs with hips, knees and ankles"):
        Editor("face").walks.along(CORNER, 0)
    with pytest.raises(SpatialkeyError, match="for two legs"):
        Editor(ROOT / "characters" / "cat.glb").walks.along(CORNER, 0)
    with pytest.raises(SpatialkeyError, match="too short"):
        Editor().walks.along(np.array([0.01]), 0)
    with pytest.raises(SpatialkeyError, match="10 minutes at most"):
        Editor().walks.along(np.array([5000.0]), 0)


def test_the_planted_feet_of_an_embedded_replay_keep_still(tmp_path):
    character = corpus_character("zombie-walk.bvh")
    clip = replace(character.clips[0], duration=8.0)
    made = embed(character, {"walk": clip}, 8)
    write_path(tmp_path / "walk.csv", made.paths["walk"])
    path, bones = read_path(tmp_path / "walk.csv", ["body"]), humanoid_bones(character)
    balls = [bones[side + "Toes"] for side in SIDES]
    own = character.joint_positions(clip.sample(np.arange(241) / 30))[:, balls]
    still = np.linalg.norm(np.gradient(own, axis=0), axis=2) * 30 < 0.1
    planted = still & (own[..., 1] < np.quantile(own[..., 1], 0.1, axis=0) + 0.03)

    def slide(path):
        replay = character.joint_positions(poses_of(solo("t", made.layout, path), 30))[:, balls]
        worst = 0.0
        for leg in range(2):
            for run in np.split(np.arange(241), np.flatnonzero(np.diff(planted[:, leg])) + 1):
                if planted[run[0], leg]:
                    strays = replay[run, leg, ::2] - replay[run[0], leg, ::2]
                    worst = max(worst, np.linalg.norm(strays, axis=1).max())
        return worst

    assert planted.mean() > 0.3 and slide(path) < 0.01 < slide(replace(path, footing=None))
