"""The glTF reader against the specification's formulas."""

import json
import random
import struct
import warnings

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

from spatialkey import SpatialkeyError, SpatialkeyWarning
from spatialkey.character.skeleton import moved
from spatialkey.formats.character_file import load_character
from tests.conftest import ROOT
from tests.models import TRIANGLE, Gltf, arm, png

QUARTER = [0, 0, np.sqrt(0.5), np.sqrt(0.5)]


@pytest.fixture
def load(tmp_path):
    return lambda gltf, **options: load_character(gltf.write(tmp_path / "model.gltf"), **options)


def test_morphs_apply_before_skinning_and_a_skinned_mesh_ignores_its_node(load):
    gltf = arm()
    gltf["nodes"][2]["rotation"] = Rotation.from_euler("x", 90, degrees=True).as_quat().tolist()
    gltf["nodes"][3]["weights"] = [0.5]
    character = load(gltf)
    assert character.joint_names == ("upper", "lower")
    expected = [[0, 0, 0], [0.2, 1, 0], [0, 0.75, 1]]
    assert character.vertices(character.rest) == pytest.approx(np.array(expected), abs=1e-6)


def test_translations_are_metres_under_a_scaled_armature(load):
    character = load(arm(100, {"scale": [0.01] * 3}))
    assert character.unit_scale == 1
    assert character.rest.translations[1] == pytest.approx([0, 1, 0])
    assert character.vertices(character.rest)[2] == pytest.approx([0, 2, 0])


@pytest.mark.parametrize(("scale", "guess"), [(1, 1), (100, 0.01), (1000, 0.001), (0.01, 100)])
def test_units_are_guessed(load, scale, guess):
    assert load(arm(scale)).unit_scale == guess
    assert load(arm(scale), unit_scale=3 / scale).size == pytest.approx(6)


def test_a_z_up_file_is_stood_up(load):
    gltf = arm(armature={"rotation": Rotation.from_euler("x", 90, degrees=True).as_quat().tolist()})
    gltf["nodes"][0]["translation"] = [0, -0.3, 0]
    character = load(gltf)
    assert character.up == "z"
    assert character.joint_positions(character.rest)[1] == pytest.approx([0, 1, 0.3])


def test_rigid_parts_follow_nodes_between_joints_with_matrices_and_mirrors(load):
    gltf = Gltf()
    matrix = np.diag([-1.0, 1, 1, 1])
    matrix[:3, 3] = (1, 0, 0)
    gltf["nodes"] = [
        {"children": [1], "rotation": QUARTER},
        {"children": [2], "matrix": matrix.T.ravel().tolist()},
        {"mesh": gltf.mesh(), "scale": [2, 1, 1], "translation": [0.5, 0, 0]},
    ]
    gltf.animate(0, "translation", [0], [[0, 0, 0]])
    gltf.animate(2, "scale", [0, 1], [[2, 1, 1], [4, 1, 1]])
    character = load(gltf)
    assert character.joint_names == ("node_0", "node_2")
    local = np.array(TRIANGLE) * [3, 1, 1] + [0.5, 0, 0]
    expected = Rotation.from_quat(QUARTER).apply(local * [-1, 1, 1] + [1, 0, 0])
    assert character.vertices(character.sample(0.5, "clip_1")) == pytest.approx(expected, abs=1e-6)


def test_step_linear_and_cubic_clips(load):
    gltf, rng = arm(), np.random.default_rng(1)
    times, keys = [0.5, 1.0, 3.0], rng.normal(size=(3, 3)).astype("f4")
    turns, slopes = Rotation.random(3, rng=rng), rng.normal(size=(3, 3)).astype("f4")
    gltf.animate(2, "translation", times, keys, "STEP", "step")
    gltf.animate(2, "rotation", times, turns.as_quat() * [[1], [-1], [1]], name="linear")
    cubic = np.stack([slopes, keys, slopes], axis=1).reshape(-1, 3)
    gltf.animate(2, "translation", times, cubic, "CUBICSPLINE", "cubic")
    gltf.animate(3, "weights", times, [0, 0, 2, 0, 1, 0, 0, 0, 0], "CUBICSPLINE", "morph")
    character = load(gltf)
    for time, key in ((0, 0), (0.99, 0), (1, 1), (2.2, 1), (9, 2)):
        held = np.clip(time, 0.5, 3)
        assert character.sample(time, "step").translations[1] == pytest.approx(keys[key])
        ours = Rotation.from_quat(character.sample(time, "linear").rotations[1].copy())
        assert ours.approx_equal(Slerp(times, turns)(held), atol=1e-6)
        spline = CubicHermiteSpline(times, keys, slopes)(held)
        assert character.sample(time, "cubic").translations[1] == pytest.approx(spline, abs=1e-6)
    morph = CubicHermiteSpline([0.5, 1], [0, 1], [2, 0])(0.7)
    assert character.sample(0.7, "morph").morphs == pytest.approx([float(morph)])


