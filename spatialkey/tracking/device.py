"""All that was last heard of one device."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.tracking.events import Orientation, Point
from spatialkey.tracking.rate import RateMeter

_PACE_SECONDS = 1.0
# Stamps that stay behind for this long mean that the sender restarted; one that leaps this far
# ahead is believed only if the next agrees.
_RESTART, _LEAP = 0.25, 0.25
# A pause of this many seconds, and of this many usual intervals, breaks a movement.
_PAUSE, _PAUSE_INTERVALS = 0.05, 3


@dataclass
class Device:
    """
    Attributes:
        source: the number of its tracker. Controls alone tie it to none.
        heard_at, active_at: when its position last came, and when anything did.
        breaks: counts the pauses after which it may have turned up somewhere else.
        gone: whether it was said to be lost, and has not been heard since.
        axes: (3, 3), from those of its `rotation` to the stage's, if they differ.
        changes: counts what has come of its shapes and bones.
    """

    counted_from: float
    source: int | None = None
    position: Point | None = None
    heard_at: float = -math.inf
    active_at: float = -math.inf
    breaks: int = 0
    gone: bool = False
    rotation: Orientation | None = None
    axes: Floats | None = None
    viseme: tuple[str, float] | None = None
    controls: dict[str, float] = field(default_factory=dict)
    shapes: dict[str, float] = field(default_factory=dict)
    bones: dict[str, Sequence[float]] = field(default_factory=dict)
    changes: int = 0
    meter: RateMeter = field(default_factory=RateMeter)
    _pace: float = 0.0
    _count: int = 0
    _stamp: float | None = None
    _leapt_to: float = math.inf
    _late_since: float = math.inf

    @property
    def is_placed(self) -> bool:
        """Whether it is a kind that has a position."""
        return self.heard_at > -math.inf

    def rate(self, now: float) -> float:
        return self.meter.rate if now - self.active_at <= _PACE_SECONDS else 0.0

    def hear(self, position: Point | None, now: float) -> None:
        pause, counted = now - self.heard_at, self.heard_at - self.counted_from
        pace = self._pace or (self._count / counted if counted > 0.1 else 0.0)
        self.breaks += pause > max(_PAUSE, _PAUSE_INTERVALS / pace if pace else 0)
        self._count += 1
        if pause > _PACE_SECONDS:
            self._pace, self._count, self.counted_from = 0.0, 0, now
        elif (elapsed := now - self.counted_from) >= _PACE_SECONDS:
            self._pace, self._count, self.counted_from = self._count / elapsed, 0, now
        self.position, self.heard_at = position, now

    def is_late(self, stamp: float, now: float) -> bool:
        ahead = 0.0 if self._stamp is None else stamp - self._stamp
        if ahead < 0:
            self._late_since = min(self._late_since, now)
            if now - self._late_since < _RESTART:
                return True
        self._late_since = math.inf
        if ahead > now - self.heard_at + _LEAP and not 0 <= stamp - self._leapt_to < 1:
            self._leapt_to = stamp
        else:
            self._stamp = stamp
        return False

    def quaternion(self) -> Floats | None:
        """Its rotation, in the stage's axes."""
        if self.rotation is None:
            return None
        turn = np.array(self.rotation, float)
        if len(turn) == 3:
            x, y, z = quaternions.from_rotvec(np.diag(turn))
            turn = quaternions.multiply(quaternions.multiply(x, y), z)
        elif len(turn) == 9:
            turn = quaternions.from_matrix(turn.reshape(3, 3))
        turn /= math.hypot(*turn.tolist())
        return turn if self.axes is None else in_axes(turn, self.axes)


def in_axes(turn: Floats, axes: Floats) -> Floats:
    """The same quaternion, for points that a (3, 3) matrix has turned, scaled or mirrored."""
    return np.append(axes @ turn[:3] / np.cbrt(np.linalg.det(axes)), turn[3])


def is_orientation(values: Orientation) -> bool:
    size = math.hypot(*values)
    return size < 1e3 and (len(values) == 3 or size > 0.1)
