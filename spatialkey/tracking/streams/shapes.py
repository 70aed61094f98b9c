"""A pose's morphs as the weights of the expressions that a receiver knows."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats, Ints, frozen
from spatialkey.base.compiled import compiled
from spatialkey.character.character import Character
from spatialkey.character.expressions import expression_weights, tabulated
from spatialkey.character.face.movements import face_of
from spatialkey.character.face.namesakes import namesakes_of
from spatialkey.character.face.vocabulary import plain
from spatialkey.character.overrides import GROUPS, Overrides, before_overrides
from spatialkey.tracking.streams.avatar import Avatar
from spatialkey.tracking.streams.names import PRESETS, preset_of

_SPOKEN_FOR = {name.casefold() for names in PRESETS.items() for name in names}


class _Face(NamedTuple):
    """
    Attributes:
        offsets: what each of its expressions adds to the morphs.
        presets: the expression that plays each of VRM 1's.
        morphs: those that go under their own names.
    """

    offsets: Mapping[str, Floats]
    presets: dict[str, str]
    morphs: dict[str, int]


class ShapeEncoder:
    """If the avatar is not the character's own, it is sent only what it knows, and that once.

    Attributes:
        names: one for each value.
    """

    def __init__(self, character: Character, avatar: Avatar, *, is_own: bool) -> None:
        offsets, presets, morphs = (_declared if character.expressions else _guessed)(character)
        custom = {name: name for name in offsets if name not in presets.values()}
        spellings = {
            preset: avatar.presets.get(preset, (PRESETS.get(preset, preset),)) for preset in presets
        }
        if not is_own:
            known = {plain(name): name for name in avatar.shapes}
            morphs = {known[plain(n)]: morph for n, morph in morphs.items() if plain(n) in known}
            custom = {known[plain(name)]: name for name in custom if plain(name) in known}
            spellings = {
                preset: names
                for preset, names in spellings.items()
                if (preset in avatar.presets or not avatar.presets)
                and not offsets[presets[preset]][list(morphs.values())].any()
            }
        sources = {name: presets[preset] for preset in spellings for name in spellings[preset]}
        sources = {
            name: source for name, source in (sources | custom).items() if name not in morphs
        }
        order, table = tabulated(offsets)
        none = np.zeros((len(order), len(GROUPS)), np.int64)
        rules = character.overrides or Overrides(
            table, none.sum(axis=1) > 0, none.sum(axis=1), none
        )
        self._rest, self._rules = frozen(character.rest.morphs), rules._replace(table=table)
        rows = {name: row for row, name in enumerate(order)}
        self._morphs = np.array(list(morphs.values()), np.int64)
        self._rows = np.array([rows.get(source, -1) for source in sources.values()], np.int64)
        self.names = [*morphs, *sources]

    def values(self, morphs: Floats) -> Floats:
        return _values(self._rules, self._rest, morphs, self._morphs, self._rows)


@compiled
def _values(rules: Overrides, rest: Floats, morphs: Floats, chosen: Ints, rows: Ints) -> Floats:
    weights = before_overrides(rules, expression_weights(rules.table, rest, morphs))
    values = np.zeros(len(chosen) + len(rows))
    for index, morph in enumerate(chosen):
        values[index] = min(max(morphs[morph], 0.0), 1.0)
    for index, row in enumerate(rows):
        if row >= 0:
            values[len(chosen) + index] = min(weights[row], 1.0)
    return values


def _declared(character: Character) -> _Face:
    """A morph that an expression moves goes as that. Some receivers ignore the case of names."""
    offsets = {name: each - character.rest.morphs for name, each in character.expressions.items()}
    presets = {preset: name for preset, name in character.presets.items() if name in offsets}
    bound = np.any(list(offsets.values()), axis=0)
    taken = _SPOKEN_FOR | {name.casefold() for name in offsets}
    groups = namesakes_of(character).items()
    free = {n: int(g[0]) for n, g in groups if not bound[g].any() and n.casefold() not in taken}
    return _Face(offsets, presets, free)


def _guessed(character: Character) -> _Face:
    """Each preset is the morph that is named for it, or else what the face makes it of."""
    groups, count = namesakes_of(character), len(character.morph_names)
    named = {preset_of(name): morphs for name, morphs in reversed(groups.items())}
    offsets: dict[str, Floats] = {}
    for preset, old in PRESETS.items() if count else ():
        if old in named:
            offsets[preset] = np.isin(np.arange(count), named[old]).astype(float)
        elif made := face_of(character).get(preset):
            is_look_by_bones = preset.startswith("look") and made.turns.any()
            offsets |= {preset: made.morphs} if made.morphs.any() and not is_look_by_bones else {}
    own = {name: int(morphs[0]) for name, morphs in groups.items()}
    return _Face(offsets, {preset: preset for preset in offsets}, own)
