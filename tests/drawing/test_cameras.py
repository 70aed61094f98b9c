"""Where cameras look, and how they are kept. Nothing here draws."""

from dataclasses import replace

import numpy as np
import pytest

from spatialkey.base.errors import SpatialkeyError
from spatialkey.control.view import View
from spatialkey.document.document import Document
from spatialkey.document.edits.cameras import Cameras
from spatialkey.document.opening import open_project
from spatialkey.document.saving import save_project
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.stage.cameras import AutoCamera, SavedCamera
from spatialkey.stage.frames import frames
from spatialkey.stage.shots import shot_of
from spatialkey.stage.take import Take

FPS, VIEW = 10, View(np.array([0.1, 1.4, 0.2]), 2.5, 0.6, -0.2)


def carried(name, *rows):
    """A take in which it stands still, but for rows of a time, x, y, z and a heading."""
    actor, table = (
        replace(open_project(name).lead, physics=PhysicsSettings()),
        np.array(rows, float),
    )
    return Take.solo("take", actor, CursorPath(travel=Curve(table[:, 0], table[:, 1:])))


def in_picture(take, shot, joint):
    """(frames, 2), as shares of the picture's width and height."""
    actor = take.actors[0]
    index = actor.character.joint_index(joint)
    places = (actor.character.joint_positions(p[actor.name])[index] for p in frames(take, FPS))
    return np.array([shot.at(n).project(p) for n, p in enumerate(places)]) / (960, 720)


@pytest.mark.parametrize("size", ["waist", "face"])
def test_a_close_camera_keeps_up_with_a_walk_and_a_turn_and_is_smooth(size):
    take = carried("dancer", [0, 0, 0, 0, 90], [3, 4, 0, 0, 90], [4, 4, 0, 0, 0], [7, 4, 0, 3, 0])
    shot = shot_of(AutoCamera(size), take, FPS, View())
    assert np.abs(in_picture(take, shot, "head") - 0.5).max() < 0.3
    # Its first pose has the hips a little turned.
    assert np.degrees(shot.yaws[[0, -1]]) == pytest.approx([90, 0], abs=8)
    # The actor stops from 1.33 m/s within a frame. The camera may lose half of that in one.
    assert np.abs(np.diff(shot.centres, 2, axis=0)).max() * FPS < 1.33 / 2


def test_a_close_camera_stands_still_for_a_sway_and_full_holds_the_feet():
    take = carried("dancer", [0, 0, 0, 0, 0], [1, 0.03, 0, 0, 20], [2, 0, 0, 0, -20])
    shot = shot_of(AutoCamera("face"), take, FPS, View())
    assert not np.ptp(shot.centres, axis=0).any() and not np.ptp(shot.yaws)
    seen = {
        size: in_picture(take, shot_of(AutoCamera(size), take, FPS, View()), "left_foot")[0, 1] < 1
        for size in ("full", "waist")
    }
    assert seen == {"full": True, "waist": False}


@pytest.mark.parametrize(("follows", "moved"), [(None, 0), ("dancer", 4)])
def test_a_saved_camera_stays_or_travels(follows, moved):
    take = carried("dancer", [0, 0, 0, 0, 0], [3, 4, 0, 0, 0])
    shot = shot_of(SavedCamera("mine", VIEW.centre, 2.5, 0.6, -0.2, follows), take, FPS, View())
    assert shot.at(0).eye == pytest.approx(VIEW.eye, abs=0.1 if follows else 1e-9)
    assert shot.at(30).eye - shot.at(0).eye == pytest.approx([moved, 0, 0], abs=0.01)


@pytest.mark.parametrize("kind", ["layout", "stage"])
def test_cameras_are_edited_undone_and_saved(tmp_path, kind):
    cameras = Cameras(document := Document(open_project("dancer")))
    cameras.rename(cameras.add(VIEW, ("dancer", np.array([1, 0, 0]))), "low")
    cameras.delete(cameras.add(VIEW))
    document.history.undo()
    for wrong in ("face", "low", " "):
        with pytest.raises(SpatialkeyError):
            cameras.rename("camera 1", wrong)
    save_project(tmp_path / "a.json", document.project, kind)
    project = open_project(tmp_path / "a.json")
    assert list(project.all_cameras) == ["full", "waist", "face", "low", "camera 1"]
    low = project.camera("low")
    assert low.follows == "dancer"
    assert [*low.centre, *(low.distance, low.yaw, low.pitch)] == pytest.approx(
        [-0.9, 1.4, 0.2, 2.5, 0.6, -0.2]
    )
