"""Each action that a scene file can bind."""

import numpy as np
import pytest

from spatialkey.base.step import STEP
from spatialkey.document.scenes import scene_project
from spatialkey.motion.inputs import Input
from spatialkey.tuning.trace import lead
from tests.playing import armed, played
from tests.scene.helpers import (
    AXES,
    centre_of_mass,
    inputs,
    key,
    lamp,
    scene_of,
    targets,
    watch,
)

HIGH = "at = [0, 1]"


def at(rows, seconds):
    return rows[round(seconds / STEP) + 1]


def test_set_and_adjust():
    scene = lamp(
        key("A", "{ set = { lower_arm = 20 }, over = 1 }")
        + key("B", "{ adjust = { lower_arm = -5, head = 7 } }")
    )
    rows = watch(scene, inputs("0,A", "1.5,B", "1.6,B"), 2, targets)
    assert at(rows, 0.25) == pytest.approx([5, 0, 0])
    assert at(rows, 1.4) == pytest.approx([20, 0, 0])
    assert rows[-1] == pytest.approx([10, 0, 14])


def test_the_joint_follows_its_target_as_stiffly_as_it_is_told():
    def sag(dial):
        scene = lamp(role=f"start = {{ stiffness = {dial} }}")
        return watch(scene, {}, 2, lambda now: lead(now).body.angles()[3])[-1]

    # The head's weight acts about 8 cm from the neck, on a spring of 4 N m a radian.
    assert sag(1) == pytest.approx(-0.5 * 9.81 * 0.08 / 4, rel=0.15)
    assert sag(1) / sag(4) == pytest.approx(4, rel=0.1)


def test_damping_stops_a_swing():
    def swing(dial):
        start = f"start = [{{ damping = {dial} }}, {{ set = {{ head = 30 }} }}]"
        scene = lamp(top="gravity = 0", role=f"{HIGH}\n{start}")
        return np.degrees(watch(scene, {}, 1, lambda now: lead(now).body.angles()[3]).max())

    assert swing(0.05) > 40
    assert swing(2) < 31


def test_the_latest_action_has_the_joint_and_leaves_the_others_their_sequence():
    body = """
[poses]
low = { lower_arm = 10, upper_arm = -10 }
[sequences]
bob = [{ set = "low", wait = 0.5 }, { set = { lower_arm = 30, upper_arm = -30 } }]
"""
    scene = lamp(body + key("A", '{ play = "bob" }') + key("B", "{ set = { lower_arm = -8 } }"))
    rows = watch(scene, inputs("0,A", "0.2,B", "1,A"), 1.2, targets)
    assert at(rows, 0.1) == pytest.approx([10, -10, 0])
    assert at(rows, 0.9) == pytest.approx([-8, -30, 0])
    assert rows[-1] == pytest.approx([10, -10, 0])


def test_a_key_acts_again_on_release():
    scene = lamp(key("A", "{ set = { head = 9 } }", "release = { set = { head = -9 } }"))
    rows = watch(scene, inputs("0.1,A,1", "0.3,A,0"), 0.4, targets)[:, 2]
    assert [at(rows, time) for time in (0, 0.2, 0.35)] == pytest.approx([0, 9, -9])


def test_a_machine_moves_on_by_time_by_contact_by_a_key_and_when_stepped():
    machine = """
[machines.m.first]
next = { after = 0.1, to = "falling" }
[machines.m.falling]
next = { touching = "base", to = "landed" }
[machines.m.landed]
next = { key = "Space", to = "last" }
[machines.m.last]
next = { after = 99, to = "first" }
"""
    scene = lamp(machine + key("N", '{ step = "m" }'), role=f'{HIGH}\nstart = {{ start = "m" }}')
    states = watch(
        scene,
        inputs("0.2,Space", "0.7,Space", "0.9,N"),
        0.95,
        lambda now: next((place.state for place in lead(now).now.interpreter.lanes.values()), ""),
    )
    changes = np.flatnonzero(states[1:] != states[:-1])
    assert states[changes + 1].tolist() == ["first", "falling", "landed", "last", "first"]
    assert changes * STEP == pytest.approx([0, 0.1, np.sqrt(2 / 9.81), 0.7, 0.9], abs=1.5 * STEP)
    assert scene.awaited == {"Space"}


