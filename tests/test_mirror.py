"""Mirroring, against reflecting world positions."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.mirror import mirror_normal, mirrored
from spatialkey.character.standing import standing
from tests.test_ik import JOINTED, character_named


def shaken(character, pose):
    """The pose with every joint turned at random."""
    turns = Rotation.from_rotvec(np.random.default_rng(0).normal(0, 0.2, (len(pose.rotations), 3)))
    rotations = (Rotation.from_quat(pose.rotations.copy()) * turns).as_quat()
    return replace(pose, rotations=rotations, translations=pose.translations * 1.02)


def reflected(points, normal):
    return points - 2 * np.outer(points @ normal, normal)


@pytest.mark.parametrize("name", [*JOINTED, "robot.glb", "face"])
def test_joints_are_the_mirror_image_and_twice_is_no_change(name):
    character = character_named(name)
    partners, world = anatomy_of(character).partners, character.skeleton.world
    for pose in (character.stance, character.sample(0.7), shaken(character, standing(character))):
        image = mirrored(character, pose)
        expected = reflected(character.joint_positions(pose), mirror_normal(character, pose))
        assert character.joint_positions(image)[partners] == pytest.approx(expected, abs=2e-5)
        assert world(mirrored(character, image)) == pytest.approx(world(pose), abs=5e-5)


@pytest.mark.parametrize("name", [name for name in JOINTED if name != "knight.glb"])
def test_the_surface_is_mirrored_too(name):
    """Joints can be in the right places with the flesh twisted. The knight's gear is lopsided."""
    character = character_named(name)
    pose = shaken(character, standing(character))
    expected = reflected(character.vertices(pose), np.eye(3)[0])
    gaps, _ = KDTree(character.vertices(mirrored(character, pose))).query(expected)
    assert np.percentile(gaps, 98) < 0.015 * character.size


@pytest.mark.parametrize("name", ["scrambled", "fox.glb", "knight.glb", "dance.bvh"])
def test_bones_of_a_symmetric_rig_are_turned_and_not_shifted(name):
    character = character_named(name)
    pose = replace(shaken(character, character.rest), translations=character.rest.translations)
    below = ~character.skeleton.subtree[:, anatomy_of(character).pelvis]
    assert mirrored(character, pose).translations[below] == pytest.approx(
        pose.translations[below], abs=1e-3
    )


def test_a_character_made_facing_sideways_is_mirrored_across_its_own_body():
    man = character_named("cesium-man.glb")
    assert mirror_normal(man, man.rest).tolist() == [0, 0, 1]
    assert mirror_normal(man, standing(man)).tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("pattern", "left", "right"),
    [
        ("{side}{part}", "Left", "Right"),
        ("mixamorig:{side}{part}", "Left", "Right"),
        ("{part}.{side}", "L", "R"),
        ("{part}_{side}", "l", "r"),
        ("{side}_{part}", "L", "R"),
        ("{side}{part}", "l", "r"),
        ("J_Bip_{side}_{part}", "L", "R"),
        ("node_{number}", "", ""),
    ],
)
def test_any_naming(pattern, left, right):
    dancer = character_named("dancer")
    names, opposites = [], []
    for number, name in enumerate(dancer.joint_names):
        side, _, part = name.partition("_")
        word, other = {"left": (left, "right"), "right": (right, "left")}.get(side, (None, None))
        names.append(name if word is None else pattern.format(side=word, part=part, number=number))
        opposites.append(number if word is None else dancer.joint_index(f"{other}_{part}"))
    renamed = replace(dancer, skeleton=replace(dancer.skeleton, names=tuple(names)))
    pose = shaken(dancer, dancer.rest)
    expected = dancer.joint_positions(pose)[opposites] * [-1, 1, 1]
    assert dancer.joint_positions(mirrored(renamed, pose)) == pytest.approx(expected, abs=1e-5)


def test_morphs_swap_sides():
    character = character_named("morphs.gltf")
    names = ("blink_left", "blink_right", "eyeWideLeft", "eyeWideRight", "Fun_L", "Fun_R", "l", "r")
    pose = replace(character.rest, morphs=np.arange(8))
    image = mirrored(replace(character, morph_names=names), pose)
    assert image.morphs.tolist() == [1, 0, 3, 2, 5, 4, 6, 7]
