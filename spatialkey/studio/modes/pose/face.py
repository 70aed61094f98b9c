"""Shaping a face with the pointer: drag a point of it, or trace a line and draw it anew."""

from collections.abc import Callable

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.character.face.fitting import FaceFit, evenly
from spatialkey.character.face.head import head_in
from spatialkey.character.picking import SurfacePoint, pick_surface
from spatialkey.character.pose import Pose
from spatialkey.render import colours
from spatialkey.render.strokes import Strokes
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.pointer import Pointer

_POINTS = 12  # Of a traced line.
_SHORTEST = 12  # Pixels.


class FaceSketch:
    """Attributes:
    traced: the line that the next stroke redraws.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self.traced: list[SurfacePoint] = []
        self._stroke: list[Floats] = []
        # What has been shaped stays put while more is, until something else changes the pose.
        self._shaped: tuple[Pose | None, list[SurfacePoint]] = None, []

    def dragging(self, pointer: Pointer) -> Callable[[Pointer], None] | None:
        """What a drag from here does, if the chosen space's morphs move the spot."""
        spots, session = self._spots(pointer.pixel[None]), self._session
        if not spots or not self._fit(spots).can_move:
            return None
        held, view = self._held_beside(spots), session.body_view
        fit, metres = self._fit([*held, *spots]), view.metres_per_pixel(view.depth(spots[0].place))

        def drag(now: Pointer) -> None:
            goals = fit.places.copy()
            goals[-1] += (now.pixel - pointer.pixel) * [metres, -metres]
            self._shape(fit.to_points(goals), [*held, *spots])

        return drag

    def stroking(self, pointer: Pointer) -> Callable[[Pointer], None]:
        self._stroke = [pointer.pixel]
        return lambda now: self._stroke.append(now.pixel)

    def end_stroke(self) -> None:
        """A click forgets the traced line."""
        session, stroke, self._stroke = self._session, np.array(self._stroke), []
        if not len(stroke):
            return
        traced, self.traced = self.traced, []
        if lengths(np.diff(stroke, axis=0)).sum() < _SHORTEST:
            return
        if not traced:
            spots = self._spots(evenly(stroke, _POINTS))
            self.traced = spots if len(spots) > 2 and self._fit(spots).can_move else []
            session.say(_REDRAW if self.traced else _NOTHING_THERE)
            return
        view, held = session.body_view, self._held_beside(traced)
        depth = float(np.mean([view.depth(spot.place) for spot in traced]))
        seen = view.unproject(stroke, depth) @ view.axes[:2].T
        # The fit has no perspective, so the stroke goes by how it differs from the line as seen.
        places = np.array([spot.place for spot in traced])
        slip = (
            places @ view.axes[:2].T - view.unproject(view.project(places), depth) @ view.axes[:2].T
        )
        pose = self._fit([*held, *traced]).to_stroke(seen + slip.mean(axis=0), len(held))
        self._shape(pose, [*held, *traced])
        session.say("Trace another line, or press A to keep this face as a target.")

    def draw(self, strokes: Strokes) -> None:
        view = strokes.view
        if self.traced:
            strokes.line(np.array([spot.place for spot in self.traced]), colours.GHOST, 3, layer=4)
        if len(self._stroke) > 1:
            hue = colours.SELECTED if self.traced else colours.GHOST
            strokes.line(view.unproject(np.array(self._stroke), view.distance), hue, 3, layer=5)

    def _held_beside(self, spots: list[SurfacePoint]) -> list[SurfacePoint]:
        """What has been shaped, but for what is near enough to these to be the same feature."""
        session, (pose, shaped) = self._session, self._shaped
        if pose is not session.shaping.pose:
            return []
        places = np.array([spot.place for spot in spots])
        near = 0.12 * head_in(session.document.character).height
        return [each for each in shaped if lengths(places - each.place).min() > near]

    def _shape(self, pose: Pose, spots: list[SurfacePoint]) -> None:
        self._session.shaping.shape_face(pose)
        self._shaped = self._session.shaping.pose, spots

    def _spots(self, pixels: Floats) -> list[SurfacePoint]:
        session, view = self._session, self._session.body_view
        rays, hidden = (
            view.unproject(pixels, 1.0) - view.eye,
            session.document.actor.hidden_names("part"),
        )
        found = pick_surface(session.document.character, session.pose, view.eye, rays, hidden)
        return [spot for spot in found if spot]

    def _fit(self, spots: list[SurfacePoint]) -> FaceFit:
        session = self._session
        character, axes = session.document.character, session.body_view.axes
        return FaceFit(character, session.pose, spots, axes, session.shaping.morphs)


_REDRAW = "Now Shift+drag the shape that this line should have."
_NOTHING_THERE = "No morph of this space moves that line. Trace a brow, an eyelid or the lips."
