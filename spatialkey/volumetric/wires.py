"""A mesh's edges, each once, and the colours of its faces."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import sparse

from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.errors import warn
from spatialkey.base.srgb import to_linear
from spatialkey.character.character import Character
from spatialkey.character.material import Material
from spatialkey.character.mesh import Mesh

_LARGEST_TEXTURE = 1024


@dataclass(frozen=True, eq=False)
class Wires:
    """
    Attributes:
        edges: (2, edges) vertex indices.
        faces: (edges,), a triangle that each edge borders.
        sides: (triangles, 3), each triangle's edges.
    """

    edges: Ints
    faces: Ints
    sides: Ints


def wires_of(character: Character) -> Wires:
    """Files repeat a vertex for each normal and UV; here, those that always coincide are one."""
    mesh, random = character.mesh, np.random.default_rng(0)
    # Vertices that still coincide under arbitrary joint matrices and morphs never part.
    scrambled = mesh.posed(
        random.normal(size=(len(character.skeleton), 4, 4)),
        random.normal(size=len(character.morph_names)),
    )
    _, first, same = np.unique(scrambled, axis=0, return_index=True, return_inverse=True)
    corners = first[same.ravel()][mesh.triangles].astype(np.int64)
    others = np.roll(corners, -1, axis=1)
    keys = np.minimum(corners, others) * len(mesh) + np.maximum(corners, others)
    keys, found, sides = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    return Wires(np.array(np.divmod(keys, max(len(mesh), 1))), found // 3, sides.reshape(-1, 3))


def face_colours(character: Character) -> Floats:
    """(triangles, 3), linear, at each one's middle."""
    mesh, count = character.mesh, len(character.mesh.triangles)
    entries = np.full(3 * count, 1 / 3), mesh.triangles.ravel(), 3 * np.arange(count + 1)
    return painted(mesh, np.arange(count), sparse.csr_array(entries, (count, len(mesh))))[:, :3]


def painted(mesh: Mesh, faces: Ints, shares: sparse.csr_array) -> Floats:
    """(n, 4), linear and with alpha: the vertex colours times the texture.

    The points lie on these triangles, in rising order, and have (n, vertices) shares.
    """
    colours, uvs = np.column_stack([shares @ mesh.colours, np.ones(len(faces))]), shares @ mesh.uvs
    ends = faces.searchsorted(np.cumsum([0, *(len(part.triangles) for part in mesh.parts)]))
    for part, start, end in zip(mesh.parts, ends, ends[1:], strict=False):
        colours[start:end] *= _texels(part.material, uvs[start:end])
        colours[start:end, 3] *= part.material.colour[3]
        if not part.material.has_alpha:
            colours[start:end, 3] = 1
    return colours


def _texels(material: Material, uvs: Floats) -> Floats:
    if material.image is None:
        return np.ones(4)
    try:
        with Image.open(io.BytesIO(material.image)) as image:
            image.thumbnail((_LARGEST_TEXTURE, _LARGEST_TEXTURE), Image.Resampling.NEAREST)
            pixels = np.asarray(image.convert("RGBA"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        warn(f"a texture is damaged ({error}); slicing without it")
        return np.ones(4)
    places = []
    for along, wrap, size in zip(
        np.nan_to_num(uvs).T, material.wrap, pixels.shape[1::-1], strict=True
    ):
        wrapped = {"repeat": along % 1, "mirror": 1 - np.abs(along % 2 - 1)}.get(wrap, along)
        places.append((wrapped * size).clip(0, size - 1).astype(int))
    texels = pixels[places[1], places[0]] / 255
    return np.column_stack([to_linear(texels[:, :3]), texels[:, 3]])
