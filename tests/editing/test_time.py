"""Sliding, stretching, splitting, repeating and copying layers; their beats, and their paths."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from spatialkey import SpatialkeyError
from spatialkey.base.step import STEP
from spatialkey.motion.inputs import Input
from spatialkey.motion.layers.inputs import InputLayer
from spatialkey.motion.layers.timing import Warp
from spatialkey.motion.path import Curve
from spatialkey.studio.viewport.onion_skin import onion_skin
from tests.editing.conftest import BODY, Editor


def beats(editor):
    return editor.takes.selected_layer.beats(0, 100)


def test_beats_are_where_the_cursor_arrives_and_a_hold_has_one(dance):
    found = {(round(time, 1), name) for time, name in beats(dance)}
    assert {(1, "reach"), (2, "crouch"), (3, "arc"), (5, "rest"), (6, "lunge")} <= found
    assert not [time for time, _ in found if 3.1 < time < 4.2]
    assert dance.takes.selected_layer.beats(2.5, 4.5) == [
        b for b in beats(dance) if 2.5 < b.time < 4.5
    ]


def test_a_slid_layer_plays_later_and_holds_until_then(dance):
    before = dance.places()
    dance.retiming.sliding(BODY)(0.5)
    after = dance.places()
    assert after[15:] == pytest.approx(before, abs=1e-9)
    assert after[:15] == pytest.approx(before[[0] * 15], abs=1e-9)
    dance.retiming.sliding(BODY)(-1.5)
    assert dance.places() == pytest.approx(before[30:], abs=1e-9)


def test_a_layer_stretched_to_twice_its_length_plays_at_half_speed(dance):
    before = dance.places()
    dance.retiming.stretching(BODY, 1)(12.0)
    assert dance.places(15) == pytest.approx(before, abs=1e-9)
    dance.retiming.stretching(BODY, 0)(6.0)
    assert dance.places()[180:] == pytest.approx(before, abs=1e-9)


def test_a_dragged_beat_retimes_its_neighbourhood_and_nothing_else(dance):
    before, times = dance.places(120), [beat.time for beat in beats(dance)]
    index = [beat.target for beat in beats(dance)].index("crouch")
    early, beat, late = (round(each * 120) for each in times[index - 1 : index + 2])
    move = dance.retiming.moving_beat(BODY, times[index])
    for frames in (5, 40, 12):
        move((beat + frames) / 120)
    after = dance.places(120)
    assert after[beat + 12] == pytest.approx(before[beat], abs=1e-9)
    changed = np.flatnonzero(np.abs(after - before).max(axis=(1, 2)) > 1e-9)
    assert early < changed[0] < early + 3 and late - 3 < changed[-1] < late
    move(100.0)  # It stops short of the next.
    assert [each.target for each in beats(dance)][index : index + 2] == [
        "crouch",
        beats(dance)[index + 1].target,
    ]
    assert beats(dance)[index].time < times[index + 1]
    dance.retrace("undo")
    assert np.array_equal(dance.places(120), before)


@pytest.mark.parametrize("punched", [False, True])
def test_a_split_changes_nothing_until_a_half_is_moved(dance, punched):
    if punched:
        dance.takes.change_layer(BODY, start=0.5, end=5.5)
    before = dance.places()
    dance.retiming.split(2.4)
    assert list(dance.takes.layers) == [BODY, ("dancer", "body_2")]
    assert dance.places() == pytest.approx(before, abs=1e-9)
    dance.retiming.sliding(dance.key)(1.0)
    after = dance.places()
    assert after[:72] == pytest.approx(before[:72], abs=1e-9)
    assert after[107:] == pytest.approx(before[77:], abs=1e-9)
    with pytest.raises(SpatialkeyError, match="move the playhead inside"):
        dance.retiming.split(0.2)


def test_a_repeat_follows_exactly_one_length_later(dance):
    before = dance.places()
    dance.retiming.repeat()
    after = dance.places()
    assert len(after) == 361 and after[:181] == pytest.approx(before, abs=1e-9)
    assert after[185:] == pytest.approx(before[5:], abs=1e-9)


def test_a_copy_goes_into_another_take_but_not_to_another_character(dance):
    before = dance.places()
    dance.retiming.copy()
    dance.deck.new_take()
    dance.retiming.paste(1.0)
    dance.takes.set_physics(mode="off")
    assert dance.places()[35:] == pytest.approx(before[5:], abs=1e-9)
    face = Editor("face")
    face.retiming.copied = dance.retiming.copied
    with pytest.raises(SpatialkeyError, match="another kind of actor"):
        face.retiming.paste(0.0)


def test_reshaping_moves_a_whole_hold_and_nothing_past_the_next_beats(dance):
    times, before = np.arange(721) / 120, dance.takes.selected_layer
    move = dance.retiming.reshaping(BODY, 3.4)
    move(np.array([9.0, 0, 0]))
    move(np.array([0.1, 0.05, 0]))
    moved = dance.takes.selected_layer.along(times) - before.along(times)
    assert moved[360:481] == pytest.approx(np.tile([0.1, 0.05, 0], (121, 1)))
    assert not moved[:235].any() and not moved[605:].any()
    assert np.abs(np.diff(moved, axis=0)).max() < 0.01
    dance.retrace("undo")
    assert dance.takes.selected_layer.nudges == ()


def test_a_layer_of_keys_is_warped_and_split_by_its_steps():
    down, up = Input("A", (1.0,)), Input("A", (0.0,))
    layer = InputLayer("keys", {12: [down], 60: [up]}, 1.0)
    slow = layer.warped(Warp((0.0, 1.0), (0.5, 2.5)))
    assert (slow.log, slow.span) == ({84: [down], 180: [up]}, (0.5, 2.5))
    assert layer.warped(Warp.slide(-0.75)).log == {0: [down, up]}
    first, second = layer.split(30 * STEP)
    assert second.over(first.over({})) == layer.log and first.log == {12: [down]}


def test_smoothing_by_stretches_is_one_gaussian_filter(dance):
    times = np.linspace(0, 20, 2402)
    noise = np.random.default_rng(0).normal(size=(len(times), 3))
    layer = replace(dance.takes.selected_layer, curve=Curve(times, noise), smoothing=0.4)
    wanted = gaussian_filter1d(noise, 0.4 / times[1], axis=0, mode="nearest")
    assert layer.along(times) == pytest.approx(wanted, abs=1e-9)
    assert layer.at(times[1024]) == pytest.approx(wanted[1024], abs=1e-9)


def test_ghosts_are_the_frames_before_and_after(dance):
    dance.edit_aids.ghosts, wanted = True, dance.places()
    dance.go(1.5)
    before, after = (dance.character.joint_positions(ghost.pose) for ghost in onion_skin(dance))
    assert before == pytest.approx(wanted[42]) and after == pytest.approx(wanted[48])
    dance.go(0)
    assert onion_skin(dance)[0].pose is None
