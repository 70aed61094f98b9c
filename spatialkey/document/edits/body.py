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

    def planning_detours(
        self, span: Span | None, only: str | None = None
    ) -> Callable[[Progress], WaysRound]:
        """Slow work, for a span or else the whole take; and for one hand or foot, or else all."""
        take = self._takes.require()
        if not take.scenery.props:
            raise SpatialkeyError("there are no props to go round")
        plain, span = self._without_detours(span, only)
        actor = self._document.state.actor
        return partial(detours_for, take.with_performance(plain), actor, span, only=only)

    def keep_detours(self, found: WaysRound, span: Span | None, only: str | None = None) -> None:
        """In place of those that were in the span."""
        plain, _ = self._without_detours(span, only)
        if found.layers or plain.layers != self._performance().layers:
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

    def _without_detours(self, span: Span | None, only: str | None) -> tuple[Performance, Span]:
        """With the span, widened to the whole of each detour that was partly in it."""
        old, last = self._performance(), self._takes.require().end
        start, end = span or (0.0, last)
        own = (k for k in old.layers if isinstance(k, DetourLayer) and only in (None, k.joint))
        stale = [each for each in own if each.start < end and start < each.end]
        times = [start, end, *(time for each in stale for time in each.span)]
        kept = tuple(each for each in old.layers if each not in stale)
        return replace(old, layers=kept), (max(min(times), 0.0), min(max(times), last))

    def _add(self, label: str, performance: Performance, layers: list[Layer]) -> None:
        for layer in layers:
            performance = performance.with_layer(layer)
        self._takes.put(label, self._takes.require().with_performance(checked(performance)))
        self._takes.selected = None
