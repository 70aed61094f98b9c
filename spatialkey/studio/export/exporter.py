"""Exporting: the dialog, the job, and its progress bar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from open3d.visualization import gui

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.document.memory import recall, remember
from spatialkey.export.background import ExportJob
from spatialkey.export.options import SUFFIXES, ExportOptions
from spatialkey.export.pictures.options import numbered_in
from spatialkey.studio.export.pictures import PICTURE_FORMATS, PictureRows
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.command import Action
from spatialkey.studio.widgets.dialogs import Dialogs
from spatialkey.studio.widgets.file_chooser import FileChooser, choose_output
from spatialkey.studio.widgets.form import MUTED, PANEL, Form

_FORMATS = {"GLB, for Blender": ".glb", "BVH motion": ".bvh", **PICTURE_FORMATS}
RATES = ("12", "24", "25", "30", "48", "50", "60", "120")


class Exporter:
    """There is one `job` at a time. `rate` is the frame rate, by which the timeline counts too."""

    def __init__(self, dialogs: Dialogs, say: Callable[[str], object]) -> None:
        self._dialogs, self._say, self._suffix = dialogs, say, ".glb"
        self.rate = rate if (rate := recall("export").get("rate")) in RATES else "30"
        self.job: ExportJob | None = None

    def require_idle(self) -> None:
        if self.job:
            raise SpatialkeyError("an export is still running")

    def ask(
        self,
        session: Session,
        title: str,
        stem: Path,
        begin: Callable[[Path, float, ExportOptions], ExportJob],
        csv: str,
    ) -> None:
        """`begin` is given the file and the frame rate. `csv` says what that format would hold."""
        self.require_idle()
        formats = _FORMATS | {f"CSV {csv}": ".csv"}
        pictures = PictureRows(session)

        def start(path: Path) -> None:
            if (suffix := path.suffix.lower()) not in SUFFIXES:
                path, suffix = numbered_in(path), ""
            chosen = ExportOptions(pictures=pictures.chosen(suffix))
            self.start(begin(path, float(self.rate), chosen))
            remember("export", {"rate": self.rate})

        first, options = (
            stem.with_name(stem.name + self._suffix),
            partial(self._options, formats, pictures),
        )
        choose_output(self._dialogs, title, first, tuple(formats.values()), start, options)

    def next_rate(self) -> None:
        self.rate = RATES[(RATES.index(self.rate) + 1) % len(RATES)]
        remember("export", {"rate": self.rate})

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
            self._dialogs.ask(f"{self.job.path.name} is still being exported.", answers)
        else:
            proceed()

    def progress_bar(self, form: Form) -> Any:
        bar = gui.ProgressBar()
        title = form.text(
            lambda: one_line(f"{self.job.path.name}: {self.job.activity}") if self.job else ""
        )
        top = form.row(title, None, form.button("Cancel export", self.cancel))
        box = form.column(top, bar, margin=0.6)
        box.background_color = PANEL
        form.watch(lambda: self.job.fraction if self.job else 0.0, partial(setattr, bar, "value"))
        form.watch(lambda: self.job is not None, partial(setattr, box, "visible"))
        return box

    def _options(
        self, formats: dict[str, str], pictures: PictureRows, form: Form, chooser: FileChooser
    ) -> list[tuple[str, Any]]:
        def set_format(title: str) -> None:
            self._suffix = formats[title]
            chooser.set_suffix(self._suffix)

        titles = {suffix: title for title, suffix in formats.items()}
        kinds = form.choice(
            "Format", lambda: list(formats), lambda: titles[self._suffix], set_format
        )
        rates = form.choice(
            "Frame rate",
            lambda: [f"{rate} fps" for rate in RATES],
            lambda: f"{self.rate} fps",
            lambda title: setattr(self, "rate", title.split()[0]),
            "Match the scene that it goes into. Blender's starts at 24.",
        )
        advice = form.text("Set this rate before importing, and pick the take's action.", MUTED)
        more = form.grid(*pictures.rows(form, lambda: self._suffix))
        form.shown_if(lambda: self._suffix in PICTURE_FORMATS.values(), more)
        return [("Format", form.column(kinds, more)), ("Frame rate", rates), ("In Blender", advice)]
