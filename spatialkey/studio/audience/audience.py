"""The audience's window, as the studio and the command line hold it. This knows no Open3D."""

import multiprocessing
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from spatialkey.base.errors import SpatialkeyError
from spatialkey.document.document import Document
from spatialkey.render.system import display_problem
from spatialkey.studio.audience.process import serve
from spatialkey.studio.audience.settings import AudienceSettings
from spatialkey.studio.widgets.screens import screen_numbered

_LAST_WORDS = 3.0  # Seconds that a window has to close by itself.


class Audience:
    """It outlasts the live loop, so that a recorder never loses the window.

    Args:
        documents: the show's, whose saved cameras it may look through.

    Attributes:
        shown: whether it is wanted. Closing its window clears this.
        address: where the live loop is to send frames, once the window is open.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self.settings, self.shown = AudienceSettings(), False
        self.address: str | None = None
        self._running: tuple[BaseProcess, Connection] | None = None
        self._screen: int | None = None
        self._told: object = None

    def open(self, settings: AudienceSettings) -> None:
        check_screen(settings.screen)
        self.settings, self.shown = settings, True

    def toggle(self) -> None:
        self.close() if self.shown else self.open(self.settings)

    def tick(self, document: Document) -> None:
        """Open or close the window, as it is wanted. `document` is the one that is performed."""
        if not self.shown or self._screen != self.settings.screen:
            self._hang_up()
        try:
            if self.shown:
                self._talk(self._running[1] if self._running else self._start(), document)
        except SpatialkeyError:
            self.close()
            raise

    def close(self) -> None:
        self.shown = False
        self._hang_up()

    def _start(self) -> Connection:
        self._screen, self._told = self.settings.screen, None
        area = screen_numbered(self._screen) if self._screen else None
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=serve, args=(theirs, area), daemon=True)
        process.start()
        theirs.close()
        self._running = process, ours
        return ours

    def _talk(self, pipe: Connection, document: Document) -> None:
        try:
            reply = pipe.recv() if pipe.poll() else self.address or ""
        except (EOFError, OSError):
            raise SpatialkeyError("the audience's window stopped unexpectedly") from None
        if isinstance(reply, SpatialkeyError):
            raise reply
        if reply is None:
            self.close()
        elif reply:
            # Of cameras with one name, the last counts.
            cameras = [c for each in (*self._documents, document) for c in each.project.cameras]
            self.address, news = reply, (self.settings.key, cameras)
            if news != self._told:
                self._told = news
                with suppress(OSError):
                    pipe.send(news)

    def _hang_up(self) -> None:
        """It does not wait, but the program will not end before the window has."""
        if self._running:
            (process, pipe), self._running, self.address = self._running, None, None
            pipe.close()
            threading.Thread(target=_end, args=(process,)).start()


def check_screen(number: int | None) -> None:
    if problem := display_problem():
        raise SpatialkeyError(f"the audience's window needs a display, and {problem}")
    if number:
        screen_numbered(number)


def _end(process: BaseProcess) -> None:
    process.join(_LAST_WORDS)
    process.kill()
    process.join()
