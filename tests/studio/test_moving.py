"""Goals, footprints, flights, props, gaits and another's body, through the real window."""

import numpy as np
import pytest

from tests.conftest import corpus_file
from tests.studio.test_walkthrough import picture

PRINTS = "session.walks.footprints(session.takes.layer_key)"


def on_floor(window, x, z, y=0.0):
    return np.array(window.ask(f"pixel([{x}, {y}, {z}], session.picture_view)"))


def mark(window, start, end):
    with window.holding("shift"):
        window.drag(window.on_timeline(start), window.on_timeline(end))


def rested(window):
    window.until("session.camera.goal is None and not session.jobs.activity")
    window.settle()


@pytest.mark.thorough
def test_an_avatar_crosses_a_pool_and_a_footprint_is_dragged(studio):
    with studio(corpus_file("more/avatar.glb")) as window:
        for thing in ("Pool", "Stone", "Stone", "Stone", "Stone"):
            window.menu("Add", thing)
        window.key("5")
        window.key("g")
        rested(window)
        window.click(on_floor(window, 0.3, 4.2))
        window.until("'Planned' in message")
        rested(window)
        assert np.count_nonzero(window.ask(f"{PRINTS}[1].heights")) >= 3
        z, x = window.ask(f"{PRINTS}[0][0].real, {PRINTS}[0][0].imag")
        window.drag(on_floor(window, x, z), on_floor(window, x + 0.15, z))
        assert window.ask(f"{PRINTS}[0][0].imag") == pytest.approx(x + 0.15, abs=0.03)


@pytest.mark.thorough
def test_the_bundled_stones_show_their_footprints(studio):
    with studio("stones") as window:
        for end in (on_floor(window, -4, 0), on_floor(window, 3, 0.3)):
            assert (window.at(0, 0) < end).all() and (end < window.at(1, 1)).all()
        window.key("5")
        window.key("space")
        window.click(window.on_timeline(4.6))
        window.key("g")
        rested(window)
        assert np.count_nonzero(window.ask(f"{PRINTS}[1].heights")) >= 4
        picture(window, "footsteps")


@pytest.mark.thorough
def test_a_jump_is_made_a_double_flip_and_given_to_a_chorus(studio):
    with studio("flip") as window:
        window.key("5")
        window.key("Delete")
        window.click(window.on_timeline(1.4))
        window.key("j")
        assert "is a flight" in window.ask("message")
        window.type_into(window.place_of("Height 1"), "2")
        window.type_into(window.place_of("Turns 1"), "2")
        start, end, turns = window.ask(
            "(*session.takes.selected_layer.span, session.takes.selected_layer.turns)"
        )
        # She lands in a crouch, so she falls further than she rose.
        assert (end - start, turns) == pytest.approx((2 * np.sqrt(4 / 9.81) + 0.04, 2), abs=0.04)
        rested(window)
        assert window.joint("left_foot")[1] > 56  # Below the bar of modes, upside down as she is.
        window.menu("Add", "Chorus...")
        window.press("Add")
        assert window.ask("[len(each.flights) for each in document.take.performances]") == [1] * 6


@pytest.mark.thorough
def test_props_are_carried_and_gone_round(studio):
    with studio("reach") as window:
        window.key("5")
        while window.ask("type(session.takes.selected_layer).__name__") != "CursorLayer":
            window.key("Delete")
        window.press("Go round")
        window.until("'detour' in message and not session.jobs.activity")
        window.click(window.on_timeline(3.7))
        window.until("not deck.status.behind")
        window.click(window.joint("right_lower_arm"))
        mark(window, 3.7, 5.7)
        window.press("Carry")
        assert "carry box" in window.ask("message")


@pytest.mark.thorough
def test_a_gait_is_steered_and_two_transitions_are_compared(studio):
    with studio("moves") as window:
        window.press("Style", 0.95)
        with window.holding("d"):
            window.until(
                "session.shown.doing == 'go' and session.shown.pose.translations[0, 0] > 1"
            )
        assert window.ask("session.shown.gait[0]") == "go"
        window.key("4")
        window.choose("Compare with", 2)
        assert window.ask("session.transitions.comparison[0]") == "jump"


@pytest.mark.thorough
def test_an_avatar_plays_the_biped_and_is_tuned(studio, tmp_path):
    with studio("play", "biped") as window:
        window.menu("Take", "Play as a character...")
        window.type_into(window.place_of("File name"), corpus_file("more/avatar.glb"))
        window.press("Open")
        window.until("'plays it now' in message")
        window.key("w")
        window.until("session.shown.forces.centre[0] > 1.5")
        window.key("Return")
        window.menu("Take", "Tune...")
        window.choose("Search for", 0)
        window.press("Tune...")
        window.press("Save")
        window.until("'of 20 tries' in message", 170)
        assert (tmp_path / "avatar-tuned.toml").exists()
