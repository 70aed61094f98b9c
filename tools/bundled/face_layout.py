"""The face's two spaces, and a demonstration path through both."""

from __future__ import annotations

from collections.abc import Mapping

from .face import SPEECH
from .layout import Route, layout_text, path_text, target
from .model import Model, Pose, Vector
from .posing import trunk

JOINTS = ["neck", "head", "left_eye", "right_eye"]

# Down opens the jaw; left rounds the lips and right spreads them.
SOUNDS: Mapping[str, Vector] = {
    "rest": (-0.46, 0.33, 0.15),
    "mbp": (-0.52, 0.46, 0.15),
    "fv": (-0.36, 0.45, 0.15),
    "oo": (-0.63, 0.32, 0.15),
    "ee": (-0.29, 0.31, 0.15),
    "l": (-0.47, 0.2, 0.15),
    "ih": (-0.32, 0.16, 0.15),
    "oh": (-0.62, 0.15, 0.15),
    "aa": (-0.46, 0.06, 0.15),
}
# Up is brighter and down is darker.
MOODS: Mapping[str, Vector] = {
    "neutral": (0.46, 0.26, 0.15),
    "happy": (0.46, 0.46, 0.15),
    "surprised": (0.31, 0.41, 0.15),
    "wink": (0.61, 0.41, 0.15),
    "curious": (0.29, 0.26, 0.15),
    "sly": (0.64, 0.26, 0.15),
    "sad": (0.31, 0.11, 0.15),
    "angry": (0.61, 0.11, 0.15),
    "sleepy": (0.46, 0.05, 0.15),
}

# fmt: off
SPEECH_ROUTE: Route = [
    (0.0, "rest"), (0.4, "rest"), (0.6, "ih"), (0.8, "l"), (1.05, "oh"), (1.3, "oo"),
    (1.6, "rest"), (2.1, "rest"), (2.3, "oo"), (2.55, "aa"), (2.8, "oo"), (3.1, "rest"),
    (3.4, "mbp"), (3.65, "aa"), (3.85, "ih"), (4.05, "fv"), (4.25, "ee"), (4.5, "rest"),
    (4.8, "oh"), (5.05, "oo"), (5.25, "mbp"), (5.5, "ih"), (5.7, "rest"), (5.9, "l"),
    (6.1, "ee"), (6.4, "rest"), (8.0, "rest"),
]
MOOD_ROUTE: Route = [
    (0.0, "neutral"), (0.6, "happy"), (1.3, "happy"), (1.9, "curious"), (2.4, "surprised"),
    (2.9, "surprised"), (3.6, "sad"), (4.2, "sad"), (4.8, "angry"), (5.3, "angry"), (5.9, "sly"),
    (6.4, "sly"), (6.8, "wink"), (7.1, "wink"), (7.5, "happy"), (8.0, "neutral"),
]
# fmt: on


def _mood(head: Vector, gaze: tuple[float, float], **morphs: float) -> Pose:
    """The head bows, turns and leans, and the eyes look down and to screen right, in degrees."""
    eye = trunk((*gaze, 0))
    rotations = [trunk(head, 0.4), trunk(head, 0.6), eye, eye]
    return Pose(dict(zip(JOINTS, rotations, strict=True)), morphs=morphs)


EXPRESSIONS = {
    "neutral": Pose(),
    "happy": _mood((-6, 0, -7), (1, 0), smile=1, grin=0.8, squint=0.5, brows_up=0.5),
    "surprised": _mood((-9, -7, 3), (1, 2), wide=1, brows_up=1, gasp=0.8),
    "wink": _mood((0, 9, 11), (0, -2), smile=0.7, grin=0.4, smirk=0.6, blink_left=1, brows_up=0.3),
    "curious": _mood((-3, -15, 9), (-4, -5), brow_cock=1, frown=0.35, wide=0.2, cheeks=0.3),
    "sly": _mood(
        (4, 17, -4), (0, -5), smirk=1, smile=0.3, brow_cock=0.8, blink_left=0.35, blink_right=0.4
    ),
    "sad": _mood((4, -8, -9), (1, 1), brows_sad=1, frown=1),
    "angry": _mood((3, 7, 2), (-1, -2), brows_angry=1, frown=0.75, squint=0.35, cheeks=0.3),
    "sleepy": _mood((7, 0, 10), (3, 0), blink_left=0.95, blink_right=0.95, brows_sad=0.25),
}


def files(model: Model) -> dict[str, str]:
    speech = {
        "name": "speech",
        "joints": [],
        "morphs": list(SPEECH),
        "targets": [
            target(name, at, Pose(morphs={name: 1.0} if name in SPEECH else {}))
            for name, at in SOUNDS.items()
        ],
    }
    expression = {
        "name": "expression",
        "joints": JOINTS,
        "morphs": [name for name in model.morphs if name not in SPEECH],
        "targets": [target(name, at, EXPRESSIONS[name]) for name, at in MOODS.items()],
    }
    tracks = {"speech": (SOUNDS, SPEECH_ROUTE), "expression": (MOODS, MOOD_ROUTE)}
    return {
        "face.json": layout_text(model.name, "off", [speech, expression]),
        "face.csv": path_text(tracks),
    }
