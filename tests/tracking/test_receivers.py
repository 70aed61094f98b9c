"""VMC as receivers take it. The one here poses a VRM's own nodes, as those made with Unity do."""

import json
import select
import struct
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.face.movements import face_of
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.character.skeleton import moved
from spatialkey.cli.main import main
from spatialkey.formats.character_file import load_character
from spatialkey.live.avatar import with_avatar
from spatialkey.tracking.network import Address
from spatialkey.tracking.streams.avatar import avatar_of
from spatialkey.tracking.streams.output import StreamOutput
from spatialkey.tracking.streams.settings import Streams
from spatialkey.tracking.streams.vmc import VmcEncoder
from tests.conftest import ROOT, VRM, corpus_character, corpus_file
from tests.test_vrm_rules import face
from tests.tracking.helpers import Rig, bound_socket, project
from tests.tracking.test_vmc import decoded

CASES = ROOT / "tests" / "cases" / "avatars"


def values(datagrams, address):
    rows = [m.params for m in decoded(datagrams) if m.address == f"/VMC/Ext/{address}"]
    assert len({row[0] for row in rows}) == len(rows)
    return {row[0]: np.squeeze(row[1:]) for row in rows}


def shapes(character, morphs, avatar=None):
    pose = character.ruled(replace(character.rest, morphs=np.array(morphs, float)))
    sent = values(VmcEncoder(character, avatar).datagrams(pose, 0), "Blend/Val")
    return {name: round(float(value), 4) for name, value in sent.items() if value}


def shown(file, datagrams=(), *, positions=True):
    """Each humanoid bone's place in Unity, turned back into right-handed axes, facing +Z."""
    data = file.read_bytes()
    gltf = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    if old := gltf["extensions"].get("VRM"):
        nodes = {each["node"]: each["bone"] for each in old["humanoid"]["humanBones"]}
    else:
        table = gltf["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"]
        nodes = {each["node"]: bone for bone, each in table.items()}
    flip = np.array([1, 1, -1] if old else [-1, 1, 1])
    bones, places = values(datagrams, "Bone/Pos"), {}

    def descend(index, origin, turn):
        node, bone = gltf["nodes"][index], nodes.get(index, "")
        at = node.get("translation", np.zeros(3)) * flip
        quaternion = node.get("rotation", [0, 0, 0, 1]) * np.append(-flip, 1)
        if (given := bones.get(bone[:1].upper() + bone[1:])) is not None:
            at, quaternion = given[:3] if positions else at, given[3:]
        origin, turn = origin + turn.apply(at), turn * Rotation.from_quat(quaternion)
        places[bone] = origin * [-1, 1, 1]
        for child in node.get("children", ()):
            descend(child, origin, turn)

    root = values(datagrams, "Root/Pos").get("root", np.eye(7)[6])
    for index in gltf["scenes"][0]["nodes"]:
        descend(index, root[:3], Rotation.from_quat(root[3:]))
    return {bone: place for bone, place in places.items() if bone and "Thumb" not in bone}


def streamed(rig, **settings):
    with bound_socket() as receiver:
        streams = with_avatar(Streams(vmc=(Address(*receiver.getsockname()),), **settings))
        with closing(StreamOutput(streams, rig.project.lead.character)) as output:
            output.send(rig.step(), rig.lead)
        datagrams = [receiver.recv(2000)]
        while b"Apply" not in datagrams[-1]:
            datagrams.append(receiver.recv(2000))
    return datagrams


@pytest.mark.parametrize("name", ["twist-node.vrm", "turned-armature.vrm", VRM])
def test_a_receiver_with_the_same_file_shows_the_same_pose(name):
    file = corpus_file(name) if name == VRM else CASES / name
    character = load_character(file)
    bones, rest, encoder = humanoid_bones(character), character.rest, VmcEncoder(character)
    at_rest = shown(file, encoder.datagrams(rest, 0))
    for bone, place in shown(file).items():
        assert at_rest[bone] == pytest.approx(place, abs=1e-5)

    joints, rotations = list(bones.values()), rest.rotations.copy()
    rotations[joints] = Rotation.random(len(joints), np.random.default_rng(1)).as_quat()
    turn, shift = Rotation.from_euler("y", 0.4).as_quat(), np.array([1, -0.2, 2])
    pose = moved(character.skeleton, replace(rest, rotations=rotations), turn, shift)
    ours = character.joint_positions(pose) * ([1, 1, 1] if "turned" in name else [-1, 1, -1])
    for on_root, positions in ((True, True), (True, False), (False, True)):
        sent = encoder.datagrams(pose, 0, on_root=on_root)
        for bone, place in shown(file, sent, positions=positions).items():
            assert place == pytest.approx(ours[bones[bone]], abs=1e-4)


def test_a_vrm_0_in_a_new_layout_faces_the_audience(tmp_path):
    layout = tmp_path / "a.json"
    assert main(["new", str(CASES / "wink.vrm"), "-o", str(layout)]) == 0
    sent = streamed(Rig(str(layout)))
    assert abs(values(sent, "Bone/Pos")["Hips"][6]) > 0.99
    places = shown(CASES / "wink.vrm", sent)
    assert places["leftUpperArm"][0] > 0.1 > -0.1 > places["rightUpperArm"][0]


