"""A layout outlasts changes to its character's file."""

import json
import warnings

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spatialkey import SpatialkeyError
from spatialkey.character.pose import Pose
from spatialkey.control.layout import Layout
from spatialkey.control.ready.layout import starter_layout
from spatialkey.control.space import Space, Target
from spatialkey.control.variation import BullsEye, Variation
from spatialkey.document.opening import open_project
from spatialkey.document.saving import save_project
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.rig.by_name import by_neighbours
from spatialkey.motion.layers.cursor import CursorLayer, alone
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.stage.actor import Actor
from spatialkey.stage.performance import DialChange, Performance
from spatialkey.stage.project import Project
from spatialkey.stage.take import Take
from tests.conftest import ROOT
from tests.playing import poses_of
from tests.rigs import FAMILIES, skeleton, skinned

MORPHS = {"smile": 0.01, "frown": 0.02, "blink": 0.03}
FORMS = ["layout", "stage", "released"]


def body():
    return skeleton(FAMILIES["mocopi"] + "root tail_1@hips~floor tail_2@floor")[0]


def write_rig(folder, joints=None, names=(), morphs=MORPHS):
    gltf = skinned(joints or body(), lambda name: dict(names).get(name, name))
    mesh = gltf["meshes"][0]
    count = gltf["accessors"][mesh["primitives"][0]["attributes"]["POSITION"]]["count"]
    offsets = (np.outer(np.arange(count) < 6, [size, 0, 0]) for size in morphs.values())
    mesh["primitives"][0]["targets"] = [{"POSITION": gltf.data(each)} for each in offsets]
    mesh["extras"] = {"targetNames": list(morphs)}
    gltf.write(folder / "rig.gltf")
    return gltf


def saved(folder, form):
    """It names the left hand and the tail's tip in every place that can name a joint."""
    write_rig(folder)
    character, dice = load_character(folder / "rig.gltf"), np.random.default_rng(0)
    rest, names = character.rest, character.joint_names

    def pose():
        turns = Rotation.from_rotvec(dice.normal(0, 0.2, (len(names), 3))).as_quat()
        moves = rest.translations + np.outer(np.arange(len(names)) == 0, dice.normal(0, 0.1, 3))
        return Pose(turns, moves, rest.scales, dice.random(3))

    times, places, own = np.arange(3.0), np.eye(3), ("l_hand", "tail_2")
    eye = BullsEye("l_hand", np.ones(3))
    varied = Variation("v", times, places, 0, 1, 2, np.full(3, 9.0), pose(), pose(), eye)
    spaces = [tuple(Target(str(i), at, pose()) for i, at in enumerate(places)) for _ in range(2)]
    parts = Space("parts", spaces[1], own, ("frown",))
    layout = Layout(character, (Space("body", spaces[0], variations=(varied,)), parts))
    physics = PhysicsSettings(lag=dict.fromkeys(own, 0.1), parts=own, chains=own)
    actor = Actor("a", layout, physics, place=np.array([form == "stage", 0.0, 0]))
    layer = CursorLayer("over", alone(layout, "parts"), Curve(times, places))
    path, dials = CursorPath({"body": Curve(times, places)}), (DialChange(1, physics),)
    take = Take("one", (Performance(actor, path, (layer,), dials),))
    save_project(file := folder / "l.json", Project((actor,), takes=(take,)))
    if form == "released":
        as_released(file)
    return file


def as_released(file):
    content = json.loads(file.read_text())
    del content["saved_rig"]
    file.write_text(json.dumps(content))


def opened(file):
    """The project, and its one warning or ""."""
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        project = open_project(file)
    assert len(heard) <= 1
    return project, "".join(str(each.message) for each in heard)


def resaved(file, project):
    save_project(file, project)
    return json.loads(file.read_text())


def without(*gone):
    return {name: joint for name, joint in body().items() if name not in gone}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "names",
    [
        {"l_hand": "paw", "tail_2": "tuft"},
        {name: "rig:" + name.upper() for name in body()},
        {name: f"n{index}" for index, name in enumerate(body())},
    ],
    ids=["two", "prefix", "all"],
)
def test_renamed_joints_and_morphs_play_as_before(form, names, tmp_path):
    before, warning = opened(file := saved(tmp_path, form))
    assert not warning
    write_rig(tmp_path, names=names, morphs={"smile": 0.01, "sulk": 0.02, "blink": 0.03})
    after, warning = opened(file)
    assert "rig.gltf has changed: matched " in warning
    assert "kept" not in warning
    own = (names["l_hand"], names["tail_2"])
    for physics in (after.lead.physics, *after.take("one").lead.settings):
        assert physics.parts == physics.chains == tuple(physics.lag) == own
    assert after.layout.space("parts").joints == own
    assert after.layout.space().variations[0].bulls_eye.joint == own[0]
    plays = [poses_of(p.take("one").with_physics(chains=()), 2) for p in (before, after)]
    for channel in ("rotations", "translations", "morphs"):
        assert np.array_equal(*(getattr(poses, channel) for poses in plays))
    save_project(file, after)
    assert not opened(file)[1]


