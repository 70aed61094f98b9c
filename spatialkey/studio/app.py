"""Starting the studio."""

import importlib
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.quiet import silenced
from spatialkey.render.system import display_problem, end_if_display_is_lost, load_open3d
from spatialkey.stage.document import Document
from spatialkey.stage.memory import recent_files
from spatialkey.studio.desktop import fonts_for, window_size

if TYPE_CHECKING:
    from spatialkey.studio.window import Studio

_OTHER_LETTERS = {*range(0x100, 0x250), *range(0x370, 0x400)}  # More Latin, and Greek.


def open_window(names: Iterable[str] = ()) -> tuple[Any, Any, int]:
    """The application, an empty window, and the large font.

    Letters cannot be added later, so it is given the scripts of `names` and of the files nearby.
    """
    if problem := display_problem():
        raise SpatialkeyError(f"a window needs a display, and {problem}; -o OUT needs none")
    names = list(names)
    with suppress(OSError):
        names += [str(Path.cwd()), *(file.name for file in islice(Path().iterdir(), 2000))]
    gui = load_open3d(offscreen=False).visualization.gui
    application = gui.Application.instance
    with silenced():
        application.initialize()
        font = gui.FontDescription()
        own = dict.fromkeys(("ru", "vi"), f"{application.resource_path}/Roboto-Medium.ttf")
        for language, file in (own | fonts_for(names)).items():
            font.add_typeface_for_language(file, language)
        # The toolkit loads single letters unreliably, so these are asked for only when in use.
        if _OTHER_LETTERS & {ord(letter) for name in names for letter in name}:
            font.add_typeface_for_code_points(own["ru"], sorted(_OTHER_LETTERS))
        application.set_font(gui.Application.DEFAULT_FONT_ID, font)
        large_font = application.add_font(gui.FontDescription(point_size=26))
        window = application.create_window("spatialkey", *window_size())
    end_if_display_is_lost()
    return application, window, large_font


def on_signals(stop: Callable[[], object]) -> None:
    """Call it when the program is interrupted, is told to end, or loses its terminal."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: stop())


def run_studio(document: Document, on_open: Callable[["Studio"], object] | None = None) -> None:
    """Show the window until it is closed."""
    application, window, large_font = open_window(_names(document))
    from spatialkey.studio.window import Studio

    studio = Studio(window, document, large_font)

    def interrupted() -> None:
        studio.later(studio.files.rescue)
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


def _names(document: Document) -> Iterator[str]:
    character, project = document.character, document.project
    yield from (str(character.file), str(document.path), *map(str, recent_files()))
    yield from (*character.joint_names, *character.morph_names, *project.take_names)
    yield from (clip.name for clip in character.clips)
    for space in document.layout.spaces:
        yield from (space.name, *space.names, *(target.group or "" for target in space.targets))


def _warm_up() -> None:
    importlib.import_module("scipy.optimize")
