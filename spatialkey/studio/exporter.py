"""Exporting from any window: the dialog, the job, and its progress bar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from open3d.visualization import gui

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.stage.memory import recall, remember
from spatialkey.studio.dialogs import Dialogs
from spatialkey.studio.exporting import Export
from spatialkey.studio.file_chooser import FileChooser, choose_output
from spatialkey.studio.form import MUTED, PANEL, Action, Form

_FORMATS = {"GLB, for Blender": ".glb", "BVH motion": ".bvh", "MP4 video": ".mp4", "GIF": ".gif"}
_RATES = ("12", "24", "25", "30", "48", "50", "60", "120")


class Exporter:
    """There is one `job` at a time."""

    def __init__(self, dialogs: Dialogs, say: Callable[[str], object]) -> None:
        self._dialogs, self._say, self._suffix = dialogs, say, ".glb"
        self._rate = rate if (rate := recall("export").get("rate")) in _RATES else "30"
        self.job: Export | None = None
        self._done: Action | None = None

    def require_idle(self) -> None:
        if self.job:
            raise SpatialkeyError("an export is still running")

    def ask(
        self,
        title: str,
        stem: Path,
        begin: Callable[[Path, float], Export],
        csv: str | None = None,
        done: Action | None = None,
    ) -> None:
        """`begin` is given the file and the frame rate. `csv` says what that format would hold."""
        self.require_idle()
        formats = _FORMATS | ({f"CSV {csv}": ".csv"} if csv else {})

        def start(path: Path) -> None:
            self.start(begin(path, float(self._rate)), done)
            remember("export", {"rate": self._rate})

        first, options = stem.with_name(stem.name + self._suffix), partial(self._options, formats)
        choose_output(self._dialogs, title, first, tuple(formats.values()), start, options)

    def start(self, job: Export, done: Action | None = None) -> None:
        self.job, self._done = job, done

    def tick(self) -> None:
        job, self.job = self.job, None  # If it has failed, it stays so.
        if job and (summary := job.poll()) is not None:
            self._say(f"Exported {job.path}: {summary}.")
            if self._done:
                self._done()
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

    def unless_lost(self, precious: object, export: Action, proceed: Action) -> None:
        """Ask before dropping a take that is in no file, if it is `precious`."""
        answers = {"Cancel": None, "Drop it": proceed, "Export...": export}
        ask = partial(self._dialogs.ask, "The take has not been exported.", answers)
        self.unless_running(ask if precious else proceed)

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
        self, formats: dict[str, str], form: Form, chooser: FileChooser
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
            lambda: [f"{rate} fps" for rate in _RATES],
            lambda: f"{self._rate} fps",
            lambda title: setattr(self, "_rate", title.split()[0]),
            "Match the scene that it goes into. Blender's starts at 24.",
        )
        advice = form.text("Set this rate before importing, and pick the take's action.", MUTED)
        return [("Format", kinds), ("Frame rate", rates), ("In Blender", advice)]
