"""Rendering a take as a video or as numbered pictures, a frame at a time."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spatialkey.base.errors import warn
from spatialkey.base.progress import Progress
from spatialkey.control.view import View
from spatialkey.export.pictures.encoding import encode
from spatialkey.export.pictures.numbered import write_numbered
from spatialkey.export.pictures.options import WITH_SOUND, PictureOptions, is_numbered
from spatialkey.formats.sound_file import load_sound
from spatialkey.motion.sound import RATE
from spatialkey.render import matte
from spatialkey.render.offscreen import Offscreen
from spatialkey.stage.frames import frames, frames_in
from spatialkey.stage.shots import shot_of
from spatialkey.stage.take import Take

_GIF_FPS = 50  # Browsers slow down any GIF that is faster.


def write_pictures(
    path: Path, take: Take, fps: float, options: PictureOptions, progress: Progress
) -> str:
    """Says in a few words what it wrote."""
    suffix, count = path.suffix.lower(), frames_in(take.duration, fps)
    if suffix == ".gif" and fps > _GIF_FPS:
        warn(f"{path}: most players slow a GIF of more than {_GIF_FPS} frames a second")
    sound = _sound(take, path, count / fps)
    with closing(_pictures(take, fps, options, suffix, progress)) as pictures:
        if is_numbered(path):
            write_numbered(path.parent, pictures, count)
        else:
            alpha = options.background_for(suffix) == "none"
            encode(path, pictures, options.size_for(suffix), fps, sound, alpha=alpha)
    return f"{count} frames at {fps:g} fps"


def _pictures(
    take: Take, fps: float, options: PictureOptions, suffix: str, progress: Progress
) -> Generator[NDArray[np.uint8], None, None]:
    (width, height), background = options.size_for(suffix), options.background_for(suffix)
    shot = shot_of(options.camera, take, fps, View(width=width, height=height), progress)
    fine = options.quality == "fine"
    with Offscreen(width, height, oversampled=fine) as screen:
        from spatialkey.render.figures import Figures
        from spatialkey.render.fine.figures import FineFigures

        kind = FineFigures if fine else Figures
        shown = kind(screen.canvas, take.actors, take.scenery, floored=background == "stage")
        for frame, poses in enumerate(frames(take, fps)):
            shown.show(poses, shot.at(frame))
            if background == "stage":
                yield screen.grab()
            elif background == "none":
                yield matte.bled(screen.cut_out())
            else:
                yield matte.over(screen.cut_out(), background)
            progress("rendering", frame + 1, len(shot.centres))


def _sound(take: Take, path: Path, seconds: float) -> NDArray[np.int16] | None:
    """The take's, from its first frame on."""
    if take.sound is None:
        return None
    if path.suffix.lower() not in WITH_SOUND:
        name, what = (path.parent, "PNGs") if is_numbered(path) else (path, "a GIF")
        warn(f"{name}: {what} cannot hold the take's sound; .mp4 keeps it")
        return None
    return load_sound(take.sound.file).excerpt(
        take.span[0] - take.sound.start, round(seconds * RATE)
    )
