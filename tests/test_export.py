"""Takes, written and read back."""

import json
import shutil
import struct
import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

import spatialkey as sk
from spatialkey.character.pose import pick
from spatialkey.control.ready.layout import starter_layout
from spatialkey.export.animation import export_take
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.reader import load_project
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import PhysicsSettings
from tests.conftest import MODELS, MORE, MOTIONS, ROOT, THOROUGH, corpus_character, run
from tests.models import arm
from tests.playing import poses_of, solo, with_actor

FPS = 12
MILLIMETRE = 1e-3


def tour(layout, mode="off"):
    """A take that passes through the first five targets in a second."""
    space = layout.space()
    path = CursorPath({space.name: Curve(np.linspace(0, 1, 5), space.positions[:5])})
    return solo("take", layout, path, PhysicsSettings(mode))


def read_back(take, file):
    """The largest error of a joint in the written take, and both sequences of poses."""
    export_take(take, file, FPS)
    ours, theirs = take.lead.actor.character, load_character(file)
    wanted, got = poses_of(take, FPS), theirs.clips[-1].sample(np.arange(FPS + 1) / FPS)
    rows = [theirs.joint_index(name) for name in ours.joint_names]
    errors = theirs.joint_positions(got)[:, rows] - ours.joint_positions(wanted)
    return np.abs(errors).max(initial=0), wanted, got


