"""A blend space: one stride of each of several clips, mixed for a speed, a turn and a style."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from spatialkey.base.arrays import Floats, interpolated, lengths, unit
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.base.immutable import Immutable
from spatialkey.character.pose import CHANNELS, Pose, mix, pick
from spatialkey.motion.transitions.gaits import TRAVELLING
from spatialkey.motion.transitions.reel import FPS, Reel, feet_of

_SLOWEST, _FASTEST = 0.6, 1.5  # The rates at which a mix may be played, to make up its speed.
_TURN, _SHARP = (
    1.0,
    30.0,
)  # Radians a second that count as its usual speed; how closely weights fit.


class _Stride(NamedTuple):
    """One cycle from a landing of the first foot, in a set number of frames.

    Attributes:
        moves: (frames, 3): from each to the next, z and x as it faces, and radians.
        seconds: 0 for a clip that stands, which takes as long as the others do.
    """

    poses: Pose
    contacts: Floats
    moves: Floats
    seconds: float


class Mix(NamedTuple):
    """A reel to play at `rate`, turning by `veer` radians a second more."""

    reel: Reel
    rate: float
    veer: float


@dataclass(frozen=True, eq=False)
class BlendSpace(Immutable):
    name: str
    reels: tuple[Reel, ...]

    def __post_init__(self) -> None:
        if not any(self._cycles):
            raise SpatialkeyError("a blend space needs a clip that travels by whole strides")
        for reel, cycle in zip(self.reels, self._cycles, strict=True):
            if cycle is None and _speed(reel) > TRAVELLING:
                raise SpatialkeyError(f"{quoted(reel.name)} travels, but has no whole stride")

    @cached_property
    def _cycles(self) -> list[tuple[float, float] | None]:
        return [_cycle_of(reel) if _speed(reel) > TRAVELLING else None for reel in self.reels]

    @cached_property
    def _strides(self) -> list[_Stride]:
        count = round(np.mean([np.ptp(each) for each in self._cycles if each]))
        return [_stride(*pair, count) for pair in zip(self.reels, self._cycles, strict=True)]

    @cached_property
    def samples(self) -> Floats:
        """(clips, 3): each one's metres a second, radians a second, and style."""
        rates = [
            (*_rates(each.moves, each.seconds or 1.0), reel.style)
            for each, reel in zip(self._strides, self.reels, strict=True)
        ]
        return np.array(rates)

    @cached_property
    def pace(self) -> float:
        return float(
            np.median([row[0] for row, c in zip(self.samples, self._cycles, strict=True) if c])
        )

    @property
    def stands(self) -> bool:
        return not all(self._cycles)

    @cached_property
    def usual(self) -> Reel:
        """What a transition into it plays."""
        return self.mix(self.pace, 0.0, self.reels[0].style).reel

    def weights(self, speed: float, turn: float, style: float) -> Floats:
        """(clips,), none below 0, summing to 1: the nearest clips whose mix comes nearest."""
        gaps = (self.samples - [speed, turn, style]) / [self.pace, _TURN, 1]
        rows = np.vstack([_SHARP * gaps.T, np.full(len(gaps), 10 * _SHARP), np.diag(lengths(gaps))])
        weights = scipy.optimize.nnls(rows, 10 * _SHARP * np.eye(len(rows))[3])[0]
        return weights / weights.sum()

    def mix(self, speed: float, turn: float, style: float) -> Mix:
        weights, strides = self.weights(speed, turn, style), self._strides
        seconds, used = np.array([each.seconds for each in strides]), np.flatnonzero(weights)

        def mixed(arrays: list[Floats]) -> Floats:
            return sum((weights[n] * arrays[n] for n in used), np.zeros(()))

        rotations, *others = (mixed([getattr(s.poses, c) for s in strides]) for c in CHANNELS)
        moves, stepping = mixed([each.moves for each in strides]), weights * (seconds > 0)
        contacts = sum(
            w * s.contacts
            for w, s in zip(stepping if stepping.any() else weights, strides, strict=True)
        )
        headings = np.append(0, moves[:, 2].cumsum())
        places = np.append(0, ((moves[:, :2] @ [1, 1j]) * np.exp(1j * headings[:-1])).cumsum())
        character, down = self.reels[0].character, contacts / (stepping.sum() or 1) > 0.5
        reel = Reel(
            self.name,
            character,
            Pose(unit(rotations), *others),
            places,
            headings,
            np.asarray(down, float),
        )
        vars(reel)["cyclic"] = True
        lasts = stepping @ seconds / stepping.sum() if stepping.any() else len(moves) / FPS
        own, turning = _rates(moves, lasts)
        hurry = float(np.clip(speed / own, _SLOWEST, _FASTEST)) if own > 1e-3 * self.pace else 1.0
        return Mix(reel, hurry * len(moves) / FPS / lasts, turn - hurry * turning)


