"""Pictures of a character, with no window."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from spatialkey.base.arrays import Floats
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.control.view import View
from spatialkey.render.system import load_open3d, silenced


class Camera:
    """Use it in a `with` block: Open3D aborts if a second renderer starts before one is gone."""

    def __init__(self, character: Character, width: int = 960, height: int = 720) -> None:
        open3d = load_open3d(offscreen=True)
        from spatialkey.render.canvas import Canvas
        from spatialkey.render.figure import Figure

        with silenced():
            self._renderer = open3d.visualization.rendering.OffscreenRenderer(width, height)
        self._canvas = Canvas(self._renderer.scene)
        self._figure = Figure(self._canvas, character)

    def picture(self, pose: Pose, view: View, middle: Floats | None = None) -> NDArray[np.uint8]:
        """(height, width, 3). The floor is lit under `middle`, by default the view's centre."""
        self._canvas.look(view)
        self._figure.show(pose, view, view.centre if middle is None else middle)
        return np.asarray(self._renderer.render_to_image())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._canvas.scene = None
        del self._renderer
