import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from spatialkey import SpatialkeyError
from spatialkey.base.arrays import unit
from spatialkey.character.humanoid.retarget import Retargeter, matched_bones
from spatialkey.character.pose import pick, stack
from spatialkey.character.standing import sole_height
from spatialkey.cli.main import main
from spatialkey.control.arrange.arrangements import switched
from spatialkey.document.document import Document
from spatialkey.document.edits.borrowing import Lender, borrow
from spatialkey.document.edits.posing import Posing
from spatialkey.document.opening import choose_take
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.layout.writer import save_layout
from spatialkey.motion.layers.cursor import CursorLayer, alone
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.stage.performance import Performance
from spatialkey.stage.take import Take
from tests.conftest import MOTIONS, ROOT, corpus_character, corpus_file
from tests.playing import poses_of
from tests.rigs import FAMILIES, skeleton, skinned

LIMBS = [("UpperArm", "LowerArm", "Hand"), ("UpperLeg", "LowerLeg", "Foot")]
HUMANOIDS = ["knight.glb", "cesium-man.glb", "more/avatar.glb", *MOTIONS]


def directions(character, poses):
    """(poses, 8, 3): which way the bones of the arms and legs point."""
    bones, places = matched_bones(character), character.joint_positions(poses)
    chains = [[bones[side + part] for part in limb] for side in ("left", "right") for limb in LIMBS]
    return unit(np.concatenate([np.diff(places[:, chain], axis=1) for chain in chains], axis=1))


@pytest.mark.parametrize("name", HUMANOIDS)
def test_limbs_point_the_same_way_in_both_directions(name):
    layout, other = load_project("dancer").layout, corpus_character(name)
    dancer, poses = layout.character, stack([target.pose for target in layout.space().targets])
    theirs = Retargeter(dancer, other).poses(poses)
    assert directions(other, theirs) == pytest.approx(directions(dancer, poses), abs=1e-3)
    if other.clips:
        motion = other.clips[-1].sample(np.linspace(0, other.clips[-1].duration, 9))
        ours = Retargeter(other, dancer).poses(motion)
        # A source whose bones also slide, as the knight's do, differs by that slide.
        assert directions(dancer, ours) == pytest.approx(directions(other, motion), abs=0.02)


def test_a_character_retargeted_to_itself_is_unchanged():
    layout = load_project("dancer").layout
    dancer, poses = layout.character, stack([target.pose for target in layout.space().targets])
    bones = list(matched_bones(dancer).values())
    again = Retargeter(dancer, dancer).poses(poses)
    assert dancer.joint_positions(again)[:, bones] == pytest.approx(
        dancer.joint_positions(poses)[:, bones], abs=1e-6
    )
    assert again.morphs == pytest.approx(poses.morphs)


def test_a_walk_travels_in_proportion_and_stays_on_the_floor():
    walker, dancer = corpus_character("zombie-walk.bvh"), load_character("dancer")
    walk = walker.clips[0].sample(np.linspace(1, 25, 20))
    retargeter = Retargeter(walker, dancer)
    ours = retargeter.poses(walk)
    distances = [
        np.linalg.norm(np.ptp(c.joint_positions(p)[:, 0], axis=0))
        for c, p in ((walker, walk), (dancer, ours))
    ]
    assert distances[1] / distances[0] == pytest.approx(retargeter.scale, rel=0.05)
    assert max(abs(sole_height(dancer, pick(ours, frame))) for frame in range(20)) < 0.06


@pytest.mark.parametrize("name", ["fox.glb", "robot.glb", "morphs.gltf"])
def test_what_is_no_humanoid_is_refused(name):
    with pytest.raises(SpatialkeyError, match=f"{name}: not a humanoid"):
        Retargeter(load_character("dancer"), corpus_character(name))


def test_the_command_writes_layouts_and_clips_and_takes_corrections(tmp_path, capsys):
    knight, layout = str(corpus_file("knight.glb")), str(tmp_path / "knight.json")
    assert main(["retarget", "dancer", knight, "-o", layout, "--match", "leftHand=hand.l"]) == 0
    assert "2H_Sword" in load_project(layout).lead.hidden_names("part")
    assert "left_hand -> hand.l\n" in capsys.readouterr().out
    project = load_project(layout)
    assert project.layout.space().names == load_project("dancer").layout.space().names
    crouch = project.layout.space().target("crouch").pose
    assert sole_height(project.layout.character, crouch) == pytest.approx(0, abs=1e-3)
    out = tmp_path / "jacks.glb"
    assert main(["retarget", str(corpus_file("jumping-jacks.bvh")), "dancer", "-o", str(out)]) == 0
    assert load_character(out).clips[0].name == "jumping-jacks"
    assert main(["retarget", "dancer", knight, "-o", layout, "--match", "lefthnd=hand.l"]) == 2
    assert 'did you mean "leftHand"' in capsys.readouterr().err


