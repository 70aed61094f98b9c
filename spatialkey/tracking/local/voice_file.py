"""The performer's learnt voice, which is kept on this computer. It holds no sound."""

import json
from pathlib import Path

import numpy as np

from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.files.reading import decode_text, read_bytes
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.json_text import parse_json
from spatialkey.base.state import state_folder
from spatialkey.base.typed_json import Fields, numbers
from spatialkey.motion.speech.live import FEATURES, NAMES, LearntVoice

FORMAT, VERSION = "spatialkey-voice", 1
_LARGEST = 1 << 20


def voice_path() -> Path:
    return state_folder() / "voice.json"


def read_voice(path: Path) -> LearntVoice:
    with located(path):
        fields = Fields(
            parse_json(decode_text(read_bytes(path, _LARGEST))), ("format", "version", "visemes")
        )
        fields.check_header(FORMAT, VERSION)
        given, rows = fields.get("visemes", dict), []
        for name in NAMES:
            with located(f"visemes: {name}"):
                rows.append(numbers(given.get(name), FEATURES + 1))
                if np.abs(rows[-1]).max() > 1e9:
                    raise SpatialkeyError("a number is too large")
    table = np.array(rows)
    return LearntVoice(table[:, 1:], table[:, 0])


def write_voice(path: Path, voice: LearntVoice) -> None:
    rows = np.column_stack([voice.offsets, voice.weights]).round(5).tolist()
    content = {"format": FORMAT, "version": VERSION, "visemes": dict(zip(NAMES, rows, strict=True))}
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps(content) + "\n")
