"""Edits that put a walk under a take: along a floor path, or from a clip."""

import cmath

import numpy as np

from spatialkey.base.errors import located, warn
from spatialkey.character.character import Character
from spatialkey.document.document import Document
from spatialkey.document.edits.correcting import require_blended
from spatialkey.document.edits.takes import Takes
from spatialkey.motion.layers.timing import Span, Warp
from spatialkey.motion.layers.travel import TravelLayer, walking_at
from spatialkey.motion.transitions.reel import Places, reel_of
from spatialkey.motion.travel.clips import walk_from
from spatialkey.motion.travel.gait import walk_along
from spatialkey.motion.travel.walk import Walk, halves_of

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
