"""The export dialog's formats and rows for pictures."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from spatialkey.document.memory import recall, remember
from spatialkey.export.pictures.options import (
    QUALITIES,
    WITHOUT_ALPHA,
    PictureOptions,
    parse_background,
    parse_size,
)
from spatialkey.studio.pages.cameras import chosen_camera
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import Form

# Suffixes by title. None at all means a folder of numbered PNGs.
PICTURE_FORMATS = {"MP4 video": ".mp4", "WebM video": ".webm", "GIF": ".gif", "PNG sequence": ""}
_SIZES = ("480x360", "960x720", "1280x720", "1920x1080", "3840x2160", "1080x1920", "1080x1080")
_BACKGROUNDS = ("stage", "none", "white", "black", "green", "blue")
_OTHER = "other"
_TIPS = {
    "Camera": "Save more with View > Save this view as a camera",
    "Background": "None is transparent, for a WebM or PNGs",
    "Quality": "Fine has real lights, shadows and materials, and is slower",
}


class PictureRows:
    """Made each time that the dialog opens. It starts as it was last left."""

    def __init__(self, session: Session) -> None:
        self._session, kept = session, recall("pictures")
        # As they were chosen or typed. One that is empty is the format's own.
        self._texts = {key: str(kept.get(key, "")) for key in ("Size", "Background", "Quality")}

    def rows(self, form: Form, suffix: Callable[[], str]) -> list[tuple[str, Any]]:
        """Titles and widgets, which show while the format's `suffix` is one for pictures."""
        session = self._session

        def choice(title: str, listed: Callable[[], Sequence[str]]) -> Any:
            def shown() -> str:
                return text if (text := self._text(title, suffix())) in listed() else _OTHER

            def options() -> list[str]:
                return [*listed(), *[_OTHER] * (shown() == _OTHER)]

            def choose(text: str) -> None:
                self._texts[title] = self._texts[title] if text == _OTHER else text

            return form.choice(title, options, shown, choose, _TIPS.get(title, ""))

        def typed(title: str, listed: Callable[[], Sequence[str]], name: str, hint: str) -> Any:
            def shown() -> str:
                return "" if (text := self._text(title, suffix())) in listed() else text

            def write(text: str) -> None:
                if text.strip() != shown():
                    self._texts[title] = text.strip()

            field = form.column(form.entry(name, shown, write, hint))
            field.preferred_width = 6 * form.em
            return form.left(choice(title, listed), field)

        def backgrounds() -> list[str]:
            return [b for b in _BACKGROUNDS if b != "none" or suffix() not in WITHOUT_ALPHA]

        camera = form.choice(
            "Camera",
            lambda: list(session.document.project.all_cameras),
            lambda: chosen_camera(session).name,
            partial(setattr, session.camera, "chosen"),
            _TIPS["Camera"],
        )
        return [
            ("Size", typed("Size", lambda: _SIZES, "Other size", "or WxH")),
            ("Background", typed("Background", backgrounds, "Other colour", "or #rrggbb")),
            ("Camera", camera),
            ("Quality", choice("Quality", lambda: QUALITIES)),
        ]

    def chosen(self, suffix: str) -> PictureOptions:
        """Asked once, as the export starts."""
        if suffix not in PICTURE_FORMATS.values():
            return PictureOptions()
        remember("pictures", dict(self._texts))
        return PictureOptions(
            parse_size(self._text("Size", suffix)),
            chosen_camera(self._session),
            parse_background(self._text("Background", suffix)),
            "fine" if self._texts["Quality"] == "fine" else "draft",
        )

    def _text(self, title: str, suffix: str) -> str:
        usual, text = PictureOptions(), self._texts[title]
        if title == "Size":
            return text or "{}x{}".format(*usual.size_for(suffix))
        if title == "Quality":
            return text if text in QUALITIES else usual.quality
        fits = text and not (text == "none" and suffix in WITHOUT_ALPHA)
        return text if fits else str(usual.background_for(suffix))
