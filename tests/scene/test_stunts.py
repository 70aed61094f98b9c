"""Each bundled demo is played, and its stunt is measured."""

import warnings
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

from spatialkey.base.bundled import bundled
from spatialkey.base.step import STEP
from spatialkey.formats.scene.inputs import read_inputs
from spatialkey.formats.scene.reader import load_scene
from spatialkey.physics.scenery.relief import relief_of
from spatialkey.tuning.trace import lead, moments, scripted_take, traced

SCENES = [
    name for name in bundled("scenes") if name.startswith(("lamp", "cat", "biped", "climber"))
]
PAWS, FEET, HANDS = ("*_lower_arm", "*_foot"), "*_foot", "*_lower_arm"
MEASURED = set()
BY_HAND = [
    *(("lamp", name) for name in ("hop", "back", "front", "kip", "headstand", "ski")),
    *(("cat", "course"), ("biped", "course"), ("biped", "short"), ("biped", "long")),
    *(("climber", name) for name in ("bars", "giant", "handstand")),
]


def stunt(scene, *demos):
    """Runs the test for each demo, which it gets as `demo`, and played as `trace`."""
    MEASURED.update((scene, demo) for demo in demos)
    return pytest.mark.parametrize(("name", "demo"), [(scene, demo) for demo in demos])


@pytest.fixture
def scene(name):
    return load_scene(name)


@pytest.fixture
def seen():
    """What `trace` notes besides: pushes by time, machines in order, and where each grip closed."""
    return {"pushes": {}, "machines": [], "grips": []}


@pytest.fixture
def trace(scene, demo, seen):
    def watched(stages):
        holding = None
        for stage in stages:
            interpreter, limbs = lead(stage).now.interpreter, lead(stage).limbs
            assert interpreter.drive.mode.mode == "free"
            assert lead(stage).around.gravity == scene.scenery.gravity
            assert not lead(stage).around.tugs
            seen["pushes"] |= {end: force[0] for force, end in interpreter.pushes.values()}
            seen["machines"] += [place.machine for place in interpreter.lanes.values()]
            if holding is not None:
                seen["grips"] += map(limbs.tip, np.flatnonzero(limbs.holding & ~holding).tolist())
            holding = limbs.holding
            yield stage

    with warnings.catch_warnings(action="error"):  # Which a divergence gives.
        result = traced(watched(moments(scripted_take(scene, *read_inputs(scene.demos[demo])))))
    assert bool(seen["pushes"]) == ("push" in demo or "fall" in demo)
    return result


def at(seconds):
    return round(seconds / STEP)


def seconds(span):
    return (span.stop - span.start) * STEP


def length(trace, flight):
    return trace.x[flight.stop - 1] - trace.x[flight.start]


def longest_flight(trace):
    return max(trace.flights(), key=seconds)


def footfalls(trace, link):
    """The steps at which it comes down, after at least 0.05 s in the air."""
    down = np.flatnonzero(trace.down(link))
    return down[1:][np.diff(down) > at(0.05)]


def ends_upright(trace, *feet, turns=0):
    still = np.abs(trace.speed[-at(0.2) :]).mean() < 0.2
    return still and abs(trace.pitch[-1] - 360 * turns) < 12 and not trace.fallen(*feet)[-1]


def test_every_demo_is_measured():
    assert {(name, demo) for name in SCENES for demo in load_scene(name).demos} == MEASURED


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_explains_itself(scene):
    assert "forward" in scene.demos
    assert 0 < len(scene.about) < 120
    assert all(binding.says for binding in scene.bindings)


@stunt("lamp", "small", "medium", "large", "backward", "poses")
def test_lamp_hops(trace, demo):
    least, most, air = {
        "small": (0.1, 0.3, 0.15),
        "medium": (0.35, 0.6, 0.28),
        "large": (0.75, 1.1, 0.45),
        "backward": (-0.45, -0.2, 0.2),
        "poses": (0.25, 0.6, 0.25),
    }[demo]
    assert least < trace.travel < most
    assert seconds(longest_flight(trace)) > air
    assert not trace.fallen("base").any()
    assert ends_upright(trace, "base")


@stunt("lamp", "somersault")
def test_lamp_somersaults(trace):
    assert np.ptp(trace.pitch[longest_flight(trace)]) > 320
    assert not trace.fallen("base").any()
    assert ends_upright(trace, "base", turns=1)