def test_borrowed_clips_can_be_scrubbed_and_undone():
    document, source = Document.open("dancer"), Lender.open(corpus_file("jumping.bvh"))
    borrow(document, source, Retargeter(source.character, document.character))
    posing = Posing(document)
    posing.scrub("jumping", 3.0)
    assert document.character.joint_positions(posing.pose)[0, 1] < 0.7
    document.history.undo()
    document.history.undo()
    assert not posing.clips


@pytest.mark.skipif(not shutil.which("blender"), reason="Blender is not installed")
def test_a_generated_rigify_rig_holds_together(tmp_path):
    script = (
        "import bpy; from bpy import ops; ops.preferences.addon_enable(module='rigify');"
        "ops.object.armature_basic_human_metarig_add(); meta = bpy.context.object;"
        "ops.pose.rigify_generate(); ops.object.mode_set(mode='OBJECT');"
        "bpy.data.objects.remove(meta); ops.export_scene.fbx(filepath='rig.fbx', bake_anim=False,"
        "object_types={'ARMATURE'}, use_armature_deform_only=True)"
    )
    command = ["blender", "-b", "--factory-startup", "--python-expr", script]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    rig, layout = load_character(tmp_path / "rig.fbx"), load_project("dancer").layout
    bones = matched_bones(rig)
    assert [rig.joint_names[bones[b]] for b in ("hips", "head")] == ["DEF-spine", "DEF-spine.006"]
    poses = stack([target.pose for target in layout.space().targets])
    theirs = Retargeter(layout.character, rig).poses(poses)
    assert directions(rig, theirs) == pytest.approx(directions(layout.character, poses), abs=1e-3)
    places = rig.joint_positions(theirs)
    for one, other in (("hips", "leftUpperLeg"), ("neck", "rightShoulder")):
        assert (
            np.ptp(np.linalg.norm(places[:, bones[one]] - places[:, bones[other]], axis=1)) < 1e-3
        )


def arm_and_leg_gaps(layout, other, **source):
    """Degrees between the limbs of two layouts, as they perform the same path or take."""
    ways = []
    for name in (layout, other):
        project = load_project(name)
        take = choose_take(project, source.get("path"), source.get("take"), "off")
        ways.append(directions(project.layout.character, poses_of(take, 4)))
    return np.degrees(np.arccos(np.clip(np.sum(ways[0] * ways[1], axis=-1), -1, 1)))


def giant(folder):
    joints = {
        n: (p, 1.6 * at, skin) for n, (p, at, skin) in skeleton(FAMILIES["unreal"])[0].items()
    }
    return str(skinned(joints).write(folder / "giant.gltf"))


def test_a_layouts_own_path_still_plays(tmp_path):
    out, path = str(tmp_path / "giant.json"), ROOT / "layouts" / "dancer-walk.csv"
    (short := tmp_path / "short.csv").write_text("\n".join(path.read_text().splitlines()[:45]))
    assert main(["retarget", "dancer-walk", giant(tmp_path), "-o", out]) == 0
    assert arm_and_leg_gaps("dancer-walk", out, path=short).mean() < 3
    layout = load_project(out).layout
    spreads = [np.ptp(each.space().positions) for each in (layout, switched(layout, "fitted"))]
    assert spreads[1] > 1.3 * spreads[0]


def test_takes_are_carried_to_the_fitted_places_with_their_layers_and_travel(tmp_path):
    project, source, out = load_project("dancer"), tmp_path / "a.json", str(tmp_path / "b.json")
    space, times = project.layout.space(), np.arange(3.0)
    travel = Curve(times, np.outer(times, [0, 0, 1, 0]))
    path = CursorPath({"body": Curve(times, space.positions[:3])}, travel)
    layer = CursorLayer(
        "over", alone(project.layout, "body"), Curve(times, space.positions[3:6]), 1
    )
    lagging = replace(
        project.lead, physics=PhysicsSettings(lag={"left_hand": 0.1, "ponytail_1": 0.2})
    )
    save_layout(source, project.with_take(Take("one", (Performance(lagging, path, (layer,)),))))
    assert main(["retarget", str(source), giant(tmp_path), "-o", out]) == 0
    assert arm_and_leg_gaps(source, out, take="one").mean() < 3
    carried = load_project(out).take("one").lead
    assert carried.actor.physics.lag == {"hand_l": 0.1}
    assert carried.path.travel.values[-1, 2] == pytest.approx(2 * 1.6 * 0.81 / 0.8, rel=0.02)
    assert "root" in carried.layers[0].space.joints
    assert np.ptp(carried.actor.layout.space().positions) > 1.3 * np.ptp(space.positions)
