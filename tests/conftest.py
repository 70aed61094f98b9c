import os
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from spatialkey.formats.character_file import load_character

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# These use fork, /proc, pipes with names or signals that other systems lack.
ON_LINUX = ("test_killed.py", "test_limits.py", "test_strangers.py", "tracking/test_commands.py")
collect_ignore = [] if sys.platform == "linux" else ON_LINUX

THOROUGH = bool(os.environ.get("SPATIALKEY_THOROUGH"))
ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT.parent / "shared" / "corpus"
MODELS = ["knight.glb", "robot.glb", "fox.glb", "cesium-man.glb", "morphs.gltf"]
MORE = ["more/avatar.glb", "more/bones.fbx"]
VRM = "more/godette.vrm"
MOTIONS = ["jumping.bvh", "zombie-walk.bvh", "dance.bvh", "jumping-jacks.bvh", "playground.bvh"]


def corpus_file(name):
    if not (CORPUS / name).exists():
        pytest.skip(f"the corpus of other people's files is not beside the project: {name}")
    return CORPUS / name


def pytest_collection_modifyitems(items):
    """Of a test that is marked `thorough`, only every nth case runs by default, or none."""
    seen = Counter()
    for item in () if THOROUGH else items:
        if mark := item.get_closest_marker("thorough"):
            seen[test := item.nodeid.partition("[")[0]] += 1
            if seen[test] % mark.kwargs.get("every", 1) != 1:
                item.add_marker(pytest.mark.skip("it is slow; set SPATIALKEY_THOROUGH=1"))


@pytest.fixture(autouse=True, scope="session")
def own_state_folder(tmp_path_factory):
    """So that no test touches the user's history or autosaves."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_STATE_HOME", "LOCALAPPDATA"):
            patch.setenv(name, str(tmp_path_factory.getbasetemp() / "state"))
        yield


@cache
def corpus_character(name):
    return load_character(corpus_file(name))


def run(*arguments, status=0, before=""):
    """Run the program with no display, after the Python code in `before`."""
    start = ["-c", f"{before}\nimport runpy; runpy.run_module('spatialkey', run_name='__main__')"]
    environment = {key: value for key, value in os.environ.items() if key != "DISPLAY"}
    result = subprocess.run(
        [sys.executable, *start, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=environment | {"PYTHONPATH": str(ROOT)},
        timeout=200,
    )
    assert result.returncode == status, result.stderr
    return result
