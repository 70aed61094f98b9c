"""Mappings as a show file and a log hold them."""

import math
from typing import Any

from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.limits import at_most
from spatialkey.base.typed_json import Fields, expect, numbers
from spatialkey.live.mapping.controls import Control
from spatialkey.live.mapping.model import (
    FOLLOWED,
    MOST_ASSIGNMENTS,
    MOST_EXAMPLES,
    Assignment,
    Goal,
    MappingExample,
    Mappings,
    Span,
)

MAPPING_KEYS = ("mappings", "examples")
_ASSIGNMENT = ("device", "control", "drives", "name", "axis", "with", "actor", "range", "to")
_SWITCHES = ("muted", "automatic")
MOST_VALUES = 512  # In one example.
_LARGEST = 1e12


def mappings_json(mappings: Mappings) -> dict[str, Any]:
    examples = []
    for space, target, values in mappings.examples:
        table: dict[str, dict[str, float]] = {}
        for (device, name), value in values.items():
            table.setdefault(device, {})[name] = value
        examples.append({"space": space, "target": target, "values": table})
    return {"mappings": list(map(_assignment_json, mappings.assignments)), "examples": examples}


def read_mappings(fields: Fields) -> Mappings:
    assignments, examples = [], []
    for number, item in enumerate(fields.items("mappings", MOST_ASSIGNMENTS, []), 1):
        with located(place := f"mapping {number}"):
            own = Fields(item, (*_ASSIGNMENT, "neutral", *_SWITCHES))
            own.warn_of_misspellings(place)
            assignments.append(_assignment(own))
    for number, item in enumerate(fields.items("examples", MOST_EXAMPLES, []), 1):
        with located(f"example {number}"):
            examples.append(_example(Fields(item, ("space", "target", "values"))))
    return Mappings(tuple(assignments), tuple(examples))


def _assignment_json(each: Assignment) -> dict[str, Any]:
    goal = each.goal
    content = {
        "device": each.control.device,
        "control": each.control.name,
        "drives": goal.kind,
        "name": goal.name,
        "with" if goal.kind == "command" else "axis": goal.detail,
        "actor": goal.actor,
        "range": goal.kind not in FOLLOWED and list(each.span),
        "to": each.to and list(each.to),
        "neutral": each.neutral and list(each.neutral),
        "muted": each.muted,
        "automatic": each.automatic,
    }
    return {key: value for key, value in content.items() if value}


def _assignment(fields: Fields) -> Assignment:
    kind, name = fields.get("drives", str).strip().casefold(), fields.get("name", str, "")
    goal = Goal(
        kind,
        name.strip().casefold() if kind in ("dial", "command") else name,
        fields.get("with", str, "") or fields.get("axis", str, "").strip().casefold(),
        fields.get("actor", str, ""),
    )
    goal.check()
    control = Control(
        fields.get("device", str), "" if kind in FOLLOWED else fields.get("control", str)
    )
    span, neutral = _span(fields, "range") or (0.0, 1.0), None
    if not span[1] - span[0] > 1e-9:
        raise SpatialkeyError('"range" goes from least to most; to reverse it, swap those of "to"')
    if "neutral" in fields:
        with located("neutral"):
            neutral = tuple(numbers(fields.raw("neutral"), 4).tolist())
            if abs(math.hypot(*neutral) - 1) > 0.1:
                raise SpatialkeyError("it is not a unit quaternion")
    muted, automatic = (fields.get(key, bool, False) for key in _SWITCHES)
    return Assignment(goal, control, span, _span(fields, "to"), neutral, muted, automatic)


def _span(fields: Fields, key: str) -> Span | None:
    if key not in fields:
        return None
    with located(key):
        first, last = map(_modest, numbers(fields.raw(key), 2).tolist())
    return first, last


def _example(fields: Fields) -> MappingExample:
    with located("values"):
        values = {
            Control(device, name): _modest(value)
            for device, table in fields.get("values", dict).items()
            for name, value in expect(table, dict).items()
        }
        at_most(len(values), MOST_VALUES, "controls")
    return MappingExample(fields.get("space", str), fields.get("target", str), values)


def _modest(value: object) -> float:
    if abs(number := expect(value, float)) > _LARGEST:
        raise SpatialkeyError(f"{number:g} is too large")
    return number
