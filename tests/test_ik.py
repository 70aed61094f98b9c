"""Dragging body parts, judged by forward kinematics and by how bodies bend."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spatialkey.base.arrays import lengths, unit
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.ik.dragging import default_pins, drag, turned
from spatialkey.character.picking import Grip, grip_position
from spatialkey.character.standing import standing
from spatialkey.formats.character_file import load_character
from tests.conftest import MOTIONS, corpus_character

BIPEDS = ["dancer", "scrambled", "reflected", "knight.glb", "cesium-man.glb", *MOTIONS]
JOINTED = [*BIPEDS, "fox.glb"]
X, Y, Z = np.eye(3)


@cache
def character_named(name):
    """`scrambled` is the dancer with random joint axes, and `reflected` has a mirrored mount."""
    if "." in name:
        return corpus_character(name)
    if name not in ("scrambled", "reflected"):
        return load_character(name)
    dancer = character_named("dancer")
    skeleton, mesh = dancer.skeleton, dancer.mesh
    turns = Rotation.random(len(skeleton), random_state=0)
    frames = np.tile(np.eye(4), (len(skeleton) + 1, 1, 1))
    frames[:-1, :3, :3] = turns.as_matrix()
    mounts = frames[skeleton.parents].mT @ skeleton.mounts
    names = skeleton.names
    if name == "reflected":
        mounts[skeleton.roots] = np.diag([-1.0, 1, 1, 1]) @ mounts[skeleton.roots]
        names = tuple(n.replace("left", "R").replace("right", "L") for n in names)
    rotations = (Rotation.from_quat(dancer.rest.rotations.copy()) * turns).as_quat()
    rest = replace(dancer.rest, rotations=rotations)
    return replace(
        dancer,
        skeleton=replace(skeleton, names=names, mounts=mounts),
        mesh=replace(mesh, binds=frames[mesh.bone_joints].mT @ mesh.binds),
        rest=rest,
        stance=rest,
    )


def chain_character(folder, offsets):
    """A chain of joints with no limbs, each at an offset from the one before."""
    lines = ["HIERARCHY", "ROOT base {", "OFFSET 0 0 0", "CHANNELS 3 Xrotation Yrotation Zrotation"]
    for number, (x, y, z) in enumerate(offsets[:-1]):
        lines += [f"JOINT link{number} {{", f"OFFSET {x} {y} {z}", lines[3]]
    lines += ["End Site {", "OFFSET {} {} {}".format(*offsets[-1]), *"}" * (len(offsets) + 1)]
    lines += ["MOTION", "Frames: 1", "Frame Time: 0.1", "0 0 0 " * len(offsets)]
    (folder / "chain.bvh").write_text("\n".join(lines))
    return load_character(folder / "chain.bvh", 1.0, "y")


def middle(character, joint):
    return Grip(joint, anatomy_of(character).middles[joint])


def dragged(character, pose, grip, by, **options):
    return drag(character, pose, grip, grip_position(character, pose, grip) + by, **options)


def changed(before, after):
    differs = (before.rotations != after.rotations).any(axis=1)
    return set(np.flatnonzero(differs | (before.translations != after.translations).any(axis=1)))


def limb_length(character, limb):
    places = character.joint_positions(character.stance)[list(limb.joints)]
    return lengths(np.diff(places, axis=0)).sum()


@pytest.mark.parametrize("name", JOINTED)
def test_hands_and_feet_reach_their_goal_or_stretch_towards_it(name):
    character, rng = character_named(name), np.random.default_rng(0)
    pose, pins = standing(character), default_pins(character)
    for limb in anatomy_of(character).limbs:
        root, _, end = character.joint_positions(pose)[list(limb.joints)]
        grip, length = Grip(limb.joints[2], np.zeros(3)), limb_length(character, limb)
        for share in (0.55, 0.9, 3):
            way = unit(unit(end - root) + rng.normal(0, 0.4, 3))
            after = drag(character, pose, grip, root + way * share * length, pinned=pins)
            expected = root + way * min(share, 1) * length
            tolerance = 1e-5 if share < 1 else 0.02 * length
            assert grip_position(character, after, grip) == pytest.approx(expected, abs=tolerance)
            assert changed(pose, after) <= set(limb.joints)


@pytest.mark.parametrize("name", JOINTED)
def test_knees_point_forward_and_elbows_back(name):
    character = character_named(name)
    pose = standing(character)
    for limb in anatomy_of(character).limbs:
        root = character.joint_positions(pose)[limb.joints[0]]
        goal = root - Y * 0.6 * limb_length(character, limb)
        after = drag(character, pose, Grip(limb.joints[2], np.zeros(3)), goal)
        sticks_out = unit((character.joint_positions(after)[limb.joints[1]] - root) * [1, 0, 1])
        is_elbow = limb.kind == "arm" or "Arm" in character.joint_names[limb.joints[0]]
        assert sticks_out[2] * (-1 if is_elbow else 1) > 0.2, character.joint_names[limb.joints[1]]


def test_the_elbow_is_a_hinge_that_follows_the_law_of_cosines():
    dancer, rng = character_named("dancer"), np.random.default_rng(1)
    joints = [dancer.joint_index(f"left_{part}") for part in ("upper_arm", "lower_arm", "hand")]
    shoulder, elbow, wrist = dancer.joint_positions(dancer.rest)[joints]
    a, b = lengths(elbow - shoulder), lengths(wrist - elbow)
    for distance in np.linspace(0.3, 0.99, 8) * (a + b):
        goal = shoulder + unit(rng.normal(size=3)) * distance
        after = drag(dancer, dancer.rest, Grip(joints[2], np.zeros(3)), goal)
        angle = np.arccos((distance**2 - a * a - b * b) / (2 * a * b))
        bend = Rotation.from_quat(after.rotations[joints[1]].copy()).as_rotvec()
        assert bend == pytest.approx(-Y * angle, abs=1e-6)


@pytest.mark.parametrize("name", [*JOINTED, "robot.glb"])
@pytest.mark.thorough(every=4)
def test_every_part_starts_still_and_moves_without_jumps(name):
    """A jump is a step that does not shrink when the pointer's step is halved again and again."""
    character, rng = character_named(name), np.random.default_rng(2)
    anatomy, pose, pins = anatomy_of(character), standing(character), default_pins(character)
    parts = [j for limb in anatomy.limbs if limb.side > 0 for j in limb.joints]
    for joint in [anatomy.pelvis, anatomy.spine[-1], *(t[-1] for t in anatomy.tails), *parts]:
        grip, way = middle(character, joint), unit(rng.normal(size=3)) * 0.6 * character.size
        assert dragged(character, pose, grip, np.zeros(3)) is pose

        def frames(share, grip=grip, way=way):
            after = dragged(character, pose, grip, way * share, pinned=pins)
            return character.skeleton.world(after)

        assert frames(1e-9) == pytest.approx(frames(0), abs=1e-3)
        low, high = 0.0, 1.0
        for _ in range(8):
            shares = np.linspace(low, high, 7)
            steps = np.abs(np.diff([*map(frames, shares)], axis=0)).max(axis=(1, 2, 3))
            low, high = shares[steps.argmax() :][:2]
        assert steps.max() < 0.01, character.joint_names[joint]


