"""The volumetric display in a real window."""

import time

import numpy as np
import pytest

import spatialkey as sk
from tests.volumetric.receiver import Receiver, until


def full_yellow(window):
    """How many pixels have the yellow that 3-bit colour makes of the dancer's top."""
    red, green, blue = np.asarray(window.picture().convert("RGB"), int)[60:520, :900].T
    return ((green > 180) & (np.abs(red - green) < 12) & (blue < 70)).sum()


@pytest.mark.thorough
def test_the_dome_is_shown_sent_and_exported(studio, tmp_path):
    with studio("dancer") as window, Receiver().listen() as receiver:
        assert full_yellow(window) < 100
        window.press("In a volumetric display")
        until(lambda: full_yellow(window) > 1000)

        window.key("r")
        time.sleep(0.2)
        window.key("r")
        window.press("output page")
        window.ask("setattr(show.dome, 'format', 'Packed file')")
        window.press("Export slices...")
        window.press("Export")
        window.ask("show.dome.choose_display('multivox')")
        window.type_into(window.place_of("Send volumes"), f"127.0.0.1:{receiver.port}")
        assert len(receiver.points()) > 500

        window.key("v")
        until(lambda: full_yellow(window) < 100)
        window.until("studio.exporter.job is None")
        (file,) = tmp_path.glob("*.skv")
        with sk.load_volumes(file) as volumes:
            seconds = window.ask("document.take.duration")
            assert len(volumes) == np.ceil(24 * seconds - 1e-3) + 1
            assert volumes.manifest["slices"] == 198
