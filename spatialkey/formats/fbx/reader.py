"""Reading an FBX file as a character."""

import os
import subprocess
import sys
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.character.character import Character, Up
from spatialkey.formats.gltf.reader import read_gltf

_SECONDS = 300
# Each thread's buffers would count against the converter's cap on memory.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
REFUSED = 3  # The converter's status when its last line on stderr is the reason.


def looks_like_fbx(data: bytes) -> bool:
    return data.startswith(b"Kaydara FBX") or b"FBXHeaderExtension" in data[:4096]


def read_fbx(data: bytes, path: Path, unit_scale: float | None, up: Up | None) -> Character:
    """ufbx runs in its own process, because its Python binding can crash as it frees memory."""
    package_folder = Path(__file__).resolve().parents[3]
    start = (
        "import sys; sys.path.append(sys.argv[1]);"
        "from spatialkey.formats.fbx.convert import main; main(sys.argv[2])"
    )
    command = [
        sys.executable,
        "-P",
        "-X",
        "utf8",
        "-c",
        start,
        str(package_folder),
        str(path.absolute()),
    ]
    try:
        result = subprocess.run(
            command, input=data, capture_output=True, timeout=_SECONDS, env=os.environ | _ONE_THREAD
        )
    except subprocess.TimeoutExpired:
        raise SpatialkeyError(f"reading the FBX took over the limit of {_SECONDS} s") from None
    notes = result.stderr.decode(errors="replace").splitlines()
    if result.returncode == REFUSED:
        raise SpatialkeyError(notes[-1])
    if result.returncode:
        detail = notes[-1] if notes else "the reader crashed"
        raise SpatialkeyError(f"the FBX cannot be read ({detail}); try exporting it as glTF")
    for note in notes:
        warn(f"{path}: {note}")
    return read_gltf(result.stdout, path, unit_scale, up)
