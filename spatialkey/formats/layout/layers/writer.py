"""Writing the layers of a take."""

from collections.abc import Sequence

from spatialkey.base.errors import located
from spatialkey.base.limits import at_most
from spatialkey.control.layout import CORRECTIONS
from spatialkey.formats.layout.inputs import log_rows
from spatialkey.formats.layout.layers.direct import MOST_VALUES, direct_json
from spatialkey.formats.layout.layers.walks import walk_json
from spatialkey.formats.layout.space_writer import (
    Json,
    curve_rows,
    json_object,
    pose_json,
    spaces_json,
    switched_on,
)
from spatialkey.motion.layers.carry import CarryLayer
from spatialkey.motion.layers.correction import CorrectionLayer
from spatialkey.motion.layers.cursor import CursorLayer
from spatialkey.motion.layers.detour import DetourLayer
from spatialkey.motion.layers.direct import DirectLayer
from spatialkey.motion.layers.flight import FlightLayer
from spatialkey.motion.layers.inputs import InputLayer
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.layers.pin import PinLayer
from spatialkey.motion.layers.travel import TravelLayer


def layers_json(layers: Sequence[Layer]) -> list[Json]:
    """Layers that were split or copied from one recording, or one walk, share it."""
    sources: dict[object, str] = {}
    recorded = sum(each.curve.values.size for each in layers if isinstance(each, DirectLayer))
    with located("this could not be opened again"):
        at_most(recorded, MOST_VALUES, "recorded values in one take")
    return [
        json_object(
            layer.extra,
            name=layer.name,
            muted=layer.muted or None,
            solo=layer.solo or None,
            **_content(layer, sources),
        )
        for layer in layers
    ]


def _content(layer: Layer, sources: dict[object, str]) -> Json:
    if isinstance(layer, TravelLayer):
        source = sources.setdefault(layer.walk, layer.name)
        walk = walk_json(layer.walk) if source == layer.name else source
        return {
            "swing": layer.swing,
            "timing": layer.timing and curve_rows(layer.timing),
            "goal": None if layer.goal is None else [layer.goal.imag, layer.goal.real],
            "walk": walk,
        }
    span: Json = {"start": layer.start, "end": layer.end}
    if isinstance(layer, InputLayer):
        return span | {"stop": layer.stop, "inputs": log_rows(layer.log)}
    if isinstance(layer, DirectLayer):
        timing = layer.timing and curve_rows(layer.timing)
        return span | {"smoothing": layer.smoothing or None, "timing": timing} | direct_json(layer)
    if isinstance(layer, CorrectionLayer):
        pose = pose_json(layer.character, layer.pose)
        return span | {"fade": layer.fade, "held": list(layer.held) or None, "correction": pose}
    if isinstance(layer, FlightLayer):
        return span | {"flight": layer.spin, "turns": layer.turns}
    if isinstance(layer, DetourLayer | CarryLayer):
        span["joint"] = [layer.joint] if layer.joint else None
        return span | (
            {"carry": layer.prop}
            if isinstance(layer, CarryLayer)
            else {"detour": layer.offsets.tolist()}
        )
    if isinstance(layer, PinLayer):
        pin = {"joint": layer.joint, "point": layer.point.tolist()} if layer.joint else None
        rotation = layer.rotation.tolist()
        return span | {"fade": layer.fade, "pin": pin, "rotation": rotation, "prop": layer.prop}
    return span | _cursor(layer, sources.setdefault((layer.layout, layer.curve), layer.name))


def _cursor(layer: CursorLayer, source: str) -> Json:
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