@pytest.mark.parametrize("name", JOINTED)
def test_pins_hold_whatever_the_body_does(name):
    character, rng = character_named(name), np.random.default_rng(3)
    anatomy, pose = anatomy_of(character), standing(character)
    before = character.skeleton.world(pose)
    for pins in (sorted(default_pins(character)), [limb.joints[2] for limb in anatomy.limbs]):
        for joint in (anatomy.pelvis, anatomy.spine[-1], *anatomy.limbs[0].joints[:2]):
            for by in rng.normal(size=(6, 3)) * np.geomspace(0.02, 2, 6)[:, None]:
                moved = dragged(character, pose, middle(character, joint), by, pinned=pins)
                assert character.skeleton.world(moved)[pins] == pytest.approx(
                    before[pins], abs=5e-4
                )


def test_a_knee_locked_backwards_comes_forward_without_the_foot_slipping():
    dancer = character_named("dancer")
    knee, foot, hips = map(dancer.joint_index, ("left_lower_leg", "left_foot", "hips"))
    pose = turned(dancer, dancer.rest, knee, np.radians(-15) * X)
    before = dancer.joint_positions(pose)
    for drop in np.geomspace(1e-4, 0.2, 40):
        moved = dragged(dancer, pose, middle(dancer, hips), -drop * Y, pinned=[foot])
        assert dancer.joint_positions(moved)[foot] == pytest.approx(before[foot], abs=5e-4)
    assert dancer.joint_positions(moved)[knee, 2] > before[foot, 2] + 0.1
    assert np.array_equal(moved.translations[foot], pose.translations[foot])


@pytest.mark.parametrize("name", BIPEDS)
def test_lowering_the_hips_is_a_squat_and_raising_them_stops(name):
    character = character_named(name)
    anatomy, pose, pins = anatomy_of(character), standing(character), default_pins(character)
    legs = [limb for limb in anatomy.limbs if limb.kind == "leg"]
    grip, drop = middle(character, anatomy.pelvis), 0.3 * limb_length(character, legs[0])
    before = character.joint_positions(pose)
    down, up, free = (
        character.joint_positions(dragged(character, pose, grip, by * Y, pinned=held)) - before
        for by, held in ((-drop, pins), (5, pins), (5, ()))
    )
    assert down[anatomy.pelvis] == pytest.approx(-drop * Y, abs=1e-6)
    assert all(down[leg.joints[1], 2] > 0.1 * drop for leg in legs)
    assert -1e-6 < up[anatomy.pelvis, 1] < drop
    assert free[sorted(pins)] == pytest.approx(np.tile(5 * Y, (2, 1)), abs=1e-5)


