"""Handles in front of Open3D's scene: meshes that change in place, and a camera.

All is drawn unlit, with our own light in the vertex colours, because Open3D cannot update normals.
A canvas is `smooth` (anti-aliased, through the renderer's post-processing) or not, which on a
software renderer is several times faster. Without post-processing nothing converts linear colours
for the display, so we do.

Open3D's camera stays at the origin, and the vertices are brought before it. Its drawing thread
reads them some time after a camera would have moved, which would throw marks off their places.
"""

import time
from itertools import count
from typing import Any

import numpy as np
import open3d
from numpy.typing import NDArray
from open3d.visualization import rendering

from spatialkey.base.arrays import Bools, Floats, Ints
from spatialkey.base.srgb import to_display
from spatialkey.control.view import FIELD_OF_VIEW, View
from spatialkey.render import colours
from spatialkey.render.lens import lens_of
from spatialkey.render.sides import cull
from spatialkey.render.vertex_buffers import fill_colours, fill_positions

Pixels = NDArray[np.uint8]

# Lit by this much of the default sky, a see-through mesh keeps its own colours.
_UNIT_LIGHT = 52_000
# The sky also shines on its holes, so the sky is dimmed, and its colours raised, by this much.
_DIMMING = 50
# The sky lights both sides of a surface with this normal alike, and a little blue.
_EVEN_NORMAL, _UNDO_SKY = np.array([0.86, 0, 0.51], np.float32), (1.0, 0.978, 0.968)
# A glow is a surface that is all but clear, and so much the brighter.
GLOW_OPACITY, GLOW_DEPTH = 1 / 256, 0.9998
_JUST_NEARER = np.array([[GLOW_DEPTH]] * 3 + [[1]])
UNSEEN = 1 / 512
_RETIREMENT = 30.0  # Seconds.
_AS_SEEN = np.eye(4, 3)
_POINTS_AND_COLOURS = rendering.Scene.UPDATE_POINTS_FLAG | rendering.Scene.UPDATE_COLORS_FLAG
# Textures are decoded as they are sampled, so one more encoding leaves display values.
_ENCODED_TWICE = np.round(255 * to_display(np.arange(256) / 255)).astype(np.uint8)


def quads(count: int) -> Ints:
    """(2 count, 3): triangles for quads whose corners follow each other."""
    return np.add.outer(4 * np.arange(count), [0, 1, 2, 0, 2, 3]).reshape(-1, 3)


class Canvas:
    def __init__(self, scene: Any, *, smooth: bool = True) -> None:
        self.scene = scene
        self.smooth = smooth
        self.meshes: list[LiveMesh] = []
        self.view = View()
        self._names = count()
        self._retired: list[tuple[float, object]] = []
        scene.scene.enable_sun_light(False)
        scene.scene.enable_indirect_light(True)
        scene.scene.set_indirect_light_intensity(_UNIT_LIGHT / _DIMMING)
        scene.view.set_shadowing(False)
        scene.view.set_ambient_occlusion(False)
        grading = rendering.ColorGrading
        scene.view.set_color_grading(grading(grading.Quality.ULTRA, grading.ToneMapping.LINEAR))
        self.set_smooth(smooth)

    def set_smooth(self, smooth: bool) -> None:
        """For the meshes that are updated from now on, which all should be."""
        self.smooth = smooth
        self.scene.view.set_post_processing(smooth)
        self.set_backdrop(colours.BACKDROP)

    def set_backdrop(self, colour: Floats) -> None:
        backdrop = to_display(colour)  # Open3D decodes this too.
        self.scene.set_background([*(backdrop if self.smooth else to_display(backdrop)), 1])

    def look(self, view: View) -> None:
        """For the meshes that are updated from now on."""
        if view is self.view:
            return
        camera, self.view = self.scene.camera, view
        near, far = view.distance / 50, view.distance * 50
        vertical = rendering.Camera.FovType.Vertical
        camera.set_projection(FIELD_OF_VIEW, view.width / view.height, near, far, vertical)
        camera.look_at([0, 0, -1], [0, 0, 0], [0, 1, 0])

    def clear(self) -> None:
        for mesh in list(self.meshes):
            mesh.remove()

    def retire(self, buffers: object) -> None:
        """Keep arrays alive until the drawing thread must be done with them."""
        now = time.perf_counter()
        self._retired = [(then, old) for then, old in self._retired if now - then < _RETIREMENT]
        self._retired.append((now, buffers))

    def new_name(self) -> str:
        return f"mesh {next(self._names)}"


