"""Building a shot in layers, and borrowing poses, through the real window."""

import numpy as np
import pytest

import spatialkey as sk
from tests.conftest import ROOT, corpus_file
from tests.stage.test_layers import beep
from tests.studio.test_walkthrough import picture


def record(window, *names):
    """Drag among targets from the count-in on, until the recording ends by itself."""
    places = [window.target(name) for name in names]
    window.key("r")
    window.drag(*places, steps=12, pause=0.05)
    window.until("deck.state != 'recording'")


def exported(window, folder, name):
    """The morph weights of every frame, by name."""
    window.key("ctrl+e")
    window.type_into(window.place_of("File name"), folder / name)
    window.press("Export")
    window.until(f"'{name}.glb: clip' in message")
    character = sk.load_character(folder / f"{name}.glb")
    frames = np.array([character.sample(frame / 30).morphs for frame in range(91)])
    return frames


@pytest.mark.thorough
def test_two_layers_against_a_sound_a_punch_in_undo_and_export(studio, tmp_path):
    with studio("face") as window:
        speech, expression = window.ask(
            "[document.layout.owned[n][1] for n in document.layout.space_names]"
        )
        (tmp_path / "noise.wav").write_text("no sound")
        for file in (tmp_path / "noise.wav", beep(tmp_path / "line.wav", 3.0)):
            window.press("Sound...")
            window.type_into(window.place_of("File name"), file)
            window.press("Open")
            if file.stem == "noise":
                assert "not a sound" in window.ask("message")
                window.press("OK")
        window.ask("deck.set(count_in=1.0)")
        record(window, "aa", "oo", "ee", "oh")
        assert "Recorded" in window.ask("message")
        one = exported(window, tmp_path, "one")
        assert (tmp_path / "one-sound.wav").exists()
        window.key("n")
        record(window, "happy", "surprised", "sad")
        two = exported(window, tmp_path, "two")
        assert np.ptp(one[:, speech], axis=0).max() > 0.3
        assert np.array_equal(two[:, speech], one[:, speech])
        assert (
            np.ptp(one[:, expression], axis=0).max() == 0 < np.ptp(two[:, expression], axis=0).max()
        )

        start, end = map(window.on_timeline, (1, 2))
        with window.holding("shift"):
            window.drag(start, end)
        assert window.ask("deck.options.range") == pytest.approx([1, 2], abs=0.01)
        record(window, "angry", "angry")
        window.drag(start, (start + end) / 2)
        assert window.ask("deck.status.playhead") == pytest.approx(1.5, abs=0.01)
        picture(window, "shot")
        punched = exported(window, tmp_path, "punched")
        untouched = np.r_[:30, 61:91]
        assert punched[untouched] == pytest.approx(two[untouched], abs=1e-6)
        assert np.array_equal(punched[:, speech], two[:, speech])
        assert np.abs(punched[45] - two[45]).max() > 0.3

        window.key("ctrl+z")
        assert np.array_equal(exported(window, tmp_path, "undone"), two)
        window.press("muted expression")
        assert window.ask("[layer.muted for layer in session.takes.layers.values()]") == [
            False,
            True,
        ]
        assert np.array_equal(exported(window, tmp_path, "muted"), one)

        window.drag(window.place_of("trim end"), end)
        assert window.ask("document.take.trim") == pytest.approx([0, 2], abs=0.01)


@pytest.mark.thorough
def test_the_match_is_shown_corrected_and_used(studio):
    with studio(corpus_file("knight.glb")) as window:
        before = window.ask("document.space.names")
        window.menu("Add", "Poses of another humanoid...")
        window.type_into(window.place_of("File name"), ROOT / "layouts" / "dancer.json")
        window.press("Open")
        assert window.ask("widget('our leftUpperLeg').selected_text").strip() == "upperleg.l"
        picture(window, "match")
        window.press("our hips")
        x, y = window.place_of("our hips")
        window.click((x, y + 25))
        assert window.ask("widget('our hips').selected_text").strip() == "(none)"
        window.press("Add its poses")
        assert window.ask("studio.dialogs.form is not None and not document.modified")
        window.press("our hips")
        window.click((x, y + 25 + 2 * 20))
        assert window.ask("widget('our hips').selected_text").strip() == "hips"
        window.press("Add its poses")
        after = window.ask("document.space.names")
        assert (after[: len(before)], len(after)) == (before, len(before) + 11)
