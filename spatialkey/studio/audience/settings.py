"""What can be chosen for the audience's picture."""

from dataclasses import dataclass
from typing import Any

from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.typed_json import Fields
from spatialkey.export.pictures.options import parse_background


@dataclass(frozen=True)
class AudienceSettings:
    """
    Attributes:
        screen: the one that it fills, from 1. With none, it is a window.
        key: an sRGB colour in place of the floor and the backdrop.
    """

    screen: int | None = None
    key: tuple[int, int, int] | None = None

    @property
    def background(self) -> str:
        return "#" + bytes(self.key).hex() if self.key else "stage"

    def to_json(self) -> dict[str, Any]:
        return {"screen": self.screen or "window", "background": self.background}

    @classmethod
    def from_json(cls, value: object) -> "AudienceSettings":
        """Any key may be left out."""
        fields = Fields(value, ("screen", "background"))
        screen, background = (
            fields.get("screen", str, "window"),
            fields.get("background", str, "stage"),
        )
        with located("background"):
            key = parse_key(background)
        return cls(parse_screen(screen), key)


def parse_screen(text: str) -> int | None:
    if (word := text.strip().casefold()) == "window":
        return None
    if not (word.isdecimal() and len(word) < 3 and int(word)):
        raise SpatialkeyError("a screen is its number, from 1, or the word window")
    return int(word)


def parse_key(text: str) -> tuple[int, int, int] | None:
    background = parse_background(text)
    if background == "none":
        raise SpatialkeyError("a window has no alpha; choose a colour to key out, such as green")
    return None if background == "stage" else background
