"""`python calibrate.py -o FILE` is `spatialkey calibrate -o FILE`."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

if __name__ == "__main__":
    arguments = ["calibrate", *sys.argv[1:]]
    if find_spec("pythonosc") is None or find_spec("scipy") is None:
        run = str(Path(__file__).resolve().with_name("run"))  # It sets up the environment.
        os.execv(run, [run, *arguments])
    from spatialkey.cli.main import main

    sys.exit(main(arguments))
