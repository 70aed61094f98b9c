"""An actor that plays clips, in the real window."""

import json

import pytest

from spatialkey.formats.character_file import load_character
from tests.transition_clips import write_moves


@pytest.mark.thorough
def test_triggering_steering_editing_and_closing(studio, tmp_path):
    with studio("cast", file := write_moves(tmp_path)) as window:
        window.key("1")
        window.until("session.shown.doing == 'stand'")
        window.key("r")
        with window.holding("d"):
            with window.holding("w"):
                window.settle()
            window.until("document.character.joint_positions(session.shown.pose)[0, 0] > 0.5")
        window.drag(window.at(0.6, 0.8), window.at(0.8, 0.8))
        window.until("session.shown.route is not None and len(session.shown.route) != 5")
        window.key("r")
        window.key("ctrl+e")
        window.press("Export")
        window.until("message.startswith('Exported')")
        seconds = window.ask("document.take.duration")
        window.key("ctrl+z")

        window.press("Motion")
        x, y = window.place_of("source", 0.3)  # Clear of the range's grip.
        window.drag((x, y), (x + 10 * window.ask("studio.timeline.clips.points"), y))
        window.until("session.transitions.transition.range == (30, 40)")
        window.key("ctrl+z")
        window.until("not document.modified")
        window.key("ctrl+shift+z")
        window.key("ctrl+q")
        window.until("studio.dialogs.form")
        window.xdo("key", "Return")
        assert window.process.wait(30) == 0
    assert json.loads(file.read_text())["transitions"][0]["range"] == [30, 40]
    take = load_character(tmp_path / "moves-take-1.glb")
    assert 0 <= take.clips[-1].duration - seconds + 1e-4 < 1 / 30
    assert take.joint_positions(take.clips[-1].sample(seconds))[0, 0] > 0.5
