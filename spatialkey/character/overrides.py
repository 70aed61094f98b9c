"""VRM's rules between expressions: some are all or nothing, and some hold others back."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Bools, Floats, Ints, frozen
from spatialkey.base.compiled import compiled
from spatialkey.character.expressions import Expressions, expression_weights, tabulated
from spatialkey.character.pose import Pose, adopted

# The presets that each kind of override holds back.
GROUPS = {
    "Mouth": ("aa", "ih", "ou", "ee", "oh"),
    "Blink": ("blink", "blinkLeft", "blinkRight"),
    "LookAt": ("lookUp", "lookDown", "lookLeft", "lookRight"),
}
NONE, BLEND, BLOCK = range(3)
_FAINT = 0.01  # A blend of targets leaves traces of every expression, which must block nothing.


class ExpressionRule(NamedTuple):
    """
    Attributes:
        group: among `GROUPS`, or -1.
        overrides: what it does to each group.
    """

    binary: bool
    group: int
    overrides: tuple[int, ...]


class Overrides(NamedTuple):
    """The other arrays have a row for each of the `table`'s, as its rule has it."""

    table: Expressions
    binary: Bools
    groups: Ints
    overrides: Ints

    @classmethod
    def of(
        cls, expressions: Mapping[str, Floats], rules: Mapping[str, ExpressionRule], rest: Floats
    ) -> "Overrides | None":
        """None if the rules change nothing."""
        offsets = {name: each - rest for name, each in expressions.items()}
        names, table = tabulated(offsets, whole=True)
        if not any(rules[name].binary or any(rules[name].overrides) for name in names):
            return None
        return cls(table, *map(np.array, zip(*(rules[name] for name in names), strict=True)))


def overridden(overrides: Overrides, rest: Pose, pose: Pose) -> Pose:
    morphs = frozen(_override(overrides, rest.morphs, pose.morphs))
    return adopted(pose.rotations, pose.translations, pose.scales, morphs)


@compiled
def _override(rules: Overrides, rest: Floats, morphs: Floats) -> Floats:
    weights = expression_weights(rules.table, rest, morphs)
    shown, held, result = weights.copy(), np.zeros(rules.overrides.shape[1]), morphs.copy()
    for row, weight in enumerate(weights):
        if rules.binary[row]:
            shown[row] = weight > 0.5
        for group, way in enumerate(rules.overrides[row]):
            if way != NONE and group != rules.groups[row]:
                held[group] += shown[row] if way == BLEND else 1.0 * (shown[row] > _FAINT)
    for row, group in enumerate(rules.groups):
        if group >= 0:
            shown[row] *= held[group] <= _FAINT if rules.binary[row] else max(1 - held[group], 0)
        for column, morph in enumerate(rules.table.morphs):
            result[morph] += (shown[row] - weights[row]) * rules.table.offsets[row, column]
    return result


@compiled
def before_overrides(rules: Overrides, shown: Floats) -> Floats:
    """Weights that the rules turn into those that are `shown`, for a player that applies them."""
    weights = shown.copy()
    for _ in range(rules.overrides.shape[1]):  # One that holds others back may be held itself.
        held = np.zeros(rules.overrides.shape[1])
        for row in range(len(weights)):
            for group, way in enumerate(rules.overrides[row]):
                if way != NONE and group != rules.groups[row]:
                    held[group] += weights[row] * (way == BLEND)
        for row, group in enumerate(rules.groups):
            if group >= 0 and not rules.binary[row] and held[group] < 1 - _FAINT:
                weights[row] = min(shown[row] / (1 - held[group]), 1.0)
    for row in range(len(weights)):
        if weights[row] <= _FAINT and rules.overrides[row].any():  # To a player, any trace blocks.
            weights[row] = 0.0
    return weights
