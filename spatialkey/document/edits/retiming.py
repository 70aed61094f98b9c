"""Edits to when a take's layers play, and to where their cursors go."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.base.names import unused_name
from spatialkey.character.character import Character
from spatialkey.control.editing import spacing
from spatialkey.document.document import Document
from spatialkey.document.edits.takes import LayerKey, Takes, with_layers
from spatialkey.motion.layers.cursor import CursorLayer, Nudge
from spatialkey.motion.layers.inputs import InputLayer
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.layers.timing import FADE, Warp, retimed
from spatialkey.stage.take import Take

_SHORTEST = 0.1  # Seconds that an edit leaves of a layer.
_CLOSEST = 0.02  # Seconds between two beats.
# Seconds, at most, to either side: that a beat carries along, and that a reshaping does.
_BEAT_REACH, _NUDGE_REACH = 4.0, 1.0
_STILL = 0.03  # A share of the targets' spacing, within which a cursor is holding.


class Retiming:
    """A method that returns a function begins a drag, all of which is one step to undo."""

    def __init__(self, document: Document, takes: Takes) -> None:
        self._document, self._takes = document, takes
        self.copied: tuple[Character, Layer] | None = None

    def sliding(self, key: LayerKey) -> Callable[[float], None]:
        """By so many seconds. Some of it stays in the take."""
        warp, end = self._warping("slide layer", key), self._takes.layer(key).span[1]
        return lambda seconds: warp(Warp.slide(max(seconds, _SHORTEST - end)))

    def stretching(self, key: LayerKey, side: int) -> Callable[[float], None]:
        """Its start, for side 0, or its end goes to a second. The other stays."""
        warp, (start, end) = self._warping("stretch layer", key), self._takes.layer(key).span
        if end <= start:
            raise SpatialkeyError(f"{quoted(key[1])} has no length to stretch")

        def stretch(time: float) -> None:
            if side:
                warp(Warp((start, end), (start, max(time, max(start, 0) + _SHORTEST))))
            else:
                warp(Warp((start, end), (min(time, end - _SHORTEST), end)))

        return stretch

    def moving_beat(self, key: LayerKey, beat: float) -> Callable[[float], None]:
        """To a second between the beats on either side, which stay, as does all beyond them."""
        warp, layer = self._warping("move beat", key), self._cursor_layer(key)
        before, after = _neighbours(layer, beat, beat, _BEAT_REACH)
        before, after = max(before, layer.span[0]), min(after, layer.span[1])

        def move(time: float) -> None:
            time = max(time, before + min(_CLOSEST, (beat - before) / 2))
            if after - beat < 1e-6:  # It ends the layer.
                warp(Warp((before, beat), (before, time)))
            else:
                time = min(time, after - min(_CLOSEST, (after - beat) / 2))
                warp(Warp((before, beat, after), (before, time, after)))

        return move

    def reshaping(self, key: LayerKey, time: float) -> Callable[[Floats], None]:
        """The cursor at a second moves by a (3,) offset, and less so towards the beats beside it.

        Where it is holding still, the whole hold moves.
        """
        take, layer = self._takes.require(), self._cursor_layer(key)
        times = time + np.linspace(-_BEAT_REACH, _BEAT_REACH, 481)
        away = lengths(layer.along(times) - layer.at(time)) > _STILL * spacing(
            layer.layout, layer.space
        )
        first = times[away & (times < time)].max(initial=times[0])
        last = times[away & (times > time)].min(initial=times[-1])
        before, after = _neighbours(layer, first - FADE / 2, last + FADE / 2, _NUDGE_REACH)
        a, b, c, d = layer.clock.along(np.array([before, first, last, after]))[:, 0].tolist()
        ramp = min(a, b - _CLOSEST), b, c, max(d, c + _CLOSEST)

        def move(offset: Floats) -> None:
            nudged = replace(layer, nudges=(*layer.nudges, Nudge(ramp, offset)))
            self._takes.put("reshape path", with_layers(take, key, [nudged]), continuing=True)

        return move

    def split(self, time: float) -> None:
        key = self._takes.require_layer()
        layer = self._takes.layer(key)
        if not layer.span[0] + FADE <= time <= layer.span[1] - _CLOSEST:
            raise SpatialkeyError(f"move the playhead inside {quoted(layer.name)} to split it")
        self._with_pair("split layer", key, *layer.split(time))

    def repeat(self) -> None:
        """Once more, straight after its end."""
        key = self._takes.require_layer()
        layer = self._takes.layer(key)
        start, end = layer.span
        if end - start < _SHORTEST:
            raise SpatialkeyError(f"{quoted(layer.name)} is too short to repeat")
        again = layer.warped(Warp.slide(end - start))
        if isinstance(layer, CursorLayer) and isinstance(again, CursorLayer):
            # The first must not fade out before the second has faded in.
            layer = replace(layer, end=layer.end and layer.end + 2 * FADE)
            again = replace(again, start=end)
        self._with_pair("repeat layer", key, layer, again)

    def copy(self) -> None:
        key = self._takes.require_layer()
        performance = self._takes.require().performance(key[0])
        assert performance
        self.copied = performance.actor.character, self._takes.layer(key)

    def paste(self, time: float) -> None:
        """For the chosen actor, in this take or another."""
        if self.copied is None:
            raise SpatialkeyError("no layer has been copied")
        (character, layer), actor = self.copied, self._document.actor
        if character is not actor.character or isinstance(layer, InputLayer) == actor.only_blends:
            raise SpatialkeyError(f"{quoted(layer.name)} was made for another kind of actor")
        layer = replace(layer.warped(Warp.slide(time - layer.span[0])), muted=False)
        if isinstance(layer, CursorLayer | InputLayer):
            take, end = self._document.take, layer.span[1]
            inside = take is not None and time < end < take.length
            layer = replace(layer, start=time or None, end=end if inside else None)
        self._takes.add_layer("paste layer", layer)

    def _with_pair(self, label: str, key: LayerKey, first: Layer, second: Layer) -> None:
        taken = [name for actor, name in self._takes.layers if actor == key[0]]
        stem = re.sub(r"(?<=.)_\d+$", "", first.name)
        second = replace(second, name=unused_name(stem, [stem, *taken]))
        self._takes.put(label, with_layers(self._takes.require(), key, [first, second]))
        self._takes.selected = key[0], second.name

    def _warping(self, label: str, key: LayerKey) -> Callable[[Warp], None]:
        take, layer = self._takes.require(), self._takes.layer(key)

        def put(warp: Warp) -> None:
            if warp.old != warp.new or self._document.take is not take:
                warped = with_layers(_with_travel(take, key, warp), key, [layer.warped(warp)])
                self._takes.put(label, warped, continuing=True)

        return put

    def _cursor_layer(self, key: LayerKey) -> CursorLayer:
        if not isinstance(layer := self._takes.layer(key), CursorLayer):
            raise SpatialkeyError(f"{quoted(layer.name)} has no cursor")
        return layer


def _neighbours(layer: CursorLayer, first: float, last: float, reach: float) -> tuple[float, float]:
    """The beat before one second and the beat after another, or as far as the reach goes."""
    times = np.array([beat.time for beat in layer.beats(first - reach, last + reach)])
    return (
        float(times[times < first - 1e-6].max(initial=first - reach)),
        float(times[times > last + 1e-6].min(initial=last + reach)),
    )


def _with_travel(take: Take, key: LayerKey, warp: Warp) -> Take:
    """A path's own travel keeps time with the first layer, which is the motion that it carries."""
    performance = take.performance(key[0])
    assert performance
    layered, path = performance.in_layers, performance.in_layers.path
    if not (path.travel or path.footing) or layered.layers[0].name != key[1]:
        return take

    return take.with_performance(replace(layered, path=path.carrying(partial(retimed, warp))))
