"""The selected walk's footprints in the picture, and dragging one."""

from collections.abc import Callable

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.motion.layers.travel import TravelLayer
from spatialkey.motion.transitions.reel import in_space, on_floor
from spatialkey.motion.travel.physique import physique_of
from spatialkey.render.strokes import Strokes
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.overlays import AFTER, BEFORE
from spatialkey.studio.viewport.tool import on_the_floor
from spatialkey.studio.widgets.pointer import Pointer

_ROUND = np.exp(2j * np.pi * np.arange(17) / 16)
_SOLE = _ROUND.real + 1j * _ROUND.imag * (0.85 + 0.2 * _ROUND.real)  # Wider at the toe.
_REACH, _ABOVE = 12, 0.003  # Pixels; and the share of the size by which it clears the floor.


def _outlines(session: Session) -> tuple[Floats, Floats] | None:
    """(prints, points, 3) on the stage, and each one's side."""
    key, layer = session.takes.layer_key, session.takes.selected_layer
    if not (key and isinstance(layer, TravelLayer) and (found := session.walks.footprints(key))):
        return None
    if (shown := session.frame.actors.get(key[0])) is None:
        return None
    (places, prints, turn), character = found, layer.walk.character
    half, floor = physique_of(character).feet[0].half, shown.origin[1] + character.floor
    sole = np.outer(
        np.exp(1j * (prints.headings + turn)), _SOLE.real * half.real + 1j * _SOLE.imag * half.imag
    )
    heights = floor + prints.heights + _ABOVE * character.size
    return in_space(places[:, None] + sole, heights[:, None]), prints.sides


def draw_footprints(strokes: Strokes, session: Session) -> bool:
    """Left ones are blue, and right ones orange. Says whether there are any."""
    if (found := _outlines(session)) is None:
        return False
    outlines, sides = found
    ends = np.stack([outlines[:, :-1], outlines[:, 1:]], axis=2).reshape(-1, 2, 3)
    tints = np.where(sides[:, None] > 0, BEFORE, AFTER).repeat(len(_SOLE) - 1, axis=0)
    strokes.segments(ends, tints, 2.5)
    return True


def footprint_drag(session: Session, pointer: Pointer) -> Callable[[Pointer], None] | None:
    """If one is under the pointer."""
    if (found := _outlines(session)) is None:
        return None
    view, middles = session.picture_view, found[0][:, :-1].mean(axis=1)
    gaps = lengths(view.project(middles) - pointer.pixel)
    if gaps[number := int(gaps.argmin())] > _REACH:
        return None
    move = session.walks.moving_print(session.takes.require_layer(), number)
    slip = view.project(middles[number]) - pointer.pixel

    def drag(now: Pointer) -> None:
        if (point := on_the_floor(view, now.pixel + slip, middles[number, 1])) is not None:
            move(complex(on_floor(point)))

    return drag
