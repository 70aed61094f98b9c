"""Labels, blend spaces and warps."""

import json
from dataclasses import replace

import numpy as np
import pytest

import spatialkey as sk
from spatialkey.base.errors import SpatialkeyError
from spatialkey.document.clips import gather
from spatialkey.document.opening import open_project
from spatialkey.document.saving import save_project
from spatialkey.formats.transition_file import save_repertoire
from spatialkey.motion.graph.graph import Graph
from spatialkey.motion.graph.sequencer import Sequencer
from spatialkey.motion.inputs import FOLLOW, GAIT, PACE, TRIGGER, Input
from spatialkey.motion.transitions.blend_space import BlendSpace
from spatialkey.motion.transitions.gaits import labels_of
from spatialkey.motion.transitions.warping import strikers, striking_frame
from spatialkey.stage.frames import performed
from tests.conftest import corpus_file
from tests.moving.helpers import stage


@pytest.fixture(scope="module")
def moves():
    return stage("moves").lead.repertoire


@pytest.fixture(scope="module")
def mixed():
    return gather(["dancer-jump", "dancer-walk", "dancer-dance"])


def played(repertoire, frames, *events):
    """Each frame's joints, and the clip that plays."""
    sequencer, rows = Sequencer(repertoire, 0j, 0.0), []
    for frame in range(frames):
        pose = sequencer.advance(() if frame else events)
        rows.append((repertoire.character.joint_positions(pose), sequencer.player.now.reel.name))
    joints, names = zip(*rows, strict=True)
    return np.array(joints), names


def test_a_path_is_walked_and_not_hopped(mixed):
    joints, names = played(mixed, 200, Input(FOLLOW, (0, 6)))
    assert set(names) == {"dancer-walk"}
    assert joints[-1, 0, 2] > 5.3
    assert joints[15:, :, 1].min(axis=1).max() < 0.06


def test_another_gait_can_be_asked_for(mixed):
    _, names = played(mixed, 60, Input(GAIT, text="jump"), Input(FOLLOW, (0, 6)))
    assert set(names) == {"dancer-jump"}


def test_a_clip_with_no_telling_name_is_labelled_by_how_it_moves(mixed, moves):
    reels = (*mixed.reels[1:], moves.reel("stand"))
    assert [labels_of(replace(each, name="take")) for each in reels] == [
        ("walk",),
        ("other",),
        ("idle",),
    ]


@pytest.mark.parametrize(
    ("speed", "turn", "style"), [(0.7, 0, 0), (1.5, 25, 0), (1.0, -40, 0.5), (0.8, 15, 1)]
)
def test_a_blend_space_keeps_a_speed_and_a_turn(moves, speed, turn, style):
    """By the circle that the hips draw."""
    joints, _ = played(moves, 270, Input(GAIT, (style,), "go"), Input(PACE, (speed, turn)))
    path = np.convolve(
        joints[60:, 0, 2] + 1j * joints[60:, 0, 0], np.hanning(45) / np.hanning(45).sum(), "valid"
    )
    steps = np.diff(path)
    assert np.abs(steps).mean() * 30 == pytest.approx(speed, rel=0.03)
    assert np.degrees(
        np.polyfit(np.arange(len(steps)), np.unwrap(np.angle(steps)), 1)[0]
    ) * 30 == pytest.approx(turn, abs=1)
    assert joints[60:, 0, 1].mean() == pytest.approx(0.905 - 0.125 * style, abs=0.025)


def test_clips_mix_on_a_rig_with_a_root_above_its_hips():
    walks = gather(
        [str(corpus_file("zombie-walk.bvh")), "dancer-walk"], str(corpus_file("knight.glb"))
    )
    space, character = BlendSpace("go", walks.reels), walks.character
    halfway = space.samples.mean(axis=0)
    assert space.weights(*halfway) == pytest.approx(0.5, abs=0.05)
    hips = character.joint_positions(space.mix(*halfway).reel.poses)[
        :, character.joint_index("hips")
    ]
    assert np.abs(hips[:, ::2]).max() < 0.1


def test_a_blend_space_stops_at_the_end_of_its_path(moves):
    joints, _ = played(moves, 260, Input(FOLLOW, (0, 2, 3, 2)))
    assert joints[-1, 0, ::2] == pytest.approx([3, 2], abs=0.2)
    assert np.abs(joints[-1] - joints[-10]).max() < 0.005


