"""Lines of even width on screen, for targets, cursors and trails."""

import numpy as np
from numpy.typing import ArrayLike

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, unit
from spatialkey.control.view import View
from spatialkey.render.canvas import Canvas, LiveMesh, quads

_CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], dtype=float)
_CUBE = _CORNERS[[(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]]
# Turned a little, so that it looks like a cube from the front too.
_CUBE = quaternions.rotate(quaternions.from_rotvec([0.28, -0.42, -0.06]), _CUBE)
_ANGLES = np.linspace(0, 2 * np.pi, 33)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class Strokes:
    """Gathers a frame's lines, then draws them as one mesh of quads that face the eye.

    Widths and radii are in pixels. Lines with a `layer` are drawn over the scene, higher on top.
    """

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._mesh: LiveMesh | None = None
        self._capacity = 0
        self._view = View()
        self._quads: list[tuple[Floats, Floats]] = []

    def begin(self, view: View) -> None:
        self._view, self._quads = view, []

    def segments(self, ends: Floats, colour: ArrayLike, width: ArrayLike, layer: int = 0) -> None:
        """`ends` is (n, 2, 3); there is one colour and width, or one for each."""
        view, count = self._view, len(ends)
        depths = view.depth(ends)
        ahead = depths.min(axis=1, initial=np.inf) > view.distance / 40
        pixels = view.project(ends)
        half = np.broadcast_to(np.asarray(width) / 2, count)[:, None]
        along = unit(pixels[:, 1] - pixels[:, 0] + [1e-9, 0]) * half
        across = along[:, ::-1] * [-1, 1]
        start, end = pixels[:, 0] - along / 2, pixels[:, 1] + along / 2
        corners = np.stack([start - across, start + across, end + across, end - across], axis=1)
        if layer:
            depths = np.full_like(depths, self._layer_depth(layer))
        points = view.unproject(corners, depths[:, [0, 0, 1, 1]])
        tints = np.broadcast_to(colour, (count, 3))
        self._quads.append((points[ahead].reshape(-1, 3), np.repeat(tints[ahead], 4, axis=0)))

    def boxes(self, corners: ArrayLike, colour: ArrayLike, layer: int) -> None:
        """Filled rectangles, from (..., 4) pixels: left, top, right and bottom."""
        pixels = np.reshape(corners, (-1, 4))[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 2)
        points = self._view.unproject(pixels, self._layer_depth(layer))
        self._quads.append((points, np.broadcast_to(colour, points.shape)))

    def _layer_depth(self, layer: int) -> float:
        return self._view.distance * 0.1 * 0.95**layer

    def line(self, points: Floats, colour: ArrayLike, width: ArrayLike, layer: int = 0) -> None:
        self.segments(np.stack([points[:-1], points[1:]], axis=1), colour, width, layer)

    def ring(
        self, centre: Floats, radius: float, colour: ArrayLike, width: float, layer: int
    ) -> None:
        pixels = self._view.project(centre) + radius * _CIRCLE
        self.line(self._view.unproject(pixels, self._view.depth(centre)), colour, width, layer)

    def cubes(self, centres: Floats, half_sides: Floats, tints: Floats, widths: Floats) -> None:
        """Wireframe cubes, with sides in metres."""
        edges = centres[:, None, None] + half_sides[:, None, None, None] * _CUBE
        each = len(_CUBE)
        self.segments(
            edges.reshape(-1, 2, 3), np.repeat(tints, each, axis=0), np.repeat(widths, each)
        )

    def finish(self) -> None:
        points, tints = (
            np.concatenate([np.zeros((0, 3))] + [q[i] for q in self._quads]) for i in (0, 1)
        )
        if self._mesh is None or len(points) > 4 * self._capacity:
            if self._mesh is not None:
                self._mesh.remove()
            self._capacity = max(512, len(points) // 2)
            self._mesh = LiveMesh(self._canvas, quads(self._capacity))
        unused = ((0, 4 * self._capacity - len(points)), (0, 0))
        self._mesh.update(np.pad(points, unused), np.pad(tints, unused))
