"""Which joint is which bone, in every common rig and in files that are odd."""

import json
import re
import warnings
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import spatialkey as sk
from spatialkey.base.arrays import unit
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.humanoid.bones import humanoid_bones, match_of
from spatialkey.character.humanoid.retarget import Retargeter
from spatialkey.character.pose import pick, stack
from spatialkey.character.standing import sole_height
from spatialkey.cli.main import main
from spatialkey.control.ready.layout import starter_layout
from spatialkey.control.retarget_layout import retargeted
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.reader import load_project
from tests.conftest import ROOT
from tests.rigs import FAMILIES, skeleton, skinned

CASES = ROOT / "tests" / "cases" / "rigs"
MAIN = ("UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot")
LIMB_BONES = [side + part for side in ("left", "right") for part in MAIN]


def built(folder, text):
    joints, bones = skeleton(text)
    return load_character(skinned(joints).write(folder / "rig.gltf")), bones


def renamed(character, rename):
    names = tuple(map(rename, range(len(character.skeleton)), character.joint_names))
    return replace(character, skeleton=replace(character.skeleton, names=names))


def matched(character, names=None):
    return {b: (names or character.joint_names)[j] for b, j in humanoid_bones(character).items()}


def way(character, pose, start, end):
    places, bones = character.joint_positions(pose), humanoid_bones(character)
    return unit(places[..., bones[end], :] - places[..., bones[start], :])


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_matched_whatever_its_prefix(family, tmp_path):
    character, bones = built(tmp_path, FAMILIES[family])
    for prefix in ("", "rig:Take1:", "CC_Base_", "L_Armhead2 ", "footman"):
        other = renamed(character, lambda _, name, prefix=prefix: prefix + name)
        assert matched(other, character.joint_names) == bones, prefix
        assert not match_of(other).doubts


@pytest.mark.parametrize("family", [f for f in FAMILIES if f != "feet on the root"])
def test_limbs_are_found_with_no_names_and_with_any_half_of_them(family, tmp_path):
    character, bones = built(tmp_path, FAMILIES[family])
    places = dict(
        zip(character.joint_names, character.joint_positions(character.rest), strict=True)
    )
    words = [
        re.sub(r"(?i)[\d._左右]|left|right|\b[lr]|[lr]\b", "", n) for n in character.joint_names
    ]
    dice = np.random.default_rng(0)
    for share in (0, 0.2, 0.5, 0.5, 0.8):
        known = {word for word in sorted(set(words)) if dice.random() < share}
        other = renamed(character, lambda j, n, known=known: n if words[j] in known else f"n{j}")
        found = matched(other, character.joint_names)
        # A helper at the very place of a bone is as good, and so is a `hand` past an unnamed wrist.
        for bone in [*LIMB_BONES, *(b for b in bones if "Distal" in b and not share)]:
            near = 0.1 if share and found[bone].startswith(("Hand", "shoulder01")) else 1e-6
            assert places[found[bone]] == pytest.approx(places[bones[bone]], abs=near), (
                share,
                bone,
            )


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_takes_the_dancers_poses(family, tmp_path):
    character, layout = built(tmp_path, FAMILIES[family])[0], load_project("dancer").layout
    poses = stack([target.pose for target in layout.space().targets])
    theirs = Retargeter(layout.character, character).poses(poses)
    for start, end in zip(LIMB_BONES, LIMB_BONES[1:], strict=False):  # noqa: RUF007
        if not start.endswith(("Hand", "Foot")):
            wanted = way(layout.character, poses, start, end)
            assert way(character, theirs, start, end) == pytest.approx(wanted, abs=1e-3)
    still = layout.with_space(layout.space().with_targets(layout.space().targets[:1]))
    rest = retargeted(still, Retargeter(layout.character, character)).space().targets[0].pose
    assert character.bounds(rest)[0, 1] == pytest.approx(character.floor, abs=0.01)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("prefixed.gltf", "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase"),
        ("twist-chain.gltf", "左肩 左腕 左ひじ 左手首 左足 左ひざ 左足首 左つま先"),
        ("half-named.bvh", "shoulder up_arm low_arm hand up_leg low_leg foot toes"),
        ("ankle-and-foot.bvh", "collar shoulder elbow wrist hip knee ankle foot"),
    ],
)
def test_the_limbs_of_odd_files_are_matched_and_posed_by_the_same_joints(name, expected):
    character = load_character(CASES / name)
    found, bones = matched(character), humanoid_bones(character)
    for part, word in zip(("Shoulder", *MAIN, "Toes"), expected.split(), strict=True):
        assert found["left" + part].endswith(word)
    assert bones["head"] == bones["neck"] + 1 == anatomy_of(character).spine[-1]
    left = {limb.kind: limb.joints for limb in anatomy_of(character).limbs if limb.side > 0}
    assert left["arm"] + left["leg"] == tuple(bones["left" + part] for part in MAIN)


