"""Exports against Khronos's glTF validator, which `.ci/run` installs."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from spatialkey.base.bundled import bundled
from spatialkey.control.ready.layout import starter_layout
from spatialkey.export.animation import export_take
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.scene.reader import load_scene
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.tuning.trace import scripted_take
from tests.conftest import MODELS, MORE, MOTIONS, ROOT, corpus_character
from tests.models import arm, bvh
from tests.playing import with_path
from tests.test_export import tour
from tests.test_hidden_parts import hiding, speaker

MODULES = Path(sys.prefix, "node_modules")
pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (MODULES / "gltf-validator").is_dir()),
    reason="Node or gltf-validator is not installed; .ci/run installs them",
)


def errors_in(*files):
    command = ["node", ROOT / "tests" / "validate.js", *files]
    output = subprocess.check_output(command, env=os.environ | {"NODE_PATH": str(MODULES)})
    return {Path(file): set(errors) for file, errors in json.loads(output).items()}


def new_errors(takes, folder):
    sources = {folder / f"{n}.glb": take.lead.actor.character.file for n, take in enumerate(takes)}
    for file, take in zip(sources, takes, strict=True):
        export_take(take, file, 8)
    found = errors_in(*sources, *{s for s in sources.values() if s.suffix in (".glb", ".gltf")})
    new = {(s.name, file.name): found[file] - found.get(s, set()) for file, s in sources.items()}
    return {names: errors for names, errors in new.items() if errors}


def test_the_validator_finds_an_error(tmp_path):
    file = arm().write(tmp_path / "no-bounds.gltf")
    assert any("POSITION_ACCESSOR_WITHOUT_BOUNDS" in error for error in errors_in(file)[file])


def test_bundled_characters_odd_names_and_short_takes(tmp_path):
    assert not any(errors_in(*bundled("characters").values()).values())
    (odd := tmp_path / '猫 "x".bvh').write_text(
        bvh([[0] * 9, [1] * 9]).replace("mid joint", "=<b>/\\ '猫\""), "utf-8"
    )
    seeds = ROOT / "tools" / "fuzz" / "seeds"
    files = [odd, *(seeds / name for name in ("avatar.gltf", "compressed.glb", "arm.fbx"))]
    takes = [tour(starter_layout(load_character(file))) for file in files]
    takes += [tour(load_project("dancer").layout, "supported"), tour(load_project("face").layout)]
    for take in takes[:]:
        still = Curve(np.zeros(1), np.zeros((1, 3)))
        path = CursorPath({take.lead.actor.layout.space_names[0]: still})
        takes.append(replace(with_path(take, path), name='<b>"猫"/\n'))
    assert new_errors(takes, tmp_path) == {}


def test_a_part_that_is_hidden(tmp_path):
    avatar = load_character(ROOT / "tools" / "fuzz" / "seeds" / "avatar.gltf")
    takes = [hiding(speaker(tmp_path), "mesh 1"), hiding(avatar, next(iter(avatar.mesh.objects)))]
    assert new_errors(takes, tmp_path) == {}


def test_a_scene_with_every_kind_of_scenery(tmp_path):
    scene = load_scene(ROOT / "tests" / "stored" / "1" / "scene.toml")
    export_take(scripted_take(scene, {}, 24), tmp_path / "a.glb")
    assert list(errors_in(*tmp_path.iterdir()).values()) == [set()] * 3


@pytest.mark.thorough
def test_the_corpus(tmp_path):
    takes = [tour(starter_layout(corpus_character(name))) for name in MODELS + MOTIONS + MORE]
    assert new_errors(takes, tmp_path) == {}