def test_the_supervisor_picks_the_first_controller_that_can_take_over():
    machines = """
[machines.aloft]
when = { height = [0.8, inf] }
unless = { height = [0, 0.8] }
[machines.aloft.tuck]
do = { set = { head = 10 } }
[machines.other.rest]
do = { set = { head = -10 } }
"""
    scene = lamp(machines, role=f'{HIGH}\nstart = {{ supervise = ["aloft", "other"] }}')
    rows = watch(scene, {}, 0.5, lambda now: [targets(now)[2], centre_of_mass(now)[1]])[1:]
    assert np.allclose(rows[rows[:, 1] > 0.8, 0], 10)
    assert np.allclose(rows[rows[:, 1] < 0.72, 0], -10)


def test_mouse_axes_absolute_and_relative():
    relative = (
        '[[bind]]\ninput = "/knob"\nlow = { head = -9 }\nhigh = { head = 9 }\nrelative = true'
    )
    scene = lamp(AXES + key("A", "{ set = { head = 20 } }") + relative)
    sent = inputs("0,mouse,0.5,-0.25", "0,/knob,0.2", "0.1,A", "0.2,/knob,0.7")
    assert watch(scene, sent, 0.3, targets)[-1] == pytest.approx([-30, -15, 24.5])


@pytest.mark.parametrize(("phase", "mouse"), [(0, "0.6,0"), (90, "0,-0.6"), (180, "-0.6,0")])
def test_a_cursor_blends_poses_and_is_exact_on_each(phase, mouse):
    blend = f"""
[[bind]]
input = "mouse"
phase = {phase}
targets = [
  {{ pose = {{ head = 0 }}, at = [0, 0] }},
  {{ pose = {{ head = 30, lower_arm = 5 }}, at = [0.6, 0] }},
  {{ pose = {{ head = -20 }}, at = [0, 0.6] }},
]
"""
    assert watch(lamp(blend), inputs(f"0,mouse,{mouse}"), 0.1, targets)[-1] == pytest.approx(
        [5, 0, 30], abs=1e-6
    )


def test_a_gesture_on_a_key_is_the_same_as_the_mouse():
    scene = lamp(AXES + key("G", "{ gesture = [[0, 0, 0], [0.2, 0.5, -1], [0.3, 0, 1]] }"))
    by_hand = inputs(f"{STEP},mouse,0,0", f"{0.2 + STEP},glide,0.5,-1", f"{0.3 + STEP},glide,0,1")
    played = watch(scene, inputs("0,G"), 1, centre_of_mass)
    assert np.ptp(played[:, 1]) > 0.05
    assert np.array_equal(played, watch(scene, by_hand, 1, centre_of_mass))


def test_a_set_of_controls_is_heard_only_while_it_is_in_force():
    scene = lamp(
        key("A", "{ set = { head = 1 } }", 'controls = "one"')
        + key("A", "{ set = { head = 2 } }", 'controls = "two"')
        + key("B", '{ controls = "two" }')
    )
    rows = watch(scene, inputs("0,A", "0.1,B", "0.2,A"), 0.3, targets)[:, 2]
    assert [at(rows, 0.15), rows[-1]] == pytest.approx([1, 2])


def test_random_motion_stays_in_range_and_follows_the_seed():
    def drawn(seed):
        scene = lamp(key("R", '{ random = 12, joints = "*_arm" }'), f"seed = {seed}")
        return watch(scene, inputs(*(f"{n / 40},R" for n in range(20))), 0.5, targets)

    rows = drawn(1)
    assert 8 < np.abs(rows[:, :2]).max() <= 12
    assert len(np.unique(rows[:, 0])) > 15
    assert not rows[:, 2].any()
    assert np.array_equal(rows, drawn(1))
    assert not np.array_equal(rows, drawn(2))


