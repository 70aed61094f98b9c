"""From what is written to words, and from words that no dictionary has to phones."""

import re
import unicodedata
from collections.abc import Callable

from anyascii import anyascii

# Gives a word's phones, parted by spaces, or None.
Dictionary = Callable[[str], str | None]

_SIGNS = {"&": "and", "%": "percent", "+": "plus", "@": "at", "=": "equals"}
_MONEY = {"$": "dollars", "£": "pounds", "€": "euros"}
_NUMBER = re.compile(r"([$£€])?(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d+)|(st|nd|rd|th)\b)?")
_MOST_DIGITS = 12
_ENDINGS = {"'s": "Z", "s": "Z", "ed": "D", "d": "D", "ing": "IH NG", "ly": "L IY", "er": "ER"}


def _table(text: str) -> dict[str, str]:
    return {key: phones for key, _, phones in (e.strip().partition(" ") for e in text.split(","))}


# Letters as most languages say them, and then where English differs. Only the lips need be right.
_USUAL = _table(
    "a AA, e EH, i IY, o AO, u UW, y IY, b B, c K, d D, f F, g G, h, j Y, k K, l L, m M, n N, p P,"
    " q K, r R, s S, t T, v V, w V, x K S, z S, ' , sch SH, sh SH, ch CH, zh ZH, ph F, ng NG,"
    " ce S EH, ci S IY, ou UW, ei AY, eau OW, ck K, que K EH"
)
_ENGLISH = _USUAL | _table(
    "a AE, i IH, o AA, u AH, h HH, j JH, w W, z Z, th TH, wh W, gh, qu K W, que K, ee IY, ea IY,"
    " ie IY, ei EY, oo UW, ou AW, ow OW, oa OW, oi OY, oy OY, ai EY, ay EY, ey IY, au AO, aw AO,"
    " er ER, ir ER, ur ER, or AO R, ar AA R, igh AY, tion SH AH N"
)


def words_in(text: str) -> list[str]:
    """In plain lower-case letters, with numbers and signs spelt out in English."""
    text = "".join(" " if unicodedata.category(c) == "So" else c for c in text)  # Emoji, notes.
    text = _NUMBER.sub(_spelt, text.lower())
    text = re.sub("[&%+@=]", lambda sign: f" {_SIGNS[sign[0]]} ", text)
    return re.findall(r"[a-z]{1,40}(?:'[a-z]{1,40})?", anyascii(text).lower())


def guesses(word: str, dictionary: Dictionary) -> list[str]:
    """Ways to say a word that the dictionary lacks."""
    for ending, phones in _ENDINGS.items():
        if word.endswith(ending) and (stem := dictionary(word.removesuffix(ending))):
            return [f"{stem} {phones}", as_spelt(word)]
    silent_e = re.sub(r"(?<=[aeiouy][^aeiouc])e$", "", word)
    return [_sounded(re.sub("(?<!o)o$", "ow", silent_e), _ENGLISH), as_spelt(word)]


def as_spelt(word: str) -> str:
    """As a language that is written as it is spoken would say it."""
    return _sounded(word, _USUAL)


def _sounded(word: str, table: dict[str, str]) -> str:
    pattern = "|".join(sorted(table, key=len, reverse=True))
    parts = re.findall(pattern, re.sub(r"([^aeiou])\1", r"\1", word))
    return " ".join(filter(None, map(table.get, parts))) or "AH"


def _spelt(number: re.Match[str]) -> str:
    import inflect  # It takes a second, and most lines have no numbers.

    money, written, decimals, ordinal = number.groups()
    digits, words = written.replace(",", ""), inflect.engine().number_to_words
    is_year = len(written) == 4 and "1100" < written < "2100" and not (money or decimals)
    if len(digits) > _MOST_DIGITS or digits.startswith("0"):
        said = [words(digit) for digit in digits]
    elif ordinal:
        said = [inflect.engine().ordinal(words(digits))]
    elif is_year and digits[1:3] != "00":
        century, rest = words(digits[:2]), int(digits[2:])
        said = [century, "oh " * (rest < 10) + words(rest) if rest else "hundred"]
    else:
        said = [words(digits)]
    if money:
        said += [_MONEY[money], *([words(decimals[:2])] if decimals else [])]
    elif decimals:
        said += ["point", *map(words, decimals)]
    return f" {' '.join(said)} "
