"""TOML as people type it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files.reading import decode_text, read_bytes

_LARGEST_FILE = 1 << 20


def read_toml(path: Path) -> dict[str, Any]:
    """Errors give the cause alone: wrap the call in `located(path)`."""
    return parse_toml(read_toml_text(path))


def read_toml_text(path: Path) -> str:
    return decode_text(read_bytes(path, _LARGEST_FILE)).replace("\xa0", " ")


def parse_toml(text: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = "; use straight quotes" if re.search("[“”‘’]", text) else ""
        raise SpatialkeyError(f"this is not TOML: {error}{hint}") from None
    if not table:
        raise SpatialkeyError("the file is empty")
    return table
