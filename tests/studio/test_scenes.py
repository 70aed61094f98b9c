"""Scenes in the window, with real keys, a real mouse and real UDP."""

import os
import socket
import subprocess
import sys

import numpy as np
import pytest

import spatialkey as sk
from spatialkey.formats.scene.inputs import read_inputs
from spatialkey.tracking.osc.packets import message
from tests.conftest import ROOT
from tests.studio.driver import Window, virtual_display
from tests.studio.test_walkthrough import picture

TIME, CENTRE = "deck.status.playhead", "session.shown.forces.centre"
MOUSE = "session.shown.cursors['\\0pad'][:2]"


def run_on(window, seconds):
    window.until(f"{TIME} >= {window.ask(TIME) + seconds}")


@pytest.mark.thorough
def test_hop_rewind_bind_a_gesture_edit_the_file_and_export(studio, tmp_path):
    with studio("play", "lamp") as window:
        assert window.ask(TIME) == 0
        window.key("3")
        run_on(window, 2)
        window.key("Return")
        window.until("session.camera.view.centre[0] > 0.5")
        window.key("period")
        marked, place = window.ask(TIME), window.ask(CENTRE)

        # In slow motion, a slow drag is a flick.
        for _ in range(3):
            window.key("minus")
        assert window.ask("deck.options.speed") == 0.25
        window.key("ctrl+g")
        window.drag((480, 250), (480, 330), (450, 210), steps=4, pause=0.05)
        window.until(f"{MOUSE}[1] > 0.2")
        window.key("ctrl+g")
        window.key("Return")
        window.until("widget('File name')")
        window.key("Return")
        window.until("'now plays the gesture' in message")
        gesture, _ = read_inputs(tmp_path / "my-lamp-gesture-8.csv")
        assert min(sent[0].values[1] for sent in gesture.values()) < -0.3

        while window.ask(TIME) > marked:
            window.key("BackSpace")
        window.until("not deck.status.behind")
        assert (window.ask(TIME), window.ask(CENTRE)) == (marked, place)
        for _ in range(3):
            window.key("equal")
        window.key("8")
        run_on(window, (max(gesture) + 5) / 120)
        assert tuple(window.ask(MOUSE)) == gesture[max(gesture)][0].values

        scene = tmp_path / "my-lamp.toml"
        good = scene.read_text()
        scene.write_text(good + '\n[[bind]]\ninput = "Z"\ndo = { set = { hed = 40 } }\n')
        window.until(f"'my-lamp.toml: line {good.count(chr(10)) + 4}: hed' in session.mistake")
        scene.write_text(good + '\n[[bind]]\ninput = "Z"\ndo = { set = { head = 40 } }\n')
        window.until("message == 'Reloaded my-lamp.toml.' and not session.mistake")
        window.key("z")
        window.until("deck.transport.stage.drivers['lamp'].body.angles()[3] > 0.4")

        window.key("ctrl+e")
        window.key("Return")
        window.until("'Exported' in message")
        lamp = sk.load_character(tmp_path / "lamp-take-1.glb")
        assert lamp.clips["take 1"] == pytest.approx(window.ask(TIME), abs=1 / 30)
        assert lamp.joint_positions(lamp.sample(marked))[0, 0] == pytest.approx(place[0], abs=0.1)


@pytest.mark.thorough
def test_osc_plays_a_scene_whose_pad_keeps_still_while_the_camera_follows(studio):
    with studio("play", "lamp", "--listen", "0") as window, socket.socket(type=2) as sender:
        window.until("show.transport")
        window.until("show.transport.state == 'parked'")
        sender.sendto(message("/spatialkey/key/3"), tuple(window.ask("show.link.listening")))
        window.until(f"{CENTRE}[0] > 0.05")
        x, y = np.round(window.at(0, 1) + np.array([1, -1]) * window.ask("0.12 * view.height + 22"))
        crossings, cameras = [], []
        while len(cameras) < 4 or window.ask(TIME) < 2:
            patch = np.array(window.picture().convert("L").crop((x - 40, y - 40, x + 40, y + 40)))
            crossings.append([np.median(patch, axis=axis).argmax() for axis in (0, 1)])
            cameras.append(window.ask("session.camera.view.centre[0]"))
        assert np.array(crossings) == pytest.approx(40, abs=1.5)
        assert np.ptp(cameras) > 0.3


@pytest.mark.thorough
def test_two_lamps_are_recorded_in_turn_saved_and_opened_again(studio, tmp_path):
    with studio("play", "lamp") as window:
        window.key("3")
        run_on(window, 2.5)
        window.press("Play or pause")
        window.press("Actor...")
        window.type_into(window.place_of("File name"), ROOT / "scenes" / "lamp.toml")
        window.press("Open")
        window.key("space")
        run_on(window, 0.3)
        window.key("2")
        run_on(window, 2)
        window.key("space")
        window.click(window.on_timeline(0.9))
        window.until("not deck.status.behind")
        picture(window, "play")
        seen = window.ask("[each.forces.centre for each in session.frame.actors.values()]")
        window.press("hide actor lamp")
        assert window.ask("list(document.project.lead.hidden)") == ["actor"]
        window.menu("Edit", "Undo")
        window.key("ctrl+s")
        window.press("Save")
    with studio(tmp_path / "lamp-stage.json") as window:
        assert window.ask("list(session.takes.layers)") == [["lamp", "keys"], ["lamp_2", "keys"]]
        window.click(window.on_timeline(0.9))
        window.until("not deck.status.behind")
        assert window.ask("[each.forces.centre for each in session.frame.actors.values()]") == seen


@pytest.mark.thorough
def test_any_character_is_pulled_into_the_props_with_the_mouse(studio):
    boxes = "session.frame.loose.props[:, :3]"
    with studio("play", "dancer") as window:
        before = np.array(window.ask(boxes))
        chest = window.ask(f"pixel({CENTRE} + [0, 0.25, 0], session.camera.view)")
        with window.holding("ctrl"):
            window.drag(chest, np.add(chest, [230, 0]), release=False)
            run_on(window, 0.5)
            picture(window, "play-props")
        window.key("k")
        window.until(f"{CENTRE}[0] > 0.8")
        window.xdo("mouseup", 1)
        window.until("not len(session.frame.tugs)")
        window.until(f"{CENTRE}[1] < 0.5")
        run_on(window, 0.5)
        assert (before - window.ask(boxes))[:, 1].max() > 0.3


def test_the_program_ends_when_its_display_does(tmp_path):
    with virtual_display() as display:
        window = Window(display, tmp_path, "play", "cat")
        window.key("space")
    with window:
        assert window.process.wait(20) == 1
    assert "the display has gone" in window.log.read_text()


@pytest.mark.parametrize("scene", ["lamp --demo small", "dancer"])
@pytest.mark.thorough(every=2)
def test_the_window_closes_after_its_duration(scene, tmp_path):
    command = [sys.executable, "-m", "spatialkey", "play", *scene.split(), "--duration", "0.5"]
    with virtual_display() as display:
        environment = os.environ | {"DISPLAY": display, "XDG_STATE_HOME": str(tmp_path)}
        subprocess.run(command, env=environment, check=True, timeout=60)
