"""A cartoon head as a warped unit sphere, with the means to draw and to lay hair on it.

Features are placed by `x` and `y` on the sphere seen from the front, each from -1 to 1.
Heights above the skin are in the same unit, the head's radius.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .mesh import Floats, Mesh, ramp, unit
from .model import Vector
from .shapes import circle, ellipsoid, sheet, spline, tube


def front(x: ArrayLike, y: ArrayLike) -> Floats:
    """Directions on the front of the sphere."""
    across, up = np.broadcast_arrays(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
    return np.stack([across, up, np.sqrt(np.maximum(1 - across**2 - up**2, 0))], axis=-1)


def bearing(azimuth: ArrayLike, elevation: ArrayLike) -> Floats:
    """Directions from degrees round towards +X, and up."""
    a, e = np.broadcast_arrays(np.radians(azimuth), np.radians(elevation))
    return np.stack([np.sin(a) * np.cos(e), np.sin(e), np.cos(a) * np.cos(e)], axis=-1)


def spot(directions: Floats, x: float, y: float, radius: float) -> Floats:
    """A soft round patch on both sides of the face."""
    folded = np.concatenate([np.abs(directions[..., :1]), directions[..., 1:]], axis=-1)
    return ramp(np.linalg.norm(folded - front(x, y), axis=-1), radius, 0)


@dataclass(frozen=True)
class Skull:
    centre: Vector
    radius: float
    # How far the chin has dropped, and how far the cheeks are blown out.
    jaw: float = 0.0
    cheeks: float = 0.0

    def surface(self, directions: Floats) -> Floats:
        x, y, z = np.moveaxis(directions, -1, 0)
        low, ahead = ramp(y, 0.1, -1.0), ramp(z, -0.5, 0.6)
        swell = 1 + (0.045 + self.cheeks) * spot(directions, 0.66, -0.48, 0.6)
        chin = ramp(y, -0.55, -1.0) * ramp(np.abs(x), 0.7, 0.0) * ahead
        drop = self.jaw * ramp(y, -0.42, -0.85) * ahead
        shape = [
            x * swell * (0.98 + 0.04 * low),
            y * 1.02 - 0.05 * chin - drop,
            z * swell * (1 - 0.1 * ahead) + 0.27 * low,
        ]
        return np.asarray(self.centre) + self.radius * np.stack(shape, axis=-1)

    def normals(self, directions: Floats) -> Floats:
        east = unit(np.cross([0.013, 1.0, 0.007], directions)) * 0.02
        north = np.cross(directions, east)
        along = [
            self.surface(unit(directions + step)) - self.surface(unit(directions - step))
            for step in (east, north)
        ]
        return unit(np.cross(along[0], along[1]))

    def at(self, directions: Floats, height: ArrayLike = 0.0) -> Floats:
        lift = self.radius * np.asarray(height, dtype=float)[..., None]
        return self.surface(directions) + self.normals(directions) * lift

    def decal(self, directions: Floats, height: ArrayLike, colour: str, closed: bool) -> Mesh:
        """A grid laid on the skin and shaded like it."""
        mesh = sheet(self.at(directions, height), colour, closed)
        return replace(mesh, normals=self.normals(directions).reshape(-1, 3))

    def disc(self, oval: tuple[float, float, float, float], height: float, colour: str) -> Mesh:
        """A flat oval, given as x, y and two radii."""
        x, y, width, tall = oval
        cos, sin = circle(18)
        rings = np.array([[1.0], [0.0]])
        return self.decal(
            front(x + width * rings * cos, y + tall * rings * sin), height, colour, closed=True
        )

    def stroke(self, keys: ArrayLike, height: float, colour: str, count: int = 14) -> Mesh:
        """A raised brush stroke through rows of x, y and half-width."""
        x, y, width = spline(keys, count).T
        width = np.maximum(width, 0.002) * self.radius
        width[[0, -1]] = 0
        on = front(x, y)
        return tube(self.at(on, height), width, width * 0.45, self.normals(on), colour, 6)

    def lock(self, keys: ArrayLike, colour: str, count: int = 14, sides: int = 8) -> Mesh:
        """A lock of hair through rows of azimuth, elevation, height and half-width."""
        azimuth, elevation, height, width = spline(keys, count).T
        width = np.maximum(width, 0.004) * self.radius
        width[[0, -1]] = 0
        on = bearing(azimuth, elevation)
        return tube(self.at(on, height), width, width * 0.45, self.normals(on), colour, sides)

    def scalp(self, hairline: ArrayLike, colour: str, sides: int = 40) -> Mesh:
        """A cap of hair, down to a hairline given as elevations from the brow to the nape."""
        half = spline(hairline, sides // 2 + 1)
        edge = np.concatenate([half, half[-2:0:-1]])
        along = np.array([0, 0.01, 0.05, 0.12, *np.linspace(0.2, 1, 9)])[:, None]
        height = 0.14 * np.sqrt(1 - (1 - np.minimum(along / 0.3, 1)) ** 2) - 0.02
        on = bearing(np.arange(sides) * 360 / sides, edge + (90 - edge) * along)
        return sheet(self.at(on, height), colour)

    def ears(self, colour: str, shade: str) -> Mesh:
        centre = self.at(bearing(88, -14), 0.04)
        ear = ellipsoid(centre, self.radius * np.array([0.15, 0.2, 0.08]), colour)
        hollow = centre + self.radius * np.array([0.02, 0.0, 0.08])
        nearness = np.linalg.norm(ear.points - hollow, axis=1) / self.radius
        return ear.tinted(shade, ramp(nearness, 0.15, 0.05)).paired()
