"""Preparing a material's texture for a renderer that only repeats, and cannot cut holes."""

import io

import numpy as np
from PIL import Image

from spatialkey.base.arrays import Bools, Floats, Ints
from spatialkey.base.errors import warn
from spatialkey.character.mesh import Material
from spatialkey.render.canvas import Pixels

_LARGEST_SIDE = 2048


def prepare(material: Material, uvs: Floats) -> tuple[Pixels | None, Floats]:
    """The texture as (height, width, 4), and UVs that give the material's wrap when repeated."""
    if material.image is None:
        return None, uvs
    try:
        with Image.open(io.BytesIO(material.image)) as image:
            image.thumbnail((_LARGEST_SIDE, _LARGEST_SIDE))
            pixels = np.array(image.convert("RGBA"))
    except (OSError, ValueError) as error:
        warn(f"a texture is damaged ({error}); drawing without it")
        return None, uvs
    cut = material.cutoff
    pixels[..., 3] = 255 if cut is None else 255 * (pixels[..., 3] >= 255 * cut)
    uvs = uvs.copy()
    for column, wrap in enumerate(material.wrap):
        if wrap == "clamp":
            # Repeat the edge pixels as far as the UVs go, within reason.
            size = pixels.shape[1 - column]
            texels = uvs[:, column] * size
            over = np.ceil([-texels.min(), texels.max() - size]).clip(0, _LARGEST_SIDE // 2)
            before, after = (over + 1).astype(int).tolist()
            pixels = pixels.take(np.arange(-before, size + after), axis=1 - column, mode="clip")
            whole = before + size + after
            uvs[:, column] = (texels + before).clip(0.5, whole - 0.5) / whole
        elif wrap == "mirror":
            pixels = np.concatenate([pixels, np.flip(pixels, 1 - column)], axis=1 - column)
            uvs[:, column] /= 2
    return pixels, uvs


def coverage(pixels: Pixels, uvs: Floats, triangles: Ints) -> tuple[Bools, Bools]:
    """Which triangles are wholly solid, and which partly: blended ones are drawn out of order."""
    holes = pixels[..., 3] == 0
    if not holes.any():
        return np.ones(len(triangles), dtype=bool), np.zeros(len(triangles), dtype=bool)
    sums = np.pad(holes.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    corners = uvs[triangles]
    corners = corners - np.floor(corners.min(axis=1, keepdims=True))
    size = np.array(holes.shape[::-1])
    wraps = (corners.max(axis=1) > 1.001).any(axis=1, keepdims=True)
    x0, y0 = np.where(wraps, 0, corners.min(axis=1) * size).astype(int).clip(0, size - 1).T
    x1, y1 = np.where(wraps, size, corners.max(axis=1) * size + 1).astype(int).clip(1, size).T
    inside = sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]
    return inside == 0, (inside > 0) & (inside < (x1 - x0) * (y1 - y0))
