"""A show: layouts of one character, to switch among while performing."""

from collections.abc import Sequence
from dataclasses import replace

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.names import unused_name
from spatialkey.stage.document import Document
from spatialkey.stage.opening import require_targets


def admitted(document: Document, show: Sequence[Document]) -> Document:
    """The document with the show's own character, and a title that no other has."""
    require_targets(document.project)
    if show:
        ours, theirs = show[0].character, document.character
        if len({(c.file.resolve(), c.unit_scale, c.up) for c in (ours, theirs)}) > 1:
            raise SpatialkeyError(f"a show has one character, and that is {ours.file.name}")
        project = replace(document.project, layout=replace(document.layout, character=ours))
        document = Document(project, document.path, document.title)
    document.title = unused_name(document.title, [other.title for other in show])
    return document
