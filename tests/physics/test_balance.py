"""In `balanced` a body stands on its own feet, by the torques of its joints alone."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from spatialkey.base.gravity import GRAVITY
from spatialkey.base.step import STEP
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.pose import mix
from spatialkey.character.standing import standing as standing_pose
from spatialkey.control.ready.layout import starter_layout
from spatialkey.formats.layout.reader import load_project
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.fitted.articulation import Articulation
from spatialkey.physics.fitted.shared import SharedBody
from spatialkey.physics.world import SUBSTEPS, World, installed
from tests.conftest import MORE, MOTIONS, VRM, corpus_character

pytestmark = pytest.mark.skipif(not installed(), reason="PyBullet is not installed")

HUMANOIDS = [None, "knight.glb", "robot.glb", "cesium-man.glb", *MORE, VRM, *MOTIONS]
PUSH = 0.3  # Metres a second, for a body of 1.7 m: 18 N s on 60 kg.


@cache
def two_footed(name):
    """A layout, and its stance and poses in which each leg's mesh is within 2% of the floor."""
    layout = starter_layout(corpus_character(name)) if name else load_project("dancer").layout
    character = layout.character
    owners, _ = character.mesh.strongest_joints(len(character.skeleton))
    hips = [limb.joints[0] for limb in anatomy_of(character).limbs if limb.kind == "leg"]
    legs = character.skeleton.subtree[hips][:, owners]

    def stands(pose):
        heights = character.vertices(pose)[:, 1] - character.floor
        return all(heights[leg].min() < 0.02 * character.size for leg in legs)

    poses = [target.pose for target in layout.space().targets if stands(target.pose)]
    return layout, [*poses, standing_pose(character)]


class Standing:
    """A body at life size, in a world with nothing else."""

    def __init__(self, layout, pose, mode="balanced"):
        self.layout, self.character, self.world = layout, layout.character, World()
        self.world.set_gravity(GRAVITY)
        self.body = SharedBody(self.character, PhysicsSettings(mode), pose)
        self.body.enter(self.world)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.world.close()

    def hold(self, pose, seconds, force=None):
        for _ in range(round(seconds / STEP)):
            self.body.aim(pose, self.layout.limits)
            for _ in range(SUBSTEPS):
                self.body.push()
                if force is not None:
                    place, frame = self.body.frames()[0][0], self.world.bullet.WORLD_FRAME
                    self.world.call("applyExternalForce", self.body.id, -1, force, place, frame)
                self.world.advance()
                assert self.body.observe()

    def move(self, start, end, seconds):
        for along in np.linspace(0, 1, round(seconds / STEP)):
            self.hold(mix(start, end, along**2 * (3 - 2 * along)), STEP)

    def push(self, pose, direction, speed=PUSH):
        """For a tenth of a second. The speed goes with the root of the size, as a fall's does."""
        impulse = self.body.masses.sum() * speed * np.sqrt(self.character.size / 1.7)
        self.hold(pose, 0.1, np.array(direction) * impulse / 0.1)

    def stands_as(self, pose):
        """Whether its mesh's middle is within a fifth of the height that it has in the pose."""
        ours, theirs = (self.character.vertices(each)[:, 1] for each in (self.body.pose(), pose))
        return ours.mean() > 0.8 * (theirs.mean() - theirs.min())


@pytest.mark.parametrize("name", HUMANOIDS)
@pytest.mark.thorough(every=4)
def test_it_holds_a_pose_for_ten_seconds_and_moves_between_poses(name):
    layout, poses = two_footed(name)
    with Standing(layout, poses[0]) as standing:
        standing.hold(poses[0], 10)
        assert standing.stands_as(poses[0])
        for start, end in pairwise(poses[:3]):
            standing.move(start, end, 1.5)
            standing.hold(end, 2)
            assert standing.stands_as(end)


@pytest.mark.parametrize("name", HUMANOIDS)
@pytest.mark.thorough(every=4)
def test_it_survives_a_push_from_each_side(name):
    layout, (pose, *_) = two_footed(name)
    with Standing(layout, pose) as standing:
        for direction in ([1, 0, 0], [0, 0, 1], [-1, 0, 0], [0, 0, -1]):
            standing.push(pose, direction)
            standing.hold(pose, 2)
            assert standing.stands_as(pose)


@pytest.mark.parametrize(("mode", "speed"), [("free", PUSH), ("balanced", 3.0)])
def test_it_falls_with_no_balance_or_under_a_great_push(mode, speed):
    layout, (pose, *_) = two_footed(None)
    with Standing(layout, pose, mode) as standing:
        standing.push(pose, [0, 0, -1], speed)
        standing.hold(pose, 3)
        assert not standing.stands_as(pose)


def test_no_force_is_put_on_the_root(monkeypatch):
    layout, (start, end, *_) = two_footed(None)
    applied, push = [], Articulation.push
    monkeypatch.setattr(Articulation, "push", lambda *a: (applied.append(a[2]), push(*a)))
    with Standing(layout, start) as standing:
        standing.move(start, end, 1)
    assert not np.array(applied)[:, :6].any()
    assert np.abs(applied).max() > 10


def test_it_takes_over_from_the_strings_and_gives_back_to_them():
    layout, (pose, *_) = two_footed(None)
    with Standing(layout, pose, "supported") as standing:
        for mode in ("supported", "balanced", "off", "balanced", "supported"):
            standing.body.configure(replace(PhysicsSettings(), mode=mode))
            standing.hold(pose, 2)
            assert standing.stands_as(pose)


@pytest.mark.parametrize("name", [None, "knight.glb"])
def test_after_a_ragdoll_it_is_stood_up_and_then_left_to_balance(name, monkeypatch):
    layout, (pose, *_) = two_footed(name)
    with Standing(layout, pose, "ragdoll") as standing:
        standing.hold(pose, 2)
        assert not standing.stands_as(pose)
        standing.body.configure(PhysicsSettings("balanced"))
        standing.hold(pose, 2)
        applied, push = [], Articulation.push
        monkeypatch.setattr(Articulation, "push", lambda *a: (applied.append(a[2]), push(*a)))
        standing.hold(pose, 2)
        assert standing.stands_as(pose)
    assert not np.array(applied)[:, :6].any()
