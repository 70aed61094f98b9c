"""Scene and input files: mistakes, the ways that people save them, and the command."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest

import spatialkey as sk
from spatialkey.base.bundled import bundled
from spatialkey.base.errors import SpatialkeyError
from spatialkey.document.scenes import sandbox, save_scene_as
from spatialkey.export.animation import export_take
from spatialkey.formats.scene.inputs import read_inputs
from spatialkey.formats.scene.reader import load_scene
from spatialkey.motion.inputs import Input
from spatialkey.stage.frame import figures
from spatialkey.stage.frames import frames, performed
from spatialkey.tuning.trace import scripted_take
from tests.conftest import ROOT, run
from tests.scene.helpers import AXES, centre_of_mass, flailing, inputs, key, lamp, lamp_text, watch

# The line that is wrong ends in "#!".
MISTAKES = {
    '[[bind]]\ninput = "A"\ndo = { set = { hed = 3 } } #!': 'did you mean "head"',
    '[[bind]]\ninput = "A"\ndo = [\n{ wait = 1 },\n{ sett = 3 }, #!\n{ wait = 1 },\n]': '"set"',
    '[[bind]]\ninput = "F13" #!\ndo = []': 'no input "F13"',
    '[[bind]]\ninput = "A"\ndo = { set = "sit" } #!': 'no pose "sit"',
    '[[bind]]\ninput = "A"\ndo = { slow = 81 } #!': "from 1 to 80",
    '[[bind]]\ninput = "A"\ndo = { set = { base = 3 } } #!': "no joint to turn",
    '[[bind]]\ninput = "A"\ndo = { exec = "print(1)" } #!': 'no action "exec"',
    '[[bind]]\ninput = "A"\ndo = { gesture = "none.csv" } #!': "no such file",
    '[[bind]]\ninput = "A"\ndo = { gesture = "http://localhost/a.csv" } #!': "",
    '[[bind]]\ninput = "A"\ndo = [{ wait = 1 }, { reset = true }] #!': "a key of their own",
    "[sequences]\na = { gesture = [[0, 0, 0], [3000, 1, 1]] } #!": "limit of 600 s",
    '[sequences]\na = { play = "b" } #!\nb = { play = "a" }': "plays itself",
    '[machines.m.one]\ndo = []\nnext = { to = "two" } #!': 'no state "two"',
    "[[props]]\nball = 0.1\nat = [0, 1]\n[[props]]\nball = -1 #!\nat = [0, 1]": "from 0.01",
    "[[terrain]]\ntop = [[1, 0], [0, 1]] #!": "from left to right",
    "[[ropes]]\ntop = [0, 1]\nlength = nan #!": "",
    "[poses]\nsit = { head = 3 #!\n[[bind]]": "",
}


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_names_its_line(text, tmp_path):
    whole, path = lamp_text(text), tmp_path / "scene.toml"
    path.write_text(whole)
    line = whole[: whole.index("#!")].count("\n") + 1
    with pytest.raises(SpatialkeyError) as error:
        load_scene(path)
    assert str(error.value).startswith(f"{path}: ")
    assert re.search(rf"line {line}\b", str(error.value))
    assert MISTAKES[text] in str(error.value)


def test_a_small_file_cannot_unfold_without_end():
    hundred = ", ".join(["{ wait = 1 }"] * 100)
    sequences = f"[sequences]\na = [{hundred}]\nb = {{ play = {['a'] * 99} }}\n"
    states = "".join(f'[machines.m.s{n}]\ndo = {{ play = "b" }}\n' for n in range(5000))
    with pytest.raises(SpatialkeyError, match=r"line \d+: do: .* limit of 1,000,000"):
        lamp(sequences + states)
    with pytest.raises(SpatialkeyError, match="limit of 250,000 letters"):
        lamp(2 * states)


def test_a_scene_includes_another_and_changes_parts_of_it(tmp_path):
    (tmp_path / "base.toml").write_text(lamp_text(AXES + key("A", "{ set = { head = 1 } }")))
    own = 'include = "base.toml"\ngravity = 2\n[characters.lamp.links.head]\nmass = 3\n'
    (tmp_path / "own.toml").write_text(own + key("a", "[]"))
    scene = load_scene(tmp_path / "own.toml")
    assert scene.roles[0].rig.masses.tolist() == [0.7, 0.3, 0.3, 3]
    assert [binding.inputs for binding in scene.bindings] == [("mouse",), ("mouse",), ("A",)]
    assert (scene.scenery.gravity, scene.bindings[-1].does.press) == (2, ())
    (tmp_path / "base.toml").write_text('include = "own.toml"')
    with pytest.raises(SpatialkeyError, match="include each other"):
        load_scene(tmp_path / "own.toml")


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbfTime,Input,X,Y\r\n0.5,a,,\r\n1,Mouse,0.5,-1\r\n\r\n",
        b"time;input;x;y\n1;mouse;0,5;-1\n0,5;A;;\n",
        "time (ms)\tkey\tx\ty\n500\tA\n1000\tmouse\t.5\t\u22121\n".encode("utf-16"),
    ],
)
def test_inputs_as_spreadsheets_save_them(saved, tmp_path):
    (tmp_path / "in.csv").write_bytes(saved)
    expected = {60: [Input("A")], 120: [Input("mouse", (0.5, -1))]}
    assert read_inputs(tmp_path / "in.csv") == (expected, 121)


@pytest.mark.parametrize("name", bundled("scenes"))
def test_every_bundled_scene_has_a_forward_demo_and_explains_its_keys(name):
    scene = load_scene(name)
    assert "forward" in scene.demos
    assert scene.about
    explained = {each for binding in scene.bindings if binding.says for each in binding.inputs}
    assert explained == {each for binding in scene.bindings for each in binding.inputs}


@pytest.mark.parametrize("fps", [24, 30, 120, 250])
def test_frames_fall_at_their_times_whatever_the_rate(fps):
    scene = lamp(role="at = [0, 9]")
    poses = performed(scripted_take(scene, {}, 120), fps)["lamp"]
    heights = scene.roles[0].character.joint_positions(poses)[:, 0, 1]
    times = np.arange(fps + 1) / fps
    # The integrator leads by half a substep.
    assert heights[0] - heights == pytest.approx(9.81 / 2 * times * (times + 1 / 240), abs=2e-4)


def test_frames_that_are_rewound_are_dropped():
    scene = lamp(AXES + key("B", "{ rewind = true }"), "checkpoint_every = 0.5")
    sent = flailing(2) | inputs("0.9,B")
    # The key goes back from step 108 to step 60, and the later inputs go on from there.
    kept = {s - 48 * (s > 108): each for s, each in sent.items() if s < 60 or s > 108}
    direct, again = (
        performed(scripted_take(scene, *each), 30)["lamp"] for each in ((sent, 180), (kept, 132))
    )
    assert len(direct.rotations) == 34
    assert np.array_equal(direct.rotations, again.rotations)


def test_the_command_writes_what_was_simulated_without_a_display(tmp_path):
    block = "import sys; sys.modules['open3d'] = None"
    run("play", "lamp", "--demo", "forward", "-o", out := tmp_path / "hop.glb", before=block)
    lamp, scene = sk.load_character(out), load_scene("lamp")
    start, end = (lamp.joint_positions(lamp.sample(time))[0] for time in (0, 10))
    centres = watch(scene, read_inputs(scene.demos["forward"])[0], 10, centre_of_mass)
    assert end - start == pytest.approx(centres[-1] - centres[0], abs=0.05)
    assert (end - start)[0] >= 2
    options = ("--demo", "forward", "--friction", 0, "--duration", 4)
    run("play", "lamp", *options, "-o", out := tmp_path / "ice.bvh")
    assert json.loads(run("info", out, "--json").stdout)["clips"][0]["duration"] == pytest.approx(
        4, abs=1e-3
    )
    lamp = sk.load_character(out, unit_scale=0.01, up="y")
    assert abs(lamp.joint_positions(lamp.sample(4))[:, 0].mean()) < 0.3


def test_props_are_exported_beside_the_character(tmp_path):
    (tmp_path / "drop.toml").write_text(lamp_text("[[props]]\nbox = [0.2, 0.4, 0.2]\nat = [1, 6]"))
    said = run("play", tmp_path / "drop.toml", "--duration", 1, "-o", tmp_path / "a.glb").stdout
    assert "a-scenery.glb" in said
    scenery = sk.load_character(tmp_path / "a-scenery.glb")
    fallen = 6 - 9.81 / 2
    expected = np.array([[0.9, fallen - 0.2, -0.1], [1.1, fallen + 0.2, 0.1]])
    vertices = scenery.vertices(scenery.sample(1))
    assert np.array([vertices.min(axis=0), vertices.max(axis=0)]) == pytest.approx(
        expected, abs=0.03
    )


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("lamp --demo forwards", 'did you mean "forward"'),
        ("lamb", "the bundled names are"),
        ("lamp --friction -1", "--friction must be from 0"),
        ("lamp --duration 1e9", "--duration must be"),
        ("lamp --fps 0", "frame rate"),
        ("lamp --input {0}/bad.csv", 'bad.csv: line 3: no input "Tab"'),
    ],
)
def test_bad_arguments_get_one_line_and_touch_nothing(arguments, says, tmp_path):
    (tmp_path / "bad.csv").write_text("time,input\n0,A\n1,Tab\n")
    (out := tmp_path / "old.glb").write_text("old")
    error = run("play", *arguments.format(tmp_path).split(), "-o", out, status=2).stderr
    assert says in error
    assert (error.count("\n"), out.read_text()) == (1, "old")


def test_a_sandbox_is_saved_with_any_name_and_opens_again(tmp_path):
    odd = tmp_path / "a \"b\" 'c' \\ 龍 [x].glb"
    odd.write_bytes(bundled("characters")["cat"].read_bytes())
    (folder := tmp_path / "scenes").mkdir()
    save_scene_as(sandbox(odd, unit_scale=2), folder / "mine.toml")
    scene = load_scene(folder / "mine.toml")
    assert (scene.title, scene.roles[0].character.file) == (odd.stem, odd)
    assert scene.roles[0].character.unit_scale == 2


@pytest.mark.skipif(not shutil.which("blender"), reason="Blender is not installed")
def test_blender_sees_the_character_and_the_scenery_where_they_were(tmp_path):
    scene = lamp(AXES + "[[props]]\nball = 0.2\nat = [1, 6]\n[[bars]]\nat = [2, 1]", role="at = -3")
    export_take(take := scripted_take(scene, flailing(1), 60), tmp_path / "take.glb", 24)
    files = [tmp_path / "take.glb", tmp_path / "take-scenery.glb"]
    script = ROOT / "tests" / "in_blender.py"
    subprocess.run(["blender", "-b", "-P", script, "--", *files], check=True, capture_output=True)
    characters, poses = figures(take.actors, take.scenery), list(frames(take, 24))[10]
    for file, character, pose in zip(files, characters.values(), poses.values(), strict=True):
        x, y, z = np.transpose(json.loads(file.with_suffix(".glb.json").read_text())["bounds"])
        assert np.column_stack([x, z, -y[::-1]]) == pytest.approx(character.bounds(pose), abs=1e-3)
