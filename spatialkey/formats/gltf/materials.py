"""What we draw of a glTF material: its base colour and texture."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.character.mesh import Material
from spatialkey.formats.gltf.container import Container, Json, reading

_WRAPS = {33071: "clamp", 33648: "mirror"}
_FORMATS = ("PNG", "JPEG", "WEBP")
_MAX_TEXTURE_SIDE = 8192


@dataclass(frozen=True, eq=False)
class Paint:
    """A material, and what it does to vertices: a colour, and a (2, 3) map of one set of UVs."""

    material: Material
    colour: Floats
    uv_set: int
    uv_map: Floats


def image_type(data: bytes) -> str:
    """The media type of an encoded picture."""
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if max(image.size) > _MAX_TEXTURE_SIDE:
                raise SpatialkeyError(f"it is over the limit of {_MAX_TEXTURE_SIDE} pixels a side")
            image.verify()
            return f"image/{str(image.format).lower().replace('mpo', 'jpeg')}"
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise SpatialkeyError("it is not a whole PNG, JPEG or WebP picture") from None


class Palette:
    """Reads each material and picture once."""

    def __init__(self, file: Container) -> None:
        self._file = file
        self._paints: dict[int | None, Paint] = {}
        self._images: dict[int, bytes | None] = {}

    def paint(self, index: int | None) -> Paint:
        if index not in self._paints:
            with reading(f"materials[{index}]"):
                entry = {} if index is None else self._file.item("materials", index)
                self._paints[index] = self._read(entry)
        return self._paints[index]

    def _read(self, entry: Json) -> Paint:
        base = entry.get("pbrMetallicRoughness", {})
        older = entry.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {})
        default = [1.0] * 4 if entry else [0.7] * 4
        factor = np.array(base.get("baseColorFactor", older.get("diffuseFactor", default)), float)
        slot = base.get("baseColorTexture", older.get("diffuseTexture", {}))
        texture = self._file.item("textures", slot["index"]) if slot else {}
        sampler = self._file.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        cutoffs = {"MASK": float(entry.get("alphaCutoff", 0.5)), "BLEND": 0.3}
        material = Material(
            self._image(texture),
            cutoffs.get(entry.get("alphaMode", "OPAQUE")),
            (
                _WRAPS.get(sampler.get("wrapS", 0), "repeat"),
                _WRAPS.get(sampler.get("wrapT", 0), "repeat"),
            ),
        )
        change = slot.get("extensions", {}).get("KHR_texture_transform", {})
        cos, sin = np.cos(change.get("rotation", 0)), np.sin(change.get("rotation", 0))
        axes = np.array([[cos, sin], [-sin, cos]]) * change.get("scale", (1, 1))
        uv_map = np.column_stack([axes, change.get("offset", (0, 0))])
        uv_set = int(change.get("texCoord", slot.get("texCoord", 0)))
        return Paint(material, np.nan_to_num(factor[:3]).clip(0, 1), uv_set, uv_map)

    def _image(self, texture: Json) -> bytes | None:
        webp = texture.get("extensions", {}).get("EXT_texture_webp", {})
        if (index := texture.get("source", webp.get("source"))) is None:
            return None
        if index not in self._images:
            try:
                with reading(f"images[{index}]"):
                    image_type(data := self._file.image(index))
                self._images[index] = data
            except SpatialkeyError as error:
                warn(f"{self._file.path}: {error}; drawing without this texture")
                self._images[index] = None
        return self._images[index]
