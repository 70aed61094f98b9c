"""A planar body, for state machines to drive."""

import math

import numpy as np

from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.step import STEP
from spatialkey.behaviour.linkage.protocol import Drive
from spatialkey.behaviour.scene import Role
from spatialkey.character.pose import Pose
from spatialkey.character.sides import pair_up
from spatialkey.physics.planar.articulation import BASE, PlanarArticulation
from spatialkey.physics.planar.rig import PlanarRig, Points
from spatialkey.physics.spots import Spot
from spatialkey.physics.world import World

# A ragdoll keeps this share of its stiffness and damping, and gets the rest back in this time.
_LIMP_STIFFNESS, _LIMP_DAMPING, _RECOVERY = 0.002, 0.03, 0.6
# In `supported`, a string holds the base upright: its frequency in rad/s, and damping ratio.
_STRING_FREQUENCY, _STRING_DAMPING_RATIO = 14.0, 0.9
_IK_PASSES, _IK_DAMPING, _IK_STRIDE, _IK_LEAD = 3, 0.08, 0.25, 0.5


class PlanarLinkage:
    """A `Linkage`."""

    first_link = BASE

    def __init__(self, role: Role, rig: PlanarRig, place: Floats) -> None:
        self._place, self.id = place, -1
        self._role, self._rig, self.masses = role, rig, rig.masses
        self._gains = np.array([(link.stiffness, link.damping) for link in rig.links]).T
        inertia = rig.inertias.sum() + rig.masses @ np.abs(rig.centres - rig.centre) ** 2
        self._gains[:, 0] = (
            inertia * _STRING_FREQUENCY * np.array([_STRING_FREQUENCY, 2 * _STRING_DAMPING_RATIO])
        )
        sides = pair_up(rig.names)[1]
        feet = [
            min(np.flatnonzero(sides == side), key=lambda link: rig.pivots[link].imag, default=0)
            for side in (1, -1)
        ]
        # Times the links' turns, these lead to the centre of mass and to each ankle.
        to_pivots = np.array([rig.places(turn) for turn in np.eye(len(rig), dtype=complex)])
        self._levers = np.vstack([rig.levers, to_pivots.T[np.array(feet)]])

    def enter(self, world: World, saved: object | None) -> None:
        role, rig = self._role, self._rig
        if isinstance(saved, tuple):
            state, self._tone, self._angles = saved
        else:
            state, self._tone, self._angles = np.zeros((2, BASE + len(rig))), 1.0, role.angles
            angles = np.append(role.pitch, np.clip(role.angles, rig.low, rig.high)[1:])
            state[0] = [self._place[0], self._place[1] - rig.lowest(angles), *angles]
        self._body = PlanarArticulation(world, rig, float(self._place[2]), state)
        self.id = self._body.id
        self._tuned: object = None

    def push(self) -> None:
        self._body.push()

    def observe(self) -> bool:
        return self._body.observe()

    def save(self) -> object:
        return self._body.state, self._tone, self._angles

    def aim(self, angles: Floats, drive: Drive, performed: Pose) -> None:
        mode = drive.mode.mode
        self._tone = 0.0 if mode == "ragdoll" else min(self._tone + STEP / _RECOVERY, 1.0)
        if (
            dials := (mode, self._tone, drive.stiffness.tobytes(), drive.damping.tobytes())
        ) != self._tuned:
            self._tuned = dials
            stiffness = self._gains[0] * drive.stiffness * max(self._tone**3, _LIMP_STIFFNESS)
            damping = self._gains[1] * drive.damping * max(self._tone, _LIMP_DAMPING)
            stiffness[0], damping[0] = self._gains[:, 0] * (mode == "supported")
            self._body.tune(stiffness, damping)
        angles = self._rig.nearest(angles, self.angles())
        self._angles = np.minimum(np.maximum(angles, self._rig.low), self._rig.high)
        self._angles[0] = math.tau * round(self._body.state[0, BASE] / math.tau)
        self._body.aim(self._angles, drive.balance)

    def signals(self, side: int) -> Floats:
        (places, speeds), rig = self._body.state, self._rig
        turns = rig.turns(places[BASE:])
        centre, *feet = (self._levers @ turns).tolist()
        moving = 1j * complex((rig.levers * turns) @ (rig.above @ speeds[BASE:]))
        (x, y, pitch), (speed, rise, spin) = self._body.state[:, : BASE + 1].tolist()
        return np.array(
            [
                *(math.remainder(pitch, math.tau), spin, x + centre.real, y + centre.imag),
                *(speed + moving.real, rise + moving.imag, (centre - feet[side]).real),
            ]
        )

    @property
    def state(self) -> Floats:
        """As `PlanarArticulation` has it."""
        return self._body.state

    def angles(self) -> Floats:
        return self._body.state[0, BASE:]

    def centre(self) -> Floats:
        return self._in_world(complex(self._rig.levers @ self._rig.turns(self.angles())))

    def tip(self, link: int) -> Spot:
        arm = self._rig.tips[link] - self._rig.centres[link]
        return Spot(self.id, BASE + link, np.array([arm.real, arm.imag, 0]))

    def span(self, link: int, chain: Ints) -> tuple[Floats, float]:
        rig = self._rig
        length = np.abs(np.diff([*rig.pivots[chain], rig.tips[link]])).sum()
        return self._in_world(self._pivots(self._body.state[0, BASE:], link)[0][chain[0]]), length

    def solve(self, link: int, chain: Ints, angles: Floats, goal: Floats) -> Floats:
        """Damped least squares."""
        rig = self._rig
        (x, y) = self._body.state[0, :BASE]
        trial = self._body.state[0, BASE:].copy()
        # A limb that has hung limp may be far from its targets.
        trial[chain] += np.clip((rig.nearest(angles, trial) - trial)[chain], -_IK_LEAD, _IK_LEAD)
        for _ in range(_IK_PASSES):
            pivots, tip = self._pivots(trial, link)
            miss, moves = complex(goal[0] - x, goal[1] - y) - tip, 1j * (tip - pivots[chain])
            jacobian = np.array([moves.real, moves.imag])
            steadying = (_IK_DAMPING * np.abs(moves).max()) ** 2 + abs(miss) ** 2 / 2 + 1e-12
            pull = np.linalg.solve(
                jacobian @ jacobian.T + steadying * np.eye(2), [miss.real, miss.imag]
            )
            change = np.clip(pull @ jacobian, -_IK_STRIDE, _IK_STRIDE)
            trial[chain] = np.clip(trial[chain] + change, rig.low[chain], rig.high[chain])
        return trial[chain]

    def pose(self) -> Pose:
        return self._rig.pose(self._in_world(0j), self._body.state[0, BASE:])

    def target(self) -> Pose:
        angles = np.append(self._body.state[0, BASE], self._angles[1:])
        return self._rig.pose(self._in_world(0j), angles)

    def _pivots(self, angles: Floats, link: int) -> tuple[Points, complex]:
        """Every pivot and one link's tip, from the base's pivot."""
        rig = self._rig
        pivots = rig.places(turns := rig.turns(angles))
        return pivots, pivots[link] + turns[link] * (rig.tips[link] - rig.pivots[link])

    def _in_world(self, from_base: complex) -> Floats:
        x, y = self._body.state[0, :BASE]
        return np.array([x + from_base.real, y + from_base.imag, self._place[2]])
