"""Runs a scene's window, and answers questions about it, as `probe` does for the studio."""

import os
import sys
import threading

from spatialkey.stage.scene_file import SceneFile
from spatialkey.studio.play_app import run_scene
from tests.studio.cast_probe import listen

if __name__ == "__main__":
    replies, file = os.fdopen(int(sys.argv[2]), "w"), SceneFile(sys.argv[1])
    run_scene(
        file,
        file.load(),
        listen="0",
        on_open=lambda w: threading.Thread(target=listen, args=(w, replies), daemon=True).start(),
    )
