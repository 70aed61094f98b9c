"""Visemes over time: what any recogniser gives, and all that the cursor needs."""

from collections.abc import Sequence
from typing import NamedTuple

REST = "rest"
# Oculus's fifteen, by the names that a ready layout gives them, with `iy` (see) apart from `ih`.
_PHONES = {
    "pp": "P B M",
    "ff": "F V",
    "th": "TH DH",
    "dd": "T D",
    "kk": "K G NG",
    "ch": "CH JH SH ZH",
    "ss": "S Z",
    "nn": "N L",
    "rr": "R ER",
    "aa": "AA AE AH AY AW HH",
    "ee": "EH EY",
    "ih": "IH",
    "iy": "IY Y",
    "oh": "AO OW OY",
    "ou": "UW UH W",
}
VISEME_OF = {phone: viseme for viseme, phones in _PHONES.items() for phone in phones.split()}
VOWELS = ("aa", "ee", "ih", "iy", "oh", "ou")
_GLIDES = {"AY": "ih", "AW": "ou", "OY": "ih", "OW": "ou"}
_GLIDE, _LONG_VOWEL = 0.22, 0.16  # The share of a long diphthong that its second shape has.
_UNSTRESSED = 0.75
_SHORTEST_PAUSE = 0.09


class Phone(NamedTuple):
    """An ARPAbet name, or any other for a pause. `loudness` is 1 for the voice's usual vowel."""

    name: str
    start: float
    end: float
    loudness: float


class Viseme(NamedTuple):
    """It lasts from `start` to `end` seconds, and goes `strength` of the way from rest."""

    name: str
    start: float
    end: float
    strength: float = 1.0


def visemes_of(phones: Sequence[Phone]) -> list[Viseme]:
    """In order. Between those that do not touch, the mouth rests."""
    spoken, visemes = [each for each in phones if each.name in VISEME_OF], list[Viseme]()
    for (name, start, end, loudness), after in zip(spoken, [*spoken[1:], None], strict=False):
        viseme = VISEME_OF[name]
        if after and after.start - end < _SHORTEST_PAUSE:
            end = after.start
            if name == "HH":  # A breath through the shape that follows.
                viseme = VISEME_OF[after.name]
        strength = 1.0
        if viseme in VOWELS:
            # Lips round as much for a quiet vowel; it is the jaw that drops with effort.
            least = 0.85 if viseme == "ou" else 0.6
            strength = min(least + (1 - least) * loudness, 1) * (_UNSTRESSED if name == "AH" else 1)
        if name in _GLIDES and end - start > _LONG_VOWEL:
            turn = end - _GLIDE * (end - start)
            visemes.append(Viseme(viseme, start, turn, strength))
            viseme, start = _GLIDES[name], turn
        visemes.append(Viseme(viseme, start, end, strength))
    return visemes
