"""Travel on a root track, and left out."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spatialkey.base import quaternions
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.pose import pick
from spatialkey.character.skeleton import moved
from spatialkey.control.ready.layout import starter_layout
from spatialkey.formats.character_file import load_character
from tests import test_validator
from tests.conftest import MODELS, MORE, VRM, corpus_character
from tests.exporting.clips import bundled_take, channels, skin_gap, written
from tests.playing import poses_of
from tests.test_export import tour

pytestmark = pytest.mark.filterwarnings("ignore:.*BVH cannot hold morphs")
SWAY = 0.04


def about_y(radians):
    return quaternions.from_rotvec(np.outer(radians, [0, 1, 0]))


def gliding(seconds, headings):
    """The dancer, going ahead at 1 m/s and swaying and waving once a second; and her track."""
    dancer, times = load_character("dancer"), np.arange(30 * seconds + 1) / 30
    wave = np.sin(2 * np.pi * times + 1)
    poses = pick(pick(dancer.rest, None), np.zeros(len(times), int))
    rotations = poses.rotations.copy()
    rotations[:, dancer.joint_index("left_upper_arm")] = about_y(wave)
    poses = moved(
        dancer.skeleton,
        replace(poses, rotations=rotations),
        about_y(0.1 * wave),
        np.outer(wave, [SWAY, 0, 0]),
    )
    turns = about_y(headings(times))
    steps = quaternions.rotate(turns, np.array([0, 0, 1 / 30]))
    track = steps.cumsum(axis=0) - steps[0]
    return dancer, moved(dancer.skeleton, poses, turns, track), track


@pytest.mark.parametrize("suffix", [".glb", ".bvh"])
def test_the_root_takes_travel_and_heading_and_the_hips_keep_their_sway(tmp_path, suffix):
    dancer, poses, track = gliding(8, lambda times: 0.4 * times)
    read, played = written(tmp_path / f"a{suffix}", dancer, poses, travel="root")
    rows, root = list(map(read.joint_index, dancer.joint_names)), read.joint_index("root")
    assert read.joint_positions(played)[:, rows] == pytest.approx(
        dancer.joint_positions(poses), abs=1e-4
    )
    assert read.skeleton.parents[read.joint_index("hips")] == root
    assert read.joint_positions(played)[:, root] == pytest.approx(track, abs=0.1)
    turns = Rotation.from_quat(played.rotations[:, root].copy()).as_rotvec()
    assert turns[:200] == pytest.approx(np.outer(np.arange(200) / 30, [0, 0.4, 0]), abs=0.06)

    in_place, still = written(tmp_path / f"b{suffix}", dancer, poses, travel="none")
    assert "root" not in in_place.joint_names
    hips = in_place.joint_positions(still)[30:-30, in_place.joint_index("hips")]
    assert np.ptp(hips[:, 0]) == pytest.approx(2 * SWAY, rel=0.15)
    assert np.abs(hips[:, ::2]).max() < SWAY + 0.1


def test_one_who_goes_nowhere_is_in_place_already(tmp_path):
    take, poses = bundled_take("dancer")
    dancer = take.lead.actor.character
    assert (
        skin_gap(dancer, poses, *written(tmp_path / "a.glb", dancer, poses, travel="none"), 8)
        < 1e-5
    )


@pytest.mark.parametrize("keys", ["all", "editable", "blender"])
def test_a_loop_has_a_straight_even_root_and_closes_in_place(tmp_path, keys):
    dancer, poses, track = gliding(2, lambda times: 0 * times + 0.3)
    read, played = written(tmp_path / "a.glb", dancer, poses, True, travel="root", keys=keys)
    assert skin_gap(dancer, poses, read, played, 2) < (1e-5 if keys == "all" else 0.01)
    assert read.joint_positions(played)[:, read.joint_index("root")] == pytest.approx(
        track, abs=1e-5
    )
    (heading,) = channels(tmp_path / "a.glb")["root", "rotation"][1]
    assert heading == pytest.approx([0, np.sin(0.15), 0, np.cos(0.15)], abs=1e-6)

    written(tmp_path / "b.glb", dancer, poses, True, travel="none", keys=keys)
    found = channels(tmp_path / "b.glb").values()
    for times, values, kind in found:
        assert kind == ("LINEAR" if keys == "all" or len(times) == 1 else "CUBICSPLINE")
        rows = values.reshape(len(times), -1)
        assert rows[0].tolist() == rows[-1].tolist()
        if kind == "CUBICSPLINE":
            assert values[0].tolist() == values[2].tolist()
            assert np.abs(values[0]).max() > 0.05  # It is not at rest as it loops.
    assert sum(len(times) > 1 for times, _, _ in found) == 3


@pytest.mark.parametrize("name", [*MODELS, *MORE, VRM, "jumping.bvh"])
@pytest.mark.thorough(every=4)
def test_any_rig_looks_the_same_with_a_root(tmp_path, name):
    character, along = corpus_character(name), np.linspace(0, 1, 6)
    poses = poses_of(tour(starter_layout(character, 5)), 5)
    poses = moved(character.skeleton, poses, about_y(2 * along), np.outer(along, [3, 0, 1]))
    read, played = written(file := tmp_path / "a.glb", character, poses, travel="root")
    assert skin_gap(character, poses, read, played) < 1e-4
    if character.joint_names:
        assert name != "knight.glb" or read.joint_names == character.joint_names  # It has its own.
        (root,) = read.skeleton.roots
        places = read.joint_positions(played)[:, [root, anatomy_of(read).pelvis], ::2]
        assert places[-1, 0] == pytest.approx(places[-1, 1], abs=0.25 * character.size)
    if (test_validator.MODULES / "gltf-validator").is_dir() and name.endswith(".glb"):
        errors = test_validator.errors_in(file, character.file)
        assert errors[file] <= errors[character.file]
