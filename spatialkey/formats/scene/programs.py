"""Reading one character's actions, conditions, sequences and state machines."""

from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path

import numpy as np

from spatialkey.base.arrays import Ints
from spatialkey.base.errors import quoted, unknown
from spatialkey.base.step import STEP
from spatialkey.behaviour import actions as do
from spatialkey.behaviour.scene import SLOWEST
from spatialkey.character.sides import pair_up
from spatialkey.formats.scene.inputs import gesture, read_inputs
from spatialkey.formats.scene.joints import Joints
from spatialkey.formats.scene.nodes import Node, TomlTable
from spatialkey.motion.inputs import MOUSE, InputLog, input_name
from spatialkey.motion.settings import MODES
from spatialkey.physics.similarity import Similarity

MOST_GRAVITY, MOST_FRICTION = 100.0, 10.0
_MOST_ACTIONS, _DEEPEST, _LONGEST = 10_000, 20, 3600.0
_LONGEST_GESTURES, _MOST_IN_ALL = 600, 1_000_000
_MOST_RISING = 20  # Poses.
_GRASP, _LIFT = 0.04, 0.05  # Metres.
_SWING = 0.5  # Seconds.
_HURRY = 0.28  # Speed goes by this power of the legs' length. With a half, short legs would dawdle.
_CONDITIONS = ("after", "key", "touching", "clear", "holding", "controls", *do.SIGNALS)
_NONE: Ints = np.zeros((2, 0), dtype=int)
# Each action's verb, and what else it may be told.
_VERBS = {
    "set": ("over", "joints"),
    "adjust": ("over", "joints"),
    "random": ("over", "joints"),
    "play": (),
    "until": (),
    "start": (),
    "step": (),
    "stop": (),
    "supervise": (),
    "stance": (),
    "feedback": (),
    "balance": ("lean",),
    "place": ("speed", "over", "lift", "roll"),
    "steady": ("speed",),
    "rise": (),
    "grasp": ("within",),
    "release": (),
    "reach": ("to", "by", "from", "hold", "arc", "over", "joints"),
    "push": ("on", "over"),
    "mode": ("parts",),
    "stiffness": ("joints",),
    "damping": ("joints",),
    "controls": (),
    "gravity": (),
    "friction": (),
    "gesture": (),
    "slow": (),
    "checkpoint": (),
    "rewind": (),
    "replay": (),
    "reset": (),
}


