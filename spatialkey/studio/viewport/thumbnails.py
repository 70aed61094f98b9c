"""Showing the chosen space's targets as pictures of their poses."""

import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Bools, Floats, Ints, lengths, unit
from spatialkey.base.srgb import to_display
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.humanoid.hand import hands_of
from spatialkey.control.editing import spacing
from spatialkey.control.layout import FRONT, Layout
from spatialkey.control.space import Space
from spatialkey.control.view import screen_axes
from spatialkey.render import colours
from spatialkey.render.canvas import Canvas, LiveMesh, Pixels, quads
from spatialkey.render.thumbnails import Painter, close_on
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.tool import shown_spaces

_SIDE, _MOST = 96, 400  # Pixels of each picture; targets.
_PATIENCE = 0.05  # Seconds of painting for each picture of the window.
_PLATE = 255 * to_display(0.9 * colours.FLOOR)
SQUARE = np.array([[-1.0, 1], [1, 1], [1, -1], [-1, -1]])


class Framed(NamedTuple):
    """The space with pictures, half the side of one in metres, and the targets that have one."""

    space: str
    half: float
    targets: Bools


class Thumbnails:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._subject: object = None
        self._painter: tuple[object, Painter] | None = None
        self._waiting: Iterator[Pixels] = iter(())
        self._pictures: list[Pixels] = []
        self._mesh: LiveMesh | None = None
        self.shown: Framed | None = None

    def show(self, session: Session, nearer: float) -> bool:
        """Says whether they are ready. Their depths are multiplied by `nearer`."""
        layout, chosen, self.shown = session.layout, session.document.state.space, None
        spaces = shown_spaces(session) if session.thumbnails and not session.sliding else ()
        space = next((s for s in spaces if s.name == chosen and 0 < len(s.targets) <= _MOST), None)
        ready = True
        if layout and space and (ready := self._painted(session, layout, space)) and self._mesh:
            view = session.view
            most = 0.085 * view.height * float(view.metres_per_pixel(view.distance))
            half = min(0.36 * spacing(layout, space), most)
            self.shown = Framed(space.name, half, ~_over_the_body(session, space))
            squares = half * self.shown.targets[:, None, None] * SQUARE @ view.axes[:2]
            corners = view.seen(space.positions[:, None] + squares)
            places = np.array(nearer * corners.reshape(-1, 3).T, np.float32, order="C")
            self._mesh.update(places, np.ones_like(places), seen=True)
        elif self._mesh:
            self._mesh.hide()
        return ready

    def _painted(self, session: Session, layout: Layout, space: Space) -> bool:
        hidden = session.document.actor.hidden_names("part")
        if (subject := (space.name, [t.pose for t in space.targets], hidden)) != self._subject:
            if self._painter is None or self._painter[0] != (layout.character, hidden):
                self._painter = (layout.character, hidden), Painter(layout.character, hidden)
            self._subject, self._pictures = subject, []
            self._waiting = _pictures(self._painter[1], layout, space)
            if self._mesh:
                self._mesh.remove()
            self._mesh = None
        deadline = time.perf_counter() + _PATIENCE
        for picture in self._waiting:
            self._pictures.append(picture)
            if time.perf_counter() > deadline:
                return False
        if self._mesh is None:
            atlas, uvs = _atlas(self._pictures)
            self._mesh = LiveMesh(self._canvas, quads(len(self._pictures))[:, ::-1], uvs, atlas)
        return True


def _over_the_body(session: Session, space: Space) -> Bools:
    """A picture there would hide the character itself."""
    character, view = session.document.character, session.view
    if session.close_up.on or not anatomy_of(character).limbs:
        return np.zeros(len(space.targets), bool)
    anatomy = anatomy_of(character)
    trunk = character.joint_positions(space.targets[0].pose)[[anatomy.pelvis or 0, *anatomy.spine]]
    gaps = lengths((space.positions[:, None] - trunk) @ view.axes[:2].T).min(axis=1)
    return np.asarray(gaps < 0.1 * character.size)


def _pictures(painter: Painter, layout: Layout, space: Space) -> Iterator[Pixels]:
    """A hand is seen by itself, with its fingers up."""
    character, home, joints = layout.character, layout.pose({}), layout.owned[space.name][0]
    poses = [layout.overlaid(home, space.name, target.pose) for target in space.targets]
    axes = screen_axes(FRONT if layout.view is None else layout.view)
    only: Ints | None = None
    for hand in hands_of(character).values():
        if joints.size and character.skeleton.subtree[hand.wrist, joints].all():
            along, across, palm = hand.axes_in(character.skeleton.world(home))
            back, only = (
                unit(palm + 0.8 * across),
                np.flatnonzero(character.skeleton.subtree[hand.wrist]),
            )
            axes = np.array([np.cross(along, back), along, back])
    box = close_on(character, poses, axes)
    for pose in poses:
        yield painter.picture(pose, axes, box, _SIDE, only)


def _atlas(pictures: list[Pixels]) -> tuple[Pixels, Floats]:
    """All on their plates in one picture, and the UVs of each one's corners."""
    across = math.ceil(math.sqrt(len(pictures)))
    tiles = np.full((across * across, _SIDE, _SIDE, 4), 255, np.uint8)
    alphas = np.array(pictures)[..., 3:] / 255
    tiles[: len(pictures), ..., :3] = np.array(pictures)[..., :3] * alphas + _PLATE * (1 - alphas)
    atlas = tiles.reshape(across, across, _SIDE, _SIDE, 4).swapaxes(1, 2)
    middles = np.column_stack(np.divmod(np.arange(len(pictures)), across)[::-1]) + 0.5
    uvs = (middles[:, None] + SQUARE * [0.48, -0.48]) / across
    return atlas.reshape(across * _SIDE, across * _SIDE, 4), uvs.reshape(-1, 2)
