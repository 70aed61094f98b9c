"""Rendering a take as MP4 or GIF, a frame at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import scipy
from numpy.typing import NDArray

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import warn
from spatialkey.base.progress import Progress
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose, pick
from spatialkey.control.view import View, box_corners
from spatialkey.export.pictures.encoding import encode
from spatialkey.export.pictures.options import PictureOptions
from spatialkey.formats.sound_file import load_sound
from spatialkey.motion.sound import RATE, Sound
from spatialkey.render.offscreen import Offscreen
from spatialkey.stage.frame import visible
from spatialkey.stage.frames import performed
from spatialkey.stage.framing import aim, box_middle, scene_view
from spatialkey.stage.take import Take

_SIZES = {".mp4": (960, 720), ".gif": (480, 360)}
_GIF_FPS = 50  # Browsers slow down any GIF that is faster.
_FRAMING_SAMPLES = 120
_PITCH = np.radians(8)
_FOLLOW_SECONDS, _CHASE_SECONDS = 0.6, 0.3


def video_size(path: Path, fps: float) -> tuple[int, int]:
    """It warns of a frame rate that the format will not keep."""
    suffix = path.suffix.lower()
    if suffix == ".gif" and fps > _GIF_FPS:
        warn(f"{path}: most players slow a GIF of more than {_GIF_FPS} frames a second")
    return _SIZES[suffix]


def write_pictures(
    path: Path, take: Take, fps: float, options: PictureOptions, progress: Progress
) -> str:
    """Says in a few words what it wrote."""
    sound, poses = _sound(take, path), performed(take, fps, progress)
    width, height = video_size(path, fps)
    view = View(pitch=_PITCH, width=width, height=height)
    cast = [(visible(a), poses[a.name]) for a in take.actors]
    if any(actor.scene for actor in take.actors):
        view = scene_view(take.actors, view)
        centres = aim(view, box_middle([c.joint_positions(each).mean(axis=1) for c, each in cast]))
        shifts = scipy.ndimage.gaussian_filter1d(
            centres - view.centre, _CHASE_SECONDS * fps, axis=0, mode="nearest"
        )
    else:
        view, shifts = _shot(cast, fps, view)
    samples = sound and sound[0].excerpt(sound[1], round(len(shifts) / fps * RATE))
    with Offscreen(width, height) as screen:
        from spatialkey.render.figures import Figures

        shown = Figures(screen.canvas, take.actors, take.scenery)

        def pictures() -> Iterator[NDArray[np.uint8]]:
            for frame, shift in enumerate(shifts):
                now = {name: pick(each, frame) for name, each in poses.items()}
                shown.show(now, replace(view, centre=view.centre + shift))
                yield screen.grab()
                progress("rendering", frame + 1, len(shifts))

        encode(path, pictures(), (width, height), fps, samples)
    return f"{len(shifts)} frames at {fps:g} fps"


def _sound(take: Take, path: Path) -> tuple[Sound, float] | None:
    """The take's sound, and the time in it at which the first frame falls."""
    if take.sound and path.suffix.lower() == ".gif":
        warn(f"{path}: a GIF cannot hold the take's sound; .mp4 keeps it")
    if take.sound and path.suffix.lower() == ".mp4":
        return load_sound(take.sound.file), take.span[0] - take.sound.start
    return None


def _shot(cast: Sequence[tuple[Character, Pose]], fps: float, view: View) -> tuple[View, Floats]:
    """A view that holds the whole take, and each frame's shift of it if the character travels."""
    character, count = cast[0][0], len(cast[0][1].morphs)
    frames = np.unique(np.linspace(0, count - 1, _FRAMING_SAMPLES).astype(int))
    each = np.array([[c.bounds(pick(poses, f)) for c, poses in cast] for f in frames.tolist()])
    boxes = np.stack([each[:, :, 0].min(axis=1), each[:, :, 1].max(axis=1)], axis=1)
    shifts = np.zeros((count, 3))
    middles = boxes.mean(axis=1)
    if np.ptp(middles[:, ::2], axis=0).max() > character.size:
        for axis in (0, 2):
            track = np.interp(np.arange(count), frames, middles[:, axis])
            shifts[:, axis] = scipy.ndimage.gaussian_filter1d(
                track, _FOLLOW_SECONDS * fps, mode="nearest"
            )
    points = box_corners(boxes - shifts[frames, None])
    under = points * [1, 0, 1] + [0, character.floor, 0]
    return view.framing(np.vstack([points, under]), margin=1.12), shifts
