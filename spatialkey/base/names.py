"""Making names unique."""

from collections.abc import Container, Iterable


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, or the first of `name_2`, `name_3`... that is not taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def unique_names(names: Iterable[str]) -> tuple[str, ...]:
    """The names in order, repeats numbered. A name that occurs once is never changed."""
    given = list(names)
    taken, seen, result = set(given), set(), []
    for name in given:
        result.append(unused_name(name, taken) if name in seen else name)
        seen.add(name)
        taken.add(result[-1])
    return tuple(result)
