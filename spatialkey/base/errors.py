"""The one error and the one warning that users see."""

import difflib
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_MOST_CHOICES = 12
_LONGEST_MESSAGE = 900


class SpatialkeyError(ValueError):
    """Bad input. The message is one line that names the file, the place and the cause."""

    def __init__(self, message: object) -> None:
        line, half = one_line(message), _LONGEST_MESSAGE // 2
        super().__init__(line if len(line) <= 2 * half else f"{line[:half]}...{line[-half:]}")


class SpatialkeyWarning(UserWarning):
    """Something was missing or odd, and the work went on without it."""


def warn(message: str) -> None:
    warnings.warn(message, SpatialkeyWarning, stacklevel=2)


def one_line(message: object) -> str:
    """The message with line breaks and terminal control codes spelled out."""
    if (text := str(message)).isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def quoted(text: object) -> str:
    """A user's text as it appears in a message: in quotes, on one line, and not endless."""
    line = one_line(str(text)[:71])
    return f'"{line}"' if len(line) <= 70 else f'"{line[:67]}..."'


def unknown(kind: str, name: object, choices: Iterable[str]) -> SpatialkeyError:
    """An error for a name that does not exist, with the nearest name or the valid ones."""
    names = list(choices)
    folded = {choice.casefold(): choice for choice in names}
    few = len(names) <= _MOST_CHOICES
    near = difflib.get_close_matches(str(name)[:200].casefold(), folded, 1, 0.6 if few else 0.0)
    message = f"no {kind} {quoted(name)}"
    if near:
        return SpatialkeyError(f"{message}; did you mean {quoted(folded[near[0]])}?")
    listed = ", ".join(one_line(choice) for choice in names) or "none"
    return SpatialkeyError(f"{message}; there are: {listed}")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Prefix errors raised inside with the file or the place that they concern."""
    try:
        yield
    except SpatialkeyError as error:
        raise SpatialkeyError(f"{one_line(place)}: {error}") from None
