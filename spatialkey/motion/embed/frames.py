"""A clip as frames to embed: poses on the spot, with their travel and heading kept apart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, Ints, lengths
from spatialkey.base.errors import SpatialkeyError, quoted, unknown
from spatialkey.base.names import unique_names
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.clip import Clip
from spatialkey.character.humanoid.retarget import BorrowedClip, Retargeter
from spatialkey.character.pose import Pose
from spatialkey.character.skeleton import moved

RATE = 30
# A clip that strays less than this share of the size, and turns less than this, has no travel.
_STRAY, _TURN = 0.1, np.radians(20)
# Seconds. The quicker twisting of the hips belongs to the pose.
_HEADING_BLUR = 0.1
_MORPH_SHARE = 0.05
_MOST_ALIGNED, _MOST_WARP = 600, 3


class Motion(Protocol):
    """A clip of the character's own, or one that it has borrowed."""

    @property
    def duration(self) -> float: ...

    def sample(self, times: Floats) -> Pose: ...


@dataclass(frozen=True, eq=False)
class Frames:
    """
    Attributes:
        travel: (frames, 4), x, y, z and degrees of heading, which carry `poses` back to the clip.
        points: (frames, joints, 3), the joints of `poses`, in body heights.
    """

    times: Floats
    poses: Pose
    travel: Floats
    points: Floats

    @property
    def features(self) -> Floats:
        """(frames, d): distances between rows are RMS joint distances, in body heights."""
        flat = self.points.reshape(len(self.times), -1) / math.sqrt(max(self.points.shape[1], 1))
        return np.hstack([flat, self.poses.morphs * _MORPH_SHARE])


def clips_for(character: Character, source: Character) -> list[tuple[str, Clip | BorrowedClip]]:
    """A file's clips by name, retargeted if its skeleton is not the character's."""
    if not source.clips:
        raise SpatialkeyError(f"{source.path}: it has no clips, so there is nothing to embed")
    if (cause := _difference(character, source)) is None:
        return [(clip.name, clip) for clip in source.clips]
    try:
        retargeter = Retargeter(source, character)
    except SpatialkeyError as error:
        raise SpatialkeyError(
            f"{source.path}: its skeleton is not that of {character.path}: {cause};"
            f" and it cannot be retargeted: {error}"
        ) from None
    return [(clip.name, BorrowedClip(clip, retargeter)) for clip in source.clips]


def _difference(character: Character, source: Character) -> str | None:
    ours, theirs = character.skeleton, source.skeleton
    if odd := sorted(set(ours.names) ^ set(theirs.names)):
        return f"only one has joint {quoted(odd[0])}"
    if ours.names != theirs.names or (ours.parents != theirs.parents).any():
        return "their joints are connected or ordered differently"
    if not np.allclose(ours.mounts, theirs.mounts, atol=1e-4):
        return "their axes differ"
    return "their morphs differ" if source.morph_names != character.morph_names else None


def clips_among(
    character: Character, sources: Sequence[Character], names: Sequence[str]
) -> dict[str, Motion]:
    """The clips of those names, or else the first of each file."""
    offered = [clips_for(character, source) for source in sources]
    every = [pair for clips in offered for pair in clips]
    if missing := [name for name in names if name not in dict(every)]:
        raise SpatialkeyError(f"{sources[0].path}: {unknown('clip', missing[0], dict(every))}")
    chosen = [pair for name in dict.fromkeys(names) for pair in every if pair[0] == name]
    titles, motions = zip(*chosen or [clips[0] for clips in offered], strict=True)
    return dict(zip(unique_names(titles), motions, strict=True))


def body_height(character: Character) -> float:
    """Metres, standing. Something flat is measured by its longest side."""
    height = float(np.ptp(character.bounds(character.stance)[:, 1]))
    return height if height > 0.05 * character.size else character.size or 1.0


def carried(character: Character, poses: Pose, travel: Floats) -> Pose:
    """A pose and its (4,) travel, or a sequence and its (frames, 4), as they are in the world."""
    turns = quaternions.from_rotvec(np.radians(travel[..., 3:]) * [0, 1, 0])
    return moved(character.skeleton, poses, turns, travel[..., :3])


def frames_of(character: Character, motion: Motion) -> Frames:
    times = np.minimum(
        np.arange(math.ceil(motion.duration * RATE - 1e-3) + 1) / RATE, motion.duration
    )
    poses, travel = motion.sample(times), np.zeros((len(times), 4))
    skeleton, anatomy = character.skeleton, anatomy_of(character)
    if anatomy.pelvis is not None:
        world = skeleton.world(poses)
        places = world[:, anatomy.pelvis, :3, 3] * [1, 0, 1]
        heading = np.unwrap(anatomy.heading(world))
        if lengths(places).max() > _STRAY * character.size or np.abs(heading).max() > _TURN:
            heading = scipy.ndimage.gaussian_filter1d(heading, _HEADING_BLUR * RATE, mode="nearest")
            back = quaternions.from_rotvec(np.outer(-heading, [0, 1, 0]))
            poses = moved(skeleton, poses, back, -quaternions.rotate(back, places))
            travel = np.column_stack([places, np.degrees(heading)])
    return Frames(times, poses, travel, skeleton.positions(poses) / body_height(character))


def principal(features: Floats, count: int) -> Floats:
    """(frames, count): scores on the first principal components, zero where there are no more."""
    centred = features - features.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    axes = axes[:, variances > 1e-14][:, ::-1][:, :count]
    scores = centred @ axes
    scores *= np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(scores.shape[1])])
    return np.pad(scores, ((0, 0), (0, count - scores.shape[1])))


def aligned(reference: Floats, other: Floats) -> Floats:
    """For each row of `other`, the fractional row of `reference` at the same point of the action.

    Dynamic time warping, less the mean difference of matched frames, which is the style.
    Neither clip runs more than `_MOST_WARP` times as fast as its average.
    """
    count = min(len(other), _MOST_ALIGNED)
    ours = np.linspace(0, len(other) - 1, count)
    theirs = np.linspace(0, len(reference) - 1, _MOST_WARP * (count - 1) + 1)
    some, others = other[ours.round().astype(int)], reference[theirs.round().astype(int)]
    route: Ints = _MOST_WARP * np.arange(count)
    for _ in range(3):
        route = _cheapest_route(cdist(some - (some - others[route]).mean(axis=0), others))
    return np.interp(np.arange(len(other)), ours, theirs[route])


def _cheapest_route(costs: Floats) -> Ints:
    """A rising column for each row, from the first column to the last."""
    longest = _MOST_WARP**2
    # Where nothing tells frames apart, an even pace wins.
    tolls = 0.05 * costs.mean() * np.log(np.arange(longest, 0, -1) / _MOST_WARP) ** 2
    totals = np.where(np.arange(costs.shape[1]) == 0, 0.0, np.inf)
    advances = []
    for row in costs[1:]:
        before = np.pad(totals[:-1], (longest, 0), constant_values=np.inf)
        options = sliding_window_view(before, longest) + tolls
        advances.append(longest - options.argmin(axis=1))
        totals = options.min(axis=1) + row
    route = [costs.shape[1] - 1]
    for advance in reversed(advances):
        route.append(route[-1] - int(advance[route[-1]]))
    return np.array(route[::-1])
