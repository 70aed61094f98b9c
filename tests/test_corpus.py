"""Real files against the positions that Blender computes for them."""

import json

import numpy as np
import pytest

from tests.conftest import MODELS, MORE, MOTIONS, corpus_character, corpus_file


def on_stage(character, points):
    x, y, z = np.transpose(points) * character.unit_scale
    return np.transpose((x, z, -y) if character.up == "z" else (x, y, z))


@pytest.mark.parametrize("name", MODELS + MOTIONS + MORE)
def test_joints_and_bounds_match_blender(name):
    character = corpus_character(name)
    expected = json.loads(corpus_file(name).with_suffix(".expected.json").read_text())
    tolerance = 1e-4 * character.size
    for sample in expected["samples"]:
        pose = character.sample(sample["time"], sample["clip"])
        assert sample["joints"] or sample["bounds"]
        for joint, place in sample["joints"].items():
            ours = character.joint_positions(pose)[character.joint_index(joint)]
            assert ours == pytest.approx(on_stage(character, place), abs=tolerance), joint
        if sample.get("bounds"):
            corners = np.sort(on_stage(character, sample["bounds"]), axis=0)
            assert character.bounds(pose) == pytest.approx(corners, abs=tolerance)


@pytest.mark.parametrize("name", MODELS + MOTIONS)
def test_stands_upright_at_a_plausible_size(name):
    character = corpus_character(name)
    assert character.up == ("z" if name in ("jumping.bvh", "zombie-walk.bvh") else "y")
    low, high = (1.4, 2.1) if name in MOTIONS else (0.7, 4.1)
    assert low < np.ptp(character.bounds(character.stance), axis=0).max() < high
    assert character.floor == 0