def test_sparse_interleaved_and_normalised_accessors_and_a_second_joint_set(load):
    gltf = arm()
    primitive = gltf["meshes"][0]["primitives"][0]
    rows = np.array([[9, 0, 0, 0], [9, 0.2, 1, 0], [9, 0, 2, 0]], "f4")
    view = gltf.view(rows.tobytes(), byteStride=16)
    vec3 = {"componentType": 5126, "count": 3, "type": "VEC3"}
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.view(bytes([1])), "componentType": 5121},
        "values": {"bufferView": gltf.view(struct.pack("<3f", 0, 0, 1))},
    }
    primitive["targets"] = [{"POSITION": gltf.accessor(sparse=sparse, **vec3)}]
    primitive["attributes"] = {
        "POSITION": gltf.accessor(bufferView=view, byteOffset=4, **vec3),
        "JOINTS_0": gltf.data([[0] * 4] * 3, "u2"),
        "WEIGHTS_0": gltf.data([[204, 0, 0, 0]] * 3, "u1", normalized=True),
        "JOINTS_1": gltf.data([[1] * 4] * 3, "u1"),
        "WEIGHTS_1": gltf.data([[13107, 0, 0, 0]] * 3, "u2", normalized=True),
    }
    gltf["meshes"][0]["weights"] = [1]
    gltf["nodes"][2]["translation"] = [1, 1, 0]
    character = load(gltf)
    expected = [[0.2, 0, 0], [0.4, 1, 1], [0.2, 2, 0]]
    assert character.vertices(character.rest) == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize(
    ("mode", "triangles"), [(5, [[0, 1, 2], [1, 3, 2]]), (6, [[1, 2, 0], [2, 3, 0]]), (1, [])]
)
def test_strips_fans_and_lines(load, mode, triangles):
    gltf = Gltf()
    square = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]
    gltf["nodes"] = [{"mesh": gltf.mesh(square, mode=mode, targets=[{}])}]
    assert load(gltf).mesh.triangles.tolist() == triangles


def test_names_are_kept_numbered_or_made(load):
    gltf = Gltf()
    mesh = gltf.mesh(targets=[{}, {}], mesh={"extras": {"targetNames": ["smile"]}})
    gltf["nodes"] = [
        {"name": "a", "mesh": mesh, "children": [1, 2, 3]},
        {"name": "a", "mesh": mesh},
        {"mesh": gltf.mesh()},
        {"name": "a_2", "mesh": gltf.mesh()},
    ]
    character = load(gltf)
    assert character.joint_names == ("a", "a_3", "node_2", "a_2")
    assert character.morph_names == ("smile", "morph_1", "smile_2", "morph_1_2")


def test_whole_numbers_may_have_a_point(tmp_path):
    file = arm().write(tmp_path / "arm.gltf")
    file.write_text(json.dumps(json.loads(file.read_text(), parse_int=float)))
    assert load_character(file).joint_names == ("upper", "lower")


def test_a_root_under_a_node_that_is_scaled_flat_can_be_moved(load):
    gltf = arm(armature={"scale": [1, 1, 0]})
    character = load(gltf)
    shifted = moved(character.skeleton, character.rest, np.array([0, 0, 0, 1.0]), np.eye(3)[0])
    assert character.joint_positions(shifted)[:, 0] == pytest.approx([1, 1])


def test_only_the_default_scene_is_drawn(load):
    gltf = arm()
    gltf["nodes"].append({"mesh": gltf.mesh()})
    gltf["scenes"].insert(0, {"nodes": [4]})
    gltf["scene"] = 1
    assert len(load(gltf).mesh) == 3


@pytest.mark.parametrize("version", [0, 1])
def test_vrm_bones_and_expressions(tmp_path, version):
    gltf = arm()
    mesh = gltf["meshes"][0]
    if version:
        smile = {"morphTargetBinds": [{"node": 3, "index": 0, "weight": 0.6}]}
        vrm = {"humanoid": {"humanBones": {"head": {"node": 2}}}}
        gltf["extensions"] = {"VRMC_vrm": vrm | {"expressions": {"preset": {"happy": smile}}}}
    else:
        mesh["primitives"][0]["extras"] = mesh.pop("extras")
        group = {"name": "happy", "binds": [{"mesh": 0, "index": 0, "weight": 60}]}
        vrm = {"humanoid": {"humanBones": [{"bone": "head", "node": 2}]}}
        gltf["extensions"] = {"VRM": vrm | {"blendShapeMaster": {"blendShapeGroups": [group]}}}
    character = load_character(gltf.write(tmp_path / "avatar.vrm"))
    assert (character.humanoid, character.morph_names) == ({"head": 1}, ("bulge",))
    assert character.expressions["happy"] == pytest.approx([0.6])