def test_bones_that_are_named_for_their_far_ends_are_matched_by_their_near_ones(tmp_path):
    text = """
    - SpineBase@hips* SpineMid@hips SpineShoulder@chest Neck@neck Head@head
    SpineBase Hip{Side}@hips Knee{Side}@UpperLeg* Ankle{Side}@LowerLeg* Foot{Side}@Foot*
    SpineShoulder Shoulder{Side}@neck Elbow{Side}@UpperArm* Wrist{Side}@LowerArm* Hand{Side}@Hand*
    """
    character, bones = built(tmp_path, text)
    assert bones.items() <= matched(character).items()


def test_a_long_skirt_is_no_pair_of_legs(tmp_path):
    skirt = "Hips {Side}Skirt1@UpperLeg {Side}Skirt2@LowerLeg {Side}Skirt3@Foot"
    character, _ = built(tmp_path, f"{FAMILIES['mixamo']}\n{skirt}")
    assert sorted(limb.kind for limb in anatomy_of(character).limbs) == ["arm", "arm", "leg", "leg"]


def test_a_shoulder_over_an_arm_of_unknown_name_is_told_by_its_shape(tmp_path):
    character, bones = built(tmp_path, FAMILIES["mixamo"].replace("{Side}Arm", "{Side}Brazo"))
    assert matched(character) == bones


def test_plain_names_outweigh_odd_proportions(tmp_path):
    joints, bones = skeleton(FAMILIES["mixamo"])
    for name in ("LeftArm", "RightArm"):
        joints[name][1][0] *= 2.1
    character = load_character(skinned(joints).write(tmp_path / "pauldrons.gltf"))
    assert matched(character) == bones
    assert "very uneven" in match_of(character).doubts["leftLowerArm"]


def test_shins_stay_upright_when_the_foot_is_the_toes():
    source, dancer = load_character(CASES / "ankle-and-foot.bvh"), load_character("dancer")
    poses = Retargeter(source, dancer).poses(source.clips[0].sample([0, 1]))
    shins = way(dancer, poses, "leftLowerLeg", "leftFoot")
    assert shins == pytest.approx(np.array([[0, -1, 0]] * 2), abs=1e-6)


def test_an_arm_may_end_at_the_forearm():
    stumps, layout = load_character(CASES / "no-hands.gltf"), load_project("dancer").layout
    poses = stack([target.pose for target in layout.space().targets])
    world = stumps.skeleton.world(Retargeter(layout.character, stumps).poses(poses))
    wanted = way(layout.character, poses, "leftLowerArm", "leftHand")
    assert world[:, stumps.joint_index("LeftForeArm"), :3, 0] == pytest.approx(wanted, abs=1e-3)


def test_a_file_that_was_saved_posed_is_retargeted_from_its_bind_pose(tmp_path):
    source = load_character(CASES / "stand.bvh")
    leaning = json.loads((CASES / "saved-posed.gltf").read_text())
    leaning["nodes"][0]["rotation"] = Rotation.from_euler("xz", [9, 7], True).as_quat().tolist()
    (tmp_path / "leaning.gltf").write_text(json.dumps(leaning))
    for file in (CASES / "saved-posed.gltf", tmp_path / "leaning.gltf"):
        posed = load_character(file)
        pose = Retargeter(source, posed).poses(source.clips[0].sample([0]))
        turns = Rotation.from_matrix(posed.skeleton.world(pose)[0, :, :3, :3])
        assert turns.magnitude().max() < 1e-5
        assert posed.rest.rotations[posed.joint_index("Head"), 1] > 0.3  # Layouts build on this.


