"""Clips laid out as targets, each with the cursor path that replays it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError, quoted, warn
from spatialkey.base.names import unique_names
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose, pick, stack
from spatialkey.character.standing import settled
from spatialkey.control.layout import Layout
from spatialkey.control.space import Space, Target
from spatialkey.motion.embed.fitting import Fitted, as_clusters, as_styles
from spatialkey.motion.embed.frames import (
    RATE,
    Frames,
    Motion,
    body_height,
    carried,
    frames_of,
    principal,
)
from spatialkey.motion.path import MOST_FEET, CursorPath, Curve
from spatialkey.motion.travel.footfalls import (
    footing_shifts,
    heels_and_balls,
    holding_shifts,
    pivot_slides,
    steady,
    touching,
    with_feet_shifted,
)

DEFAULT_TARGETS = 12
MOST_TARGETS = 200
MOST_SECONDS = 3600
_RUN = 1000


@dataclass(frozen=True, eq=False)
class Embedding:
    """
    Attributes:
        paths: one for each clip, by its name, which replays it.
        errors: each path's mean joint error, metres.
    """

    layout: Layout
    paths: Mapping[str, CursorPath]
    errors: tuple[float, ...]


def embed(
    character: Character,
    motions: Mapping[str, Motion],
    targets: int = DEFAULT_TARGETS,
    dimensions: int = 3,
    *,
    trail: str | None = None,
    styles: bool = False,
    progress: Progress = ignore_progress,
) -> Embedding:
    """Lay out the motions, with up to `targets` targets for each.

    Args:
        trail: the joint along whose trail frames are placed; by default, they are placed by PCA.
        styles: whether the motions are one action in several styles, to be stacked along Z.
    """
    _check(motions, targets, dimensions, trail, styles)
    joint = None if trail is None else character.joint_index(trail)
    clips, height = [frames_of(character, m) for m in motions.values()], body_height(character)
    if styles:
        fitted = as_styles(character, clips, targets, progress)
    elif joint is None:
        fitted = as_clusters(character, clips, None, targets, dimensions, progress)
    else:
        trails = [clip.points[:, joint, :dimensions] * height for clip in clips]
        if (scale := max(float(each.std(axis=0).max()) for each in trails)) < 1e-3 * height:
            raise SpatialkeyError(
                f"joint {quoted(trail)} hardly moves on the spot, so it leaves no trail"
            )
        fitted = as_clusters(
            character, clips, [t / scale for t in trails], targets, dimensions, progress
        )
    shift: Floats = np.zeros(3)
    if joint is None or len(clips) > 1:
        scale, shift = _before(character, fitted, flat=dimensions == 2, wide=len(clips) > 2)

    ends = np.cumsum([len(clip.times) for clip in clips])
    names, times = list(motions), np.concatenate([clip.times for clip in clips])
    groups = [
        names[i] if len(names) > 1 else None for i in np.searchsorted(ends, fitted.keys, "right")
    ]
    labels = unique_names(
        f"{g or ''} {t:.2f}s".strip() for g, t in zip(groups, times[fitted.keys], strict=True)
    )
    places = fitted.places * scale + shift
    poses = settled(character, fitted.poses)
    made = (Target(label, places[i], pick(poses, i), groups[i]) for i, label in enumerate(labels))
    layout = Layout(character, (Space("body", tuple(made), limit_morphs=True),), joint_limits=True)
    if len(labels) == 1 < targets:
        warn(f"clip {quoted(names[0])} holds one pose, so the layout has one target")
    curves = np.split(fitted.cursors * scale + shift, ends[:-1])
    paths = {
        name: _with_footing(layout, _path(clip, curve), clip)
        for name, clip, curve in zip(names, clips, curves, strict=True)
    }
    errors = (replay_error(layout, paths[n], motions[n], progress, n) for n in names)
    return Embedding(layout, paths, tuple(errors))


def plain_error(character: Character, motion: Motion, targets: int, dimensions: int) -> float:
    """The error, in metres, of evenly spaced frames as targets, with every frame placed by PCA."""
    frames = frames_of(character, motion)
    places = np.pad(principal(frames.features, dimensions), ((0, 0), (0, 3 - dimensions)))
    keys = np.unique(np.linspace(0, len(places) - 1, targets).round().astype(int)).tolist()
    space = Space("body", tuple(Target(str(k), places[k], pick(frames.poses, k)) for k in keys))
    return replay_error(Layout(character, (space,)), _path(frames, places), motion)


def replay_error(
    layout: Layout,
    path: CursorPath,
    motion: Motion,
    progress: Progress = ignore_progress,
    name: str = "",
) -> float:
    """The mean distance in metres between a replay's joints and a motion's, travel included.

    It is measured at the path's keys and midway between them, and the worse mean is returned.
    """
    character, space = layout.character, layout.space()
    if not len(character.skeleton):
        return 0.0
    times = np.minimum(
        np.arange(2 * len(path.cursors[space.name].times) - 1) / (2 * RATE), motion.duration
    )
    misses = []
    for start in range(0, len(times), _RUN):
        run = times[start : start + _RUN]
        poses = _replayed(layout, path, run)
        gaps = character.joint_positions(poses) - character.joint_positions(motion.sample(run))
        misses.append(lengths(gaps).mean(axis=1))
        progress(f"replaying {name}", start + len(run), len(times))
    every = np.concatenate(misses)
    return float(max(every[::2].mean(), every[1::2].mean() if len(every) > 1 else 0))


def _replayed(layout: Layout, path: CursorPath, times: Floats) -> Pose:
    character, space = layout.character, layout.space()
    weights = space.weights.many(path.cursors[space.name].along(times))
    poses = stack([layout.blend({space.name: row}) for row in weights])
    if path.travel:
        poses = carried(character, poses, path.travel.along(times))
    if path.footing:
        poses = with_feet_shifted(character, poses, footing_shifts(path.footing.along(times)))
    return poses


def _with_footing(layout: Layout, path: CursorPath, clip: Frames) -> CursorPath:
    """The replay's feet keep still wherever the clip's are down."""
    character, joints = layout.character, heels_and_balls(layout.character)
    if not 0 < joints.shape[1] <= MOST_FEET or len(clip.times) < 3:
        return path
    times = np.interp(np.arange(2 * len(clip.times) - 1) / 2, range(len(clip.times)), clip.times)
    runs = np.array_split(times, 1 + len(times) // _RUN)
    feet = [character.joint_positions(_replayed(layout, path, run))[:, joints] for run in runs]
    own = character.joint_positions(carried(character, clip.poses, clip.travel))[:, joints]
    down = steady(touching(own, character.size, RATE)).repeat(2, axis=0)
    down = down[:-1] | down[1:]
    slides = pivot_slides(np.concatenate(feet), down)
    shifts = holding_shifts(slides, down[:, 0] | down[:, 1], character.size)
    return replace(path, footing=Curve(times, shifts.reshape(len(times), -1).round(6)))


def _check(
    motions: Mapping[str, Motion], targets: int, dimensions: int, trail: str | None, styles: bool
) -> None:
    if not motions:
        raise SpatialkeyError("there is no clip to embed")
    most = MOST_TARGETS // len(motions)
    if not 1 <= targets <= most:
        raise SpatialkeyError(
            f"the number of targets for each clip must be from 1 to {most}, not {targets}"
        )
    if dimensions not in (2, 3):
        raise SpatialkeyError(f"a layout has 2 or 3 dimensions, not {dimensions}")
    if styles and (len(motions) < 2 or dimensions == 2 or trail is not None):
        raise SpatialkeyError("styles need two clips or more, three dimensions, and no trail")
    if (seconds := sum(motion.duration for motion in motions.values())) > MOST_SECONDS:
        raise SpatialkeyError(f"{seconds:.0f} seconds of motion; the limit is {MOST_SECONDS}")


def _before(
    character: Character, fitted: Fitted, *, flat: bool, wide: bool
) -> tuple[float, Floats]:
    """The scale and shift that put a layout beside the character, at about its size."""
    points, size = np.vstack([fitted.places, fitted.cursors]), character.size or 1.0
    low, high = points.min(axis=0), points.max(axis=0)
    room = [0.5, 0.9, 0.9] if wide else [0.8, 1, 1]
    scale = 0.9 * size / max(float(np.max((high - low) * room)), 1e-9)
    middle = [
        (0.55 if wide else 0.4) * size + scale * (high[0] - low[0]) / 2,
        character.floor + 0.55 * size,
        0,
    ]
    return scale, (middle - scale * (low + high) / 2) * [1, 1, not flat]


def _path(frames: Frames, cursors: Floats) -> CursorPath:
    travel = Curve(frames.times, frames.travel) if frames.travel.any() else None
    return CursorPath({"body": Curve(frames.times, cursors)}, travel)
