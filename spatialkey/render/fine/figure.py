"""A character under real lights. Toon and unlit materials keep the look that they were given."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from PIL import Image

from spatialkey.base.arrays import Floats
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.control.view import View
from spatialkey.render import textures
from spatialkey.render.batches import Batch, glows_apart, in_a_mirror, inner_first
from spatialkey.render.canvas import GLOW_DEPTH, GLOW_OPACITY, UNSEEN
from spatialkey.render.fine.meshes import (
    LAYERS,
    Appearance,
    FineMeshes,
    faces_away,
    picture,
    turned_over,
)
from spatialkey.render.surface import Surface

_SHADOWING = 0.5  # The opacity from which a surface darkens the floor.
_LEAST_ROUGH = 0.12  # A smaller highlight would sparkle.


class FineFigure:
    """Attributes:
    casters: (n, 3), the triangles of its mesh that cast a shadow on the floor.
    """

    def __init__(self, character: Character, hidden: Collection[str] = ()) -> None:
        self._character, mesh = character, character.mesh.without(hidden)
        batches = inner_first(mesh, character.vertices(character.rest))
        solid = (b for b in batches if b.glow is None and _opacity(b) > _SHADOWING)
        self.casters = np.vstack([np.zeros((0, 3), int), *(b.vertices[b.triangles] for b in solid)])
        self._batches = [each for batch in batches for each in _with_glow(batch)]
        # The lowest layer is left for the shadow on the floor.
        ranks = np.cumsum([batch.alpha is not None for batch in self._batches])
        layers = np.ceil(ranks * (LAYERS - 1) / max(ranks.max(initial=0), 1)).astype(int)
        self._looks = list(map(_appearance, self._batches, layers.tolist()))
        self._firsts = np.cumsum([0, *(len(batch.vertices) for batch in self._batches)]).tolist()
        vertices = np.concatenate([np.zeros(0, int), *(b.vertices for b in self._batches)])
        self._surface = Surface(mesh, vertices) if batches else None

    def draw(self, meshes: FineMeshes, pose: Pose, view: View) -> Floats:
        """Gives its (vertices, 3) places on the stage."""
        mesh, world = self._character.mesh, self._character.skeleton.world(pose)
        places = mesh.posed(world, pose.morphs)
        if self._surface is None:
            return places
        materials = [
            b.material.at(pose.morphs) if b.material.binds else b.material for b in self._batches
        ]
        for batch, now, first in zip(self._batches, materials, self._firsts, strict=False):
            self._surface.paint(first, batch.shading(now))
        shaded = self._surface.posed(world, pose.morphs, view.axes)[1].T
        seen, flipped = view.seen(places), in_a_mirror(mesh, world)
        normals = mesh.posed_normals(world, pose.morphs) @ view.axes.T
        each = zip(self._batches, materials, self._looks, self._firsts, strict=False)
        for batch, now, look, first in each:
            if (opacity := batch.opacity(now)) is not None and opacity < UNSEEN:
                continue
            points, uvs, triangles = seen[batch.vertices], batch.placed(now), batch.triangles
            triangles = turned_over(triangles, flipped[batch.vertices[triangles[:, 0]]])
            triangles = triangles[~(batch.culled & faces_away(points, triangles))]
            colours, look = shaded[first : first + len(points)], look._replace(opacity=opacity)
            if batch.glow is not None:
                look = look._replace(opacity=(opacity or 1) * GLOW_OPACITY)
                meshes.add_even(points * GLOW_DEPTH, triangles, colours / GLOW_OPACITY, uvs, look)
            elif now.shading == "lit":
                colours = batch.tints * now.colour[:3] if now.varies("colour") else batch.tints
                meshes.add_lit(points, triangles, normals[batch.vertices], colours, uvs, look)
            else:
                meshes.add_even(points, triangles, colours, uvs, look)
        return places


def _opacity(batch: Batch) -> float:
    return 1.0 if (opacity := batch.opacity(batch.material)) is None else opacity


def _with_glow(batch: Batch) -> list[Batch]:
    """A lit surface needs a batch for its emission, even where a draft does without."""
    material = batch.material
    emits = material.emission.any() or material.varies("emission")
    if emits and material.shading == "lit" and not glows_apart(material):
        return [batch, replace(batch, glow=1.0)]
    return [batch]


def _appearance(batch: Batch, layer: int) -> Appearance:
    material, look = batch.material, Appearance(picture(batch.pixels), layer=layer)
    if material.shading != "lit" or batch.glow is not None:
        return look
    metal, roughness = batch.gloss.mean(axis=0) * [material.metallic, material.roughness]
    factors, base = textures.decoded(material.gloss_image), textures.decoded(material.image)
    if factors is None or base is None or not np.ptp(factors[..., 1:3], axis=(0, 1)).any():
        return look._replace(metal=metal, roughness=max(roughness, _LEAST_ROUGH))
    # It must be tiled just as the base colour was.
    factors = np.array(Image.fromarray(factors[..., :3]).resize(base.shape[1::-1]))
    factors = textures.tiled(factors, material.wrap, batch.reach)[0]
    rough = np.maximum(factors[..., 1] * material.roughness, 255 * _LEAST_ROUGH).astype(np.uint8)
    return look._replace(
        metal=material.metallic, metal_map=picture(factors[..., 2]), rough_map=picture(rough)
    )
