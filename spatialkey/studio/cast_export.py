"""Exporting what was recorded in the cast's window."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError
from spatialkey.motion.transition_reel import FPS
from spatialkey.render.cast_export import SUFFIXES, export_cast
from spatialkey.stage.cast_recording import CastRecording, RecordedCast
from spatialkey.stage.playback import Progress
from spatialkey.studio.cast_session import CastSession
from spatialkey.studio.dialogs import Dialogs
from spatialkey.studio.exporting import Export
from spatialkey.studio.file_chooser import choose_output
from spatialkey.studio.form import Action


class CastExport:
    def __init__(self, session: CastSession, dialogs: Dialogs, say: Callable[[str], None]) -> None:
        self._session, self._dialogs, self._say = session, dialogs, say
        self._job: tuple[Export, CastRecording] | None = None

    def ask(self) -> None:
        self._session.recording = False
        if (take := self._session.take) is None:
            raise SpatialkeyError("there is no take yet; press Record, perform, and press it again")
        if self._job:
            raise SpatialkeyError("an export is still running")

        def start(path: Path) -> None:
            self._job = Export(take, path, _write), take

        title = "Export as .glb, .bvh, .mp4 or .gif"
        choose_output(self._dialogs, title, Path.cwd() / "cast-take.glb", SUFFIXES, start)

    def tick(self) -> None:
        if running := self._job:
            (job, take), self._job = running, None  # If it has failed, it stays so.
            if summary := job.poll():
                take.exported = True
                self._say(f"Exported {summary}.")
            else:
                self._job = running
                self._say(f"Exporting {job.path.name}: {job.activity}, {job.fraction:.0%}")

    def unless_lost(self, proceed: Action) -> None:
        """Ask before a take is dropped that is in no file."""
        if (take := self._session.take) and not take.exported:
            answers = {
                "Cancel": None,
                "Drop it": partial(self._drop, proceed),
                "Export...": self.ask,
            }
            self._dialogs.ask("The take has not been exported.", answers)
        else:
            proceed()

    def cancel(self) -> None:
        if self._job:
            self._job[0].cancel()
            self._job = None

    def _drop(self, proceed: Action) -> None:
        self.cancel()
        self._session.take, self._session.recording = None, False
        proceed()


def _write(take: CastRecording, path: Path, progress: Progress) -> str:
    with closing(RecordedCast(take.roles, take.frames)) as cast:
        return export_cast(cast, path, FPS, None, progress)
