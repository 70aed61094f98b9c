"""Faces, bodies and wands, and the layers that they leave in a take."""

import json
import struct
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spatialkey.base.arrays import unit
from spatialkey.base.errors import SpatialkeyError, SpatialkeyWarning
from spatialkey.base.step import STEP
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.character.humanoid.retarget import Retargeter
from spatialkey.control.ready.layout import starter_layout
from spatialkey.document.opening import open_project
from spatialkey.document.saving import save_project
from spatialkey.formats.character_file import load_character
from spatialkey.live.mapping.controls import Control
from spatialkey.live.mapping.model import Assignment, Goal, Mappings
from spatialkey.live.setup import Piece
from spatialkey.motion.layers.timing import Warp
from spatialkey.stage.playback import poses_at
from spatialkey.stage.project import Project
from spatialkey.stage.retarget_project import retargeted_project
from tests.conftest import ROOT
from tests.live import senders
from tests.live.senders import about, live_link, morph, turn_of, vmc_body
from tests.ready.avatar import avatar
from tests.tracking.helpers import Rig, message


def limb(character, pose, start, end):
    bones, places = humanoid_bones(character), character.joint_positions(pose)
    return unit(places[bones[end]] - places[bones[start]])


def acting(step):
    time = step * STEP
    return live_link({senders.JAW_OPEN: 0.3 + 0.3 * np.sin(9 * time), senders.YAW: 0.4 * time})


def performed(rig, steps, *packets):
    """The pose after each step. A packet may be a function of the step."""
    poses = []
    for step in range(steps):
        rig.run(STEP, *(each(step) if callable(each) else each for each in packets))
        poses.append(rig.lead.pose)
    return poses


def played(take, steps):
    return [next(iter(each.values())) for each in poses_at(take, (np.arange(steps) + 1) * STEP)]


def assert_same(ours, theirs, atol=1e-12):
    for channel in ("rotations", "translations", "morphs"):
        pair = ([getattr(pose, channel) for pose in poses] for poses in (ours, theirs))
        np.testing.assert_allclose(*pair, atol=atol, rtol=0)


@pytest.fixture(scope="module")
def recorded():
    """A rig that has recorded a face, and the poses that it showed."""
    rig = Rig("face", profile="livelink")
    performed(rig, 20, acting)
    rig.do(["command", "record"])
    poses = performed(rig, 90, acting)
    rig.do(["command", "stop"])
    return rig, poses


def test_a_phone_drives_a_face_that_has_none_of_its_shapes_and_holds_when_it_is_lost():
    rig = Rig("face", profile="livelink")
    sent = {senders.JAW_OPEN: 0.5, senders.BLINK_LEFT: 1, senders.YAW: 0.5, senders.PITCH: 0.2}
    for packet in (live_link(sent), live_link()):
        rig.run(0.8, packet)
        assert morph(rig, "aa") > 0.4
        assert (morph(rig, "blink_left"), morph(rig, "blink_right")) == pytest.approx((1, 0))
        wanted = np.cos(0.2) * np.sin(0.5), np.sin(0.2), np.cos(0.2) * np.cos(0.5)
        np.testing.assert_allclose(turn_of(rig, "head")[:, 2], wanted, atol=2e-3)
    assert rig.devices.is_lost("iPhone", rig.time)
    rig.do(["command", "panic"])
    rig.run(0.5, live_link(sent))
    assert morph(rig, "aa") == pytest.approx(0)


def test_vmc_shapes_go_by_vrm_0_names_or_their_own():
    rig = Rig("face", profile="vmc")
    rig.run(
        0.6,
        *(
            message("/VMC/Ext/Blend/Val", *p)
            for p in (("O", 0.5), ("Blink_R", 1.0), ("smirk", 0.25))
        ),
    )
    weights = [morph(rig, name) for name in ("oh", "blink_right", "smirk", "aa")]
    assert weights == pytest.approx([0.5, 1, 0.25, 0], abs=1e-3)


def test_a_vmc_body_turns_travels_and_crouches_in_proportion():
    rig = Rig("dancer", profile="vmc")
    character, hips = rig.project.lead.character, rig.project.lead.character.joint_index("hips")
    rig.run(0.6, vmc_body(LeftUpperArm=about("z", 90), RightLowerArm=about("y", -90)))
    for bones, way in (
        (("leftUpperArm", "leftHand"), (0, -1, 0)),
        (("rightUpperArm", "rightLowerArm"), (-1, 0, 0)),
        (("rightLowerArm", "rightHand"), (0, 0, 1)),
    ):
        np.testing.assert_allclose(limb(character, rig.lead.pose, *bones), way, atol=2e-3)
    assert character.bounds(rig.lead.pose)[0, 1] == pytest.approx(0, abs=0.02)
    standing, bones = character.joint_positions(rig.lead.pose), humanoid_bones(character)
    scale = (standing[bones["leftUpperLeg"], 1] - standing[bones["leftFoot"], 1]) / 0.9
    rig.run(0.4, vmc_body((0.5, 0.7, 0.25)))
    moved = character.joint_positions(rig.lead.pose)[hips] - standing[hips]
    np.testing.assert_allclose(moved, scale * np.array([-0.5, -0.3, 0.25]), atol=2e-3)


def vicon_udp(turn):
    item = struct.pack("<BH24s6d", 0, 72, b"Wand", 1, 1, 1, *turn.as_euler("XYZ"))
    return struct.pack("<IB", 1, 1) + item


