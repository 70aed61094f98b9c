"""Starting the cast's window."""

import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from spatialkey.base.errors import one_line
from spatialkey.base.names import unused_name
from spatialkey.formats.cast_file import Role
from spatialkey.formats.transition_file import save_repertoire
from spatialkey.stage.cast_remote import Remote
from spatialkey.studio.app import on_signals, open_window
from spatialkey.studio.cast_session import CastSession

if TYPE_CHECKING:
    from spatialkey.studio.cast_window import CastWindow


def run_cast(
    roles: Sequence[Role],
    listen: str | None = None,
    on_open: Callable[["CastWindow"], object] | None = None,
) -> None:
    """Show the window until it is closed."""
    with closing(CastSession(roles, None if listen is None else Remote(listen))) as session:
        application, window, _ = open_window(
            [
                *session.cast.members,
                *(n for e in session.editors.values() for n in e.repertoire.names),
            ]
        )
        from spatialkey.studio.cast_window import CastWindow

        shown = CastWindow(window, session)

        def interrupted() -> None:
            shown.later(lambda: _rescue(session))
            shown.later(shown.leave)

        on_signals(interrupted)
        if session.remote:
            print(f"ready: listening for OSC on {session.remote.address}", file=sys.stderr)
        if on_open:
            on_open(shown)
        application.run()


def _rescue(session: CastSession) -> None:
    """Unsaved edits go beside their file, which is left as it was."""
    for editor in session.unsaved:
        if path := editor.repertoire.path:
            taken = {file.stem for file in path.parent.iterdir()}
            copy = path.with_stem(unused_name(f"{path.stem}-unsaved", taken))
            save_repertoire(copy, editor.repertoire)
            print(one_line(f"spatialkey: unsaved changes are in {copy}"), file=sys.stderr)
