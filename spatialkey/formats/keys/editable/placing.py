"""Choosing the keys of a stretch: adding them where the curves stray, and sliding them about."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from spatialkey.base.arrays import Bools, Floats, Ints
from spatialkey.formats.keys.editable.fitting import Fitter

# Given each frame's values, each one's error. At 1 it is just within the tolerance.
Measure = Callable[[Floats], Floats]

_REWEIGHTINGS = 6
_HOPELESS = 2.0  # An error that no weighting will mend.
_FAR = 8.0  # From this error, there is no call to place keys with care.
_NEARLY_WORST = 0.8  # Lesser errors wait, since weighting may yet mend them.
_APART = 3  # Keys this far apart hardly affect each other, so they are tried together.


def placed(
    fitter: Fitter, forced: Bools, turns: Floats, exact: Measure, rough: Measure | None
) -> tuple[Ints, Floats]:
    """The keys, and their curves. `forced` has each frame, and `turns` its quaternions.

    With a `rough` measure, which is quick, keys are slid to where they do most.
    """

    keys: Ints = np.flatnonzero(forced)
    while True:
        curves, errors = _best(fitter, keys, exact, len(forced))
        worst = np.maximum(np.maximum.reduceat(errors, keys[:-1]), errors[keys[1:]])
        # Importers turn the short way from key to key.
        worst[(np.vecdot(turns[keys[:-1]], turns[keys[1:]]) < 0.05).any(axis=1)] = np.inf
        if worst.max() <= 1 or len(keys) == len(forced):
            return keys, curves
        keys = _split(keys, worst)
        if rough and worst.max() < 2 * _FAR:
            keys = _slid(fitter, keys, forced, rough)


def _best(fitter: Fitter, keys: Ints, exact: Measure, count: int) -> tuple[Floats, Floats]:
    """Least squares, weighted more and more towards the frames that are worst."""
    fit, weights, tries = fitter(keys), np.ones(count), []
    for _ in range(_REWEIGHTINGS):
        if len(keys) < count:
            fit.refine(weights)
        errors = np.max([exact(values) for values in fit.played()], axis=0)
        tries.append((fit.curves.copy(), errors))
        if not 1 < errors.max() < _HOPELESS:
            break
        weights *= errors + 0.1
        weights = (weights / ndimage.uniform_filter1d(weights, 25)).clip(0.02)
    return min(tries, key=lambda each: np.sum(each[1].clip(min=1) ** 4))


def _split(keys: Ints, worst: Floats) -> Ints:
    """Halve each segment that is far out, or the worst about; or the nearest that has room."""
    failing = worst > np.clip(_NEARLY_WORST * worst.max(), 1, _HOPELESS)
    failing &= worst >= ndimage.maximum_filter1d(worst, 2 * _APART - 1)
    roomy = np.flatnonzero(np.diff(keys) > 1)
    wanted = np.flatnonzero(failing | (worst > _FAR))
    chosen = roomy[np.abs(roomy - wanted[:, None]).argmin(axis=1)]
    return np.union1d(keys, (keys[chosen] + keys[chosen + 1]) // 2)


def _slid(fitter: Fitter, keys: Ints, forced: Bools, rough: Measure) -> Ints:
    """Each key goes a frame or two either way, if the curves round it are the better for it."""

    def costs(keys: Ints) -> Floats:
        (fit := fitter(keys)).refine(np.ones(len(forced)))
        return np.append(0, np.cumsum(rough(fit.played()[0]) ** 3))

    now = costs(keys)
    for phase in range(1, 1 + _APART):
        tried = np.arange(phase, len(keys) - 1, _APART)
        if not (tried := tried[~forced[keys[tried]]]).size:
            continue
        start = (keys[tried - 1] + keys[(tried - 2).clip(min=0)]) // 2
        end = 1 + (keys[tried + 1] + keys[(tried + 2).clip(max=len(keys) - 1)]) // 2
        best, least = keys.copy(), now[end] - now[start]
        for step in (-1, 1, -2, 2):
            other = keys.copy()
            room = np.abs(keys[tried + np.sign(step)] - keys[tried])
            other[tried] += step * (room > abs(step))
            then = costs(other)
            better = (cost := then[end] - then[start]) < least
            best[tried[better]], least = other[tried[better]], np.minimum(cost, least)
        if (best != keys).any():
            keys, now = best, costs(best)
    return keys