@pytest.mark.parametrize("declared", [True, False])
def test_a_motion_that_keys_one_bone_moves_that_bone(declared, tmp_path):
    text = (CASES / "one-bone-vrma.gltf").read_text()
    (file := tmp_path / "wave.vrma").write_text(text if declared else text.replace("VRMC", "X"))
    source, dancer = load_character(file), load_character("dancer")
    motion = source.clips[0].sample([0, 1])
    wanted = way(source, motion, "leftUpperArm", "leftLowerArm")
    poses = Retargeter(source, dancer).poses(motion)
    assert wanted[0] @ wanted[1] < 0.9
    assert way(dancer, poses, "leftUpperArm", "leftLowerArm") == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("name", ["camera.gltf", "face-only.gltf"])
def test_the_height_is_the_skeletons(name, capsys):
    assert main(["info", str(CASES / name)]) == 0
    assert ": 1.74 m tall" in (printed := capsys.readouterr().out)
    assert "unit scale 1," in printed
    source, dancer = load_character(CASES / name), load_character("dancer")
    pose = pick(Retargeter(source, dancer).poses(source.clips[0].sample([0])), 0)
    assert sole_height(dancer, pose) == pytest.approx(0, abs=0.04)


def test_a_root_that_stays_behind_is_no_part_of_the_body(tmp_path):
    walker = load_character(CASES / "still-root.bvh")
    assert anatomy_of(walker).flesh[0] == 0
    for target in starter_layout(walker).space().targets:
        assert np.abs(walker.joint_positions(target.pose)[:2, ::2]).max() < 0.2
    assert main(["new", str(CASES / "still-root.bvh"), "-o", str(tmp_path / "l.json")]) == 0
    x, y, z = load_project(tmp_path / "l.json").layout.space().home
    (tmp_path / "p.csv").write_text(f"time,x,y,z\n0,{x},{y},{z}\n1,{x},{y},{z}\n")
    poses = sk.perform(
        sk.load_layout(tmp_path / "l.json"), tmp_path / "p.csv", fps=1, physics="supported"
    )
    assert sole_height(walker, poses[-1]) == pytest.approx(0, abs=0.02)


def test_a_doubtful_match_warns_until_it_is_corrected(tmp_path, capsys):
    """A second pair of arms, just under the first."""
    joints, _ = skeleton(FAMILIES["mocopi"])
    for name, (parent, place, skin) in list(joints.items()):
        if name.endswith(("shoulder", "arm", "hand")):
            above = parent if "torso" in parent else parent + "2"
            joints[name + "2"] = (above, place - [0, 0.15, 0], skin)
    file = str(skinned(joints).write(tmp_path / "four.gltf"))
    words = ["retarget", str(CASES / "stand.bvh"), file, "-o", str(tmp_path / "out.glb")]
    assert main(words) == 0
    assert "look as much like a limb; if that is wrong, correct it with --match" in (
        capsys.readouterr().err
    )
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert main([*words, "--match", "leftUpperArm=l_up_arm"]) == 0
    assert not capsys.readouterr().err


def test_sides_that_are_named_the_wrong_way_round_are_doubted(tmp_path):
    character, _ = built(tmp_path, FAMILIES["mocopi"])
    swap = {"l_": "r_", "r_": "l_"}
    swapped = renamed(character, lambda _, name: swap.get(name[:2], name[:2]) + name[2:])
    assert "its left is named right" in match_of(swapped).doubts["leftUpperLeg"]


def test_a_refusal_says_how_to_correct_it(tmp_path, capsys):
    assert main(["retarget", "dancer", "lamp", "-o", str(tmp_path / "l.json")]) == 2
    assert "name its joints with --match BONE=JOINT" in capsys.readouterr().err


def test_a_finger_that_hangs_from_the_forearm_is_no_hand(tmp_path):
    body = (
        FAMILIES["mixamo"].replace(" {Side}Hand@Hand*", "").replace("{Side}Hand ", "{Side}ForeArm ")
    )
    character, bones = built(tmp_path, body)
    found = matched(character)
    assert [found.get(bone) for bone in LIMB_BONES] == [bones.get(bone) for bone in LIMB_BONES]
    assert "leftHand" not in found
