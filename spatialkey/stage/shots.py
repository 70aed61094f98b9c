"""A camera's view at each frame of a take. It knows what is to come, and so moves smoothly."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from spatialkey.base.arrays import Floats
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.character.pose import Pose
from spatialkey.control.view import View
from spatialkey.stage import framing
from spatialkey.stage.cameras import FULL, AnyCamera, SavedCamera
from spatialkey.stage.frame import visible
from spatialkey.stage.frames import frames, frames_in
from spatialkey.stage.take import Take

_FRAMING_SAMPLES = 120
_FOLLOW, _CHASE, _TURN = 0.6, 0.3, 0.8  # Seconds over which a move is blurred.
_CATCHING_UP = (0.3, 0.2, 0.14, 0.1, 0.1, 0.1)
# In heights of the picture: how far a subject may roam before a camera moves, and lead it after.
_ROAM, _LEAD = 0.08, 0.12
_LEAST_TURN = np.radians(50)

Poses = Iterator[Mapping[str, Pose]]


class Shot(NamedTuple):
    """`view`, but with one of (frames, 3) `centres` and of (frames,) `yaws` at each frame."""

    view: View
    centres: Floats
    yaws: Floats

    def at(self, frame: int) -> View:
        return replace(self.view, centre=self.centres[frame], yaw=float(self.yaws[frame]))


def shot_of(
    camera: AnyCamera, take: Take, fps: float, view: View, progress: Progress = ignore_progress
) -> Shot:
    """For a picture of the view's size. The take is played through, but no pose is kept."""
    count = frames_in(take.duration, fps)

    def poses() -> Poses:
        for frame, each in enumerate(frames(take, fps), 1):
            yield each
            progress("performing", frame, count)

    if isinstance(camera, SavedCamera) and not camera.follows:
        stances = {actor.name: actor.character.stance for actor in take.actors}
        view = framing.view_through(camera, take.actors, stances, view)
        centres = np.broadcast_to(view.centre, (count, 3))
    elif camera != FULL:
        return _following(camera, take, poses(), count, fps, view)
    elif any(actor.scene for actor in take.actors):
        view, middles = framing.scene_view(take.actors, view), np.empty((count, 3))
        for frame, now in enumerate(poses()):
            joints = (each.character.joint_positions(now[each.name]) for each in take.actors)
            middles[frame] = framing.box_middle([each.mean(axis=0) for each in joints])
        centres = _blurred(framing.aim(view, middles), _CHASE * fps)
    else:
        view, centres = _whole(take, poses(), count, fps, view)
    return Shot(view, centres, np.broadcast_to(view.yaw, count))


def _whole(take: Take, poses: Poses, count: int, fps: float, view: View) -> tuple[View, Floats]:
    """A view that holds the whole take, and each frame's centre, which moves if they travel."""
    sampled = np.unique(np.linspace(0, count - 1, _FRAMING_SAMPLES).astype(int))
    wanted = set(sampled.tolist())
    boxes = np.array(
        [framing.box_round(take.actors, p) for n, p in enumerate(poses) if n in wanted]
    )
    shifts, middles = np.zeros((count, 3)), boxes.mean(axis=1)
    if np.ptp(middles[:, ::2], axis=0).max() > visible(take.actors[0]).size:
        for axis in (0, 2):
            track = np.interp(np.arange(count), sampled, middles[:, axis])
            shifts[:, axis] = _blurred(track, _FOLLOW * fps)
    view = framing.holding(boxes - shifts[sampled, None], take.actors, view)
    return view, view.centre + shifts


def _following(
    camera: AnyCamera, take: Take, poses: Poses, count: int, fps: float, view: View
) -> Shot:
    """It stands still, and does not turn, unless it must."""
    centres, yaws = np.empty((count, 3)), np.empty(count)
    for frame, now in enumerate(poses):
        view = framing.view_through(camera, take.actors, now, view)
        centres[frame], yaws[frame] = view.centre, view.yaw
    height = view.height * float(view.metres_per_pixel(view.distance))
    path = np.tile(framing.box_middle(centres), (count, 1))
    if np.abs(centres - path).max() > _ROAM * height:
        path = _blurred(centres, _FOLLOW * fps, onward=True)
        for seconds in _CATCHING_UP:
            lead = centres - path
            path += _blurred(lead - lead.clip(-_LEAD * height, _LEAD * height), seconds * fps)
    # Directions are blurred, not angles, so that it does not chase round after a quick spin.
    ways = _blurred(np.exp(1j * yaws), _TURN * fps)
    turns, usual = np.unwrap(np.angle(ways)), float(np.angle(ways.sum()))
    if np.ptp(turns) < _LEAST_TURN:
        return Shot(view, path, np.full(count, usual))
    return Shot(view, path, _blurred(turns, _TURN * fps / 2))


def _blurred(values: Floats, spread: float, *, onward: bool = False) -> Floats:
    """Past its ends it is taken to stand still, or to go `onward` as it went."""
    more = int(4 * spread) * onward
    pads = [(more, more)] + [(0, 0)] * (values.ndim - 1)
    padded = np.pad(values, pads, "reflect", reflect_type="odd")
    blurred = scipy.ndimage.gaussian_filter1d(padded, spread, axis=0, mode="nearest")
    return blurred[more : more + len(values)]
