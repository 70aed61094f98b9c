"""Speech, expression and gaze from a face's names or bones; spaces that add; and life."""

import json
from dataclasses import replace

import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket

from spatialkey.base.errors import SpatialkeyError
from spatialkey.control.ready.layout import starter_layout
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.layout.writer import save_layout
from spatialkey.formats.path_file import read_path
from spatialkey.motion.layers.cursor import CursorLayer, alone
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import LIFE, PhysicsSettings
from spatialkey.stage.playback import run_up_to
from spatialkey.stage.project import Project
from spatialkey.tracking.streams.vmc import VmcEncoder
from tests.playing import poses_of, solo
from tests.ready.avatar import ARKIT, VISEMES, at, avatar, pointing, sided

VOWELS = ("aa", "ih", "ou", "ee", "oh")
# For each maker: its shapes, and one that each target must use most.
MAKERS = {
    "Oculus": (
        VISEMES,
        dict(
            zip(VOWELS, ("viseme_aa", "viseme_I", "viseme_U", "viseme_E", "viseme_O"), strict=True)
        )
        | {"pp": "viseme_PP"},
    ),
    "ARKit": (
        ARKIT,
        {
            "aa": "jawOpen",
            "ou": "mouthPucker",
            "oh": "mouthFunnel",
            "happy": "mouthSmileLeft",
            "sad": "browInnerUp",
            "angry": "browDownLeft",
        },
    ),
    "ARKit, with _L": (
        [n.replace("Left", "_L").replace("Right", "_R") for n in ARKIT],
        {"happy": "mouthSmile_R", "closed": "eyeBlink_L"},
    ),
    "VRoid": (
        [
            f"Face.M_F00_000_00_Fcl_{n}"
            for n in (
                "MTH_A",
                "MTH_I",
                "MTH_U",
                "MTH_E",
                "MTH_O",
                "ALL_Joy",
                "ALL_Sorrow",
                "EYE_Close",
            )
        ],
        {
            "aa": "Face.M_F00_000_00_Fcl_MTH_A",
            "sad": "Face.M_F00_000_00_Fcl_ALL_Sorrow",
            "closed": "Face.M_F00_000_00_Fcl_EYE_Close",
        },
    ),
    "MMD": (
        list("あいうえお") + ["まばたき", "笑い", "にやり", "困る", "怒り"],
        {"ou": "う", "happy": "笑い", "sad": "困る", "angry": "怒り", "closed": "まばたき"},
    ),
    "Character Creator": (
        [
            "V_Open",
            "V_Explosive",
            "V_Wide",
            "V_Tight_O",
            "Eye_Blink_L",
            "Eye_Blink_R",
            "Mouth_Smile_L",
            "Mouth_Smile_R",
            "Brow_Drop_L",
            "Brow_Drop_R",
        ],
        {
            "aa": "V_Open",
            "pp": "V_Explosive",
            "ih": "V_Wide",
            "ou": "V_Tight_O",
            "happy": "Mouth_Smile_L",
            "angry": "Brow_Drop_R",
        },
    ),
    "VRChat": (
        [f"vrc.v_{n}" for n in ("aa", "e", "ih", "oh", "ou", "pp")],
        {"ee": "vrc.v_e", "pp": "vrc.v_pp"},
    ),
    "a mesh's own name first": ([f"Head_{n}" for n in "AIUEO"], {"oh": "Head_O"}),
}


def weights(layout, pose):
    return {
        n: w for n, w in zip(layout.character.morph_names, pose.morphs.round(6), strict=True) if w
    }


def still(place):
    return Curve(np.array([0.0, 1.0]), np.array([place, place]))


@pytest.fixture(scope="module")
def layout(tmp_path_factory):
    return starter_layout(avatar(tmp_path_factory.mktemp("avatar"), VISEMES + ARKIT, meshes=3))


@pytest.mark.parametrize("maker", MAKERS)
def test_each_makers_shapes_are_understood(maker, tmp_path):
    shapes, expected = MAKERS[maker]
    layout = starter_layout(avatar(tmp_path, shapes))
    spaces = {name: space.name for space in layout.spaces if space.additive for name in space.names}
    assert set(VOWELS) <= spaces.keys()
    for target, shape in expected.items():
        found = weights(layout, at(layout, **{spaces[target]: target}))
        assert found[shape] == max(found.values())


