"""Starting a scene's window."""

import sys
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from spatialkey.scene.description import Scene
from spatialkey.stage.scene_file import SceneFile
from spatialkey.studio.app import on_signals, open_window
from spatialkey.studio.play_session import PlaySession, Script
from spatialkey.tracking.inbox import Inbox

if TYPE_CHECKING:
    from spatialkey.studio.play_window import PlayWindow


def run_scene(
    file: SceneFile,
    scene: Scene,
    script: Script | None = None,
    listen: str | None = None,
    steps: int | None = None,
    on_open: Callable[["PlayWindow"], object] | None = None,
) -> None:
    """Show the window until it is closed, or has played so many `steps`."""
    with closing(PlaySession(file, scene, None if listen is None else Inbox(listen))) as session:
        application, window, _ = open_window(
            [scene.title, scene.about, *(b.says for b in scene.bindings)]
        )
        from spatialkey.studio.play_window import PlayWindow

        shown = PlayWindow(window, session)
        if script or steps:
            session.perform(script or ({}, steps or 0))
        if steps:
            session.limit = steps, lambda: shown.later(shown.leave)
        on_signals(lambda: shown.later(shown.leave))
        if session.inbox:
            print(f"ready: listening for OSC on {session.inbox.address}", file=sys.stderr)
        if on_open:
            on_open(shown)
        application.run()
