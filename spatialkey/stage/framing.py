"""Where a camera must be to hold its actors at one moment, in the window and in videos."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from spatialkey.base.arrays import Floats
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.face.head import head_in
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.character.pose import Pose
from spatialkey.control.layout import Layout
from spatialkey.control.view import FIELD_OF_VIEW, View, box_corners
from spatialkey.stage.actor import Actor
from spatialkey.stage.cameras import AnyCamera, AutoCamera, SavedCamera
from spatialkey.stage.frame import ActorFrame, visible

_YAW, _PITCH = np.radians(14), np.radians(10)
# The picture's height in character sizes, and how far up it the camera aims at the least.
_HEIGHT, _LOWEST_AIM = 2.3, 0.3
_FULL_PITCH, _CLOSE_PITCH = np.radians(8), np.radians(3)
# The shares of the picture's height that the head and the upper body take.
_FACE, _WAIST = 0.6, 0.76
_LEAST_HEAD, _MOST_WAIST = 0.45, 0.62  # Shares of a character's size.
_WIDER, _CHIN_ROOM = 1.2, 0.06
_THREE_QUARTERS = np.radians(35)
_MARGIN = 1.12
_LEAPING_ROOM = 0.3  # Character sizes, on every side of one that has no targets to go by.
_MOST_FITTED = 64


def scene_view(actors: Sequence[Actor], view: View) -> View:
    """From a little ahead of the side, far enough for every character to leap."""
    tall = _HEIGHT * max(
        actor.character.size * (1 if actor.is_planar else 0.75) for actor in actors
    )
    across, _, deep = np.ptp([actor.place for actor in actors], axis=0)
    wide = tall + across
    distance = max(tall / view.height, wide / view.width) / float(view.metres_per_pixel(1))
    return replace(view, yaw=_YAW, pitch=_PITCH, distance=distance + deep)


def box_middle(centres: ArrayLike) -> Floats:
    """(..., 3), of the box round (actors, ..., 3) centres."""
    return (np.min(centres, axis=0) + np.max(centres, axis=0)) / 2


def aim(view: View, centres: Floats) -> Floats:
    """Where the camera looks, for (..., 3) centres. It keeps the floor low in the picture."""
    lowest = _LOWEST_AIM * view.height * float(view.metres_per_pixel(view.distance))
    return np.maximum(centres, [-np.inf, lowest, -np.inf])


def view_through(
    camera: AnyCamera, actors: Sequence[Actor], poses: Mapping[str, Pose], view: View
) -> View:
    """For actors that keep still, in a picture of the view's size. `shots` follows a take."""
    actor = subject_of(camera, actors)
    character, pose = actor.character, poses[actor.name]
    if isinstance(camera, SavedCamera):
        centre = camera.centre + (footing(character, pose) if camera.follows else 0)
        return replace(
            view, centre=centre, distance=camera.distance, yaw=camera.yaw, pitch=camera.pitch
        )
    if camera.size == "full":
        return holding(box_round(actors, poses), actors, view)
    return _close_view(camera, actor, pose, view)


def subject_of(camera: AnyCamera, actors: Sequence[Actor]) -> Actor:
    """The actor that it names, or else the first."""
    name = camera.follows if isinstance(camera, SavedCamera) else camera.actor
    return next((actor for actor in actors if actor.name == name), actors[0])


def footing(character: Character, pose: Pose) -> Floats:
    """(3,): the floor under its hips."""
    return _hips(character, character.skeleton.world(pose)) * [1, 0, 1]


def box_round(actors: Sequence[Actor], poses: Mapping[str, Pose]) -> Floats:
    """(2, 3)."""
    boxes = np.array([visible(actor).bounds(poses[actor.name]) for actor in actors])
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def reaches(actor: Actor) -> Iterator[Floats]:
    """(n, 3) points in its own frame, which between them show the room that it may need."""
    character, layout = visible(actor), actor.layout
    if layout is None:
        room = _LEAPING_ROOM * character.size * np.array([[-1, 0, -1], [1, 1, 1]])
        yield box_corners(character.bounds(character.stance) + room)
        return
    yield from map(character.vertices, sampled_poses(layout))


def sampled_poses(layout: Layout) -> Iterator[Pose]:
    """At home, and at each target, or at some of very many."""
    targets = [(s.name, target.pose) for s in layout.spaces for target in s.targets]
    yield (home := layout.pose({}))
    for space, pose in targets[:: 1 + len(targets) // _MOST_FITTED]:
        yield layout.overlaid(home, space, pose)


def carried(shown: ActorFrame) -> Floats | None:
    """(3,): how far over the floor it has gone from its origin, if it is one that travels."""
    if shown.actor.layout and not shown.travels:
        return None
    joints = shown.actor.character.joint_positions(shown.pose)
    return (joints.mean(axis=0) - shown.origin) * [1, 0, 1] if len(joints) else None


def holding(boxes: Floats, actors: Sequence[Actor], view: View) -> View:
    """From the front, with (..., 2, 3) boxes and the floor under them in the picture."""
    points = box_corners(boxes)
    under = points * [1, 0, 1] + [0, visible(actors[0]).floor, 0]
    return replace(view, yaw=0.0, pitch=_FULL_PITCH).framing(np.vstack([points, under]), _MARGIN)


def face_distance(height: float) -> float:
    """From which a head of this height fills a close-up."""
    return _distance_for(height / _FACE)


def _close_view(camera: AutoCamera, actor: Actor, pose: Pose, view: View) -> View:
    """It faces the body. One that is not upright, or keeps to a plane, is seen from aside."""
    character = actor.character
    head, skeleton, size = head_in(character), character.skeleton, character.size
    world, standing = skeleton.world(pose), skeleton.world(character.stance)
    trunk = head.place(standing) - _hips(character, standing)
    length = float(np.linalg.norm(trunk))
    # What is held, from the top of the head towards the hips. A toy's head may be an antenna.
    human = {"head", "leftLowerArm"} <= humanoid_bones(character).keys()
    span = max(head.height, 0 if human else _LEAST_HEAD * size)
    distance = face_distance(span)
    if camera.size == "waist":
        span = max(min(length + head.height / 2, _MOST_WAIST * size), span)
        distance = max(_distance_for(span / _WAIST), _WIDER * distance)
    distance = min(distance, _distance_for(_WIDER * size)) * max(1, 0.75 * view.height / view.width)
    share = min((span - head.height) / 2 / length, 1) if length else 0.0
    centre = head.place(world) + share * (_hips(character, world) - head.place(world))
    centre[1] -= _CHIN_ROOM * head.height * (camera.size == "face")
    facing = float(anatomy_of(character).heading(world)) if len(skeleton) else 0.0
    if actor.is_planar:
        facing = _THREE_QUARTERS * float(np.sin(facing))
    elif trunk[1] < 0.7 * length:
        facing += _THREE_QUARTERS
    return replace(view, centre=centre, distance=distance, yaw=facing, pitch=_CLOSE_PITCH)


def _hips(character: Character, world: Floats) -> Floats:
    pelvis = anatomy_of(character).pelvis
    return head_in(character).place(world) if pelvis is None else world[pelvis, :3, 3]


def _distance_for(height: float) -> float:
    return float(height / (2 * np.tan(np.radians(FIELD_OF_VIEW) / 2)))
