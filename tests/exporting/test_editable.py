"""Curves through few keys, as a player and as Blender read them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from spatialkey.character.pose import pick
from spatialkey.export.animation import export_take
from spatialkey.export.options import ExportOptions
from spatialkey.formats.character_file import load_character
from tests.exporting.clips import bundled_take, channels, in_blender, skin_gap, written

CENTIMETRE = 0.01


def exported(name, file, **options):
    """Its character and frames; the same as read back; and the frames that are keys."""
    take, poses = bundled_take(name)
    export_take(take, file, poses={take.lead.actor.name: poses}, options=ExportOptions(**options))
    read, found = load_character(file), channels(file).values()
    (times,) = {tuple(times) for times, _, kind in found if kind == "CUBICSPLINE"}
    assert all(len(times) == 1 for times, _, kind in found if kind != "CUBICSPLINE")
    keys = np.multiply(times, 30).round()
    assert np.multiply(times, 30) == pytest.approx(keys, abs=1e-3)
    assert {round(30 * beat) for beat in take.lead.beats(*take.span)} <= set(keys)
    played = read.clips[-1].sample(np.arange(len(poses.morphs)) / 30)
    return (take.lead.actor.character, poses), (read, played), keys


def as_smooth_splines(clip):
    """With the handles that Blender 5 gives to imported keys."""

    def smooth(track):
        values = track.values[:, 1]
        slopes = CubicSpline(track.times, values, bc_type="clamped")(track.times, 1)
        return replace(track, values=np.stack([slopes, values, slopes], axis=1))

    tracks = (smooth(t) if t.interpolation == "CUBICSPLINE" else t for t in clip.tracks)
    return replace(clip, tracks=tuple(tracks))


def test_a_fifth_of_the_dancers_frames_are_keys_within_a_centimetre(tmp_path):
    ours, theirs, keys = exported("dancer", tmp_path / "a.glb", keys="editable")
    assert len(keys) <= 0.2 * 241
    assert skin_gap(*ours, *theirs) < CENTIMETRE
    joints = [character.joint_positions(poses) for character, poses in (ours, theirs)]
    assert np.linalg.norm(joints[0] - joints[1], axis=2).max() < CENTIMETRE


@pytest.mark.parametrize("tolerance", [0.01, 0.001])
def test_a_face_keeps_its_small_movements(tmp_path, tolerance):
    ours, theirs, _ = exported("face", tmp_path / "a.glb", keys="editable", tolerance=tolerance)
    assert skin_gap(*ours, *theirs, 2) < tolerance
    assert np.abs(ours[1].morphs - theirs[1].morphs).max() < 10 * tolerance


@pytest.mark.thorough
def test_keys_for_blender_hold_with_its_handles(tmp_path):
    """The walk is long enough to be fitted in two stretches."""
    (character, poses), (read, played), keys = exported(
        "dancer-walk", file := tmp_path / "a.glb", keys="blender"
    )
    count = len(poses.morphs)
    assert len(keys) < 0.6 * count
    assert skin_gap(character, poses, read, played, 2) < CENTIMETRE
    smooth = as_smooth_splines(read.clips[-1]).sample(np.arange(count) / 30)
    assert skin_gap(character, poses, read, smooth, 2) < CENTIMETRE
    seen = in_blender(file, count)
    wanted = character.joint_positions(poses)[:, list(map(character.joint_index, seen["names"]))]
    assert np.linalg.norm(seen["places"] - wanted, axis=2).max() < CENTIMETRE


@pytest.mark.parametrize("keys", ["editable", "blender"])
def test_a_long_hold_stays_still_and_takes_few_keys(tmp_path, keys):
    take, dance = bundled_take("dancer")
    character = take.lead.actor.character
    poses = pick(dance, np.r_[:30, [30] * 3000, 31:60])
    read, played = written(tmp_path / "a.glb", character, poses, keys=keys)
    times, _, _ = channels(tmp_path / "a.glb")["hips", "rotation"]
    assert {30, 3029} <= set((30 * times).round())
    assert len(times) < 70
    readings = [(played, 1e-5)]
    if keys == "blender":
        readings.append(
            (as_smooth_splines(read.clips[-1]).sample(np.arange(3059) / 30), CENTIMETRE)
        )
    for reading, most in readings:
        gaps = np.linalg.norm(
            read.joint_positions(reading) - character.joint_positions(poses), axis=2
        )
        assert gaps.max() < CENTIMETRE
        assert gaps[30:3030].max() < most


@pytest.mark.parametrize("keys", ["editable", "blender"])
@pytest.mark.parametrize("frames", [[5], [5, 9], [5, 9, 30], [5, 5, 5]])
def test_the_shortest_clips(tmp_path, keys, frames):
    take, dance = bundled_take("dancer")
    character, poses = take.lead.actor.character, pick(dance, np.array(frames))
    read = written(tmp_path / "a.glb", character, poses, len(frames) != 2, keys=keys)
    assert skin_gap(character, poses, *read) < CENTIMETRE
