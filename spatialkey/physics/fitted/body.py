"""A character's body in a world: its modes, its strings, and the changes between them."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Bools, Floats
from spatialkey.base.step import STEP
from spatialkey.character.character import Character
from spatialkey.character.ik.hinges import hinges_of
from spatialkey.character.ik.joint_limits import JointLimits
from spatialkey.character.pose import Pose, stack
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.balance.balancer import Balancer
from spatialkey.physics.balance.gait import Gait
from spatialkey.physics.fitted import handover, ragdoll
from spatialkey.physics.fitted.articulation import Articulation
from spatialkey.physics.fitted.control import Controller, ControllerMemory, Gains, Motors
from spatialkey.physics.fitted.dynamics import JointState, gap, lowest
from spatialkey.physics.fitted.fitting import BodyFit
from spatialkey.physics.fitted.foot_strings import NO_STRINGS, FootStrings, firmest_hold, strings_to
from spatialkey.physics.fitted.gains import Tuning
from spatialkey.physics.fitted.handover import FASTEST_SLIDE, FASTEST_TURN, Handover, capped
from spatialkey.physics.fitted.mapping import RigMapping, RigTarget
from spatialkey.physics.fitted.parts import links_of
from spatialkey.physics.fitted.stops import NO_STOPS, Stops
from spatialkey.physics.world import World

# The strings take this long to go from slack to full support, seconds.
_TIGHTENING = 0.5
_LIFTING_STEPS = round(2.0 / STEP)
# The strings stretch this many sizes. A body that is further off is reeled in, with this half-life.
_STRETCH, _REELING_HALF_LIFE = 0.25, 0.08
# How fast the floor yields and comes back, in sizes a second: too slowly to throw the body.
_FLOOR_SPEED = 0.2
_CONTACT_MARGIN = 0.002 / 1.7
# PyBullet caps each speed at 100. More than this means that the simulation has diverged.
_DIVERGED = 1000.0


@dataclass(frozen=True, eq=False)
class BodyState:
    """The end of a step. It is turned into a pose only if someone looks."""

    mapping: RigMapping
    goal: RigTarget
    state: JointState
    driven: Bools
    sunk: float = 0.0

    @cached_property
    def pose(self) -> Pose:
        if self.driven[0]:
            return self.mapping.bent(self.goal, self.state.turns, ~self.driven)
        return self.mapping.pose(self.goal, self.state.place, self.state.turns, self.sunk)


class BodyMemory(NamedTuple):
    """All that a body's future depends on, besides its controller's memory.

    Attributes:
        driven: (links,), true for those that follow the target exactly.
        goal: the last target, with the handover's offset.
        targets, shown: those of the last two steps.
        support: the share of the weight that the strings carry now.
        floor: its height, in the rig's units.
        sunk: metres by which the target was in the floor when the simulation took it over.
        lifting: the steps left in which strings stand it up, before it balances.
    """

    settings: PhysicsSettings
    driven: Bools
    goal: RigTarget
    targets: tuple[Pose, Pose]
    shown: tuple[BodyState, BodyState]
    support: float
    floor: float
    handover: Handover | None = None
    sunk: float = 0.0
    gait: Gait = Gait()
    lifting: int = 0


class FittedBody(ABC):
    """One step is `aim`, twice `push`, `World.advance` and `observe`, and then `pose`."""

    _padded: bool

    def __init__(
        self, character: Character, fit: BodyFit, settings: PhysicsSettings, pose: Pose
    ) -> None:
        self._character, self._fit, self._unshown = character, fit, False
        driven = self._driven(settings)
        goal = self._on_its_feet(fit.mapping.goal(pose), settings, driven)
        state, gait = self._still(goal, driven).state, Gait()
        self._set_up(settings, driven, None)
        if self._balancer:
            state, gait = self._balancer.settled(goal)
        shown = (BodyState(fit.mapping, goal, state, driven),) * 2
        floor = -self._overlap(
            *((state.turns, state.place) if self._balancer else (goal.turns, goal.place))
        )
        self._now = BodyMemory(
            settings, driven, goal, (pose, pose), shown, _support(settings), floor, gait=gait
        )
        self._at_first = self._still(goal, driven)._replace(state=state)

    @abstractmethod
    def _apply_support(self, support: float, floor: float) -> float:
        """Place the floor, and take that share of weight and grip. Returns the lift to apply."""

    @abstractmethod
    def _collide(self, driven: Bools) -> None:
        """Let only the simulated links touch what cannot move."""

    def configure(self, settings: PhysicsSettings) -> None:
        """Change dials, mode or parts. Strings slacken at once, and tighten gradually."""
        self._shown()
        old, driven, wanted = self._now, self._driven(settings), _support(settings)
        support = wanted if old.driven[0] and not driven[0] else min(old.support, wanted)
        self._now = old._replace(settings=settings, driven=driven, support=support)
        if settings.mode == old.settings.mode and (driven == old.driven).all():
            return
        shown = stack([shown_state.pose for shown_state in old.shown])
        fade = handover.hand_over(shown, stack(old.targets), self._character.size)
        sunk = max(self._sunk(old), old.goal.dip / self._fit.mapping.scale)
        if old.driven[0]:
            self._snap(old, self._on_its_feet(old.goal, settings, driven).raised * (not driven[0]))
            sunk = old.goal.raised / self._fit.mapping.scale
        floor = old.floor
        if (old.driven & ~driven).any():
            controller = self._controller
            floor = min(floor, -self._overlap(controller.state.turns, controller.state.place))
        # What is driven from now on starts from where it was seen.
        goal = self._fit.mapping.goal(old.shown[1].pose)
        was_down = old.settings.mode in ("free", "ragdoll") and not (old.driven[0] or driven[0])
        lifting = _LIFTING_STEPS * (was_down and settings.mode == "balanced")
        self._now = self._now._replace(
            goal=goal, handover=fade, sunk=sunk, floor=floor, gait=Gait(), lifting=lifting
        )
        self._collide(driven)

    def aim(self, target: Pose, limits: JointLimits | None = None) -> None:
        """Begin a step towards the target."""
        self._shown()
        old, controller = self._now, self._controller
        fade = old.handover and old.handover.older()
        goal = self._goal(target, fade)
        wanted = 1.0 if old.lifting > 1 else _support(old.settings)
        support = wanted if old.driven.all() else min(old.support + STEP / _TIGHTENING, wanted)
        floor = self._yielding_floor(goal, support)
        self._now = old._replace(
            goal=goal,
            targets=(old.targets[1], target),
            support=support,
            floor=floor,
            handover=fade,
            lifting=max(old.lifting - 1, 0),
        )
        self._unshown = True
        controller.lift = self._apply_support(support, floor)
        if old.settings is not self._set_for[0] or limits is not self._set_for[1]:
            self._set_up(old.settings, old.driven, limits)
        if self._padded != bool(self._balancer):
            self._padded, feet = bool(self._balancer), self._fit.feet
            for foot, pad in enumerate(feet.pads * self._padded):
                self._articulation.pad(range(feet.links[foot], feet.ends[foot]), float(pad))
        if old.driven[0]:
            self._snap(old)
            speeds = self._speeds(controller.state, _exact_place(goal), goal.turns)
            drive = Motors(np.repeat(np.append(True, old.driven), 3), speeds)
            controller.aim(goal.place, *self._springs(), drive, self._stops)
        else:
            place = self._reel_in(goal.place)
            controller.aim(place, *self._springs(), None, self._stops, self._foot_strings(place))

    def push(self) -> None:
        """Apply the forces for the next substep."""
        forces, now = None, self._now
        if self._balancer and not now.lifting:
            forces, gait = self._balancer.forces(self._controller.state, now.goal, now.gait)
            self._now = now._replace(gait=gait)
        self._controller.push(forces)

    def observe(self) -> bool:
        """Read the state after a substep. False if it has diverged."""
        return self._controller.observe() < _DIVERGED

    def pose(self) -> Pose:
        """What to show after the last whole step. What is not simulated follows the target."""
        return self._shown()[1].pose

    def _set_up(self, settings: PhysicsSettings, driven: Bools, limits: JointLimits | None) -> None:
        """A body cannot balance without limits, so then it has the usual ones at least."""
        character, fit, self._set_for = self._character, self._fit, (settings, limits)
        balances = settings.mode == "balanced" and not driven[0] and len(fit.feet.links) > 0
        if balances and limits is None:
            limits = JointLimits.of(character, hinges_of(character).values(), np.zeros(0))
        self._stops = Stops.of(character, fit.mapping.joints, limits) if limits else NO_STOPS
        self._balancer = Balancer(fit, self._stops, settings) if balances else None

    def _shown(self) -> tuple[BodyState, BodyState]:
        now = self._now
        if self._unshown:
            state = self._controller.state
            shown_state = BodyState(self._fit.mapping, now.goal, state, now.driven, self._sunk(now))
            self._now, self._unshown = now._replace(shown=(now.shown[1], shown_state)), False
        return self._now.shown

    def _enter(self, world: World, memory: ControllerMemory | None = None) -> None:
        """Create the body: as `memory` has it, or else still, on its goal."""
        now = self._now
        self._world, self._articulation = world, Articulation(world, self._fit.rig)
        self._controller, self._padded = Controller(self._articulation), False
        self._collide(now.driven)
        self._controller.recall(memory or self._still(now.goal, now.driven))

    def _still(self, goal: RigTarget, driven: Bools) -> ControllerMemory:
        zeros = np.zeros(self._fit.rig.freedoms)
        place = _exact_place(goal) if driven[0] else goal.place
        return ControllerMemory(JointState(place, goal.turns, zeros), zeros, 0.0)

    def _driven(self, settings: PhysicsSettings) -> Bools:
        if settings.mode == "off" or not settings.parts:
            return np.full(len(self._fit.rig), settings.mode == "off")
        return ~links_of(self._character, settings.parts)

    def _goal(self, target: Pose, fade: Handover | None) -> RigTarget:
        mapping, now = self._fit.mapping, self._now
        if fade is None and target is now.goal.pose and now.settings is self._set_for[0]:
            return now.goal
        goal = mapping.goal(fade.applied(target) if fade else target)
        if not (fade and now.driven[0] and goal.raised):
            return self._on_its_feet(goal, now.settings, now.driven, 1 - fade.left if fade else 1)
        # On its way from the floor to the target, it must go no deeper than the target does.
        excess = (goal.raised - mapping.goal(target).raised) / mapping.scale
        excess -= self._sunk(now._replace(handover=fade))
        return mapping.goal(mapping.raised(goal, excess)) if excess > 0 else goal

    def _on_its_feet(
        self, goal: RigTarget, settings: PhysicsSettings, driven: Bools, share: float = 1.0
    ) -> RigTarget:
        """Held feet are not lifted because something else, such as a sword, is in the floor."""
        if not (settings.hold_feet and settings.mode == "supported") or driven[0]:
            return goal
        fit = self._fit
        hold = firmest_hold(fit.rig.links, fit.feet, _exact_place(goal), goal.turns, fit.size)
        held = hold * settings.support * share
        dip = goal.raised * held
        return goal._replace(
            place=goal.place - (0, dip, 0), raised=goal.raised - dip, held=held, dip=dip
        )

    @staticmethod
    def _sunk(moment: BodyMemory) -> float:
        return moment.sunk * moment.handover.left if moment.handover else 0.0

    def _snap(self, moment: BodyMemory, rise: float = 0.0) -> None:
        """Put the driven links exactly on the moment's goal."""
        state, goal = self._controller.state, moment.goal
        turns = np.where(moment.driven[:, None], goal.turns, state.turns)
        place = _exact_place(goal) + np.array([0, rise, 0])
        self._controller.move(JointState(place, turns, state.velocity))

    def _speeds(self, state: JointState, place: Floats, turns: Floats) -> Floats:
        """(freedoms,): the velocity that gets there in a step, unless it is a jump."""
        change = gap(state, place, turns).reshape(-1, 3)
        slide = capped(change[0], FASTEST_SLIDE * self._fit.size)
        return np.append(slide, capped(change[1:], FASTEST_TURN)) / STEP

    def _springs(self) -> tuple[Floats, Gains]:
        now, tuning = self._now, self._fit.tuning
        stiffness, damping = now.settings.stiffness, now.settings.damping
        if now.settings.mode != "ragdoll":
            return now.goal.turns, _gains(tuning, stiffness, damping, now.support)
        # A performed pose may be out of range, and is eased back.
        firmness = min(2 * now.handover.age / handover.STEPS, 1) ** 2 if now.handover else 1.0
        turns = self._controller.state.turns
        return self._ranges.springs(turns, tuning, stiffness, damping, firmness)

    def _foot_strings(self, place: Floats) -> FootStrings:
        now, fit = self._now, self._fit
        if not (now.settings.hold_feet and now.support):
            return NO_STRINGS
        return strings_to(fit.rig.links, fit.feet, place, now.goal.turns, fit.size, now.support)

    @cached_property
    def _ranges(self) -> ragdoll.Ranges:
        return ragdoll.ranges(self._character, self._fit.mapping.joints)

    def _reel_in(self, place: Floats) -> Floats:
        """Draw a far body towards `place`, and return where its strings pull it to."""
        state, support = self._controller.state, self._now.support
        away, stretch = place - state.place, _STRETCH * self._fit.size
        distance = math.hypot(*away)
        if distance <= stretch or not support:
            return place
        pull = away * (stretch / distance)
        share = 1 - 0.5 ** (support**2 * STEP / _REELING_HALF_LIFE)
        self._controller.move(state._replace(place=state.place + (away - pull) * share))
        return self._controller.state.place + pull

    def _yielding_floor(self, goal: RigTarget, support: float) -> float:
        """The next height of the rig's floor, which gives way as far as the body is supported.

        It makes room for the goal at once: links are rigid, so they can reach below a mesh whose
        toes bend or whose bones slide. It makes room slowly for the present pose, or else a leg
        could stay wedged between the floor and the strings.
        """
        floor, travel = self._now.floor, _FLOOR_SPEED * self._fit.size * STEP
        held = self._now.driven[0]
        if not (support or held) or self._now.driven.all():
            return min(floor + travel, 0.0)
        place = _exact_place(goal) if held else goal.place
        for_pose = -(support**4) * self._overlap(self._controller.state.turns, place)
        for_goal = -(1 if held else support) * self._overlap(goal.turns, place)
        return min(max(for_pose, floor - travel), floor + travel, for_goal)

    def _overlap(self, turns: Floats, place: Floats) -> float:
        return max(
            _CONTACT_MARGIN * self._fit.size - lowest(self._fit.rig.links, place, turns), 0.0
        )


_gains = lru_cache(maxsize=64)(Tuning.gains)


def _support(settings: PhysicsSettings) -> float:
    return {"off": 1.0, "supported": settings.support}.get(settings.mode, 0.0)


def _exact_place(goal: RigTarget) -> Floats:
    return goal.place - np.array([0, goal.raised, 0])
