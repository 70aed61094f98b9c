"""Recovering each expression's weight from a pose, which has only morph weights."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Bools, Floats, Ints
from spatialkey.base.compiled import compiled


class Expressions(NamedTuple):
    """One row for each. Those that move more morphs come first.

    Attributes:
        morphs: (m,), those that any expression moves.
        offsets: (n, m), what each adds to them.
        witnesses: (n, m), the morphs that limit each one's weight.
        composite: (n,), those that later ones can add up to.
        to_weights: (n, m), undoes the offsets of those that are not.
    """

    morphs: Ints
    offsets: Floats
    witnesses: Bools
    composite: Bools
    to_weights: Floats


def tabulated(
    offsets: Mapping[str, Floats], *, whole: bool = False
) -> tuple[list[str], Expressions]:
    """From what each adds to the morphs. The names are the rows', without those that add nothing.

    Of two that are alike, the earlier is recognised. One that has morphs of its own is known by
    those, since another space may have taken over the others; unless all must be there `whole`.
    """
    names = [name for name, each in offsets.items() if each.any()]
    names.sort(key=lambda name: -np.count_nonzero(offsets[name]))
    morphs = np.flatnonzero(np.any([offsets[name] for name in names], axis=0))
    rows = np.array([offsets[name][morphs] for name in names]).reshape(len(names), len(morphs))
    simple = _independent(rows[::-1])[::-1]
    to_weights = np.zeros_like(rows)
    to_weights[simple] = np.linalg.pinv(rows[simple]).T
    used = rows != 0
    own = used & (used.sum(axis=0) == 1) & (not whole)
    witnesses = np.where(own.any(axis=1, keepdims=True), own, used)
    return names, Expressions(morphs, rows, witnesses, ~simple, to_weights)


def _independent(rows: Floats) -> Bools:
    """Which are no sum of those before them."""
    found, left = np.zeros(len(rows), bool), rows.copy()
    for index, row in enumerate(left):
        if (size := np.linalg.norm(row)) > 1e-6:
            found[index] = True
            left[index + 1 :] -= np.outer(left[index + 1 :] @ row, row) / size**2
    return found


@compiled
def expression_weights(table: Expressions, rest: Floats, morphs: Floats) -> Floats:
    """No expression has more than its least used witness allows. A composite takes all of that."""
    left, weights = np.empty(len(table.morphs)), np.zeros(len(table.offsets))
    for column, morph in enumerate(table.morphs):
        left[column] = morphs[morph] - rest[morph]
    for row, offsets in enumerate(table.offsets):
        most, fitted = np.inf, 0.0
        for column, offset in enumerate(offsets):
            if table.witnesses[row, column]:
                most = min(most, left[column] / offset)
            fitted += table.to_weights[row, column] * left[column]
        weights[row] = max(most if table.composite[row] else min(most, fitted), 0.0)
        for column, offset in enumerate(offsets):
            left[column] -= weights[row] * offset
    return weights
