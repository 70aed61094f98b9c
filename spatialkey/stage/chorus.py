"""One performance given to several actors, each a little later and a little different."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.names import unused_name
from spatialkey.control.editing import spacing
from spatialkey.motion.layers.cursor import MOST_ANTICIPATION, CursorLayer, Nudge
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.layers.timing import Warp
from spatialkey.motion.path import MAX_SECONDS
from spatialkey.stage.actor import MOST_ACTORS, on_stage
from spatialkey.stage.performance import Performance

MOST_DELAY = 10.0
_ACROSS, _BACK = 0.75, 0.6  # Character sizes between neighbours, and between rows.
_ASIDE = 0.5  # Of the targets' spacing: how far a cursor is moved, at a style of 1.
_ALWAYS = (-2.0 * MAX_SECONDS, -1.0 * MAX_SECONDS, 1.0 * MAX_SECONDS, 2.0 * MAX_SECONDS)


def chorus_of(
    lead: Performance, count: int, delay: float, style: float, taken: Collection[str] = ()
) -> list[Performance]:
    """They stand in a wedge behind the lead. Each is `delay` seconds after the one before.

    `style`, from 0 to 1, moves each one's cursors aside among the targets, and varies its
    anticipation.
    """
    if not lead.actor.only_blends:
        raise SpatialkeyError("a chorus is for an actor that is performed with targets alone")
    if not 0 < count < MOST_ACTORS:
        raise SpatialkeyError(f"a chorus has 1 to {MOST_ACTORS - 1} actors")
    if not (0 <= delay <= MOST_DELAY and 0 <= style <= 1):
        raise SpatialkeyError(
            f"a chorus's delay is from 0 to {MOST_DELAY:g} s, and its style from 0 to 1"
        )
    actor, lead = lead.actor, lead.in_layers
    names, dice, chorus = {*taken, actor.name}, np.random.default_rng(0), []
    for number in range(1, count + 1):
        row = int((np.sqrt(8 * number + 1) - 1) / 2)
        seat = number - row * (row + 1) / 2 - row / 2
        offset = np.array([seat * _ACROSS, 0, -row * _BACK]) * actor.character.size
        names.add(name := unused_name(actor.name, names))
        late = lead.warped(Warp.slide(number * delay)) if delay else lead
        layers = tuple(_styled(layer, style, dice) for layer in late.layers)
        other = replace(actor, name=name, place=on_stage(offset, actor.place, actor.heading))
        chorus.append(replace(late, actor=other, layers=layers))
    return chorus


def _styled(layer: Layer, style: float, dice: np.random.Generator) -> Layer:
    if not (style and isinstance(layer, CursorLayer)):
        return layer
    places = layer.space.positions
    way = places[dice.integers(len(places))] - places.mean(axis=0)
    offset = way / (np.linalg.norm(way) or 1) * style * _ASIDE * spacing(layer.layout, layer.space)
    anticipation = min(layer.anticipation + style * dice.uniform(), MOST_ANTICIPATION)
    return replace(layer, nudges=(*layer.nudges, Nudge(_ALWAYS, offset)), anticipation=anticipation)
