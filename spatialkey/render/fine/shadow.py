"""A soft shadow on the floor, as alpha, so that it lies on any background.

Rays are traced from the floor under a coarse grid of pixels: some to a wide key light, and some to
the sky, which darkens the floor about whatever touches it.
"""

import numpy as np
import open3d
from scipy import ndimage

from spatialkey.base.arrays import Floats, Ints, unit
from spatialkey.control.view import View, screen_axes
from spatialkey.render.batches import RAMP, ramp_uvs
from spatialkey.render.fine.lights import key_over_floor
from spatialkey.render.fine.meshes import Appearance, FineMeshes, picture
from spatialkey.render.floor import Floor

_ROWS = 240  # Of the grid, at most.
# Each point has so many rays of each kind, and a square of points so wide shares out one pattern.
_RAYS, _TILE = 8, 3
_KEY_WIDTH = 0.07  # Radians, from its middle.
_KEY_SHADE, _SKY_SHADE = 0.4, 0.6
_ON_A_FLOOR = 2.4  # A power of the light that is left: a dark floor needs a deeper shadow.
_SKY_REACH, _LIFT = 0.2, 1.5e-3  # In character sizes.


def draw_shadow(
    meshes: FineMeshes, places: Floats, triangles: Ints, floor: Floor, size: float, view: View
) -> None:
    """Of (n, 3) triangles among places on the stage, on the floor or where it would be."""
    step, level = max(view.height / _ROWS, 2), floor.height + _LIFT * size
    shape = int(view.height / step) + 3, int(view.width / step) + 3
    rows, columns = np.indices(shape)
    rays = view.unproject(np.stack([columns - 0.5, rows - 0.5], axis=-1) * step, 1.0) - view.eye
    if not len(triangles) or view.eye[1] <= level or not (down := rays[..., 1] < -1e-3).any():
        return
    spots = view.eye + rays * ((level - view.eye[1]) / np.minimum(rays[..., 1:2], -1e-3))
    key, reach = key_over_floor(view), _SKY_REACH * size
    heights = np.maximum(places[:, 1:2] - level, 0)
    ground, spare = (
        np.vstack([places, places - key * heights / key[1]]),
        reach + 0.3 * heights.max(),
    )
    near = (spots > ground.min(axis=0) - spare) & (spots < ground.max(axis=0) + spare)
    if not (near := down & near[..., 0] & near[..., 2]).any():
        return

    world = open3d.t.geometry.RaycastingScene()
    world.add_triangles((places - view.centre).astype(np.float32), triangles.astype(np.uint32))
    discs = _disc(_RAYS * _TILE**2).reshape(_RAYS, -1, 2).swapaxes(0, 1)
    discs = discs[(rows % _TILE * _TILE + columns % _TILE)[near]]

    def blocked(ways: Floats, within: float) -> Floats:
        starts = np.broadcast_to(spots[near, None] - view.centre, ways.shape)
        hits = world.test_occlusions(np.dstack([starts, ways]).astype(np.float32), 0.0, within)
        return hits.numpy().mean(axis=1)

    to_key = unit(key + _KEY_WIDTH * discs @ screen_axes(-key)[:2])
    to_sky = np.insert(discs, 1, np.sqrt(1 - (discs**2).sum(axis=-1)), axis=-1)
    shade = np.zeros(shape)
    light = (1 - _KEY_SHADE * blocked(to_key, np.inf)) * (1 - _SKY_SHADE * blocked(to_sky, reach))
    shade[near] = 1 - light ** (1 if floor.hidden else _ON_A_FLOOR)
    shade = ndimage.gaussian_filter(ndimage.uniform_filter(shade, _TILE), 0.8).ravel()

    corners = np.arange(shade.size).reshape(shape)[:-1, :-1].reshape(-1, 1, 1)
    below = shape[1]
    cells = (corners + np.array([[0, below, 1], [1, below, below + 1]])).reshape(-1, 3)
    cells = cells[(shade[cells].max(axis=1) > 1 / 512) & down.ravel()[cells].all(axis=1)]
    if len(cells):
        used, cells = np.unique(cells, return_inverse=True)
        points, look = view.seen(spots.reshape(-1, 3)[used]), Appearance(picture(RAMP), 1.0)
        meshes.add_even(points, cells.reshape(-1, 3), 0 * points, ramp_uvs(shade[used]), look)


def _disc(count: int) -> Floats:
    """(count, 2) points spread evenly over a unit disc, from its middle outwards."""
    numbers = np.arange(count) + 0.5
    points = np.sqrt(numbers / count) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * numbers)
    return np.column_stack([points.real, points.imag])
