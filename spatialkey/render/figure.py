"""The character, lit and textured, with its shadow on the floor."""

from collections.abc import Sequence

import numpy as np

from spatialkey.base.arrays import Floats, Ints
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.control.view import View
from spatialkey.render import colours, textures
from spatialkey.render.canvas import Canvas, LiveMesh, Pixels
from spatialkey.render.floor import Floor

_GHOST_OPACITY = 0.42


def shared_floor(canvas: Canvas, characters: Sequence[Character]) -> Floor:
    """A floor wide enough for several, or for one that travels."""
    size = max(character.size for character in characters) or 1.0
    return Floor(canvas, min(character.floor for character in characters), size, spread=2)


class Figure:
    def __init__(self, canvas: Canvas, character: Character, floor: Floor | None = None) -> None:
        """Figures that share a stage share its `floor`."""
        self._canvas, self._character = canvas, character
        mesh = character.mesh
        self._floor = floor or Floor(canvas, character.floor, character.size or 1.0)
        self._pieces: list[tuple[LiveMesh, Ints]] = []
        self._shadow = LiveMesh(canvas, mesh.triangles)
        self._ghost = LiveMesh(canvas, mesh.triangles, opacity=_GHOST_OPACITY)
        for part in mesh.parts:
            pixels, uvs = textures.prepare(part.material, mesh.uvs)
            if pixels is None:
                self._add(part.triangles, uvs, None, None)
            else:
                solid, partly = textures.coverage(pixels, uvs, part.triangles)
                self._add(part.triangles[solid], uvs, pixels, None)
                self._add(part.triangles[partly], uvs, pixels, 1.0)

    def _add(
        self, triangles: Ints, uvs: Floats, pixels: Pixels | None, opacity: float | None
    ) -> None:
        if len(triangles):
            used, corners = np.unique(triangles, return_inverse=True)
            piece = LiveMesh(self._canvas, corners.reshape(-1, 3), uvs[used], pixels, opacity)
            self._pieces.append((piece, used))

    def show(self, pose: Pose, view: View, middle: Floats, scroll: Floats | None = None) -> None:
        """`middle` is the point that the floor's light is centred under; see `Floor.show`."""
        self._floor.show(middle, view.eye, scroll)
        if not self._pieces:
            return
        positions, light = self._posed(pose, view)
        light *= self._character.mesh.colours
        for piece, used in self._pieces:
            piece.update(positions.take(used, axis=0), light.take(used, axis=0))
        if view.eye[1] < self._floor.height:
            self._shadow.hide()
            return
        self._shadow.update(*self._floor.shadow(positions, self._character.size))

    def hide(self) -> None:
        for mesh in (self._shadow, self._ghost, *(piece for piece, _ in self._pieces)):
            mesh.hide()

    def show_ghost(self, pose: Pose | None, view: View) -> None:
        """A see-through pose. It is drawn nearer the eye, along the same rays, to lie on top."""
        if pose is None or not self._pieces:
            self._ghost.hide()
            return
        positions, light = self._posed(pose, view)
        self._ghost.update(view.eye + 0.6 * (positions - view.eye), light * colours.GHOST)

    def show_as_ghost(self, pose: Pose, view: View, colour: Floats, behind: float = 0.0) -> None:
        """See-through and in one colour. It is drawn so much farther along the same rays."""
        if self._pieces:
            positions, light = self._posed(pose, view)
            self._ghost.update(positions + behind * (positions - view.eye), light * colour)

    def _posed(self, pose: Pose, view: View) -> tuple[Floats, Floats]:
        mesh, world = self._character.mesh, self._character.skeleton.world(pose)
        normals = mesh.posed_normals(world, pose.morphs)
        return mesh.posed(world, pose.morphs), colours.light(normals, view.axes)
