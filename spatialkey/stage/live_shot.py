"""A camera's view of a live performance. Unlike `shots`, it cannot know what is to come."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.control.view import View, box_corners
from spatialkey.stage import framing
from spatialkey.stage.actor import Actor, on_stage
from spatialkey.stage.cameras import FULL, AnyCamera, SavedCamera
from spatialkey.stage.frame import Frame

_FOLLOW, _TURN = 0.16, 0.7  # Half-lives, seconds.
# In heights of the picture: how far a subject may roam before the camera moves, and get ahead.
_ROAM, _LEAD = 0.05, 0.17
_LEAST_TURN = np.radians(25)
_LEAST_ZOOM = 0.06
_SETTLED = 0.02  # Pixels.


class LiveShot:
    """It cuts to a new camera. It stands still while it can, and eases in and out of a move."""

    def __init__(self) -> None:
        self._subject: object = None
        self._rooms: dict[object, Floats] = {}
        # The goal keeps within reach of the subject. The view eases to that through `_eased`.
        self._goal = self._eased = self._view = View()

    def view(self, camera: AnyCamera, frame: Frame, size: tuple[int, int], dt: float) -> View:
        """`dt` seconds after the last. It is the very same view for as long as it holds still."""
        wanted = self._wanted(camera, frame, View(width=size[0], height=size[1]))
        subject = camera, size, [each.actor.character for each in frame.actors.values()]
        if subject != self._subject:
            self._subject, self._goal, self._eased, self._view = subject, wanted, wanted, wanted
            return wanted
        if isinstance(camera, SavedCamera) and not camera.follows:
            return self._view
        self._goal = _within(self._goal, wanted)
        self._eased = _towards(self._eased, self._goal, dt)
        view, before = _towards(self._view, self._eased, dt), self._view
        lead = _LEAD * _height(view)
        view = replace(view, centre=view.centre.clip(wanted.centre - lead, wanted.centre + lead))
        gap = np.abs([self._goal.eye - before.eye, self._goal.centre - before.centre]).max()
        if gap > _SETTLED * view.metres_per_pixel(view.distance):
            self._view = view
        return self._view

    def _wanted(self, camera: AnyCamera, frame: Frame, view: View) -> View:
        actors = [each.actor for each in frame.actors.values()]
        poses = {name: each.pose for name, each in frame.actors.items()}
        if camera != FULL:
            return framing.view_through(camera, actors, poses, view)
        if any(actor.scene for actor in actors):
            view = framing.scene_view(actors, view)
            middles = [a.character.joint_positions(poses[a.name]).mean(axis=0) for a in actors]
            return replace(view, centre=framing.aim(view, framing.box_middle(middles)))
        boxes = []
        for each, room in zip(frame.actors.values(), self._rooms_of(actors), strict=True):
            shift = framing.carried(each)
            origin = each.origin if shift is None else each.origin + shift
            points = on_stage(room, origin, each.actor.heading)
            boxes.append([points.min(axis=0), points.max(axis=0)])
        return framing.holding(np.array(boxes), actors, view)

    def _rooms_of(self, actors: Sequence[Actor]) -> list[Floats]:
        """The corners of a box that holds all that each can do, so the picture does not breathe."""
        keys, known = [actor.layout or actor.character for actor in actors], self._rooms
        self._rooms = {
            key: known[key] if key in known else _room(actor)
            for key, actor in zip(keys, actors, strict=True)
        }
        return [self._rooms[key] for key in keys]


def _room(actor: Actor) -> Floats:
    ends = np.array([[each.min(axis=0), each.max(axis=0)] for each in framing.reaches(actor)])
    return box_corners(np.array([ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)]))


def _height(view: View) -> float:
    return view.height * float(view.metres_per_pixel(view.distance))


def _within(view: View, wanted: View) -> View:
    """Moved as little as will bring it near enough to the one that is wanted."""
    roam, zoom = _ROAM * _height(wanted), _LEAST_ZOOM * wanted.distance
    turn = (view.yaw - wanted.yaw + np.pi) % (2 * np.pi) - np.pi
    return replace(
        wanted,
        centre=view.centre.clip(wanted.centre - roam, wanted.centre + roam),
        distance=float(np.clip(view.distance, wanted.distance - zoom, wanted.distance + zoom)),
        yaw=wanted.yaw + float(np.clip(turn, -_LEAST_TURN, _LEAST_TURN)),
    )


def _towards(view: View, goal: View, dt: float) -> View:
    """It turns slowly, and so does not chase round after a quick spin."""
    turned = view.towards(goal, 1 - 0.5 ** (dt / _TURN))
    return replace(view.towards(goal, 1 - 0.5 ** (dt / _FOLLOW)), yaw=turned.yaw)
