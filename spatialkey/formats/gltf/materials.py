"""What we draw of a glTF material: its base colour and texture."""

import math
from dataclasses import dataclass

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.character.mesh import Material
from spatialkey.formats.gltf.container import Container, Json, reading
from spatialkey.formats.pictures import open_picture

_WRAPS = {33071: "clamp", 33648: "mirror"}
_FORMATS = ("PNG", "JPEG", "WEBP")
_MAX_PIXELS = 1 << 30  # Of all the textures that are drawn.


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
        with open_picture(data, _FORMATS) as image:
            image.verify()
            return f"image/{str(image.format).lower().replace('mpo', 'jpeg')}"
    except (OSError, SyntaxError):
        raise SpatialkeyError("it is not a whole PNG, JPEG or WebP picture") from None


class Palette:
    """Reads each material and picture once."""

    def __init__(self, file: Container) -> None:
        self._file = file
        self._paints: dict[int | None, Paint] = {}
        self._images: dict[int, bytes | None] = {}
        self._pixels = 0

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
        cos, sin = math.cos(change.get("rotation", 0)), math.sin(change.get("rotation", 0))
        with np.errstate(invalid="ignore"):
            axes = np.array([[cos, sin], [-sin, cos]]) * np.array(
                change.get("scale", (1, 1)), float
            )
        uv_map = np.column_stack([axes, np.array(change.get("offset", (0, 0)), float)])
        if (
            uv_map.shape != (2, 3)
            or factor.shape not in ((3,), (4,))
            or not abs(uv_map).max() < 1e9
        ):
            raise SpatialkeyError("its colour or its texture transform is not valid")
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
                    self._file.budget.spend(len(data) // 8)
                self._images[index] = data
            except SpatialkeyError as error:
                warn(f"{self._file.path}: {error}; drawing without this texture")
                self._images[index] = None
        if (picture := self._images[index]) is None or self._pixels > _MAX_PIXELS:
            return None
        self._pixels += math.prod(open_picture(picture, _FORMATS).size)
        if self._pixels > _MAX_PIXELS:
            warn(f"{self._file.path}: textures past {_MAX_PIXELS:,} pixels in all are not drawn")
            return None
        return picture