@stunt("lamp", "hint")
def test_lamp_hops_as_its_hint_says(trace):
    assert seconds(longest_flight(trace)) > 0.25
    assert not trace.fallen("base").any()
    assert ends_upright(trace, "base")


@stunt("lamp", "fall-back", "fall-forward", "kip")
def test_lamp_gets_up(trace, demo):
    down = int(trace.fallen("base").argmax())
    late = [flight for flight in trace.flights(0.2) if flight.start > down]
    assert trace.fallen("base").sum() > at(0.5)
    assert bool(late) == (demo != "fall-forward")  # Knocked onto its shade, it kips.
    assert ends_upright(trace, "base")


@stunt("lamp", "headstand")
def test_lamp_stands_on_its_head(trace):
    held = slice(at(2.8), at(4.3))
    assert np.abs(trace.pitch[held] - 180).max() < 50
    assert not trace.down("base")[held].any()
    assert trace.down("head")[held].all()
    assert ends_upright(trace, "base", turns=round(trace.pitch[-1] / 360))


@stunt("cat-course", "forward")
def test_cat_takes_the_steps_and_the_gap(trace, scene):
    assert trace.x[-1] > scene.scenery.terrain[-1].top[-1, 0]
    assert trace.height[(trace.x > 3.5) & (trace.x < 5.3)].min() > 0.3
    assert ends_upright(trace, *PAWS)


@stunt("biped-course", "forward")
def test_biped_takes_the_steps_and_the_gap(trace, scene):
    assert trace.x[-1] > scene.scenery.terrain[-1].top[-1, 0]
    assert trace.height[(trace.x > 7) & (trace.x < 9)].min() > 1.05
    assert not trace.fallen(FEET).any()


@stunt("climber-giant", "forward")
def test_climber_goes_right_round_the_bar(trace, scene):
    assert np.abs(trace.pitch).max() > 720
    assert trace.height.max() > scene.scenery.bars[0].places[0, 1] + 0.3
    assert (trace.holding[1:].sum(axis=1) == 2).all()


@stunt("climber-handstand", "forward")
def test_climber_stands_on_its_hands(trace):
    assert np.abs(trace.pitch[at(4) :] + 180).max() < 30
    assert not trace.fallen(HANDS)[at(4) :].any()


@pytest.mark.parametrize("start", [4.4, 4.55, 4.7, 4.85])
def test_steps_are_aimed_to_straddle_an_edge_from_anywhere(start):
    """The course's first step up is at 5 m. The foot is from -0.04 to 0.15 about its ankle."""
    ground, places = relief_of(load_scene("biped-course").scenery, 0.0), [start - 0.9]
    while places[-1] < 5:
        places.append(ground.aim(places[-1], 0.5, -0.04, 0.15, 0.5))
    assert places[-2] + 0.15 < 5 < places[-1] - 0.04
    assert np.diff(places) == pytest.approx(0.5, abs=0.15)


@pytest.mark.thorough
@pytest.mark.parametrize(("character", "name"), BY_HAND)
def test_a_stunt_works_for_a_hand(character, name):
    trial = import_module(f"tools.stunts.{character}").STUNTS[name]
    assert sum(trial(None, seed + 1).succeeded for seed in range(20)) >= 18


@stunt("lamp", "sit")
def test_lamp_sits_and_stands(trace):
    assert trace.height[at(1.8)] < 0.6 * trace.height[0]
    assert trace.height[-1] == pytest.approx(trace.height[0], abs=0.01)
    assert not trace.flights()
    assert ends_upright(trace, "base")


@stunt("lamp", "forward")
def test_lamp_travels(trace):
    assert trace.seconds == pytest.approx(10)
    assert trace.travel >= 2
    assert ends_upright(trace, "base")


@stunt("lamp-course", "forward")
def test_lamp_takes_the_steps_and_gaps(trace, scene):
    landings = [flight.stop for flight in trace.flights(0.3)]
    assert [scene.scenery.ground(x) for x in trace.x[landings]] == [0.08, 0.16, 0.16, 0.1, 0]
    assert trace.x[-1] > scene.scenery.terrain[-1].top[-1, 0]
    assert not trace.fallen("base").any()
    assert ends_upright(trace, "base")


