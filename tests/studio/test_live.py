"""Tracked hands in the studio: its live process, and then the real window."""

import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest

from spatialkey.base.errors import SpatialkeyError
from spatialkey.stage.document import Document
from spatialkey.studio.session import Session
from tests.studio.driver import Window, virtual_display
from tests.tracking.helpers import bound_socket, cursor, message


def free_port():
    with bound_socket() as probe:
        return probe.getsockname()[1]


@contextmanager
def tracker(port, **places):
    """Sends the places a hundred times a second. Change them to move a hand."""
    done = threading.Event()
    with bound_socket() as sender:

        def send(content):
            sender.sendto(content.dgram, ("127.0.0.1", port))

        def stream():
            while not done.wait(0.01):
                for name, place in list(places.items()):
                    send(cursor(name, place))

        thread = threading.Thread(target=stream)
        thread.start()
        try:
            yield places, send
        finally:
            done.set()
            thread.join()


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    made = Session(Document.open("face"), print)
    yield made
    made.live.disconnect()


def until(session, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
        session.tick(0.01)


def test_a_hand_and_the_mouse_record_a_take_while_the_window_is_stuck(session, tmp_path):
    live, port, hand, mouse = session.live, free_port(), (-0.5, 0.25, 0.5), np.array([0.5, 0.3, 0])
    with tracker(port, wand=hand) as (_, send), bound_socket() as vmc:
        live.set_address(str(port))
        live.choose_device("speech", "wand")
        live.connect()
        session.stage.hand("expression").move(mouse)
        until(session, lambda: np.allclose(list(session.stage.cursors.values()), [hand, mouse]))
        live.set_stream("VMC", str(vmc.getsockname()[1]))
        session.toggle_recording()
        frames = 0
        while frames < 120:  # With no tick of the window's.
            frames += b"/VMC/Ext/T" in vmc.recv(65535)
        send(message("/spatialkey/stop"))
        until(session, lambda: session.take)
        assert session.take.path.duration > 0.5
        assert session.take.layout.character is session.document.character
        np.testing.assert_allclose(
            list(session.take.path.at(0.5).values()), [hand, mouse], atol=1e-4
        )
        live.set_button("drop")
        session.toggle_playing()
        until(session, lambda: not session.stage.playback)
        send(message("/spatialkey/button/wand", 1))
        until(session, lambda: len(session.document.layout.space("speech").targets) == 10)
    live.disconnect()
    assert not list(tmp_path.rglob("*.csv"))


def test_a_port_in_use_is_said_and_the_mouse_still_works(session):
    with bound_socket() as taken:
        session.live.set_address(str(taken.getsockname()[1]))
        session.live.connect()
        with pytest.raises(SpatialkeyError, match="in use"):
            until(session, lambda: False)
    session.stage.hand().move(np.ones(3))
    until(session, lambda: np.allclose(session.stage.cursors["speech"], 1))


def test_from_connecting_to_panic_in_the_window(tmp_path):
    port = free_port()
    Document.open("face").save(tmp_path / "encore.json")
    with (
        virtual_display(screen=(1280, 720)) as display,
        Window(display, "face", tmp_path) as window,
        tracker(port, wand=(5, 5, 5)) as (places, send),
    ):
        window.press("Live")
        window.until("'Address' in studio.panel.form.named")
        window.type_into(window.place_of("Address"), str(port))
        assert window.ask("studio.window.size.height") < 700
        window.ask("session.live.add_layout('encore.json')")
        window.press("Connect")
        window.until("session.live.bound() == {'speech': 'wand'}")

        window.press("Touch corners")
        window.until("session.live.guides.guide")
        corners = np.array(window.ask("session.live.guides.guide.corners"))
        for done, corner in enumerate(corners):
            places["wand"] = corner[::-1] * 2 + 1  # Mirrored, larger and elsewhere.
            window.until(
                f"not session.live.guides.guide or len(session.live.guides.guide.touched) > {done}"
            )
        window.until(f"np.allclose(stage.cursors['speech'], {corners[-1].tolist()}, atol=1e-3)")
        assert "mirrored" in window.ask("session.live.calibration_note")

        with window.holding("c"):
            window.until("session.live.reports['speech'].state == 'clutched'")
        window.until("session.live.reports['speech'].state == 'tracking'")
        window.key("Escape")
        window.key("p")
        window.until("np.allclose(stage.cursors['speech'], document.space.home, atol=0.01)")
        send(message("/spatialkey/resume"))
        window.until("not session.live.panicked")
        window.key("r")
        window.key("Next")
        window.until("document.title == 'encore' and session.recording")
        assert window.ask("session.live.documents[0].project.take_names") == ["take 1"]
        places.clear()
        window.until("session.live.reports['speech'].state == 'lost'")