@pytest.mark.parametrize("name", ["twist-node.vrm", "turned-armature.vrm", VRM])
def test_another_avatar_keeps_its_build_and_travels_and_crouches_by_its_own_legs(name):
    file = corpus_file(name) if name == VRM else CASES / name
    layout, own = project("dancer").layout, shown(file)
    dancer, avatar = layout.character, with_avatar(Streams(avatar_file=file)).avatar
    crouch = layout.space().target("crouch").pose
    pose = moved(dancer.skeleton, crouch, np.array([0.0, 0, 0, 1]), np.array([0, 0, 3.0]))
    bones = humanoid_bones(dancer)
    ours, stood = (
        {bone: dancer.joint_positions(each)[joint] for bone, joint in bones.items()}
        for each in (pose, dancer.stance)
    )

    def span(places, start, end):
        return places[f"left{end}"] - places[f"left{start}"]

    scale = span(own, "UpperLeg", "Foot")[1] / span(stood, "UpperLeg", "Foot")[1]
    theirs = shown(file, VmcEncoder(dancer, avatar).datagrams(pose, 0))
    assert ours["leftUpperLeg"][1] < 0.8 * stood["leftUpperLeg"][1]
    assert theirs["leftFoot"][1] == pytest.approx(own["leftFoot"][1], abs=0.03)
    assert theirs["leftFoot"][2] == pytest.approx(ours["leftFoot"][2] * scale, abs=0.06)
    for limb in (("UpperLeg", "LowerLeg"), ("LowerArm", "Hand")):
        length = np.linalg.norm(span(theirs, *limb))
        assert length == pytest.approx(np.linalg.norm(span(own, *limb)), abs=1e-4)
        assert span(theirs, *limb) @ span(ours, *limb) > 0.98 * length * np.linalg.norm(
            span(ours, *limb)
        )


def test_a_wink_is_no_blink_and_presets_go_with_their_own_names():
    wink, named = (load_character(CASES / f"{name}.vrm") for name in ("wink", "own-names"))
    assert shapes(wink, [1, 0, 0]) == {"Blink_L": 1}
    assert shapes(wink, [1, 0.25, 0]) == {"Blink": 0.25, "Blink_L": 0.75}
    assert shapes(wink, [-0.5, 0, 1.5]) == {"A": 1}
    assert shapes(named, [1, 0.5, 0.25]) == {
        "A": 1,
        "あ": 1,
        "Blink": 0.5,
        "まばたき": 0.5,
        "Smile": 0.25,
    }


@pytest.mark.parametrize(
    ("way", "happy", "expected"),
    [
        ("blend", 0.25, {"Joy": 0.25, "Blink": 0.8}),  # A receiver makes that 0.6, as we do.
        ("block", 0.25, {"Joy": 0.25}),
        ("block", 0.005, {"Blink": 0.8}),
    ],
)
def test_the_receiver_is_left_to_override(tmp_path, way, happy, expected):
    character = load_character(face(tmp_path, {"happy": {"overrideBlink": way}}))
    assert shapes(character, [happy, 0, 0.8, 0]) == expected


def test_a_known_avatar_gets_each_shape_once_under_its_own_name():
    ours, plain = project("face").layout.character, avatar_of(load_character(CASES / "wink.vrm"))
    morphs = np.isin(ours.morph_names, ["blink_left", "aa", "cheeks"])
    assert shapes(ours, morphs, plain) == {"A": 1, "Blink_L": 1}
    perfect = replace(plain, shapes=("BlinkLeft", "Cheeks"))
    assert shapes(ours, morphs, perfect) == {"A": 1, "BlinkLeft": 1, "Cheeks": 1}


def test_vowels_and_moods_that_are_made_of_several_shapes_go_as_presets():
    character = corpus_character("more/avatar.glb")
    for movement, name in (("aa", "A"), ("ou", "U"), ("happy", "Joy"), ("blink", "Blink")):
        sent = shapes(character, 0.5 * face_of(character).get(movement).morphs)
        assert {n: value for n, value in sent.items() if not n.endswith("_h")} == {name: 0.5}


@pytest.mark.parametrize(
    ("name", "rate", "frames"), [("face", None, 60), ("dancer", None, 120), ("face", 25, 25)]
)
def test_each_receiver_gets_a_seconds_frames(name, rate, frames):
    rig, counts = Rig(name), [0, 0]
    with bound_socket() as one, bound_socket() as two:
        ports = [str(each.getsockname()[1]) for each in (one, two, one)]
        streams = Streams(rate=rate).sent_to("vmc", [", ".join(ports)])
        with closing(StreamOutput(streams, rig.project.lead.character)) as output:
            for _ in range(120):
                output.send(rig.step(), rig.lead)
                for index, receiver in enumerate((one, two)):
                    while select.select([receiver], [], [], 0)[0]:
                        counts[index] += b"Apply" in receiver.recv(2000)
    assert counts == [frames, frames]


def test_settings_are_stored_and_read_as_typed():
    streams = Streams(rate=30, actor="a", on_root=False, normalised=True, avatar_file=CASES)
    streams = streams.sent_to("vmc", ["39540", "[::1]"]).sent_to("osc", ["127.0.0.2"])
    assert Streams.from_json(json.loads(json.dumps(streams.to_json()))) == streams
    typed = Streams.from_json({"VMC": "localhost, 39540", "rate": "30"})
    assert (typed.vmc, typed.rate) == ((("127.0.0.1", 39539), ("127.0.0.1", 39540)), 30)
    for wrong, cause in (({"osc": "pc:1"}, "in numbers"), ({"rate": 0}, "1 to 120")):
        with pytest.raises(SpatialkeyError, match=cause):
            Streams.from_json(wrong)