def test_gravity_and_friction_change_while_it_runs():
    scene = lamp(key("G", "{ gravity = 1.6 }"), "gravity = 0", HIGH)
    heights = watch(scene, inputs("0.5,G"), 1.5, centre_of_mass)[:, 1]
    assert heights[0] - heights[-1] == pytest.approx(0.8, rel=0.01)
    scene = lamp(key("F", "{ friction = 0 }") + key("P", "{ push = [2, 0], over = 1 }"))
    x = watch(scene, inputs("0,P", "1,F", "1,P"), 2, centre_of_mass)[:, 0]
    assert abs(x[120] - x[0]) < 0.02
    assert x[-1] - x[120] == pytest.approx(2 / 1.8 / 2, rel=0.02)


def test_a_planar_body_goes_limp_and_recovers():
    scene = lamp(key("K", '{ mode = "ragdoll" }') + key("S", '{ mode = "supported" }'))
    heights = watch(scene, inputs("0.2,K", "1.5,S"), 4, centre_of_mass)[:, 1]
    assert at(heights, 1.4) < 0.4 * heights[0]
    assert heights[-1] == pytest.approx(heights[0], abs=0.03)


def reaching(do, scenery=""):
    body = key("R", do) + key("X", '{ release = "head" }') + scenery
    return lamp(body, role='mode = "supported"\nstart = { stiffness = 6 }')


def test_a_reach_takes_a_smooth_straight_path_to_its_point():
    scene = reaching('{ reach = "head", to = [0.2, 0.35], over = 1, joints = ["*_arm", "head"] }')
    path = watch(scene, inputs("0.5,R"), 2, lambda now: lead(now).limbs.tip(3)[:2])[60:]
    way = (path[-1] - path[0]) / np.linalg.norm(path[-1] - path[0])
    assert path[-1] == pytest.approx([0.2, 0.35], abs=0.01)
    assert np.abs((path - path[0]) @ [-way[1], way[0]]).max() < 0.015
    # The path of least jerk is fastest in its middle, at 15/8 of its mean speed.
    fastest = np.linalg.norm(np.diff(path, axis=0), axis=1).max() / STEP
    assert fastest == pytest.approx(15 / 8 * np.linalg.norm(path[-1] - path[0]), rel=0.15)


@pytest.mark.parametrize(("gap", "caught"), [(0.035, True), (0.045, False)])
def test_a_grasp_closes_within_four_centimetres_and_holds_until_released(gap, caught):
    x, y, _ = watch(lamp(role=HIGH), {}, 0, lambda now: lead(now).limbs.tip(3))[0]
    body = f"[[bars]]\nat = [{x + gap}, {y}]\n" + key("X", '{ release = "head" }')
    scene = lamp(body, role=f'{HIGH}\nstart = {{ grasp = "head" }}')
    tips = watch(scene, inputs("1,X"), 2, lambda now: lead(now).limbs.tip(3)[:2])
    assert (np.linalg.norm(at(tips, 0.9) - [x + gap, y]) < 0.005) == caught
    assert tips[-1, 1] < 0.6


def test_the_rate_and_checkpoints_are_bound_as_actions():
    scene = lamp(
        key("S", "{ slow = 80 }")
        + key("C", "{ checkpoint = true }")
        + key("B", "{ rewind = true }")
    )
    with armed(scene_project(scene)) as transport:
        transport.play()
        played(transport, inputs("0.25,C", "0.5,S"), 60 + 160)
        assert (transport.status().markers, transport.options.speed) == ((0.25,), 1 / 80)
        transport.send("lamp", Input("B"))
        take = transport.take
        assert (transport.playhead, take.length, take.lead.log) == (0.25, 62 * STEP, {})


def test_each_character_hears_its_own_bindings():
    pair = (
        '[characters.one]\nmodel = "dancer"\nat = -1\n[characters.two]\nmodel = "dancer"\nat = 1\n'
    )
    scene = scene_of(pair + key("K", '{ mode = "ragdoll" }', 'character = "two"'))
    heights = watch(
        scene, inputs("0,K"), 1.2, lambda now: [d.body.centre() for d in now.drivers.values()]
    )
    assert heights[0, :, 0] == pytest.approx([-1, 1], abs=0.02)
    assert heights[-1, 0, 1] == pytest.approx(heights[0, 0, 1], abs=0.02)
    assert heights[-1, 1, 1] < 0.5 * heights[0, 1, 1]