def test_the_spaces_and_their_order(layout):
    assert layout.space_names == ("body", "speech", "expression", "gaze", "left hand", "right hand")
    assert len(layout.space("speech").targets) == len(VISEMES)
    assert not weights(layout, layout.pose({}))
    assert starter_layout(layout.character, 4).space_names == layout.space_names


def test_speech_leaves_the_brows_alone_and_expressions_are_whole(layout):
    for name in layout.space("speech").names[1:]:
        assert all(shape.startswith("viseme") for shape in weights(layout, at(layout, speech=name)))
    for name in ("happy", "sad", "angry", "surprised"):
        found = weights(layout, at(layout, expression=name))
        assert {shape[:4] for shape in found} & {"brow"} and {shape[:4] for shape in found} & {
            "mout"
        }
        assert all(
            found[shape.replace("Left", "Right")] == weight for shape, weight in found.items()
        )


def test_two_spaces_add_to_one_shape_and_stop_at_one(tmp_path):
    layout = starter_layout(avatar(tmp_path, ARKIT))
    speech, expression = at(layout, speech="aa"), at(layout, expression="surprised")
    assert (speech.morphs * expression.morphs).any()
    both = at(layout, speech="aa", expression="surprised")
    assert both.morphs == pytest.approx(speech.morphs + expression.morphs)
    twice = layout.with_space(replace(layout.space("expression"), name="again"))
    doubled = at(twice, expression="happy", again="happy").morphs
    assert doubled == pytest.approx(np.minimum(2 * at(layout, expression="happy").morphs, 1))


def test_a_layer_replaces_only_what_its_own_space_adds(tmp_path):
    layout = starter_layout(avatar(tmp_path, ARKIT))
    take = solo(
        "take", layout, CursorPath({"speech": still(layout.space("speech").target("ou").position)})
    )
    passes = ("speech", "aa"), ("expression", "surprised"), ("body", "shrug")
    for space, name in passes:
        layer = CursorLayer(
            space, alone(layout, space), still(layout.space(space).target(name).position)
        )
        take = take.with_performance(take.lead.with_layer(layer))
    wanted = at(layout, **dict(passes))
    assert poses_of(take, 2).morphs[1] == pytest.approx(wanted.morphs, abs=1e-6)


def test_a_jaw_and_eye_bones_are_enough(tmp_path):
    layout = starter_layout(character := avatar(tmp_path))
    assert pointing(character, at(layout, speech="aa"), "Jaw", [0, 0, 1])[1] < -0.15
    for name, way in {"left": (1, 0), "right": (-1, 0), "up": (0, 1), "down": (0, -1)}.items():
        for eye in sided(""):
            sight = pointing(character, at(layout, gaze=name), f"{eye}Eye", [0, 0, 1])
            assert np.sign(sight[:2].round(2)) == pytest.approx(way)
        offset = layout.space("gaze").target(name).position - layout.space("gaze").home
        assert np.sign(offset[:2]) == pytest.approx(way)


def test_a_vrm_says_what_its_expressions_are_and_how_far_its_eyes_go(tmp_path):
    def group(name, preset, index):
        return {
            "name": name,
            "presetName": preset,
            "binds": [{"mesh": 1, "index": index, "weight": 80}],
        }

    eyes = {
        "lookAtHorizontalOuter": {"xRange": 90, "yRange": 12},
        "lookAtHorizontalInner": {"xRange": 90, "yRange": 7},
    }
    groups = [group("one", "a", 0), group("two", "joy", 1)]
    vrm = {"blendShapeMaster": {"blendShapeGroups": groups}, "firstPerson": eyes}
    layout = starter_layout(character := avatar(tmp_path, ["m0", "m1"], extensions={"VRM": vrm}))
    assert weights(layout, at(layout, speech="aa", expression="happy")) == {"m0": 0.8, "m1": 0.8}
    sights = [
        pointing(character, at(layout, gaze="left"), f"{side}Eye", [0, 0, 1]) for side in sided("")
    ]
    assert np.degrees(np.arcsin(sights))[:, 0] == pytest.approx([12, 7], abs=1e-3)