@stunt("lamp-ski", "forward")
def test_lamp_skis(trace, scene):
    flight, lip = longest_flight(trace), scene.scenery.terrain[1].top[-1]
    assert trace.x[flight.start] == pytest.approx(lip[0], abs=0.3)
    assert length(trace, flight) > 2
    # The in-run is smooth: little of the fall's energy is lost on the way to the lip.
    assert trace.speed[flight.start] > 0.85 * np.sqrt(2 * 9.81 * (scene.roles[0].place[1] - lip[1]))
    assert not trace.fallen("base").any()
    assert ends_upright(trace, "base")


def test_the_cat_is_life_sized():
    rig = load_scene("cat").roles[0].rig
    rump, skull = (rig.links[rig.names.index(name)].shape[0] for name in ("hips", "head"))
    assert rig.masses.sum() == pytest.approx(5, rel=0.05)
    assert skull[0] - rump[0] + skull[2] + rump[2] == pytest.approx(0.5, rel=0.05)


@stunt("cat", "forward")
def test_cat_travels(trace):
    assert trace.seconds == pytest.approx(10)
    assert trace.travel >= 3
    assert not trace.fallen(*PAWS).any()
    assert ends_upright(trace, *PAWS)


@stunt("cat", "trot")
def test_cat_trots_on_diagonal_pairs(trace):
    fore = trace.down("left_lower_arm")
    diagonal, beside = (np.corrcoef(fore, trace.down(f"{s}_foot"))[0, 1] for s in ("right", "left"))
    assert diagonal > 0.4
    assert beside < -0.3
    assert trace.travel > 1.5
    assert not trace.fallen(*PAWS).any()


@stunt("cat", "bound")
def test_cat_bounds(trace):
    fast = slice(at(1), at(3))
    fore, hind = (trace.down(paws)[fast] for paws in PAWS)
    assert trace.speed[fast].mean() > 1
    assert (~fore & ~hind).mean() > 0.25
    assert (fore & hind).mean() < 0.1
    assert np.ptp((trace.angles @ trace.among("spine", "chest"))[fast]) > 20
    assert not trace.fallen(*PAWS).any()
    assert ends_upright(trace, *PAWS)


@stunt("cat", "poses")
def test_cat_has_six_poses_for_a_leg(trace, scene):
    rig = scene.roles[0].rig
    for paw, first in (("right_lower_arm", 0.55), ("right_foot", 2.95)):
        link = rig.names.index(paw)
        turns = [
            rig.turns(np.radians([0, *trace.angles[at(first + 0.4 * i), 1:]])) for i in range(6)
        ]
        places = [rig.places(t)[link] + t[link] * (rig.tips - rig.pivots)[link] for t in turns]
        # The demo goes round the grid clockwise, from the bottom left.
        up, down = np.array(places[1:4]), np.array([places[0], places[5], places[4]])
        assert (np.diff([up.real, down.real]) > 0.02).all()
        assert (up.imag > down.imag + 0.015).all()
    assert not trace.fallen(*PAWS).any()


@stunt("biped", "stand")
def test_biped_stands(trace):
    assert np.ptp(trace.x) < 0.1
    assert ends_upright(trace, FEET)


@stunt("biped", "forward")
def test_biped_walks(trace):
    assert trace.seconds == pytest.approx(10)
    assert trace.travel >= 6
    assert trace.down(FEET).mean() > 0.98  # It is no run, though a foot may skim as they swap.
    ankle, arm = (
        trace.angles[at(3) :] @ trace.among(name) for name in ("left_foot", "left_upper_arm")
    )
    assert min(np.ptp(ankle), np.ptp(arm)) > 25
    assert not trace.fallen(FEET).any()


@stunt("biped", "mouse")
def test_biped_walks_by_the_mouse(trace):
    assert trace.travel > 4
    assert min(len(footfalls(trace, f"{side}_foot")) for side in ("left", "right")) >= 6
    assert not trace.fallen(FEET).any()


@stunt("biped", "push", "mouse-push")
def test_biped_survives_pushes(trace, seen):
    assert sorted(seen["pushes"].values()) == [-300, 300]
    assert trace.height.min() > 0.8
    assert not trace.fallen(FEET).any()


@stunt("biped", "stop", "brake")
def test_biped_comes_to_a_stand(trace, demo):
    assert trace.speed.max() > (3 if demo == "brake" else 0.7)
    assert trace.height[-1] > 0.9
    assert not trace.fallen(FEET).any()
    assert ends_upright(trace, FEET)


