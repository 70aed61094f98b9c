import json

from spatialkey.formats.character_file import load_character
from tests.studio.driver import Window, virtual_display
from tests.transition_clips import write_moves


def test_triggering_steering_editing_and_closing(tmp_path):
    file = write_moves(tmp_path)
    with (
        virtual_display() as display,
        Window(display, file, tmp_path, probe="cast_probe") as window,
    ):
        window.key("1")
        window.until("session.member.doing == 'stand'")
        with window.holding("d"):
            window.until("session.member.player.place.imag > 0.1")
        window.key("r")
        window.until("session.take.duration > 0.2")
        window.key("ctrl+e")
        frames = window.ask("len(session.take.frames)")
        window.press("Export")
        window.drag((400, 600), (600, 620))
        window.until("session.member.velocity is None")

        window.key("e")
        x, step, y = window.ask("(b := studio.viewport.bars).x(0), b.x(1) - b.x(0), b.y('source')")
        window.drag((x - 20 * step, y), (x - 10 * step, y))
        window.until("session.editor.transition.range == (30, 40)")
        window.key("ctrl+z")
        window.until("not session.unsaved")
        window.key("ctrl+shift+z")
        window.until("session.take.exported")
        window.key("ctrl+q")
        window.until("studio.dialogs.form")
        window.xdo("key", "Return")
        assert window.process.wait(30) == 0
    assert json.loads(file.read_text())["transitions"][0]["range"] == [30, 40]
    take = load_character(tmp_path / "cast-take.glb").clips[-1]
    assert round(30 * take.duration) + 1 == frames