def test_an_elbow_swings_the_upper_arm_and_the_head_bends_the_spine():
    dancer = character_named("dancer")
    upper, lower, head = map(dancer.joint_index, ("left_upper_arm", "left_lower_arm", "head"))
    shoulder, elbow = dancer.joint_positions(dancer.rest)[[upper, lower]]
    after = drag(dancer, dancer.rest, Grip(lower, np.zeros(3)), shoulder + Y)
    assert changed(dancer.rest, after) == {upper}
    raised = shoulder + Y * lengths(elbow - shoulder)
    assert dancer.joint_positions(after)[lower] == pytest.approx(raised)

    bowed = dragged(dancer, dancer.rest, middle(dancer, head), 0.3 * Z - 0.1 * Y)
    spine = list(anatomy_of(dancer).spine)
    assert changed(dancer.rest, bowed) == set(spine)
    assert (Rotation.from_quat(bowed.rotations[spine]).as_rotvec()[:, 0] > 0.05).all()


def test_a_sword_moves_the_arm_that_holds_it():
    knight = corpus_character("knight.glb")
    grip = middle(knight, knight.joint_index("handslot.r"))
    goal = grip_position(knight, knight.rest, grip) + np.array([0.3, 0.3, 0])
    after = drag(knight, knight.rest, grip, goal)
    assert grip_position(knight, after, grip) == pytest.approx(goal, abs=1e-5)
    assert {knight.joint_names[j] for j in changed(knight.rest, after)} == {
        "upperarm.r",
        "lowerarm.r",
    }


def test_a_fox_with_pinned_feet_still_lifts_its_head_and_tail():
    fox = corpus_character("fox.glb")
    anatomy = anatomy_of(fox)
    assert len(default_pins(fox)) == 4
    for joint in (anatomy.spine[-1], anatomy.tails[0][-1]):
        grip = middle(fox, joint)
        after = dragged(fox, fox.rest, grip, 0.12 * Y, pinned=default_pins(fox))
        assert (grip_position(fox, after, grip) - grip_position(fox, fox.rest, grip))[1] > 0.09


def test_a_rigid_arm_points_at_the_goal():
    robot = corpus_character("robot.glb")
    grip = middle(robot, robot.joint_index("arm-left"))
    shoulder = robot.joint_positions(robot.rest)[grip.joint]
    for way in (Y, Z, -Y):
        after = drag(robot, robot.rest, grip, shoulder + way, pinned=default_pins(robot))
        assert unit(grip_position(robot, after, grip) - shoulder) == pytest.approx(way, abs=1e-6)


@pytest.mark.parametrize(
    "offsets",
    [[(0, 0.1, 0), (0, 0.4, -0.2), (0, 0.3, 0.4), (0, -0.1, 0.1)], [(0, 0, 0.1)] * 14],
    ids=["lamp", "snake"],
)
def test_a_chain_with_no_limbs_reaches_its_goal(tmp_path, offsets):
    character = chain_character(tmp_path, offsets)
    grip, base = Grip(len(offsets) - 1, offsets[-1]), np.array(offsets[0])
    span, length = np.sum(offsets[1:], axis=0), lengths(np.array(offsets[1:])).sum()
    for turn, share in [(X, 0.7), (-X, 0.9), (Y + Z, 0.6), (0.5 * X, 2)]:
        way = unit(Rotation.from_rotvec(0.7 * turn).apply(span))
        after = drag(character, character.stance, grip, base + way * share * length)
        expected = base + way * min(share, 1) * length
        assert grip_position(character, after, grip) == pytest.approx(expected, abs=2e-3)


def test_only_movable_joints_change():
    dancer, rng = character_named("dancer"), np.random.default_rng(4)
    pins, joints = sorted(default_pins(dancer)), len(dancer.skeleton)
    feet, moves = dancer.joint_positions(dancer.rest)[pins], 0
    for joint in [*range(joints)] * 3:
        movable = np.flatnonzero(rng.random(joints) < 0.7)
        by = rng.normal(0, 0.2, 3)
        after = dragged(
            dancer, dancer.rest, middle(dancer, joint), by, pinned=pins, movable=movable
        )
        assert changed(dancer.rest, after) <= set(movable)
        others = ~dancer.skeleton.subtree[pins, joint]
        assert dancer.joint_positions(after)[pins][others] == pytest.approx(feet[others], abs=5e-4)
        moves += bool(changed(dancer.rest, after))
    assert moves > 2 * joints


@pytest.mark.parametrize("name", ["scrambled", "reflected", "cesium-man.glb", "jumping.bvh"])
def test_turning_a_joint_is_a_rotation_about_a_world_axis(name):
    character, rotvec = character_named(name), [0.3, -1.1, 0.6]
    joint = anatomy_of(character).limbs[0].joints[0]
    before, below = character.joint_positions(character.stance), character.skeleton.subtree[joint]
    expected = before.copy()
    expected[below] = (
        Rotation.from_rotvec(rotvec).apply(before[below] - before[joint]) + before[joint]
    )
    after = character.joint_positions(turned(character, character.stance, joint, rotvec))
    assert after == pytest.approx(expected, abs=1e-5)
