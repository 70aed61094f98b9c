"""Embedding a clip, varying it and touching a bulls-eye, through the real window."""

import numpy as np
import pytest

from tests.conftest import corpus_file

MOTIONS = "session.motions"


@pytest.mark.thorough
def test_embed_pick_vary_touch_play_and_undo(studio):
    with studio(corpus_file("jumping-jacks.bvh")) as window:
        window.key("4")
        before = window.ask("document.space.names")
        window.press("Embed")
        window.until("document.project.takes and session.camera.goal is None")
        assert window.ask("document.space.names[:-12]") == before

        place = window.ask(f"pixel({MOTIONS}.curve.at(2.0))")
        window.click(place)
        assert np.linalg.norm(np.subtract(window.ask("pixel(session.cursors['body'])"), place)) < 8
        assert window.ask(f"{MOTIONS}.time") > 0

        window.key("a")
        head = window.joint("Head")
        window.drag(head, head + np.array([50, 10]))
        assert window.joint("Head")[0] > head[0] + 25

        window.press("Bulls-eye")
        hand = window.joint(wrist := window.ask("widget('Touch with').selected_text.strip()"))
        goal = (hand + window.joint("Head")) / 2
        window.drag(hand, goal)
        assert "touches" in window.ask("message")
        assert np.linalg.norm(window.joint(wrist) - goal) < 3

        window.key("space")
        assert window.ask("deck.state, document.take.name") == ["playing", "variation 1"]
        for _ in range(4):
            window.key("ctrl+z")
        assert window.ask("document.history.undo_label") == "embed"
        assert not window.ask("len(document.space.variations)")
