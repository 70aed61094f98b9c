"""What the studio remembers from one day to the next. Losing it loses no work."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files import decode_text, read_bytes, write_atomically
from spatialkey.stage.autosave import autosave_folder

_MOST_RECENT = 8
_LARGEST = 4 << 20


def _file(topic: str) -> Path:
    return autosave_folder().parent / "memory" / f"{topic}.json"


def recall(topic: str) -> dict[str, Any]:
    """Empty if there is nothing, or it cannot be read."""
    with suppress(SpatialkeyError, ValueError, RecursionError):
        if isinstance(kept := json.loads(decode_text(read_bytes(_file(topic), _LARGEST))), dict):
            return kept
    return {}


def remember(topic: str, content: dict[str, Any]) -> None:
    with suppress(SpatialkeyError):
        write_atomically(_file(topic), json.dumps(content, indent=1) + "\n")


def recent_files() -> list[Path]:
    """The latest first."""
    names = recall("recent").get("files")
    paths = (Path(name) for name in names if isinstance(name, str)) if type(names) is list else ()
    return [path for path in paths if path.is_file()]


def note_recent(path: Path) -> None:
    files = list(dict.fromkeys([path.absolute(), *recent_files()]))
    remember("recent", {"files": [str(file) for file in files[:_MOST_RECENT]]})
