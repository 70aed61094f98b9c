"""The audience's window, on a display of its own."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import ImageGrab

from spatialkey.base.errors import SpatialkeyError
from spatialkey.studio.audience.settings import AudienceSettings
from tests.studio.driver import Window, virtual_display

KEY = (0, 177, 64)


def keyed(display, test):
    """Waits until the screen's pixels, true where they are the key colour, pass the test."""
    deadline = time.monotonic() + 90
    while not test(found := (np.array(ImageGrab.grab(xdisplay=display)) == KEY).all(axis=2)):
        assert time.monotonic() < deadline, found.mean()
        time.sleep(0.1)
    return found


def test_with_no_studio_it_fills_a_screen_with_the_character_on_the_key_colour(tmp_path):
    words = "live dancer --tracker osc --listen 127.0.0.1:0 --headless --background 00b140"
    command = [sys.executable, "-m", "spatialkey", *words.split(), "--audience"]
    with virtual_display((480, 270)) as display:
        env = os.environ | {"DISPLAY": display, "XDG_STATE_HOME": str(tmp_path)}
        refused = subprocess.run([*command, "2"], env=env, capture_output=True, text=True)
        assert refused.returncode == 2
        assert "no screen 2; from the left, there are: 1 (480x270)" in refused.stderr
        with subprocess.Popen([*command, "1"], env=env, stderr=subprocess.PIPE, text=True) as live:
            try:
                found = keyed(display, lambda found: 0.9 < found.mean() < 0.99)
            finally:
                live.send_signal(signal.SIGINT)
            assert "Traceback" not in live.communicate()[1]
        assert live.returncode == 0
        assert found[:, :180].all()  # No floor, shadow, target or panel.
        assert found[:, 300:].all()
        keyed(display, lambda found: not found.any())


@pytest.mark.thorough
def test_the_studio_cuts_to_a_camera_and_keeps_the_window_through_a_new_loop(tmp_path):
    with virtual_display() as display, Window(display, tmp_path, "dancer") as window:
        window.press("output page")
        window.type_into(window.place_of("Audience's background"), "#00b140")
        window.press("Show it")
        whole = keyed(display, lambda found: 0.8 < found.mean() < 0.9).mean()
        address = window.ask("session.show.audience.address")
        window.ask("session.show.set_address('1234')")  # Which ends the loop, and opens no port.
        window.ask("setattr(session.show, 'camera', 'face')")
        keyed(display, lambda found: 0.5 < found.mean() < whole - 0.08)
        assert window.ask("session.show.audience.address") == address
        window.xdo("search", "--name", "spatialkey audience", "windowfocus", "--sync")
        window.xdo("key", "Escape")
        window.until("not session.show.audience.shown and not session.show.link")
        assert "unexpectedly" not in window.ask("message")


def test_settings_are_stored_and_read_as_typed():
    for settings in (AudienceSettings(), AudienceSettings(2, KEY)):
        assert AudienceSettings.from_json(settings.to_json()) == settings
    typed = AudienceSettings.from_json({"Screen": "2", "background": "Green"})
    assert typed == AudienceSettings(2, (0, 255, 0))
    for wrong, cause in (({"screen": 0}, "from 1"), ({"background": "none"}, "no alpha")):
        with pytest.raises(SpatialkeyError, match=cause):
            AudienceSettings.from_json(wrong)