class LiveMesh:
    """Fixed triangles whose vertices and colours change. It shows from its first `update`.

    Args:
        uvs: (vertices, 2), v downwards.
        texture: (height, width, 4), sRGB.
        opacity: if given, it is blended by this and by its texture's alpha.
        culled: which triangles are not seen from behind.
        glow: if given, it is added to a surface in the same place. A canvas that is not smooth
            adds display values, which would be too bright, and so takes only this share.
        earlier: of the meshes that are blended, those with more of this are drawn first.

    Attributes:
        mirrored: for each culled triangle, whether its front is the clockwise side.
    """

    def __init__(
        self,
        canvas: Canvas,
        triangles: Ints,
        uvs: Floats | None = None,
        texture: Pixels | None = None,
        opacity: float | None = None,
        *,
        culled: Bools | None = None,
        glow: float | None = None,
        earlier: int = 0,
    ) -> None:
        self._canvas, self._triangles = canvas, np.array(triangles, np.int32, order="C")
        self._uvs, self._texture, self._opacity = uvs, texture, opacity
        self._glow, self._earlier = glow, earlier
        self._count = int(self._triangles.max(initial=-1)) + 1
        rows = np.flatnonzero(False if culled is None else culled)
        self._culled, self.mirrored = self._triangles[rows].astype(np.uint32), rows < 0
        self._triangles[rows, 0] = self._count + np.arange(len(rows))
        # A textured mesh exists once for each kind of canvas; a plain one serves both.
        self._names: dict[bool, str] = {}
        self._shown: str | None = None
        # Open3D's drawing thread reads these some time after they are handed over, without a copy.
        # So they are reused in turn, and outlive the mesh for a while.
        self._buffers: list[tuple[Floats, Floats, Any]] = []
        self._flags = _POINTS_AND_COLOURS
        canvas.meshes.append(self)

    def update(
        self, positions: Floats, linear_colours: Floats, first: int = 0, *, seen: bool = False
    ) -> None:
        """Both are (3, n), in single precision. Its own vertices begin at `first` among them.

        They are on the stage, or if `seen`, to the right of the eye, above it and behind it.
        """
        canvas, opacity, own = self._canvas, self._opacity, 3 * self._count
        if opacity is not None and opacity < UNSEEN:
            self.hide()
            return
        self._buffers = self._buffers or [_buffer(self._triangles.max() + 1) for _ in range(3)]
        self._buffers.append(self._buffers.pop(0))
        places, tints, cloud = self._buffers[-1]
        if min(positions.shape[1], linear_colours.shape[1]) < first + self._count:
            raise ValueError("too few vertices for the mesh")
        frame = _AS_SEEN if seen else lens_of(canvas.view).frame
        gain = 1.0 if opacity is None else _DIMMING / opacity  # The shader multiplies by it twice.
        if self._glow is not None:
            frame = frame * _JUST_NEARER
            gain *= (1 if canvas.smooth else self._glow) / GLOW_OPACITY**2
        fill_positions(places[:own], positions, first, frame)
        fill_colours(tints[:own], linear_colours, first, not canvas.smooth, gain)
        if len(self._culled):
            cull(places, tints, self._culled, self.mirrored)
        if self._flags != _POINTS_AND_COLOURS:
            cloud.point["uv"].numpy()[:] = self._all_uvs()
        variant = canvas.smooth or self._texture is None
        if variant not in self._names:
            self._names[variant] = self._add(tints.reshape(-1, 3))
        canvas.scene.scene.update_geometry(self._names[variant], cloud, self._flags)
        self._show(self._names[variant])

    def set_opacity(self, opacity: float | None) -> None:
        """For a mesh that was made with one."""
        if opacity != self._opacity:
            self._opacity = opacity
            for name in self._names.values():  # Each keeps its texture.
                self._canvas.scene.modify_geometry_material(name, self._material())

    def set_uvs(self, uvs: Floats) -> None:
        """From the next `update` on."""
        self._uvs, self._flags = uvs, _POINTS_AND_COLOURS | rendering.Scene.UPDATE_UV0_FLAG

    def hide(self) -> None:
        self._show(None)

    def remove(self) -> None:
        for name in self._names.values():
            self._canvas.scene.remove_geometry(name)
        self._canvas.meshes.remove(self)
        self._canvas.retire(self._buffers)

    def _show(self, name: str | None) -> None:
        if name != self._shown:
            for other in self._names.values():
                self._canvas.scene.show_geometry(other, other == name)
            self._shown = name

    def _all_uvs(self) -> Floats:
        assert self._uvs is not None
        uvs = np.vstack([self._uvs[: self._count], self._uvs[self._culled[:, 0]]])
        return (uvs * [1, -1] + [0, 1]).astype(np.float32)

    def _material(self) -> Any:
        material = rendering.MaterialRecord()
        material.shader = "defaultUnlit"
        if self._opacity is not None:
            # The unlit transparent shader aborts in 0.19. With one normal, this one is as even.
            material.shader, material.has_alpha = "defaultLitTransparency", True
            material.base_color = (
                *_UNDO_SKY,
                self._opacity * (1 if self._glow is None else GLOW_OPACITY),
            )
            material.base_roughness, material.base_reflectance = 1.0, 0.0
        return material

    def _add(self, tints: Floats) -> str:
        # The real vertices follow at once. Open3D wants solid bounds, and sorts by their middle.
        start = np.zeros(tints.shape, np.float32)
        start[0] = 1
        start[:, 2] -= self._earlier
        mesh = open3d.t.geometry.TriangleMesh(start, self._triangles)
        mesh.vertex.colors = tints
        mesh.vertex.normals = np.tile(_EVEN_NORMAL, (len(tints), 1))
        material = self._material()
        if self._texture is not None and self._uvs is not None:
            mesh.vertex["texture_uvs"] = self._all_uvs()
            pixels = np.array(self._texture, order="C")
            if not self._canvas.smooth:
                pixels[..., :3] = _ENCODED_TWICE[pixels[..., :3]]
            material.albedo_img = open3d.geometry.Image(pixels)
        name = self._canvas.new_name()
        self._canvas.scene.add_geometry(name, mesh, material, False)
        self._canvas.scene.scene.set_geometry_culling(name, False)
        self._canvas.scene.scene.geometry_shadows(name, False, False)
        return name


def _buffer(vertices: int) -> tuple[Floats, Floats, Any]:
    """Flat positions and colours, and the point cloud through which Open3D reads them."""
    positions, tints = np.zeros((2, vertices, 3), np.float32)
    cloud = open3d.t.geometry.PointCloud(open3d.core.Tensor.from_numpy(positions))
    cloud.point.colors = open3d.core.Tensor.from_numpy(tints)
    cloud.point["uv"] = open3d.core.Tensor.from_numpy(np.zeros((vertices, 2), np.float32))
    return positions.ravel(), tints.ravel(), cloud
