"""How long work says how far it is."""

from collections.abc import Callable

# Told what is being done, how many parts of it are finished, and how many there are.
Progress = Callable[[str, int, int], None]


def ignore_progress(activity: str, done: int, total: int) -> None:
    pass
