"""The manual's two walk-throughs, in the real window, and read back in Blender.

With SPATIALKEY_PICTURES set to a folder, the window tests save the manual's pictures there.
"""

import os
import time
import wave
from pathlib import Path

import numpy as np
import pytest

from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.sound_file import write_wav
from tests.conftest import ROOT, corpus_file
from tests.exporting.clips import channels, in_blender
from tests.playing import poses_of
from tests.speech.test_listening import spoken

PICTURES = os.environ.get("SPATIALKEY_PICTURES")
LINE = (
    "Hello there. I have been waiting for you all morning, and I brought a map."
    " Follow me, please, it is not far from here. We might be back by supper."
)


def picture(window, name):
    if PICTURES:
        time.sleep(2.5)
        window.picture().save(Path(PICTURES, f"{name}.jpg"), quality=85)


def perform(window, names, seconds):
    """A quick move to each target, and a hold there."""
    window.until("deck.state == 'recording' and deck.status.playhead >= 0")
    pixels = [window.target(name) for name in names]
    window.move(pixels[0])
    window.xdo("mousedown", 1)
    for pixel in pixels[1:]:
        time.sleep(seconds / len(names))
        window.move(pixel)
    time.sleep(0.4)
    window.xdo("mouseup", 1)


def scrub(window, seconds):
    window.click((window.on_timeline(seconds)[0], window.place_of("trim start")[1] - 12))


def did(window):
    return window.ask("document.history.undo_label")


def export_and_save(window, file, **rows):
    window.key("ctrl+e")
    for name, row in rows.items():
        window.choose(name, row)
    window.type_into(window.place_of("File name"), file)
    window.press("Export")
    window.until("message.startswith('Exported')")
    window.key("ctrl+s")
    window.type_into(window.place_of("File name"), file.with_suffix(".json"))
    window.press("Save")
    (take,) = load_project(file.with_suffix(".json")).takes
    return take.lead.actor.character, take, poses_of(take, 30)


def gap_in_blender(seen, character, poses):
    """Metres, for the worst of the bones that both have."""
    names = [name for name in seen["names"] if name in character.joint_names]
    theirs = seen["places"][:, np.isin(seen["names"], names)]
    ours = character.joint_positions(poses)[:, list(map(character.joint_index, names))]
    assert len(names) == len(character.joint_names)
    return np.linalg.norm(theirs - ours, axis=2).max()


@pytest.mark.thorough
def test_a_dialogue_shot(studio, tmp_path):
    write_wav(tmp_path / "line.wav", (speech := spoken(LINE)).sound.samples)
    with studio(corpus_file("more/avatar.glb")) as window:
        window.press("Lip sync")
        window.type_into(window.place_of("File name"), tmp_path / "line.wav")
        window.press("Open")
        window.until("'Lip sync added' in message")
        window.press("space body")
        window.key("Home")
        window.key("r")
        perform(window, ["idle", "greet left", "explain right", "point left", "idle"], 6)
        window.until("deck.state != 'recording'")

        window.key("5")
        beats = "session.takes.selected_layer.beats(0, 20)"
        before = window.ask(beats)
        number = [name for _, name in before].index("point left")
        beat = window.place_of(f"beat {number + 1} of body")
        window.drag(beat, beat + np.array([24, 0]))
        after = window.ask(beats)
        assert did(window) == "move beat" and after[number][0] > before[number][0] + 0.2
        assert after[:number] == [[pytest.approx(t), name] for t, name in before[:number]]
        window.press("Anticipation", 0.5)
        assert 0.7 < window.ask("session.takes.selected_layer.anticipation") < 1.3

        scrub(window, before[number][0] + 0.8)
        cursor = np.array(window.ask("pixel(session.cursors['body'])"))
        window.drag(cursor, cursor - np.array([0, 20]))
        assert did(window) == "reshape path"
        window.key("Right")
        hand = window.joint("RightHand")
        window.drag(hand, hand + np.array([-15, -40]))
        assert did(window) == "correct the pose"
        assert window.joint("RightHand")[1] == pytest.approx(hand[1] - 40, abs=8)
        scrub(window, 0.3)
        window.click(window.joint("RightHand"), repeat=2)
        assert did(window) == "pin"
        character, take, poses = export_and_save(window, file := tmp_path / "shot.glb", Keys=1)

    assert [layer.name for layer in take.lead.layers] == [
        "lip sync",
        "body",
        "correction",
        "pin RightHand",
    ]
    assert take.duration == pytest.approx(speech.sound.duration, abs=0.1) and take.duration > 9
    with wave.open(str(tmp_path / "shot-sound.wav")) as sound:
        assert sound.getnframes() / sound.getframerate() == pytest.approx(take.duration, abs=0.001)
    assert "CUBICSPLINE" in {kind for _, _, kind in channels(file).values()}
    seen = in_blender(file, len(poses.morphs))
    assert gap_in_blender(seen, character, poses) < 0.01
    for morph in np.ptp(poses.morphs, axis=0).argsort()[-4:]:
        ours, column = poses.morphs[:, morph], seen["morphs"] == character.morph_names[morph]
        assert ours.max() > 0.5 and seen["weights"][:, column.argmax()] == pytest.approx(
            ours, abs=0.12
        )


@pytest.mark.thorough
def test_a_game_loop(studio, tmp_path):
    avatar = ROOT / "characters" / "dancer.glb" if PICTURES else corpus_file("more/avatar.glb")
    with studio(avatar) as window:
        window.key("r")
        perform(window, ["idle", "explain right", "greet left"], 1.5)
        window.key("r")
        window.key("5")
        scrub(window, 0.6)
        window.key("o")
        picture(window, "editing")
        window.key("o")

        window.key("Home")
        window.key("w")
        window.until("session.camera.goal is None")
        window.drag(window.at(0.53, 0.5), window.at(0.7, 0.53), window.at(0.9, 0.53), release=False)
        picture(window, "floor-path")
        window.xdo("mouseup", 1)
        window.until("document.history.undo_label == 'walk'")
        window.press("Find one of")
        assert did(window) == "close the loop"
        window.key("space")
        window.until("deck.state == 'playing'")
        window.move(window.at(0.1, 0.1))
        picture(window, "loop")
        character, take, poses = export_and_save(window, file := tmp_path / "walk.glb", Travel=1)

    assert take.loop and 1.4 < take.duration < 2.7
    seen = in_blender(file, len(poses.morphs))
    assert gap_in_blender(seen, character, poses) < 0.001
    places, names = seen["places"], seen["names"].tolist()
    gone, root = places[-1] - places[0], places[:, 0]
    assert gone == pytest.approx(np.tile([0, 0, gone[0, 2]], (len(names), 1)), abs=1e-3)
    assert gone[0, 2] > 1 and names[0] == "root"
    assert root == pytest.approx(np.linspace(root[0], root[-1], len(root)), abs=1e-3)
    moves = np.diff(places, axis=0)
    across, within = moves[0] - moves[-1], np.diff(moves, axis=0)
    assert np.linalg.norm(across, axis=1).max() <= 1.1 * np.linalg.norm(within, axis=2).max()