def textured(uri):
    gltf = arm()
    primitive = gltf["meshes"][0]["primitives"][0]
    primitive["attributes"] |= {
        "TEXCOORD_0": gltf.data([[0, 0], [1, 0], [0, 1]]),
        "COLOR_0": gltf.data([[1, 0.5, 1]] * 3),
    }
    primitive["material"] = 0
    change = {"KHR_texture_transform": {"offset": [0, 1], "rotation": np.pi / 2, "scale": [2, 1]}}
    base = {
        "baseColorFactor": [0.5, 1, 1, 1],
        "baseColorTexture": {"index": 0, "extensions": change},
    }
    gltf |= {"materials": [{"pbrMetallicRoughness": base}], "textures": [{"source": 0}]}
    gltf["images"] = [{"uri": uri}]
    return gltf


def test_colours_and_textures(load, tmp_path):
    (tmp_path / "my skin.png").write_bytes(picture := png([[[1, 2, 3]]]))
    mesh = load(textured("my%20skin.png")).mesh
    assert mesh.parts[0].material.image == picture
    assert mesh.colours[0] == pytest.approx([0.5, 0.5, 1])
    assert mesh.uvs == pytest.approx(np.array([[0, 1], [0, -1], [1, 1]]))


@pytest.mark.parametrize(
    ("uri", "cause"),
    [("gone.png", "no such file"), ("model.gltf", "not a whole PNG"), ("../outside.png", "folder")],
)
def test_a_texture_that_cannot_be_had_is_a_warning(tmp_path, uri, cause):
    (tmp_path / "outside.png").write_bytes(png([[[1, 2, 3]]]))
    (tmp_path / "in").mkdir()
    with pytest.warns(SpatialkeyWarning, match=f"model.gltf: images.0.: .*{cause}"):
        character = load_character(textured(uri).write(tmp_path / "in" / "model.gltf"))
    assert character.mesh.parts[0].material.image is None


def change(*path, to):
    def apply(gltf):
        for key in path[:-1]:
            gltf = gltf[key]
        gltf[path[-1]] = to

    return apply


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (change("accessors", 1, "byteOffset", to=4), "accessors.1.: its 3 entries do not fit"),
        (change("accessors", 1, "count", to=10**12), "it has 1000000000000 entries, not 3"),
        (change("nodes", 2, "children", to=[0]), "its own ancestor"),
        (change("nodes", 2, "translation", to=[0, float("nan"), 0]), "nodes.2.: .*finite"),
        (change("nodes", 3, "mesh", to=-1), "meshes.-1. does not exist"),
        (change("asset", "version", to="1.0"), "only 2.0"),
        (lambda g: g.animate(2, "translation", [1, 0], np.eye(3)[:2]), "run backwards"),
        (lambda g: g.animate(2, "scale", [0], [[np.nan] * 3]), "NaN"),
        (lambda g: g.update(nodes=[{"mesh": g.mesh()}], skins=[], scenes=[]), "nothing to move"),
    ],
)
def test_faults_are_named(load, damage, cause):
    gltf = arm()
    damage(gltf)
    with pytest.raises(SpatialkeyError, match=f"model.gltf: .*({cause})"):
        load(gltf)


@pytest.mark.parametrize("kept", [3, 15, 500, 300_000])
def test_a_truncated_glb_is_refused(tmp_path, kept):
    (tmp_path / "cut.glb").write_bytes((ROOT / "characters" / "dancer.glb").read_bytes()[:kept])
    with pytest.raises(SpatialkeyError, match=r"cut\.glb: .*(truncated|not a character)"):
        load_character(tmp_path / "cut.glb")


def test_any_wrong_value_gives_an_error_or_a_character(tmp_path):
    gltf = textured("gone.png")
    gltf.animate(2, "rotation", [0, 1], [QUARTER] * 2)
    text, rng, refused = gltf.write(tmp_path / "model.gltf").read_text(), random.Random(0), 0
    for _ in range(600):
        document = holder = json.loads(text)
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not isinstance(holder[key], dict | list) or not holder[key] or rng.random() < 0.2:
                break
            holder = holder[key]
        holder[key] = rng.choice([None, -1, 0, 2, 10**12, 0.5, "x", [], {}, [[]], True])
        (tmp_path / "odd.gltf").write_text(json.dumps(document))
        try:
            with warnings.catch_warnings(action="ignore", category=SpatialkeyWarning):
                character = load_character(tmp_path / "odd.gltf")
            assert np.isfinite(character.vertices(character.sample(0.3))).all()
        except SpatialkeyError:
            refused += 1
    assert 200 < refused < 600
