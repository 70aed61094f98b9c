"""Poses that takes and layers have in common, which version 2 of a file holds once.

The stage as it is now keeps its own copies, so that editing those by hand changes no take.
"""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from spatialkey.formats.layout.space_writer import Json, TargetPose

SHARED = "shared_poses"
MOST_SHARED = 1_000_000
_SHORTEST = 200  # Letters. A shorter pose is easier to read in its place.


def with_poses(document: Json, history: object) -> Json:
    """Writes each `TargetPose` out, in place; those that repeat in `history`, as a number."""
    written: dict[object, Json] = {}
    targets = [(target, target["pose"].key) for target in _targets(history)]
    counts, numbers = Counter(key for _, key in targets), dict[object, int]()
    for target, key in targets:
        if key not in written:
            written[key] = target["pose"].to_json()
            if counts[key] > 1 and len(json.dumps(written[key])) > _SHORTEST:
                numbers[key] = len(numbers)
        target["pose"] = numbers.get(key, written[key])
    for target in _targets(document):
        target["pose"] = written.get(target["pose"].key) or target["pose"].to_json()
    if not numbers:
        return document | {"version": 1}  # Which earlier programs can read.
    return document | {SHARED: [written[key] for key in numbers]}


def _targets(value: Any) -> Iterator[Json]:
    if isinstance(value, dict) and isinstance(value.get("pose"), TargetPose):
        yield value
    elif isinstance(value, dict):
        for item in value.values():
            yield from _targets(item)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for item in value:
            yield from _targets(item)
