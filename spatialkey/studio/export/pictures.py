"""The export dialog's formats and rows for pictures."""

from collections.abc import Callable
from typing import Any

from spatialkey.export.pictures.options import PictureOptions
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import Form

# Suffixes by title. None at all means a folder of numbered PNGs.
PICTURE_FORMATS = {"MP4 video": ".mp4", "GIF": ".gif"}


class PictureRows:
    """Made each time that the dialog opens."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def rows(self, form: Form, suffix: Callable[[], str]) -> list[tuple[str, Any]]:
        """Titles and widgets, which show while the format's `suffix` is one for pictures."""
        return []

    def chosen(self, suffix: str) -> PictureOptions:
        """Asked once, as the export starts."""
        return PictureOptions()
