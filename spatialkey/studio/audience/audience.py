"""The audience's window, as the studio and the command line hold it. This knows no Open3D."""

from collections.abc import Sequence

from spatialkey.document.document import Document
from spatialkey.studio.audience.settings import AudienceSettings


class Audience:
    """Args:
        documents: the show's, whose saved cameras it may look through.

    Attributes:
        shown: whether it is wanted. Closing its window clears this.
        address: where the live loop is to send frames, once the window is open.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self.settings, self.shown = AudienceSettings(), False
        self.address: str | None = None

    def open(self, settings: AudienceSettings) -> None:
        self.settings, self.shown = settings, True

    def tick(self, document: Document) -> None:
        """Open or close the window, as it is wanted. `document` is the one that is performed."""

    def close(self) -> None:
        self.shown = False
