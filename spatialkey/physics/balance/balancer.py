"""One body's balance, substep by substep."""

import numpy as np
import scipy

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.base.compiled import compiled
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.balance.gait import (
    FALLEN,
    STEPPING,
    Gait,
    Plan,
    Stance,
    plan,
    raised_foot,
    stance_of,
)
from spatialkey.physics.balance.whole_body import Build, Problem, accelerations, problem, torques
from spatialkey.physics.fitted.dynamics import JointState, frames_of, lowest, motion_of
from spatialkey.physics.fitted.fitting import BodyFit
from spatialkey.physics.fitted.gains import DAMPING_RATIO, FREQUENCY
from spatialkey.physics.fitted.mapping import RigTarget
from spatialkey.physics.fitted.stops import Stops
from spatialkey.physics.world import SUBSTEP

_SETTLING = 300  # Substeps.
_LEAST_KNEE = 0.1  # Radians.


class Balancer:
    """It keeps no state: each call is given the gait, and returns the next."""

    def __init__(self, fit: BodyFit, stops: Stops, settings: PhysicsSettings) -> None:
        feet, ranges = fit.feet, stops.ranges.copy()
        knees = ((feet.hips < stops.links[:, None]) & (stops.links[:, None] < feet.links)).any(
            axis=1
        )
        ranges[knees, 0, 0] = _LEAST_KNEE
        spring = FREQUENCY * settings.stiffness**0.5, DAMPING_RATIO * settings.damping
        own = stops._replace(ranges=ranges)
        self._build = Build(fit.rig.links, feet, own, fit.size, fit.gravity, *spring)

    def forces(self, state: JointState, goal: RigTarget, gait: Gait) -> tuple[Floats | None, Gait]:
        """(freedoms,) for the next substep; None once it has fallen."""
        plan, problem = _think(self._build, state, goal.place, goal.turns, gait, False)
        if plan.gait.phase == FALLEN or not np.isfinite(problem.wanted).all():
            return None, plan.gait
        most = 20 * len(problem.wanted)
        pushes, _ = scipy.optimize.nnls(problem.matrix, problem.wanted, maxiter=most)
        return torques(self._build, problem, pushes), plan.gait

    def settled(self, goal: RigTarget) -> tuple[JointState, Gait]:
        """At rest and in balance on the floor, as like the goal as may be."""
        build, links = self._build, self._build.links
        foot = raised_foot(build.feet, _stance(build, goal.place, goal.turns), build.size)
        gait = Gait(STEPPING, foot, 0.15) if foot >= 0 else Gait()
        state = JointState(goal.place, goal.turns, np.zeros(len(links.above)))
        for _ in range(_SETTLING):
            _, problem = _think(build, state, goal.place, goal.turns, gait, True)
            pushes = np.linalg.solve(
                problem.matrix.T @ problem.matrix, problem.wanted @ problem.matrix
            )
            velocity = state.velocity + accelerations(links, problem, pushes) * SUBSTEP
            turns = quaternions.from_rotvec(velocity[3:].reshape(-1, 3) * SUBSTEP)
            place = state.place + velocity[:3] * SUBSTEP
            state = JointState(place, quaternions.multiply(state.turns, turns), velocity)
        place = state.place - [0, lowest(links, state.place, state.turns), 0]
        return JointState(place, state.turns, 0 * state.velocity), gait


@compiled
def _stance(build: Build, place: Floats, turns: Floats) -> Stance:
    return stance_of(build.links, build.feet, frames_of(build.links, place, turns))


@compiled
def _think(
    build: Build, state: JointState, place: Floats, turns: Floats, gait: Gait, settling: bool
) -> tuple[Plan, Problem]:
    body, target = _stance(build, state.place, state.turns), _stance(build, place, turns)
    motion = motion_of(build.links, body.frames, state.velocity)
    planned = plan(
        build.links, build.feet, body, motion, target, gait, build.size, build.gravity, settling
    )
    return planned, problem(build, state, body, motion, target, turns, planned)
