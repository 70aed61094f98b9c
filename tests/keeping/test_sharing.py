"""Poses that takes have in common."""

import json
from dataclasses import replace

import numpy as np
import pytest

from spatialkey.base.errors import SpatialkeyError
from spatialkey.document.opening import open_project
from spatialkey.document.saving import save_project
from tests.conftest import ROOT
from tests.keeping.helpers import layout_with_takes, take_to
from tests.playing import poses_of
from tests.test_stored import check_spaces

STORED = ROOT / "tests" / "stored"


def written_out(value, shared):
    """As version 1 has it."""
    if isinstance(value, list):
        return [written_out(item, shared) for item in value]
    if not isinstance(value, dict):
        return value
    whole = {key: written_out(item, shared) for key, item in value.items()}
    return whole | ({"pose": shared[value["pose"]]} if type(value.get("pose")) is int else {})


def test_a_further_take_costs_a_small_part_of_the_targets(tmp_path):
    bare, two, twelve = (
        layout_with_takes(tmp_path / f"{n}.json", *range(n)).stat().st_size for n in (0, 2, 12)
    )
    assert (twelve - two) / 10 < bare / 10
    assert json.loads((tmp_path / "0.json").read_bytes())["version"] == 1
    first, *others = (t.lead.actor.spaces[0] for t in open_project(tmp_path / "12.json").takes)
    assert all(space.targets[1].pose is first.targets[1].pose for space in others)


@pytest.mark.parametrize("kind", ["layout", "stage"])
def test_version_1_becomes_version_2_and_plays_the_same(kind, tmp_path):
    project = open_project("dancer")
    for number in range(3):  # Each take is on targets that differ in one pose.
        space = project.layout.spaces[0]
        space = space.with_target(replace(space.targets[1], pose=space.targets[2 + number].pose))
        project = project.with_take(take_to(project, 0.5))
        project = project.with_actor(replace(project.lead, layout=project.layout.with_space(space)))
    save_project(new := tmp_path / "new.json", project, kind)
    stored = json.loads(new.read_bytes())
    assert stored["version"] == 2
    shared = stored.pop("shared_poses")
    (old := tmp_path / "old.json").write_text(
        json.dumps(written_out(stored, shared) | {"version": 1})
    )
    for file in (new, old):
        for take, wanted in zip(open_project(file).takes, project.takes, strict=True):
            assert np.array_equal(poses_of(take, 20).rotations, poses_of(wanted, 20).rotations)
    save_project(again := tmp_path / "again.json", open_project(old), kind)
    assert json.loads(again.read_bytes())["shared_poses"] == shared


@pytest.mark.parametrize("name", ["layout", "stage"])
def test_the_stored_samples_of_version_2(name, tmp_path):
    stored = json.loads((file := STORED / "2" / f"shared-{name}.json").read_bytes())
    whole, project = written_out(stored, stored["shared_poses"]), open_project(file)
    for take, given in zip(project.takes, whole["takes"], strict=True):
        owner = given if name == "layout" else whole["layouts"][given["actors"][0]["layout"]]
        check_spaces(take.lead.actor.layout, owner["spaces"])
    (bad := tmp_path / "bad.json").write_text(file.read_text().replace('"pose": 0', '"pose": 7'))
    with pytest.raises(SpatialkeyError, match=r'target "lean": pose: "shared_poses" has no 7'):
        open_project(bad)
