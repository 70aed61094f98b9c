"""A mesh cut into the batches that can each be drawn at once, with one texture and one opacity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from spatialkey.base.arrays import Bools, Floats, Ints
from spatialkey.base.srgb import to_display, to_linear
from spatialkey.character.material import Material
from spatialkey.character.mesh import Mesh
from spatialkey.render import lighting, textures
from spatialkey.render.sides import enclosing
from spatialkey.render.surface import by_bones
from spatialkey.volumetric.colour import Pixels

_ALPHA_LEVELS = 4  # Above none, where a texture leaves no room for a ramp.
_GLOSS_SIDE = 256
_USUAL_GLOW, _LEAST_GLOW = 0.2, 0.2
_DARKEST = 0.12  # A texture multiplies a highlight, which is raised to make up for it this far.
# Open3D has no vertex alpha, so a texture gives it. The flat ends keep its mipmaps from wrapping.
RAMP = np.full((4, 512, 4), 255, np.uint8)
RAMP[..., 3] = np.arange(-128, 384).clip(0, 255)


@dataclass(frozen=True, eq=False)
class Batch:
    """
    Attributes:
        vertices: of the mesh. `triangles` and the arrays below count among these.
        culled: which triangles must not be seen from behind.
        alpha: what multiplies its material's, if it is blended with what lies behind it.
        glow: if it is the emission alone, to be added over the surface, the share of it to add
            where the sum is of display values.
        tints: (n, 3), the vertices' colours: without the material's, if that varies.
        gloss: (n, 2), what multiplies the material's metal and roughness.
        texels: (n, 3), the brightest that the texture is about each vertex.
        reach: (2, 2), the least and the most UVs that its base colour was tiled for.
    """

    material: Material
    vertices: Ints
    triangles: Ints
    culled: Bools
    uvs: Floats
    pixels: Pixels | None
    tiling: textures.Tiling | None
    alpha: float | None
    glow: float | None
    tints: Floats
    gloss: Floats
    texels: Floats
    reach: Floats

    def opacity(self, now: Material) -> float | None:
        """Here and below, `now` is its material as the expressions leave it."""
        if self.alpha is None:
            return None
        alpha = self.alpha * float(now.colour[3]) if now.has_alpha else 1.0
        return alpha if now.cutoff is None else float(alpha >= now.cutoff)

    def placed(self, now: Material) -> Floats:
        """(n, 2), the UVs of its `pixels`."""
        return self.tiling(_moved(self.uvs, now.uv_map)) if self.tiling else self.uvs

    def shading(self, now: Material) -> Floats:
        """(n, terms), as `lighting` has them."""
        terms = np.zeros((len(self.vertices), lighting.TERMS))
        colours = self.tints * now.colour[:3] if now.varies("colour") else self.tints
        flat = terms[:, lighting.FLAT : lighting.FLAT + 3]
        if self.glow is not None:
            flat += now.emission
            return terms
        if now.shading == "unlit":
            flat += colours
        elif now.shading == "toon":
            lighting.set_toon(terms, colours, now.shade, now.shade_edges)
        else:
            metal, roughness = (self.gloss * [now.metallic, now.roughness]).T
            lighting.set_lit(terms, colours, metal, roughness, self.texels)
        if not glows_apart(self.material):
            flat += now.emission
        return terms


def batches_of(mesh: Mesh) -> Iterator[Batch]:
    if not mesh.parts:
        return
    splits = np.cumsum([len(part.triangles) for part in mesh.parts])[:-1]
    one_sided = any(part.material.one_sided for part in mesh.parts)
    closed = enclosing(mesh) if one_sided else np.zeros(len(mesh.triangles), bool)
    for part, shut in zip(mesh.parts, np.split(closed, splits), strict=True):
        material = part.material
        used, corners = np.unique(part.triangles, return_inverse=True)
        order = by_bones(mesh, used)
        used, corners = used[order], order.argsort()[corners].reshape(-1, 3)
        culled = material.one_sided & (material.has_alpha | ~shut)
        whole = _whole(mesh, material, used, corners, culled)
        alphas = np.ones(len(used))
        if material.has_alpha and mesh.tints is not None:
            alphas = mesh.tints[used, 3].clip(0, 1)
        for surface in _by_alpha(whole, alphas):
            yield from _by_coverage(surface)
            if glows_apart(material):
                uvs = mesh.uvs if mesh.emission_uvs is None else mesh.emission_uvs
                yield from _glow(surface, uvs[surface.vertices])


def inner_first(mesh: Mesh, rest: Floats) -> list[Batch]:
    """A see-through batch hides those that are drawn after it. `rest` is the mesh, posed."""
    spans = {p.material: np.ptp(rest[p.triangles.ravel()], axis=0).sum() for p in mesh.parts}
    return sorted(batches_of(mesh), key=lambda batch: spans[batch.material])


def in_a_mirror(mesh: Mesh, world: Floats) -> Bools:
    """(vertices,): those whose bones turn their triangles' corners the other way round."""
    return mesh.weights @ np.copysign(1, np.linalg.det(mesh.bone_matrices(world)[..., :3])) < 0


