"""Directing actors by name, as OSC and Python do. A message never names a file."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, quoted, unknown
from spatialkey.behaviour.scene import Button
from spatialkey.motion.inputs import FARTHEST, GAIT, KEYS, MOUSE, PACE, STEER, TRIGGER, Input
from spatialkey.stage.actor import Actor, require_near
from spatialkey.stage.recording import CursorKey
from spatialkey.stage.transport import Transport
from spatialkey.tracking.osc.packets import address_part

VERBS = ("trigger", "steer", "cursor", "gait", "pace")
_VERB = re.compile(f"/spatialkey/({'|'.join(VERBS)})(?:/([^/]*))?(?:/([^/]*))?")
_SCENE_INPUTS = {f"/spatialkey/key/{address_part(key)}": key for key in KEYS} | {
    "/spatialkey/mouse": MOUSE
}


def find_actor(
    actors: Sequence[Actor], name: str | None, needs: Literal["layout", "repertoire"]
) -> Actor:
    """The actor of that name, or else the first that has what is needed."""
    if name is not None and name not in (names := [actor.name for actor in actors]):
        raise unknown("actor", name, names)
    for actor in actors:
        if getattr(actor, needs) and name in (None, actor.name):
            return actor
    who = "no actor has" if name is None else f"{quoted(name)} does not have"
    raise SpatialkeyError(f"{who} {'a live layout' if needs == 'layout' else 'transitions'}")


def trigger(
    transport: Transport, transition: str, name: str | None = None, point: Sequence[float] = ()
) -> None:
    """With no name, for every actor that has such a transition. `point` is for its warp."""
    able = [a for a in transport.actors if a.repertoire and transition in a.repertoire.names]
    for actor in (
        able if able and name is None else [find_actor(transport.actors, name, "repertoire")]
    ):
        transport.send(
            actor.name, Input(TRIGGER, (0.0, *map(float, point)) if len(point) else (), transition)
        )


def cursor_key(transport: Transport, name: str | None, space: str | None) -> CursorKey:
    """By default the first space of the first layout that the take gives nothing to play."""
    played = {each.actor.name for each in transport.take.performances if each.until is not None}
    ordered = sorted(transport.actors, key=lambda actor: actor.name in played)
    actor = find_actor(ordered, name, "layout")
    return actor.name, actor.require_layout().space(space).name


def is_direction(actors: Sequence[Actor], address: str, *, has_devices: bool = False) -> bool:
    """Where a port `has_devices`, a cursor that names no actor is one of those."""
    if match := _VERB.fullmatch(address):
        names = [None, *(address_part(actor.name) for actor in actors)]
        return not has_devices or match[1] != "cursor" or match[2] in names
    name = _SCENE_INPUTS.get(address, address)
    return any(actor.scene and name in actor.scene.inputs for actor in actors)


def obey(
    transport: Transport,
    address: str,
    values: list[Any],
    move: Callable[[CursorKey, Floats], object],
) -> None:
    """`move` is given a cursor and its new place."""
    if not (match := _VERB.fullmatch(address)) or _bound(transport, address):
        _to_scene(transport, _SCENE_INPUTS.get(address, address), values)
        return
    verb, who, space = match.groups()
    name = next((a.name for a in transport.actors if address_part(a.name) == who), who)
    if verb in ("trigger", "gait"):
        text, *numbers = values or [None]
        counts, what = ((0, 3), "transition") if verb == "trigger" else ((0, 1), "gait")
        plain = len(numbers) in counts and all(isinstance(n, int | float) for n in numbers)
        if not (isinstance(text, str) and plain):
            raise SpatialkeyError(f"expected the name of a {what}")
        if verb == "trigger":
            trigger(transport, text, name, numbers)
        else:
            actor = find_actor(transport.actors, name, "repertoire")
            transport.send(actor.name, Input(GAIT, tuple(map(float, numbers)), text))
        return
    count = 3 if verb == "cursor" else 2
    if len(values) != count or not all(isinstance(value, int | float) for value in values):
        raise SpatialkeyError(f"expected {count} numbers")
    require_near(values)
    if verb in (STEER, PACE):
        actor = find_actor(transport.actors, name, "repertoire")
        transport.send(actor.name, Input(verb, tuple(map(float, values))))
    else:
        names = (each.name for actor in transport.actors for each in actor.spaces)
        space = next((each for each in names if address_part(each) == space), space)
        move(cursor_key(transport, name, space), np.array(values, dtype=float))


def _bound(transport: Transport, name: str) -> list[Actor]:
    """Those whose scenes use this input, the chosen one first."""
    chosen = (transport.options.chosen or ("",))[0]
    actors = [actor for actor in transport.actors if actor.scene and name in actor.scene.inputs]
    return sorted(actors, key=lambda actor: actor.name != chosen)


def _to_scene(transport: Transport, name: str, values: list[Any]) -> None:
    actor = _bound(transport, name)[0]
    assert actor.scene
    if not all(isinstance(value, int | float) and abs(value) <= FARTHEST for value in values):
        raise SpatialkeyError(f"expected numbers, of at most {FARTHEST:g}")
    is_button = all(isinstance(b.does, Button) for b in actor.scene.bindings if name in b.inputs)
    if len(values) < (2 if name == MOUSE else 0 if is_button else 1):
        raise SpatialkeyError("it needs more numbers")
    numbers = np.clip(values[:2], -1, 1).tolist() if name == MOUSE else values[:3]
    transport.send(actor.name, Input(name, tuple(map(float, numbers))))
