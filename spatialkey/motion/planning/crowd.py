"""Planning for several walkers. Each keeps clear of those who were planned before it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.motion.planning.floor import Blocks, FloorPlan
from spatialkey.motion.planning.steps import Others, Steps, Walker, planned_steps
from spatialkey.motion.transitions.reel import Places
from spatialkey.motion.travel.footprints import Footprints
from spatialkey.motion.travel.gait import prints_under, track_of
from spatialkey.motion.travel.walk import LONGEST_WALK, RATE

_WIDTHS = (60, 400)  # Of the beam: at first, and if that finds no way.
_GRACE = 2.5  # Seconds for which one that is not yet planned is taken to stand where it is.
_RETRIES = 20  # Of the order. One who has no way even when it goes first ends them at once.


def planned_crowd(
    walkers: Mapping[str, Walker],
    blocks: Blocks,
    bystanders: Sequence[tuple[Places, float]] = (),
    progress: Progress = ignore_progress,
) -> dict[str, Footprints]:
    """Each one's prints, from its start. A bystander has a place at each frame, and a radius."""
    ends = np.array([(each.place, each.goal) for each in walkers.values()]).ravel()
    floors = {
        id(each.physique): FloorPlan(blocks, each.physique, ends) for each in walkers.values()
    }
    _require_room(walkers, floors, bystanders)
    order = list(walkers)
    for _ in range(_RETRIES):
        plans: dict[str, Footprints] = {}
        tracks = list(bystanders)
        for number, name in enumerate(order):
            walker, waiting = walkers[name], [walkers[each] for each in order[number + 1 :]]
            floor, others = floors[id(walker.physique)], _others(tracks, waiting)
            tries = (planned_steps(walker, floor, others, width) for width in _WIDTHS)
            if (steps := next(filter(None, tries), None)) is None:
                break
            plans[name] = prints = _prints(walker, steps, floor)
            track = walker.place + track_of(walker.physique, prints)[0] * np.exp(
                1j * walker.heading
            )
            waited = np.full(round(walker.start * RATE), walker.place)
            tracks.append((np.append(waited, track), walker.physique.radius))
            progress("planning walks", number + 1, len(order))
        else:
            return plans
        if not number:
            break
        order.insert(0, order.pop(number))  # It was boxed in, so it goes first.
    raise SpatialkeyError(f"{quoted(name)} can find no way to its goal")


def _require_room(
    walkers: Mapping[str, Walker],
    floors: Mapping[int, FloorPlan],
    bystanders: Sequence[tuple[Places, float]],
) -> None:
    names = list(walkers)
    radii = np.array([each.physique.radius for each in walkers.values()])
    for what, field in (("start", "place"), ("goal", "goal")):
        places = np.array([getattr(each, field) for each in walkers.values()])
        clash = np.triu(np.abs(places[:, None] - places) < 1.2 * (radii[:, None] + radii), 1)
        for a, b in np.argwhere(clash)[:1]:
            gap = 1.2 * (radii[a] + radii[b])
            raise SpatialkeyError(
                f"the {what}s of {quoted(names[a])} and {quoted(names[b])}"
                f" must be {gap:.2f} m apart"
            )
        for (name, walker), place in zip(walkers.items(), places[:, None], strict=True):
            floor = floors[id(walker.physique)]
            if (
                floor.room(place) < 0
                or (floor.low.gaps(place) < 0.6 * walker.physique.radius).any()
            ):
                raise SpatialkeyError(f"the {what} of {quoted(name)} must be on clear floor")
    for name, walker in walkers.items():
        if (
            abs(walker.goal - walker.place) / walker.physique.step * walker.frames
            > LONGEST_WALK * RATE
        ):
            raise SpatialkeyError(
                f"{quoted(name)} would walk for over {LONGEST_WALK // 60} minutes"
            )
        if any(
            abs(track[-1] - walker.goal) < 1.2 * (r + walker.physique.radius)
            for track, r in bystanders
        ):
            raise SpatialkeyError(f"another actor stands at the goal of {quoted(name)}")


def _others(tracks: Sequence[tuple[Places, float]], waiting: Sequence[Walker]) -> Others:
    rows = [(track, radius, np.inf) for track, radius in tracks]
    rows += [(np.array([w.place]), w.physique.radius, w.start + _GRACE) for w in waiting]
    rows += [(np.array([w.goal]), w.physique.radius, -1.0) for w in waiting]
    table = np.empty((len(rows), max((len(row[0]) for row in rows), default=1)), complex)
    for padded, (track, *_) in zip(table, rows, strict=True):
        padded[: len(track)], padded[len(track) :] = track, track[-1]
    return Others(table, *np.reshape([row[1:] for row in rows], (-1, 2)).T)


def _prints(walker: Walker, steps: Steps, floor: FloorPlan) -> Footprints:
    facing, physique = np.exp(1j * walker.heading), walker.physique
    centres, headings = (steps.centres - walker.place) / facing, steps.headings - walker.heading
    prints = prints_under(physique, centres, headings, float(steps.sides[0]), walker.frames)
    soles = walker.place + np.append(physique.by_side(prints.sides[:2])[0], prints.places) * facing
    heights = np.append(steps.heights, 0)
    return replace(prints, heights=heights, overs=floor.crossed(soles[:-2], soles[2:]))
