"""What can be asked of pictures, and what is refused. This does not load Open3D."""

from dataclasses import dataclass
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError
from spatialkey.stage.take import Take

PICTURE_SUFFIXES = (".mp4", ".gif")
_NUMBERED = "####.png"


@dataclass(frozen=True)
class PictureOptions:
    pass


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
    if is_numbered(path):
        raise SpatialkeyError(f"{path.parent}: cannot write: this is a folder")
    if path.suffix.lower() == ".mp4" and take.sound and take.sound.unproven is not None:
        raise SpatialkeyError(
            f"{take.sound.file}: this sound is outside the layout's folder, and is missing or not"
            " the one that was saved; choose it again in the studio, with Take > Sound..."
        )
