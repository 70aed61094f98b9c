"""Odd names survive every format, and stay text."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket

import spatialkey as sk
from spatialkey.base.names import file_names
from spatialkey.document.clips import gather, open_motions
from spatialkey.document.saving import save_project
from spatialkey.export.animation import export_take
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.path_file import read_path
from spatialkey.formats.transition_file import load_repertoire, save_repertoire
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.stage.take import Take
from spatialkey.tracking.profile import load_profile, save_profile
from spatialkey.tracking.streams.vmc import VmcEncoder
from tests.models import arm

NAMES = ["two words", '"it\'s"', "../a/b\\c", "<b>&amp;</b>", "=1+1", "@SUM(A1)", "-x", "'x", "#1"]
NAMES += ["a,b;c", "猫 नृत्य رقص", "👩‍🎤", "$(x) %s %03d", "JOINT", "*" * 300]
UNTIDY = [" =1+1", "x ", "a\r\n# b", "\t=1", "{a}", "a\0b", "\ud800"]


def project_with(name, folder):
    """Everything that has a name has this one."""
    gltf = arm()
    gltf["nodes"][2]["name"], gltf["meshes"][0]["extras"]["targetNames"] = name, [name]
    gltf.animate(2, "rotation", [0, 1], [[0, 0, 0, 1], [0, 0, 0.6, 0.8]], name=name)
    pose = {"rotations": {name: [0.6, 0, 0, 0.8]}, "morphs": {name: 0.5}}
    targets = [{"name": name, "group": name, "position": [0, 0], "pose": pose}]
    spaces = [{"name": name, "targets": targets}, {"name": "x", "joints": [], "targets": []}]
    document = {"character": gltf.write(folder / "a 'b' é.gltf").name, "spaces": spaces}
    (folder / "layout.json").write_text(json.dumps(document))
    project = load_project(folder / "layout.json")
    path = CursorPath({name: Curve(np.array([0, 0.1]), np.eye(3)[:2])})
    return project.with_take(Take.solo(name, project.lead, path))


@pytest.mark.filterwarnings("ignore:.*BVH cannot hold morphs")
@pytest.mark.parametrize("name", NAMES + UNTIDY, ids=lambda name: ascii(name)[:20])
def test_a_name_comes_back_from_every_format(name, tmp_path):
    save_project(tmp_path / "saved.json", project_with(name, tmp_path))
    project = load_project(tmp_path / "saved.json")
    take, space = project.take(name), project.layout.space(name)
    assert (space.targets[0].name, space.targets[0].group) == (name, name)
    for suffix in ("glb", "bvh", "csv"):
        export_take(take, tmp_path / f"out.{suffix}")

    glb = load_character(tmp_path / "out.glb")
    assert (glb.joint_names[1], *glb.morph_names) == (name, name)
    assert [clip.name for clip in glb.clips] == [name, f"{name}_2"]
    assert list(read_path(tmp_path / "out.csv", ["x", name]).cursors) == [name]
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        assert not any(re.match(r"\s*[-=+@]|[\t\r]", row[1]) for row in csv.reader(file))
    bvh = load_character(tmp_path / "out.bvh")
    datagrams = VmcEncoder(glb).datagrams(glb.rest, 0)
    sent = [m.message for data in datagrams for m in OscPacket(bytes(data)).messages]
    morph = next(m.params[0] for m in sent if m.address == "/VMC/Ext/Blend/Val")
    assert len(bvh.joint_names) == 2
    if name in UNTIDY:  # BVH and OSC have no way to spell these, and typed names are trimmed.
        return
    assert (bvh.joint_names[1], morph) == (name, name)

    save_repertoire(tmp_path / "moves.json", gather([tmp_path / "out.glb"]))
    moves = load_repertoire(tmp_path / "moves.json", open_motions)
    assert moves.transition(name).destination == moves.reels[0].clip == name
    save_profile(tmp_path / "mine.toml", load_profile("osc").changed(hands={name: name}))
    assert load_profile(tmp_path / "mine.toml").hands == {name: name}


def test_each_actor_gets_a_file_of_its_own_in_the_folder(tmp_path):
    take, names = project_with("a", tmp_path).takes[0], [*NAMES, *UNTIDY, "Ann", "ann", "é" * 200]
    each = (replace(take.lead, actor=replace(take.lead.actor, name=name)) for name in names)
    export_take(Take("a", tuple(each)), tmp_path / "out" / "show.glb", 10, name_all=True)
    written = {file.name.casefold() for file in (tmp_path / "out").iterdir() if file.is_file()}
    assert len(written) == len(names)
    assert "show-猫_नृत्य_رقص.glb" in written
    assert file_names(["a/b", "A:B", "a_b_2"]) == ("a_b", "A_B_2", "a_b_2_2")


def test_a_message_is_one_short_line_whatever_it_quotes():
    assert str(sk.SpatialkeyError("a\nb\x1b[2J")) == "a\\nb\\x1b[2J"
    long = str(sk.SpatialkeyError("file: " + "x" * 10**6 + ": the cause"))
    assert re.fullmatch(r"file: x{,500}\.\.\.x{,500}: the cause", long)
