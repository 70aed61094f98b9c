"""The probe, for a scene's window."""

import sys

from spatialkey.stage.scene_file import SceneFile
from spatialkey.studio.play_app import run_scene
from tests.studio.probe import listen

if __name__ == "__main__":
    file = SceneFile(sys.argv[1])
    run_scene(file, file.load(), listen="0", on_open=listen)