def test_face_means_expression(layout, tmp_path):
    (path := tmp_path / "path.csv").write_text("time,space,x,y\n0,face,1,2\n")
    assert list(read_path(path, layout.space_names).cursors) == ["expression"]
    assert layout.space("face").name == "expression"


def test_namesakes_are_stored_and_sent_once_and_their_own_names_still_work(layout, tmp_path):
    save_layout(path := tmp_path / "layout.json", Project.of(layout))
    stored = json.loads(path.read_text())
    speech = stored["spaces"][1]["targets"]
    assert speech[3]["pose"] == {"morphs": {"viseme_aa": 1.0}}
    speech[1]["pose"] = {"morphs": {"viseme_O": 1, "viseme_O_3": 0.25, "viseme_U_2": 0.5}}
    path.write_text(json.dumps(stored))
    project = load_project(path)
    save_layout(path, project)
    for each in (project.layout, load_project(path).layout):
        assert weights(each, at(each, speech="aa")).keys() == {
            "viseme_aa",
            "viseme_aa_2",
            "viseme_aa_3",
        }
        found = weights(each, at(each, speech=speech[1]["name"]))
        assert found == {"viseme_O": 1, "viseme_O_2": 1, "viseme_O_3": 0.25, "viseme_U_2": 0.5}
    datagrams = VmcEncoder(layout.character).datagrams(layout.pose({}), 0)
    sent = [m.message for data in datagrams for m in OscPacket(bytes(data)).messages]
    names = [message.params[0] for message in sent if message.address == "/VMC/Ext/Blend/Val"]
    assert [name for name in names if name.startswith("jawOpen")] == ["jawOpen"]


def test_only_additive_spaces_may_share(layout):
    with pytest.raises(SpatialkeyError, match="both claim joint"):
        layout.with_space(replace(layout.space("left hand"), name="other"))


def living(layout, seconds, **settings):
    path = CursorPath(
        {"body": Curve(np.array([0.0, seconds]), np.array([layout.space().home] * 2))}
    )
    return solo("take", layout, path, PhysicsSettings(**settings))


def test_it_blinks_glances_and_breathes_as_people_do(layout):
    character, poses = layout.character, poses_of(living(layout, 30, life=LIFE), 30)
    lids = poses.morphs[:, character.morph_index("eyeBlinkLeft")]
    blinks = np.count_nonzero(np.diff((lids > 0.5).astype(int)) > 0)
    assert 10 <= 2 * blinks <= 25  # A minute.
    assert 0.1 < (lids > 0.5).sum() / 30 / blinks < 0.3 and lids.max() > 0.99
    world = character.skeleton.world(poses)
    eye, head = (world[:, character.joint_index(name), :3, :3] for name in ("LeftEye", "Head"))
    turns = np.linalg.norm(np.diff(head.mT @ eye, axis=0), axis=(1, 2))
    assert 0.8 < (turns < 1e-9).mean() < 0.97
    shoulder = world[:, character.joint_index("LeftArm"), 1, 3]
    assert 0.002 < np.ptp(shoulder) < 0.02
    assert 10 <= 2 * np.abs(np.fft.rfft(shoulder - shoulder.mean())).argmax() <= 20


def test_life_is_seeded_saved_and_the_same_however_a_moment_is_reached(layout, tmp_path):
    take = living(layout, 4, life=LIFE, seed=7)
    poses = poses_of(take, 30)
    save_layout(path := tmp_path / "layout.json", replace(Project.of(layout), takes=(take,)))
    assert np.array_equal(poses_of(load_project(path).takes[0], 30).rotations, poses.rotations)
    assert not np.allclose(poses_of(living(layout, 4, life=LIFE, seed=8), 30).morphs, poses.morphs)
    (pose,) = run_up_to(take, 360).stage.poses().values()
    assert pose.rotations == pytest.approx(poses.rotations[90], abs=1e-9)