def ramp_uvs(alphas: Floats) -> Floats:
    """(n, 2), where `RAMP` has these alphas."""
    return np.column_stack([(128.5 + 255 * alphas) / 512, np.full(len(alphas), 0.5)])


def glows_apart(material: Material) -> bool:
    """A texture multiplies all of a vertex's colour, so emission cannot share one."""
    emits = material.emission.any() or material.varies("emission")
    return bool(emits and (material.image or material.emission_image))


def _whole(mesh: Mesh, material: Material, used: Ints, triangles: Ints, culled: Bools) -> Batch:
    """Its `pixels` have the file's alpha."""
    uvs, tints = mesh.uvs[used], mesh.colours[used]
    if material.varies("colour"):
        tints = np.ones_like(tints) if mesh.tints is None else mesh.tints[used, :3]
    pixels, tiling = textures.decoded(material.image), None
    reach = _reach(uvs, material)
    if pixels is not None:
        pixels, tiling = textures.tiled(pixels, material.wrap, reach)
    gloss, texels = np.ones((len(used), 2)), np.ones((len(used), 3))
    # Sampled a little inside each triangle, since vertices lie on the edges of a texture's islands.
    inside = (0.7 * uvs[triangles] + 0.3 * uvs[triangles].mean(axis=1)[:, None]).reshape(-1, 2)
    if (factors := textures.decoded(material.gloss_image, _GLOSS_SIDE)) is not None:
        factors, placed = textures.tiled(factors, material.wrap, uvs)
        _, green, blue, _ = textures.sampled(factors, placed(inside)).T
        sums = [np.bincount(triangles.ravel(), each) for each in (blue, green)]
        gloss = np.column_stack(sums) / np.bincount(triangles.ravel())[:, None]
    if pixels is not None and tiling and (gloss[:, 1] * material.roughness).min() < lighting.MATT:
        texels[:] = _DARKEST
        colours = to_linear(textures.sampled(pixels, tiling(inside))[:, :3])
        np.maximum.at(texels, triangles.ravel(), colours)
    return Batch(
        material,
        used,
        triangles,
        culled,
        uvs,
        pixels,
        tiling,
        1.0,
        None,
        tints,
        gloss,
        texels,
        reach,
    )


def _by_alpha(whole: Batch, alphas: Floats) -> Iterator[Batch]:
    """Each has one `alpha`, and what else its vertices' alphas do is in its `pixels`."""
    material = whole.material
    if whole.pixels is None and np.ptp(alphas):
        whole, alphas = replace(whole, uvs=ramp_uvs(alphas), pixels=RAMP), np.ones(len(alphas))
    levels = alphas[whole.triangles].mean(axis=1)
    if np.ptp(alphas):
        levels = np.round(levels * _ALPHA_LEVELS) / _ALPHA_LEVELS
    for level in np.unique(levels).tolist():
        batch = replace(_some(whole, levels == level), alpha=level)
        if batch.pixels is not None:
            factor = level * (1 if _fades(material) else material.colour[3])
            batch = replace(batch, pixels=textures.with_alpha(batch.pixels, material, factor))
        if batch.opacity(material) or _fades(material):
            yield batch


