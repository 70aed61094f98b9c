"""Finding where an actor's limbs pass through props, and layers that take them round."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from spatialkey.base import quaternions
from spatialkey.base.arrays import Bools, Floats, lengths, unit
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import Reachers, legs_that_reach
from spatialkey.character.pose import stack
from spatialkey.control.view import box_corners
from spatialkey.motion.layers.carry import CarryLayer
from spatialkey.motion.layers.detour import DetourLayer
from spatialkey.motion.layers.pin import PinLayer, pinnable
from spatialkey.motion.layers.timing import Span
from spatialkey.motion.planning.limb import LimbPath, Obstacle, way_round
from spatialkey.motion.travel.footfalls import runs_of
from spatialkey.physics.scenery.description import at_rest
from spatialkey.stage.actor import origin_of
from spatialkey.stage.performance import Performance
from spatialkey.stage.playback import frames_at, poses_at
from spatialkey.stage.take import Take

RATE, LONGEST_RANGE = 30, 120  # Frames a second, and seconds.
_LEAD = 18  # Frames to either side of a clash in which the limb may go round.
_GRAZE, _PLANTED, _LOW = 0.003, 0.03, 0.18  # Shares of the size. A leg may step on what is low.
_PINNED = 0.98  # The share from which a pin's joint is not moved.
_AWAY = np.array([0, 0, 5000.0])


class WaysRound(NamedTuple):
    """`blocked` has each limb that finds no way round, and the seconds for which it does not."""

    layers: list[DetourLayer]
    blocked: list[tuple[str, Span]]


def detours_for(
    take: Take,
    actor: str,
    span: Span,
    progress: Progress = ignore_progress,
    only: str | None = None,
) -> WaysRound:
    """For every limb, or the one that ends at `only`.

    Props move as they would if the actor were not there. One that it carries goes round the others.
    """
    performance = take.performance(actor)
    assert performance
    if span[1] - span[0] > LONGEST_RANGE:
        raise SpatialkeyError(f"mark a range of {LONGEST_RANGE} seconds at most")
    times = np.arange(round(span[0] * RATE), round(span[1] * RATE) + 1) / RATE
    character, props = performance.actor.character, _props(take, performance, times)
    own = replace(performance.actor, place=np.zeros(3), heading=0.0)
    alone = Take(
        "alone", (replace(performance, actor=own).with_physics(mode="off", springs=False),)
    )
    poses = stack(
        [
            each[actor]
            for each in poses_at(
                replace(alone, trim=(times[0], times[-1] + 1)), times.tolist(), 1 / RATE
            )
        ]
    )
    world, found = character.skeleton.world(poses), WaysRound([], [])
    for number, (joint, (limbs, row)) in enumerate(pinnable(character).items(), 1):
        if only not in (None, joint):
            continue
        is_leg = limbs is legs_that_reach(character)
        path = _path_of(character, world, limbs, row, is_leg)
        solids = [solid for solid, low in props if not (low and is_leg)]
        pins = [k for k in performance.heard if isinstance(k, PinLayer) and k.joint == joint]
        pinned = np.array([any(k.share(t) > _PINNED * (not k.prop) for k in pins) for t in times])
        loads = _loads(take, performance, joint, times, world)
        path = path._replace(free=path.free & ~pinned, hand=np.hstack([path.hand, *loads]))
        for run in _clashing(path, solids, character.size):
            part, near = _within(path, solids, run)
            changes = way_round(part, [*near, *_bounds(character, world[run], part, is_leg)])
            frames = np.arange(len(changes))
            if np.abs(changes).max() > 1e-3:
                moves = (
                    np.stack(part.changed(frames, changes)[::-1], axis=1) - part.joints[:, :0:-1]
                )
                start, end = times[run][[0, -1]].tolist()
                offsets = moves.reshape(-1, 6).round(5)
                found.layers.append(
                    DetourLayer(
                        name=f"detour {joint}", start=start, end=end, joint=joint, offsets=offsets
                    )
                )
            stuck = part.depths(frames, changes, near).max(axis=1) > _GRAZE * character.size
            for each in runs_of(stuck & ~pinned[run]):
                found.blocked.append((joint, (times[run][each][0], times[run][each][-1])))
        progress("planning detours", number, len(pinnable(character)))
    return found


def _props(take: Take, performance: Performance, times: Floats) -> list[tuple[Obstacle, bool]]:
    """In the actor's own frame; each with whether it is low and fixed."""
    actor, scenery = performance.actor, take.scenery
    states = np.tile(at_rest(scenery).props, (len(times), 1, 1))
    if not scenery.is_set_dressing:
        absent = Performance(replace(actor, place=actor.place + _AWAY)).with_physics(mode="off")
        frames = frames_at(take.with_performance(absent), times)
        states = np.array([each.loose.props for each in frames])
    back = quaternions.from_rotvec([0, -np.radians(actor.heading), 0])
    centres = quaternions.rotate(back, states[..., :3] - origin_of(actor, True))
    axes = quaternions.to_matrix(quaternions.multiply(back, states[..., 3:7]))
    carried = {each.prop for each in performance.heard if isinstance(each, CarryLayer)}
    return [
        (
            Obstacle(
                centres[:, n],
                axes[:, n],
                p.size / 2 * (not p.is_ball),
                p.size[0] / 2 * p.is_ball,
                0 * times,
            ),
            p.kind != "loose" and p.place[1] + p.size[1] / 2 < _LOW * actor.character.size,
        )
        for n, p in enumerate(scenery.props)
        if p.name not in carried and not p.hidden
    ]


