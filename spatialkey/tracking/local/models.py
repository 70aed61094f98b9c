"""The webcam's models, which the user fetches. Nothing here downloads anything."""

import os
from pathlib import Path

from spatialkey.base.state import state_folder

_SITE = "https://storage.googleapis.com/mediapipe-models"
# By what each finds: its names, of which the first is the one that it has where it is published.
_NAMES = {"hands": ("hand_landmarker", "hands"), "face": ("face_landmarker", "face")}
PARTS = tuple(_NAMES)


def models_folder() -> Path:
    return Path(os.environ.get("SPATIALKEY_MODELS") or state_folder() / "models")


def model_file(part: str) -> Path | None:
    files = (models_folder() / f"{name}.task" for name in _NAMES[part])
    return next((file for file in files if file.is_file()), None)


def kept_as(part: str) -> Path:
    return models_folder() / f"{_NAMES[part][0]}.task"


def address_of(part: str) -> str:
    name = _NAMES[part][0]
    return f"{_SITE}/{name}/{name}/float16/1/{name}.task"