@pytest.mark.parametrize("form", FORMS)
def test_what_is_removed_survives_a_save_and_comes_back(form, tmp_path):
    project, _ = opened(file := saved(tmp_path, form))
    whole = resaved(tmp_path / "whole.json", project)
    write_rig(tmp_path, without("l_hand", "tail_2"), morphs={"smile": 0.01, "blink": 0.03})
    project, warning = opened(file)
    assert "kept for later" in warning
    assert all(name in warning for name in ("l_hand", "tail_2", "frown"))
    assert project.layout.space("parts").joints == project.lead.physics.chains == ()
    save_project(file, project)
    project, warning = opened(file)
    assert not warning
    save_project(file, project)
    write_rig(tmp_path)
    project, warning = opened(file)
    assert "brought back" in warning
    assert resaved(file, project) == whole


def posed_places(project, names):
    character = project.layout.character
    places = character.joint_positions(project.layout.space().poses)
    return places[:, [character.joint_index(name) for name in names]]


def test_a_spine_that_is_renumbered_round_a_new_bone_keeps_its_poses(tmp_path):
    before, _ = opened(file := saved(tmp_path, "layout"))
    joints = body()
    joints["new"] = ("torso_5", np.array([0, 1.26, 0]), True)
    joints["torso_6"] = ("new", *joints["torso_6"][1:])
    write_rig(tmp_path, joints, {"new": "torso_6", "torso_6": "torso_7", "torso_7": "torso_8"})
    after, warning = opened(file)
    assert '"torso_7" to "torso_8"' in warning
    assert 'left at rest the new "torso_6"' in warning
    ends = ("head", "l_hand")
    assert posed_places(after, ends) == pytest.approx(posed_places(before, ends), abs=1e-5)


def test_a_new_root_with_other_axes_changes_nothing_in_the_world(tmp_path):
    before, _ = opened(file := saved(tmp_path, "layout"))
    gltf, turn = write_rig(tmp_path), Rotation.from_euler("x", -90, degrees=True)
    hips = gltf["nodes"][0]
    hips["translation"] = turn.inv().apply(hips["translation"]).tolist()
    hips["rotation"] = turn.inv().as_quat().tolist()
    gltf["nodes"].append({"name": "floor", "children": [0], "rotation": turn.as_quat().tolist()})
    gltf.animate(len(gltf["nodes"]) - 1, "scale", [0], [[1, 1, 1]])
    gltf.write(tmp_path / "rig.gltf")
    after, warning = opened(file)
    assert 'followed the new place of "root"' in warning
    assert posed_places(after, body()) == pytest.approx(posed_places(before, body()), abs=1e-5)


def waving(folder, stretch=0.0, in_the_clip=None):
    """Its clip keys every translation in float32, as exporters do."""
    joints = body()
    joints["l_hand"][1][0] += stretch
    gltf = write_rig(folder, joints)
    turns = Rotation.from_euler("z", [[-80], [80]], degrees=True).as_quat()
    gltf.animate(list(joints).index("l_up_arm"), "rotation", [0, 1], turns)
    clip = gltf["animations"][0]
    for node, name in enumerate(joints):
        keyed = np.array(gltf["nodes"][node]["translation"])
        keyed[0] += (in_the_clip - stretch) if name == "l_hand" and in_the_clip is not None else 0
        clip["samplers"].append({"input": gltf.data([0]), "output": gltf.data([keyed])})
        target = {"node": node, "path": "translation"}
        clip["channels"].append({"sampler": node + 1, "target": target})
    return load_character(gltf.write(folder / "rig.gltf"))


def forearms(project):
    return np.diff(posed_places(project, ["l_low_arm", "l_hand"]), axis=1)[:, 0]


def test_a_new_layout_stores_no_rounding(tmp_path):
    project = Project.of(starter_layout(waving(tmp_path), 4))
    for target in resaved(tmp_path / "l.json", project)["spaces"][0]["targets"]:
        assert target["pose"].get("translations", {}).keys() <= {"root"}


