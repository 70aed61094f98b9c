"""Takes and clips for the tests of keys and travel."""

import shutil
import struct
import subprocess
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from spatialkey.character.pose import pick
from spatialkey.document.opening import choose_take
from spatialkey.export.clips import write_animation
from spatialkey.export.options import ExportOptions
from spatialkey.formats.character_file import load_character
from spatialkey.formats.keys.baked import BakedClip, in_blocks
from spatialkey.formats.layout.reader import load_project
from tests.conftest import ROOT
from tests.playing import poses_of
from tests.test_export import glb_json


@cache
def bundled_take(name, physics=None):
    """With its frames, at 30 a second."""
    take = choose_take(load_project(name), ROOT / "layouts" / f"{name}.csv", None, physics)
    return take, poses_of(take, 30)


def written(file, character, poses, loop=False, **options):
    """The character as it reads back, and its last clip's frames."""
    with closing(BakedClip("take", character.rest, 30, loop=loop)) as clip:
        write_animation(file, character, [clip.filled(in_blocks(poses))], ExportOptions(**options))
    read = load_character(file)
    return read, read.clips[-1].sample(np.arange(len(poses.morphs)) / 30)


def channels(file, clip=-1):
    """Times, values and interpolation by node name and path, straight from the bytes."""
    document, data = glb_json(file), file.read_bytes()
    binary = data[28 + struct.unpack_from("<I", data, 12)[0] :]

    def numbers(index):
        view = document["bufferViews"][(entry := document["accessors"][index])["bufferView"]]
        start = view["byteOffset"]
        return np.frombuffer(binary[start : start + view["byteLength"]], "<f4").reshape(
            entry["count"], -1
        )

    animation, found = document["animations"][clip], {}
    for channel in animation["channels"]:
        sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
        found[document["nodes"][target["node"]]["name"], target["path"]] = (
            numbers(sampler["input"])[:, 0],
            numbers(sampler["output"]),
            sampler.get("interpolation", "LINEAR"),
        )
    return found


def skin_gap(character, poses, other, others, step=1):
    """The farthest that any vertex is from its twin."""
    gaps = (
        character.vertices(pick(poses, frame)) - other.vertices(pick(others, frame))
        for frame in range(0, len(poses.morphs), step)
    )
    return max(np.linalg.norm(gap, axis=1).max() for gap in gaps)


def in_blender(file, frames):
    """The `names` and `places` of its bones, and the `weights` of its `morphs`, at each frame."""
    if not shutil.which("blender"):
        pytest.skip("Blender is not installed")
    script = Path(__file__).with_name("curves_in_blender.py")
    command = ["blender", "-b", "-P", script, "--", file, str(frames)]
    subprocess.run(command, check=True, capture_output=True)
    with np.load(f"{file}.npz") as seen:
        return dict(seen)
