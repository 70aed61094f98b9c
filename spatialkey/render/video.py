"""Rendering a take as MP4 or GIF, a frame at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import warn
from spatialkey.base.progress import Progress
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose, pick
from spatialkey.control.view import View, box_corners
from spatialkey.motion.sound import RATE, Sound
from spatialkey.render.encoding import encode
from spatialkey.render.snapshot import Camera

_SIZES = {".mp4": (960, 720), ".gif": (480, 360)}
_GIF_FPS = 50  # Browsers slow down any GIF that is faster.
_FRAMING_SAMPLES = 120
_PITCH = np.radians(8)
_FOLLOW_SECONDS = 0.6


def video_size(path: Path, fps: float) -> tuple[int, int]:
    """It warns of a frame rate that the format will not keep."""
    suffix = path.suffix.lower()
    if suffix == ".gif" and fps > _GIF_FPS:
        warn(f"{path}: most players slow a GIF of more than {_GIF_FPS} frames a second")
    return _SIZES[suffix]


def write_video(
    path: Path,
    character: Character,
    poses: Pose,
    fps: float,
    progress: Progress,
    sound: tuple[Sound, float] | None = None,
    others: Sequence[tuple[Character, Pose]] = (),
) -> None:
    """`others` share the stage, each with as many poses."""
    width, height = video_size(path, fps)
    view = View(pitch=_PITCH, width=width, height=height)
    view, shifts = _shot([(character, poses), *others], fps, view)
    samples = sound and sound[0].excerpt(sound[1], round(len(shifts) / fps * RATE))
    with Camera(character, view.width, view.height, [each for each, _ in others]) as camera:

        def pictures() -> Iterator[NDArray[np.uint8]]:
            for frame, shift in enumerate(shifts):
                beside = [pick(theirs, frame) for _, theirs in others]
                moved = replace(view, centre=view.centre + shift)
                yield camera.picture(pick(poses, frame), moved, others=beside)
                progress("rendering", frame + 1, len(shifts))

        encode(path, pictures(), (view.width, view.height), fps, samples)


def _shot(figures: Sequence[tuple[Character, Pose]], fps: float, view: View) -> tuple[View, Floats]:
    """A view that holds the whole take, and each frame's shift of it if the character travels."""
    character, count = figures[0][0], len(figures[0][1].morphs)
    frames = np.unique(np.linspace(0, count - 1, _FRAMING_SAMPLES).astype(int))
    each = np.array([[c.bounds(pick(poses, f)) for c, poses in figures] for f in frames.tolist()])
    boxes = np.stack([each[:, :, 0].min(axis=1), each[:, :, 1].max(axis=1)], axis=1)
    shifts = np.zeros((count, 3))
    middles = boxes.mean(axis=1)
    if np.ptp(middles[:, ::2], axis=0).max() > character.size:
        for axis in (0, 2):
            track = np.interp(np.arange(count), frames, middles[:, axis])
            shifts[:, axis] = gaussian_filter1d(track, _FOLLOW_SECONDS * fps, mode="nearest")
    points = box_corners(boxes - shifts[frames, None])
    under = points * [1, 0, 1] + [0, character.floor, 0]
    return view.framing(np.vstack([points, under]), margin=1.12), shifts
