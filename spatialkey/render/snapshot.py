"""Pictures of a character, with no window."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from spatialkey.base.arrays import Floats
from spatialkey.base.quiet import silenced
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.control.view import View
from spatialkey.render.system import load_open3d


class Camera:
    """Use it in a `with` block: Open3D aborts if a second renderer starts before one is gone."""

    def __init__(
        self,
        character: Character,
        width: int = 960,
        height: int = 720,
        others: Sequence[Character] = (),
    ) -> None:
        open3d = load_open3d(offscreen=True)
        from spatialkey.render.canvas import Canvas
        from spatialkey.render.figure import Figure, shared_floor

        with silenced():
            self._renderer = open3d.visualization.rendering.OffscreenRenderer(width, height)
        self._canvas = Canvas(self._renderer.scene)
        floor = shared_floor(self._canvas, [character, *others]) if others else None
        self._figures = [Figure(self._canvas, each, floor) for each in (character, *others)]

    def picture(
        self, pose: Pose, view: View, middle: Floats | None = None, others: Sequence[Pose] = ()
    ) -> NDArray[np.uint8]:
        """(height, width, 3). The floor is lit under `middle`, by default the view's centre."""
        self._canvas.look(view)
        for figure, each in zip(self._figures, (pose, *others), strict=True):
            figure.show(each, view, view.centre if middle is None else middle)
        return np.asarray(self._renderer.render_to_image())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._canvas.scene = None
        del self._renderer
