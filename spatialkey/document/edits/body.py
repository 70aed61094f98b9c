"""Edits that make a jump a flight, and that take limbs to props and round them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.base.progress import Progress
from spatialkey.document.document import Document
from spatialkey.document.edits.correcting import require_blended
from spatialkey.document.edits.takes import LayerKey, Takes, checked
from spatialkey.motion.layers.detour import DetourLayer
from spatialkey.motion.layers.flight import FlightLayer
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.layers.timing import Span
from spatialkey.stage import flights
from spatialkey.stage.detours import WaysRound, detours_for
from spatialkey.stage.performance import Performance
from spatialkey.stage.picking_up import carry_layers


class BodyEdits:
    """They act on the chosen actor."""

    def __init__(self, document: Document, takes: Takes) -> None:
        self._document, self._takes = document, takes

    def add_flight(self, time: float, span: Span | None) -> FlightLayer:
        performance = self._performance()
        layer = flights.marked(performance, time, span)
        if any(each.start < layer.end and layer.start < each.end for each in performance.flights):
            raise SpatialkeyError("that jump is a flight already")
        self._takes.add_layer("flight", layer)
        return layer

    def height(self, key: LayerKey) -> float:
        layer, performance = self._takes.layer(key), self._takes.require().performance(key[0])
        assert performance and isinstance(layer, FlightLayer)
        return flights.height_of(performance, layer)

    def set_height(self, key: LayerKey, metres: float) -> None:
        layer, take = self._takes.layer(key), self._takes.require()
        performance = take.performance(key[0])
        assert performance and isinstance(layer, FlightLayer)
        higher = checked(flights.with_height(performance, layer, metres))
        self._takes.put("height", take.with_performance(higher))

    def planning_detours(self, span: Span | None) -> Callable[[Progress], WaysRound]:
        """Slow work, for a span or else the whole take."""
        take = self._takes.require()
        if not take.scenery.props:
            raise SpatialkeyError("there are no props to go round")
        span = span or (0.0, take.end)
        plain = take.with_performance(self._without_detours(span))
        return partial(detours_for, plain, self._document.state.actor, span)

    def keep_detours(self, found: WaysRound, span: Span | None) -> None:
        """In place of those that were in the span."""
        plain = self._without_detours(span or (0.0, self._takes.require().end))
        self._add("go round props", plain, [*found.layers])

    def carry(self, joint: str, span: Span) -> list[Layer]:
        performance = self._performance()
        layers = carry_layers(self._takes.require(), performance.actor.name, joint, span)
        self._add("carry", performance, layers)
        return layers

    def _performance(self) -> Performance:
        require_blended(self._document)
        if (found := self._takes.require().performance(self._document.state.actor)) is None:
            raise SpatialkeyError(f"{quoted(self._document.state.actor)} is not in this take")
        return found.in_layers

    def _without_detours(self, span: Span) -> Performance:
        def stale(layer: Layer) -> bool:
            return isinstance(layer, DetourLayer) and layer.start < span[1] and span[0] < layer.end

        old = self._performance()
        return replace(old, layers=tuple(each for each in old.layers if not stale(each)))

    def _add(self, label: str, performance: Performance, layers: list[Layer]) -> None:
        for layer in layers:
            performance = performance.with_layer(layer)
        self._takes.put(label, self._takes.require().with_performance(checked(performance)))
        self._takes.selected = None
