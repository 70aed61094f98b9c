"""The audience's cameras, which follow without knowing what is to come."""

import numpy as np
import pytest

from spatialkey.character.skeleton import moved
from spatialkey.stage.cameras import FULL, AutoCamera, SavedCamera
from spatialkey.stage.live_shot import LiveShot
from tests.tracking.helpers import Rig

SIZE = (1280, 720)


@pytest.fixture(scope="module")
def frame():
    return Rig("dancer").step()


def at(frame, x=0.0, pose=None):
    ((name, shown),) = frame.actors.items()
    skeleton, unturned = shown.actor.character.skeleton, np.array([0.0, 0, 0, 1])
    pose = moved(skeleton, pose or shown.pose, unturned, np.array([x, 0, 0]))
    return frame._replace(actors={name: shown._replace(pose=pose, travels=bool(x))})


def test_the_full_camera_holds_every_target_without_moving(frame):
    shot, (shown,) = LiveShot(), frame.actors.values()
    first = shot.view(FULL, frame, SIZE, 0)
    for target in shown.actor.layout.space().targets:
        assert shot.view(FULL, at(frame, pose=target.pose), SIZE, 0.5) is first
        pixels = first.project(shown.actor.character.vertices(target.pose))
        assert ((pixels > 0) & (pixels < SIZE)).all()


@pytest.mark.parametrize("camera", [FULL, AutoCamera("waist"), AutoCamera("face")])
def test_a_camera_keeps_a_walker_in_the_picture_and_then_comes_to_rest(frame, camera):
    shot, (shown,), places = LiveShot(), frame.actors.values(), []
    character = shown.actor.character
    head = character.joint_positions(shown.pose)[character.joint_index("head")]
    for step in range(180):
        x = 1e-6 + min(step, 60) * 1.4 / 30
        view = shot.view(camera, at(frame, x), SIZE, 1 / 30)
        assert abs(view.project(head + [x, 0, 0])[0] - 640) < 200
        places.append(view.centre[0])
    speeds = np.diff(places) * 30
    assert (speeds[0], speeds[-1]) == (pytest.approx(0, abs=0.1), 0)
    assert speeds.min() >= 0
    assert speeds.max() < 1.5


def test_a_sway_moves_no_camera_and_another_camera_is_a_cut(frame):
    shot, face = LiveShot(), AutoCamera("face")
    first = shot.view(face, frame, SIZE, 0)
    assert shot.view(face, at(frame, 0.01), SIZE, 1) is first
    side = shot.view(SavedCamera("side", np.array([0, 1.0, 0]), 3, np.pi / 2, 0), frame, SIZE, 0.01)
    assert side.eye == pytest.approx([3, 1, 0])
