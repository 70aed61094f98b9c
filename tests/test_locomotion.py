"""Walking and jumping in the bundled layouts."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.locomotion import slides
from spatialkey.document.opening import choose_take
from spatialkey.document.saving import save_project
from spatialkey.formats.layout.reader import load_project
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.stage.playback import run_up_to
from spatialkey.stage.project import Project
from tests.conftest import ROOT
from tests.playing import poses_of, solo, with_path
from tools.bundled import dancer, locomotion_layouts

project = cache(load_project)


def circling(names, seconds=2.2):
    """Straight from target to target of a ring, twice round: the crudest way to circle."""
    layout = project("dancer-walk").layout
    places = [layout.space().target(names.format(i % 8 + 1)).position for i in range(17)]
    return solo(
        "t", layout, CursorPath({"body": Curve(np.linspace(0, seconds, 17), np.array(places))})
    )


def tracks(take, fps=60):
    character = take.lead.actor.character
    places = character.joint_positions(poses_of(take, fps)).swapaxes(0, 1)
    return dict(zip(character.joint_names, places, strict=True))


@pytest.mark.parametrize(
    ("ring", "turn"), [("stroll {}", 0), ("L{}", 80), ("R{}'", -80), ("sneak {}", 0)]
)
def test_circling_walks_and_turns_without_sliding(ring, turn):
    at = tracks(circling(ring))
    # Four steps, in each of which the planted foot goes from 0.34 m ahead to 0.22 m behind.
    assert np.linalg.norm(np.diff(at["hips"][::33, ::2], axis=0), axis=1).sum() == pytest.approx(
        4 * 0.56, rel=0.1
    )
    # The poses turn 20 degrees a step, less what two feet on the floor cancel.
    x, _, z = (at["left_upper_leg"] - at["right_upper_leg"])[[0, -1]].T
    assert np.diff(np.degrees(np.arctan2(-z, x)))[0] == pytest.approx(turn, abs=12)
    for toes in ("left_toes", "right_toes"):
        assert len(steps := slides(at[toes], 0.022)) >= 2
        assert max(steps) < 0.01
        assert at[toes][:, 1].min() > 0.02


def test_a_jump_falls_at_g_and_keeps_its_speed_over_the_floor():
    take = choose_take(project("dancer-jump"), ROOT / "layouts" / "dancer-jump.csv", None, None)
    at = tracks(replace(take, trim=(0, 2.2)))
    (air,) = np.nonzero(np.minimum(at["left_toes"][:, 1], at["left_foot"][:, 1] - 0.06) > 0.06)
    assert 20 < len(air) == air[-1] - air[0] + 1
    (x2, y2, z2), (_, _, forward), _ = np.polyfit(air / 60, at["hips"][air], 2)
    np.testing.assert_allclose([2 * x2, 2 * y2, 2 * z2], [0, -9.81, 0], atol=0.01)
    assert forward > 0.3
    assert at["left_toes"][-1, 1] == pytest.approx(0.022, abs=0.005)


def test_a_cursor_that_stays_at_the_peak_does_not_hover():
    layout = project("dancer-jump").layout
    places = [
        layout.space().target(f"tuck {n}").position for n in ("wind up", "push", "peak", "peak")
    ]
    curve = Curve(np.array([0, 0.15, 0.4, 2]), np.array(places))
    toes = tracks(solo("t", layout, CursorPath({"body": curve})))["left_toes"][:, 1]
    assert toes.max() > 0.3
    assert toes[-1] < 0.05


def test_frame_rate_scrubbing_and_saving_do_not_change_a_walk(tmp_path):
    take = circling("L{}")
    hips = tracks(take)["hips"]
    np.testing.assert_allclose(tracks(take, 10)["hips"], hips[::6], atol=1e-6)
    for frame in (100, 31):
        pose = run_up_to(take, 2 * frame).stage.frame().poses()["actor"]
        np.testing.assert_allclose(
            take.lead.actor.character.joint_positions(pose)[0], hips[frame], atol=1e-6
        )
    save_project(tmp_path / "a.json", Project(take.actors, takes=(take,)))
    again = load_project(tmp_path / "a.json")
    assert again.layout.locomotion
    np.testing.assert_allclose(tracks(again.take("t"), 10)["hips"], hips[::6], atol=1e-6)


def test_travel_in_a_path_takes_the_place_of_locomotion():
    take = circling("stroll {}")
    travel = Curve(np.zeros(1), np.array([[5.0, 0, 0, 0]]))
    hips = tracks(with_path(take, replace(take.lead.path, travel=travel)), 10)["hips"]
    assert np.abs(hips[:, ::2] - [5, 0]).max() < 0.05


def test_the_shipped_layouts_match_their_script_and_have_two_styles_along_z(tmp_path):
    for name, text in locomotion_layouts.files(dancer.build()).items():
        (tmp_path / name).write_text(text)
        if name.endswith(".json"):
            made, shipped = (
                p.layout.space() for p in (load_project(tmp_path / name), project(name[:-5]))
            )
            np.testing.assert_allclose(made.positions, shipped.positions, atol=1e-5)
            for ours, theirs in zip(made.targets, shipped.targets, strict=True):
                np.testing.assert_allclose(ours.pose.rotations, theirs.pose.rotations, atol=1e-5)
            styles = {(t.group, t.position[2]) for t in shipped.targets}
            assert len(styles) == (1 if "kick" in name else 2)
