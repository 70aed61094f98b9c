import json
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spatialkey.base.errors import SpatialkeyError
from spatialkey.cli.main import main
from spatialkey.tracking.calibration.file import from_json, load_calibration, to_json
from spatialkey.tracking.calibration.fitting import fit, transformed
from spatialkey.tracking.calibration.pairs import read_pairs
from spatialkey.tracking.devices import Reading
from spatialkey.tracking.guides import HandBinding, Sweeping, Touching
from spatialkey.tracking.profile import load_profile
from tests.conftest import ROOT
from tests.tracking.helpers import Rig, cursor, project

POINTS = np.array([[0, 0, 1], [1, 0, 1], [1, 0, 0], [0, 0, 0], [0, 1, 1], [1, 1, 0]], dtype=float)
HEADER = "tracker_x,tracker_y,tracker_z,stage_x,stage_y,stage_z"


def tracked(stage, seed=0, mirrored=False, noise=0.0):
    """In millimetres, at half the stage's size."""
    random = np.random.default_rng(seed)
    points = (stage + random.normal(0, noise, stage.shape)) * [1, 1, -1 if mirrored else 1]
    return 500 * Rotation.random(random_state=seed).apply(points) + [300, -2000, 900]


def pairs_file(path, tracker, stage):
    np.savetxt(path, np.hstack([tracker, stage]), delimiter=",", header=HEADER, comments="")
    return str(path)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("count", [5, 6])
def test_scale_rotation_offset_and_mirror_are_found(count, mirrored):
    found = fit(tracked(POINTS[:count], 1, mirrored), POINTS[:count])
    elsewhere = np.array([[3.0, -2.0, 5.0]])
    np.testing.assert_allclose(
        transformed(found.matrix, tracked(elsewhere, 1, mirrored)), elsewhere
    )
    assert (found.mirrored, found.outliers, found.notes) == (mirrored, (), ())
    assert found.scale == pytest.approx(0.002)


@pytest.mark.parametrize("count", [5, 6, 8, 20])
def test_a_mistaken_point_is_rejected_and_honest_noise_is_not(count):
    for seed in range(10):
        random = np.random.default_rng(seed)
        stage = np.vstack([POINTS[[0, 1, 2, 4, 5, 3]], random.random((20, 3))])[:count]
        tracker = tracked(stage, seed, seed % 2 == 1, noise=0.003)
        assert fit(tracker, stage).outliers == ()
        tracker[seed % count] += [60, -50, 70]
        found = fit(tracker, stage)
        assert found.outliers == (seed % count,)
        assert found.rms < 0.008


def test_the_rotation_and_residual_agree_with_scipy():
    tracker = tracked(POINTS, noise=0.004)
    found = fit(tracker, POINTS)
    turn = Rotation.align_vectors(POINTS - POINTS.mean(0), tracker - tracker.mean(0))[0]
    np.testing.assert_allclose(found.matrix[:3, :3] / found.scale, turn.as_matrix(), atol=1e-9)
    misses = found.scale * turn.apply(tracker - tracker.mean(0)) - (POINTS - POINTS.mean(0))
    assert found.rms == pytest.approx(np.sqrt(np.sum(misses**2) / 6))


def test_coplanar_points_assume_no_mirror_and_say_so(tmp_path, capsys):
    flat = np.random.default_rng(0).random((7, 3)) * [1, 0, 1]
    for seed in range(4):
        pairs = pairs_file(tmp_path / "p.csv", tracked(flat, seed, True, 0.001), flat)
        assert main(["calibrate", "--pairs", pairs, "-o", str(tmp_path / "c.json")]) == 0
        out, err = capsys.readouterr()
        assert " mm" in out
        assert "no mirror is assumed" in err
        assert np.linalg.det(load_calibration(tmp_path / "c.json").matrix) > 0


def test_collinear_points_are_refused_and_the_old_file_stays(tmp_path, capsys):
    line, output = np.outer(range(6), [1, 2, 3.0]), tmp_path / "c.json"
    output.write_text("old")
    pairs = pairs_file(tmp_path / "p.csv", tracked(line, noise=0.002), line)
    assert main(["calibrate", "--pairs", pairs, "-o", str(output)]) == 2
    assert "collinear" in capsys.readouterr().err
    assert output.read_text() == "old"


