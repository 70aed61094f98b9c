"""Light-field quilts: one picture of many views, as Looking Glass displays take them."""

import io

import numpy as np
from PIL import Image

from spatialkey.volumetric.colour import Pixels
from spatialkey.volumetric.display import Quilt
from spatialkey.volumetric.volume import Volume

_FIELD_OF_VIEW = np.radians(14)
_FINER = 2  # Views are drawn this much larger, and reduced.
_FARTHEST_SHADE = 0.4  # Lines dim towards the back, so that the near side of a wireframe reads.


def quilt_tag(quilt: Quilt) -> str:
    """What a file's name must end in, before its suffix, for players to know the layout."""
    return f"_qs{quilt.columns}x{quilt.rows}a{quilt.aspect:g}"


def quilt_picture(volume: Volume) -> Pixels:
    """(size, size, 3). Views run from the leftmost, at the bottom left, along rows and upwards.

    The camera slides sideways and its frustum shears, so that the upright plane through the
    volume's centre is the same in every view.
    """
    quilt = volume.display
    assert isinstance(quilt, Quilt)
    points = quilt.middles(*volume.indices()) / quilt.half[1]
    order = points[:, 2].argsort()  # Far to near in every view: later points paint over earlier.
    x, y, z = points[order].T
    shade = np.interp(z, np.quantile(z, (0.05, 0.7)), (_FARTHEST_SHADE, 1)) if len(z) else z
    paint = np.zeros((len(z), 4), np.uint8)
    paint[:, :3] = volume.colours()[order] * shade[:, None]
    dots = np.repeat(paint.view(np.uint32).ravel(), 4)

    distance, views = 1 / np.tan(_FIELD_OF_VIEW / 2), quilt.columns * quilt.rows
    growth = distance / (distance - z)
    width, height = (_FINER * side for side in quilt.tile)
    # The canvas has a border of two pixels, which takes the dots that miss the view.
    stride = width + 4
    rows = ((1 - y * growth) * height / 2 + 1.5).clip(0, height + 2).astype(np.intp) * stride
    picture = Image.new("RGB", (quilt.size, quilt.size))
    for view in range(views):
        angle = np.radians(quilt.cone) * ((view / (views - 1) - 0.5) if views > 1 else 0)
        eye = distance * np.tan(angle)
        across = (eye + (x - eye) * growth) / quilt.aspect
        columns = ((1 + across) * width / 2 + 1.5).clip(0, width + 2).astype(np.intp)
        canvas = np.zeros((height + 4, stride), np.uint32)
        canvas.put((rows + columns)[:, None] + [0, 1, stride, stride + 1], dots)
        drawn = Image.frombuffer("RGBX", (stride, height + 4), canvas, "raw", "RGBX", 0, 1)
        row, column = divmod(view, quilt.columns)
        corner = (
            column * quilt.size // quilt.columns,
            (quilt.rows - 1 - row) * quilt.size // quilt.rows,
        )
        picture.paste(drawn.reduce(_FINER, (2, 2, width + 2, height + 2)), corner)
    return np.asarray(picture)


def picture_png(picture: Pixels) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG", compress_level=3)
    return file.getvalue()
