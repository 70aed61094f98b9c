"""Finding an utterance among the words that were given, which may be wrong or out of order."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import count, pairwise

import numpy as np

from spatialkey.motion.speech.visemes import VISEME_OF

# From one state to another, with a probability, and a word unless it is free.
Arc = tuple[int, int, float] | tuple[int, int, float, str]
START, END = 0, 1

_PHONES = list(VISEME_OF)
_LOOKS = np.array(list(VISEME_OF.values()))
# What it costs to hear one phone for another, where a missed or an added one costs 1.
_CONFUSION = np.where(_LOOKS[:, None] == _LOOKS, 0.4, 0.9) * (1 - np.eye(len(_PHONES)))
_SKIP, _JUMP = 0.3, 4.0  # For each phone between the last utterance and this one, and at most.
_SPARE = 2  # Words that may be added or left out at each end.
# The odds of each phone that was heard in place of the script's, in English and otherwise.
_DOUBT, _FOREIGN_DOUBT = 1e-6, 1e-12


class Script:
    """`phones` has one way to say each word."""

    def __init__(self, words: Sequence[str], phones: Sequence[str], *, foreign: bool) -> None:
        self.words, self._reached, self._foreign = words, 0, foreign
        self._doubt = _FOREIGN_DOUBT if foreign else _DOUBT
        self._starts = np.cumsum([0, *(len(each.split()) for each in phones)])
        self._phones = np.array([_PHONES.index(p) for each in phones for p in each.split()])

    def passage(self, heard: Sequence[str], shares: tuple[float, float]) -> tuple[range, range]:
        """The words at which an utterance may begin, and those before which it may end.

        It has these phones, and lies between these shares of all the speech. Too little of another
        language is heard aright, so that is taken to go at an even pace.
        """
        if self._foreign:
            ends = np.searchsorted(self._starts, np.multiply(shares, self._starts[-1])).tolist()
            spares = [0 if share in (0, 1) else 2 * _SPARE for share in shares]
        else:
            ends, spares = self._likest(heard), [_SPARE] * 2
        begin, end = (
            range(max(word - spare, 0), min(word + spare, len(self.words)) + 1)
            for word, spare in zip(ends, spares, strict=True)
        )
        return begin, end

    def _likest(self, heard: Sequence[str]) -> list[int]:
        """Where the words begin and end that sound most like these, by preference the next ones."""
        places = np.arange(len(self._phones) + 1)
        costs, origins = np.full(len(places), 1e9), places
        costs[self._starts] = np.minimum(_SKIP * np.abs(self._starts - self._reached), _JUMP)
        # An edit distance, a row at a time, that remembers where each best match began.
        for phone in heard:
            matched = np.append(1e9, costs[:-1] + _CONFUSION[_PHONES.index(phone), self._phones])
            origins = np.where(matched <= costs + 1, np.roll(origins, 1), origins)
            costs = np.minimum(matched, costs + 1) - places
            least = np.minimum.accumulate(costs)
            origins = origins[np.maximum.accumulate(np.where(costs == least, places, 0))]
            costs = least + places
        last = int(costs[self._starts].argmin())
        self._reached = self._starts[last]
        return [int(np.searchsorted(self._starts, origins[self._reached])), last]

    def grammar(self, begins: range, ends: range, heard: Sequence[tuple[str, int]]) -> list[Arc]:
        """A way through a passage, with unlikely detours wherever other words were heard.

        `heard` has those words, and the number of phones in each.
        """
        words = self.words[begins[0] : ends[-1]]
        own = range(2, len(words) + 3)
        arcs: list[Arc] = [(a, b, 1.0, w) for (a, b), w in zip(pairwise(own), words, strict=True)]
        arcs += [(START, state, 1.0) for state in own[: len(begins)]]
        arcs += [(state, END, 1.0) for state in own[-len(ends) :]]
        unused = count(own.stop)
        matcher = SequenceMatcher(None, words, [word for word, _ in heard], autojunk=False)
        for kind, start, stop, begin, end in matcher.get_opcodes():
            detour = heard[begin:end]
            if kind == "equal":
                continue
            states = [own[start], *(next(unused) for _ in detour)]
            steps = zip(pairwise(states), detour, strict=True)
            arcs += [(a, b, max(self._doubt**n, 1e-300), word) for (a, b), (word, n) in steps]
            arcs.append((states[-1], own[stop], 1.0 if detour else self._doubt**2))
        return arcs
