"""The streams out, decoded by python-osc and posed by SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket
from scipy.spatial.transform import Rotation

from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.tracking.network import Address
from spatialkey.tracking.streams.output import StreamOutput
from spatialkey.tracking.streams.settings import Streams
from spatialkey.tracking.streams.vmc import VmcEncoder
from tests.conftest import corpus_character
from tests.tracking.helpers import Rig, bound_socket, project

LIMB = ["Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"]
RIGS = {
    "vrm": ("Hips Spine Chest Neck Head", "J_Bip_{S}_{}", " ".join(LIMB[:-1]) + " ToeBase"),
    "mixamo": (
        "mixamorig:Hips mixamorig:Spine mixamorig:Spine1 mixamorig:Neck mixamorig:Head",
        "mixamorig:{Side}{}",
        "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase",
    ),
    "cmu": (
        "root lowerback thorax lowerneck head",
        "{s}{}",
        "clavicle humerus radius wrist femur tibia foot toes",
    ),
    "rigify": (
        "DEF-spine DEF-spine.001 DEF-spine.003 DEF-spine.004 DEF-spine.006",
        "DEF-{}.{S}",
        "shoulder upper_arm forearm hand thigh shin foot toe",
    ),
    "unreal": (
        "pelvis spine_01 spine_02 neck_01 head",
        "{}_{s}",
        "clavicle upperarm lowerarm hand thigh calf foot ball",
    ),
}


def decoded(datagrams):
    return [timed.message for data in datagrams for timed in OscPacket(bytes(data)).messages]


def sent(character, pose, address):
    messages = decoded(VmcEncoder(character).datagrams(pose, 0, on_root=False))
    return {m.params[0]: m.params[1:] for m in messages if m.address == f"/VMC/Ext/{address}"}


@pytest.mark.parametrize("rig", RIGS)
def test_each_rigs_names_find_the_same_bones(rig):
    dancer, (trunk, pattern, limb) = project("dancer").layout.character, RIGS[rig]
    names = dict(zip(("hips", "spine", "chest", "neck", "head"), trunk.split(), strict=True))
    expected = {bone: dancer.joint_index(bone) for bone in names}
    for side in ("left", "right"):
        for part, word in zip(LIMB, limb.split(), strict=True):
            ours = side + "".join(f"_{c.lower()}" if c.isupper() else c for c in part)
            names[ours] = pattern.format(word, S=side[0].upper(), s=side[0], Side=side.title())
            expected[side + part] = dancer.joint_index(ours)
    skeleton = replace(dancer.skeleton, names=tuple(names.get(n, n) for n in dancer.joint_names))
    bones = humanoid_bones(replace(dancer, skeleton=skeleton))
    assert {bone: joint for bone, joint in bones.items() if bone in expected} == expected
    assert bones.keys() == expected.keys()


@pytest.mark.parametrize(
    "name", ["dancer", "knight.glb", "cesium-man.glb", "jumping.bvh", "dance.bvh"]
)
def test_a_normalised_avatar_points_its_limbs_as_the_character_does(name):
    character = project(name).layout.character if name == "dancer" else corpus_character(name)
    pose = (
        project(name).layout.space().target("kick").pose
        if name == "dancer"
        else character.sample(0.4)
    )
    bones, joints = sent(character, pose, "Bone/Pos"), humanoid_bones(character)
    places, turns, order = {None: np.zeros(3)}, {None: Rotation.identity()}, []
    for bone, joint in joints.items():
        parent = next(
            (b for b in order[::-1] if character.skeleton.subtree[joints[b], joint]), None
        )
        unity = bone.replace("ThumbProximal", "ThumbIntermediate").replace("Metacarpal", "Proximal")
        values = bones[unity[0].upper() + unity[1:]]
        places[bone] = places[parent] + turns[parent].apply(values[:3])
        turns[bone] = turns[parent] * Rotation.from_quat(values[3:])
        order.append(bone)
    ours, theirs = (
        character.joint_positions(pose)[list(joints.values())],
        [places[b] for b in joints],
    )
    if name == "dancer":
        np.testing.assert_allclose(theirs, ours * [-1, 1, 1], atol=1e-5)
    np.testing.assert_allclose(np.array(theirs)[:, 1], ours[:, 1], atol=1e-4)
    for start, end, in_t_pose in (
        ("leftUpperArm", "leftLowerArm", [-1, 0, 0]),  # Unity's +X is the avatar's right.
        ("rightLowerArm", "rightHand", [1, 0, 0]),
        ("leftLowerLeg", "leftFoot", [0, -1, 0]),
    ):
        along = places[end] - places[start]
        assert turns[start].apply(in_t_pose) @ along > 0.999 * np.linalg.norm(along)


def test_a_declared_humanoid_is_sent_in_its_own_rotations():
    layout = project("dancer").layout
    character = replace(layout.character, humanoid=humanoid_bones(layout.character))
    pose = layout.space().target("kick").pose
    x, y, z, w = pose.rotations[character.joint_index("left_lower_arm")]
    turn = sent(character, pose, "Bone/Pos")["LeftLowerArm"][3:]
    assert abs(np.dot(turn, [x, -y, -z, w])) == pytest.approx(1, abs=1e-6)


def test_a_frame_has_strict_types_small_datagrams_and_apply_last():
    face = project("face").layout.character
    morphs = np.zeros(len(face.morph_names))
    morphs[[face.morph_index("aa"), face.morph_index("l")]] = 0.5, 1e40
    pose = replace(face.rest, morphs=morphs)
    datagrams = VmcEncoder(face).datagrams(pose, np.float32(2))
    assert max(map(len, datagrams)) <= 1200
    messages = decoded(datagrams)
    tags = {m.address[9:]: "".join(type(p).__name__[0] for p in m.params) for m in messages}
    assert tags == {
        **{"OK": "i", "T": "f", "Root/Pos": "sfffffff", "Bone/Pos": "sfffffff"},
        **{"Blend/Val": "sf", "Blend/Apply": ""},
    }
    assert messages[-1].address == "/VMC/Ext/Blend/Apply"
    values = sent(face, pose, "Blend/Val")
    assert (values["aa"], values["A"], values["O"]) == ([0.5], [0.5], [0.0])


def test_cursors_and_weights_go_out_as_osc():
    with bound_socket() as receiver:
        rig, streams = Rig("dancer"), Streams(osc=(Address(*receiver.getsockname()),))
        output = StreamOutput(streams, rig.project.lead.character)
        output.send(rig.step(), rig.lead)
        values = {m.address: m.params for m in decoded([receiver.recv(65535)])}
        output.close()
    assert values["/spatialkey/space/body/cursor"] == pytest.approx(
        project("dancer").layout.space().home
    )
    assert values["/spatialkey/space/body/weight/rest"] == pytest.approx([1])
    assert values["/spatialkey/space/body/weight/kick"] == pytest.approx([0], abs=1e-6)
