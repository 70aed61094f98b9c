"""A take as frames. Every exporter and slicer reads these."""

import math
from collections.abc import Iterator

import numpy as np

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.character.pose import CHANNELS, Pose
from spatialkey.stage.frame import figures
from spatialkey.stage.loops.closing import looped
from spatialkey.stage.playback import poses_at
from spatialkey.stage.take import Take

DEFAULT_FPS = 30.0
MAX_FPS = 1000
MAX_FRAMES = 1_000_000


def frames_in(duration: float, fps: float) -> int:
    """Frames are at 0, 1 / fps, 2 / fps... up to the first at or past the take's end."""
    if not 0 < fps <= MAX_FPS:
        raise SpatialkeyError(f"the frame rate must be above 0 and at most {MAX_FPS}, not {fps:g}")
    count = math.ceil(duration * fps - 1e-3) + 1
    if count > MAX_FRAMES:
        raise SpatialkeyError(f"the take would have {count:,} frames; the limit is {MAX_FRAMES:,}")
    return count


def frames(take: Take, fps: float) -> Iterator[dict[str, Pose]]:
    """At each frame, the pose of each of the take's `figures`."""
    count, start = frames_in(take.duration, fps), take.span[0]
    if take.loop:
        return looped(take, count)
    return poses_at(take, (start + frame / fps for frame in range(count)), 1 / fps)


def performed(take: Take, fps: float, progress: Progress = ignore_progress) -> dict[str, Pose]:
    """All of the frames, as one sequence of poses for each figure."""
    count = frames_in(take.duration, fps)
    arrays = {
        name: [np.empty((count, *getattr(character.rest, key).shape)) for key in CHANNELS]
        for name, character in figures(take.actors, take.scenery).items()
    }
    for frame, poses in enumerate(frames(take, fps)):
        for name, pose in poses.items():
            rotations, translations, scales, morphs = arrays[name]
            rotations[frame], translations[frame] = pose.rotations, pose.translations
            scales[frame], morphs[frame] = pose.scales, pose.morphs
        progress("performing", frame + 1, count)
    return {name: Pose(*channels) for name, channels in arrays.items()}
