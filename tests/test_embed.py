"""Embedding clips, and performing what was written."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist

import spatialkey as sk
from spatialkey.cli.main import main
from spatialkey.formats.character_file import load_character
from spatialkey.motion.embed.embedding import embed
from spatialkey.motion.embed.frames import aligned, clips_among, frames_of
from spatialkey.motion.embed.places import Interpolant
from spatialkey.motion.embed.poses import PoseFit
from tests.conftest import corpus_character, corpus_file

STICK = """HIERARCHY
ROOT hips { OFFSET 0 0 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT NAME { OFFSET 0 0.5 0 CHANNELS 3 Zrotation Xrotation Yrotation
    End Site { OFFSET 0 0.4 0 } } }
MOTION
"""


def stick(file, bends, name="chest"):
    rows = "".join(f"0 1 0 {bend} 0 0 0 {bend} 0\n" for bend in bends)
    file.write_text(STICK.replace("NAME", name) + f"Frames: {len(bends)}\nFrame Time: 0.1\n{rows}")
    return str(file)


def joints(character, times):
    return np.array([character.joint_positions(character.sample(time)) for time in times])


@pytest.mark.parametrize("name", ["jumping.bvh", "dance.bvh"])
@pytest.mark.thorough(every=2)
def test_the_written_path_replays_the_clip_within_the_printed_error(name, tmp_path, capsys):
    layout, path, out = (str(tmp_path / file) for file in ("l.json", "p.csv", "t.glb"))
    assert main(["embed", str(corpus_file(name)), "-o", layout, "--path-out", path]) == 0
    percent, cm, plain = map(float, re.findall(r"([\d.]+)(?:%| cm)", capsys.readouterr().out))
    assert percent < 2
    assert percent < plain / 2
    assert len(sk.load_layout(layout).weights()["body"]) == 12
    assert main(["perform", layout, "--path", path, "-o", out]) == 0
    source = corpus_character(name)
    times = np.arange(0, source.clips[0].duration, 1 / 30)
    misses = np.linalg.norm(joints(sk.load_character(out), times) - joints(source, times), axis=2)
    assert 0.9 * cm < 100 * misses.mean() <= cm + 0.005


def test_a_walk_is_a_loop_because_travel_is_kept_apart():
    character = corpus_character("zombie-walk.bvh")
    clip = replace(character.clips[0], duration=6.0)
    frames = frames_of(character, clip)
    hips = joints(character, frames.times)[:, 0, ::2]
    assert np.ptp(hips, axis=0).max() > 0.5
    np.testing.assert_allclose(frames.travel[:, [0, 2]], hips, atol=1e-9)
    np.testing.assert_allclose(character.joint_positions(frames.poses)[:, 0, ::2], 0, atol=1e-9)


def test_a_trail_keeps_the_cursor_near_its_joint():
    character = corpus_character("jumping-jacks.bvh")
    clip = character.clips[0]
    curve = embed(character, {"a": clip}, 8, trail="lhand").paths["a"].cursors["body"]
    hand = character.joint_positions(frames_of(character, clip).poses)
    hand = hand[:, character.joint_index("lhand")]
    assert np.ptp(hand[:, 1]) > 0.8
    assert np.linalg.norm(curve.values - hand, axis=1).mean() < 0.1


def test_several_clips_are_clusters_or_styles():
    fox = corpus_character("fox.glb")
    clips = {name: fox.clip(name) for name in ("Walk", "Run")}
    clusters = embed(fox, clips, 8)
    space = clusters.layout.space()
    for name, path in clusters.paths.items():
        nearest = cdist(path.cursors["body"].values, space.positions).argmin(axis=1)
        assert {space.targets[i].group for i in nearest} == {name}
    styles = embed(fox, clips, 8, styles=True)
    walk, run = np.split(styles.layout.space().positions, 2)
    np.testing.assert_allclose(walk[:, :2], run[:, :2])
    assert np.ptp(walk[:, 2]) == np.ptp(run[:, 2]) == 0 < abs(walk[0, 2] - run[0, 2])
    assert max(*clusters.errors, *styles.errors) < 0.02


def test_aligning_finds_a_known_warp():
    def action(phase):
        return np.column_stack([np.sin(9 * phase), np.cos(5 * phase)])

    even = np.linspace(0, 1, 80)
    warped = even + 0.1 * np.sin(2 * np.pi * even)
    found = aligned(action(np.linspace(0, 1, 101)), action(warped) + 3)
    assert np.abs(found - 100 * warped).max() < 3


def test_weights_match_scipy_and_their_gradients_match_differences():
    rng = np.random.default_rng(0)
    places, cursors, pull = (
        rng.normal(size=(7, 3)),
        rng.normal(size=(5, 3)),
        rng.normal(size=(5, 7)),
    )

    def loss(flat):
        at, to = flat[:21].reshape(7, 3), flat[21:].reshape(5, 3)
        return np.sum(pull * RBFInterpolator(at, np.eye(7), kernel="linear", degree=1)(to))

    flat, blend = np.append(places, cursors), Interpolant(places, cursors)
    assert np.sum(pull * blend.weights) == pytest.approx(loss(flat))
    np.testing.assert_allclose(
        np.append(*blend.gradients(pull)), approx_fprime(flat, loss), atol=1e-4
    )


def test_the_gradient_through_the_skeleton_matches_differences():
    character = corpus_character("cesium-man.glb")
    frames = frames_of(character, character.clips[0])
    swelling = frames.poses.scales * (1 + 0.1 * frames.times[:, None, None])
    fit = PoseFit(character, replace(frames, poses=replace(frames.poses, scales=swelling)))
    row, frame = 0.7 * fit.rows[5:6] + 0.3 * fit.rows[30:31], slice(12, 13)
    differences = approx_fprime(row[0], lambda values: fit.miss(values[None], frame)[0])
    np.testing.assert_allclose(fit.miss(row, frame)[1][0], differences, atol=1e-7)


@pytest.mark.parametrize("bends", [[20], [20] * 15])
def test_one_frame_or_a_still_clip_gives_one_target(bends, tmp_path, capsys):
    file, layout = stick(tmp_path / "a.bvh", bends), tmp_path / "l.json"
    assert main(["embed", file, "-o", str(layout), "--path-out", str(tmp_path / "p.csv")]) == 0
    assert "holds one pose" in capsys.readouterr().err
    made = sk.load_layout(layout)
    np.testing.assert_allclose(made.pose().rotations, made.character.sample(0).rotations, atol=1e-9)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("b.bvh", 'only one has joint "chest"'),
        ("--targets 0", "from 1 to 200"),
        ("--clip b", 'no clip "b"'),
        ("--trail hand", 'no joint "hand"'),
        ("--trail hips", "leaves no trail"),
        ("--styles", "two clips or more"),
        ("--path-out l.json", "file of its own"),
        ("--path-out .", "this is a folder"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    stick(tmp_path / "a.bvh", [0, 10, 30])
    stick(tmp_path / "b.bvh", [0, 10, 30], "neck")
    (tmp_path / "l.json").write_text("mine")
    assert main(["embed", "a.bvh", *words.split(), "-o", "l.json"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert (tmp_path / "l.json").read_text() == "mine"


def test_clips_of_other_humanoids_are_retargeted_and_others_refused(tmp_path, capsys):
    dancer, sources = load_character("dancer"), [corpus_character("jumping-jacks.bvh")]
    ((name, motion),) = clips_among(dancer, sources, []).items()
    times = np.linspace(0, motion.duration, 40)
    ours = dancer.joint_positions(motion.sample(times))[:, dancer.joint_index("left_hand"), 1]
    theirs = joints(sources[0], times)[:, sources[0].joint_index("LeftWrist"), 1]
    assert name == "jumping-jacks"
    assert np.corrcoef(ours, theirs)[0, 1] > 0.99
    words = [stick(tmp_path / "a.bvh", [0, 30]), "--character", "dancer"]
    assert main(["embed", *words, "-o", str(tmp_path / "l.json")]) == 2
    assert "cannot be retargeted" in capsys.readouterr().err
