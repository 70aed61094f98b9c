"""Getting up by a way that is found for the body."""

from pathlib import Path

import numpy as np
import pytest

from spatialkey.base.errors import SpatialkeyError
from spatialkey.formats.scene.reader import load_scene, parse_scene
from spatialkey.physics.planar.rising.search import way_through
from spatialkey.physics.planar.rising.statics import resting, statics_of
from spatialkey.tuning.trace import attempt


def biped(start, more=""):
    text = f'include = "biped"\n[characters.biped]\nstart = [{start}]\n{more}'
    return parse_scene(text, Path("mine.toml"))


@pytest.mark.parametrize(("pose", "pitch"), [("all fours", -80), ("sitting", 25), ("arched", 75)])
def test_it_rests_as_the_simulation_does(pose, pitch):
    scene = biped("{ stiffness = 10 }, { damping = 4 }", f'pose = "{pose}"\npitch = {pitch}')
    trace = attempt(scene, {}, 150, 0)
    posture = np.append(np.radians(pitch), np.radians(trace.angles[-1, 1:]))
    rest = resting(
        statics_of(rig := scene.roles[0].rig, np.arange(len(rig))), posture[None]
    ).pitches
    assert np.degrees(rest[0]) == pytest.approx(trace.pitch[-1], abs=1)


def test_a_guide_that_would_topple_is_corrected():
    """Bowing from the hips alone takes the weight past the toes, so the ankles must give."""
    role = load_scene("biped").roles[0]
    rig, keys = role.rig, np.tile(role.angles, (2, 1))
    keys[1, [0, *(rig.names.index(f"{s}_upper_leg") for s in ("left", "right"))]] = -1.3, 1.37, 1.37
    foot = rig.names.index("left_foot")

    def lead(posture):
        turns = rig.turns(posture)
        return (rig.levers @ turns - rig.places(turns)[foot]).real

    way = way_through(rig, keys, 0)
    assert lead(keys[1]) > 0.15
    assert all(-0.04 < lead(posture) < 0.15 for posture in way)
    assert way[-1, 0] == pytest.approx(-1.3, abs=0.25)


def test_where_there_is_no_way_the_next_action_runs():
    scene = biped(
        '{ supervise = ["stand", "rise from the front"] }',
        'pitch = -90\n[machines."lose patience".wait]\n'
        'do = { start = "be helped up" }\n'
        '[machines."rise from the front".push]\n'
        'do = [{ rise = [{ pose = "flat", pitch = -90 }, { pose = "up", pitch = 0 }] },'
        ' { start = "lose patience" }]',
    )
    trace = attempt(scene, {}, 420, 0)
    assert "be helped up" in trace.machines
    assert trace.height[-1] > 0.9


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('{ pose = "up", pitch = 0 }', "at least the pose that it starts in"),
        ('{ pose = "flat" }, { pose = "up", pitch = 0 }', "pitch"),
        ('{ pose = "flta", pitch = 90 }, { pose = "up", pitch = 0 }', "flat"),
    ],
)
def test_mistakes_are_named(keys, message):
    with pytest.raises(SpatialkeyError, match=f"mine.toml: line 3.*{message}"):
        biped(f"{{ rise = [{keys}] }}")
