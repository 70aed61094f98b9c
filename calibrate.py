"""`python calibrate.py -o FILE` is `spatialkey calibrate -o FILE`."""

import sys

from spatialkey.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["calibrate", *sys.argv[1:]]))
