"""Scenery in a PyBullet world."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.physics.scenery.description import Prop, Rope, Scenery, SceneryState
from spatialkey.physics.spots import FIXED, Spot, spot_at
from spatialkey.physics.world import World

_UNTURNED = (0, 0, 0, 1)
_HULL_MARGIN = 0.001  # PyBullet grows every hull by this.
_BURIED = 0.5  # Metres.
_PROP_FRICTION, _ROLLING = 0.6, 0.002
# Newton metres for each rad/s at each knot, for each kilogram of the rope.
_ROPE_DAMPING = 0.004


class SceneryBodies:
    """What moves is made first, so that its numbers do not depend on the terrain."""

    def __init__(self, world: World, scenery: Scenery, state: SceneryState) -> None:
        self._world, self.description = world, scenery
        self.props = [self._prop(*pair) for pair in zip(scenery.props, state.props, strict=True)]
        self._ropes = [self._rope(*pair) for pair in zip(scenery.ropes, state.ropes, strict=True)]
        self._ground = [
            (self._slab(top, terrain.width), terrain.friction)
            for terrain in scenery.terrain
            for top in _convex_tops(terrain.top)
        ]

    def set_friction(self, coefficient: float) -> None:
        """Of the floor, the terrain and the props."""
        self._world.set_friction(coefficient)
        for body, share in self._ground + [(prop, _PROP_FRICTION) for prop in self.props]:
            self._world.call("changeDynamics", body, -1, lateralFriction=coefficient * share)

    @property
    def masses(self) -> Floats:
        """(props,)."""
        return np.array([prop.mass for prop in self.description.props])

    def read(self) -> SceneryState:
        call = self._world.call
        props = [
            sum(call("getBasePositionAndOrientation", body) + call("getBaseVelocity", body), ())
            for body in self.props
        ]
        return SceneryState(np.reshape(props, (-1, 13)), tuple(map(self._read_rope, self._ropes)))

    def put(self, number: int, state: Floats) -> None:
        """A prop goes to a (13,) state, as `SceneryState` has it."""
        place, turn, velocity, spin = (part.tolist() for part in np.split(state, [3, 7, 10]))
        self._world.call("resetBasePositionAndOrientation", self.props[number], place, turn)
        self._world.call("resetBaseVelocity", self.props[number], velocity, spin)

    def pass_through(self, number: int, body: int, links: range) -> None:
        """A prop no longer meets these links."""
        for link in links:
            self._world.call("setCollisionFilterPair", body, self.props[number], link, -1, 0)

    def nearest_hold(self, place: Floats) -> Spot | None:
        """The nearest point of any bar, rope or prop."""
        found = [
            self._on_prop(*pair, place)
            for pair in zip(self.description.props, self.props, strict=True)
        ]
        for bars in self.description.bars:
            x, y = bars.places[lengths(bars.places - place[:2]).argmin()]
            depth = np.clip(place[2], -bars.width / 2, bars.width / 2)
            found.append(Spot(FIXED, -1, np.array([x, y, depth])))
        for rope, body in zip(self.description.ropes, self._ropes, strict=True):
            knots = rope.knots(self._read_rope(body)[0])
            along, step = unit(np.diff(knots, axis=0)), rope.length / rope.segments
            down = np.clip(np.sum((place - knots[:-1]) * along, axis=1), 0, step)
            link = int(lengths(knots[:-1] + along * down[:, None] - place).argmin())
            found.append(Spot(body, link, np.array([0, step / 2 - down[link], 0])))
        return min(found, key=lambda s: float(lengths(s.place(self._world) - place)), default=None)

    def _on_prop(self, prop: Prop, body: int, place: Floats) -> Spot:
        local, half = spot_at(self._world, body, -1, place).local, prop.size / 2
        if prop.is_ball:
            return Spot(body, -1, unit(local) * min(half[0], lengths(local)))
        return Spot(body, -1, np.clip(local, -half, half))

    def _read_rope(self, body: int) -> Floats:
        links = list(range(self._world.call("getNumJoints", body)))
        return np.array([joint[:2] for joint in self._world.call("getJointStates", body, links)]).T

    def _prop(self, prop: Prop, state: Floats) -> int:
        call, bullet, half = self._world.call, self._world.bullet, (prop.size / 2).tolist()
        kind = bullet.GEOM_SPHERE if prop.is_ball else bullet.GEOM_BOX
        shape = call("createCollisionShape", kind, radius=half[0], halfExtents=half)
        place, turn, velocity, spin = (part.tolist() for part in np.split(state, [3, 7, 10]))
        body: int = call(
            "createMultiBody", prop.mass * (prop.kind == "loose"), shape, -1, place, turn
        )
        rolling = _ROLLING * prop.is_ball
        call("changeDynamics", body, -1, linearDamping=0, rollingFriction=rolling)
        call("resetBaseVelocity", body, velocity, spin)
        return body

    def _rope(self, rope: Rope, state: Floats) -> int:
        call, bullet, count = self._world.call, self._world.bullet, rope.segments
        step, mass, links = rope.length / count, rope.mass / count, list(range(count))
        body: int = call(
            "createMultiBody",
            baseMass=0,
            basePosition=rope.top.tolist(),
            linkMasses=[mass] * count,
            linkCollisionShapeIndices=[-1] * count,
            linkVisualShapeIndices=[-1] * count,
            linkPositions=[(0, -step * bool(link), 0) for link in links],
            linkOrientations=[_UNTURNED] * count,
            linkInertialFramePositions=[(0, -step / 2, 0)] * count,
            linkInertialFrameOrientations=[_UNTURNED] * count,
            linkParentIndices=links,
            linkJointTypes=[bullet.JOINT_REVOLUTE] * count,
            linkJointAxis=[(0, 0, 1)] * count,
        )
        for link in links:
            # More than a rod's, or a heavy climber's pull would make the segments ring.
            inertia, damping = [mass * step**2] * 3, _ROPE_DAMPING * rope.mass
            call("changeDynamics", body, link, localInertiaDiagonal=inertia, jointDamping=damping)
        call("setJointMotorControlArray", body, links, bullet.VELOCITY_CONTROL, forces=[0] * count)
        call("resetJointStatesMultiDof", body, links, *state[..., None].tolist())
        return body

    def _slab(self, top: Floats, width: float) -> int:
        bottom = min(top[:, 1].min(), 0) - 0.5
        outline = [*(top - (0, _HULL_MARGIN)).tolist(), (top[0, 0], bottom), (top[-1, 0], bottom)]
        corners = [(x, y, z) for (x, y), z in product(outline, (-width / 2, width / 2))]
        shape = self._world.call(
            "createCollisionShape", self._world.bullet.GEOM_MESH, vertices=corners
        )
        body: int = self._world.call("createMultiBody", 0, shape, useMaximalCoordinates=True)
        return body


def _convex_tops(line: Floats) -> Iterator[Floats]:
    """The line in convex pieces, each carried on under its neighbours.

    What slides over a corner that lies in the surface trips on it, so the corners are buried.
    """
    runs, rises = np.diff(line, axis=0).T
    slopes, upright = rises / np.where(runs > 0, runs, 1), runs == 0
    joints = (np.diff(slopes) > 1e-9) | upright[1:] | upright[:-1]
    for first, last in pairwise([0, *(np.flatnonzero(joints) + 1), len(runs)]):
        if not upright[first]:
            before = _carried_on(line[first::-1], slopes[first])
            after = _carried_on(line[last:], slopes[last - 1])
            yield np.vstack([before, line[first + 1 : last], after])


def _carried_on(line: Floats, slope: float) -> Floats:
    """A point at this slope from the line's first, as far on as stays beneath the line."""
    across, up = (line - line[0]).T
    covered = np.logical_and.accumulate(up >= slope * across - 1e-9)
    reach = np.clip(across[covered][-1], -_BURIED, _BURIED)
    return line[0] + reach * np.array([1, slope])
