"""Reading the layers of a take."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from spatialkey.base.arrays import frozen
from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown, warn
from spatialkey.base.typed_json import Fields, numbers
from spatialkey.control.layout import CORRECTIONS, Layout
from spatialkey.formats.layout.inputs import read_log
from spatialkey.formats.layout.layers.direct import DIRECT_KEYS, read_direct
from spatialkey.formats.layout.layers.walks import read_walk
from spatialkey.formats.layout.rig.aside import Aside
from spatialkey.formats.layout.spaces import SpaceReader, read_curve, read_rotation, read_switches
from spatialkey.motion.layers.carry import CarryLayer
from spatialkey.motion.layers.correction import CorrectionLayer
from spatialkey.motion.layers.cursor import CursorLayer, Nudge
from spatialkey.motion.layers.detour import DetourLayer
from spatialkey.motion.layers.direct import DirectLayer
from spatialkey.motion.layers.flight import FlightLayer
from spatialkey.motion.layers.inputs import InputLayer
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.layers.pin import PinLayer
from spatialkey.motion.layers.timing import FADE
from spatialkey.motion.layers.travel import USUAL_SWING, TravelLayer
from spatialkey.motion.path import MAX_SECONDS, Curve
from spatialkey.physics.fitted.solo import unavailable
from spatialkey.stage.actor import Actor, require_near
from spatialkey.stage.performance import MOST_LAYERS

_MOST_NUDGES = 10_000
_KEYS = ("name", "muted", "solo")
_SPAN = ("start", "end")
_EDITS = ("smoothing", "timing", "nudges", "anticipation")
# A layer is of the first kind whose first key it has, and otherwise a cursor's.
_KINDS = {
    "inputs": ("inputs", "stop", *_SPAN),
    "correction": ("correction", "held", "fade", *_SPAN),
    "pin": ("rotation", "pin", "prop", "fade", *_SPAN),
    "walk": ("walk", "swing", "timing", "goal"),
    "flight": ("flight", "turns", *_SPAN),
    "detour": ("detour", "joint", *_SPAN),
    "carry": ("carry", "joint", *_SPAN),
    "direct": (*DIRECT_KEYS, *_SPAN, "smoothing", "timing"),
    "cursor": ("cursor", "space", "source", *_SPAN, *_EDITS, *CORRECTIONS),
}


def read_layers(holder: Fields, reader: SpaceReader, actor: Actor) -> tuple[Layer, ...]:
    layers: list[Layer] = []
    for item in holder.items("layers", MOST_LAYERS, []):
        with located("layers"):
            kind = _kind(item, actor)
            fields = Fields(item, _KEYS + _KINDS[kind])
            name = fields.get("name", str)
        with located(place := f"layer {quoted(name)}"):
            fields.warn_of_misspellings(f"{reader.path}: {place}")
            common: dict[str, Any] = {"name": name, "extra": fields.extra}
            common |= {key: fields.get(key, float) for key in _SPAN if key in fields}
            common |= read_switches(fields, ("muted", "solo"))
            if kind == "inputs":
                layers.append(_read_inputs(fields, common))
                continue
            actor.require_layout()
            read = {"correction": _read_correction, "pin": _read_pin, "walk": _read_travel}
            read |= {"direct": _read_direct, "flight": _read_flight}
            read |= {"detour": _read_detour, "carry": _read_carry}
            layers.append(read.get(kind, _read_cursor)(fields, common, reader, layers))
    return tuple(layers)


def _kind(item: object, actor: Actor) -> str:
    marks = Fields(item, [keys[0] for keys in _KINDS.values()])
    if "inputs" in marks and not actor.only_blends:
        return "inputs"
    others = ("cursor", "correction", "pin", "walk", "direct", "flight", "detour", "carry")
    return next((kind for kind in others if _KINDS[kind][0] in marks), "cursor")


def _ranged(fields: Fields, common: Mapping[str, Any]) -> dict[str, Any]:
    span = {key: fields.get(key, float) for key in _SPAN}
    if max(map(abs, span.values())) > 2 * MAX_SECONDS:
        raise SpatialkeyError(f"times must be within {MAX_SECONDS} seconds")
    return {**common, **span}


def _fading(fields: Fields, common: Mapping[str, Any]) -> dict[str, Any]:
    return _ranged(fields, common) | {"fade": fields.get("fade", float, FADE)}


def _read_flight(
    fields: Fields, common: Mapping[str, Any], reader: SpaceReader, earlier: Sequence[Layer]
) -> Layer:
    if why := unavailable(reader.character):
        warn(f"{reader.path}: a flight is muted, because {why}")
    given = _ranged(fields, {**common, "muted": True} if why else common)
    turns: Any = fields.get("turns", float, 0.0)
    spin: Any = fields.get("flight", str).strip().lower()
    return FlightLayer(spin=spin, turns=int(turns) if turns == int(turns) else turns, **given)


def _on_a_joint(fields: Fields, common: Mapping[str, Any], reader: SpaceReader) -> dict[str, Any]:
    """`joint` is a list of one name, or is empty while the character has lost that."""
    aside = Aside(fields, reader.refit)
    for name in (names := aside.names("joint", "joint")):
        reader.character.joint_index(name)
    return _ranged(fields, {**common, "extra": aside.extra}) | {"joint": (*names, "")[0]}


def _read_detour(
    fields: Fields, common: Mapping[str, Any], reader: SpaceReader, earlier: Sequence[Layer]
) -> Layer:
    with located("detour"):
        if len(rows := fields.items("detour", _MOST_NUDGES)) < 2:
            raise SpatialkeyError("it needs two rows at least")
        require_near(offsets := np.array([numbers(row, 6) for row in rows]))
    return DetourLayer(offsets=offsets, **_on_a_joint(fields, common, reader))


def _read_carry(
    fields: Fields, common: Mapping[str, Any], reader: SpaceReader, earlier: Sequence[Layer]
) -> Layer:
    return CarryLayer(prop=fields.get("carry", str), **_on_a_joint(fields, common, reader))


def _read_correction(
    fields: Fields, common: Mapping[str, Any], reader: SpaceReader, earlier: Sequence[Layer]
) -> Layer:
    aside = Aside(fields, reader.refit)
    pose, held = aside.pose("correction", reader.pose), aside.names("held", "joint")
    for name in held:
        reader.character.joint_index(name)
    given = _fading(fields, {**common, "extra": aside.extra})
    return CorrectionLayer(character=reader.character, pose=pose, held=held, **given)


def _read_pin(
    fields: Fields, common: Mapping[str, Any], reader: SpaceReader, earlier: Sequence[Layer]
) -> Layer:
    aside, joint, point = Aside(fields, reader.refit), "", frozen([0, 0, 0])
    with located("pin"):
        if pin := aside.with_joint("pin"):
            reader.character.joint_index(joint := pin.get("joint", str))
            require_near(point := numbers(pin.raw("point"), 3))
    with located("rotation"):
        rotation = read_rotation(fields.raw("rotation"))
    given = _fading(fields, {**common, "extra": aside.extra})
    prop = fields.get("prop", str, "") or None
    return PinLayer(joint=joint, point=point, rotation=rotation, prop=prop, **given)


def _read_direct(
    fields: Fields, common: Mapping[str, Any], reader: SpaceReader, earlier: Sequence[Layer]
) -> Layer:
    aside, character = Aside(fields, reader.refit), reader.character
    before = sum(each.curve.values.size for each in earlier if isinstance(each, DirectLayer))
    part, curve = read_direct(fields, aside, character, before)
    given = {**common, "extra": aside.extra, "smoothing": fields.get("smoothing", float, 0.0)}
    return DirectLayer(
        character=character, part=part, curve=curve, timing=_read_timing(fields), **given
    )


def _read_travel(
    fields: Fields, common: Mapping[str, Any], reader: SpaceReader, earlier: Sequence[Layer]
) -> Layer:
    if isinstance(name := fields.raw("walk"), str):
        walks = {each.name: each.walk for each in earlier if isinstance(each, TravelLayer)}
        if (walk := walks.get(name)) is None:
            raise unknown("earlier walk", name, walks)
    else:
        walk = read_walk(fields, reader)
    swing, goal = fields.get("swing", float, USUAL_SWING), None
    if "goal" in fields:
        with located("goal"):
            require_near(place := numbers(fields.raw("goal"), 2))
        goal = complex(place[1], place[0])
    return TravelLayer(walk=walk, timing=_read_timing(fields), swing=swing, goal=goal, **common)


def _read_inputs(fields: Fields, common: Mapping[str, Any]) -> InputLayer:
    layer = InputLayer(
        log=read_log(fields.get("inputs", list)), stop=fields.get("stop", float), **common
    )
    if not all(0 <= time <= MAX_SECONDS for time in (*layer.span, layer.stop)):
        raise SpatialkeyError(f"times must be from 0 to {MAX_SECONDS} seconds")
    return layer


def _read_cursor(
    fields: Fields, common: Mapping[str, Any], reader: SpaceReader, earlier: Sequence[Layer]
) -> Layer:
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
        layout=layout, curve=curve, timing=_read_timing(fields), nudges=nudges, **dials, **common
    )


def _read_nudge(row: object) -> Nudge:
    times, offset = np.split(numbers(row, 7), [4])
    if (np.diff(times) < 0).any():
        raise SpatialkeyError("time runs backwards")
    require_near(offset)
    return Nudge(tuple(times.tolist()), offset)


def _read_timing(fields: Fields) -> Curve | None:
    if "timing" not in fields:
        return None
    with located("timing"):
        timing = read_curve(fields.raw("timing"), 1, -MAX_SECONDS)
        if (np.diff(timing.values[:, 0]) < 0).any():
            raise SpatialkeyError("the recording's time runs backwards")
        return timing
