"""What can be asked of pictures, and what is refused. This does not load Open3D."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from PIL import ImageColor

from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.base.files.writing import require_writable
from spatialkey.stage.cameras import FULL, AnyCamera
from spatialkey.stage.take import Take

PICTURE_SUFFIXES = (".mp4", ".webm", ".gif")
WITH_SOUND, WITHOUT_ALPHA = (".mp4", ".webm"), (".mp4", ".gif")
Quality = Literal["draft", "fine"]
QUALITIES: tuple[Quality, ...] = get_args(Quality)
# The stage's floor and backdrop, nothing, or an sRGB colour.
Background = Literal["stage", "none"] | tuple[int, int, int]
_SCREENS = {"green": "#00ff00"}  # The web's own green is too dark to key.
_NUMBERED = "####.png"
_USUAL_SIZE, _GIF_SIZE = (960, 720), (480, 360)
_SHORTEST_SIDE, _LONGEST_SIDE = 16, 4096


@dataclass(frozen=True)
class PictureOptions:
    """None is what is usual for the format."""

    size: tuple[int, int] | None = None
    camera: AnyCamera = FULL
    background: Background | None = None
    quality: Quality = "draft"

    def size_for(self, suffix: str) -> tuple[int, int]:
        return self.size or (_GIF_SIZE if suffix.lower() == ".gif" else _USUAL_SIZE)

    def background_for(self, suffix: str) -> Background:
        return self.background or ("none" if suffix.lower() == ".webm" else "stage")


def parse_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX×*]\s*(\d{1,9})\s*", text)):
        raise SpatialkeyError(f"a size is written as 1920x1080, not {quoted(text)}")
    return int(match[1]), int(match[2])


def parse_background(text: str) -> Background:
    if (word := text.strip().casefold()) in ("none", "transparent"):
        return "none"
    if word == "stage":
        return "stage"
    word = _SCREENS.get(word, word)
    try:
        red, green, blue = ImageColor.getrgb("#" * bool(re.fullmatch("[0-9a-f]{6}", word)) + word)  # type: ignore[misc]
        bytes([red, green, blue])
    except ValueError:
        raise SpatialkeyError(
            f"a background is none, stage, or a colour such as white or #00b140, not {quoted(text)}"
        ) from None
    return red, green, blue


def numbered_in(folder: Path) -> Path:
    """The path that stands for a folder of numbered pictures, whatever the folder is called."""
    return folder / _NUMBERED


def is_numbered(path: Path) -> bool:
    """If so, its parent is the folder."""
    return path.name == _NUMBERED


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES or is_numbered(path)


def check_pictures(take: Take, path: Path, options: PictureOptions) -> None:
    """Refuse what cannot work, before any time is spent."""
    suffix, name = path.suffix.lower(), path.parent if is_numbered(path) else path
    width, height = size = options.size_for(suffix)
    if not _SHORTEST_SIDE <= min(size) <= max(size) <= _LONGEST_SIDE:
        raise SpatialkeyError(
            f"{name}: each side must be {_SHORTEST_SIDE} to {_LONGEST_SIDE} pixels,"
            f" not {width}x{height}"
        )
    if suffix == ".mp4" and (width % 2 or height % 2):
        raise SpatialkeyError(
            f"{name}: an MP4 needs an even size, such as {width + width % 2}x{height + height % 2}"
        )
    if suffix in WITHOUT_ALPHA and options.background == "none":
        raise SpatialkeyError(
            f"{name}: {suffix} has no alpha; use .webm or a folder of PNGs, or choose a colour"
        )
    require_writable(path)
    if suffix in WITH_SOUND and take.sound and take.sound.unproven is not None:
        raise SpatialkeyError(
            f"{take.sound.file}: this sound is outside the layout's folder, and is missing or not"
            " the one that was saved; choose it again in the studio, with Take > Sound..."
        )
