"""Keyframed animation, sampled as glTF defines it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, Ints, unit
from spatialkey.character.pose import CHANNELS, Pose

Interpolation = Literal["STEP", "LINEAR", "CUBICSPLINE"]


@dataclass(frozen=True, eq=False)
class Track:
    """Keys for one channel of a pose, on all the joints or morphs that share their times.

    Attributes:
        values: (keys, len(indices), width), where width is 1 for morphs. A cubic track has
            (keys, 3, len(indices), width): in-tangent, value, out-tangent.
    """

    channel: str
    indices: Ints
    times: Floats
    values: Floats
    interpolation: Interpolation = "LINEAR"

    def sample(self, times: Floats) -> Floats:
        """(len(times), len(indices), width). The first and last keys hold outside the track."""
        # Files store times as float32, so a key meant for 0.1 s lies just after it.
        slack = np.abs(times) * 1e-7 if self.interpolation == "STEP" else 0.0
        before = np.maximum(np.searchsorted(self.times, times + slack, side="right") - 1, 0)
        if self.interpolation == "STEP":
            return self.values[before]
        after = np.minimum(before + 1, len(self.times) - 1)
        span = (self.times[after] - self.times[before])[:, None, None]
        t = (times - self.times[before])[:, None, None] / np.where(span > 0, span, np.inf)
        t = np.clip(t, 0, 1)
        a, b = self.values[before], self.values[after]
        if self.interpolation == "CUBICSPLINE":
            ease = t * t * (3 - 2 * t)
            tangents = (1 - t) * a[:, 2] - t * b[:, 0]
            values = a[:, 1] + ease * (b[:, 1] - a[:, 1]) + span * t * (1 - t) * tangents
            return unit(values) if self.channel == "rotations" else values
        if self.channel == "rotations":
            return quaternions.slerp(a, b, t[..., 0])
        return a + (b - a) * t


@dataclass(frozen=True, eq=False)
class Clip:
    """An animation. Whatever it has no track for stays at rest."""

    name: str
    duration: float
    tracks: tuple[Track, ...]
    rest: Pose

    def sample(self, times: ArrayLike) -> Pose:
        """The pose at a time in seconds, or a sequence of poses at an array of times."""
        when = np.atleast_1d(np.asarray(times, dtype=np.float64))
        arrays = {c: np.repeat(getattr(self.rest, c)[None], len(when), axis=0) for c in CHANNELS}
        for track in self.tracks:
            values = track.sample(when)
            flat = track.channel == "morphs"
            arrays[track.channel][:, track.indices] = values[..., 0] if flat else values
        return Pose(**{c: a if np.ndim(times) else a[0] for c, a in arrays.items()})