@stunt("biped", "run")
def test_biped_runs_without_a_limp(trace):
    flights = [flight for flight in trace.flights()[:-1] if flight.start > at(3)]
    landing_left = [trace.down("left_foot")[flight.stop] for flight in flights]
    steps = np.diff([trace.x[flight.stop] for flight in flights])
    assert len(flights) >= 7
    assert np.diff(landing_left).all()
    assert steps[::2].mean() == pytest.approx(steps[1::2].mean(), rel=0.1)
    assert trace.down("*")[at(3) :].mean() < 0.75
    assert trace.speed[at(3) :].mean() > 3
    assert not trace.fallen(FEET).any()


@stunt("biped", "jump")
def test_biped_jumps_far(trace):
    flight = longest_flight(trace)
    assert length(trace, flight) > 1.5
    assert not trace.fallen(FEET).any()
    assert trace.height[-1] > 0.9


@stunt("biped", "fall-forward", "fall-back")
def test_biped_falls_and_gets_up(trace, demo, seen):
    way, side, pitch = ("back", "back", 90) if demo == "fall-back" else ("forward", "front", -90)
    order = [f"fall {way}", f"rise from the {side}"]
    assert "be helped up" not in seen["machines"]
    assert [name for name in dict.fromkeys(seen["machines"]) if name in order] == order
    assert trace.pitch[trace.height.argmin()] == pytest.approx(pitch, abs=15)
    assert trace.height.min() < 0.15
    assert trace.height[-1] > 0.9
    assert ends_upright(trace, FEET)


def test_biped_gets_up_when_its_own_arms_prop_it():
    scene = load_scene("biped")
    role = scene.roles[0]
    bends = {"upper_arm": 120, "upper_leg": -40}
    angles = np.radians([bends.get(name.partition("_")[2], 0) for name in role.rig.names])
    propped = replace(role, pitch=np.radians(-50), angles=angles)
    trace = traced(moments(scripted_take(replace(scene, roles=(propped,)), {}, at(10))))
    assert trace.height[at(1.5)] > 0.2
    assert trace.height[-1] > 0.9


@stunt("climber", "forward", "mouse")
def test_climber_swings_from_bar_to_bar(trace, demo, scene, seen):
    bars, hands = scene.scenery.bars[0].places, np.array(seen["grips"])[2:, :2]
    assert len(hands) >= (8 if demo == "forward" else 2)
    assert np.linalg.norm(hands - bars[2 : 2 + len(hands)], axis=1).max() <= (
        0.09 if demo == "forward" else 0.04
    )
    assert trace.holding[1:].any(axis=1).all()
    assert not trace.down("*").any()


@stunt("climber", "drop")
def test_climber_drops_onto_its_feet(trace):
    assert trace.flights()
    assert not trace.fallen(FEET).any()
    assert ends_upright(trace, FEET)


@stunt("climber-ladder", "forward")
def test_climber_goes_up_the_ladder(trace):
    assert trace.height[-1] - trace.height[0] > 1.75
    assert trace.holding[1:].sum(axis=1).min() == 2
    assert trace.holding[-1].sum() == 4


@stunt("climber-ladder", "down")
def test_climber_comes_down_the_ladder(trace):
    assert np.ptp(trace.height) > 0.55
    assert trace.height[-1] == pytest.approx(trace.height[0], abs=0.03)
    assert trace.holding[-1].sum() == 4


@stunt("climber-rope", "leap")
def test_climber_leaps_for_the_rope_and_swings(trace, scene):
    assert trace.flights()
    assert (trace.holding[-1] == trace.among(HANDS)).all()
    assert trace.x.max() > scene.scenery.ropes[0].top[0] + 0.4
    assert not trace.fallen(FEET).any()


@stunt("climber-rope", "forward")
def test_climber_goes_up_the_rope(trace):
    assert trace.height[-1] - trace.height[at(2)] > 1.4
    assert trace.holding[at(2) :].any(axis=1).all()


@stunt("climber-rope", "down")
def test_climber_comes_down_the_rope(trace):
    assert trace.height[at(2) :].max() - trace.height[-1] > 0.35
    assert (trace.holding[-1] == trace.among(HANDS)).all()
