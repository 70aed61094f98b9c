"""Lip sync with one press, through the real window."""

import pytest

from spatialkey.formats.sound_file import write_wav
from tests.speech.test_listening import spoken
from tests.studio.test_walkthrough import picture


@pytest.mark.thorough
def test_one_press_adds_a_layer_and_one_undo_takes_it_away(studio, tmp_path):
    write_wav(tmp_path / "line.wav", spoken("My map").sound.samples)
    with studio("face") as window:
        window.press("Lip sync")
        window.type_into(window.place_of("File name"), tmp_path / "line.wav")
        window.press("Open")
        window.until("'Lip sync added' in message")
        beats = window.ask("[b.target for b in document.take.lead.layers[0].beats(0, 9)]")
        assert beats.count("mbp") == 3
        window.key("5")
        window.key("z")
        window.key("Down")
        window.key("Down")
        assert window.ask("deck.status.playhead") > 0.1
        picture(window, "lip-sync")
        window.key("ctrl+z")
        assert window.ask("len(document.take.lead.layers), bool(document.take.sound)") == [0, True]
