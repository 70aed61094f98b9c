"""Walks to goals on the stage, among its props and its other actors."""

import zlib
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from spatialkey.base.errors import located, quoted
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.character.character import Character
from spatialkey.control.layout import Layout
from spatialkey.control.space import Space, Target
from spatialkey.motion.layers.timing import Warp
from spatialkey.motion.layers.travel import TravelLayer
from spatialkey.motion.planning.crowd import planned_crowd
from spatialkey.motion.planning.floor import Blocks
from spatialkey.motion.planning.steps import Walker
from spatialkey.motion.transitions.reel import Places, on_floor
from spatialkey.motion.travel.gait import walk_on
from spatialkey.motion.travel.physique import physique_of
from spatialkey.motion.travel.walk import RATE
from spatialkey.physics.scenery.description import Scenery
from spatialkey.stage.performance import Performance
from spatialkey.stage.strides import travel_at
from spatialkey.stage.take import Take

_GIRTH = 0.18  # Of its size: the radius of an actor that is not walking to a goal.
_GLANCES = 6  # Frames between the places that are looked up for such an actor.
_STAGGER = 0.5  # Seconds within which a crowd sets out.


def standing_layout(character: Character) -> Layout:
    """For one that only walks."""
    with located(character.path):
        stand = Target(
            "stand", np.array([0.5, 0.5, 0]) * character.size, physique_of(character).still
        )
    return Layout(character, (Space("body", (stand,)),))


def goals_of(take: Take) -> dict[str, tuple[complex, float]]:
    """By actor: where its last walk was planned to end, and the second at which that sets out."""
    lasts = ((each.actor.name, each.walks[-1]) for each in take.performances if each.walks)
    return {name: (walk.goal, walk.start) for name, walk in lasts if walk.goal is not None}


def without_goals(take: Take, names: Mapping[str, object]) -> Take:
    """Less these actors' last walks."""
    kept = (
        replace(each, layers=tuple(k for k in each.layers if k is not each.walks[-1]))
        if each.actor.name in names
        else each
        for each in take.performances
    )
    return replace(take, performances=tuple(kept))


def with_goals(
    take: Take,
    goals: Mapping[str, tuple[complex, float | None]],
    progress: Progress = ignore_progress,
) -> Take:
    """Each named actor walks to z + ix, from a second; or with none, from about the start."""
    walkers, others = {}, []
    for each in take.performances:
        if (name := each.actor.name) in goals:
            with located(quoted(name)):
                walkers[name] = _walker(each, *goals[name], alone=len(goals) == 1)
        else:
            others.append((_track(each), _GIRTH * each.actor.character.size))
    plans = planned_crowd(walkers, blocks_of(take.scenery), others, progress)

    def walking(performance: Performance) -> Performance:
        if (walker := walkers.get(performance.actor.name)) is None:
            return performance
        walk = walk_on(performance.actor.character, plans[performance.actor.name])
        layer = TravelLayer("walk", walk, goal=walker.goal).warped(Warp.slide(walker.start))
        return performance.in_layers.with_layer(layer).with_physics(hold_feet=True)

    return replace(take, performances=tuple(map(walking, take.performances)))


def blocks_of(scenery: Scenery) -> Blocks:
    """Terrain is walked round."""
    rows = [(p.place, p.size, p.kind == "fixed" and not p.is_ball) for p in scenery.props]
    for each in scenery.terrain:
        (left, _), (right, top) = each.top.min(axis=0), each.top.max(axis=0)
        rows.append(
            (np.array([left + right, top, 0]) / 2, np.array([right - left, top, each.width]), False)
        )
    places, sizes = (np.reshape([row[n] for row in rows], (-1, 3)) for n in (0, 1))
    bottoms, tops = ((places + k * sizes / 2)[:, 1] for k in (-1, 1))
    firm = np.array([row[2] for row in rows], bool)
    return Blocks(on_floor(places), on_floor(sizes) / 2, bottoms, tops, firm)


def place_at(performance: Performance, time: float) -> tuple[complex, float]:
    """z + ix on the stage, and radians."""
    actor, travel = performance.actor, travel_at(performance, time)
    facing = np.exp(1j * np.radians(actor.heading))
    place = on_floor(actor.place) + on_floor(travel[:3]) * facing
    return complex(place), float(np.radians(actor.heading + travel[3]))


def _walker(performance: Performance, goal: complex, start: float | None, alone: bool) -> Walker:
    """In a crowd, each has a pace and a moment of its own, which go by its name."""
    physique = physique_of(performance.actor.character)
    dice = np.random.default_rng(zlib.crc32(performance.actor.name.encode(errors="replace")))
    frames, late = (
        (physique.frames, 0.0)
        if alone
        else (physique.frames + dice.integers(-1, 3), dice.uniform(0, _STAGGER))
    )
    start = round((late if start is None else start) * RATE) / RATE
    start = max([start, *(walk.stop for walk in performance.walks)])
    place, heading = place_at(
        performance if performance.walks else Performance(performance.actor), start
    )
    return Walker(physique, place, heading, goal, start, int(frames))


def _track(performance: Performance) -> Places:
    frames = np.arange(round(performance.length * RATE) + 1)
    seen = np.union1d(frames[::_GLANCES], frames[-1])
    return np.interp(frames, seen, [place_at(performance, n / RATE)[0] for n in seen.tolist()])
