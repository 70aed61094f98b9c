"""Assembling a self-contained GLB, from a user's file or from a character's arrays."""

import copy
import io
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from spatialkey.base.errors import SpatialkeyError, located, warn
from spatialkey.base.files.writing import replacing
from spatialkey.character.character import Character
from spatialkey.formats.gltf.compression import drop_extensions
from spatialkey.formats.gltf.container import (
    COMPONENTS,
    INDICES,
    LARGEST,
    VERTICES,
    WIDTHS,
    Container,
    Json,
    glb_pieces,
    reading,
)
from spatialkey.formats.gltf.materials import image_type

_COMPONENT_CODES = {np.dtype(kind): code for code, kind in COMPONENTS.items()}
_TYPES = {width: name for name, width in WIDTHS.items()}
_FREE_BYTES = 32 << 20


class Builder:
    def __init__(self, document: Json) -> None:
        self.json, self._binary = document, bytearray()

    @property
    def size(self) -> int:
        return len(self._binary)

    def append(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def store(self, data: bytes | memoryview) -> int:
        """Add bytes to the one buffer, and return their offset."""
        self._binary += bytes(-len(self._binary) % 4)
        self._binary += data
        return len(self._binary) - len(data)

    def view(self, data: bytes, **more: int) -> int:
        entry = {"buffer": 0, "byteOffset": self.store(data), "byteLength": len(data)}
        return self.append("bufferViews", entry | more)

    def accessor(
        self, values: NDArray[Any], kind: str = "<f4", *, ranged: bool = False, **view: int
    ) -> int:
        """Add (count, width) values."""
        if not np.abs(values).max(initial=0) < LARGEST:
            raise SpatialkeyError(f"a number to be written is past {LARGEST:g}")
        array = np.ascontiguousarray(values, dtype=kind)
        entry = {
            "bufferView": self.view(array.tobytes(), **view),
            "componentType": _COMPONENT_CODES[array.dtype],
            "count": len(array),
            "type": _TYPES[array.shape[1]],
        }
        if ranged:
            entry |= {"min": array.min(axis=0).tolist(), "max": array.max(axis=0).tolist()}
        return self.append("accessors", entry)

    def glb(self) -> bytes:
        return b"".join(self._pieces())

    def write(self, path: Path) -> None:
        """Without copying its data."""
        with replacing(path) as scratch, located(path), scratch.open("wb") as file:
            file.writelines(self._pieces())

    def _pieces(self) -> list[bytes | bytearray]:
        self.json["buffers"] = [{"byteLength": len(self._binary)}]
        try:
            return glb_pieces(self.json, self._binary)
        except ValueError:
            raise SpatialkeyError("its JSON holds NaN or infinity, which glTF forbids") from None


def from_file(file: Container) -> Builder:
    """The file as it is, with its buffers and pictures brought inside."""
    for kind in ("accessors", "bufferViews", "images", "textures"):
        file.all(kind)
    builder = Builder(copy.deepcopy(file.json))

    def require_room(data: bytes | memoryview) -> None:
        """Views that overlap, and pictures that are named again, are copied each time."""
        if builder.size + len(data) > _FREE_BYTES + 4 * file.file_bytes:
            raise SpatialkeyError("it repeats its data past the limit for a file of its size")

    for index, view in enumerate(builder.json.get("bufferViews", ())):
        with reading(f"bufferViews[{index}]"):
            require_room(stored := file.view(index))
            view.update(buffer=0, byteOffset=builder.store(stored))
    used = _used_images(builder.json)
    for index, image in enumerate(builder.json.get("images", ())):
        if "uri" not in image:
            continue
        try:
            with reading(f"images[{index}]"):
                if index not in used and not image["uri"].startswith("data:"):
                    raise SpatialkeyError("no texture uses it")
                kind = image_type(data := file.image(index))
        except SpatialkeyError as error:
            warn(f"{file.path}: {error}; the export keeps only its name")
            # Or the next program would fetch what was refused here.
            if not (uri := str(image["uri"])).startswith("data:"):
                name = re.split(r"[/\\:]", unquote(uri))[-1]
                image["uri"] = quote(name, errors="replace")
            continue
        require_room(data)
        del image["uri"]
        image.update(bufferView=builder.view(data), mimeType=kind)
    with reading("textures"):
        _add_webp_fallbacks(builder, file)
    return builder


def _used_images(document: Json) -> set[object]:
    with reading("textures"):
        return {
            holder.get("source")
            for texture in document.get("textures", ())
            for holder in (texture, *texture.get("extensions", {}).values())
        }


def _add_webp_fallbacks(builder: Builder, file: Container) -> None:
    """Many importers refuse a whole file whose textures are WebP alone."""
    fallbacks: dict[int, int] = {}
    for texture in builder.json.get("textures", ()):
        webp = texture.get("extensions", {}).get("EXT_texture_webp")
        if webp and "source" not in texture:
            if webp["source"] not in fallbacks:
                try:
                    image_type(data := file.image(webp["source"]))
                    with Image.open(io.BytesIO(data)) as image:
                        kind = "png" if image.has_transparency_data else "jpeg"
                        image.save(stream := io.BytesIO(), kind, quality=95, subsampling=0)
                except (SpatialkeyError, OSError):
                    return
                entry = {"bufferView": builder.view(stream.getvalue()), "mimeType": f"image/{kind}"}
                fallbacks[webp["source"]] = builder.append("images", entry)
            texture["source"] = fallbacks[webp["source"]]
    drop_extensions(builder.json, "extensionsRequired", "EXT_texture_webp")


def from_character(character: Character) -> Builder:
    """A character with one untextured skin, in metres. Node i is joint i."""
    skeleton, mesh, rest = character.skeleton, character.mesh, character.rest
    builder = Builder({"asset": {"version": "2.0", "generator": "spatialkey"}, "scene": 0})
    for joint, name in enumerate(skeleton.names):
        node = {
            "name": name,
            "translation": rest.translations[joint].tolist(),
            "rotation": rest.rotations[joint].tolist(),
        }
        children = list(skeleton.children[joint])
        builder.append("nodes", node | {"children": children} if children else node)
    armature: Json = {"name": "Armature", "children": skeleton.roots.tolist()}
    if not np.allclose(mount := skeleton.mounts[skeleton.roots[0]], np.eye(4)):
        armature["matrix"] = mount.T.ravel().tolist()

    # Bind in the rest pose, which importers that ignore the bind matrices assume.
    world = skeleton.world(rest)
    joints = np.zeros((len(mesh), 4))
    joints[:, 0] = mesh.joint_weights(len(skeleton)).argmax(axis=1)
    attributes = {
        "POSITION": builder.accessor(character.vertices(rest), ranged=True, target=VERTICES),
        "NORMAL": builder.accessor(mesh.posed_normals(world, rest.morphs), target=VERTICES),
        "COLOR_0": builder.accessor(mesh.colours, target=VERTICES),
        "JOINTS_0": builder.accessor(joints, "<u2", target=VERTICES),
        "WEIGHTS_0": builder.accessor(np.tile([1, 0, 0, 0], (len(mesh), 1)), target=VERTICES),
    }
    primitive = {
        "attributes": attributes,
        "indices": builder.accessor(mesh.triangles.reshape(-1, 1), "<u4", target=INDICES),
        "material": builder.append("materials", {"pbrMetallicRoughness": {"metallicFactor": 0}}),
    }
    binds = np.linalg.inv(world)
    binds[:, 3] = (0, 0, 0, 1)
    skin = {
        "joints": list(range(len(skeleton))),
        "inverseBindMatrices": builder.accessor(binds.mT.reshape(-1, 16)),
    }
    body = {
        "name": "Mannequin",
        "mesh": builder.append("meshes", {"primitives": [primitive]}),
        "skin": builder.append("skins", skin),
    }
    builder.append("scenes", {"nodes": [builder.append("nodes", n) for n in (armature, body)]})
    return builder
