"""Being killed in the middle of a save."""

import json
import subprocess
import sys

from tests.conftest import ROOT


def test_a_kill_at_any_step_leaves_the_old_file_or_the_new(tmp_path):
    output = subprocess.check_output([sys.executable, "-m", "tests.killed", tmp_path], cwd=ROOT)
    for name, left in json.loads(output).items():
        assert set(left) == {"old", "new"}, name
        assert left == sorted(left, reverse=True), name
