"""Performing in the real window, with real pointer events."""

import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest

from spatialkey.formats.character_file import load_character
from tests.conftest import corpus_file


def green_near(window, pixel):
    """The brightest green of the cube round a pixel, once the picture has settled."""
    time.sleep(1)
    x, y = np.round(pixel).astype(int)
    patch = np.array(window.picture(), dtype=int)[y - 25 : y + 25, x - 25 : x + 25]
    return patch[..., 1][patch[..., 1] > patch[..., 0] + 30].max(initial=0)


def cursor_on_screen(window):
    """The middle of the cursor's white ring, from the pixels themselves."""
    time.sleep(1.5)
    rows, columns = np.nonzero(np.array(window.picture())[60:180, :200].min(axis=2) > 200)
    return np.array([columns.mean(), 60 + rows.mean()])


@pytest.mark.thorough
def test_the_cursor_stays_under_the_pointer_at_its_depth_in_any_view(studio):
    with studio("dancer") as window:
        assert window.ask("document.actor.physics.mode") == "supported"
        kick = window.target("kick")
        window.move((10, 70))
        dim = green_near(window, kick)
        window.drag(window.target("rest"), kick)
        window.until("session.shown.weights['body'][document.space.names.index('kick')] > 0.98")
        assert 60 < dim < green_near(window, kick) - 40

        cursor, eye = window.ask("[deck.cursor, view.eye]")
        window.drag((100, 400), (220, 460), button=3)
        window.drag((100, 400), (130, 390), button=2)
        window.click((100, 400), button=5, repeat=2)
        assert window.ask("deck.cursor") == cursor
        assert np.linalg.norm(np.subtract(window.ask("view.eye"), eye)) > 1
        depth = window.ask("view.depth(deck.cursor)")
        window.drag((300, 300), (60, 110))
        assert window.ask("view.depth(deck.cursor)") == pytest.approx(depth)
        assert cursor_on_screen(window) == pytest.approx([60, 110], abs=1.5)

        with window.holding("shift"):
            window.click((60, 110), button=4, repeat=3)
        assert window.ask("view.depth(deck.cursor)") > depth + 0.05
        assert window.ask("pixel(deck.cursor)") == pytest.approx([60, 110])

        window.key("0")
        window.until("abs(view.yaw) < 1e-6")
        window.drag((500, 300), window.target("rest"))
        window.press("Off")
        hand = window.joint("left_hand")
        with window.holding("ctrl"):
            window.drag(hand, hand + np.array([75, -50]))
        assert np.linalg.norm(window.joint("left_hand") - hand - [75, -50]) < 40

        hips = "document.character.joint_positions(session.pose)[0, 1]"
        window.key("k")
        window.until(f"{hips} < 0.4")
        window.press("Parts")
        window.settle()
        window.click(np.add(window.place_of("Parts"), (0, 40)))
        window.until(f"document.actor.physics.parts == ('ponytail_1',) and {hips} > 0.6")
        window.key("k")
        window.until("document.actor.physics.mode == 'off'")
        window.key("h")
        assert window.ask("studio.help.visible")


@pytest.mark.thorough
def test_open_record_loop_and_export_with_flat_memory(studio, tmp_path):
    fox = corpus_file("fox.glb")
    with studio("face") as window:
        window.drag(window.ask("pixel(document.layout.space('expression').home)"), (800, 300))
        assert window.ask("document.state.space") == "expression"
        (tmp_path / "broken.glb").write_bytes(fox.read_bytes()[:999])
        for file in (tmp_path / "broken.glb", fox):
            window.menu("File", "Open...")
            window.type_into(window.place_of("File name"), file)
            window.press("Open")
            if file != fox:
                assert "truncated" in window.ask("message")
                window.press("OK")
        window.until("document.title == 'fox'")
        window.press("Supported")
        window.press("Record a layer")
        window.drag(*(window.target(name) for name in window.ask("document.space.names[:4]")))
        window.press("Record a layer")
        window.click(window.place_of("Take name"))
        window.key("Escape")  # Which the toolkit takes as a request to close.
        window.move(window.place_of("Loop"))
        window.settle()
        window.xdo("click", "--delay", 0, 1)  # Within one frame, as a tap on a touchpad can be.
        window.until("deck.options.loop")
        window.press("Play or pause")

        def megabytes_after(pictures):
            goal = window.ask("studio.viewport.pictures") + pictures
            window.until(f"studio.viewport.pictures > {goal}", 120)
            return int(Path(f"/proc/{window.pid}/statm").read_text().split()[1]) * 4096 / 1e6

        # The allocator takes a large piece now and then, but a leak grows in every stretch.
        sizes = [megabytes_after(pictures) for pictures in (10, 70, 70, 70)]
        assert np.diff(sizes).min() < 5, sizes
        assert window.ask("deck.state") == "playing"
        window.press("Export...")
        window.type_into(window.place_of("File name"), tmp_path / "trot")
        window.ask("setattr(studio.exporter, 'rate', '24')")
        window.press("Export")
        window.until("message.startswith('Exported')")
        assert "at 24 fps" in window.ask("message")
        duration = window.ask("document.take.duration")
    clips = load_character(tmp_path / "trot.glb").clips
    assert [clip.name for clip in clips] == ["Survey", "Walk", "Run", "take 1"]
    assert clips[-1].duration == pytest.approx(duration, abs=1 / 24)


def test_work_is_offered_after_a_crash_and_closing_asks_first(studio, tmp_path):
    with studio("dancer") as window:
        window.key("3")
        window.click(window.target("kick"))
        window.key("Delete")
        window.until("list(__import__('pathlib').Path('state').rglob('autosave/[!.]*.json'))")
        os.kill(window.pid, signal.SIGKILL)
    with studio("face") as window:
        window.press("Recover it")
        assert window.ask("[document.title, 'kick' in document.space.names]") == ["dancer", False]
        window.key("ctrl+q")
        window.press("Cancel")
        window.key("ctrl+q")
        window.press("Save")
        window.move(window.place_of("Save"))
        window.xdo("key", "Return")
        assert window.process.wait(30) == 0
    assert '"leap"' in (tmp_path / "dancer.json").read_text()
    assert not list((tmp_path / "state").rglob("autosave/*.json"))