@pytest.mark.parametrize(
    ("profile", "up", "packet"),
    [
        ("vicon-udp", (0, 0, 1), vicon_udp),
        (
            "vicon-osc",
            (0, 0, 1),
            lambda r: message("/vicon/seg/Wand/w", 1, 1, 1, *r.as_matrix().flat),
        ),
        ("optitrack", (0, 1, 0), lambda r: message("/rigidbody", "Wand", "quat", *r.as_quat())),
        ("vmc", (0, -1, 0), lambda r: message("/VMC/Ext/Con/Pos", "Wand", 1, 1, 1, *r.as_quat())),
    ],
)
def test_a_wand_turns_the_head_from_however_it_was_first_held(profile, up, packet):
    turns = Mappings((Assignment(Goal("rotation", "head"), Control("Wand")),))
    rig, held = (
        Rig("face", profile=profile, mappings=turns, hands={"speech": "none"}),
        Rotation.random(rng=1),
    )
    rig.run(0.1, packet(held))
    rig.run(0.6, packet(Rotation.from_rotvec(0.6 * np.array(up)) * held))
    np.testing.assert_allclose(
        turn_of(rig, "head"), Rotation.from_euler("y", 0.6).as_matrix(), atol=2e-3
    )


def test_a_take_plays_what_was_shown_and_a_file_keeps_it_to_the_bit(recorded, tmp_path):
    rig, poses = recorded
    (take,) = rig.takes
    assert [layer.name for layer in take.lead.layers] == ["face", "head"]
    assert np.ptp([pose.morphs[0] for pose in poses]) > 0.5
    assert_same(played(take, 90), poses)
    save_project(tmp_path / "a.json", replace(rig.project, takes=(take,)))
    assert_same(played(open_project(tmp_path / "a.json").takes[0], 90), played(take, 90), 0)


def test_a_layer_is_slid_and_split_like_any_other(recorded):
    (take,), poses = recorded[0].takes, recorded[1]

    def with_layers(layers):
        named = tuple(replace(layer, name=str(n)) for n, layer in enumerate(layers))
        return take.with_performance(replace(take.lead, layers=named))

    assert_same(
        played(with_layers(p for e in take.lead.layers for p in e.split(0.3)), 90), poses, 1e-6
    )
    slid = with_layers(layer.warped(Warp.slide(30 * STEP)) for layer in take.lead.layers)
    assert_same(played(slid, 120)[30:], poses, 1e-9)


def test_a_take_keeps_its_face_until_another_is_recorded_in_its_place(recorded):
    (take,), poses = recorded[0].takes, recorded[1]
    rig, other = Rig("face", profile="livelink"), live_link({senders.SMILE_LEFT: 1})
    rig.run(0.5, live_link({}))
    rig.transport.set_take(take)
    rig.transport.play()
    assert_same(performed(rig, 60, other), poses[:60])
    rig.transport.seek(0)
    rig.transport.record(count_in=False)
    shown = performed(rig, 80, lambda step: other if step < 20 else live_link({}))
    rig.transport.stop()
    assert shown[10].morphs[0] == pytest.approx(poses[10].morphs[0])
    assert shown[-1].morphs[0] == pytest.approx(0)
    assert_same(played(rig.takes[0], 60), shown[:60])


def test_damaged_values_are_named(recorded, tmp_path):
    file = tmp_path / "a.json"
    save_project(file, replace(recorded[0].project, takes=tuple(recorded[0].takes)))
    content = json.loads(file.read_text())
    layer = content["takes"][0]["layers"][0]
    layer["steps"] = layer["steps"][:-8]
    (tmp_path / "b.json").write_text(json.dumps(content))
    with pytest.raises(SpatialkeyError, match='layer "face": steps: its packed values are damaged'):
        open_project(tmp_path / "b.json")


def test_a_morph_that_is_gone_is_set_aside_until_it_is_back(tmp_path):
    file, morphs = tmp_path / "a.json", ["eyeBlinkLeft", "jawOpen"]
    project = Project.of(starter_layout(avatar(tmp_path, morphs), 2))
    rig = Rig(Piece("a", project), profile="livelink")
    rig.do(["command", "record"])
    rig.run(0.5, live_link({senders.JAW_OPEN: 0.5, senders.BLINK_LEFT: 0.25}))
    rig.do(["command", "stop"])
    save_project(file, replace(project, takes=tuple(rig.takes)))
    for names, weights in ((morphs[1:], [0.5]), (morphs[::-1], [0.5, 0.25])):
        avatar(tmp_path, names)
        with pytest.warns(SpatialkeyWarning, match="eyeBlinkLeft"):
            save_project(file, project := open_project(file))
        assert played(project.takes[0], 60)[-1].morphs == pytest.approx(weights, abs=1e-3)


def test_a_recorded_body_goes_to_another_humanoid():
    rig = Rig("dancer", profile="vmc")
    body = vmc_body(LeftUpperArm=about("z", 90), RightLowerArm=about("y", -90))
    rig.run(0.5, body)
    rig.do(["command", "record"])
    rig.run(0.1, body)
    rig.do(["command", "stop"])
    other = load_character(ROOT / "tests" / "cases" / "rigs" / "prefixed.gltf")
    retargeter = Retargeter(rig.project.lead.character, other)
    project = retargeted_project(replace(rig.project, takes=tuple(rig.takes)), retargeter, False)
    pose = played(project.takes[0], 6)[-1]
    np.testing.assert_allclose(limb(other, pose, "leftUpperArm", "leftHand"), (0, -1, 0), atol=0.01)
    np.testing.assert_allclose(
        limb(other, pose, "rightLowerArm", "rightHand"), (0, 0, 1), atol=0.01
    )
