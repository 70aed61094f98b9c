"""Edits that put a walk under a take: along a floor path, or from a clip."""

import cmath
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from spatialkey.base.errors import SpatialkeyError, located, quoted, warn
from spatialkey.base.progress import Progress
from spatialkey.character.character import Character
from spatialkey.document.document import Document
from spatialkey.document.edits.correcting import require_blended
from spatialkey.document.edits.takes import LayerKey, Takes, with_layers
from spatialkey.motion.layers.timing import Span, Warp
from spatialkey.motion.layers.travel import TravelLayer, walking_at
from spatialkey.motion.planning.floor import FloorPlan
from spatialkey.motion.transitions.reel import Places, reel_of
from spatialkey.motion.travel.clips import walk_from
from spatialkey.motion.travel.footprints import Footprints
from spatialkey.motion.travel.gait import walk_along, walk_on
from spatialkey.motion.travel.physique import physique_of
from spatialkey.motion.travel.walk import Walk, halves_of
from spatialkey.stage.goals import blocks_of, goals_of, place_at, with_goals, without_goals
from spatialkey.stage.take import Take

_WIDEST = 1.15  # Of a leg's length, from one print to the next.
_UNDERFOOT = 0.25  # A share of the size. A path is not followed until it is this far away.


class Walks:
    """Each sets out at a second, or if another walk is under way then, when that ends."""

    def __init__(self, document: Document, takes: Takes) -> None:
        self._document, self._takes = document, takes

    def setting_out(self, time: float) -> float:
        """It refuses an actor that cannot walk."""
        require_blended(self._document)
        halves_of(self._document.character)
        for layer in self._layers:
            time = layer.stop if layer.start <= time < layer.stop else time
        return time

    def along(self, places: Places, time: float, span: Span | None = None) -> None:
        """Through places z + ix of the actor's own frame. Given a span, it takes that long."""
        character, start = self._document.character, self.setting_out(span[0] if span else time)
        if so_far := walking_at(self._layers, start):
            places = (places - so_far.place) * cmath.exp(-1j * so_far.heading)
        first = int(np.argmax(np.abs(places) > _UNDERFOOT * character.size))
        seconds = span[1] - start if span and span[1] > start else None
        walk = walk_along(character, places[first:], seconds)
        self._add("walk", walk, start, seconds)

    def planning(self, goal: complex, time: float) -> Callable[[Progress], Take]:
        """Slow work that gives the take, in which the chosen actor walks to z + ix of the stage.

        Others' walks to goals that are not over by then are planned again with it. So is its own.
        """
        document, name = self._document, self._document.state.actor
        self.setting_out(time)
        take = document.take or document.project.blank_take(document.project.next_take_name())
        if take.performance(name) is None:
            raise SpatialkeyError(f"{quoted(name)} is not in this take")
        unfinished = {
            p.actor.name for p in take.performances if p.walks and p.walks[-1].stop > time
        }
        again = {who: each for who, each in goals_of(take).items() if who in unfinished}
        goals = again | {name: (goal, again.get(name, (goal, time))[1])}
        return partial(with_goals, without_goals(take, again), goals)

    def keep_plan(self, take: Take) -> None:
        performance = take.performance(self._document.state.actor)
        self._takes.put("walk to a goal", take)
        if performance and performance.walks:
            self._takes.selected = performance.actor.name, performance.walks[-1].name

    def footprints(self, key: LayerKey) -> tuple[Places, Footprints, float] | None:
        """Where on the stage a walk's prints are; the prints; and the radians that turn them."""
        layer, performance = self._takes.layer(key), self._takes.require().performance(key[0])
        if not (isinstance(layer, TravelLayer) and performance and layer in performance.walks):
            return None
        if (prints := layer.walk.prints) is None:
            return None
        (place, heading), (first, facing) = place_at(performance, layer.start), layer.first_place
        return (
            place + (prints.places - first) * cmath.exp(1j * (heading - facing)),
            prints,
            heading - facing,
        )

    def moving_print(self, key: LayerKey, number: int) -> Callable[[complex], None]:
        """To z + ix of the stage, on a stone if one is there; but not where no foot could go."""
        take, layer, found = self._takes.require(), self._takes.layer(key), self.footprints(key)
        assert found and isinstance(layer, TravelLayer)
        (places, prints, turn), character = found, layer.walk.character
        floor = FloorPlan(blocks_of(take.scenery), physique := physique_of(character), places)

        def move(place: complex) -> None:
            height = floor.footing(np.array([place]), prints.headings[[number]] + turn)[0]
            own = prints.places[number] + (place - places[number]) * cmath.exp(-1j * turn)
            moved = prints.moved(number, own, height)
            strides = np.abs(np.diff(moved.places, prepend=0)).max()
            if np.isnan(height) or strides > max(
                _WIDEST * physique.leg, np.abs(np.diff(prints.places)).max()
            ):
                return
            new = replace(layer, walk=walk_on(character, moved))
            self._takes.put("move footprint", with_layers(take, key, [new]), continuing=True)

        return move

    def from_clip(self, owner: Character, clip: str, time: float, span: Span | None = None) -> None:
        """A cycle goes round for the span, or else to the end of the take."""
        start, take = self.setting_out(span[0] if span else time), self._document.take
        end = span[1] if span else max(take.length if take else 0.0, self._takes.sound_end)
        with located(owner.path):
            walk = walk_from(reel_of(self._document.character, owner, clip, clip), end - start)
        self._add(clip if len(owner.clips) > 1 else owner.path.stem, walk, start, None)

    @property
    def _layers(self) -> list[TravelLayer]:
        take = self._document.take
        performance = take and take.performance(self._document.state.actor)
        return performance.walks if performance else []

    def _add(self, name: str, walk: Walk, start: float, seconds: float | None) -> None:
        warp = Warp((0.0, walk.duration), (start, start + (seconds or walk.duration)))
        self._takes.add_layer(
            "walk", TravelLayer(name.strip() or "walk", walk).warped(warp), hold_feet=True
        )
        performance = self._takes.require().performance(self._document.state.actor)
        assert performance
        if (mode := performance.actor.physics.mode) not in ("off", "supported"):
            warn(f"a {mode} body does not follow a walk; make it supported, or off")
