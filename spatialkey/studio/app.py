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
from spatialkey.base.stopping import ENDINGS
from spatialkey.document.document import Document
from spatialkey.document.memory import recent_files
from spatialkey.render.system import display_problem, end_if_display_is_lost, load_open3d
from spatialkey.studio.widgets.desktop import fonts_for, window_size

if TYPE_CHECKING:
    from spatialkey.studio.window import Studio

_AFTER_THE_FIRST_PICTURE = 1.0  # Seconds.
_OTHER_LETTERS = {*range(0x100, 0x250), *range(0x370, 0x400)}  # More Latin, and Greek.


def require_display(otherwise: str) -> None:
    if problem := display_problem():
        raise SpatialkeyError(f"the window needs a display, and {problem}; {otherwise}")


def _open_window(names: Iterable[str]) -> tuple[Any, Any, int]:
    """The application, an empty window, and the large font.

    Letters cannot be added later, so it is given the scripts of `names` and of the files nearby.
    """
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
        # macOS counts in points. Elsewhere the toolkit enlarges its letters, but not its window.
        if (density := window.theme.font_size / 16 / window.scaling) > 1:
            window.size = gui.Size(*window_size(density))
    end_if_display_is_lost()
    return application, window, large_font


def run_studio(document: Document, on_open: Callable[["Studio"], object] | None = None) -> None:
    """Show the window until it is closed."""
    application, window, large_font = _open_window(_names(document))
    from spatialkey.studio.window import Studio

    studio = Studio(window, document, large_font)

    def interrupted(*_: object) -> None:
        studio.later(studio.files.rescue)
        studio.later(studio.leave)

    for number in ENDINGS:
        signal.signal(number, interrupted)
    # Posing needs this in the middle of a drag, where its import would be a long stall.
    warm_up = threading.Timer(_AFTER_THE_FIRST_PICTURE, importlib.import_module, ["scipy.optimize"])
    warm_up.daemon = True
    studio.later(warm_up.start)
    if on_open:
        on_open(studio)
    else:
        studio.session.begin()
    application.run()
    studio.session.show.close()
    studio.session.close()


def _names(document: Document) -> Iterator[str]:
    yield from (str(document.path), *map(str, recent_files()), *document.project.take_names)
    for actor in document.project.actors:
        character, scene = actor.character, actor.scene
        yield from (actor.name, str(character.file), *character.joint_names, *character.morph_names)
        yield from (clip.name for clip in character.clips)
        yield from actor.repertoire.names if actor.repertoire else ()
        yield from (scene.about, *(binding.says for binding in scene.bindings)) if scene else ()
        for space in actor.spaces:
            yield from (space.name, *space.names, *(target.group or "" for target in space.targets))
