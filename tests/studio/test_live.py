"""Tracked hands in the real window."""

import numpy as np
import pytest

from spatialkey.document.document import Document
from tests.studio.driver import Window, virtual_display
from tests.tracking.helpers import free_port, message, tracker


@pytest.mark.thorough
def test_from_connecting_to_panic_in_the_window(tmp_path):
    port = free_port()
    Document.open("face").save(tmp_path / "encore.json")
    with (
        virtual_display(screen=(1280, 720)) as display,
        Window(display, tmp_path, "face") as window,
        tracker(port, wand=(5, 5, 5)) as (places, send),
    ):
        window.press("tracker page")
        window.until("'Address' in studio.panel.form.named")
        window.type_into(window.place_of("Address"), str(port))
        assert window.ask("studio.window.size.height") < 700
        window.ask("show.add_layout('encore.json')")
        window.press("Connect")
        window.until("show.bound() == {'speech': 'wand'}")

        window.press("Touch corners")
        window.until("show.guides.guide")
        corners = np.array(window.ask("show.guides.guide.corners"))
        for done, corner in enumerate(corners):
            places["wand"] = corner[::-1] * 2 + 1  # Mirrored, larger and elsewhere.
            window.until(f"not show.guides.guide or len(show.guides.guide.touched) > {done}")
        window.until(f"np.allclose(session.cursors['speech'], {corners[-1].tolist()}, atol=1e-3)")
        assert "mirrored" in window.ask("show.calibration_note")

        with window.holding("c"):
            window.until("show.reports['speech'].state == 'clutched'")
        window.until("show.reports['speech'].state == 'tracking'")
        window.key("Escape")
        window.key("p")
        window.until("np.allclose(session.cursors['speech'], document.space.home, atol=0.01)")
        send(message("/spatialkey/resume"))
        window.until("not show.panicked")
        window.key("r")
        window.key("Next")
        window.until("document.title == 'encore' and deck.state == 'recording'")
        assert window.ask("show.documents[0].project.take_names") == ["take 1"]
        places.clear()
        window.until("show.reports['speech'].state == 'lost'")
