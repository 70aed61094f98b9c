"""Starting the studio."""

import importlib
import signal
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from spatialkey.base.quiet import silenced
from spatialkey.render.system import load_open3d
from spatialkey.stage.document import Document

if TYPE_CHECKING:
    from spatialkey.studio.window import Studio

_SIZE = (1280, 760)
# Latin with accents, Greek, Cyrillic and punctuation: all that the toolkit's own font has.
_LETTERS = [
    *range(0x100, 0x250),
    *range(0x370, 0x530),
    *range(0x1E00, 0x1F00),
    *range(0x2010, 0x2030),
]


def open_window() -> tuple[Any, Any, int]:
    """The application, an empty window, and the large font."""
    gui = load_open3d(offscreen=False).visualization.gui
    application = gui.Application.instance
    with silenced():
        application.initialize()
        font = gui.FontDescription()
        font.add_typeface_for_code_points(
            f"{application.resource_path}/Roboto-Medium.ttf", _LETTERS
        )
        application.set_font(gui.Application.DEFAULT_FONT_ID, font)
        large_font = application.add_font(gui.FontDescription(point_size=26))
        window = application.create_window("spatialkey", *_SIZE)
    return application, window, large_font


def on_signals(stop: Callable[[], object]) -> None:
    """Call it when the program is interrupted, is told to end, or loses its terminal."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: stop())


def run_studio(document: Document, on_open: Callable[["Studio"], object] | None = None) -> None:
    """Show the window until it is closed."""
    application, window, large_font = open_window()
    from spatialkey.studio.window import Studio

    studio = Studio(window, document, large_font)

    def interrupted() -> None:
        studio.later(studio.files.rescue)
        studio.later(studio.files.cancel_export)
        studio.later(studio.leave)

    on_signals(interrupted)
    # Posing needs this in the middle of a drag, where its import would be a long stall.
    studio.later(threading.Thread(target=_warm_up, daemon=True).start)
    if on_open:
        on_open(studio)
    application.run()
    studio.session.live.disconnect()
    studio.session.dome.close()
    studio.session.close()


def _warm_up() -> None:
    importlib.import_module("scipy.optimize")
