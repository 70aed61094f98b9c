"""The parts of the window, at two sizes of screen."""

import numpy as np
import pytest

from tests.conftest import corpus_file
from tests.ready.avatar import ARKIT, avatar
from tests.studio.driver import Window, virtual_display
from tests.volumetric.receiver import until


@pytest.mark.parametrize("screen", [(1280, 720), (1920, 1080)])
@pytest.mark.thorough(every=2)
def test_in_every_mode_the_parts_fit_and_no_two_buttons_overlap(screen, tmp_path):
    with virtual_display(screen) as display, Window(display, tmp_path, "face") as window:
        window.key("r")
        window.key("r")
        for mode in ("Perform", "Pose", "Layout", "Motion"):
            window.menu("View", mode)
            assert window.ask("session.mode") == mode.lower()
            names = window.ask("[n for b in studio.boards for n in b.spots if n[0].isupper()]")
            assert {"Record a layer", "Play or pause", "Actor..."} < set(names)
            low, high = np.array([window.ask(f"box({n!r})") for n in names]).swapaxes(0, 1)
            overlaps = ((low[:, None] < high) & (high[:, None] > low)).all(axis=2)
            assert np.array_equal(overlaps, np.eye(len(names)))
            assert (high <= screen).all()
            rights = window.ask("[w.frame.get_right() for w in studio.panel.form.named.values()]")
            assert max(rights) <= window.ask("studio.window.size.width")


@pytest.mark.thorough
def test_a_morphs_slider_is_level_with_its_name_however_far_down(tmp_path):
    face = avatar(tmp_path, ARKIT).file
    with virtual_display((1300, 1500)) as display, Window(display, tmp_path, face) as window:
        window.ask("setattr(studio.window, 'size', type(studio.window.size)(1300, 1490))")
        window.until("picture.height > 1000")
        window.press("space expression")
        window.press("Pose")
        names = window.ask("[document.character.morph_names[n] for n in session.posing.morphs]")
        boxes = np.array([window.ask(f"box({name!r})") for name in names], dtype=int)
        labels = np.array(window.picture().convert("L"))[:, boxes[0, 0, 0] - 104 :][:, :90] > 110
        shown = boxes[boxes[:, 1, 1] < len(labels) - 40, :, 1]
        assert len(shown) >= 18
        for top, bottom in shown:
            rows = np.flatnonzero(labels[top - 4 : bottom + 5].any(axis=1)) + top - 4
            assert rows.mean() == pytest.approx((top + bottom) / 2, abs=3)


@pytest.mark.thorough
def test_the_outliner_adds_selects_and_hides(studio):
    with studio(corpus_file("knight.glb")) as window:

        def lit():
            window.until("session.camera.goal is None")
            window.settle()
            (left, top), (right, bottom) = np.array([window.at(0, 0), window.at(1, 1)], dtype=int)
            return (np.array(window.picture())[top:bottom, left:right].max(axis=2) > 130).sum()

        spares = window.ask("len(document.actor.hidden)")
        window.press("hide space body")
        whole = lit()
        assert whole > 2000
        window.press("mesh")
        window.press("hide part Knight_ArmLeft")
        assert window.ask("len(document.actor.hidden)") == spares + 2
        window.press("hide actor knight")
        until(lambda: lit() < 0.05 * whole)

        window.press("Box")
        window.type_into(window.place_of("Kilograms 1"), "2,5")
        assert window.ask("document.project.scenery.props[0].mass") == 2.5
        window.press("Layout")
        window.until("session.camera.goal is None")
        start = window.ask("pixel(document.project.scenery.props[0].place, session.camera.view)")
        window.drag(start, np.add(start, [80, 0]))
        assert window.ask("document.project.scenery.props[0].place[0]") > 0.2
        window.key("Delete")
        assert not window.ask("len(document.project.scenery.props)")


def test_naming_a_target_takes_the_keyboard(studio):
    with studio("dancer") as window:
        window.key("2")
        window.key("a")
        window.xdo("type", "shrugg")  # H is help and R records, when no name is being typed.
        window.key("BackSpace")
        window.key("Return")
        state = window.ask("document.space.names[-1], deck.state, studio.help.visible")
        assert state == ["shrug", "live", False]
