"""The character, lit and textured, with its shadow on the floor."""

from collections.abc import Collection

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.character.character import Character
from spatialkey.character.kinematics import Armature
from spatialkey.character.pose import Pose
from spatialkey.control.view import View
from spatialkey.render.batches import Batch, in_a_mirror, inner_first
from spatialkey.render.canvas import Canvas, LiveMesh
from spatialkey.render.floor import Floor
from spatialkey.render.surface import Surface

_GHOST_OPACITY = 0.42


class Figure:
    def __init__(
        self, canvas: Canvas, character: Character, floor: Floor, hidden: Collection[str] = ()
    ) -> None:
        """`hidden` names objects of its mesh."""
        self.character, self._floor, mesh = character, floor, character.mesh.without(hidden)
        batches = inner_first(mesh, character.vertices(character.rest))
        # The batches' vertices follow each other, so that each takes a slice of the skinned whole.
        self._batches: list[tuple[Batch, LiveMesh, int]] = []
        vertices, triangles = np.zeros(0, int), [np.zeros((0, 3), int)]
        for rank, batch in enumerate(batches):
            live = LiveMesh(
                canvas,
                batch.triangles,
                batch.placed(batch.material),
                batch.pixels,
                batch.opacity(batch.material),
                culled=batch.culled,
                glow=batch.glow,
                earlier=len(batches) - rank,
            )
            self._batches.append((batch, live, len(vertices)))
            if batch.glow is None:
                triangles.append(len(vertices) + batch.triangles)
            vertices = np.append(vertices, batch.vertices)
        self._shadow = LiveMesh(canvas, np.concatenate(triangles))
        self._ghost = LiveMesh(canvas, np.concatenate(triangles), opacity=_GHOST_OPACITY)
        self._surface = Surface(mesh, vertices)
        for batch, _, first in self._batches:
            self._surface.paint(first, batch.shading(batch.material))
        self._carriers = [bind.morph for batch in batches for bind in batch.material.binds]
        self._expressed, self._mirrored = [0.0] * len(self._carriers), b"?"
        self._culls = any(batch.culled.any() for batch in batches)

    def show(self, pose: Pose, view: View) -> None:
        if not self._batches:
            return
        if self._carriers:
            self._follow_expressions(pose)
        if self._culls:
            self._follow_mirrors(pose)
        positions, lit = self._posed(pose, view)
        for _, live, first in self._batches:
            live.update(positions, lit, first)
        if not self._floor.is_seen(view):
            self._shadow.hide()
            return
        self._shadow.update(*self._floor.shadow(positions, self.character.size))

    @property
    def meshes(self) -> list[LiveMesh]:
        return [self._shadow, self._ghost, *(live for _, live, _ in self._batches)]

    def hide(self) -> None:
        for mesh in self.meshes:
            mesh.hide()

    def show_ghost(self, pose: Pose | None, view: View, colour: Floats, behind: float) -> None:
        """See-through and in one colour. It is drawn so much farther along the same rays."""
        if pose is None or not self._batches:
            self._ghost.hide()
            return
        positions, lit = self._posed(pose, view, colour)
        positions *= 1 + behind
        positions -= (behind * view.eye[:, None]).astype(np.float32)
        self._ghost.update(positions, lit)

    def _posed(self, pose: Pose, view: View, colour: Floats | None = None) -> tuple[Floats, Floats]:
        world = Armature.of(self.character.skeleton, pose).world
        return self._surface.posed(world, pose.morphs, view.axes, colour)

    def _follow_expressions(self, pose: Pose) -> None:
        if (weights := pose.morphs[self._carriers].tolist()) == self._expressed:
            return
        self._expressed = weights
        for batch, live, first in (each for each in self._batches if each[0].material.binds):
            now = batch.material.at(pose.morphs)
            self._surface.paint(first, batch.shading(now))
            live.set_opacity(batch.opacity(now))
            if now.varies("uv_map"):
                live.set_uvs(batch.placed(now))

    def _follow_mirrors(self, pose: Pose) -> None:
        if (mirrored := np.signbit(pose.scales).tobytes()) == self._mirrored:
            return
        self._mirrored = mirrored
        flipped = in_a_mirror(self.character.mesh, self.character.skeleton.world(pose))
        for batch, live, _ in self._batches:
            live.mirrored = flipped[batch.vertices[batch.triangles[batch.culled, 0]]]
