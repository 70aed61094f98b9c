"""What plays by itself under the performer: loops, takes and held expressions."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError, quoted, unknown
from spatialkey.base.step import STEP
from spatialkey.live.mapping.mixer import Wanted
from spatialkey.motion.layers.direct import DirectPart
from spatialkey.stage.handles import Handle
from spatialkey.stage.take import Take
from spatialkey.tracking.filters import Gap

MOVED = 0.03  # Metres, or shares of a pad, that a hand must move to take over.
_HALF_LIFE = 0.07
_SHORTEST, _LONGEST = round(0.2 / STEP), round(600 / STEP)


@dataclass
class _Playing:
    """A take, as inputs: its cursors, and what it drives directly."""

    take: Take
    spaces: set[str]
    repeats: bool
    step: int = 0


@dataclass
class _Pedal:
    """One space's loop. `step` is None while it is still being played in."""

    places: list[Floats] = field(default_factory=list)
    step: int | None = None


class Accompanist:
    """It has the last word on each cursor, and hides the jump whenever one changes hands."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._takes: list[_Playing] = []
        self._pedals: dict[str, _Pedal] = {}
        self._held: dict[str, tuple[Floats, Floats | None]] = {}
        self._now: dict[str, tuple[object, Floats]] = {}
        self._last: dict[str, tuple[object, Floats, Gap]] = {}

    @property
    def looping(self) -> set[str]:
        loops = {space for space, pedal in self._pedals.items() if pedal.step is not None}
        return loops.union(*(each.spaces for each in self._takes if each.repeats))

    @property
    def states(self) -> dict[str, str]:
        """What to call each space that it is busy with."""
        states = {space: "playing" for each in self._takes for space in each.spaces}
        states |= dict.fromkeys(self._pedals, "making a loop")
        return states | dict.fromkeys(self.looping, "looping") | dict.fromkeys(self._held, "held")

    def release(self, spaces: Collection[str] | None = None) -> None:
        """Of all, by default."""
        if spaces is None:
            self._takes, self._pedals, self._held = [], {}, {}
        for space in spaces or ():
            self._pedals.pop(space, None)
            self._held.pop(space, None)
            for each in self._takes:
                each.spaces.discard(space)

    def play(self, take: Take, handles: Mapping[str, Handle], loop: Collection[str]) -> None:
        """Once; or only the spaces of `loop`, over and over."""
        moving = {(p.actor.name, space) for p in take.performances for space in p.moving_spaces}
        spaces = {name for name, handle in handles.items() if handle.key in moving}
        if strange := [name for name in loop if name not in spaces]:
            raise unknown(f"space that {quoted(take.name)} moves called", strange[0], spaces)
        self.release(spaces := set(loop) or spaces)
        others = (each for each in self._takes if each.repeats and each.spaces)
        self._takes = [*others, _Playing(take, spaces, bool(loop))]

    def pedal(self, space: str) -> None:
        """The first press begins a loop, the next closes it, and the third ends it."""
        if space in self.looping:
            self.release([space])
            self._say(f"{space} no longer loops")
        elif (pedal := self._pedals.get(space)) is None:
            self._pedals[space] = _Pedal()
            self._say(f"making a loop of {space}; press again to close it")
        elif len(pedal.places) < _SHORTEST:
            del self._pedals[space]
            raise SpatialkeyError("that was too short to loop")
        else:
            pedal.step = 0
            self._say(f"{space} loops every {len(pedal.places) * STEP:.1f} s")

    def hold(self, space: str, place: Floats) -> None:
        """Until whatever else plays that space has moved."""
        self.release([space])
        self._held[space] = place, None

    def begin_step(self, handles: Mapping[str, Handle]) -> list[Wanted]:
        """What its takes drive directly."""
        self._now, direct = {}, list[Wanted]()
        for each in list(self._takes):
            lap, step = divmod(each.step, max(round(each.take.duration / STEP), 1))
            if lap and not each.repeats:
                self._takes.remove(each)
                continue
            each.step += 1
            time = each.take.span[0] + step * STEP
            inputs = {p.actor.name: p.at(time) for p in each.take.performances}
            for space in each.spaces & handles.keys():
                actor, own = handles[space].key
                if (place := inputs[actor].seen_cursors().get(own)) is not None:
                    self._now[space] = (each.take, lap), place
            for actor, given in inputs.items() if not each.repeats else ():
                last = {p.part.name: p for p in given.edits.direct if p.share * p.values[0] > 0.5}
                direct += [(actor, _cued(p.part), p.values) for p in last.values()]
        for space, pedal in self._pedals.items():
            if pedal.step is not None:
                lap, step = divmod(pedal.step, len(pedal.places))
                self._now[space] = ("loop", lap), pedal.places[step]
                pedal.step += 1
        return direct

    def cursor(self, space: str, player: object, place: Floats) -> tuple[bool, Floats]:
        """Whether it has the space, and the cursor. `player` gave `place`; None is a hand."""
        if space in self._held:
            held, anchor = self._held[space]
            self._held[space] = held, (anchor := place if anchor is None else anchor)
            if lengths(place - anchor) > MOVED:
                del self._held[space]
            else:
                self._now[space] = ("held", held.tobytes()), held
        player, place = self._now.get(space, (player, place))
        before, last, gap = self._last.get(space) or (player, place, Gap())
        if player != before:
            gap.widen(last - place, _HALF_LIFE)
        self._last[space] = player, place, gap
        place = place + gap.step(STEP)
        if (pedal := self._pedals.get(space)) and pedal.step is None:
            pedal.places.append(place)
            pedal.step = 0 if len(pedal.places) == _LONGEST else None
        return space in self._now, place


def uncued(name: str) -> str:
    return name.removeprefix("cued ")


@lru_cache(maxsize=64)
def _cued(part: DirectPart) -> DirectPart:
    """Under a name of its own, so that the performer's is heard again afterwards."""
    return replace(part, name=f"cued {uncued(part.name)}")
