"""The window as it is on a laptop: a dense screen, a trackpad, and a Mac's keys."""

import ctypes

import numpy as np
import pytest

from tests.studio.driver import Window, virtual_display


def set_density(display, dots_an_inch):
    """As a desktop does, in the resources of the root window."""
    x11, text = ctypes.CDLL("libX11.so.6"), f"Xft.dpi: {dots_an_inch}\n".encode()
    x11.XOpenDisplay.restype, x11.XDefaultRootWindow.restype = ctypes.c_void_p, ctypes.c_ulong
    opened = ctypes.c_void_p(x11.XOpenDisplay(display.encode()))
    root, resources, string = ctypes.c_ulong(x11.XDefaultRootWindow(opened)), 23, 31
    x11.XChangeProperty(opened, root, resources, string, 8, 0, text, len(text))
    x11.XCloseDisplay(opened)


def play_on_a_laptop(window):
    assert window.ask("studio.viewport.scale") == 2
    assert window.ask("abs(2 * view.width - picture.width) <= 1")
    name = window.ask("document.space.names[2]")
    window.click(window.target(name))
    wanted = f"document.space.target({name!r}).position"
    window.until(f"np.allclose(pixel(deck.cursor), pixel({wanted}), atol=3)")

    # The toolkit's META, which is Super here, is a Mac's Option key.
    window.ask("setattr(__import__('sys'), 'platform', 'darwin')")
    assert window.ask("studio.menus.titled('Save').shortcut") == "Cmd+S"
    yaw, centre = window.ask("view.yaw, view.centre")
    with window.holding("super"):
        window.drag(window.at(0.5, 0.5), window.at(0.55, 0.5))
        window.until(f"abs(view.yaw - {yaw}) > 0.1")
        assert window.ask("view.centre") == pytest.approx(centre)
        with window.holding("shift"):
            window.drag(window.at(0.5, 0.5), window.at(0.55, 0.5))
    assert np.abs(np.subtract(window.ask("view.centre"), centre)).max() > 0.05
    window.key("super+o")
    window.until("studio.dialogs.form")


@pytest.mark.thorough
def test_a_dense_screen_shows_all_twice_as_large_and_needs_no_middle_button(tmp_path):
    with virtual_display((1920, 1200)) as display:
        set_density(display, 192)
        with Window(display, tmp_path, "dancer") as window:
            assert window.ask("studio.window.size.width") == 1920
            play_on_a_laptop(window)
