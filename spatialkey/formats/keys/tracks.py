"""Which channels of a file's clips are keyed, and a key for each frame on which they move."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from spatialkey.base.arrays import Bools
from spatialkey.character.clip import Clip, Track
from spatialkey.character.pose import CHANNELS, Pose
from spatialkey.formats.keys.baked import BakedClip, Channel, changes, flat

_AT_REST = 1e-6


def needed(
    channels: Iterable[Channel], clips: Sequence[BakedClip], others: Iterable[Clip] = ()
) -> list[Channel]:
    """Those that any clip takes from rest. Each clip keys them all, so that none lingers."""
    rest = clips[0].rest
    at_rest, leaves = flat(rest), _left_by(others, rest)
    for clip in clips:
        leaves |= clip.moving | (np.abs(clip.spool.first - at_rest) > _AT_REST)
    return [channel for channel in channels if leaves[channel.columns(rest)].any()]


def _left_by(clips: Iterable[Clip], rest: Pose) -> Bools:
    left = {kind: np.zeros(getattr(rest, kind).shape) for kind in CHANNELS}
    for track in (track for clip in clips for track in clip.tracks):
        values = track.values[:, 1] if track.interpolation == "CUBICSPLINE" else track.values
        at_rest = getattr(rest, track.channel)[track.indices].reshape(values.shape[1:])
        if track.channel == "rotations":
            values = values * np.sign(np.vecdot(values, at_rest))[..., None]
        away = (np.abs(values - at_rest) > _AT_REST).any(axis=(0, 2))
        left[track.channel][track.indices[away]] = 1
    return flat(Pose(**left)) > 0


def linear_tracks(clip: BakedClip, channels: Sequence[Channel]) -> Iterator[tuple[Channel, Track]]:
    """A hold has a key at each end, and a channel that never moves has one key."""
    spool, moving = clip.spool, clip.moving
    moves = [bool(moving[channel.columns(clip.rest)].any()) for channel in channels]
    if not any(moves):
        moves[0] = True  # Something must say how long the clip is.
    for channel, is_moving in zip(channels, moves, strict=True):
        if not is_moving:
            yield channel, even_track(clip, channel)
            continue
        blocks = changes(spool.blocks(channel.columns(clip.rest)))
        frames, rows = zip(*((some, rows.astype("f4")) for some, rows in blocks), strict=True)
        values = np.concatenate(rows).reshape(-1, len(channel.indices), channel.width)
        times = np.concatenate(frames) / clip.fps
        yield channel, Track(channel.kind, np.array(channel.indices), times, values)


def even_track(clip: BakedClip, channel: Channel) -> Track:
    """From its first value straight to its last; just the first if it is still."""
    columns = channel.columns(clip.rest)
    count = 1 + bool(clip.moving[columns].any())
    values = np.array([clip.spool.first[columns], clip.spool.last[columns]])[:count]
    times = np.array([0, (len(clip) - 1) / clip.fps])[:count]
    shape = count, len(channel.indices), channel.width
    return Track(channel.kind, np.array(channel.indices), times, values.reshape(shape))
