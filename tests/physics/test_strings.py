"""Physics makes no performance worse: planted feet hold, and limbs keep to their limits."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from spatialkey.character.humanoid.retarget import Retargeter
from spatialkey.character.ik.hinges import legs_of
from spatialkey.character.pose import pick, stack
from spatialkey.control.ready.layout import starter_layout
from spatialkey.control.retarget_layout import retargeted
from spatialkey.formats.layout.reader import load_project
from spatialkey.motion.settings import MODES, NEW_SETTINGS
from spatialkey.physics.fitted.solo import SoloBody
from spatialkey.physics.world import installed
from spatialkey.stage.actor import Actor
from spatialkey.stage.inputs import Inputs
from spatialkey.stage.stage import Stage
from tests.conftest import VRM, corpus_character
from tests.measures import arm_depth, bends

pytestmark = pytest.mark.skipif(not installed(), reason="PyBullet is not installed")


@cache
def layout_of(name):
    return starter_layout(corpus_character(name)) if name else load_project("dancer").layout


def tour(layout, steps):
    """Cursors that ease from each target to the next in so many steps."""
    places, along = layout.space().positions, np.linspace(0, 1, steps, endpoint=False)[:, None]
    eased = along**2 * (3 - 2 * along)
    return np.vstack([a + (b - a) * eased for a, b in pairwise(places)])


def performed(layout, cursors, **dials):
    actor = Actor("a", layout, replace(NEW_SETTINGS, springs=False, **dials))
    stage, poses = Stage([actor], first={"a": Inputs({"body": cursors[0]})}), []
    for cursor in cursors:
        stage.step({"a": Inputs({"body": cursor})})
        poses.append(stage.frame().actors["a"].pose)
    stage.close()
    return stack(poses)


def stray(layout, **dials):
    """Metres: the furthest that an ankle is from the blend's, while that is as low as at first."""
    character, cursors = layout.character, tour(layout, 90)
    ankles = [leg.end for leg in legs_of(character)]
    blend, body = (
        character.joint_positions(performed(layout, cursors, **each))[:, ankles]
        for each in ({}, {"mode": "supported", **dials})
    )
    planted = blend[..., 1] < blend[0, :, 1].min() + 0.005 * character.size
    return np.linalg.norm(body - blend, axis=2)[planted].max()


@pytest.mark.parametrize("name", [None, "knight.glb", "more/avatar.glb", VRM, "dance.bvh"])
@pytest.mark.thorough(every=4)
def test_a_planted_foot_stays_within_a_centimetre_of_the_blends(name):
    dancing = layout_of(None)
    if name:
        dancing = retargeted(dancing, Retargeter(dancing.character, corpus_character(name)))
    assert stray(dancing) < 0.01 < 0.02 < stray(dancing, hold_feet=False)


@pytest.mark.parametrize("name", ["knight.glb", "more/avatar.glb", VRM, "dance.bvh"])
@pytest.mark.thorough(every=4)
def test_so_it_does_in_a_ready_layout(name):
    assert stray(layout_of(name)) < 0.01


@pytest.mark.parametrize("mode", MODES[1:])
def test_knees_and_elbows_keep_to_their_limits_at_low_dials(mode):
    layout = layout_of(None)
    dancer, cursors = layout.character, tour(layout, 30)
    poses = performed(layout, cursors, mode=mode, stiffness=0.1, damping=0.1)
    for limb in ("Arm", "Leg"):
        angles = bends(dancer, poses, limb)
        least = min(bends(dancer, layout.space().poses, limb).min(), 0)
        assert angles.min() > least - 1
        assert angles.max() < 165


def test_the_simulation_itself_stops_at_the_limits():
    layout = layout_of(None)
    dancer, limp = (
        layout.character,
        replace(NEW_SETTINGS, mode="supported", stiffness=0.1, damping=0.1),
    )
    targets = [layout.pose({"body": cursor}) for cursor in tour(layout, 30)]

    def furthest_back(limits):
        body, poses = SoloBody(dancer, limp, targets[0]), []
        for target in targets:
            body.advance(target, limits)
            poses.append(body.pose())
        body.close()
        return bends(dancer, stack(poses), "Arm").min()

    assert furthest_back(None) < -30
    assert furthest_back(layout.limits) > -6


def test_swinging_arms_stay_out_of_the_body():
    layout = layout_of(None)
    dancer, cursors = layout.character, tour(layout, 30)

    def depths(layout):
        poses = performed(layout, cursors, mode="supported", stiffness=0.3, damping=0.3)
        return [arm_depth(dancer, pick(poses, frame)) for frame in range(0, len(cursors), 5)]

    assert sum(depths(layout)) < 0.5 * sum(depths(replace(layout, self_collision=False)))
