"""Nothing moves a free body but its joints, gravity and contact."""

from dataclasses import replace

import numpy as np
import pytest

from spatialkey.base.step import STEP
from spatialkey.formats.scene.inputs import read_inputs
from spatialkey.formats.scene.reader import load_scene
from spatialkey.tuning.trace import lead
from tests.scene.helpers import AXES, centre_of_mass, flailing, inputs, key, lamp, scene_of, watch

DANCER = """
[characters.dancer]
layout = "dancer"
mode = "free"
{more}
[[bind]]
input = "mouse"
space = "body"
"""


def forward(name):
    scene = load_scene(name)
    return scene, read_inputs(scene.demos["forward"])[0]


def assert_parabola(centres, gravity, within):
    times = np.arange(len(centres)) * STEP
    for values, bend in zip(centres.T, (0, -gravity, 0), strict=True):
        rest = values - bend * times**2 / 2
        assert np.abs(rest - np.polyval(np.polyfit(times, rest, 1), times)).max() < within


@pytest.mark.parametrize("name", ["lamp", "cat", "biped"])
def test_in_flight_the_centre_of_mass_follows_a_parabola_whatever_the_joints_do(name):
    scene, sent = forward(name)
    lifted = replace(scene.roles[0], place=np.array([0.0, 9.0, 0.0]))
    rows = watch(
        replace(scene, roles=(lifted,)),
        sent,
        1.2,
        lambda now: [*centre_of_mass(now), *lead(now).body.angles()[1:]],
    )
    assert np.degrees(np.ptp(rows[:, 3:], axis=0)).max() > 20
    assert_parabola(rows[:, :3], 9.81, 0.003)


def test_a_hop_is_a_parabola_from_take_off_to_landing():
    scene = load_scene("lamp")
    rows = watch(
        scene,
        read_inputs(scene.demos["large"])[0],
        2,
        lambda now: [*centre_of_mass(now), lead(now).now.touching.any()],
    )
    spans = np.split(rows, np.flatnonzero(np.diff(rows[:, 3])) + 1)
    flight = max((span for span in spans if not span[0, 3]), key=len)[1:-1, :3]
    assert len(flight) * STEP > 0.35
    assert_parabola(flight, 9.81, 0.002)


def test_any_character_falls_in_a_parabola():
    scene = scene_of("gravity = 3.7\n" + DANCER.format(more="at = [0, 9]"))
    assert_parabola(watch(scene, flailing(1), 1, centre_of_mass), 3.7, 0.01)


@pytest.mark.parametrize("name", ["lamp", "cat", "biped"])
def test_with_no_friction_nothing_travels(name):
    scene, sent = forward(name)
    slipping, gripping = (
        watch(
            replace(scene, scenery=replace(scene.scenery, friction=friction)),
            sent,
            3,
            centre_of_mass,
        )[:, 0]
        for friction in (0, scene.scenery.friction)
    )
    assert np.ptp(slipping) < 0.01
    assert np.ptp(gripping) > 0.4


def test_nor_does_a_lamp_that_flails():
    centres = watch(lamp(AXES, "friction = 0"), flailing(5), 5, centre_of_mass)
    assert np.ptp(centres[:, 1]) > 0.1
    assert np.ptp(centres[:, 0]) < 0.01


def test_nor_does_any_character():
    scene = scene_of("friction = 0\n" + DANCER.format(more=""))
    centres = watch(scene, flailing(2), 2, centre_of_mass)
    assert np.ptp(centres[:, 1]) > 0.1
    assert np.ptp(centres[:, ::2], axis=0).max() < 0.05


def test_a_push_gives_the_momentum_of_its_force_and_time():
    scene = lamp(key("P", "{ push = [3.6, 0], over = 0.25 }"), "gravity = 0", "at = [0, 1]")
    x = watch(scene, inputs("0,P"), 1, centre_of_mass)[:, 0]
    assert (x[-1] - x[-61]) / 0.5 == pytest.approx(3.6 * 0.25 / 1.8, rel=0.01)


@pytest.mark.parametrize(("friction", "slides"), [(0.1, True), (1, False)])
def test_on_a_slope_it_slides_as_friction_allows(friction, slides):
    slope = np.arctan(0.2)
    terrain = f"[[terrain]]\ntop = [[-1, 2], [9, 0]]\nfriction = {friction}\n"
    scene = lamp(terrain, role=f"at = [0, 1.78]\npitch = {-np.degrees(slope)}")
    x = watch(scene, {}, 2, centre_of_mass)[120:, 0]
    gained = 2 * np.polyfit(np.arange(len(x)) * STEP, x, 2)[0] / np.cos(slope)
    expected = 9.81 * (np.sin(slope) - friction * np.cos(slope)) if slides else 0
    assert gained == pytest.approx(expected, abs=0.05)


def test_the_contacts_bear_the_weight():
    forces = watch(lamp(), {}, 2, lambda now: sum(c.force for c in lead(now).now.contacts))
    assert forces[-1] == pytest.approx(1.8 * 9.81, rel=0.02)