@pytest.mark.parametrize(
    "point", [(-0.1, 0.1, 0.5), (0.35, 0.2, 0.7), (-0.5, 0.35, 0.35), (0, 0.1, 0.2)]
)
def test_a_kick_meets_its_point(moves, point):
    joints, _ = played(moves, 50, Input(TRIGGER, (0, *point), "kick"))
    index = moves.character.joint_index
    assert np.linalg.norm(joints[26, index("right_toes")] - point) < 0.02
    added = (joints - played(moves, 50, Input(TRIGGER, text="kick"))[0])[:, index("right_toes")]
    assert np.linalg.norm(np.diff(added, 2, axis=0), axis=1).max() < 0.1
    assert np.ptp(joints[14:32, index("left_toes"), ::2], axis=0).max() < 0.01


@pytest.mark.parametrize("frame", [24, 27])
def test_a_kick_goes_forward_through_its_point_even_if_it_is_met_early(moves, frame):
    kick = moves.transition("kick")
    early = moves.replacing("kick", replace(kick, warp=kick.warp._replace(frame=frame)))
    joints, _ = played(early, 40, Input(TRIGGER, (0, 0.3, 0.12, 0.3), "kick"))
    toes = joints[:, moves.character.joint_index("right_toes")]
    assert np.linalg.norm(toes[frame - 1] - (0.3, 0.12, 0.3)) < 0.02
    x, _, z = toes[frame + 1] - toes[frame - 3]
    assert 35 < np.degrees(np.arctan2(x, z)) < 75  # It is at 45, and that foot is on the far side.


def test_the_frame_offered_for_a_warp_is_in_the_forward_swing(moves):
    assert "right_toes" in strikers(moves.character)
    reel, toes = moves.reel("kick"), moves.character.joint_index("right_toes")
    frame = striking_frame(reel, "right_toes", 1)
    ahead = moves.character.joint_positions(reel.poses)[:, toes, 2]
    assert 0 < ahead[frame] < ahead[frame + 1] < ahead.max()


def test_the_bundled_kick_sends_the_ball_away():
    take = stage("kick").takes[0]
    ball = performed(take, 10)[""].translations[:, 1]
    assert np.ptp(ball[:30], axis=0).max() < 0.01
    assert ball[-1, 0] > 1.5


def test_labels_blends_warps_and_their_inputs_are_saved(moves, tmp_path):
    save_repertoire(file := tmp_path / "moves.json", moves)
    again = open_project(file).lead.repertoire
    assert again.transitions == moves.transitions
    assert [(r.labels, r.style) for r in again.reels] == [(r.labels, r.style) for r in moves.reels]
    np.testing.assert_allclose(again.blends[0].samples, moves.blends[0].samples)
    member = {"name": "a", "transitions": "moves.json", "gait": "sneak", "follow": [[0, 1]]}
    (tmp_path / "cast.json").write_text(json.dumps({"members": [member]}))
    save_project(tmp_path / "stage.json", project := open_project(tmp_path / "cast.json"))
    assert open_project(tmp_path / "stage.json").takes[0].lead.log == project.takes[0].lead.log


def test_a_program_can_ask_for_all_that():
    with sk.load_cast("moves") as cast:
        with pytest.raises(SpatialkeyError, match=r'no gait "crawl".*go'):
            cast.gait("crawl")
        cast.trigger("kick", at=(0.2, 0.15, 0.6))
        character = cast.characters["moves"]
        toes = character.joint_names.index("right_toes")
        assert (
            np.linalg.norm(
                character.joint_positions(cast.step(0.9)["moves"])[toes] - (0.2, 0.15, 0.6)
            )
            < 0.02
        )
        cast.gait("go", style=1)
        cast.pace(0.8)
        first, second = (character.joint_positions(cast.step(2)["moves"])[0] for _ in range(2))
        assert np.linalg.norm(second - first) == pytest.approx(1.6, abs=0.12)


def test_the_graph_compares_each_clip_with_only_a_few(moves, monkeypatch):
    pairs, nearest = [], Graph._nearest
    monkeypatch.setattr(Graph, "_nearest", lambda *given: pairs.append(0) or nearest(*given))
    graph = Graph([replace(moves.reels[1 + n % 8], name=str(n)) for n in range(48)])
    assert len(pairs) < 48 * 16
    assert graph.alive.mean() > 0.7
