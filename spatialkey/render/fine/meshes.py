"""Meshes under real lights. Open3D cannot change normals, so each is drawn only once."""

from typing import Any, NamedTuple

import numpy as np
import open3d
from open3d.visualization import rendering

from spatialkey.base.arrays import Bools, Floats, Ints, dots
from spatialkey.render.canvas import Canvas, Pixels
from spatialkey.render.fine.lights import FACING_LIGHT

LAYERS = 8


class Appearance(NamedTuple):
    """
    Attributes:
        texture, metal_map, rough_map: from `picture`. Each map multiplies its number.
        opacity: if given, it is blended by this and by its texture's alpha.
        layer: of those that are blended, the lower are drawn first.
    """

    texture: Any = None
    opacity: float | None = None
    layer: int = 0
    metal: float = 0.0
    roughness: float = 1.0
    metal_map: Any = None
    rough_map: Any = None
    casts: bool = True


def picture(pixels: Pixels | None) -> Any:
    return None if pixels is None else open3d.geometry.Image(np.ascontiguousarray(pixels))


class FineMeshes:
    """Points and normals are (n, 3), as they are seen: the eye is at the origin."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas, self._names = canvas, list[str]()

    def clear(self) -> None:
        while self._names:
            self._canvas.scene.remove_geometry(self._names.pop())

    def add_lit(
        self,
        points: Floats,
        triangles: Ints,
        normals: Floats,
        colours: Floats,
        uvs: Floats,
        look: Appearance,
    ) -> None:
        # The shader turns a normal round on a triangle's back, so fronts must agree with normals.
        wrong = dots(_fronts(points, triangles), normals[triangles].sum(axis=1)) < 0
        triangles, material = turned_over(triangles, wrong), _material(look)
        material.base_metallic, material.base_roughness = look.metal, look.roughness
        if look.metal_map is not None:
            material.metallic_img, material.roughness_img = look.metal_map, look.rough_map
        self._add(points, triangles, normals, colours, uvs, look, material, shaded=True)

    def add_even(
        self, points: Floats, triangles: Ints, colours: Floats, uvs: Floats, look: Appearance
    ) -> None:
        """It keeps its own colours, whatever the light."""
        material = _material(look)
        if look.opacity is None:
            material.shader = "defaultUnlit"
        else:
            # Only a lit shader blends, so all of it is turned to the eye, where the light is known.
            triangles = turned_over(triangles, faces_away(points, triangles))
            colours = colours / FACING_LIGHT
        normals = np.tile([0.0, 0.0, 1.0], (len(points), 1))
        self._add(points, triangles, normals, colours, uvs, look, material, shaded=False)

    def _add(
        self,
        points: Floats,
        triangles: Ints,
        normals: Floats,
        colours: Floats,
        uvs: Floats,
        look: Appearance,
        material: Any,
        *,
        shaded: bool,
    ) -> None:
        if not len(triangles) or not np.ptp(points, axis=0).any():
            return
        mesh = open3d.t.geometry.TriangleMesh(
            _single(points), triangles.astype(np.int32, order="C")
        )
        # The shader multiplies by the opacity twice.
        mesh.vertex.normals, mesh.vertex.colors = (
            _single(normals),
            _single(colours / (look.opacity or 1)),
        )
        mesh.vertex["texture_uvs"] = _single(uvs * [1, -1] + [0, 1])
        scene, name = self._canvas.scene, self._canvas.new_name()
        scene.add_geometry(name, mesh, material, False)
        # One that is blended would cast the shadow of its holes too.
        scene.scene.geometry_shadows(name, look.casts and look.opacity is None, shaded)
        if look.opacity is not None:
            scene.scene.set_geometry_priority(name, look.layer)
        self._names.append(name)


def faces_away(points: Floats, triangles: Ints) -> Bools:
    return dots(_fronts(points, triangles), points[triangles[:, 0]]) > 0


def turned_over(triangles: Ints, which: Bools) -> Ints:
    return np.where(which[:, None], triangles[:, ::-1], triangles)


def _fronts(points: Floats, triangles: Ints) -> Floats:
    a, b, c = points[triangles.T]
    return np.cross(b - a, c - a)


def _material(look: Appearance) -> Any:
    material = rendering.MaterialRecord()
    material.shader, material.base_roughness = "defaultLit", 1.0
    if look.texture is not None:
        material.albedo_img = look.texture
    if look.opacity is not None:
        # A highlight would shine on its holes.
        material.shader, material.has_alpha = "defaultLitTransparency", True
        material.base_color, material.base_reflectance = (1, 1, 1, look.opacity), 0.0
    return material


def _single(values: Floats) -> Floats:
    return np.array(values, np.float32, order="C")
