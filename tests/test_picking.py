"""Picking, against solving for the ray's meeting with every triangle."""

import numpy as np
import pytest

from spatialkey.character.picking import grip_position, pick_part
from tests.conftest import corpus_character
from tests.test_ik import character_named

AHEAD = np.array([0, 0, -1.0])


@pytest.mark.parametrize("name", ["dancer", "fox.glb", "robot.glb", "knight.glb"])
def test_finds_the_nearest_hit(name):
    character, rng = character_named(name), np.random.default_rng(0)
    pose = character.sample(0.4)
    vertices = character.vertices(pose)
    a, b, c = vertices[character.mesh.triangles.T]
    hits = 0
    for _ in range(12):
        origin = rng.normal(size=3) * 4
        direction = rng.choice(vertices) + rng.normal(0, 0.05, 3) - origin
        systems = np.stack([b - a, c - a, np.broadcast_to(-direction, a.shape)], axis=-1)
        sound = np.abs(np.linalg.det(systems)) > 1e-14
        u, v, t = np.linalg.solve(systems[sound], (origin - a)[sound, :, None])[..., 0].T
        t = t[(u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0)]
        grip = pick_part(character, pose, origin, direction)
        assert (grip is None) == (not t.size)
        if grip is not None:
            hits += 1
            expected = origin + t.min() * direction
            assert grip_position(character, pose, grip) == pytest.approx(expected, abs=1e-8)
    assert hits >= 4


def test_names_the_joint_and_ignores_what_is_behind():
    dancer = character_named("dancer")
    for joint, x, y in [("left_lower_arm", 0.5, 1.28), ("right_upper_leg", -0.08, 0.7)]:
        origin = np.array([x, y, 3])
        assert dancer.joint_names[pick_part(dancer, dancer.rest, origin, AHEAD).joint] == joint
        assert pick_part(dancer, dancer.rest, origin, -AHEAD) is None


def test_a_mesh_with_no_joints_has_nothing_to_grip():
    character = corpus_character("morphs.gltf")
    middle = character.vertices(character.rest)[character.mesh.triangles[0]].mean(axis=0)
    assert pick_part(character, character.rest, middle + 5, -np.ones(3)) is None
