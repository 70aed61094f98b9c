"""The probe, for a cast's window."""

import sys

from spatialkey.formats.cast_file import load_roles
from spatialkey.stage.transition_takes import open_motions
from spatialkey.studio.cast_app import run_cast
from tests.studio.probe import listen

if __name__ == "__main__":
    run_cast(load_roles([sys.argv[1]], open_motions), on_open=listen)