def _by_coverage(batch: Batch) -> Iterator[Batch]:
    """What can be is drawn solid, which is quicker and in the right order."""
    material, solid = batch.material, np.ones(len(batch.triangles), bool)
    partly = ~solid
    if batch.pixels is not None and material.has_alpha:
        if material.varies("uv_map"):
            solid &= batch.pixels[..., 3].min() == 255
            partly = ~solid
        else:
            solid, partly = textures.coverage(batch.pixels, batch.placed(material), batch.triangles)
    if _fades(material) or batch.opacity(material) != 1:
        solid, partly = np.zeros_like(solid), solid | partly
    if solid.any():
        yield replace(_some(batch, solid), alpha=None)
    if partly.any():
        yield _some(batch, partly)


def _glow(surface: Batch, uvs: Floats) -> Iterator[Batch]:
    material, batch = surface.material, replace(surface, glow=_share_to_add(surface))
    if (pixels := textures.decoded(material.emission_image)) is None:
        if surface.pixels is not None:  # Which still says where the holes are.
            batch = replace(batch, pixels=surface.pixels | np.array([255, 255, 255, 0], np.uint8))
        yield batch
        return
    pixels[..., 3] = 255
    base = textures.decoded(material.image) if material.has_alpha else None
    if base is not None and np.array_equal(uvs, surface.uvs):
        if base.size > pixels.size:
            pixels = np.array(Image.fromarray(pixels).resize(base.shape[1::-1]))
        holes = textures.with_alpha(base, material, material.colour[3])[..., 3]
        pixels[..., 3] = np.array(Image.fromarray(holes).resize(pixels.shape[1::-1]))
    lit, tiling = textures.tiled(pixels, material.emission_wrap, _reach(uvs, material))
    batch = replace(batch, uvs=uvs, pixels=lit, tiling=tiling)
    if not material.varies("uv_map"):
        bright = lit[..., :3].max(axis=2) > 1
        batch = _some(batch, textures.touching(bright, batch.placed(material), batch.triangles))
    if len(batch.triangles):
        yield batch


def _share_to_add(surface: Batch) -> float:
    """For a usual emission, over the surface's mean colour."""
    under = surface.tints
    if surface.pixels is not None:
        texels = textures.sampled(surface.pixels, surface.placed(surface.material))
        under = under * to_linear(texels[:, :3])
    mean = under.mean()
    dark, glowing, alone = to_display(np.array([mean, mean + _USUAL_GLOW, _USUAL_GLOW]))
    return float(max((glowing - dark) / alone, _LEAST_GLOW))


def _fades(material: Material) -> bool:
    return material.has_alpha and any(bind.colour[3] for bind in material.binds)


def _reach(uvs: Floats, material: Material) -> Floats:
    """The least and the most of the UVs, at rest and under each expression."""
    every = np.vstack([uvs, *(uvs + _moved(uvs, bind.uv_map) for bind in material.binds)])
    return np.array([every.min(axis=0), every.max(axis=0)])


def _moved(uvs: Floats, uv_map: Floats) -> Floats:
    return uvs @ uv_map[:, :2].T + uv_map[:, 2]


def _some(batch: Batch, kept: Bools) -> Batch:
    """With these triangles, and only their vertices."""
    used, corners = np.unique(batch.triangles[kept], return_inverse=True)
    own = {n: getattr(batch, n)[used] for n in ("vertices", "uvs", "tints", "gloss", "texels")}
    return replace(batch, triangles=corners.reshape(-1, 3), culled=batch.culled[kept], **own)
