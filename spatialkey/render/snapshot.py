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


class Offscreen:
    """Use it in a `with` block: Open3D aborts if a second renderer starts before one is gone."""

    def __init__(self, width: int, height: int) -> None:
        open3d = load_open3d(offscreen=True)
        from spatialkey.render.canvas import Canvas

        with silenced():
            self._renderer = open3d.visualization.rendering.OffscreenRenderer(width, height)
        self.canvas = Canvas(self._renderer.scene)
        # Its four samples a pixel are smooth enough. This second pass would only blur, slowly.
        self.canvas.scene.view.set_antialiasing(False)

    def grab(self) -> NDArray[np.uint8]:
        """(height, width, 3)."""
        return np.asarray(self._renderer.render_to_image())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.canvas.scene = None
        del self._renderer


class Camera(Offscreen):
    def __init__(
        self,
        character: Character,
        width: int = 960,
        height: int = 720,
        others: Sequence[Character] = (),
    ) -> None:
        super().__init__(width, height)
        from spatialkey.render.figure import Figure, shared_floor

        floor = shared_floor(self.canvas, [character, *others]) if others else None
        self._figures = [Figure(self.canvas, each, floor) for each in (character, *others)]

    def picture(
        self, pose: Pose, view: View, middle: Floats | None = None, others: Sequence[Pose] = ()
    ) -> NDArray[np.uint8]:
        """The floor is lit under `middle`, by default the view's centre."""
        self.canvas.look(view)
        for figure, each in zip(self._figures, (pose, *others), strict=True):
            figure.show(each, view, view.centre if middle is None else middle)
        return self.grab()