@pytest.mark.parametrize("released", [False, True])
def test_stored_rounding_plays_exactly_and_yet_follows_a_longer_bone(released, tmp_path):
    character, file = waving(tmp_path), tmp_path / "l.json"
    targets = tuple(Target(str(t), np.array([t, 0]), character.sample(t)) for t in (0, 0.4, 1))
    save_project(file, before := Project.of(Layout(character, (Space("body", targets),))))
    assert (
        "l_hand" in json.loads(file.read_text())["spaces"][0]["targets"][0]["pose"]["translations"]
    )
    if released:
        as_released(file)
    again, warning = opened(file)
    assert not warning
    assert np.array_equal(forearms(again), forearms(before))
    waving(tmp_path, stretch=0.1)
    after, warning = opened(file)
    assert 'followed the new place of "l_hand"' in warning
    assert np.linalg.norm(forearms(after), axis=1) == pytest.approx(np.hypot(0.36, 0.01))


def test_a_bone_that_a_clip_stretches_on_purpose_stays_stretched(tmp_path):
    character, file = waving(tmp_path, in_the_clip=0.1), tmp_path / "l.json"
    targets = tuple(Target(str(t), np.array([t, 0]), character.sample(t)) for t in (0, 1))
    save_project(file, before := Project.of(Layout(character, (Space("body", targets),))))
    as_released(file)
    after, warning = opened(file)
    assert not warning
    assert np.array_equal(forearms(after), forearms(before))


@pytest.mark.parametrize("form", ["layout", "stage"])
def test_a_slip_in_a_saved_file_is_an_error_that_names_the_joint_meant(form, tmp_path):
    file = saved(tmp_path, form)
    file.write_text(file.read_text().replace('"l_low_arm":', '"l_lwo_arm":', 1))
    with pytest.raises(SpatialkeyError, match='no joint "l_lwo_arm"; did you mean "l_low_arm"'):
        open_project(file)


def test_with_no_record_a_slip_is_pointed_out_in_the_warning(tmp_path):
    file = saved(tmp_path, "released")
    file.write_text(file.read_text().replace('"l_low_arm":', '"l_lwo_arm":', 1))
    assert '"l_lwo_arm" (or is it a slip for "l_low_arm"?)' in opened(file)[1]


def test_a_rename_that_was_followed_by_hand_opens(tmp_path):
    file = saved(tmp_path, "layout")
    write_rig(tmp_path, names={"head": "skull"})
    file.write_text(file.read_text().replace('"head":', '"skull":'))
    assert not opened(file)[1]


def test_with_no_record_a_removed_bone_is_not_taken_for_its_unposed_neighbour():
    names = ["hips", "tail_2", "head", "head_end", "hand.R"]
    assert not by_neighbours([["hips", "tail_1", "head"]], names, {})
    assert not by_neighbours([["hips", "head", "hat", "hand.R"]], names, {})
    assert not by_neighbours([["hips", "head", "head_end", "hand.L"]], names, {})
    assert by_neighbours([["hips", "rump", "head"]], names, {}) == {"rump": "tail_2"}


def test_a_typed_layout_outlasts_a_rename_too(tmp_path):
    pose = {"rotations": {"head": [0, 1, 0, 0], "l_hand": [1, 0, 0, 0]}}
    space = {"name": "body", "targets": [{"name": "a", "position": [0, 0], "pose": pose}]}
    (file := tmp_path / "l.json").write_text(
        json.dumps({"character": "rig.gltf", "spaces": [space]})
    )
    write_rig(tmp_path, names={"l_hand": "LeftWrist"})
    project, warning = opened(file)
    assert 'matched "l_hand" to "LeftWrist"' in warning
    turns, character = project.layout.pose({}).rotations, project.layout.character
    assert turns[character.joint_index("LeftWrist")] == pytest.approx([1, 0, 0, 0])


def test_a_stored_record_and_what_was_set_aside_are_read():
    project, warning = opened(ROOT / "tests" / "stored" / "rig-1" / "changed-rig.json")
    assert 'matched "forearm" to "lower", "swell" to "bulge"' in warning
    space = project.layout.space()
    assert (space.joints, space.morphs) == (("upper", "lower"), ("bulge", "lean"))
    assert project.lead.physics.lag == {"lower": 0.1, "upper": 0.2}
    bent = space.target("bent")
    assert bent.pose.translations[1] == pytest.approx([0.125, 0.5, 0])
    assert bent.pose.morphs.tolist() == [0.5, 0.25]
    assert bent.pose_extra["set_aside"]["morphs"] == {"wink": 1}
