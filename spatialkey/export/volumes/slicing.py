"""What a volumetric display is to show: a clip, a take, one moment of either, or an export."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.character.character import Character
from spatialkey.character.merging import merged_pose
from spatialkey.stage.actor import origin_of, shares_world
from spatialkey.stage.cameras import ShotSize
from spatialkey.stage.frame import visible
from spatialkey.stage.frames import MAX_FRAMES, frames, frames_in
from spatialkey.stage.take import Take
from spatialkey.volumetric.bust import steadied
from spatialkey.volumetric.display import Display
from spatialkey.volumetric.fit import Fit
from spatialkey.volumetric.marks import Marks
from spatialkey.volumetric.reader import Reader
from spatialkey.volumetric.slicer import Moment, Slicer
from spatialkey.volumetric.staging import stage_marks
from spatialkey.volumetric.volume import Volume


@dataclass(frozen=True)
class Moments:
    """`moments` makes the same `count` moments each time, and keeps none of them."""

    count: int
    moments: Callable[[], Iterator[Moment]]


@dataclass(frozen=True)
class Slices:
    """`volumes` makes the same `count` volumes each time, and keeps none of them."""

    display: Display
    count: int
    volumes: Callable[[], Iterator[Volume]]


def clip_moments(
    character: Character, name: str | None, rate: float, time: float | None, marks: Marks | None
) -> Moments:
    """By default the first clip, or the rest pose if there is none."""
    clip = character.clip(name) if name is not None else next(iter(character.clips), None)
    if clip is None:
        return Moments(1, lambda: iter([(character.rest, marks)]))
    if time is not None:
        pose = clip.sample(_held(time, clip.duration))
        return Moments(1, lambda: iter([(pose, marks)]))
    if (count := math.ceil(clip.duration * rate - 1e-3) + 1) > MAX_FRAMES:
        raise SpatialkeyError(f"the clip would have {count:,} volumes; the limit is {MAX_FRAMES:,}")
    return Moments(count, lambda: ((clip.sample(frame / rate), marks) for frame in range(count)))


def framed(action: Moments, character: Character, size: ShotSize) -> Moments:
    """A character's own moments, in a shot of this size."""
    return replace(
        action, moments=lambda: ((steadied(character, size, p), m) for p, m in action.moments())
    )


def take_moments(
    take: Take,
    rate: float,
    time: float | None = None,
    marked: bool = False,
    size: ShotSize = "full",
) -> Moments:
    """Poses of the take's `stage_character`."""
    first, count = 0, frames_in(take.duration, rate)
    if time is not None:
        # Play up to the moment, at the nearest rate that has a frame exactly there.
        time = _held(time, take.duration)
        first, count = math.ceil(time * rate) if time >= 1e-3 else 0, 1
        rate = first / time if first else rate

    def moments() -> Iterator[Moment]:
        shared = shares_world(take.actors, take.scenery)
        for frame, poses in islice(enumerate(frames(take, rate)), first, first + count):
            if size != "full":
                lead = take.actors[0]
                yield steadied(visible(lead), size, poses[lead.name]), None
                continue
            now = take.span[0] + frame / rate
            placed = (
                (p.actor, origin_of(p.actor, shared), p.at(now).seen_cursors())
                for p in take.performances
            )
            yield merged_pose(list(poses.values())), stage_marks(placed) if marked else None

    return Moments(count, moments)


def sliced(
    slicer: Slicer,
    action: Moments,
    centre: Floats | None = None,
    radius: float | None = None,
    progress: Progress = ignore_progress,
) -> Slices:
    """The action in a volume that holds all of it, unless `centre` and `radius` say otherwise."""

    def measured() -> Iterator[Moment]:
        for done, moment in enumerate(action.moments(), 1):
            yield moment
            progress("fitting", done, action.count)

    if centre is not None and radius is not None:
        fit = Fit(centre, radius)
    else:
        fit = slicer.fit(measured(), centre)
        fit = fit if radius is None else replace(fit, radius=radius)
    return Slices(
        slicer.display,
        action.count,
        lambda: (slicer.volume(pose, fit, marks) for pose, marks in action.moments()),
    )


def stored(reader: Reader, time: float | None = None) -> Slices:
    numbers, rate = range(reader.count), reader.display.rate
    if time is not None:
        numbers = numbers[round(_held(time, (reader.count - 1) / rate) * rate) :][:1]
    return Slices(reader.display, len(numbers), lambda: map(reader.volume, numbers))


def _held(time: float, duration: float) -> float:
    held = min(max(time, 0.0), duration)
    if abs(held - time) > 1e-3:
        warn(f"it runs from 0 to {duration:.4g} s, so this is the moment at {held:.4g} s")
    return held
