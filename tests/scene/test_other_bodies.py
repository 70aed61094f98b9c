"""Other humanoids as the biped and the climber, and tuning for them."""

import re

import numpy as np
import pytest

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.step import STEP
from spatialkey.character.pose import unstack
from spatialkey.document.opening import open_project, open_scene
from spatialkey.document.saving import save_project
from spatialkey.document.scenes import save_scene_as, scene_project
from spatialkey.formats.character_file import load_character
from spatialkey.formats.scene.inputs import parse_inputs, read_inputs
from spatialkey.formats.scene.reader import load_scene
from spatialkey.motion.inputs import MOUSE
from spatialkey.stage.frames import performed
from spatialkey.tuning.knobs import Knobs
from spatialkey.tuning.noise import fumbled
from spatialkey.tuning.trace import attempt, scripted_take
from tests.conftest import corpus_file, run

PEOPLE = [
    *("knight.glb", "more/avatar.glb", "more/godette.vrm", "cesium-man.glb", "jumping.bvh"),
    *("dance.bvh", "playground.bvh", "jumping-jacks.bvh", "zombie-walk.bvh"),
]


def demo(scene, name, more=0):
    log, steps = read_inputs(scene.demos[name])
    return attempt(scene, log, steps + round(more / STEP), 0)


@pytest.mark.thorough(every=9)
@pytest.mark.parametrize("name", PEOPLE)
def test_anyone_walks_and_gets_up(name):
    scene = open_scene("biped", corpus_file(name))
    walk, tall = demo(scene, "forward"), scene.roles[0].rig.centre.imag
    assert walk.travel > 6
    assert not walk.fallen("*_foot").any()
    for fall in (demo(scene, "fall-forward", 4), demo(scene, "fall-back", 5)):
        assert "be helped up" not in fall.machines
        assert fall.height.min() < 0.55 * tall
        assert fall.height[-1] > 0.93 * tall


def test_the_body_is_where_the_skin_is():
    scene = open_scene("biped", "dancer")
    character, rig = scene.roles[0].character, scene.roles[0].rig
    (poses,) = performed(scripted_take(scene, *parse_inputs("time,input\n0,W\n3,end")), 5).values()
    joints = character.joint_positions(poses)
    lowest = [character.vertices(pose)[:, 1].min() for pose in unstack(poses)]
    assert np.abs(lowest).max() < 0.025
    knee, hip = (character.joint_index(f"left_{part}_leg") for part in ("lower", "upper"))
    thigh = abs(
        np.subtract(*rig.pivots[[rig.names.index(f"left_{p}_leg") for p in ("lower", "upper")]])
    )
    assert np.linalg.norm(joints[:, knee] - joints[:, hip], axis=1) == pytest.approx(
        thigh, abs=1e-3
    )


def test_a_body_of_half_the_size_does_the_same_sooner():
    """Froude's law: lengths halve, and times go by the root of that."""
    whole, half = load_scene("biped"), open_scene("biped", "biped", 0.5)
    press, root = parse_inputs("time,input\n0,W")[0], np.sqrt(0.5)
    far, near = attempt(whole, press, 600, 0), attempt(half, press, round(600 * root), 0)
    assert half.roles[0].scale == pytest.approx(0.5, abs=0.01)
    assert near.travel == pytest.approx(far.travel / 2, rel=0.08)


@pytest.mark.parametrize(
    ("name", "way", "least"), [("climber", "x", 3), ("climber-ladder", "height", 1.2)]
)
def test_the_dancer_climbs(name, way, least):
    scene = open_scene(name, "dancer")
    trace = demo(scene, "forward")
    assert np.diff(getattr(trace, way)[[0, -1]])[0] > least
    assert trace.holding[1:].any(axis=1).all()


def test_the_dancer_stands_on_her_hands():
    trace = demo(open_scene("climber-handstand", "dancer"), "forward")
    assert np.abs(trace.pitch[-120:] + 180).max() < 30
    assert not trace.fallen("*_lower_arm")[-120:].any()


def test_it_is_kept_in_a_scene_and_in_a_stage(tmp_path):
    scene = open_scene("biped", "dancer")
    save_project(tmp_path / "stage.json", scene_project(scene))
    for again in (
        save_scene_as(scene, tmp_path / "mine.toml"),
        open_project(tmp_path / "stage.json").lead.scene,
    ):
        np.testing.assert_array_equal(again.roles[0].rig.pivots, scene.roles[0].rig.pivots)
        assert again.roles[0].character.file == load_character("dancer").file
        assert "forward" in again.demos


@pytest.mark.parametrize(
    ("scene", "character", "message"),
    [
        ("biped", "lamp", "not a humanoid"),
        ("lamp", "dancer", "not a humanoid"),
        ("dancer", "biped", "not a scene"),
    ],
)
def test_what_cannot_be_played_is_refused(scene, character, message):
    with pytest.raises(SpatialkeyError, match=message):
        open_scene(scene, character)


def test_noise_has_the_stated_size():
    log, steps = parse_inputs("time,input,x,y\n0,mouse,0,0\n0.3,glide,0,-0.8\n1,W\n2,end")
    tries = [fumbled(log, steps, np.random.default_rng(seed)) for seed in range(300)]
    keys = [
        next(step for step, sent in each.items() if sent[0].name == "W") * STEP for each in tries
    ]
    ends = [each[max(s for s in each if each[s][-1].name == MOUSE)][-1].values[1] for each in tries]
    assert (np.mean(keys), np.std(keys)) == pytest.approx((1, 0.08), abs=0.015)
    assert (np.mean(ends), np.std(ends)) == pytest.approx((-0.8, np.hypot(0.08, 0.06)), abs=0.02)


def test_only_decimal_numbers_are_tuned_and_times_stay_positive():
    state = {"do": [{"set": {"knee": 10.0, "hip": 5}, "over": 0.01}, {"push": [1.0, 0.0]}]}
    knobs = Knobs.of(
        {"machines": {"a": {"when": {"pitch": [0.0, 1.0]}, "s": state}, "b": {"s": state}}}, ["a"]
    )
    turned = knobs.turned(np.array([1.0, -5]))["machines"]
    assert list(turned) == ["a"]
    assert turned["a"]["s"]["do"] == [
        {"set": {"knee": 17.0, "hip": 5}, "over": 0.0},
        {"push": [1.0, 0.0]},
    ]


def test_tuning_for_distance_finds_a_longer_hop(tmp_path):
    (tmp_path / "go.csv").write_text("time,input\n0.1,G\n1,end\n")
    (tmp_path / "hop.toml").write_text(
        'include = "lamp"\ndemos = { go = "go.csv" }\n'
        'bind = { input = "G", do = { start = "go" } }\n'
        "[machines.go.hop]\ndo = [{ set = { lower_arm = 10.0, upper_arm = -40.0 },"
        " over = 0.2, wait = 0.25 },"
        " { set = { lower_arm = -20.0, upper_arm = 10.0 }, over = 0.1 }]\n"
    )
    said = run(
        "tune",
        tmp_path / "hop.toml",
        "--demo",
        "go",
        "--goal",
        "distance",
        "--seconds",
        3,
        "-o",
        tmp_path / "far.toml",
    )
    before, after = (
        demo(load_scene(tmp_path / name), "go").travel for name in ("hop.toml", "far.toml")
    )
    assert after > before + 0.05
    assert re.search(rf"of 20 tries succeed.* travels {after:.1f} m", said.stdout)