def glb_json(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


@pytest.mark.parametrize("name", MODELS + MOTIONS + MORE)
@pytest.mark.thorough(every=4)
def test_every_corpus_character_reads_back(name, tmp_path):
    character = corpus_character(name)
    take = tour(starter_layout(character))
    error, wanted, got = read_back(take, tmp_path / "take.glb")
    assert error < MILLIMETRE / 10
    assert got.morphs == pytest.approx(wanted.morphs, abs=1e-6)
    surface = load_character(tmp_path / "take.glb").vertices(pick(got, 5))
    assert np.abs(surface - character.vertices(pick(wanted, 5))).max() < MILLIMETRE / 10
    if character.joint_names:
        assert read_back(take, tmp_path / "take.bvh")[0] < MILLIMETRE / 10


@pytest.mark.parametrize("name", ["knight.glb", "robot.glb"])
def test_the_glb_is_the_users_own_file_with_one_more_clip(name, tmp_path):
    character = corpus_character(name)
    export_take(tour(starter_layout(character)), tmp_path / "take.glb")
    before, after = glb_json(character.path), glb_json(tmp_path / "take.glb")
    for kind in ("nodes", "meshes", "materials", "textures", "skins", "scenes"):
        assert after.get(kind) == before.get(kind)
    assert after["animations"][:-1] == before["animations"]
    image = load_character(tmp_path / "take.glb").mesh.parts[0].material.image
    assert image is not None
    assert image == character.mesh.parts[0].material.image


@pytest.mark.parametrize("suffix", [".glb", ".bvh"])
def test_scaled_mirrored_and_matrix_nodes_with_given_units_read_back(tmp_path, suffix):
    gltf = arm(100, {"scale": [-0.02, 0.02, 0.02]})
    matrix = np.eye(4)
    matrix[:3, :3], matrix[1, 3] = Rotation.from_euler("x", 1).as_matrix(), 100
    gltf["nodes"][2] = {"name": "lower ü", "matrix": matrix.T.ravel().tolist()}
    del gltf["meshes"][0]["primitives"][0]["targets"]
    character = load_character(gltf.write(tmp_path / "arm.gltf"), unit_scale=0.3, up="z")
    assert read_back(tour(starter_layout(character)), tmp_path / f"take{suffix}")[0] < 1e-5


def test_with_physics_off_each_frame_is_the_blend_at_its_cursor(tmp_path):
    (tmp_path / "p.csv").write_text("time,x,y,z,root_x,heading\n0,-1,1,0,0,0\n1,1,2,0,2,90\n")
    layout = sk.load_layout("dancer")
    frames = sk.perform(layout, tmp_path / "p.csv", fps=4, physics="off")
    assert len(frames) == 5
    for time, pose in zip(np.linspace(0, 1, 5), frames, strict=True):
        still = layout.character.joint_positions(layout.pose({"body": (2 * time - 1, 1 + time)}))
        carried = Rotation.from_euler("y", 90 * time, degrees=True).apply(still) + [2 * time, 0, 0]
        assert layout.character.joint_positions(pose) == pytest.approx(carried)


def test_the_same_path_gives_the_same_file_and_physics_makes_it_lag(tmp_path):
    take = tour(load_project("dancer").layout, "supported")
    error, simulated, _ = read_back(take, tmp_path / "a.glb")
    export_take(take, tmp_path / "b.glb", FPS)
    assert error < MILLIMETRE / 10
    assert (tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()
    blended = poses_of(with_actor(take, physics=PhysicsSettings()), FPS)
    assert np.abs(simulated.rotations - blended.rotations).max() > 0.05
    assert poses_of(take, 2 * FPS).rotations[::2] == pytest.approx(simulated.rotations)


def test_with_no_skeleton_physics_is_off_and_says_so():
    take = tour(starter_layout(corpus_character("morphs.gltf")), "supported")
    with pytest.warns(sk.SpatialkeyWarning, match="physics is off, because .* no skeleton"):
        assert len(poses_of(take, FPS).morphs) == FPS + 1


@pytest.mark.parametrize("suffix", [".mp4", ".gif"])
@pytest.mark.thorough(every=2)
def test_video_shows_the_character_moving(tmp_path, suffix):
    (tmp_path / "p.csv").write_text("time,x,y\n0,-1,1\n1,1,1\n")
    out = tmp_path / f"take{suffix}"
    result = run("perform", "dancer", "--path", tmp_path / "p.csv", "-o", out, "--fps", 5)
    assert result.stdout == f"wrote {out}: 6 frames at 5 fps\n"
    assert "6/6" in result.stderr
    if suffix == ".gif":
        with Image.open(out) as gif:
            frames = [np.array(gif.seek(i) or gif.convert("RGB")) for i in range(gif.n_frames)]
    else:
        reader = imageio_ffmpeg.read_frames(str(out))
        width, height = next(reader)["size"]
        frames = [np.frombuffer(frame, np.uint8).reshape(height, width, 3) for frame in reader]
    assert len(frames) == 6
    trousers = [(f[..., 0] > 150) & (f[..., 1] < 90) & (f[..., 2] > 60) for f in frames]
    assert all(0.005 < red.mean() < 0.1 for red in trousers)
    assert (trousers[0] != trousers[-1]).mean() > 0.005


@pytest.mark.filterwarnings("ignore:.*BVH cannot hold morphs")
@pytest.mark.skipif(not shutil.which("blender"), reason="Blender is not installed")
def test_blender_sees_what_was_performed(tmp_path):
    """With SPATIALKEY_THOROUGH set, for the whole corpus."""
    everything = THOROUGH
    names = MODELS + MOTIONS + MORE if everything else ["fox.glb", "jumping.bvh", "more/bones.fbx"]
    takes = [tour(load_project("dancer").layout, "supported")]
    takes += [tour(starter_layout(corpus_character(name))) for name in names]
    files = {
        tmp_path / (take.lead.actor.character.path.name + suffix): take
        for take in takes
        for suffix in (".glb", ".bvh")[: 1 + bool(take.lead.actor.character.joint_names)]
    }
    for file, take in files.items():
        export_take(take, file, 24)
    script = ROOT / "tests" / "in_blender.py"
    subprocess.run(["blender", "-b", "-P", script, "--", *files], check=True, capture_output=True)
    errors = {}
    for file, take in files.items():
        character, pose = take.lead.actor.character, pick(poses_of(take, 24), 10)
        seen = json.loads(file.with_name(file.name + ".json").read_text())
        own_units = file.suffix == ".glb" and character.path.suffix != ".bvh"
        to_stage = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])  # Blender has Z up.
        to_stage = to_stage * (character.unit_scale if own_units else 1)
        # Blender has its own names for a glTF's nameless nodes.
        named = [n for n in character.joint_names if file.suffix == ".bvh" or n[:5] != "node_"]
        joints = np.reshape([seen["joints"][name] for name in named], (-1, 3))
        rows = [character.joint_index(name) for name in named]
        gaps = [joints @ to_stage - character.joint_positions(pose)[rows]]
        if file.suffix == ".glb":
            gaps.append(np.sort(seen["bounds"] @ to_stage, axis=0) - character.bounds(pose))
        errors[file.name] = float(np.abs(np.vstack(gaps)).max())
    print(errors)
    assert max(errors.values()) < MILLIMETRE, errors
