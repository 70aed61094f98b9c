"""Flights, against mechanics worked out here from the fitted body's own links."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.pose import pick
from spatialkey.document.opening import choose_take, open_project
from spatialkey.document.saving import save_project
from spatialkey.physics.fitted.fitting import life_size
from spatialkey.stage import flights
from spatialkey.stage.frames import performed
from spatialkey.stage.take import Take
from tests.conftest import ROOT
from tests.moving.helpers import skin_of_feet, stage

FPS = 120


@pytest.fixture(scope="module")
def jumps():
    return choose_take(stage("dancer-jump"), ROOT / "layouts" / "dancer-jump.csv", None, "off").lead


def flown(performance, time, height, **changes):
    performance = performance.in_layers.with_layer(
        replace(flights.marked(performance, time, None), **changes)
    )
    return flights.with_height(performance, performance.flights[0], height)


def mechanics(character, poses):
    """The centre of mass, the angular momentum about it, and the pelvis's rotations."""
    body, skeleton = life_size(character, None), character.skeleton
    rig, joints = body.rig, body.mapping.joints
    moves = skeleton.world(poses)[:, joints] @ np.linalg.inv(
        skeleton.world(character.stance)[joints]
    )
    turns = moves[..., :3, :3]
    centres = np.einsum("flij,lj->fli", turns, rig.centres) + moves[..., :3, 3]
    middle = np.average(centres, axis=1, weights=rig.masses)
    arms = centres - middle[:, None]
    spins = (
        Rotation.from_matrix((turns[2:] @ turns[:-2].mT).reshape(-1, 3, 3)).as_rotvec() * FPS / 2
    )
    own = np.einsum(
        "flij,lj,flkj,flk->fi",
        turns[1:-1],
        rig.inertias,
        turns[1:-1],
        spins.reshape(-1, len(rig), 3),
    )
    return (
        middle,
        own + rig.masses @ np.cross(arms[1:-1], (arms[2:] - arms[:-2]) * FPS / 2),
        turns[:, 0],
    )


def measured(performance, height, turns, axis):
    character, (layer,) = performance.actor.character, performance.flights
    first, last = int(np.ceil(layer.start * FPS)), int(layer.end * FPS)
    take = Take("t", (performance,), trim=(0, layer.end + 0.5))
    (poses,), (plain,) = (
        performed(each, FPS).values()
        for each in (
            take,
            take.with_performance(replace(performance, layers=performance.layers[:-1])),
        )
    )
    middle, momenta, pelvis = mechanics(character, pick(poses, slice(first, last + 1)))
    times = np.arange(len(middle)) / FPS
    straight = middle + np.outer(9.81 / 2 * times**2, [0, 1, 0])
    line = np.polynomial.polynomial.polyval(
        times, np.polynomial.polynomial.polyfit(times, straight, 1)
    ).T
    assert np.linalg.norm(straight - line, axis=1).max() < 0.01
    assert middle[:, 1].max() - middle[0, 1] == pytest.approx(height, abs=0.05)
    if turns:
        mean = momenta.mean(axis=0)
        assert np.linalg.norm(momenta - mean, axis=1).max() < 0.05 * np.linalg.norm(mean)
    steps = Rotation.from_matrix(pelvis[1:] @ pelvis[:-1].mT).as_rotvec()
    assert steps.sum(axis=0)[axis] / (2 * np.pi) == pytest.approx(turns, abs=0.2)
    grounded = np.r_[first - 28 : first : 3, first - 1, last + 1 : last + 30 : 3]
    ours, theirs = (np.hstack(skin_of_feet(character, pick(p, grounded))) for p in (poses, plain))
    low = theirs[..., 1] < character.floor + 0.03
    assert np.linalg.norm(ours - theirs, axis=-1)[low].max() < 0.01
    aloft = np.hstack(
        skin_of_feet(character, pick(poses, np.r_[first : first + 12, last - 12 : last]))
    )
    assert aloft[..., 1].min() > character.floor - 0.01


@pytest.mark.filterwarnings("error::spatialkey.SpatialkeyWarning")
@pytest.mark.parametrize(
    ("time", "height", "turns", "spin", "axis"),
    [
        (1.17, 1.5, -2, "flip", 0),
        (1.17, 0.8, 1, "flip", 0),
        (3.57, 0.6, 2, "twist", 1),
        (3.57, 1.0, 0, "flip", 0),
    ],
)
def test_a_flight_obeys_mechanics(jumps, time, height, turns, spin, axis):
    measured(flown(jumps, time, height, turns=turns, spin=spin), height, turns, axis)


def test_a_single_flip_becomes_a_double(tmp_path):
    single = stage("flip").take("single")
    poses = performed(single, 60)["dancer"]
    pelvis = mechanics(single.lead.actor.character, poses)[2]
    turned = Rotation.from_matrix(pelvis[1:] @ pelvis[:-1].mT).as_rotvec()[:, 0].sum()
    assert turned == pytest.approx(-2 * np.pi, abs=0.3)
    double = replace(single.lead, layers=(replace(single.lead.flights[0], turns=-2),))
    double = flights.with_height(double, double.flights[0], 1.4)
    project = stage("flip").with_take(single.with_performance(double))
    save_project(tmp_path / "s.json", project)
    again = open_project(tmp_path / "s.json").take("single").lead
    again = replace(
        again, layers=tuple(sorted(again.layers, key=lambda each: each.name == "flight"))
    )
    measured(again, 1.4, -2, 0)


def test_what_follows_a_higher_flight_comes_later(jumps):
    before = flights.marked(jumps, 1.17, None)
    higher = flown(jumps, 1.17, 2.0)
    assert higher.flights[0].end - before.start == pytest.approx(
        2 * np.sqrt(2 * 2.0 / 9.81), abs=0.03
    )
    assert higher.length - jumps.length == pytest.approx(higher.flights[0].end - before.end)


def test_there_is_no_flight_on_the_floor(jumps):
    with pytest.raises(SpatialkeyError, match="both feet are in the air"):
        flights.marked(jumps, 0.3, None)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"turns": 1.5}, "whole number"), ({"flight": "roll"}, "no spin"), ({"end": 99}, "lasts")],
)
def test_a_mistyped_flight_is_refused(change, message, tmp_path):
    document = json.loads((ROOT / "stages" / "flip.json").read_text())
    document["takes"][0]["actors"][0]["layers"][0] |= change
    (tmp_path / "s.json").write_text(json.dumps(document))
    with pytest.raises(SpatialkeyError, match=message):
        open_project(tmp_path / "s.json")
