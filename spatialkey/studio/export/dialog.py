"""The export dialog: a file, its format, and the choices that the format has."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from spatialkey.document.memory import recall, remember
from spatialkey.export.background import ExportJob, writer_for
from spatialkey.export.options import KEYS, SEVERAL_CLIPS, SUFFIXES, TRAVELS, ExportOptions
from spatialkey.export.pictures.options import numbered_in
from spatialkey.stage.take import Take
from spatialkey.studio.export.pictures import PICTURE_FORMATS, PictureRows
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.dialogs import Dialogs
from spatialkey.studio.widgets.file_chooser import FileChooser, choose_output
from spatialkey.studio.widgets.form import MUTED, Form
from spatialkey.studio.widgets.lettering import shortened

RATES = ("12", "24", "25", "30", "48", "50", "60", "120")
_FORMATS = {"GLB (glTF)": ".glb", "VRM Animation": ".vrma", "BVH motion": ".bvh"}
_FORMATS |= PICTURE_FORMATS
# For each topic, its values by title. The first is the default.
_TITLES = {
    "keys": {"Every frame": "all", "Few, for Blender": "blender", "Few, with tangents": "editable"},
    "travel": {"In the hips": "hips", "On a root track": "root", "In place": "none"},
    "takes": {"This take": "this", "All, in one file": "together", "All, a file each": "each"},
}
# The formats that have each value, where not all do.
_ABLE: dict[str, Collection[str]] = {
    **{value: able for value, able in (KEYS | TRAVELS).items() if able != SUFFIXES},
    "together": SEVERAL_CLIPS,
}
_TIPS = {
    "rate": "Match the scene that it goes into. Blender's starts at 24.",
    "keys": "Few keys are easier to edit, and stay within 1 cm.",
    "travel": "A game engine moves the character by its root track.",
    "takes": "In one file, each take is a clip of that name.",
}
_RATE = "Set this rate before importing, and pick the take's action."
_NO_TANGENTS = "These keys go wrong there, since it drops their tangents."
_FILES_LISTED = 7  # So that all of the rows fit on a small screen.


class Choices(dict[str, str]):
    """By topic, as they were last left."""

    def __init__(self) -> None:
        valid = {topic: [*titles.values()] for topic, titles in _TITLES.items()}
        valid |= {"suffix": [*_FORMATS.values(), ".csv"], "rate": ["30", *RATES]}
        kept = recall("export")
        super().__init__({t: kept[t] if kept.get(t) in v else v[0] for t, v in valid.items()})

    def keep(self) -> None:
        remember("export", recall("export") | self)


class ExportDialog:
    """It opens as it is made. `start` is given the job."""

    def __init__(
        self,
        dialogs: Dialogs,
        session: Session,
        take: Take,
        stem: Path,
        choices: Choices,
        start: Callable[[ExportJob], object],
    ) -> None:
        self._dialogs, self._project, self._take = dialogs, session.document.project, take
        self._choices, self._start, self._pictures = choices, start, PictureRows(session)
        csv = "inputs" if any(actor.scene for actor in take.actors) else "cursor path"
        self._formats, self._name = _FORMATS | {f"CSV {csv}": ".csv"}, stem.name
        self._open(stem)

    def _open(self, stem: Path) -> None:
        """Again for each format, since the toolkit lays a dialog out only once."""
        title, first = f"Export {shortened(self._take.name)}", Path(f"{stem}{self._suffix()}")
        suffixes = tuple(filter(None, self._formats.values()))  # A bare name gets the format's.
        choose_output(self._dialogs, title, first, suffixes, self._begin, self._rows)

    def _suffix(self) -> str:
        return self._choices["suffix"]

    def _offered(self, topic: str) -> dict[str, str]:
        titles, suffix = _TITLES[topic], self._suffix()
        offered = {t: value for t, value in titles.items() if suffix in _ABLE.get(value, [suffix])}
        alone = topic == "takes" and len(self._project.takes) < 2
        return dict([*offered.items()][: 1 if alone else None])

    def _chosen(self, topic: str) -> str:
        """The default, if the format does not have what was chosen for another."""
        offered = [*self._offered(topic).values()]
        return self._choices[topic] if self._choices[topic] in offered else offered[0]

    def _begin(self, path: Path) -> None:
        if path.suffix.lower() in SUFFIXES:  # A name that is typed says what the format is.
            self._choices["suffix"] = path.suffix.lower()
        else:
            path = numbered_in(path)
        pictures, which = self._pictures.chosen(self._suffix()), self._chosen("takes")
        options = ExportOptions(pictures, self._chosen("keys"), travel=self._chosen("travel"))
        takes = [*map(self._project.as_shown, self._project.takes)]
        write = writer_for(
            [self._take] if which == "this" else takes,
            path,
            float(self._choices["rate"]),
            options,
            together=which == "together",
        )
        self._start(ExportJob(self._take, path, write))
        self._choices.keep()

    def _rows(self, form: Form, chooser: FileChooser) -> list[tuple[str, Any]]:
        suffix, choices = self._suffix(), self._choices
        form.named["Files"].set_max_visible_items(_FILES_LISTED)
        chooser.set_suffix(suffix)

        def row(name: str, topic: str, offered: Mapping[str, str]) -> tuple[str, Any]:
            def title() -> str | None:
                return next((t for t, value in offered.items() if value == choices[topic]), None)

            def choose(title: str) -> None:
                choices[topic] = offered[title]
                if self._suffix() != suffix:
                    typed = form.named["File name"].text_value.strip().removesuffix(suffix)
                    self._open(chooser.folder / (typed or self._name))

            return name, form.choice(name, lambda: [*offered], title, choose, _TIPS.get(topic, ""))

        rows = [row("Format", "suffix", self._formats)]
        if suffix != ".csv":
            rows.append(row("Frame rate", "rate", {f"{rate} fps": rate for rate in RATES}))
        for topic in _TITLES:
            if len(offered := self._offered(topic)) > 1:
                rows.append(row(topic.capitalize(), topic, offered))
        if suffix in PICTURE_FORMATS.values():
            rows += self._pictures.rows(form, self._suffix)
        elif suffix in (".glb", ".bvh"):
            advice = form.text(
                lambda: _NO_TANGENTS if self._chosen("keys") == "editable" else _RATE, MUTED
            )
            rows.append(("In Blender", advice))
        return rows
