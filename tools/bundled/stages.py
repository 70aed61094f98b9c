"""The bundled stages: one for each thing that walks, flights and props can do."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from spatialkey.base.bundled import bundled
from spatialkey.base.typed_json import Fields
from spatialkey.document.opening import choose_take, open_project
from spatialkey.formats.layout.writer import performance_json
from spatialkey.formats.scenery import scenery_in
from spatialkey.motion.ballistics import seconds_for
from spatialkey.motion.layers.timing import Warp, retimed
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.stage.detours import detours_for
from spatialkey.stage.flights import marked
from spatialkey.stage.performance import Performance
from spatialkey.stage.picking_up import carry_layers
from spatialkey.stage.take import BARE, Take

from .layout import Json
from .locomotion_layouts import CYCLE_SECONDS, RINGS, on_ring

_OFF = {"mode": "off", "hold_feet": True}
# By name: the ring that it goes round, its style, and its pace.
_GAITS = {
    "walk": ("ahead", 0, 1.0),
    "amble": ("ahead", 0, 0.65),
    "hurry": ("ahead", 0, 1.35),
    "left": ("left", 0, 1.0),
    "right": ("right", 0, 1.0),
    "sneak": ("ahead", 1, 0.8),
    "sneak left": ("left", 1, 0.8),
    "sneak right": ("right", 1, 0.8),
}


def files() -> dict[str, str]:
    makers = (crowd, doorway, chorus, stones, gaits, standing, moves, kick, flip, reach)
    return {f"{make.__name__}.json": _text(make()) for make in makers}


def _text(document: Json) -> str:
    """What has no object in it takes one line."""
    rounded = json.loads(json.dumps(document), parse_float=lambda text: round(float(text), 4) + 0.0)
    text = re.sub(
        r"\[[^][{}]*\]", lambda row: json.dumps(json.loads(row[0])), json.dumps(rounded, indent=1)
    )
    return re.sub(r"\{[^{}]{0,260}\}", lambda row: json.dumps(json.loads(row[0])), text) + "\n"


def _cast(members: list[Json], *props: Json) -> Json:
    scenery = {"scenery": {"props": list(props)}} if props else {}
    return {"format": "spatialkey-cast", "version": 1, "members": members, **scenery}


def _walkers(rows: Iterator[tuple[complex, complex]]) -> list[Json]:
    return [
        {"name": str(number), "character": "dancer", "at": [at.imag, at.real]}
        | {"heading": round(float(np.degrees(np.angle(goal - at)))), "goal": [goal.imag, goal.real]}
        for number, (at, goal) in enumerate(rows, 1)
    ]


def crowd() -> Json:
    return _cast(_walkers((at, -at) for at in 4.5 * np.exp(2j * np.pi * np.arange(20) / 20)))


def doorway() -> Json:
    places = [complex(z, x) for x in (2.2, 3.3) for z in (0, -1.1, 1.1, -2.2, 2.2)]
    ends = ((side * at, side * (at - 5.5j)) for side in (-1, 1) for at in places)
    wall = {
        "name": "wall",
        "kind": "fixed",
        "box": [0.2, 1.2, 6],
        "at": [[0, 0.6, -3.6], [0, 0.6, 3.6]],
    }
    return _cast(_walkers(ends), wall)


def chorus() -> Json:
    dancer = {"name": "dancer", "layout": "dancer-dance", "path": "../layouts/dancer-dance.csv"}
    return _cast([dancer | {"at": [0, 0], "chorus": 9, "delay": 0.1, "style": 0.4}])


def stones() -> Json:
    steps = [[-0.85 + 0.52 * n, 0.05, z] for n, z in enumerate((0.1, 0.4, 0.2, 0.55, 0.35))]
    return _cast(
        _walkers(iter([(-4j, 0.3 + 3j)])),
        {"name": "wall", "kind": "fixed", "box": [0.4, 1.0, 1.2], "at": [-2.6, 0.5, 0]},
        {"name": "pool", "kind": "pool", "box": [2.8, 0.01, 9], "at": [0.2, 0.005, 0]},
        {"name": "stone", "kind": "fixed", "box": [0.34, 0.1, 0.34], "at": steps},
    )


def _stage(layout: str, takes: dict[str, Json], *props: Json) -> Json:
    actor = {"name": "dancer", "layout": layout, "physics": _OFF}
    listed = [{"name": name, "actors": [actor | played]} for name, played in takes.items()]
    scenery = {"scenery": {"props": list(props)}} if props else {}
    return {
        "format": "spatialkey-stage",
        "version": 1,
        "actors": [actor],
        **scenery,
        "takes": listed,
    }


def gaits() -> Json:
    cycles, takes = np.arange(4 * 16 + 1) / 16, {}
    for name, (ring, style, pace) in _GAITS.items():
        rows = [
            [each * CYCLE_SECONDS / pace, *on_ring(each, RINGS[ring][0], style)] for each in cycles
        ]
        takes[name] = {"cursors": {"body": rows}}
    return _stage("dancer-walk", takes)


def moves() -> Json:
    clips: list[Json] = [{"name": "stand", "file": "standing"}]
    clips += [
        {
            "name": name,
            "file": "gaits",
            "clip": name,
            "labels": ["sneak" if style else "walk"],
            "style": style,
        }
        for name, (_, style, _) in _GAITS.items()
    ]
    clips += [
        {"name": name, "file": f"dancer-{name}", "loop": name != "kick"}
        for name in ("jump", "kick")
    ]
    warp = {"joint": "right_toes", "frame": 27, "prop": "ball"}
    return {
        "format": "spatialkey-transitions",
        "version": 1,
        "character": "dancer",
        "clips": clips,
        "blends": [{"name": "go", "clips": ["stand", *_GAITS]}],
        "transitions": [
            {"name": "kick", "to": "kick", "frame": 0, "key": "1", "warp": warp},
            {"name": "jump", "to": "jump", "key": "2"},
            {"name": "stand", "to": "stand", "key": "3"},
        ],
    }


def standing() -> Json:
    still = on_ring(0, 0.55, 0)
    return _stage("dancer-kick", {"stand": {"cursors": {"body": [[0, *still], [2, *still]]}}})


def kick() -> Json:
    player = {"name": "dancer", "transitions": "moves", "at": [-3, 0], "heading": 90}
    player |= {"follow": [[-0.5, 0.3]], "cues": [{"time": 2.6, "trigger": "kick"}]}
    ball = {"name": "ball", "ball": 0.24, "mass": 0.4, "at": [0, 0.12, 0.5], "colour": "#e8496b"}
    return _cast([player], ball)


def _played(performance: Performance) -> Json:
    return {key: value for key, value in performance_json(performance).items() if value}


def flip() -> Json:
    """The tuck jump, as a single flip and then as a double."""
    take = choose_take(
        open_project("dancer-jump"),
        bundled("layouts")["dancer-jump"].with_suffix(".csv"),
        None,
        "off",
    )
    tuck = take.lead.path.cursors["body"].between(0, 2.4)
    jump, takes = marked(take.lead, 1.17, None), {}
    for name, turns, height in (("single", -1, 0.75), ("double", -2, 1.5)):
        warp = Warp(jump.span, (jump.start, jump.start + seconds_for(height, 0)))
        flight = replace(jump, turns=turns).warped(warp)
        takes[name] = _played(
            Performance(take.lead.actor, CursorPath({"body": retimed(warp, tuck)}), (flight,))
        )
    return _stage("dancer-jump", takes)


def reach() -> Json:
    """An arm rises past a shelf, and then the other hand moves a box along a table."""
    props = (
        {"name": "shelf", "kind": "fixed", "box": [0.4, 0.04, 0.3], "at": [0.58, 1.16, 0.3]},
        {"name": "table", "kind": "fixed", "box": [0.7, 0.04, 0.3], "at": [-0.25, 0.88, 0.43]},
        {
            "name": "box",
            "box": [0.1, 0.14, 0.1],
            "mass": 0.3,
            "at": [-0.02, 0.97, 0.36],
            "colour": "#58b0d8",
        },
        {"name": "leg", "kind": "fixed", "box": [0.05, 1.14, 0.05], "at": [0.74, 0.57, 0.41]},
        {"name": "foot", "kind": "fixed", "box": [0.06, 0.86, 0.06], "at": [-0.25, 0.43, 0.45]},
    )
    actor = open_project("dancer").lead
    actor, space = replace(actor, physics=replace(actor.physics, mode="off")), actor.spaces[0]
    route = {
        0: "rest",
        0.6: "rest",
        1.6: "reach",
        2.0: "reach",
        3.0: "rest",
        3.9: "rest",
        4.7: "sway",
        5.5: "rest",
        6.6: "rest",
    }
    curve = Curve(
        np.array(list(route), float), np.array([space.target(n).position for n in route.values()])
    )
    scenery = scenery_in(Fields({"scenery": {"props": list(props)}}, ("scenery",)), Path(), BARE)
    take = Take("reach", (Performance(actor, CursorPath({"body": curve})),), scenery)
    layers = carry_layers(take, actor.name, "right_hand", (3.7, 5.7))
    take = take.with_performance(replace(take.lead, layers=tuple(layers)))
    found = detours_for(take, actor.name, (0, take.end))
    take = take.with_performance(reduce(Performance.with_layer, found.layers, take.lead))
    return _stage("dancer", {"reach": _played(take.lead)}, *props)
