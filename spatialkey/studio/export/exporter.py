"""The export that is running, and its progress bar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from open3d.visualization import gui

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.export.background import ExportJob
from spatialkey.export.pictures.options import is_numbered
from spatialkey.stage.take import Take
from spatialkey.studio.export.dialog import RATES, Choices, ExportDialog
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.command import Action
from spatialkey.studio.widgets.dialogs import Dialogs
from spatialkey.studio.widgets.form import PANEL, Form


class Exporter:
    """There is one `job` at a time. `rate` is the frame rate, by which the timeline counts too."""

    def __init__(self, dialogs: Dialogs, say: Callable[[str], object]) -> None:
        self._dialogs, self._say, self._choices = dialogs, say, Choices()
        self.job: ExportJob | None = None

    @property
    def rate(self) -> str:
        return self._choices["rate"]

    @rate.setter
    def rate(self, rate: str) -> None:
        self._choices["rate"] = rate
        self._choices.keep()

    def require_idle(self) -> None:
        if self.job:
            raise SpatialkeyError("an export is still running")

    def ask(
        self, session: Session, take: Take, stem: Path, chosen: Callable[[Path], object]
    ) -> None:
        """`chosen` is told the file, once it is being written."""
        self.require_idle()

        def start(job: ExportJob) -> None:
            self.start(job)
            chosen(job.path)

        ExportDialog(self._dialogs, session, take, stem, self._choices, start)

    def next_rate(self) -> None:
        self.rate = RATES[(RATES.index(self.rate) + 1) % len(RATES)]

    def start(self, job: ExportJob) -> None:
        self.job = job

    def tick(self) -> None:
        job, self.job = self.job, None  # If it has failed, it stays so.
        if job and (summary := job.poll()) is not None:
            self._say(f"Exported {job.path}: {summary}.")
        else:
            self.job = job

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()
            self.job = None
            self._say("The export was cancelled.")

    def unless_running(self, proceed: Action) -> None:
        def cancel() -> None:
            self.cancel()
            proceed()

        if self.job:
            answers = {"Wait": None, "Cancel the export": cancel}
            self._dialogs.ask(f"{_name(self.job)} is still being exported.", answers)
        else:
            proceed()

    def progress_bar(self, form: Form) -> Any:
        bar = gui.ProgressBar()
        title = form.text(
            lambda: one_line(f"{_name(self.job)}: {self.job.activity}") if self.job else ""
        )
        top = form.row(title, None, form.button("Cancel export", self.cancel))
        box = form.column(top, bar, margin=0.6)
        box.background_color = PANEL
        form.watch(lambda: self.job.fraction if self.job else 0.0, partial(setattr, bar, "value"))
        form.watch(lambda: self.job is not None, partial(setattr, box, "visible"))
        return box


def _name(job: ExportJob) -> str:
    return (job.path.parent if is_numbered(job.path) else job.path).name
