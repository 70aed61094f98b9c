"""Everything that is chosen before a live performance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.names import unused_name
from spatialkey.document.document import Document
from spatialkey.formats.layout.writer import is_plain_layout
from spatialkey.live.cues import Cue
from spatialkey.live.mapping.model import Mappings
from spatialkey.live.volumes import Feed
from spatialkey.stage.actor import require_targets
from spatialkey.stage.cameras import FULL
from spatialkey.stage.project import Project
from spatialkey.stage.take import Take
from spatialkey.tracking.network import Address
from spatialkey.tracking.profile import without_devices
from spatialkey.tracking.streams.settings import Streams
from spatialkey.tracking.tracker import Tracker


class Piece(NamedTuple):
    """A stage that the show may switch to. If it has several, each is a layout."""

    title: str
    project: Project


@dataclass(frozen=True, eq=False)
class Setup:
    """
    Attributes:
        trackers: the inputs, if there are any.
        commands: one more port, for OSC commands alone.
        hands: the device for each space. With none, devices take the spaces as they turn up.
        record: where takes go; later ones get numbers.
        duration: seconds after which the performance ends.
        piece: which of the show's layouts it starts with.
        script: a take that plays from the start, under whatever is performed.
        camera: the audience's, at the start.
        as_released: whether it behaves as the first release did, for that one's logs.
    """

    trackers: Sequence[Tracker] | None
    commands: Address | None = None
    hands: Mapping[str, str] = field(default_factory=dict)
    button: str = "clutch"
    streams: Streams = field(default_factory=Streams)
    record: Path | None = None
    log: Path | None = None
    duration: float | None = None
    send_volumes: Feed | None = None
    piece: int = 0
    script: Take | None = None
    camera: str = FULL.name
    mappings: Mappings = field(default_factory=Mappings)
    cues: Sequence[Cue] = ()
    as_released: bool = False

    @property
    def sources(self) -> list[Tracker]:
        """All that packets come from, in the order of their numbers."""
        trackers = list(self.trackers or ())
        ports = [each.address for each in trackers if not each.profile.is_local]
        is_needed = self.commands and self.commands not in ports
        return trackers + ([Tracker(without_devices(), self.commands)] if is_needed else [])


def admitted(document: Document, show: Sequence[Document]) -> Document:
    """The document with the show's own actor, and a title that no other has."""
    require_targets(document.project.lead)
    if show:
        if not all(is_plain_layout(each.project) for each in (document, *show)):
            raise SpatialkeyError("a show can switch only among layouts")
        theirs = document.character
        project = document.project.renamed(document.actor.name, show[0].actor.name)
        for ours in (each.character for each in show):
            if len({(c.file.resolve(), c.unit_scale, c.up) for c in (ours, theirs)}) == 1:
                layout = replace(project.layout, character=ours)
                project = project.with_actor(replace(project.lead, layout=layout))
        document = Document(project, document.path, document.title, document.kind, document.origin)
    document.title = unused_name(document.title, [other.title for other in show])
    return document
