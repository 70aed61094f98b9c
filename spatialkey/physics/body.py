"""A character's simulated body, which follows target poses."""

import math

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.articulation import Articulation, State
from spatialkey.physics.binding import Goal
from spatialkey.physics.control import Controller
from spatialkey.physics.fitting import SIZE, fit
from spatialkey.physics.world import MISSING, SUBSTEP, World, installed

STEP = 1 / 120

_SUBSTEPS = round(STEP / SUBSTEP)
_FRICTION = 0.9
# The strings take this long to go from slack to full support, seconds.
_TIGHTENING = 0.5
# The strings stretch this far. A body that is further off is reeled in, with this half-life.
_STRETCH, _REELING_HALF_LIFE = 0.25 * SIZE, 0.08
# How fast the floor yields and comes back: too slowly to throw the body.
_FLOOR_SPEED = 0.2 * SIZE
_CONTACT_MARGIN = 0.002
# PyBullet caps each speed at 100. More than this means that the simulation has diverged.
_DIVERGED = 1000.0


def unavailable(character: Character) -> str | None:
    """Why the character can have no body, or None if it can."""
    if not len(character.skeleton):
        return "the character has no skeleton"
    if not character.mesh.joint_weights(len(character.skeleton)).sum() or not character.size:
        return "the character's skeleton moves no mesh"
    return None if installed() else MISSING


class Body:
    """Starts still, at `pose`, raised out of the floor if need be.

    The same arguments and the same calls give the same poses, bit for bit.

    Attributes:
        recoveries: how often the simulation has diverged and been put back on its target.
    """

    def __init__(self, character: Character, settings: PhysicsSettings, pose: Pose) -> None:
        if reason := unavailable(character):
            raise SpatialkeyError(f"no physics: {reason}")
        self.recoveries = 0
        self._fit = fit(character)
        self._goal = self._fit.binding.goal(pose)
        self._start(settings)

    def configure(self, settings: PhysicsSettings) -> None:
        """Change the dials or the mode. Strings slacken at once, and tighten gradually."""
        self._settings = settings
        self._wanted_support = settings.support if settings.mode == "supported" else 0.0
        self._set_support(min(self._support, self._wanted_support))

    def step(self, target: Pose) -> Pose:
        """Advance by `STEP` towards the target. What is not simulated follows it exactly."""
        binding = self._fit.binding
        if target is not self._goal.pose:
            self._goal = binding.goal(target)
        if not self._simulate(self._goal):
            # PyBullet gives up for good on a shape that has been anywhere absurd.
            self.recoveries += 1
            self._world.close()
            self._start(self._settings)
        state = self._controller.state
        return binding.pose(self._goal, state.place, state.turns)

    def close(self) -> None:
        self._world.close()

    def _start(self, settings: PhysicsSettings) -> None:
        """Make a world with the body in it, still, on its goal."""
        goal, self._world = self._goal, World()
        self._controller = Controller(Articulation(self._world, self._fit.rig))
        still = np.zeros_like(self._controller.state.velocity)
        self._controller.reset(State(goal.place, goal.turns, still))
        self._support, self._floor = 1.0, 0.0
        self.configure(settings)
        self._move_floor(-self._overlap(goal.orientations, goal.place))

    def _simulate(self, goal: Goal) -> bool:
        """Run one step's substeps. False if they diverge."""
        controller = self._controller
        if self._support < self._wanted_support:
            self._set_support(min(self._support + STEP / _TIGHTENING, self._wanted_support))
        self._move_floor(self._yielding_floor(goal))
        controller.aim(self._reel_in(goal.place), goal.turns, self._gains)
        for _ in range(_SUBSTEPS):
            controller.push()
            self._world.advance()
            controller.observe()
            if not np.abs(controller.state.velocity).max() < _DIVERGED:
                return False
        return True

    def _set_support(self, support: float) -> None:
        """Strings on every link take that share of its weight, and of its grip on the floor."""
        self._support = support
        dials = self._settings
        self._gains = self._fit.tuning.gains(dials.stiffness, dials.damping, support)
        self._world.set_gravity(self._fit.gravity * (1 - support))
        self._world.set_friction(_FRICTION * (1 - support))

    def _reel_in(self, place: Floats) -> Floats:
        """Draw a far body towards `place`, and return where its strings pull it to."""
        gap = place - self._controller.state.place
        distance = math.hypot(*gap)
        if distance <= _STRETCH or not self._support:
            return place
        pull = gap * (_STRETCH / distance)
        share = 1 - 0.5 ** (self._support**2 * STEP / _REELING_HALF_LIFE)
        self._controller.shift((gap - pull) * share)
        return self._controller.state.place + pull

    def _yielding_floor(self, goal: Goal) -> float:
        """The next height of the rig's floor, which gives way as far as the body is supported.

        It makes room for the goal at once: links are rigid, so they can reach below a mesh whose
        toes bend or whose bones slide. It makes room slowly for the present pose, or else a leg
        could stay wedged between the floor and the strings.
        """
        travel = _FLOOR_SPEED * STEP
        if not self._support:
            return min(self._floor + travel, 0.0)
        orientations = self._fit.rig.orientations(self._controller.state.turns)
        for_pose = -(self._support**4) * self._overlap(orientations, goal.place)
        for_goal = -self._support * self._overlap(goal.orientations, goal.place)
        return min(max(for_pose, self._floor - travel), self._floor + travel, for_goal)

    def _overlap(self, orientations: Floats, place: Floats) -> float:
        return max(_CONTACT_MARGIN - self._fit.rig.lowest(orientations) - float(place[1]), 0.0)

    def _move_floor(self, height: float) -> None:
        if height != self._floor:
            self._floor = height
            self._world.set_floor(height)
