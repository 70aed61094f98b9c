"""The studio's volumetric display: its preview, its stream and its exports. It knows no Open3D."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from spatialkey.base.arrays import Floats
from spatialkey.base.bundled import bundled
from spatialkey.base.progress import Progress
from spatialkey.document.document import Document
from spatialkey.export.background import ExportJob
from spatialkey.export.volumes.slicing import sliced, take_moments
from spatialkey.export.volumes.writing import check_output, export_slices
from spatialkey.live.volumes import Feed
from spatialkey.render.dome.glass import outline_points
from spatialkey.stage.cameras import ShotSize
from spatialkey.stage.frame import Frame
from spatialkey.stage.take import Take
from spatialkey.tracking.network import Address, parse_address
from spatialkey.volumetric.display import Display, Voxels
from spatialkey.volumetric.fit import Fit
from spatialkey.volumetric.profile import load_display
from spatialkey.volumetric.slicer import Slicer, check_style, usual_style
from spatialkey.volumetric.staging import following, live_fit, stage_character, stage_moment
from spatialkey.volumetric.stream.connection import PORT, check_stream
from spatialkey.volumetric.volume import Volume

_SHEET = "Contact sheet"
_FORMATS = {"PNG folder": "", "Packed file": ".skv", "Video": ".mp4", _SHEET: ".png"}


class Dome:
    """Args:
        documents: the show's, all of which must fit.

    Attributes:
        shown: whether the viewport shows the display in place of the stage.
        displays: the bundled ones and any that were opened, by name. `name` is the chosen one's.
        size: how much of the stage it holds.
        marked: whether targets and cursors are sliced too.
        address: where volumes are sent, if anywhere.
        clipped: whether the last volume that was previewed reached outside the display.
        format: the key of `formats` that Export writes.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self.displays = {name: load_display(path) for name, path in bundled("displays").items()}
        self.shown = self.marked = self.clipped = False
        self.name, self.style, self.format = "dome", "wireframe", next(iter(_FORMATS))
        self.size: ShotSize = "full"
        self.address: Address | None = None
        self._slicer: Slicer | None = None
        self._fitted: dict[ShotSize, tuple[tuple[object, ...], Fit]] = {}

    @property
    def display(self) -> Display:
        return self.displays[self.name]

    @property
    def formats(self) -> dict[str, str]:
        return _FORMATS | ({"Voxon animation": ".zip"} if isinstance(self.display, Voxels) else {})

    @property
    def fit(self) -> Fit:
        """It holds still during a performance, and changes only with what there is to hold."""
        return self._fit_for(self.size)

    @property
    def feed(self) -> Feed | None:
        return self.address and Feed(
            self.address, self.display, self.style, self.fit, self.marked, self.size
        )

    def outline(self, frame: Frame) -> Floats:
        """(n, 3) points that a view of it should hold."""
        return outline_points(self.display, self._place(frame))

    def toggle(self) -> None:
        if not self.shown:
            self._check(self.style)
        self.shown = not self.shown

    def choose_display(self, name: str) -> None:
        if self.address:
            check_stream(self.displays[name])
        self.name = name
        if self.format not in self.formats:
            self.format = next(iter(self.formats))

    def open_profile(self, path: Path) -> None:
        display = load_display(path)
        if self.address:
            check_stream(display)
        self.displays[path.name] = display
        self.choose_display(path.name)

    def choose_size(self, size: ShotSize) -> None:
        """The style changes with it, unless another was chosen."""
        if self.style == usual_style(self.size):
            self.choose_style(usual_style(size))
        self.size = size

    def choose_style(self, style: str) -> None:
        self._check(style)
        self.style = style

    def send_to(self, text: str) -> None:
        """An empty text stops the stream."""
        if text.strip():
            check_stream(self.display)
            self._check(self.style)
        self.address = parse_address(text, PORT) if text.strip() else None

    def take_up(self, feed: Feed) -> None:
        """Go on with a stream that was set up elsewhere."""
        known = (name for name, display in self.displays.items() if display == feed.display)
        self.name = next(known, "your profile")
        self.displays[self.name] = feed.display
        self.address, self.style, self.marked = feed.address, feed.style, feed.marked
        self.size = feed.size
        self._fitted[feed.size] = self._subject(), feed.fit

    def volume(self, frame: Frame) -> Volume:
        """What the display shows of it. A closer shot is enlarged to stand where the stage does."""
        character = stage_character(
            (each.actor for each in frame.actors.values()), frame.scenery, self.size
        )
        slicer, wanted = self._slicer, (character, self.display, self.style)
        if slicer is None or (slicer.character, slicer.display, slicer.style) != wanted:
            self.shown = False  # It stays so if this style cannot show the character.
            slicer, self.shown = Slicer(*wanted), True
        self._slicer, (pose, marks) = slicer, stage_moment(frame, self.marked, self.size)
        volume = slicer.volume(pose, following(self.fit, frame, self.size), marks)
        self.clipped = bool(volume.clipped) and frame.scenery.is_bare
        return volume if self.size == "full" else replace(volume, fit=self._place(frame))

    def export(self, take: Take, path: Path) -> ExportJob:
        sheet = self.format == _SHEET
        check_output(self.display, path, sheet)
        write = partial(_write, self.display, self.style, self.size, self.marked, sheet)
        return ExportJob(take, path, write)

    def _fit_for(self, size: ShotSize) -> Fit:
        if size not in self._fitted or self._fitted[size][0] != self._subject():
            projects = [document.project for document in self._documents]
            fit = live_fit(projects, self.display, marked=self.marked, size=size)
            self._fitted[size] = self._subject(), fit
        return self._fitted[size][1]

    def _place(self, frame: Frame) -> Fit:
        return following(self._fit_for("full"), frame)

    def _check(self, style: str) -> None:
        for actor in self._documents[0].project.actors:
            check_style(actor.character, style)

    def _subject(self) -> tuple[object, ...]:
        """What the fit depends on. Where the targets are matters only if they are shown."""
        actors = [actor for document in self._documents for actor in document.project.actors]
        targets = [target for actor in actors for space in actor.spaces for target in space.targets]
        places = [(actor.character, actor.heading, *actor.place.tolist()) for actor in actors]
        return (
            self.display,
            *places,
            *(target if self.marked else target.pose for target in targets),
        )


def _write(
    display: Display,
    style: str,
    shot: ShotSize,
    marked: bool,
    sheet: bool,
    take: Take,
    path: Path,
    progress: Progress,
) -> str:
    slicer, size = Slicer(stage_character(take.actors, take.scenery, shot), display, style), [""]
    show = sliced(slicer, take_moments(take, display.rate, None, marked, shot), progress=progress)
    written, summary = export_slices(
        show,
        path,
        sheet=sheet,
        progress=lambda _, done, total: progress(size[-1], done, total),
        announce=lambda message: size.append(message.rpartition(": ")[2]),
    )
    return summary if written == path else f"{summary}, as {written.name}"
