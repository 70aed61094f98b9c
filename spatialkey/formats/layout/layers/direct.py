"""A directly driven layer's values. There are too many to spell out, so they are packed.

Each column is whole numbers: their differences, as little-endian int32, in zlib and then Base64.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.limits import at_most
from spatialkey.base.step import STEP
from spatialkey.base.typed_json import Fields, expect
from spatialkey.character.character import Character
from spatialkey.formats.layout.rig.aside import Aside
from spatialkey.motion.layers.direct import GRAIN, DirectLayer, DirectPart
from spatialkey.motion.path import MAX_SECONDS, Curve

DIRECT_KEYS = ("steps", "part", "replaces", "strength", "morphs", "rotations", "translations")
MOST_VALUES = 100_000_000  # In all of a performance's layers.
_LAST_STEP = round(MAX_SECONDS / STEP)


def direct_json(layer: DirectLayer) -> dict[str, Any]:
    part, character, values = layer.part, layer.character, layer.curve.values * GRAIN
    weights, turns, offsets = part.split(values)

    def table(names: tuple[str, ...], which: Any, columns: Floats) -> dict[str, str] | None:
        return {names[index]: _packed(columns[:, n]) for n, index in enumerate(which)} or None

    return {
        "part": part.name,
        "replaces": part.replaces or None,
        "steps": _packed(layer.curve.times / STEP),
        "strength": _packed(values[:, 0]),
        "morphs": table(character.morph_names, part.morphs, weights),
        "rotations": table(character.joint_names, part.turned, turns),
        "translations": table(character.joint_names, part.moved, offsets),
    }


def read_direct(
    fields: Fields, aside: Aside, character: Character, earlier: int
) -> tuple[DirectPart, Curve]:
    """`earlier` is how many values the layers before it have."""
    with located("steps"):
        steps = _unpacked(fields.raw("steps"), 1, _LAST_STEP + 1)[:, 0]
        if not (len(steps) and steps[0] >= 0 and steps[-1] <= _LAST_STEP):
            raise SpatialkeyError(f"times must be from 0 to {MAX_SECONDS} seconds")
        if (np.diff(steps) <= 0).any():
            raise SpatialkeyError("time runs backwards")
    morphs = aside.table("morphs", "morph")
    turned, moved = (aside.table(key, "joint") for key in ("rotations", "translations"))
    part = DirectPart(
        fields.get("part", str),
        np.array([character.morph_index(name) for name in morphs], np.int64),
        np.array([character.joint_index(name) for name in turned], np.int64),
        np.array([character.joint_index(name) for name in moved], np.int64),
        fields.get("replaces", bool, False),
    )
    at_most(earlier + len(steps) * part.width, MOST_VALUES, "recorded values")
    tables: list[tuple[Mapping[str, Any], int]] = [({"strength": fields.raw("strength")}, 1)]
    columns = []
    for table, width in (*tables, (morphs, 1), (turned, 4), (moved, 3)):
        for name, text in table.items():
            with located(quoted(name)):
                columns.append(rows := _unpacked(text, width, len(steps)) / GRAIN)
                if len(rows) != len(steps):
                    raise SpatialkeyError(f"expected {len(steps)} keys, not {len(rows)}")
                if width == 4 and lengths(rows).min() < 0.5:
                    raise SpatialkeyError("a rotation is not a unit quaternion")
    return part, Curve(steps * STEP, np.hstack(columns))


def _packed(values: Floats) -> str:
    """Of (keys,) or (keys, width) whole numbers, one column after another."""
    changes = np.diff(np.rint(values), axis=0, prepend=0)
    return b64encode(zlib.compress(changes.T.astype("<i4").tobytes(), 3)).decode()


def _unpacked(text: object, width: int, most: int) -> Floats:
    """(keys, width), with `most` keys at most."""
    unzip, packed = zlib.decompressobj(), expect(text, str)
    try:
        data = unzip.decompress(b64decode(packed), 4 * width * most + 1)
        if not unzip.eof:
            raise ValueError
        return np.frombuffer(data, "<i4").reshape(width, -1).T.cumsum(axis=0, dtype=float)
    except (ValueError, zlib.error):
        raise SpatialkeyError("its packed values are damaged") from None
