"""PD control that stays stable at any gains: force = stiffness * error - damping * velocity.

A damper between light links overshoots if it acts on the velocity before a substep, so it acts on
the velocity after it, predicted with the mass matrix (stable PD: Tan, Liu and Turk, 2011). The
prediction needs every other force: gravity, Coriolis terms and contact. Their sum is taken to be
what it was in the last substep, which is the change in momentum that control does not explain.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.physics.articulation import Articulation, State
from spatialkey.physics.world import SUBSTEP

# In a whirling chain the Coriolis terms change within a substep, and both their estimate and
# PyBullet's integrator feed it energy. So the estimate fades out as the fastest freedom goes from
# brisk to whirling (rad/s), and each rad/s beyond adds this much damping for a unit of stiffness.
_BRISK, _WHIRLING, _DRAG = 15.0, 30.0, 0.003
# The share of the top speed that is remembered at the next `aim`.
_MEMORY = 0.9


@dataclass(frozen=True, eq=False)
class Gains:
    """(freedoms,) each, as `Rig` orders them. The first six are strings on the base, or zero."""

    stiffness: Floats
    damping: Floats


class Controller:
    """Drives an articulation towards a goal.

    Call `aim`, then a few times `push`, `World.advance` and `observe`.

    Attributes:
        state: the articulation's, when it was last observed.
    """

    def __init__(self, articulation: Articulation) -> None:
        self._articulation, self._rig = articulation, articulation.rig
        self.reset(articulation.read())

    def reset(self, state: State) -> None:
        """Put the articulation in a state, and forget the forces that were on it."""
        self._articulation.write(state)
        self.state = state
        self._outside: Floats = np.zeros(len(state.velocity))
        self._top_speed = 0.0

    def shift(self, offset: Floats) -> None:
        """Move the whole articulation by a (3,) offset, leaving its motion as it is."""
        self.state = State(self.state.place + offset, self.state.turns, self.state.velocity)
        self._articulation.write(self.state)

    def aim(self, place: Floats, turns: Floats, gains: Gains) -> None:
        """Set the goal, as in `State`, and take the mass matrix of the present configuration."""
        self._place, self._turns = place, turns
        self._stiffness = gains.stiffness
        # With less damping than this, a stiff spring on a light link gains energy at each substep.
        self._damping = np.maximum(gains.damping, SUBSTEP * gains.stiffness)
        self._mass = self._rig.mass_matrix(self.state.turns) / SUBSTEP
        self._top_speed = max(np.abs(self.state.velocity[3:]).max(), _MEMORY * self._top_speed)
        self._trust = min(max((_WHIRLING - self._top_speed) / (_WHIRLING - _BRISK), 0.0), 1.0)
        if self._top_speed > _WHIRLING:
            self._damping[6:] += _DRAG * (self._top_speed - _WHIRLING) * gains.stiffness[6:]
        system = self._mass + np.diag(self._damping)
        if self._rig.anchored:
            system[:6], system[:, :6] = 0, 0
            system[:6, :6] = np.eye(6)
        self._factors, self._pivots, _ = lapack.dgetrf(system.T, overwrite_a=True)

    def push(self) -> None:
        """Apply the forces for the next substep."""
        state, rig = self.state, self._rig
        to_goal = quaternions.multiply(quaternions.inverse(state.turns), self._turns)
        angles = quaternions.to_rotvec(to_goal).take(rig.turning_links, 0)
        error = np.concatenate(
            [self._place - state.place, np.einsum("fi,fi->f", angles, rig.turning_axes)]
        )
        forces = self._stiffness * error - self._damping * state.velocity
        change, _ = lapack.dgetrs(self._factors, self._pivots, forces + self._trust * self._outside)
        self._forces = forces - self._damping * change
        self._articulation.push(state, self._forces)

    def observe(self) -> None:
        """Read the state after a substep."""
        before, self.state = self.state, self._articulation.read()
        self._outside = self._mass @ (self.state.velocity - before.velocity) - self._forces
