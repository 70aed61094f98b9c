"""The default keys, and several clips in a file."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import spatialkey as sk
from spatialkey.character.pose import Pose, pick
from spatialkey.export.animation import export_take, export_together
from spatialkey.formats.character_file import load_character
from spatialkey.formats.keys.baked import changes
from spatialkey.formats.layout.reader import load_project
from spatialkey.motion.path import CursorPath, Curve
from tests.conftest import run
from tests.exporting.clips import channels, skin_gap, written
from tests.models import arm
from tests.playing import poses_of, solo


def still(character, count):
    """Writable arrays."""
    return [a.copy() for a in vars(pick(pick(character.rest, None), np.zeros(count, int))).values()]


def moving_for_a_second(seconds, name="take", target=1):
    layout = load_project("dancer").layout
    places = layout.space().positions[[0, target, target]]
    return solo(name, layout, CursorPath({"body": Curve(np.array([0, 1.0, seconds]), places)}))


@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_a_hold_is_keyed_at_its_ends_wherever_blocks_end(size):
    values = np.array([[0, 0, 0, 1, 2, 2, 2, 2, 2, 3, 3, 4, 4, 4.0]]).T
    blocks = (values[start : start + size] for start in range(0, len(values), size))
    frames, rows = map(np.concatenate, zip(*changes(blocks), strict=True))
    assert frames.tolist() == [0, 2, 3, 4, 8, 9, 10, 11, 13]
    assert rows.tolist() == values[frames].tolist()


def test_what_rests_is_dropped_and_what_is_still_elsewhere_has_one_key(tmp_path):
    character = load_character(arm().write(tmp_path / "arm.gltf"))
    rotations, translations, scales, morphs = still(character, 700)
    translations[:, 1, 0] = 0.25
    morphs[300:, 0] = np.linspace(0, 100, 400).clip(max=1)
    rotations[::2] *= -1  # The same rotations.
    poses = Pose(rotations, translations, scales, morphs)
    read, played = written(tmp_path / "a.glb", character, poses)
    frames = {
        key: (30 * each[0]).round().tolist() for key, each in channels(tmp_path / "a.glb").items()
    }
    assert frames == {
        ("lower", "translation"): [0],
        ("skin", "weights"): [0, *range(300, 305), 699],
    }
    assert skin_gap(character, poses, read, played, 3) < 1e-5


def test_a_clip_that_never_moves_keeps_its_length(tmp_path):
    character = load_character(arm().write(tmp_path / "arm.gltf"))
    read, _ = written(tmp_path / "a.glb", character, Pose(*still(character, 61)))
    assert read.clips[0].duration == 2


def test_what_the_files_own_clips_move_is_put_back(tmp_path):
    gltf = arm()
    gltf.animate(1, "scale", [0, 1], [[1, 1, 1], [2, 2, 2]])
    gltf.animate(2, "scale", [0, 1], [[1, 1, 1], [1, 1, 1]])
    character = load_character(gltf.write(tmp_path / "arm.gltf"))
    written(tmp_path / "a.glb", character, Pose(*still(character, 2)))
    ((key, (_, values, _)),) = channels(tmp_path / "a.glb").items()
    assert (key, values[0].tolist()) == (("upper", "scale"), [1, 1, 1])


@pytest.mark.filterwarnings("ignore:.*BVH cannot hold morphs")
@pytest.mark.parametrize("suffix", [".glb", ".vrma", ".bvh"])
def test_a_rest_costs_no_memory_and_no_keys(tmp_path, suffix):
    sizes, peaks = [], []
    for seconds in (2, 18, 54):  # The first loads what all need.
        take, file = moving_for_a_second(seconds), tmp_path / f"take{suffix}"
        poses = {take.lead.actor.name: poses_of(take, 30)}
        tracemalloc.start()
        export_take(take, file, poses=poses)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        sizes.append(file.stat().st_size)
    assert peaks[2] - peaks[1] < 300 * 36 * 30 + (1 << 20) * (suffix == ".bvh")
    assert suffix == ".bvh" or sizes[2] - sizes[0] < 500


def test_takes_as_clips_of_one_file(tmp_path):
    takes = [moving_for_a_second(1.5, "wave", 1), moving_for_a_second(2, "bow", 5)]
    summary = export_together(takes, file := tmp_path / "all.glb", 10)
    assert str(summary) == "clips 'wave', 'bow'; 37 frames at 10 fps".replace("'", '"')
    assert channels(file, 0).keys() == channels(file, 1).keys()
    read = load_character(file)
    for take in takes:
        poses = poses_of(take, 10)
        played = read.clip(take.name).sample(np.arange(len(poses.morphs)) / 10)
        assert skin_gap(take.lead.actor.character, poses, read, played, 4) < 1e-5
    with pytest.raises(sk.SpatialkeyError, match=r"only \.glb and \.vrma can hold several"):
        export_together(takes, tmp_path / "all.bvh")
    face = load_project("face").lead
    other = replace(takes[0].lead, actor=replace(face, name=takes[0].lead.actor.name))
    with pytest.raises(sk.SpatialkeyError, match="another character"):
        export_together([takes[1], replace(takes[0], performances=(other,))], file)


def test_the_command(tmp_path):
    for name in ("idle", "step"):
        (tmp_path / f"{name}.csv").write_text("time,x,y,root_z\n0,-1,1,0\n1,0,1,1\n")
    paths, file = sorted(tmp_path.iterdir()), tmp_path / "hero.glb"
    flags = "--one-file", "--keys", "editable", "--tolerance", 0.02, "--travel", "root"
    result = run("perform", "dancer", "--physics", "off", "--paths", *paths, *flags, "-o", file)
    assert "of them keys (not for Blender" in result.stdout
    assert [clip.name for clip in load_character(file).clips] == ["idle", "step"]
    assert channels(file)["root", "translation"][2] == "CUBICSPLINE"


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.bvh", {"keys": "editable"}, "BVH has a row for every frame"),
        ("a.vrma", {"keys": "blender"}, "VRM players need linear keys"),
        ("a.vrma", {"travel": "root"}, "only .glb, .bvh can have travel on a root"),
        ("a.csv", {"travel": "none"}, "can be in place"),
        ("a.glb", {"keys": "few"}, "all, editable, blender"),
        ("a.glb", {"keys": "editable", "tolerance": 0}, "the tolerance must be from"),
        ("a.glb", {"tolerance": np.nan}, "the tolerance must be from"),
        ("a.vrma", {}, "VRM Animation is for humanoids"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, name, options, cause):
    (path := tmp_path / "p.csv").write_text("time,x,y\n0,0,0\n")
    with pytest.raises(sk.SpatialkeyError, match=cause):
        sk.perform("face", path, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == [path]


def test_a_csv_says_that_it_leaves_out_anticipation(tmp_path):
    take = moving_for_a_second(2)
    (layer,) = (performance := take.lead.in_layers).layers
    take = take.with_performance(replace(performance, layers=(replace(layer, anticipation=1.0),)))
    with pytest.warns(sk.SpatialkeyWarning, match='cannot hold the anticipation of layer "body"'):
        export_take(take, tmp_path / "a.csv")
