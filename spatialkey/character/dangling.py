"""What joints' names say of hair, tails, skirts and the like."""

import re

KINDS = {
    "hair": r"hair|\b((pony|pig|twin) ?tail|braid|bang|fringe|ahoge)s?\b|髪",
    "tail": r"\btails?\b|尻尾|しっぽ",
    "ears": r"\bears?\b|耳",
    "skirt": r"skirt|\b(dress|coat|robe)\b|スカート",
    "cape": r"\b(cape|cloak|scarf)\b|マント",
    "ribbons": r"ribbon|リボン",
    "antennae": r"antenna",
}
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+")


def in_words(name: str) -> str:
    return _BETWEEN_WORDS.sub(" ", name).lower()


def kind_of(name: str) -> str | None:
    words = in_words(name)
    return next((kind for kind, pattern in KINDS.items() if re.search(pattern, words)), None)
