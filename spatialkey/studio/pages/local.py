"""The Tracker page's part for a webcam or a microphone: what it sees or hears, and its set-up."""

import io
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import open3d
from open3d.visualization import gui
from PIL import Image, ImageOps

from spatialkey.base.files.reading import read_bytes
from spatialkey.base.files.writing import write_atomically
from spatialkey.studio.files import Files
from spatialkey.studio.show.show import Show
from spatialkey.studio.widgets import theme
from spatialkey.studio.widgets.form import MUTED, Form
from spatialkey.tracking.local import models
from spatialkey.tracking.local.lesson import LESSON
from spatialkey.tracking.local.source import Inbox

_ASKING, _STALE = 1.0, 1.5  # Seconds between requests to watch, and without an answer.
_PICTURE = (14, 10.5)  # Ems.
_LARGEST_MODEL = 100 << 20
_VOICES = {
    "new": "It follows any voice. It does better once it has learnt yours.",
    "lesson": "Listening to the lesson.",
    "learning": "Learning your voice...",
    "learnt": "It has learnt your voice.",
}


class _Watcher:
    """The latest that a device has shown. It asks only while it is itself being read."""

    def __init__(self, show: Show, kind: str) -> None:
        self._show, self._kind, self._inbox = show, kind, Inbox()
        self._latest, self._heard_at, self._asked_at = b"", 0.0, 0.0

    def latest(self) -> bytes:
        now = time.perf_counter()
        if self._show.connected and now - self._asked_at > _ASKING:
            self._asked_at = now
            self._show.tell(self._kind, "watch", self._inbox.ticket)
        if shown := self._inbox.read():
            self._latest, self._heard_at = shown[-1], now
        return self._latest if now - self._heard_at < _STALE else b""

    def __del__(self) -> None:
        self._inbox.close()


def local_section(form: Form, show: Show, files: Files) -> Any:
    parts = {"webcam": _webcam, "microphone": _microphone}

    def part(kind: str) -> Any:
        def chosen() -> bool:
            return show.profile.protocol == kind

        watcher = _Watcher(show, kind)
        content = parts[kind](form, show, files, lambda: watcher.latest() if chosen() else b"")
        return form.shown_if(chosen, content)

    return form.column(*map(part, parts))


def _webcam(form: Form, show: Show, files: Files, latest: Callable[[], bytes]) -> Any:
    picture, size = gui.ImageWidget(), (round(_PICTURE[0] * form.em), round(_PICTURE[1] * form.em))

    def paint(jpeg: bytes) -> None:
        shown = Image.new("RGB", size, theme.WELL)
        with suppress(OSError):
            shown = ImageOps.pad(Image.open(io.BytesIO(jpeg)), size, color=theme.WELL)
        picture.update_image(open3d.geometry.Image(np.array(shown)))

    def model(part: str) -> tuple[Any, Any]:
        def keep(file: Path) -> None:
            models.models_folder().mkdir(parents=True, exist_ok=True)
            write_atomically(models.kept_as(part), read_bytes(file, _LARGEST_MODEL))
            show.say(f"Kept the model of the {part}. Connect to use it.")

        def ask() -> None:
            choose = partial(
                files.choose_input, f"Choose the model of the {part}", (".task",), keep
            )
            question = (
                f"Nothing is downloaded for you. Get this file in a browser, and then choose it:"
                f" {models.address_of(part)}"
            )
            copy = partial(_copy, show, models.address_of(part))
            files.dialogs.ask(
                question, {"Cancel": None, "Print the address": copy, "Choose...": choose}
            )

        def turn(on: bool) -> None:
            show.local_settings.setdefault("webcam", {})[part] = on

        def on() -> bool:
            return bool(show.local_settings.get("webcam", {}).get(part, True))

        check = form.check(part.title(), on, turn, "It counts from the next connection")
        get = form.left(form.button(f"Get the {part} model...", ask))
        return check, form.shown_if(lambda: not models.model_file(part), get)

    form.watch(latest, paint)
    tip = "Take the way that you are looking now as straight ahead"
    ahead = form.button("Face ahead", partial(show.tell, "webcam", "ahead"), tip, enabled=latest)
    checks, gets = zip(*map(model, models.PARTS), strict=True)
    return form.column(form.shown_if(latest, form.left(picture)), form.left(*checks, ahead), *gets)


def _copy(show: Show, address: str) -> None:
    """The toolkit has no clipboard, and a terminal does."""
    print(address, flush=True)
    show.say("The address is in the terminal, where it can be copied.")


def _microphone(form: Form, show: Show, files: Files, latest: Callable[[], bytes]) -> Any:
    def heard() -> list[str]:
        """Its state, its viseme and its loudness."""
        return latest().decode().split() or ["", "", "0"]

    def lesson() -> None:
        page, tell = files.dialogs.new_form(), partial(show.tell, "microphone")
        content = page.section("Read this aloud, as you will perform", page.text(LESSON + "\n "))
        files.dialogs.show(
            page, content, {"Cancel": partial(tell, "cancel"), "Done": partial(tell, "learn")}, 32
        )
        tell("listen")

    level = gui.ProgressBar()
    form.watch(lambda: float(heard()[2]), partial(setattr, level, "value"))
    forget = partial(show.tell, "microphone", "forget")
    return form.shown_if(
        latest,
        form.column(
            form.row(form.cell(form.text(lambda: heard()[1]), level=0), level),
            form.text(lambda: _VOICES.get(heard()[0], ""), MUTED),
            form.left(
                form.button(
                    "Learn my voice...", lesson, "Read for half a minute. No sound is kept."
                ),
                form.button("Forget it", forget, enabled=lambda: heard()[0] == "learnt"),
            ),
        ),
    )
