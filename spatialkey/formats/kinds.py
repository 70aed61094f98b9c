"""Telling what kind of file a user has named."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, cast

from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.files.reading import decode_text, read_bytes
from spatialkey.base.typed_json import Fields, parse_typed
from spatialkey.formats import character_file

FileKind = Literal["character", "layout", "transitions", "cast", "scene", "stage", "show"]
_FORMAT = re.compile(
    r'"format"\s*:\s*"\s*spatialkey-(layout|transitions|cast|stage|show)\s*"', re.I
)
# The key that tells each kind, if a file that was typed does not state its format.
_TELLING: dict[str, FileKind] = {
    "actors": "stage",
    "members": "cast",
    "clips": "transitions",
    "spaces": "layout",
    "layouts": "show",
}


def kind_of(path: Path) -> FileKind:
    suffix = path.suffix.lower()
    if suffix in character_file.SUFFIXES or suffix == ".toml":
        return "scene" if suffix == ".toml" else "character"
    with located(path):
        data = read_bytes(path)
    text = "" if data[:4] == b"glTF" else decode_text(data)
    if stated := _FORMAT.search(text):
        return cast(FileKind, stated.group(1).lower())
    with suppress(SpatialkeyError):
        fields = Fields(parse_typed(text), _TELLING)
        if kind := next((kind for key, kind in _TELLING.items() if key in fields), None):
            return kind
    words = text.casefold()
    is_layout = '"spaces"' in words or (suffix == ".json" and '"asset"' not in words)
    return "layout" if is_layout else "character"