def _loads(
    take: Take, performance: Performance, joint: str, times: Floats, world: Floats
) -> Iterator[Floats]:
    """For each prop that this hand carries at those times, balls as `LimbPath.hand` has them."""
    actor, numbers = performance.actor, take.scenery.prop_numbers
    wrist = actor.character.joint_index(joint)
    for layer in (k for k in performance.heard if isinstance(k, CarryLayer) and k.joint == joint):
        held, number = (layer.start <= times) & (times <= layer.end), numbers.get(layer.prop)
        if number is None or not held.any():
            continue
        (frame,) = frames_at(take, [sum(layer.span) / 2])
        prop, state = take.scenery.props[number], frame.loose.props[number]
        radius = prop.size.min() / (2 if prop.is_ball else 4)
        inset = box_corners(np.outer([-1, 1], prop.size / 2 - radius))
        balls = state[:3] + quaternions.rotate(state[3:7], np.unique(inset, axis=0))
        hand = actor.character.skeleton.world(frame.actors[actor.name].pose)[wrist]
        local = (balls - hand[:3, 3]) @ np.linalg.pinv(hand[:3, :3]).T
        yield _balls(world[:, wrist], local, radius) * held[:, None, None]


def _balls(wrists: Floats, local: Floats, radius: float) -> Floats:
    """(frames, n, 4), of (n, 3) points in the frame of a wrist."""
    return np.insert(local @ wrists[:, :3, :3].mT, 3, radius, axis=-1)


def _path_of(
    character: Character, world: Floats, limbs: Reachers, row: int, is_leg: bool
) -> LimbPath:
    """Its thickness is that of its skin as it stands."""
    skeleton, (upper, lower, end) = character.skeleton, limbs.joints[row]
    standing, skin = skeleton.world(character.stance), character.vertices(character.stance)
    owners = character.mesh.strongest_joints(len(skeleton))[0]
    arm, forearm, hand = skeleton.subtree[[upper, lower, end]][:, owners] & (owners >= 0)
    root, elbow, wrist = standing[[upper, lower, end], :3, 3]
    length = lengths(elbow - root) + lengths(wrist - elbow)
    fingers = skin[hand] - wrist if hand.any() else (wrist - elbow)[None] / 4
    way = unit(fingers.mean(axis=0))
    tip = way * min(np.quantile(fingers @ way, 0.98), length / 2)

    def radius(points: Floats, start: Floats, end: Floats) -> float:
        gaps = lengths(np.cross(points - start, unit(end - start))) if len(points) else [0.0]
        return float(np.clip(np.quantile(gaps, 0.9), 0.05 * length, 0.2 * length))

    radii = (
        radius(skin[arm & ~forearm], root, elbow),
        radius(skin[forearm & ~hand], elbow, wrist),
        radius(skin[hand], wrist, wrist + tip),
    )
    furthest = np.clip(1 - radii[2] / lengths(tip), 0.4, 0.8)  # Not past the fingers or toes.
    local = np.outer([furthest / 2, furthest], np.linalg.pinv(standing[end, :3, :3]) @ tip)
    joints = world[..., :3, 3][:, [upper, lower, end]]
    planted = joints[:, 2, 1] < wrist[1] + _PLANTED * character.size
    balls = _balls(world[:, end], local, radii[2])
    return LimbPath(joints, balls, np.array(radii[:2]), ~(planted & is_leg))


def _clashing(path: LimbPath, solids: list[Obstacle], size: float) -> Iterator[slice]:
    frames = np.arange(len(path.free))
    if solids and len(frames) > 2:
        deep: Bools = (
            path.depths(frames, np.zeros((len(frames), 4)), solids).max(axis=1) > _GRAZE * size
        )
        yield from runs_of(scipy.ndimage.maximum_filter1d(deep, 2 * _LEAD + 1))


def _within(path: LimbPath, solids: list[Obstacle], run: slice) -> tuple[LimbPath, list[Obstacle]]:
    """Over some frames, with the solids that it could then reach."""
    part = LimbPath(path.joints[run], path.hand[run], path.radii, path.free[run])
    near = [
        s._replace(centres=s.centres[run], axes=s.axes[run], allowed=s.allowed[run]) for s in solids
    ]
    frames = np.arange(len(part.free))
    depths = part.depths(frames, np.zeros((len(frames), 4)), near).max(axis=0)
    return part, [solid for solid, depth in zip(near, depths, strict=True) if depth > -path.length]


def _bounds(character: Character, world: Floats, path: LimbPath, is_leg: bool) -> list[Obstacle]:
    """The floor, and for an arm the trunk and the head. It goes no deeper in them than it was."""
    anatomy, count, size = anatomy_of(character), len(world), character.size
    level, none = np.tile(np.eye(3), (count, 1, 1)), np.zeros(count)
    under = path.joints[:, 0] * [1, 0, 1] + [0, character.floor - size, 0]
    solids = [Obstacle(under, level, np.array([9, 1, 9]) * size, 0, none)]
    for joint in () if is_leg else (anatomy.pelvis or 0, *anatomy.spine):
        centres = world[:, joint, :3, :3] @ anatomy.middles[joint] + world[:, joint, :3, 3]
        solids.append(Obstacle(centres, level, np.zeros(3), 0.065 * size, none))
    depths = path.depths(np.arange(count), np.zeros((count, 4)), solids) + 0.03 * path.length
    return [s._replace(allowed=d.clip(0)) for s, d in zip(solids, depths.T, strict=True)]
