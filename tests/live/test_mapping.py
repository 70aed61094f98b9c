"""Mapping by doing, and learning a space from examples."""

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator

from tests.live import senders
from tests.live.senders import live_link, local, mapped, morph, target, turn_of
from tests.tracking.helpers import Rig, cursor, message, udp


def sweep(rig, send, values, *others):
    for value in values:
        rig.run(1 / 30, send(float(value)), *others)


def fader(number, value):
    return local(f"control/keys/cc {number}", float(value))


def test_one_value_a_message_drives_an_axis_over_the_range_that_it_shows():
    rig = Rig("dancer")
    xs = rig.project.layout.space().positions[:, 0]
    rig.run(0.2, message("/chan1", 30.0), message("/steady", 9.0))
    rig.do(["learn", "cursor", "body", "x"])
    sweep(rig, lambda v: message("/chan1", v), np.linspace(20, 60, 15), message("/steady", 9.0))
    rig.run(1.5, message("/steady", 9.0))
    assert rig.said == ["OSC /chan1 now drives body x"]
    for value, share in ((20.0, 0), (50.0, 0.75), (100.0, 1), (60.0, 0.5)):
        last = rig.run(0.8, message("/chan1", value))[-1]
        assert last[0] == pytest.approx(xs.min() + share * np.ptp(xs), abs=1e-3)


def test_a_fader_is_chosen_over_a_face_that_blinks_and_a_hand_that_waves():
    rig = Rig("face", also=["livelink"])
    rig.do(["learn", "morph", "cheeks"])
    for step in range(75):
        blink = live_link({senders.BLINK_LEFT: step % 25 < 5}, source=1)
        moved = [fader(7, 0.3 + step / 100)] if 20 < step < 45 else []
        rig.run(1 / 30, blink, cursor("a", (1 + step / 200, 1, 1)), *moved)
    assert "keys cc 7 now drives cheeks" in rig.said
    rig.run(0.5, fader(7, 0.25))
    assert morph(rig, "cheeks") == pytest.approx(0.25, abs=0.02)


def test_a_raised_brow_is_chosen_over_a_blink():
    rig = Rig("face", profile="livelink")
    rig.run(0.2, live_link({}))
    rig.do(["learn", "cursor", "expression", "y"])
    for step in range(150):
        rig.run(1 / 30, live_link({senders.BLINK_LEFT: step % 60 < 5, 43: 0.6 * (40 < step < 90)}))
    assert "iPhone shape browInnerUp now drives expression y" in rig.said


def test_faders_turn_a_joint_and_a_dial_which_the_take_keeps_and_the_layout_does_not():
    goals = mapped((("joint", "head", "turn"), "/a"), (("dial", "stiffness"), "/b"))
    rig = Rig("face", mappings=goals)
    rig.do(["command", "record"])
    rig.run(0.8, message("/a", 0.75), message("/b", 1.0))
    np.testing.assert_allclose(turn_of(rig, "head")[:, 2], (0.5, 0, 0.75**0.5), atol=1e-3)
    rig.do(["command", "stop"])
    assert rig.takes[0].lead.settings[-1].stiffness == 4
    assert rig.project.lead.physics.stiffness == 1


@pytest.mark.parametrize(
    "press",
    [
        lambda rig: [rig.feed(local("control/pads/note 36", v)) for v in (0.6, 0.0)],
        lambda rig: rig.feed(udp(message("/go"))),
        lambda rig: rig.feed(udp(message("/go", 1))),
        lambda rig: [rig.feed(udp(message("/spatialkey/button/pedal", v))) for v in (1, 0)],
        lambda rig: [rig.do(["press", "G", down]) for down in (True, False)],
    ],
    ids=["pad", "bang", "no release", "pedal", "key"],
)
def test_anything_that_can_be_pressed_fires_a_command_once_a_press(press):
    rig, states = Rig("dancer"), []
    rig.do(["learn", "command", "panic"])
    for _ in range(4):
        press(rig)
        rig.run(0.4)
        states.append(rig.hands.panicked)
    assert states == [False, True, False, True]


def test_examples_are_met_exactly_and_blend_as_scipys_rbfs_do():
    rig, names = Rig("dancer"), ["rest", "kick", "reach", "leap", "crouch", "arc", "sway"]
    held = np.vstack([np.zeros(4), np.eye(4), [0.5, 1, 0, 0.5], [1, 0.25, 1, 1]])
    rig.do(["teach", "body"])
    for number, (name, values) in enumerate(zip(["lunge", *names], [held[0], *held], strict=True)):
        noise = [fader(9, 0.5 + number / 200), cursor("a", (number + 1, 1, 1))]
        rig.run(0.05, *map(fader, range(4), values), *noise)
        rig.do(["example", "body", name])
    rig.do(["teach", None])
    places = [target(rig, "body", name) for name in names]
    between = np.array([0.25, 0.375, 0.125, 0.25])
    wanted = [*places, RBFInterpolator(held, places, kernel="linear", degree=1)([between])[0]]
    rig.run(1)
    for values, place in zip([*held, between], wanted, strict=True):
        np.testing.assert_allclose(
            rig.run(0.35, *map(fader, range(4), values))[-1], place, atol=1e-4
        )
