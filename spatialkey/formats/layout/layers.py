"""Reading and writing the layers of a take."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown
from spatialkey.base.typed_json import Fields, numbers
from spatialkey.control.layout import CORRECTIONS, Layout
from spatialkey.formats.layout.inputs import log_rows, read_log
from spatialkey.formats.layout.space_writer import (
    Json,
    curve_rows,
    json_object,
    spaces_json,
    switched_on,
)
from spatialkey.formats.layout.spaces import SpaceReader, read_curve, read_switches
from spatialkey.motion.layers.cursor import CursorLayer, Nudge
from spatialkey.motion.layers.inputs import InputLayer
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.path import MAX_SECONDS, Curve
from spatialkey.stage.actor import Actor, require_near
from spatialkey.stage.performance import MOST_LAYERS

_MOST_NUDGES = 10_000
_KEYS = ("name", "start", "end", "muted", "solo")
_EDITS = ("smoothing", "timing", "nudges", "anticipation")
_CURSOR_KEYS = ("space", "cursor", "source", *_EDITS, *CORRECTIONS)
_INPUT_KEYS = ("inputs", "stop")


def read_layers(holder: Fields, reader: SpaceReader, actor: Actor) -> tuple[Layer, ...]:
    layers: list[Layer] = []
    for item in holder.items("layers", MOST_LAYERS, []):
        with located("layers"):
            of_inputs = not actor.only_blends and "inputs" in Fields(item, _INPUT_KEYS)
            fields = Fields(item, _KEYS + (_INPUT_KEYS if of_inputs else _CURSOR_KEYS))
            name = fields.get("name", str)
        with located(place := f"layer {quoted(name)}"):
            fields.warn_of_misspellings(f"{reader.path}: {place}")
            common: dict[str, Any] = {"name": name, "extra": fields.extra}
            common |= {key: fields.get(key, float) for key in ("start", "end") if key in fields}
            common |= read_switches(fields, ("muted", "solo"))
            if of_inputs:
                layers.append(_read_inputs(fields, common))
            else:
                actor.require_layout()
                layers.append(_read_cursor(fields, common, reader, layers))
    return tuple(layers)


def _read_inputs(fields: Fields, common: Mapping[str, Any]) -> InputLayer:
    layer = InputLayer(
        log=read_log(fields.get("inputs", list)), stop=fields.get("stop", float), **common
    )
    if not all(0 <= time <= MAX_SECONDS for time in (*layer.span, layer.stop)):
        raise SpatialkeyError(f"times must be from 0 to {MAX_SECONDS} seconds")
    return layer


def _read_cursor(
    fields: Fields, common: Mapping[str, Any], reader: SpaceReader, earlier: Sequence[Layer]
) -> CursorLayer:
    if "source" in fields:
        sources = {each.name: each for each in earlier if isinstance(each, CursorLayer)}
        if (source := sources.get(name := fields.get("source", str))) is None:
            raise unknown("earlier layer", name, sources)
        layout, curve = source.layout, source.curve
    else:
        spaces = reader.spaces([fields.raw("space")])
        if not spaces[0].targets:
            raise SpatialkeyError("its space has no targets")
        layout = Layout(reader.character, spaces, **read_switches(fields, CORRECTIONS))
        curve = read_curve(fields.raw("cursor"), 3)
    rows = fields.items("nudges", _MOST_NUDGES, [])
    with located("nudges"):
        nudges = tuple(map(_read_nudge, rows))
    dials: dict[str, Any] = {k: fields.get(k, float, 0.0) for k in ("smoothing", "anticipation")}
    return CursorLayer(
        layout=layout, curve=curve, timing=read_timing(fields), nudges=nudges, **dials, **common
    )


def _read_nudge(row: object) -> Nudge:
    times, offset = np.split(numbers(row, 7), [4])
    if (np.diff(times) < 0).any():
        raise SpatialkeyError("time runs backwards")
    require_near(offset)
    return Nudge(tuple(times.tolist()), offset)


def read_timing(fields: Fields) -> Curve | None:
    if "timing" not in fields:
        return None
    with located("timing"):
        timing = read_curve(fields.raw("timing"), 1, -MAX_SECONDS)
        if (np.diff(timing.values[:, 0]) < 0).any():
            raise SpatialkeyError("the recording's time runs backwards")
        return timing


def layers_json(layers: Sequence[Layer]) -> list[Json]:
    """Layers that were split or copied from one recording share it."""
    sources: dict[object, str] = {}
    return [_layer_json(layer, sources) for layer in layers]


def _layer_json(layer: Layer, sources: dict[object, str]) -> Json:
    content: Json
    if isinstance(layer, InputLayer):
        content = {"stop": layer.stop, "inputs": log_rows(layer.log)}
    else:
        content = _cursor_json(layer, sources.setdefault((layer.layout, layer.curve), layer.name))
    return json_object(
        layer.extra,
        name=layer.name,
        start=layer.start,
        end=layer.end,
        muted=layer.muted or None,
        solo=layer.solo or None,
        **content,
    )


def _cursor_json(layer: CursorLayer, source: str) -> Json:
    edits = {
        "smoothing": layer.smoothing or None,
        "anticipation": layer.anticipation or None,
        "timing": layer.timing and curve_rows(layer.timing),
        "nudges": [[*each.times, *each.offset.tolist()] for each in layer.nudges] or None,
    }
    if source != layer.name:
        return {**edits, "source": source}
    return {
        **edits,
        **switched_on(layer.layout.switches(CORRECTIONS)),
        "cursor": curve_rows(layer.curve),
        "space": spaces_json(layer.layout)[0],
    }
