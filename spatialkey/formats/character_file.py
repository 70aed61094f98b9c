"""Opening a character, whatever its format."""

import os
import re

from spatialkey.base.bundled import locate
from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown
from spatialkey.base.files.reading import decode_text, read_bytes
from spatialkey.character.character import Character, Up
from spatialkey.formats.bvh.reader import read_bvh
from spatialkey.formats.fbx.reader import looks_like_fbx, read_fbx
from spatialkey.formats.gltf.reader import read_gltf

SUFFIXES = (".glb", ".gltf", ".vrm", ".vrma", ".fbx", ".bvh")


def load_character(
    name: str | os.PathLike[str], unit_scale: float | None = None, up: Up | None = None
) -> Character:
    """The character at a path, or a bundled one. Units and up axis are guessed unless given."""
    path = locate(name, "characters")
    with located(path):
        if unit_scale is not None and not 1e-12 < unit_scale < 1e12:
            raise SpatialkeyError(f"the unit scale must be above zero, not {quoted(unit_scale)}")
        if up not in (None, "y", "z"):
            raise unknown("up axis", up, ("y", "z"))
        data = read_bytes(path)
        if not data:
            raise SpatialkeyError("the file is empty")
        if looks_like_fbx(data):
            return read_fbx(data, path, unit_scale, up)
        start = decode_text(data[:4096]).lstrip()
        if data[:4] == b"glTF" or (start[:1] == "{" and "spatialkey-layout" not in start):
            return read_gltf(data, path, unit_scale, up)
        if re.search(r"^\s*(HIERARCHY|ROOT)\b", start, re.IGNORECASE | re.MULTILINE):
            return read_bvh(decode_text(data), path, unit_scale, up)
        if start[:1] == "{":
            raise SpatialkeyError("this is a layout, and a character is needed here")
        raise SpatialkeyError(f"not a character that can be read ({', '.join(SUFFIXES)})")
