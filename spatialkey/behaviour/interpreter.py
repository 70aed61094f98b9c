"""Running one character's actions, sequences, state machines and supervisor.

It holds only plain data, so that a checkpoint can copy it.
"""

import random
from dataclasses import dataclass

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.behaviour import actions as do
from spatialkey.behaviour.angles import TargetAngles
from spatialkey.behaviour.linkage.protocol import Drive
from spatialkey.behaviour.rising import Rising
from spatialkey.behaviour.scene import Button, Role
from spatialkey.behaviour.senses import Senses
from spatialkey.physics.planar.articulation import Balance
from spatialkey.physics.spots import Spot

# Machines that start each other with no wait go on in the next step, after this many rounds.
_ROUNDS = 8
_PITCH = do.SIGNALS.index("pitch")


@dataclass
class _Running:
    program: do.Program
    ticket: int
    lane: str | None
    index: int = 0
    since: float | None = None
    lets_go: bool = False
    rising: Rising | None = None


@dataclass
class Place:
    """Where a machine has got to, and when it began and got there."""

    machine: str
    state: str
    began: float
    since: float


@dataclass
class Reaching:
    """`start` and `goal` are filled in by the driver, which knows where things are."""

    action: do.Reach
    side: int
    ticket: int
    began: float
    start: Floats | None = None
    goal: Spot | Floats | None = None


@dataclass
class Footwork:
    """The driver fills in the rest, and puts off `began` while the foot is pushing off.

    Attributes:
        start: where the ankle set out from, x + iy; `behind` is how far behind the body that was.
        pushed: for how many seconds it has done that; negative once it has stopped.
        length: of the stance leg, from hip to ankle, as it is meant to be.
        foothold: the x at which it must land, once an edge has decided that.
        aim: the x at which it had best land, for an edge that is ahead.
    """

    action: do.Footfall | do.Steady
    side: int
    ticket: int
    began: float
    start: complex | None = None
    behind: float = 0.0
    pushed: float = 0.0
    length: float = 0.0
    foothold: float | None = None
    aim: float | None = None


