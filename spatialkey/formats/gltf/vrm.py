"""What VRM 0 and VRM 1 add to glTF: named expressions, their rules, and the eyes' range."""

from dataclasses import replace

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.limits import at_most
from spatialkey.base.names import unused_name
from spatialkey.character.character import MAX_MORPHS
from spatialkey.character.look_at import LookAt, RangeMap
from spatialkey.character.overrides import BLEND, BLOCK, GROUPS, NONE, ExpressionRule
from spatialkey.formats.gltf.container import LARGEST, Container, Json
from spatialkey.formats.gltf.nodes import Nodes

_OLD_PRESETS = {"a": "aa", "i": "ih", "u": "ou", "e": "ee", "o": "oh", "neutral": "neutral"}
_OLD_PRESETS |= {"joy": "happy", "angry": "angry", "sorrow": "sad", "fun": "relaxed"}
_OLD_PRESETS |= {"blink": "blink", "blink_l": "blinkLeft", "blink_r": "blinkRight"}
_OLD_PRESETS |= {f"look{way.lower()}": f"look{way}" for way in ("Up", "Down", "Left", "Right")}
_LOOK_WAYS = ("HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp")
_MATERIAL_BINDS = ("materialColorBinds", "textureTransformBinds", "materialValues")
_OVERRIDES = {"blend": BLEND, "block": BLOCK}
_MOST_EXPRESSIONS = 1024


def declared_expressions(file: Container) -> list[tuple[str, Json]]:
    """Each one's name and entry, presets first."""
    extensions = file.json.get("extensions", {})
    kinds = extensions.get("VRMC_vrm", {}).get("expressions", {})
    new = [each for kind in ("preset", "custom") for each in kinds.get(kind, {}).items()]
    groups = extensions.get("VRM", {}).get("blendShapeMaster", {}).get("blendShapeGroups", ())
    at_most(len(new) + len(groups), _MOST_EXPRESSIONS, "expressions")
    return new + [(str(group.get("name") or group.get("presetName")), group) for group in groups]


def add_carriers(file: Container, nodes: Nodes) -> dict[str, int]:
    """Give each expression that changes a material a morph with no offsets, to carry its weight."""
    declared, first = dict(declared_expressions(file)), len(nodes.morph_names)
    names = [name for name, entry in declared.items() if any(map(entry.get, _MATERIAL_BINDS))]
    at_most(first + len(names), MAX_MORPHS, "morphs")
    for name in names:
        nodes.morph_names += (unused_name(name, nodes.morph_names),)
    nodes.rest = replace(nodes.rest, morphs=np.append(nodes.rest.morphs, np.zeros(len(names))))
    return {name: first + index for index, name in enumerate(names)}


def read_expressions(file: Container, nodes: Nodes, carriers: dict[str, int]) -> dict[str, Floats]:
    """Morph weights by expression name. VRM 0 binds meshes and counts in percent."""
    expressions: dict[str, Floats] = {}
    for name, entry in declared_expressions(file):
        binds = [(b["node"], b["index"], b["weight"]) for b in entry.get("morphTargetBinds", ())]
        for bind in entry.get("binds", ()):
            users = [n for n in nodes.morph_slots if file.item("nodes", n)["mesh"] == bind["mesh"]]
            binds += [(node, bind["index"], bind["weight"] / 100) for node in users]
        for node, index, weight in binds:
            slots = nodes.morph_slots.get(node, range(0))
            if 0 <= index < len(slots) and abs(weight) < LARGEST:
                expressions.setdefault(name, nodes.rest.morphs.copy())[slots[index]] = weight
        if name in carriers:
            expressions.setdefault(name, nodes.rest.morphs.copy())[carriers[name]] = 1
    return expressions


def read_rules(file: Container) -> dict[str, ExpressionRule]:
    presets = read_presets(file)
    groups = {presets.get(role): n for n, roles in enumerate(GROUPS.values()) for role in roles}
    return {
        name: ExpressionRule(
            bool(entry.get("isBinary")),
            groups.get(name, -1),
            tuple(_OVERRIDES.get(entry.get(f"override{kind}", ""), NONE) for kind in GROUPS),
        )
        for name, entry in declared_expressions(file)
    }


def read_presets(file: Container) -> dict[str, str]:
    """The name of the expression for each of VRM 1's presets. VRM 0 lets authors choose theirs."""
    extensions = file.json.get("extensions", {})
    presets = extensions.get("VRMC_vrm", {}).get("expressions", {}).get("preset", {})
    found = {name: name for name in presets}
    for group in extensions.get("VRM", {}).get("blendShapeMaster", {}).get("blendShapeGroups", ()):
        if preset := _OLD_PRESETS.get(str(group.get("presetName")).lower()):
            found.setdefault(preset, str(group.get("name") or group.get("presetName")))
    return found


def read_look_at(file: Container) -> LookAt | None:
    extensions, ways = file.json.get("extensions", {}), _LOOK_WAYS
    if given := extensions.get("VRMC_vrm", {}).get("lookAt"):
        by_bones, keys = given.get("type") != "expression", ("inputMaxValue", "outputScale")
        maps = [given.get(f"rangeMap{way}", {}) for way in ways]
    elif given := extensions.get("VRM", {}).get("firstPerson"):
        by_bones, keys = given.get("lookAtTypeName") != "BlendShape", ("xRange", "yRange")
        maps = [given.get(f"lookAt{way}", {}) for way in ways]
    else:
        return None
    usual = 90.0, 10.0 if by_bones else 1.0
    numbers = np.array([list(map(each.get, keys, usual)) for each in maps], float)
    numbers = np.nan_to_num(numbers).clip(0, [180, 90])
    if not by_bones:  # A weight stops at 1, which a larger output reaches sooner.
        numbers /= numbers[:, 1:].clip(min=1)
    return LookAt(by_bones, *(RangeMap(*row) for row in numbers.tolist()))
