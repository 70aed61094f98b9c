"""VRM Animation, against its specification."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spatialkey.base.arrays import frozen
from spatialkey.character.expressions import expression_weights, tabulated
from spatialkey.character.face.movements import face_of
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.character.humanoid.retarget import Retargeter
from spatialkey.character.pose import pick, stack
from spatialkey.formats.character_file import load_character
from spatialkey.motion.embed.frames import clips_for
from tests import test_validator
from tests.conftest import VRM, corpus_character
from tests.exporting.clips import bundled_take, channels, skin_gap, written
from tests.models import Gltf
from tests.test_export import glb_json

EXTENSION = "VRMC_vrm_animation"
LIMBS = {
    "UpperLeg": ("hips", 0.1, -0.1),
    "LowerLeg": ("UpperLeg", 0, -0.4),
    "Foot": ("LowerLeg", 0, -0.4),
    "UpperArm": ("spine", 0.2, 0.35),
    "LowerArm": ("UpperArm", 0.3, 0),
    "Hand": ("LowerArm", 0.25, 0),
    "Eye": ("head", 0.03, 0.08),
}


def body():
    """A file with a T-pose, and its table of bones."""
    bones = {"hips": ("", 0, 0.9), "spine": ("hips", 0, 0.1), "head": ("spine", 0, 0.5)}
    for side, sign in (("left", 1), ("right", -1)):
        for part, (parent, x, y) in LIMBS.items():
            bones[side + part] = (side * (parent in LIMBS) + parent, sign * x, y)
    gltf, names = Gltf(nodes=[]), list(bones)
    for name, (parent, x, y) in bones.items():
        if parent:
            gltf["nodes"][names.index(parent)].setdefault("children", []).append(names.index(name))
        gltf["nodes"].append({"name": name, "translation": [x, y, 0]})
    return gltf, {"humanBones": {name: {"node": node} for node, name in enumerate(names)}}


@pytest.fixture
def avatar(tmp_path):
    """A VRM 1 with a speck at each bone. Its eyes turn 10 degrees for 40, and 5 upwards."""
    gltf, humanoid = body()
    count, speck = len(gltf["nodes"]), [[0, 0, 0], [0.02, 0, 0], [0, 0.02, 0.02]]
    skin = {
        "JOINTS_0": gltf.data([[joint, 0, 0, 0] for joint in range(count) for _ in speck], "u1"),
        "WEIGHTS_0": gltf.data([[1, 0, 0, 0]] * 3 * count),
    }
    shapes = [{"POSITION": gltf.data(np.tile(0.01 * way, (3 * count, 1)))} for way in np.eye(3)]
    names = {"extras": {"targetNames": ["m0", "m1", "m2"]}}
    gltf["nodes"].append({"mesh": gltf.mesh(speck * count, skin, names, targets=shapes), "skin": 0})
    gltf["skins"] = [{"joints": list(range(count))}]

    def bound(*weights):
        binds = [{"node": count, "index": n, "weight": w} for n, w in enumerate(weights) if w]
        return {"morphTargetBinds": binds}

    ways = {"HorizontalInner": 10, "HorizontalOuter": 10, "VerticalDown": 10, "VerticalUp": 5}
    ranges = {f"rangeMap{way}": {"inputMaxValue": 40, "outputScale": d} for way, d in ways.items()}
    expressions = {"preset": {"aa": bound(0.8)}, "custom": {"big grin": bound(0, 1)}}
    table = {"humanoid": humanoid, "expressions": expressions, "lookAt": {"type": "bone", **ranges}}
    gltf["extensions"] = {"VRMC_vrm": table}
    return load_character(gltf.write(tmp_path / "avatar.vrm"))


def animation(file, with_body):
    gltf, humanoid = body() if with_body else (Gltf(nodes=[]), None)
    first = len(gltf["nodes"])
    gltf["nodes"] += [{}, {}, {}]
    gltf.animate(first, "translation", [0, 1], [[0, 7, 7], [2, 7, 7]])
    gltf.animate(first + 1, "translation", [0, 0.4], [[0, 0, 0], [0.3, 0, 0]], "STEP")
    gaze = Rotation.from_euler("zxy", [0, -20, 30], degrees=True).as_quat()
    gltf.animate(first + 2, "rotation", [0, 1], [[0, 0, 0, 1], gaze])
    expressions = {"preset": {"aa": {"node": first}}, "custom": {"big grin": {"node": first + 1}}}
    table = {"specVersion": "1.0", "expressions": expressions, "lookAt": {"node": first + 2}}
    if with_body:
        table["humanoid"] = humanoid
        arm = humanoid["humanBones"]["leftUpperArm"]["node"]
        gltf.animate(arm, "rotation", [0, 1], [[0, 0, 0, 1], [0, 0, 0.5**0.5, 0.5**0.5]])
    clips = gltf["animations"]
    aims = [{"sampler": n, "target": c["channels"][0]["target"]} for n, c in enumerate(clips)]
    gltf["animations"] = [{"channels": aims, "samplers": [c["samplers"][0] for c in clips]}]
    gltf["extensions"] = {EXTENSION: table}
    return load_character(gltf.write(file))


@pytest.mark.parametrize("with_body", [True, False])
def test_an_avatar_is_given_the_bones_the_expressions_and_the_gaze(tmp_path, avatar, with_body):
    source = animation(tmp_path / "a.vrma", with_body)
    assert len(source.joint_names) == (17 if with_body else 15)
    ((_, clip),) = clips_for(avatar, source)
    poses = clip.sample(np.array([0.25, 1]))
    assert poses.morphs == pytest.approx(np.array([[0.4, 0, 0], [0.8, 0.3, 0]]), abs=1e-6)
    eye = Rotation.from_quat(poses.rotations[1, avatar.joint_index("leftEye")].copy())
    assert eye.as_euler("zxy", degrees=True) == pytest.approx([0, -20 / 8, 30 / 4], abs=0.2)
    raised = clip.retargeter.poses(source.clips[0].sample(np.ones(1)))
    hand = avatar.joint_positions(raised)[0, avatar.joint_index("leftHand")]
    assert hand == pytest.approx([0.2, 1.9, 0] if with_body else [0.75, 1.35, 0], abs=1e-3)


def test_an_avatars_face_is_written_by_name(tmp_path, avatar):
    rotations = avatar.rest.rotations.copy()
    eyes = [avatar.joint_index(name) for name in ("leftEye", "rightEye")]
    rotations[eyes] = Rotation.from_euler("y", -5, degrees=True).as_quat()
    pose = replace(avatar.rest, rotations=rotations, morphs=np.array([0.4, 0.25, 0.125]))
    written(file := tmp_path / "a.vrma", avatar, stack([avatar.rest, pose]))
    document, found = glb_json(file), channels(file)
    table = document["extensions"][EXTENSION]
    assert {k: [*v] for k, v in table["expressions"].items()} == {
        "preset": ["aa"],
        "custom": ["big grin", "m2"],
    }
    assert [found[name, "translation"][1][1, 0] for name in ("aa", "big grin", "m2")] == [
        0.5,
        0.25,
        0.125,
    ]
    assert document["nodes"][table["lookAt"]["node"]]["name"] == "lookAt"
    assert Rotation.from_quat(found["lookAt", "rotation"][1][1].copy()).as_rotvec(
        True
    ) == pytest.approx([0, -20, 0], abs=1e-2)
    assert not {"leftEye", "rightEye"} & table["humanoid"]["humanBones"].keys()


@pytest.mark.parametrize("name", ["dancer", "knight.glb", "cesium-man.glb", "more/avatar.glb"])
def test_any_humanoid_is_written_from_a_t_pose(tmp_path, name):
    take, dance = bundled_take("dancer-walk")
    character = load_character(name) if name == "dancer" else corpus_character(name)
    poses = Retargeter(take.lead.actor.character, character).poses(pick(dance, slice(0, None, 30)))
    read, played = written(file := tmp_path / "a.vrma", character, poses)
    document = glb_json(file)
    bones = document["extensions"][EXTENSION]["humanoid"]["humanBones"]
    assert body()[1]["humanBones"].keys() - bones.keys() == {"leftEye", "rightEye"}
    assert not any(node.keys() & {"rotation", "scale", "matrix"} for node in document["nodes"])
    assert [key for key in channels(file) if key[0] in bones and key[1] != "rotation"] == [
        ("hips", "translation")
    ]
    for bone, way in {
        "leftLowerArm": [1, 0, 0],
        "rightHand": [-1, 0, 0],
        "leftFoot": [0, -1, 0],
    }.items():
        offset = document["nodes"][bones[bone]["node"]]["translation"]
        assert offset / np.linalg.norm(offset) == pytest.approx(way, abs=1e-4)
    shared = {bone: joint for bone, joint in humanoid_bones(character).items() if bone in bones}
    theirs = read.joint_positions(played)[:, list(map(read.joint_index, shared))]
    assert theirs == pytest.approx(
        character.joint_positions(poses)[:, [*shared.values()]], abs=1e-3
    )
    if (test_validator.MODULES / "gltf-validator").is_dir():
        assert test_validator.errors_in(file) == {file: set()}


def test_a_vrm_0_comes_back_as_it_went(tmp_path):
    avatar, (take, dance) = corpus_character(VRM), bundled_take("dancer-walk")
    poses = Retargeter(take.lead.actor.character, avatar).poses(pick(dance, slice(0, None, 60)))
    face = face_of(avatar)
    made = face.sum([(face.get(n), w) for n, w in {"oh": 0.7, "sad": 0.4, "lookLeft": 0.3}.items()])
    poses = replace(poses, morphs=poses.morphs + made.morphs)
    read, played = written(tmp_path / "a.vrma", avatar, poses)
    assert set(read.morph_names) == {"oh", "sad", "lookLeft", "lookRight", "lookUp", "lookDown"}
    hips = read.joint_positions(played)[:, read.joint_index("hips")]
    assert hips == pytest.approx(
        avatar.joint_positions(poses)[:, avatar.humanoid["hips"]], abs=1e-5
    )
    back = Retargeter(read, avatar).poses(played)
    assert back.morphs == pytest.approx(poses.morphs, abs=1e-4)
    assert skin_gap(avatar, poses, avatar, back) < 0.01


def test_an_expression_is_known_by_its_own_morphs():
    """The brows are angry's alone. It shares the lids with blink, and the jaw with aa."""
    offsets = {"blink": [1, 1, 0, 0], "left": [1, 0, 0, 0], "right": [0, 1, 0, 0]}
    offsets |= {"aa": [0, 0, 1, 0], "angry": [0.2, 0.2, 0.5, 1]}

    def weights(morphs, **how):
        names, table = tabulated({n: np.array(row, float) for n, row in offsets.items()}, **how)
        found = expression_weights(table, frozen(np.zeros(4)), frozen(morphs))
        return {name: round(w, 6) for name, w in zip(names, found, strict=True) if w > 1e-6}

    assert weights([0.4, 0.4, 0.25, 0.5], whole=True) == {"angry": 0.5, "blink": 0.3}
    assert weights([0.1, 0.1, 0, 0.5]) == {"angry": 0.5}
    assert "angry" not in weights([0.1, 0.1, 0, 0.5], whole=True)
