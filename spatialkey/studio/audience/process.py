"""The process of the audience's window. It asks the live loop for each frame that it draws."""

import os
import threading
import time
import warnings
from collections import deque
from contextlib import suppress
from multiprocessing import AuthenticationError, current_process
from multiprocessing.connection import Connection, Listener
from typing import Any

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.quiet import silenced
from spatialkey.base.stopping import leave_endings_to_the_parent
from spatialkey.live.wire import Message, Wire
from spatialkey.render.system import end_if_display_is_lost, load_open3d
from spatialkey.studio.audience.x11 import fill_its_screen, give_focus, keyboard_focus
from spatialkey.studio.widgets.screens import ScreenArea, screens

TITLE = "spatialkey audience"
_SIZE = (1280, 720)
_NICENESS = 5  # On a busy computer, the live loop and the performer's window come first.
_RATE, _SOFTWARE_RATE = 60, 30
_PATIENCE = 0.02  # Seconds for the loop to answer: two steps.


class _Source:
    """The newest of the loops that have called. A show starts another when its set-up changes."""

    def __init__(self, listener: Listener) -> None:
        self._callers = deque[Connection]()
        self._wire: Wire | None = None
        self._asked = False
        threading.Thread(target=self._accept, args=(listener,), daemon=True).start()

    def next(self) -> Message | None:
        """A frame, a camera's name and at first the show's stages, if they come at once."""
        if self._callers:
            self._wire, self._asked = Wire(self._callers.popleft(), lends=False), False
        if wire := self._wire:
            try:
                if not self._asked:
                    wire.pipe.send_bytes(b"?")
                self._asked = not wire.pipe.poll(_PATIENCE)
                return None if self._asked else wire.receive()
            except (EOFError, OSError):
                self._wire = None
        return None

    def _accept(self, listener: Listener) -> None:
        with suppress(OSError):
            while True:
                with suppress(AuthenticationError, EOFError, ConnectionError):
                    self._callers.append(listener.accept())


class _AudienceWindow:
    def __init__(
        self, gui: Any, owner: Connection, source: _Source, area: ScreenArea | None
    ) -> None:
        from spatialkey.studio.audience.picture import AudiencePicture

        self._owner, self._source, self._application = owner, source, gui.Application.instance
        unique = f"{TITLE} {os.getpid()}"
        focus = keyboard_focus() if area and screens()[1:] else None
        with silenced():
            self._application.initialize()
            place = (*area[2:], *area[:2]) if area else _SIZE
            window = self._window = self._application.create_window(unique, *place)
        end_if_display_is_lost()
        if area:
            window.os_frame = gui.Rect(*area)
            fill_its_screen(unique)
        if focus:  # The performer's keys go on working, if their window is not covered.
            give_focus(focus)
        window.title = TITLE
        self._picture = AudiencePicture(window)
        self._due = 0.0
        self._shown: Message | None = None
        self._leaving = False
        window.add_child(self._picture.widget)
        window.set_on_tick_event(self._tick)

    def _tick(self) -> bool:
        """Says whether the window should be redrawn. With no loop, the last frame stays."""
        if self._leaving or (now := time.perf_counter()) < self._due:
            return False
        rate = _SOFTWARE_RATE if self._picture.in_software else _RATE
        self._due = max(self._due + 1 / rate, now)
        try:
            if self._owner.poll():
                key, self._picture.cameras = self._owner.recv()
                self._picture.set_key(key)
                return True
        except (EOFError, OSError):
            self._leaving = True
            self._application.post_to_main_thread(self._window, self._window.close)
            return False
        if message := self._source.next():
            frame, camera, stages = message
            self._shown = frame, camera
            if stages:
                self._picture.prepare(stages)
        return self._picture.show(*self._shown) if self._shown else False


def serve(owner: Connection, area: ScreenArea | None) -> None:
    """Until the window is closed, or its owner hangs up. Ctrl-C is the owner's to handle."""
    leave_endings_to_the_parent()
    warnings.simplefilter("ignore")
    with suppress(AttributeError, OSError):
        os.nice(_NICENESS)
    try:
        gui = load_open3d(offscreen=False).visualization.gui
    except SpatialkeyError as error:
        owner.send(error)
        return
    with Listener(authkey=current_process().authkey) as listener:
        window = _AudienceWindow(gui, owner, _Source(listener), area)
        with suppress(OSError):
            owner.send(listener.address)
        gui.Application.instance.run()
        del window
    with suppress(OSError):
        owner.send(None)
