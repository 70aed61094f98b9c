"""Playing a take through the frame loop."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.character.pose import CHANNELS, Pose, mix
from spatialkey.motion.take import Take
from spatialkey.physics.body import STEP, unavailable
from spatialkey.stage.performer import Performer

MAX_FPS = 1000
MAX_FRAMES = 1_000_000
_TINY = 1e-9

# Told what is being done, how many frames of it are finished, and how many there are.
Progress = Callable[[str, int, int], None]


def ignore_progress(activity: str, done: int, total: int) -> None:
    pass


class Playback:
    """A take, from its start. `step` makes the same steps that recorded it."""

    def __init__(self, take: Take) -> None:
        self.take, self.time = take, 0.0
        self.cursors = take.path.at(0.0)
        self.performer = Performer(take.layout, take.physics, self.cursors, self._travel())
        self._events = list(reversed(take.events))
        self._steps = 0

    @property
    def finished(self) -> bool:
        return self.time >= self.take.path.duration - _TINY

    def step(self, dt: float = STEP) -> Pose:
        while self._events and self._events[-1].time <= self.time + _TINY:
            if physics := self._events.pop().physics:
                self.performer.set_physics(physics)
        self._steps += 1
        self.time = self._steps * dt
        self.cursors = self.take.path.at(self.time)
        return self.performer.step(self.cursors, self._travel(), dt)

    def _travel(self) -> Floats | None:
        return self.take.path.travel.at(self.time) if self.take.path.travel else None


def frame_count(take: Take, fps: float) -> int:
    """Frames are at 0, 1 / fps, 2 / fps... up to the first at or past the take's end."""
    if not 0 < fps <= MAX_FPS:
        raise SpatialkeyError(f"the frame rate must be above 0 and at most {MAX_FPS}, not {fps:g}")
    count = math.ceil(take.path.duration * fps - 1e-3) + 1
    if count > MAX_FRAMES:
        raise SpatialkeyError(f"the take would have {count:,} frames; the limit is {MAX_FRAMES:,}")
    return count


def performed(take: Take, fps: float, progress: Progress = ignore_progress) -> Pose:
    """The take's frames, as one sequence of poses."""
    count, rest = frame_count(take, fps), take.layout.character.rest
    arrays = {channel: np.empty((count, *getattr(rest, channel).shape)) for channel in CHANNELS}
    for frame, pose in enumerate(frames(take, fps)):
        for channel, array in arrays.items():
            array[frame] = getattr(pose, channel)
        progress("performing", frame + 1, count)
    return Pose(**arrays)


def frames(take: Take, fps: float) -> Iterator[Pose]:
    """The take's pose at each frame."""
    count = frame_count(take, fps)
    settings = [take.physics, *(event.physics for event in take.events if event.physics)]
    simulated = any(physics.mode != "off" for physics in settings)
    if simulated and (reason := unavailable(take.layout.character)):
        warn(f"physics is off, because {reason}")
        simulated = False
    # The blend alone is exact at any time. The body has its own step, and frames fall between.
    dt = STEP if simulated else 1 / fps
    playback = Playback(take)
    with playback.performer as performer:
        earlier = performer.pose
        for frame in range(count):
            while playback.time < frame / fps - _TINY:
                earlier = performer.pose
                playback.step(dt)
            overshoot = playback.time - frame / fps
            yield (
                mix(performer.pose, earlier, overshoot / dt)
                if overshoot > _TINY
                else performer.pose
            )
