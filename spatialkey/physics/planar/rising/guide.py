"""The postures that a movement is meant to go through, and what it costs a body to stray."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from spatialkey.base.arrays import Floats, Ints
from spatialkey.character.sides import pair_up
from spatialkey.physics.planar.rig import PlanarRig
from spatialkey.physics.planar.rising.statics import STRIDE, costs_of, resting, statics_of

_STAGE = np.radians(25)  # The most that an angle changes, from one stage to the next.
_INSIDE = np.radians(0.3)  # Of a joint's limits.
_APART = np.radians(10)  # Left and right limbs move as one, unless a key has them this far apart.
_PITCH, _JOINT = 2.0, 0.3  # How much a squared radian of each counts as straying.
# Weight is about to leave a support, or has just come onto it, near each end.
_SHARES = np.array([0.03, 0.125, 0.28, 0.5, 0.72, 0.875, 0.97])


class PoseGuide:
    """Postures are (n, links).

    Attributes:
        stages: the keys, with others between them.
    """

    def __init__(self, rig: PlanarRig, keys: Floats) -> None:
        counts = np.ceil(np.abs(np.diff(keys, axis=0)).max(axis=1) / _STAGE).astype(int).clip(1)
        legs = map(partial(np.linspace, endpoint=False), keys[:-1], keys[1:], counts)
        links, partners = np.arange(len(rig)), pair_up(rig.names)[0]
        apart = rig.above @ (np.abs(keys - keys[:, partners]).max(axis=0) > _APART)
        twins = np.where(apart, links, partners)
        self.body, self.stages = statics_of(rig, twins), np.vstack([*legs, keys[-1]])
        self._leaders = np.minimum(links, twins)
        self._low = np.append(-np.inf, rig.low[1:] + _INSIDE)
        self._high = np.append(np.inf, rig.high[1:] - _INSIDE)
        alike = np.bincount(self._leaders)[self._leaders]
        self.scales = np.sqrt(np.append(_PITCH, _JOINT / alike[1:]))

    def allowed(self, postures: Floats) -> Floats:
        """Within the limits, and with twins alike."""
        return np.ascontiguousarray(postures[:, self._leaders].clip(self._low, self._high))

    def nearest(self, postures: Floats) -> tuple[Ints, Floats]:
        """Each one's stage, and how far it strays from that."""
        strays = cdist(postures * self.scales, self.stages * self.scales, "sqeuclidean")
        return strays.argmin(axis=1), strays.min(axis=1)

    def towards(self, starts: Floats, goals: Floats) -> tuple[Floats, Floats]:
        """The cost of taking on each goal's joints, and the goals with the pitches that follow."""
        costs, pitches = costs_of(self.body, starts, goals)
        ends = np.column_stack([pitches, goals[:, 1:]])
        return costs * (1 + self.nearest(starts)[1] + self.nearest(ends)[1]), ends

    def between(self, starts: Floats, goals: Floats) -> Floats:
        """The cost of each move, which is infinite if it ends at another pitch than its goal's."""
        costs, ends = self.towards(starts, goals)
        return np.where(np.abs(ends - goals)[:, 0] < STRIDE / 4, costs, np.inf)

    def cells(self, postures: Floats) -> Ints:
        """A number that postures share if they are at one stage, and bear their weight alike."""
        (_, links, shares), count = resting(self.body, postures), len(self._leaders)
        return np.ravel_multi_index(
            (self.nearest(postures)[0], *self._leaders[links].T, np.digitize(shares, _SHARES)),
            (len(self.stages), count, count, len(_SHARES) + 1),
        )