class Programs:
    """Poses, sequences and machines are read when this character first uses them.

    Args:
        named_file: finds a file that a node names.
        like: how much larger the body is than the one that the numbers are for.
    """

    def __init__(
        self,
        scene: TomlTable,
        joints: Joints,
        controls: Collection[str],
        named_file: Callable[[Node], Path],
        like: Similarity,
    ) -> None:
        self._like = like
        self.joints, self._controls, self._named_file = joints, controls, named_file
        self._tables = {kind: scene.named(f"{kind}s") for kind in ("pose", "sequence", "machine")}
        self._sequences: dict[str, do.Program] = {}
        self._playing: list[str] = []
        self._wanted: list[str] = []
        self._gestures: dict[Path, InputLog] = {}
        self._gesture_seconds, self._spent = 0.0, 0
        self._angles = cache(joints.angles)

    def read_all(self) -> None:
        """Also what nothing uses yet, so that its mistakes show."""
        for node in self._tables["pose"].values():
            self.pose(node)
        for name, node in self._tables["sequence"].items():
            self._sequence(name, node)
        self._wanted += self._tables["machine"]

    def machines(self) -> dict[str, do.Machine]:
        machines: dict[str, do.Machine] = {}
        for name in self._wanted:  # Which grows meanwhile.
            if name not in machines:
                machines[name] = self._machine(self._tables["machine"][name])
        return machines

    def pose(self, node: Node, only: Node | None = None) -> do.Angles:
        """A pose's name or a table of angles, or a list of these of which the last counts."""
        parts = [
            self._angles(self._look_up("pose", item) if isinstance(item.value, str) else item)
            for item in node.each(100)
        ]
        channels = np.hstack([_NONE, *(part.channels for part in parts)])
        values = np.concatenate([[], *(part.values for part in parts)])
        self._spend(node, len(values))
        kept = np.isin(channels[0], self.joints.chosen_channels(only)[0])
        return do.Angles(channels[:, kept], values[kept])

    def program(self, node: Node | None, *, may_rewind: bool = False) -> do.Program:
        program: list[do.Action] = []
        for item in node.each(_MOST_ACTIONS) if node else ():
            program += self._actions(item)
            if len(program) > _MOST_ACTIONS:
                raise item.error(f"this comes to more than the limit of {_MOST_ACTIONS:,} actions")
        if node:
            self._spend(node, len(program))
        transports = [action.name for action in program if isinstance(action, do.TransportCommand)]
        alone = may_rewind and len(transports) == len(program)
        if node and not alone and {"rewind", "replay", "reset"} & set(transports):
            raise node.error("rewind, replay and reset need a key of their own")
        return tuple(program)

    def mode(self, name: Node, parts: Node | None) -> do.Mode:
        if not self.joints.rig:
            return do.Mode(name.choice("mode", MODES), self.joints.named(parts) if parts else ())
        if parts:
            raise parts.error("a planar body is simulated whole")
        return do.Mode(name.choice("mode for a planar body", ("supported", "free", "ragdoll")))

    def _spend(self, node: Node, count: int) -> None:
        """Poses and sequences are copied wherever they are named."""
        self._spent += count
        if self._spent > _MOST_IN_ALL:
            raise node.error(f"a character's angles and actions pass the limit of {_MOST_IN_ALL:,}")

    def _seconds(self, fields: TomlTable, key: str) -> float:
        return fields.number(key, 0, 0, _LONGEST) * self._like.time

    def _look_up(self, kind: str, node: Node) -> Node:
        if (name := node.text()) not in self._tables[kind]:
            raise node.error(unknown(kind, name, self._tables[kind]))
        return self._tables[kind][name]

    def _sequence(self, name: str, node: Node) -> do.Program:
        if name in self._playing or len(self._playing) > _DEEPEST:
            raise node.error(f"{quoted(name)} plays itself; to repeat, use a machine")
        if name not in self._sequences:
            self._playing.append(name)
            self._sequences[name] = self.program(node)
            self._playing.pop()
        return self._sequences[name]

    def _machine_name(self, node: Node) -> str:
        self._look_up("machine", node)
        self._wanted.append(node.text())
        return node.text()

    def _machine(self, node: Node) -> do.Machine:
        settings = {k: v for k, v in node.named().items() if k in ("lane", "when", "unless")}
        fields = Node(settings, node.source, node.keys).table("lane", "when", "unless")
        if not (nodes := {k: v for k, v in node.named().items() if k not in settings}):
            raise node.error("a machine needs at least one state")
        states = {}
        for name, each in nodes.items():
            state, exits = each.table("do", "next"), []
            for way_out in (item.table("to", *_CONDITIONS) for item in state.each("next", 100)):
                to = way_out["to"].choice("state", [*nodes, "end"])
                exits.append((self._condition(way_out), to if to in nodes else None))
            states[name] = do.MachineState(self.program(state.get("do")), tuple(exits))
        when, unless = (
            tuple(self._condition(item.table(*_CONDITIONS)) for item in fields.each(key, 100))
            for key in ("when", "unless")
        )
        return do.Machine(states, fields.text("lane"), when, unless)

    def _condition(self, fields: TomlTable) -> do.Condition:
        ranges, key, grown = {}, None, self._like.signals.tolist()
        for index, signal in enumerate(do.SIGNALS):
            if signal in fields:
                low, high = fields[signal].span()
                unit = np.pi / 180 if signal in do.ANGULAR else 1
                ranges[index] = low * unit * grown[index], high * unit * grown[index]
        if "key" in fields:
            with fields["key"].blamed():
                key = input_name(fields["key"].text())
        touching, clear, holding = (
            self.joints.links(fields[name]) if name in fields else None
            for name in ("touching", "clear", "holding")
        )
        after = self._seconds(fields, "after")
        controls = None
        if "controls" in fields:
            controls = fields["controls"].choice("set of controls", self._controls)
        return do.Condition(after, key, touching, clear, holding, ranges, controls)

    def _actions(self, node: Node) -> list[do.Action]:
        keys = [key.strip().lower() for key in node.named()]
        verbs = [key for key in keys if key in _VERBS]
        if len(verbs) > 1:
            raise node.error(f"{verbs[0]} and {verbs[1]} are two actions; give each its own {{ }}")
        if not verbs and keys != ["wait"]:
            raise node.error(unknown("action", next(iter(keys), ""), [*_VERBS, "wait"]))
        fields = node.table("wait", *verbs, *(_VERBS[verbs[0]] if verbs else ()))
        actions: list[do.Action] = []
        if verbs == ["play"]:
            for name in fields["play"].each(100):
                actions += self._sequence(name.text(), self._look_up("sequence", name))
        elif verbs:
            actions.append(self._of_scene(verbs[0], fields) or self._of_body(verbs[0], fields))
        if seconds := self._seconds(fields, "wait"):
            actions.append(do.Wait(do.Condition(after=seconds)))
        return actions

    def _of_scene(self, verb: str, fields: TomlTable) -> do.Action | None:
        node = fields[verb]
        match verb:
            case "start" | "step" | "stop":
                return do.Run(verb, self._machine_name(node))
            case "supervise":
                return do.Supervise(tuple(map(self._machine_name, node.each(100))))
            case "until":
                return do.Wait(self._condition(node.table(*_CONDITIONS)))
            case "controls":
                return do.SwitchControls(node.choice("set of controls", self._controls))
            case "gravity":
                return do.SetWorld(verb, node.number(0, MOST_GRAVITY))
            case "friction":
                return do.SetWorld(verb, node.number(0, MOST_FRICTION))
            case "gesture" if isinstance(node.value, list):
                rows = [row.numbers(3, low=-1, high=_LONGEST) for row in node.rows(100_000)]
                self._spend_on_gesture(node, rows[-1][0])
                with node.blamed():
                    return do.Gesture(gesture(np.array(rows)))
            case "gesture":
                if (file := self._named_file(node)) not in self._gestures:
                    self._gestures[file], steps = read_inputs(file, only=MOUSE)
                    self._spend_on_gesture(node, steps * STEP)
                return do.Gesture(self._gestures[file])
            case "slow":
                return do.TransportCommand(verb, node.number(1, SLOWEST))
            case "checkpoint" | "rewind" | "replay" | "reset":
                node.read(bool)
                return do.TransportCommand(verb)
        return None

    def _spend_on_gesture(self, node: Node, seconds: float) -> None:
        """Each is kept step by step, so a few rows can take much memory."""
        self._gesture_seconds += max(seconds, 1)
        if self._gesture_seconds > _LONGEST_GESTURES:
            raise node.error(f"its gestures come to more than the limit of {_LONGEST_GESTURES} s")

    def _of_body(self, verb: str, fields: TomlTable) -> do.Action:
        node, joints, over = fields[verb], self.joints, self._seconds(fields, "over")
        match verb:
            case "set" | "adjust":
                return do.Aim(self.pose(node, fields.get("joints")), verb, over)
            case "random":
                channels = joints.chosen_channels(fields.get("joints"))
                most = np.full(channels.shape[1], np.radians(node.number(0, 360)))
                return do.Aim(do.Angles(channels, most), verb, over)
            case "stiffness" | "damping":
                if "joints" in fields:
                    self._require_planar(fields["joints"], f"{verb} for single joints")
                channels = joints.chosen_channels(fields.get("joints"))
                return do.Dial(verb, node.number(0, 10), channels)
            case "stance":
                side = ("left", "right", "swap").index(
                    node.choice("stance", ("left", "right", "swap"))
                )
                return do.Swap(side if side < 2 else None)
            case "grasp":
                within = fields.number("within", _GRASP, 0, 1) * self._like.length
                return do.Grasp(joints.links(node), within)
            case "release":
                return do.Grasp(joints.links(node), None)
            case "push":
                links = joints.link(fields["on"]) if "on" in fields else np.zeros(2, dtype=int)
                return do.Push(links, node.point() * self._like.mass, over or 0.1 * self._like.time)
            case "mode":
                return self.mode(node, fields.get("parts"))
            case "feedback":
                return self._feedback(node)
            case "balance":
                return self._balance(node, fields)
            case "rise":
                return self._rise(node)
            case "place" | "steady":
                return self._footwork(verb, fields)
        return self._reach(node, fields, over)

    def _require_planar(self, node: Node, what: str) -> None:
        if not self.joints.rig:
            raise node.error(f"{what} needs a planar body: list the character's links")

    def _feedback(self, node: Node) -> do.Feedback:
        self._require_planar(node, "feedback")
        channels, gains = [_NONE], [np.zeros((0, len(do.SIGNALS)))]
        for pattern, item in node.named().items():
            given = item.table(*do.SIGNALS)
            row = [given.number(s, 0) * (1 if s in do.ANGULAR else np.pi / 180) for s in do.SIGNALS]
            channels.append(self.joints.find(pattern, item))
            gains.append(np.tile(row, (channels[-1].shape[1], 1)))
        return do.Feedback(np.hstack(channels), np.vstack(gains) / self._like.signals)

    def _balance(self, node: Node, fields: TomlTable) -> do.Upright:
        self._require_planar(node, "balance")
        hips = _NONE if node.value is False else self.joints.select(node)
        if (hips == 0).any():
            raise node.error("name the hips that hold the base upright, not the base")
        partners = pair_up(self.joints.names)[0]
        others = np.array([np.setdiff1d(partners[row], row) for row in hips])
        return do.Upright(hips, others, np.radians(fields.number("lean", 0, -180, 180)))

    def _footwork(self, verb: str, fields: TomlTable) -> do.Footfall | do.Steady:
        self._require_planar(node := fields[verb], verb)
        like, joints = Similarity(self._like.legs), self.joints
        speed = fields.number("speed", 0, -20, 20) * like.length**_HURRY
        if verb == "steady":
            if ((ankles := joints.select(node)) == 0).any():
                raise node.error("name the feet, not the base")
            return do.Steady(ankles, speed if "speed" in fields else None)
        if (legs := joints.limb(joints.one(node), node)).shape[1] != 3:
            raise node.error("this must be the foot of a leg with a hip, a knee and an ankle")
        over = fields.number("over", _SWING, 0.05, 10)
        lift, roll = fields.number("lift", _LIFT, -1, 1), fields.number("roll", 0, -90, 90)
        return do.Footfall(legs, speed, over * like.time, lift * like.length, np.radians(roll))

    def _rise(self, node: Node) -> do.Rise:
        self._require_planar(node, "rise")
        if len(keys := [item.table("pose", "pitch") for item in node.each(_MOST_RISING)]) < 2:
            raise node.error(
                "give at least the pose that it starts in, and the one that it ends in"
            )
        pitches = np.radians([key["pitch"].number(-360, 360) for key in keys])
        return do.Rise(tuple(self.pose(key["pose"]) for key in keys), pitches)

    def _reach(self, node: Node, fields: TomlTable, over: float) -> do.Reach:
        joints, links = self.joints, self.joints.link(node)
        chain = joints.limb(joints.one(node), node)
        if "joints" in fields:
            chain = np.sort(joints.select(fields["joints"]))
            if not chain.size or (chain == 0).any():
                raise fields["joints"].error("name the joints that may bend, without the base")
        if ("to" in fields) == ("by" in fields):
            raise node.error("a reach needs either to = [x, y] or by = [x, y]")
        goal, origin = None, None
        if "by" in fields:
            goal = fields["by"].point() * self._like.length
            origin = joints.link(fields["from"]) if "from" in fields else links
        elif fields["to"].value != MOUSE:
            goal = fields["to"].point() * self._like.length
        arc = fields["arc"].point() * self._like.length if "arc" in fields else np.zeros(3)
        channels = joints.channels_of(chain)
        return do.Reach(links, channels, goal, origin, fields.flag("hold"), arc, over)
