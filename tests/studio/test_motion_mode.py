"""Embedding a clip, varying it and touching a bulls-eye, through the real window."""

import numpy as np

from tests.conftest import corpus_file

MOTIONS = "session.motion.motions"


def test_embed_pick_vary_touch_play_and_undo(studio):
    with studio(corpus_file("jumping-jacks.bvh")) as window:
        window.key("6")
        window.press("Embed")
        window.until("document.project.takes and session.camera.goal is None")
        assert window.ask("len(document.space.targets)") == 12

        place = window.ask(f"view.project({MOTIONS}.curve.at(2.0))")
        window.click(place)
        assert np.linalg.norm(np.subtract(window.ask("view.project(session.cursor)"), place)) < 8
        assert window.ask(f"{MOTIONS}.time") > 0

        window.key("a")
        head = window.joint("Head")
        window.drag(head, head + np.array([50, 10]))
        assert window.joint("Head")[0] > head[0] + 25

        window.press("Bulls-eye")
        hand = window.joint(wrist := window.ask("session.motion.toucher"))
        goal = (hand + window.joint("Head")) / 2
        window.drag(hand, goal)
        assert "touches" in window.ask("studio.message")
        assert np.linalg.norm(window.joint(wrist) - goal) < 3

        window.key("space")
        assert window.ask("[session.mode, stage.playback.take.name]") == ["motion", "variation 1"]
        for _ in range(4):
            window.press("Undo")
        assert window.ask("document.history.undo_label") == "embed"
        assert not window.ask("len(document.space.variations)")
