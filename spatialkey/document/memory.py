"""What the studio remembers from one day to the next. Losing it loses no work."""

import ipaddress
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files.reading import decode_text, is_remote, read_bytes
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.json_text import parse_json
from spatialkey.base.state import state_folder
from spatialkey.base.typed_json import Fields, expect

FORMAT, VERSION = "spatialkey-memory", 1

_MOST_RECENT = 8
_LARGEST = 4 << 20


def _file(topic: str) -> Path:
    return state_folder() / "memory" / f"{topic}.json"


def recall(topic: str) -> dict[str, Any]:
    """Empty if there is nothing, or it is damaged, or it is from a later version."""
    with suppress(ValueError):
        kept = parse_json(decode_text(read_bytes(_file(topic), _LARGEST)))
        _encoded(kept)  # The window cannot show half a character.
        (header := Fields(kept, ("format", "version"))).check_header(FORMAT, VERSION)
        _require_numeric_hosts(Fields(kept, ("address", "streams")))
        return header.extra
    return {}


def _require_numeric_hosts(kept: Fields) -> None:
    """They are written so. A name would have the studio ask a name server as it opens."""
    for address in filter(
        None, (kept.get("address", str, ""), *kept.get("streams", dict, {}).values())
    ):
        ipaddress.ip_address(expect(address, str).rpartition(":")[0].strip("[]"))


def remember(topic: str, content: dict[str, Any]) -> None:
    with suppress(SpatialkeyError, UnicodeError):
        write_atomically(_file(topic), _encoded({"format": FORMAT, "version": VERSION, **content}))


def _encoded(content: dict[str, Any]) -> bytes:
    return json.dumps(content, ensure_ascii=False, indent=1, default=str).encode() + b"\n"


def recent_files() -> list[Path]:
    """The latest first. Those on the network are not looked for until they are chosen."""
    names = recall("recent").get("files")
    texts = [name for name in names if isinstance(name, str)] if isinstance(names, list) else []
    return [Path(n) for n in texts[:_MOST_RECENT] if is_remote(n) or os.path.isfile(n)]  # noqa: PTH113 (never raises)


def note_recent(path: Path) -> None:
    files = list(dict.fromkeys([path.absolute(), *recent_files()]))
    remember("recent", {"files": [str(file) for file in files[:_MOST_RECENT]]})
