"""The cursor's path for a run of visemes.

Each viseme's target leads for as long as the viseme lasts. The cursor comes from the side where the
mouth is most like the one before, and leaves by the side most like the next. Where those two places
are apart, it hops, between two frames, so that nothing on the way is ever shown.
"""

from collections.abc import Sequence

import numpy as np

from spatialkey.base.arrays import Bools, Floats
from spatialkey.motion.path import Curve
from spatialkey.motion.speech.mouths import Mouths
from spatialkey.motion.speech.visemes import REST, Viseme

_TICK = 1 / 600  # Frames at 24, 25, 30, 50, 60 and 120 a second all fall on these.
_HOP = 0.2 * _TICK
# Seconds: to ease into a viseme or out of it, the same for rest, and for lips that meet.
_EASE, _RELAX, _SNAP = 0.055, 0.09, 0.006
_HELD = 1 / 24 + 2 * _SNAP + 2 * _TICK  # So that lips are shut on a whole frame.
_SHORTEST = 0.015
_CONTACTS = ("pp", "ff")
# How far a consonant of the tongue takes on the lips of the sounds round it.
_YIELDING = {"kk": 0.4, "nn": 0.3, "dd": 0.25, "rr": 0.15, "th": 0.15, "ss": 0.15}


def speech_curve(mouths: Mouths, visemes: Sequence[Viseme], start: float, end: float) -> Curve:
    """For a sound that lasts from `start` to `end` of a take. Its visemes count from its start."""
    run = _unbroken(visemes, end - start)
    names = [each.name for each in run]
    contact = np.isin(names, _CONTACTS)
    edges = _with_contacts_held([each.start for each in run] + [run[-1].end], contact) + start
    edges = (np.floor(edges / _TICK + 1e-6) + 0.5) * _TICK

    rest, full = mouths.mixes[REST], np.array([mouths.mixes[name] for name in names])
    held = rest + (full - rest) * np.array([[each.strength] for each in run])
    padded = np.vstack([rest, held, rest])
    yielding = np.array([[_YIELDING.get(name, 0.0)] for name in names])
    held += yielding * ((padded[:-2] + padded[2:]) / 2 - held)
    # Two meet half way, but lips that touch part only once their own time is over.
    pull = np.concatenate([[1], np.where(contact, 3.0, 1.0), [1]])[:, None]
    pulled = np.vstack([rest, held, rest]) * pull
    meetings = (pulled[:-1] + pulled[1:]) / (pull[:-1] + pull[1:])

    ease = np.where(contact, _SNAP, np.where(np.equal(names, REST), _RELAX, _EASE))
    ease = np.minimum(ease, 0.45 * np.diff(edges))
    first, last = edges[:-1], edges[1:]
    times = np.column_stack([first + _HOP, first + ease, last - ease, last - _HOP])
    mixes = np.stack([meetings[:-1], held, held, meetings[1:]], axis=1)
    places = mouths.places(full.argmax(axis=1).repeat(4), mixes.reshape(times.size, -1))
    whole = Curve(times.ravel(), places).between(0.0, max(end, run[-2].end + start + _RELAX))
    return whole.without_holds()


def _unbroken(visemes: Sequence[Viseme], duration: float) -> list[Viseme]:
    """With rests before, between and after them, and no two alike in a row."""
    run = [Viseme(REST, -1.0, visemes[0].start if visemes else 0.0)]
    for viseme in visemes:
        last = run[-1]
        if viseme.start - last.end > _SHORTEST:
            run += [Viseme(REST, last.end, viseme.start), viseme]
        elif viseme.name == last.name:
            run[-1] = last._replace(end=viseme.end, strength=max(last.strength, viseme.strength))
        else:
            run.append(viseme)
    return [*run, Viseme(REST, run[-1].end, max(duration, run[-1].end) + 1)]


def _with_contacts_held(times: list[float], contact: Bools) -> Floats:
    """A contact that is too brief takes time from both of its neighbours."""
    for index in np.flatnonzero(contact).tolist():
        before, start, end, after = times[index - 1 : index + 3]
        if (lack := _HELD - (end - start)) > 0:
            early = 0.0 if contact[index - 1] else max(start - before - _SHORTEST, 0)
            late = max(after - end - _SHORTEST, 0)
            earlier = min(max(lack / 2, lack - late), early)
            times[index : index + 2] = start - earlier, end + min(lack - earlier, late)
    return np.array(times)
