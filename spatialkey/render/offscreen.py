"""Drawing to an array: with no window, or where Open3D cannot, through a hidden one."""

import atexit
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.quiet import silenced
from spatialkey.render import matte
from spatialkey.render.system import display_problem, load_open3d, renders_in_a_window

_LARGEST_DOUBLED = 1920


class Offscreen:
    """Use it in a `with` block: Open3D aborts if a second renderer starts before one is gone."""

    def __init__(self, width: int, height: int, *, oversampled: bool = False) -> None:
        """If `oversampled`, and not too large, it is drawn twice as wide and then reduced."""
        self._scale = 2 if oversampled and max(width, height) <= _LARGEST_DOUBLED else 1
        width, height = self._scale * width, self._scale * height
        visualization = load_open3d(offscreen=not renders_in_a_window()).visualization
        from spatialkey.render.canvas import Canvas

        kind = (
            _WindowRenderer if renders_in_a_window() else visualization.rendering.OffscreenRenderer
        )
        with silenced():
            self._renderer = kind(width, height)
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


class _WindowRenderer:
    """What we use of Open3D's `OffscreenRenderer`. The picture need not fit the screen."""

    def __init__(self, width: int, height: int) -> None:
        from open3d.visualization import rendering

        self._application, window = _hidden_window()
        self.scene, self._size = rendering.Open3DScene(window.renderer), (width, height)

    def render_to_image(self) -> Any:
        return self._application.render_to_image(self.scene, *self._size)


@cache
def _hidden_window() -> tuple[Any, Any]:
    """The application and its window, which last as long as the process."""
    from open3d.visualization import gui

    if problem := display_problem():
        raise SpatialkeyError(f"rendering through a window needs a display, and {problem}")
    (application := gui.Application.instance).initialize()
    window = application.create_window("spatialkey", 64, 64)
    window.show(False)
    atexit.register(lambda: (application.quit(), application.run_one_tick()))
    return application, window
