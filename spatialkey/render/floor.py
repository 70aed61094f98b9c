"""The floor: faint tiles in a pool of light that follows the character."""

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.control.view import View
from spatialkey.render import colours
from spatialkey.render.canvas import Canvas, LiveMesh, quads
from spatialkey.render.lighting import cast_shadow, floor_colours

_TILES = 24
_TILES_A_SIZE = 5
_POOL = 1.15  # The light's radius, in character sizes.
_CHECKER = 0.07
_SHADOW_SHADE = 0.12
_SHADOW_LIFT = 1.5e-3


class Floor:
    def __init__(self, canvas: Canvas, height: float, size: float, spread: int = 1) -> None:
        """`spread` widens the light, and the tiles that it shows, so many times."""
        self.height, self._size, self._pool = height, size, _POOL * size * spread
        tiles = _TILES * spread
        self._middle: Floats = np.zeros(2)
        self._canvas, self.hidden = canvas, False
        self._shown: tuple[View, bool, bool] | None = None
        self._cells = np.indices((tiles, tiles)).T.reshape(-1, 1, 2) - tiles // 2
        self._mesh = LiveMesh(canvas, quads(tiles**2))

    def is_seen(self, view: View) -> bool:
        """From below, it is not drawn, and nor are the shadows on it."""
        return not self.hidden and view.eye[1] >= self.height

    def show(self, view: View) -> None:
        """The light is centred under the view."""
        if (shown := (view, self._canvas.smooth, self.hidden)) == self._shown:
            return
        self._shown, self._middle = shown, view.centre[::2]
        if not self.is_seen(view):
            self._mesh.hide()
            return
        tile = self._size / _TILES_A_SIZE
        cells = self._cells + np.round(self._middle / tile)
        corners = ((cells + np.array([[0, 0], [0, 1], [1, 1], [1, 0]])) * tile).reshape(-1, 2)
        shade = 1 + _CHECKER * (2 * (cells.sum(axis=-1) % 2) - 1)
        points = np.insert(corners, 1, self.height, axis=1).T.astype(np.float32, order="C")
        dark, lit = colours.BACKDROP[:, None], floor_colours(points, self._middle, self._pool, 1.0)
        self._mesh.update(points, (dark + (lit - dark) * np.repeat(shade, 4)).astype(np.float32))

    def hide(self) -> None:
        """Until it is next shown."""
        self._shown = None
        self._mesh.hide()

    def remove(self) -> None:
        self._mesh.remove()

    def shadow(self, positions: Floats, size: float) -> tuple[Floats, Floats]:
        """The (3, n) places and colours of the shadow of a figure of this size."""
        lift = _SHADOW_LIFT * min(size, self._size)  # Or a wide pool's would lie on top of it.
        flat = cast_shadow(positions, float(self.height), lift)
        return flat, floor_colours(flat, self._middle, self._pool, _SHADOW_SHADE)