class Interpreter:
    """
    Attributes:
        side: 0 while the left leg is the stance leg, and 1 while the right is.
        lanes: the machine that runs in each.
        reaching, grasping, pushes: by link. A push has its force and the time at which it ends.
        footwork: by the kind of action, the latest.
        releases, passed_on: what the driver and the stage have yet to do.
    """

    def __init__(self, role: Role, seed: int) -> None:
        self.role, self.targets, self.side = role, TargetAngles(role.angles), 0
        ones = np.ones(len(role.angles))
        self.drive = Drive(do.Mode(role.physics.mode, role.physics.parts), ones, ones.copy())
        self.lanes: dict[str, Place] = {}
        self.reaching: dict[int, Reaching] = {}
        self.footwork: dict[type, Footwork] = {}
        self.grasping: dict[int, float] = {}
        self.pushes: dict[int, tuple[Floats, float]] = {}
        self.releases: list[int] = []
        self.passed_on: list[do.SceneAction] = []
        self._running: list[_Running] = []
        self._supervised: tuple[str, ...] = ()
        self._held: dict[str, Button] = {}  # The keys that wait to be let go, the latest last.
        self._feedback: dict[str | None, do.Feedback] = {}
        self._upright: tuple[str | None, do.Upright] | None = None
        self._tickets, self._time, self._seed = 0, 0.0, seed
        self._failures = 0
        self.begin(role.start)

    def ticket(self) -> int:
        self._tickets += 1
        return self._tickets

    def begin(self, program: do.Program, lane: str | None = None) -> None:
        """Run the program, from its start if it is running already."""
        self._running = [each for each in self._running if each.program is not program]
        self._running.append(_Running(program, self.ticket(), lane))

    def press(self, key: str, button: Button) -> None:
        if button.release:
            self._held[key] = button
        self.begin(button.press)

    def release(self, key: str, button: Button) -> None:
        self._held.pop(key, None)
        self.begin(button.release)
        self._running[-1].lets_go = True

    def think(self, time: float, senses: Senses) -> None:
        self._time = time
        self.targets.advance(time)
        for lane, place in list(self.lanes.items()):
            self._watch(lane, place, senses)
        seen = 0
        for _ in range(_ROUNDS):
            self._supervise(senses)
            if not (fresh := [each for each in self._running if each.ticket > seen]):
                break
            seen = self._tickets
            for each in fresh:
                self._run(each, senses)

    def angles(self, senses: Senses) -> Floats:
        """The targets with their feedback. It also sets the drive's balance for this step."""
        angles = self.targets.now()
        for feedback in self._feedback.values():
            angles[feedback.channels[self.side]] += feedback.gains @ senses.signals(self.side)
        self.drive.balance = None
        if self._upright and self.role.rig and self.drive.mode.mode != "ragdoll":
            hold = self._upright[1]
            hips = hold.hips[self.side]
            # A hip whose leg has nothing to push on would only fling it.
            if (senses.touching @ self.role.rig.above)[hips].any():
                self.drive.balance = Balance(hips, hold.others[self.side], hold.lean)
        return angles

    def _watch(self, lane: str, place: Place, senses: Senses) -> None:
        machine = self.role.machines[place.machine]
        if any(senses.meet(c, self.side, self._time - place.began) for c in machine.unless):
            self._stop(lane)
            return
        for condition, state in machine.states[place.state].exits:
            if senses.meet(condition, self.side, self._time - place.since):
                self._enter(lane, place, state)
                return

    def _supervise(self, senses: Senses) -> None:
        for name in self._supervised:
            machine = self.role.machines[name]
            if machine.lane not in self.lanes and (
                not machine.when or any(senses.meet(c, self.side, np.inf) for c in machine.when)
            ):
                self._command(do.Run("start", name))

    def _command(self, run: do.Run) -> None:
        machine = self.role.machines[run.machine]
        place = self.lanes.get(lane := machine.lane)
        running = place if place and place.machine == run.machine else None
        if run.way == "stop":
            if running:
                self._stop(lane)
        elif run.way == "step" and running:
            exits = machine.states[running.state].exits
            self._enter(lane, running, exits[0][1] if exits else running.state)
        elif not running:
            self._stop(lane)
            self.lanes[lane] = place = Place(run.machine, "", self._time, self._time)
            self._enter(lane, place, next(iter(machine.states)))

    def _enter(self, lane: str, place: Place, state: str | None) -> None:
        if state is None:
            self._stop(lane)
            return
        self._running = [each for each in self._running if each.lane != lane]
        place.state, place.since = state, self._time
        self.begin(self.role.machines[place.machine].states[state].program, lane)

    def _stop(self, lane: str) -> None:
        """A machine's feedback and balance end with it."""
        self.lanes.pop(lane, None)
        self._running = [each for each in self._running if each.lane != lane]
        self._feedback.pop(lane, None)
        if self._upright and self._upright[0] == lane:
            self._upright = None

    def _run(self, running: _Running, senses: Senses) -> None:
        while any(each is running for each in self._running):
            if running.index == len(running.program):
                self._running = [each for each in self._running if each is not running]
                if running.lane is None:
                    self._hand_back(running)
                return
            action = running.program[running.index]
            if isinstance(action, do.Wait):
                running.since = self._time if running.since is None else running.since
                if not senses.meet(action.until, self.side, self._time - running.since):
                    return
                running.since = None
            elif isinstance(action, do.Rise):
                if self._rises(action, running, senses):
                    return
            else:
                self._do(action, running)
            running.index += 1

    def _rises(self, rise: do.Rise, running: _Running, senses: Senses) -> bool:
        """False once it is over. After a failure, the next way is found with other dice."""
        assert self.role.rig
        rising = running.rising = running.rising or Rising.begin(
            rise, self.role.rig, self.targets, self.side, running.ticket, self._failures
        )
        if not rising.step(self.targets, senses.signals(self.side)[_PITCH]):
            self._failures += len(rising.way) > 0 and not rising.has_arrived
            running.rising = None
        return running.rising is not None

    def _hand_back(self, ended: _Running) -> None:
        """Keys that are still held get back the supervisor, and the joints that a release took."""
        aims = (each for each in ended.program if ended.lets_go and isinstance(each, do.Aim))
        taken = {channel for aim in aims for channel in aim.angles.channels[self.side].tolist()}
        supervises = any(isinstance(each, do.Supervise) for each in ended.program)
        for action in (each for button in self._held.values() for each in button.press):
            if isinstance(action, do.Supervise) and supervises:
                self._supervised = action.machines
            elif isinstance(action, do.Aim) and action.way == "set":  # noqa: SIM102
                if taken.intersection(action.angles.channels[self.side].tolist()):
                    self._aim(action, self.ticket())

    def _do(self, action: do.Action, running: _Running) -> None:
        side, drive = self.side, self.drive
        match action:
            case do.Aim():
                self._aim(action, running.ticket)
            case do.Dial():
                getattr(drive, action.name)[action.channels[side]] = action.factor
            case do.Feedback():
                self._feedback[running.lane] = action
            case do.Upright():
                self._upright = (running.lane, action) if action.hips.size else None
            case do.Reach():
                reaching = Reaching(action, side, running.ticket, self._time)
                self.reaching[int(action.links[side])] = reaching
            case do.Footfall() | do.Steady():
                self.footwork[type(action)] = Footwork(action, side, self.ticket(), self._time)
            case do.Grasp():
                for link in action.links[side].tolist():
                    self.grasping.pop(link, None)
                    if action.within is None:
                        self.releases.append(link)
                    else:
                        self.grasping[link] = action.within
            case do.Push():
                self.pushes[int(action.links[side])] = (action.force, self._time + action.over)
            case do.Mode():
                drive.mode = action
            case do.Swap():
                self.side = 1 - side if action.side is None else action.side
            case do.Run():
                self._command(action)
            case do.Supervise():
                self._supervised = action.machines
            case do.SetWorld() | do.SwitchControls() | do.Gesture() | do.TransportCommand():
                self.passed_on.append(action)

    def _aim(self, aim: do.Aim, ticket: int) -> None:
        channels, values = aim.angles.channels[self.side], aim.angles.values
        if aim.way == "adjust":
            values = values + self.targets.goals(channels)
        elif aim.way == "random":
            dice = random.Random(self._seed)
            values = self.role.angles[channels] + values * [dice.uniform(-1, 1) for _ in values]
            self._seed = dice.getrandbits(64)
        elif rig := self.role.rig:
            goals = (now := self.targets.now()).copy()
            goals[channels] = values
            values = rig.nearest(goals, now)[channels]
        self.targets.move(channels, values, ticket, aim.over)
