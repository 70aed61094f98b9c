"""The studio's view: what it frames, how it eases there, and how it follows those who travel."""

from dataclasses import replace

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.character.anatomy import anatomy_of
from spatialkey.control.layout import FRONT
from spatialkey.control.view import View, box_corners
from spatialkey.motion.ballistics import rise_of
from spatialkey.motion.transitions.reel import in_space
from spatialkey.stage.actor import Actor, on_stage
from spatialkey.stage.cameras import FULL
from spatialkey.stage.frame import ActorFrame
from spatialkey.stage.goals import goals_of, place_at
from spatialkey.stage.performance import Performance
from spatialkey.stage.take import Take

_HALF_LIFE, _CHASE_HALF_LIFE = 0.06, 0.2
_FRAMED_POSES, _WAYPOINTS = 24, 8
OVERLOOKING = np.array([-0.3, -0.7, -1.0])
_FROM_ABOVE = np.array([0, -0.28, -1.0])


class Camera:
    """Attributes:
    view: on the stage. `goal` is the one that it is easing to.
    following: whether it keeps up with an actor that has no targets to stay with.
    surveying: whether it shows whole routes, and so stays put as they are walked.
    chosen: the name of the project's camera that was last saved or looked through.
    """

    def __init__(self) -> None:
        self.view = View()
        self.goal: View | None = None
        self.following, self.surveying, self.chosen = True, False, FULL.name

    @property
    def settled(self) -> View:
        """Where it is, or soon will be."""
        return self.goal or self.view

    def tick(self, dt: float) -> None:
        if self.goal is not None:
            self.view = self.view.towards(self.goal, 1 - 0.5 ** (dt / _HALF_LIFE))
            if lengths(self.view.eye - self.goal.eye) < 1e-3 * self.view.distance:
                self.cut(self.view.towards(self.goal, 1.0))

    def cut(self, view: View) -> None:
        self.view, self.goal = view, None

    def resize(self, width: int, height: int) -> None:
        self.view = replace(self.view, width=max(width, 1), height=max(height, 1))

    def carry(self, shift: Floats) -> None:
        """Exactly with an actor's travel, so that its targets keep their places in the picture."""
        if shift.any() and not self.surveying:
            self.view = replace(self.view, centre=self.view.centre + shift)
            self.goal = self.goal and replace(self.goal, centre=self.goal.centre + shift)

    def chase(self, centre: Floats, dt: float) -> None:
        view = self.view
        gap = centre - view.centre
        if (
            self.following
            and not self.goal
            and np.abs(gap).max() > view.metres_per_pixel(view.distance)
        ):
            self.view = replace(
                view, centre=view.centre + gap * (1 - 0.5 ** (dt / _CHASE_HALF_LIFE))
            )


def home_direction(actor: Actor) -> Floats:
    """In its own frame: the one that its layout was arranged for, or else the usual."""
    if actor.layout is None:
        return _FROM_ABOVE
    return FRONT if actor.layout.view is None else actor.layout.view


def extent(shown: ActorFrame, origin: Floats) -> Floats:
    """(n, 3) points on the stage that a view of an actor should hold."""
    actor, character = shown.actor, shown.actor.character
    if actor.layout is None:
        room = character.size * np.array([[-0.7, 0, -0.4], [0.7, 1.15, 0.4]])
        return box_corners(
            body_centre(shown) * [1, 0, 1] + [0, origin[1] + character.floor, 0] + room
        )
    targets = [target for space in actor.spaces for target in space.targets]
    poses = [t.pose for t in targets[:: 1 + len(targets) // _FRAMED_POSES]] or [character.stance]
    surface = [character.vertices(pose)[:: 1 + len(character.mesh) // 500] for pose in poses]
    places = np.reshape([target.position for target in targets], (-1, 1, 3))
    cubes = box_corners(places + 0.05 * character.size * np.array([[-1], [1]]))
    return on_stage(np.vstack([*surface, cubes]), origin, actor.heading)


def flown_to(performance: Performance, points: Floats) -> Floats:
    """An actor's (n, 3) points, with the same at the top of its highest flight."""
    rise = max((rise_of(each.end - each.start, 0) for each in performance.flights), default=0.0)
    return np.vstack([points, points + np.array([0, rise, 0])])


def routes_in(take: Take | None) -> Floats:
    """(n, 3) points on the stage: the feet and the heads of those who walk to goals, on the way."""
    points: list[Floats] = [np.zeros((0, 3))]
    for each in map(take.performance, goals_of(take)) if take else ():
        assert each
        places = np.array([place_at(each, t)[0] for t in np.linspace(0, each.length, _WAYPOINTS)])
        points += [in_space(places, up) for up in (0.0, 1.2 * each.actor.character.size)]
    return np.vstack(points)


def only_walks(actor: Actor) -> bool:
    return all(len(space.targets) < 2 for space in actor.spaces)


def body_centre(shown: ActorFrame) -> Floats:
    if shown.forces:
        return shown.forces.centre
    joints = shown.actor.character.joint_positions(shown.pose)
    return joints.mean(axis=0) if len(joints) else shown.origin


def travel_of(shown: ActorFrame) -> Floats:
    """(3,): how far over the floor its layout or its take has carried it."""
    pelvis = anatomy_of(shown.actor.character).pelvis if shown.travels else None
    if pelvis is None:
        return np.zeros(3)
    return (shown.actor.character.joint_positions(shown.pose)[pelvis] - shown.origin) * [1, 0, 1]
