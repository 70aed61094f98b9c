"""Drawing with no window."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from spatialkey.base.quiet import silenced
from spatialkey.render import matte
from spatialkey.render.system import load_open3d

_LARGEST_DOUBLED = 1920


class Offscreen:
    """Use it in a `with` block: Open3D aborts if a second renderer starts before one is gone."""

    def __init__(self, width: int, height: int, *, oversampled: bool = False) -> None:
        """If `oversampled`, and not too large, it is drawn twice as wide and then reduced."""
        self._scale = 2 if oversampled and max(width, height) <= _LARGEST_DOUBLED else 1
        width, height = self._scale * width, self._scale * height
        open3d = load_open3d(offscreen=True)
        from spatialkey.render.canvas import Canvas

        with silenced():
            self._renderer = open3d.visualization.rendering.OffscreenRenderer(width, height)
        self.canvas = Canvas(self._renderer.scene)
        # Its four samples a pixel are smooth enough. This second pass would only blur, slowly.
        self.canvas.scene.view.set_antialiasing(False)

    def grab(self) -> NDArray[np.uint8]:
        """(height, width, 3)."""
        return self._reduced(np.asarray(self._renderer.render_to_image()))

    def cut_out(self) -> NDArray[np.uint8]:
        """(height, width, 4), with no background."""
        pictures = []
        for shade in (0.0, matte.GREY):
            self.canvas.set_backdrop(np.full(3, shade))
            pictures.append(np.asarray(self._renderer.render_to_image()))
        return self._reduced(matte.cut_out(*pictures))

    def _reduced(self, picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
        return np.array(Image.fromarray(picture).reduce(2)) if self._scale > 1 else picture

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.canvas.scene = None
        del self._renderer
