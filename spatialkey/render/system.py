"""What drawing needs from the machine, checked before Open3D can crash for the lack of it."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.quiet import silenced

_PACKAGES = "libgl1 libegl1 libgl1-mesa-dri libglx-mesa0 libegl-mesa0 libusb-1.0-0 libgomp1"
# These pull in scikit-learn, pandas and Dash, and take most of Open3D's start-up time.
_UNUSED_PARTS = ("open3d.ml", "open3d.visualization.draw_plotly")
_ADVICE = {
    "linux": f"on Debian or Ubuntu, install: {_PACKAGES}",
    "darwin": "install its library with: brew install libomp",
    "win32": "install Microsoft's Visual C++ Redistributable",
}


def display_problem() -> str | None:
    """Why no window can open, or None if one can."""
    if sys.platform != "linux":
        return None
    if not (name := os.environ.get("DISPLAY")):
        return "DISPLAY is not set"
    try:
        x11 = ctypes.CDLL("libX11.so.6")
    except OSError:
        return "libX11 is not installed"
    x11.XOpenDisplay.restype = ctypes.c_void_p
    if not (display := x11.XOpenDisplay(None)):
        return f"display {name} does not answer"
    x11.XCloseDisplay(ctypes.c_void_p(display))
    return None


def _display_lost(_: object) -> int:
    os.write(2, b"spatialkey: error: the display has gone\n")
    os._exit(1)


_ON_LOSS = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(_display_lost)


def end_if_display_is_lost() -> None:
    """X11's own way out waits for Open3D's threads for ever, and is deaf to signals."""
    if sys.platform == "linux":
        ctypes.CDLL("libX11.so.6").XSetIOErrorHandler(_ON_LOSS)


def draws_in_software() -> bool:
    """Whether the open window is drawn by Mesa's software renderer, whose threads bear its name."""
    for thread in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):
            if thread.read_text().startswith("llvmpipe"):
                return True
    return False


def renders_in_a_window() -> bool:
    """Open3D can draw without one on Linux alone."""
    return sys.platform != "linux" or os.environ.get("SPATIALKEY_RENDER") == "window"


def load_open3d(*, offscreen: bool) -> Any:
    """A process draws either in windows or off screen, never both."""
    if sys.platform == "linux":
        if offscreen:
            os.environ.setdefault("EGL_PLATFORM", "surfaceless")
        elif os.environ.get("XDG_SESSION_TYPE") == "wayland":
            os.environ["XDG_SESSION_TYPE"] = "x11"  # Open3D 0.19's windows need XWayland.
    try:
        with silenced(), _skipping(_UNUSED_PARTS):
            import open3d
    except (ImportError, OSError) as error:
        raise SpatialkeyError(f"cannot draw: {error}; {_ADVICE.get(sys.platform)}") from None
    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)
    return open3d


@contextmanager
def _skipping(modules: tuple[str, ...]) -> Iterator[None]:
    """Let imports of these modules do nothing for now. A later import loads them as usual."""
    skipped = [name for name in modules if name not in sys.modules]
    for name in skipped:
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(draw_plotly=None, draw_plotly_server=None)
    try:
        yield
    finally:
        for name in skipped:
            del sys.modules[name]
