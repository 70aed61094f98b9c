"""Closing a loop, and finding one."""

import numpy as np
import pytest

import spatialkey as sk
from spatialkey import SpatialkeyError
from spatialkey.stage.loops.finding import best_loop
from tests.conftest import ROOT, run
from tests.editing.conftest import Editor
from tests.editing.test_travel import acting
from tests.measures import worst_slide

UNEVEN = [(0, "rest"), (0.7, "sway"), (1.5, "groove"), (2.2, "reach"), (3, "arc")]


def jolt(places):
    """The change of velocity across the seam, in metres a frame, and the most anywhere else."""
    moves = np.diff(places, axis=0)
    across, within = moves[0] - moves[-1], np.diff(moves, axis=0)
    return np.linalg.norm(across, axis=1).max(), np.linalg.norm(within, axis=2).max()


@pytest.mark.parametrize("physics", [{}, {"mode": "supported", "chains": ("ponytail_1",)}])
def test_a_loop_closes_in_pose_and_velocity(physics):
    editor = Editor(visits=UNEVEN, **physics)
    editor.takes.trim(0.5, 2.0)
    before = editor.places(120)
    editor.takes.close_loop((0.5, 2.0))
    poses, after = editor.poses(120), editor.places(120)
    assert np.abs(before[-1] - before[0]).max() > 0.2 and jolt(before)[0] > 0.005
    assert after[-1] == pytest.approx(after[0], abs=1e-9)
    assert np.array_equal(poses.morphs[-1], poses.morphs[0])
    assert after[:60] == pytest.approx(before[:60], abs=1e-9)
    assert jolt(after)[0] < min(0.15 * jolt(before)[0], jolt(before)[1])
    assert jolt(after)[1] < 1.5 * jolt(before)[1]


def test_feet_that_are_planted_at_both_ends_stay_so():
    editor = Editor(
        ROOT / "characters" / "dancer.glb", [(0, "shift left"), (1, "bow"), (2, "shift right")]
    )
    editor.takes.close_loop((0, 2))
    for foot in ("left_foot", "right_foot"):
        assert np.ptp(editor.places(joint=foot), axis=0).max() < 0.002


def test_the_window_shows_the_loop_closed(dance):
    dance.takes.close_loop((1.0, 2.5))
    exported = dance.places()
    for frame in (0, 30, 45):
        dance.go(1 + frame / 30)
        assert dance.character.joint_positions(dance.pose) == pytest.approx(
            exported[frame], abs=1e-6
        )
    dance.retrace("undo")
    assert not dance.document.take.loop


def test_a_walk_round_a_bend_is_found_and_goes_straight_ahead():
    editor = Editor(ROOT / "characters" / "dancer.glb")
    editor.walks.along(20j * (1 - np.exp(0.05j * np.arange(1, 9))) * np.exp(1j), 0)
    take, down = editor.document.take, editor.takes.selected_layer.walk.down
    start, end = best_loop(take, 2.0, 30, take.span)
    landings = np.flatnonzero(down[1:, 0] & ~down[:-1, 0])
    assert round((end - start) * 30) == landings[3] - landings[1]
    editor.takes.close_loop((start, end))
    places = editor.places()
    gone = places[-1] - places[0]
    assert gone == pytest.approx(np.tile([0, 0, gone[0, 2]], (len(gone), 1)), abs=1e-6)
    assert gone[0, 2] > 1.5 and np.abs(places[:, 0, 0]).max() < 0.05
    assert jolt(places)[0] <= 1.01 * jolt(places)[1]
    assert worst_slide(editor.character, editor.poses(60)) < 0.015


def test_the_finder_takes_a_repeat_over_a_hold():
    cycle = [(0, "sway"), (0.4, "reach"), (0.9, "groove")]
    visits = [
        (0, "rest"),
        (3, "rest"),
        *((4 + 1.4 * n + t, at) for n in range(3) for t, at in cycle),
    ]
    take = Editor(visits=visits).document.take
    start, end = best_loop(take, 1.6, 30, take.span)
    assert end - start == pytest.approx(1.4) and start >= 4
    with pytest.raises(SpatialkeyError, match="too short to hold a loop of 20 s"):
        best_loop(take, 20, 30, take.span)
    with pytest.raises(SpatialkeyError, match=r"0\.1 s at least"):
        acting().takes.close_loop((0, 0.01))


def test_the_flags_close_a_path_and_add_anticipation(tmp_path):
    path, out = ROOT / "layouts" / "dancer-walk.csv", tmp_path / "loop.glb"
    run(
        "perform", "dancer-walk", "--path", path, "--find-loop", 1, "--anticipation", 0.5, "-o", out
    )
    character = sk.load_character(out)
    ((name, seconds),) = character.clips.items()
    first, last = (character.joint_positions(character.sample(t, name)) for t in (0, seconds))
    assert seconds == pytest.approx(1.1, abs=1e-4)
    assert last - first == pytest.approx(
        np.tile([0, 0, (last - first)[0, 2]], (len(last), 1)), abs=1e-4
    )
