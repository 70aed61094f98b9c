"""Running a show's mappings, step by step."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, unit
from spatialkey.base.errors import SpatialkeyError, quoted, unknown
from spatialkey.base.step import STEP
from spatialkey.live.hands import LiveHands
from spatialkey.live.mapping.adopting import adoptions
from spatialkey.live.mapping.body import BodyFollower, head_turn
from spatialkey.live.mapping.controls import AXES, KEYBOARD, Control, all_values
from spatialkey.live.mapping.examples import LearntMap, with_example
from spatialkey.live.mapping.followers import FaceFollower, JointFollower, MouthFollower
from spatialkey.live.mapping.learning import Learning
from spatialkey.live.mapping.mixer import Wanted
from spatialkey.live.mapping.model import (
    CURSOR_AXES,
    DIALS,
    FOLLOWED,
    HEAD,
    JOINT_AXES,
    Assignment,
    Goal,
    MappingExample,
    Mappings,
)
from spatialkey.live.mapping.stored import MOST_VALUES
from spatialkey.live.mapping.triggers import Triggers
from spatialkey.stage.actor import Actor
from spatialkey.tracking.device import Device, in_axes
from spatialkey.tracking.devices import Devices, find_device
from spatialkey.tracking.events import Command

T = TypeVar("T")
_STEPS_A_LOOK = 4
_EASE = 1 - 0.5 ** (STEP / 0.018)  # It hides the steps of a fader that has 128.


class Mapped(NamedTuple):
    """What the mappings ask for in one step.

    Attributes:
        places: the cursor of each space that they have whole.
        axes: by space and axis, the share of its box.
        dials: by actor.
    """

    places: dict[str, Floats]
    axes: dict[str, dict[int, float]]
    direct: list[Wanted]
    dials: dict[str, dict[str, float]]
    commands: list[Command]


class Mapper:
    """
    Args:
        adopts: whether faces, bodies and voices drive an actor as they turn up.

    Attributes:
        mappings: they change as ranges grow, as devices turn up, and as things are learnt.
        teaching: the space whose examples are being given, and so are not followed.
        players: the device that has each space that the mappings move.
        devices_in_use: those whose positions the mappings use.
    """

    def __init__(
        self, devices: Devices, hands: LiveHands, say: Callable[[str], None], *, adopts: bool
    ) -> None:
        self._devices, self._hands, self._say, self._adopts = devices, hands, say, adopts
        self.mappings, self._triggers = Mappings(), Triggers()
        self.learning: Learning | None = None
        self.teaching: str | None = None
        self.devices_in_use: set[str] = set()
        self.players: dict[str, str] = {}
        self._actors: Sequence[Actor] = ()
        self._followers: dict[object, Any] = {}
        self._learnt: tuple[object, dict[str, LearntMap]] = None, {}
        self._eased: dict[object, Any] = {}
        self._followed: dict[object, tuple[int, Floats]] = {}

    def set_actors(self, actors: Sequence[Actor]) -> None:
        self._actors, self._learnt, self._followed = actors, (None, {}), {}

    def prepare(self, actor: Actor, kinds: Sequence[str]) -> None:
        """Do now what would stall a step when such a device first turned up."""
        for kind in kinds if actor.layout else ():
            self._follower(Goal(kind, {"rotation": HEAD, "speech": "speech"}.get(kind, "")), actor)

    def follower_of_shapes(self, actor: Actor, part: str) -> FaceFollower:
        follower: FaceFollower = self._made(FaceFollower, actor.character, part)
        return follower

    def learn(self, goal: Goal | None, now: float) -> None:
        self.learning = goal and Learning(goal, self._devices, now)

    def add_example(self, space: str, target: str, now: float) -> None:
        """Controls that play something else are no part of it."""
        if space not in (handles := self._hands.handles):
            raise unknown("space", space, handles)
        handles[space].space.target(target)
        used = {each.control for each in self.mappings.assignments if not each.muted}
        busy = {KEYBOARD, *(d for s, d in self._hands.found.items() if s != space)}
        values = sorted(all_values(self._devices, now).items(), key=lambda p: p[0].is_tracked)
        free = ((c, v) for c, v in values if c not in used and c.device not in busy)
        example = MappingExample(space, target, dict(islice(free, MOST_VALUES)))
        self.mappings = with_example(self.mappings, example)

    def centre(self) -> None:
        """Each rotation, as it is held now, means straight ahead."""
        for index, each in enumerate(self.mappings.assignments):
            device = self._device(each)
            if (
                each.goal.kind == "rotation"
                and device
                and (turn := device.quaternion()) is not None
            ):
                self._change(index, neutral=tuple(turn.tolist()))

    def uses(self, control: Control) -> bool:
        return any(each.control == control and not each.muted for each in self.mappings.assignments)

    def hear(self, control: Control, value: float, now: float) -> list[Command]:
        """A control's message. Nothing fires while one is being chosen."""
        if self.learning:
            self.learning.hear(control, value, now)
        commands = [
            command
            for index, each in enumerate(self.mappings.assignments)
            if each.control == control and each.goal.kind == "command" and not each.muted
            for command in self._triggers.fired(self._grown(index, value), value, now)
        ]
        return [] if self.learning else commands

    def step(self, steps: int) -> Mapped:
        now, mapped = steps * STEP, Mapped({}, {}, [], {}, [])
        if steps % _STEPS_A_LOOK == 0:
            self._look(now)
        morphs: dict[Actor, dict[str, float]] = {}
        turns: dict[tuple[Actor, str], Floats] = {}
        self.devices_in_use, self.players = set(), {}
        for index, each in enumerate(self.mappings.assignments):
            goal, control = each.goal, each.control
            if each.muted or (actor := self._actor(goal)) is None:
                continue
            if goal.kind in FOLLOWED:
                self._follow(index, actor, mapped, turns)
                continue
            self.devices_in_use |= {control.device} if control.name in AXES else set()
            value = control.value(self._devices, now)
            if goal.kind == "command":
                if value is not None and control.is_tracked:
                    mapped.commands.extend(
                        self._triggers.fired(self._grown(index, value), value, now)
                    )
                continue
            wanted = None if value is None else self._grown(index, value).scaled(value)
            if (amount := self._ease((goal, control), wanted)) is None:
                continue
            if goal.kind == "cursor" and goal.name in self._hands.handles:
                mapped.axes.setdefault(goal.name, {})[CURSOR_AXES.index(goal.detail)] = amount
                self.players[goal.name] = control.device
            elif goal.kind == "morph" and actor.layout:
                morphs.setdefault(actor, {})[goal.name] = amount
            elif goal.kind == "joint" and actor.layout:
                turn = turns.setdefault((actor, goal.name), np.zeros(3))
                turn[JOINT_AXES.index(goal.detail)] += np.radians(amount)
            elif goal.kind == "dial":
                low, high = DIALS[goal.name]
                dials = mapped.dials.setdefault(actor.name, {})
                dials[goal.name] = min(max(round(amount, 2), low), high)
        for actor, weights in morphs.items():
            face = self.follower_of_shapes(actor, "morphs")
            mapped.direct.append((actor.name, face.part, face.values(weights)))
        for (actor, name), turn in turns.items():
            if joint := self._made(JointFollower, actor.character, name, complain=name != HEAD):
                mapped.direct.append((actor.name, joint.part, joint.values(turn)))
        for space, learnt in self._learnt_maps().items():
            if space != self.teaching:
                self.devices_in_use |= {c.device for c in learnt.controls if c.name in AXES}
                if (place := self._ease(space, learnt.follow(self._devices, now))) is not None:
                    mapped.places[space], self.players[space] = place, learnt.controls[0].device
        return mapped

    def _look(self, now: float) -> None:
        if self.learning and (new := self.learning.look(now)):
            self.mappings, self.learning = self.mappings.with_assignment(new), None
            if new.goal.kind == "command" and (value := new.control.value(self._devices, now)):
                self._triggers.fired(new, value, self._devices.known[new.control.device].active_at)
            self._say(f"{new.control} now drives {new.goal}")
        for new in (
            adoptions(self.mappings, self._devices, self._actors, now) if self._adopts else ()
        ):
            self.mappings, name = self.mappings.with_assignment(new), quoted(new.control.device)
            if new.muted:
                self._say(f"{name} could drive the {new.goal}, but that mapping is off")
            else:
                self._say(f"{name} drives the {new.goal}")

    def _follow(
        self, index: int, actor: Actor, mapped: Mapped, turns: dict[tuple[Actor, str], Floats]
    ) -> None:
        each = self.mappings.assignments[index]
        goal, device = each.goal, self._device(each)
        if device is None or not actor.layout:
            return
        turn = self._turn(index, device) if goal.kind == "rotation" else None
        follower = self._follower(goal, actor, complain=True) if goal.kind != "rotation" else None
        if goal.kind == "speech" and follower and device.viseme:
            key = actor.name, goal.name
            space = next(name for name, handle in self._hands.handles.items() if handle.key == key)
            if self._hands.chosen.get(space, each.control.device) == each.control.device:
                mapped.places[space] = follower.step(*device.viseme)
                self.players[space] = each.control.device
        elif goal.kind == "body" and not follower:
            turn = head_turn(device.bones)
        elif follower and (sent := device.shapes if goal.kind == "face" else device.bones):
            changes, values = self._followed.get((goal, each.control), (-1, np.zeros(0)))
            if changes != device.changes:
                self._followed[goal, each.control] = (
                    device.changes,
                    (values := follower.values(sent)),
                )
            mapped.direct.append((actor.name, follower.part, values))
        if turn is not None:
            name = goal.name or HEAD
            turns[actor, name] = turns.get((actor, name), 0) + quaternions.to_rotvec(turn)

    def _turn(self, index: int, device: Device) -> Floats | None:
        """A wand counts from how it was first held; a face, from looking at its camera."""
        if (turn := device.quaternion()) is None:
            return None
        if self.mappings.assignments[index].neutral is None and device.axes is not None:
            self._change(index, neutral=tuple(turn.tolist()))
        if neutral := self.mappings.assignments[index].neutral:
            turn = quaternions.multiply(turn, quaternions.inverse(unit(np.array(neutral))))
        calibration = self._hands.calibrations.get(device.source or 0)
        if calibration is None or device.axes is None:
            return turn
        return unit(in_axes(turn, calibration.matrix[:3, :3] @ np.linalg.inv(device.axes)))

    def _follower(self, goal: Goal, actor: Actor, *, complain: bool = False) -> Any:
        """None if the character cannot do that."""
        if goal.kind == "face":
            return self.follower_of_shapes(actor, "face")
        if goal.kind == "body":
            return self._made(BodyFollower, actor.character)
        if goal.kind == "rotation":
            return self._made(JointFollower, actor.character, goal.name)
        space = next((each for each in actor.spaces if each.name == goal.name), None)
        return space and self._made(MouthFollower, actor.character, space, complain=complain)

    def _made(self, kind: Callable[..., T], *arguments: object, complain: bool = False) -> Any:
        """Each is made once. `complain` says why one cannot be, once."""
        if (key := (kind, *arguments)) not in self._followers:
            try:
                self._followers[key] = kind(*arguments)
            except SpatialkeyError as error:
                self._followers[key] = error
        if not isinstance(made := self._followers[key], SpatialkeyError):
            return made
        if complain:
            self._say(str(made))
            self._followers[key] = None
        return None

    def _learnt_maps(self) -> dict[str, LearntMap]:
        if self._learnt[0] is not (examples := self.mappings.examples):
            maps = {
                name: LearntMap(own, handle.space)
                for name, handle in self._hands.handles.items()
                if (own := [each for each in examples if each.space == name])
            }
            self._learnt = examples, maps
        return self._learnt[1]

    def _actor(self, goal: Goal) -> Actor | None:
        return next((each for each in self._actors if goal.actor in ("", each.name)), None)

    def _device(self, each: Assignment) -> Device | None:
        known, wanted = self._devices.known, each.control.device
        return known.get(wanted) or known.get(find_device(wanted, known) or "")

    def _ease(self, key: object, wanted: Any) -> Any:
        """Towards a number or a place. With none, it holds."""
        if wanted is not None:
            last = self._eased.get(key, wanted)
            self._eased[key] = last + _EASE * (wanted - last)
        return self._eased.get(key)

    def _grown(self, index: int, value: float) -> Assignment:
        low, high = self.mappings.assignments[index].span
        if not low <= value <= high:
            self._change(index, span=(min(low, value), max(high, value)))
        return self.mappings.assignments[index]

    def _change(self, index: int, **changes: Any) -> None:
        new = replace(self.mappings.assignments[index], **changes)
        self.mappings = self.mappings.changed(index, new)