def test_the_script_prints_json(tmp_path):
    tracker = tracked(POINTS)
    tracker[4] += 200
    pairs, output = pairs_file(tmp_path / "p.csv", tracker, POINTS), tmp_path / "c.json"
    command = [sys.executable, ROOT / "calibrate.py", "--pairs", pairs, "-o", output, "--json"]
    printed = json.loads(subprocess.check_output(command))
    assert printed["outliers"] == [4]
    assert printed["rms"] < 1e-9
    np.testing.assert_allclose(
        np.array(printed["matrix"]) @ [*tracker[1], 1], [1, 0, 1, 1], atol=1e-9
    )
    np.testing.assert_array_equal(load_calibration(output).matrix, printed["matrix"])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + HEADER.replace(",", ";") + "\r\n1,5;2;3;4;5;6\r\n",
        "Stage X (mm),Stage Y,Stage Z,Tracker X (mm),Tracker Y,Tracker Z\n4000,5,6,1.5,2,3",
        "1.5,2,3,4,5,6\n",
    ],
)
def test_pairs_as_people_save_them(text, tmp_path):
    (tmp_path / "p.csv").write_text(text)
    np.testing.assert_allclose(np.hstack(read_pairs(tmp_path / "p.csv")), [[1.5, 2, 3, 4, 5, 6]])


@pytest.mark.parametrize(
    "content", [[], {"matrix": [[1, 2]]}, {"matrix": np.zeros((4, 4)).tolist()}, {"version": 2}]
)
def test_a_bad_calibration_is_refused(content, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(content))
    with pytest.raises(SpatialkeyError, match=r"c\.json: "):
        load_calibration(tmp_path / "c.json")


def lead(guide, **paths):
    for tick, places in enumerate(zip(*paths.values(), strict=True)):
        readings = {n: Reading(tuple(p), 60) for n, p in zip(paths, places, strict=True)}
        if guide.prompt:
            guide.feed(tick / 60, readings, False)
    assert not guide.prompt


def test_touching_takes_each_corner_once_from_a_trembling_hand():
    guide = Touching(load_profile("vicon-udp"), np.array([[0.0, 0, 0], [1, 1, 1]]), "wand")
    stops = [np.full(3, 0.5), *POINTS]
    path = [np.tile(stops[0], (120, 1))]  # It waits before it begins.
    for start, end in zip(stops, stops[1:], strict=False):  # noqa: RUF007
        path += [np.linspace(start, end, 60), np.tile(end, (200, 1))]
    lead(guide, Wand=tracked(np.vstack(path), 2, True, noise=0.002))
    found = guide.calibration()
    np.testing.assert_allclose(
        transformed(found.matrix, tracked(POINTS, 2, True)), POINTS, atol=0.003
    )


def test_binding_takes_the_hand_that_moves():
    guide = HandBinding(["speech", "expression"])
    wave, still = np.outer(np.sin(np.arange(60) / 8), [0.2, 0, 0]), np.zeros((60, 3))
    lead(guide, a=np.vstack([still, wave]), b=np.vstack([wave, still]), prop=np.ones((120, 3)))
    assert guide.hands == {"speech": "b", "expression": "a"}


def test_a_swept_reach_covers_its_space():
    space = project("dancer-3d").layout.space()
    guide = Sweeping(load_profile("osc"), space, "a")
    middle, half = np.array([2, 1, -3]), np.array([0.2, 0.15, 0.1])
    lead(guide, a=middle + half * np.sin(np.outer(np.arange(500) / 60, [5, 7, 3])))
    ends = transformed(
        guide.calibration(None).spaces["body"], np.array([middle - half, middle + half])
    )
    np.testing.assert_allclose(ends, [space.positions.min(0), space.positions.max(0)], atol=0.02)


def test_a_swept_reach_covers_the_next_layout_of_the_show_too():
    guide = Sweeping(load_profile("osc"), project("dancer-3d").layout.space(), "a")
    middle, half = np.array([2, 1, -3]), np.array([0.2, 0.15, 0.1])
    lead(guide, a=middle + half * np.sin(np.outer(np.arange(500) / 60, [5, 7, 3])))
    kept = from_json(to_json(guide.calibration(None)))
    rig = Rig("dancer-3d", "dancer-walk", calibration=kept)
    for number, name in enumerate(("dancer-3d", "dancer-walk"), 1):
        rig.do(["command", "layout", str(number)])
        corner = project(name).layout.space().positions.max(axis=0)
        np.testing.assert_allclose(rig.run(1.5, cursor("a", middle + half))[-1], corner, atol=0.03)
