"""A layer of morphs and joints that were driven directly, as a tracked face or body drives them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, Ints, unit
from spatialkey.base.immutable import Immutable
from spatialkey.character.additive import Addition, added
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose, mix
from spatialkey.control.space import Extra
from spatialkey.motion.layers.recorded import RecordedLayer
from spatialkey.motion.layers.timing import share_at
from spatialkey.motion.path import Curve

# Values are whole multiples of one over this, so that a file holds them both small and exact.
GRAIN = 8192
_LARGEST = 2000.0  # A float32 holds every such multiple up to here.
_NONE = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class DirectPart(Immutable):
    """What is driven together. A later layer of the same `name` takes an earlier one's place.

    Its values are its strength, and then departures from rest: a weight for each of `morphs`, a
    local quaternion for each of `turned`, and an offset for each of `moved`.

    Attributes:
        replaces: whether its joints leave the blend, or else add to it as morphs always do.
    """

    name: str
    morphs: Ints = field(default_factory=_NONE.copy)
    turned: Ints = field(default_factory=_NONE.copy)
    moved: Ints = field(default_factory=_NONE.copy)
    replaces: bool = False

    @property
    def width(self) -> int:
        return 1 + len(self.morphs) + 4 * len(self.turned) + 3 * len(self.moved)

    @cached_property
    def key(self) -> tuple[str, bytes]:
        """It tells parts apart, even once they have gone to another process."""
        return self.name, np.concatenate([self.morphs, [-1], self.turned]).tobytes()

    @cached_property
    def joints(self) -> Ints:
        return np.union1d(self.turned, self.moved)

    def split(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """Views of the weights, quaternions and offsets in (..., width) values."""
        rows, first = values.shape[:-1], 1 + len(self.morphs)
        last = first + 4 * len(self.turned)
        return (
            values[..., 1:first],
            values[..., first:last].reshape(*rows, len(self.turned), 4),
            values[..., last:].reshape(*rows, len(self.moved), 3),
        )


class DirectPass(NamedTuple):
    """A part at one moment."""

    part: DirectPart
    values: Floats
    share: float = 1.0


@dataclass(frozen=True, eq=False)
class DirectLayer(RecordedLayer):
    """Its `curve` has the part's values."""

    name: str
    character: Character
    part: DirectPart
    curve: Curve
    start: float | None = None
    end: float | None = None
    muted: bool = False
    solo: bool = False
    smoothing: float = 0.0
    extra: Extra = field(default_factory=dict)
    timing: Curve | None = None

    def pass_at(self, time: float) -> DirectPass | None:
        if not (share := share_at(time, self.start, self.end)):
            return None
        recorded = self.timing.at(time)[0] if self.timing else time
        return DirectPass(self.part, self._smooth.at(recorded), share)

    def along(self, times: Floats) -> Floats:
        return self._smooth.along(self.timing.along(times)[:, 0] if self.timing else times)


def grained(values: Floats) -> Floats:
    return np.rint(values.clip(-_LARGEST, _LARGEST) * GRAIN) / GRAIN


def layered(passes: Iterable[DirectPass]) -> list[DirectPass]:
    """In the order in which they are applied, with what later ones have covered left out."""
    heard: list[DirectPass] = []
    for each in passes:
        left = 1.0 if each.part.replaces else 1 - each.share
        faded = (
            p._replace(share=p.share * left) if p.part.name == each.part.name else p for p in heard
        )
        heard = [*(p for p in faded if p.share), each]
    return sorted(heard, key=lambda each: not each.part.replaces)


def driven(rest: Pose, pose: Pose, passes: Sequence[DirectPass]) -> Pose:
    for part, values, share in layered(passes):
        if (share := share * min(float(values[0]), 1.0)) <= 0:
            continue
        if not part.replaces:
            own = _departed(rest, rest, part, values)
            pose = added(pose, rest, [Addition(part.name, own, part.joints, part.morphs, share)])
        elif share == 1:
            pose = _departed(rest, pose, part, values)
        else:
            pose = mix(pose, _departed(rest, pose, part, values), share)
    return pose


def _departed(rest: Pose, pose: Pose, part: DirectPart, values: Floats) -> Pose:
    """The pose, with the part's own channels as the values have them."""
    weights, turns, offsets = part.split(values)
    rotations, translations, morphs = pose.rotations, pose.translations, pose.morphs
    if len(weights):
        morphs = morphs.copy()
        morphs[part.morphs] = rest.morphs[part.morphs] + weights
    if len(turns):
        rotations = rotations.copy()
        rotations[part.turned] = quaternions.multiply(rest.rotations[part.turned], unit(turns))
    if len(offsets):
        translations = translations.copy()
        translations[part.moved] = rest.translations[part.moved] + offsets
    return Pose(rotations, translations, pose.scales, morphs)
