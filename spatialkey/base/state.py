"""Where the program keeps files of its own accord."""

import os
import sys
from pathlib import Path


def state_folder() -> Path:
    base = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_STATE_HOME")
    return Path(base or Path.home() / ".local" / "state") / "spatialkey"