def _rates(moves: Floats, seconds: float) -> tuple[float, float]:
    return float(lengths(moves[:, :2].sum(axis=0))) / seconds, float(moves[:, 2].sum()) / seconds


def _speed(reel: Reel) -> float:
    """In sizes a second, over its quickest second."""
    frames = max(min(FPS, reel.last), 1)
    gone = np.abs(reel.places[frames:] - reel.places[:-frames]).max(initial=0)
    return float(gone * FPS / frames / (reel.character.size or 1.0))


def _cycle_of(reel: Reel) -> tuple[float, float] | None:
    """The frames between which it makes the stride that closes best, of those at its full pace."""
    ankles = feet_of(reel.character)[0]
    if len(ankles) < 2:
        return None
    feet = reel.character.joint_positions(reel.poses)[:, ankles[:2], 2]
    lead = feet[:, 0] - feet[:, 1]
    lead = np.tile(lead[:-1], 3) if reel.cyclic else lead
    peaks = scipy.signal.find_peaks(lead, prominence=0.3 * np.ptp(lead), distance=6)[0]
    if len(peaks) < 2:
        return None
    if reel.cyclic:
        return float(peaks[0]), float(peaks[1])
    speeds = np.abs(np.diff(reel.places[peaks])) / np.diff(peaks)
    gaps = lengths(np.diff(reel.likeness[peaks], axis=0)) + 0.3 * (
        1 - speeds / np.quantile(speeds, 0.75)
    ).clip(0)
    best = int(gaps.argmin())
    return float(peaks[best]), float(peaks[best + 1])


def _stride(reel: Reel, cycle: tuple[float, float] | None, count: int) -> _Stride:
    start, end = cycle or (0.0, 0.0)
    frames, along = np.linspace(start, end, count + 1), np.linspace(0, 1, count + 1)
    shown = frames % reel.last if reel.cyclic else frames
    rows = np.minimum(shown.astype(int), max(reel.last - 1, 0))
    poses = mix(
        pick(reel.poses, rows), pick(reel.poses, np.minimum(rows + 1, reel.last)), shown - rows
    )
    # Signed as the rest pose is, so that any two can be averaged. What the end lacks is spread out.
    signs = np.copysign(1, np.vecdot(poses.rotations, reel.character.stance.rotations))
    poses = replace(poses, rotations=poses.rotations * signs[..., None])
    channels = (getattr(poses, name) for name in CHANNELS)
    closed = Pose(*(each + np.multiply.outer(along, each[0] - each[-1]) for each in channels))
    travels = [reel.travel(reel.wrapped(frame), (end - start) / count) for frame in frames[:-1]]
    moves = np.array([(shift.real, shift.imag, turn) for shift, turn in travels])
    contacts = interpolated(shown, np.arange(reel.last + 1.0), reel.contacts)
    return _Stride(closed, contacts, moves, (end - start) / FPS)
