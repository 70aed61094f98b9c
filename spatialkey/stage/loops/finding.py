"""Finding the range of a take that is nearest to being a loop already."""

import math
from dataclasses import replace

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.motion.layers.timing import Span
from spatialkey.motion.transitions.reel import in_space, on_floor
from spatialkey.stage.frames import performed
from spatialkey.stage.loops.closing import SHORTEST_LOOP
from spatialkey.stage.take import Take

LONGEST_SEARCH = 60.0  # Seconds of the take.
_LEEWAY = 0.3  # Of the length that is asked for.
_LOOK_AHEAD = 0.15  # Seconds of movement that count as much as the same distance in the pose.
_MORPH_WEIGHT, _TURN_WEIGHT, _LENGTH_WEIGHT = 0.05, 0.1, 0.15


def best_loop(take: Take, seconds: float, fps: float, within: Span) -> Span:
    """It starts and ends on frames, and lasts about so many seconds.

    The gap between its ends is weighed against how much moves between them, or any hold would win.
    """
    first, last = math.ceil(within[0] * fps - 1e-6), math.floor(within[1] * fps + 1e-6)
    shortest = max(math.ceil(seconds * (1 - _LEEWAY) * fps), 2)
    if not SHORTEST_LOOP * 2 <= seconds <= LONGEST_SEARCH / 2:
        raise SpatialkeyError(
            f"a loop to find lasts {SHORTEST_LOOP * 2} to {LONGEST_SEARCH / 2:g} s"
        )
    if last - first < shortest:
        raise SpatialkeyError(
            f"{within[1] - within[0]:.1f} s is too short to hold a loop of {seconds:g} s"
        )
    last = min(last, first + round(LONGEST_SEARCH * fps))
    plain = take.with_physics(
        mode="off", springs=False, chains=(), life=(), follow_through=0, lag={}
    )
    poses = performed(replace(plain, trim=(first / fps, last / fps), loop=False), fps)
    features = np.hstack([_features(a.character, poses[a.name], fps) for a in take.actors])
    moved = np.append(0, np.cumsum(lengths(np.diff(features, axis=0))))

    best = np.inf, 0, shortest
    for frames in range(
        shortest, min(int(seconds * (1 + _LEEWAY) * fps) + 1, len(features) - 1) + 1
    ):
        gaps = lengths(features[frames:] - features[:-frames])
        paces = (moved[frames:] - moved[:-frames]) / frames * fps
        slack = 1e-9 + _LENGTH_WEIGHT * paces.max() * (0.01 + (frames / fps / seconds - 1) ** 2)
        costs = (gaps + slack) / (paces + 1e-6)
        best = min(best, (costs.min(), int(costs.argmin()), frames))
    return (first + best[1]) / fps, (first + best[1] + best[2]) / fps


def _features(character: Character, poses: Pose, fps: float) -> Floats:
    """(frames, d): where its joints are and are going, as it sees them; its morphs; its heading."""
    anatomy, world = anatomy_of(character), character.skeleton.world(poses)
    limbs = [joint for limb in anatomy.limbs for joint in limb.joints]
    joints = [*limbs, *anatomy.spine] if limbs else list(range(len(character.skeleton)))
    points, headings = world[..., :3, 3][:, joints], np.unwrap(anatomy.heading(world))[:, None]
    moves = np.gradient(points, axis=0) * fps * _LOOK_AHEAD
    if anatomy.pelvis is not None:
        points = points - world[:, anatomy.pelvis, None, :3, 3] * [1, 0, 1]
    both = np.hstack([points, moves]) / (character.size * math.sqrt(len(joints) or 1))
    seen = in_space(on_floor(both) * np.exp(-1j * headings), both[..., 1]).reshape(len(both), -1)
    return np.hstack([seen, _MORPH_WEIGHT * poses.morphs, _TURN_WEIGHT * headings])
