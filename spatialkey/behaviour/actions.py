"""What a scene file can ask for. These are data; `interpreter` carries them out.

A *channel* is one target angle, in radians. A planar body has one for each link, and a fitted body
three for each joint. Indices have a first axis of two: for when the left leg is the stance leg, and
for when the right is, since names such as `swing_foot` change their meaning.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.immutable import Immutable
from spatialkey.motion.inputs import InputLog

# What conditions and feedback can measure: radians, metres and seconds.
SIGNALS = ("pitch", "spin", "x", "height", "speed", "rise", "ahead", "edge")
ANGULAR = ("pitch", "spin")


@dataclass(frozen=True, eq=False)
class Angles(Immutable):
    """(2, n) channels and their (n,) values."""

    channels: Ints
    values: Floats


@dataclass(frozen=True, eq=False)
class Condition(Immutable):
    """All that it gives must hold.

    Attributes:
        after: seconds since the state or the wait began.
        key: an input that was pressed in this step.
        touching, holding: links of which at least one must be so. `clear`: none may touch.
        controls: the set of controls that must be in force.
        ranges: the least and the most of a signal, by its index.
    """

    after: float = 0.0
    key: str | None = None
    touching: Ints | None = None
    clear: Ints | None = None
    holding: Ints | None = None
    ranges: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    controls: str | None = None


@dataclass(frozen=True, eq=False)
class Aim(Immutable):
    """Move target angles to the values, by them, or by a random amount up to them."""

    angles: Angles
    way: Literal["set", "adjust", "random"] = "set"
    over: float = 0.0


@dataclass(frozen=True, eq=False)
class Wait(Immutable):
    until: Condition


@dataclass(frozen=True, eq=False)
class Dial(Immutable):
    """Multiply the stiffness or the damping that the body was given."""

    name: Literal["stiffness", "damping"]
    factor: float
    channels: Ints


@dataclass(frozen=True, eq=False)
class Feedback(Immutable):
    """Add (n, signals) gains, times the signals, to the targets of (2, n) channels."""

    channels: Ints
    gains: Floats


@dataclass(frozen=True, eq=False)
class Upright(Immutable):
    """Let these hips hold the base at `lean`, against the `others`. With no hips, stop."""

    hips: Ints
    others: Ints
    lean: float


@dataclass(frozen=True, eq=False)
class Reach(Immutable):
    """Take a link's tip somewhere, by bending its limb.

    Attributes:
        links: (2,).
        chain: the channels that may change, (2, n).
        goal: (3,), in the world, or from the tip of `origin`. None follows the mouse.
        to_hold: whether to go on to the hold that is nearest to that.
        arc: (3,), how far the middle of the path bulges.
    """

    links: Ints
    chain: Ints
    goal: Floats | None
    origin: Ints | None
    to_hold: bool
    arc: Floats
    over: float


@dataclass(frozen=True, eq=False)
class Footfall(Immutable):
    """Swing a foot to where it will catch the body, and leave it this `speed`.

    Attributes:
        legs: (2, 3), the hip, the knee and the ankle.
        lift: how high it clears the ground.
        roll: radians by which its toe is down as it leaves. It lands on its heel.
    """

    legs: Ints
    speed: float
    over: float
    lift: float
    roll: float


@dataclass(frozen=True, eq=False)
class Steady(Immutable):
    """Let these (2, n) ankles keep the body over its feet; or, given a `speed`, moving at that."""

    ankles: Ints
    speed: float | None


@dataclass(frozen=True, eq=False)
class Rise(Immutable):
    """Go through these poses, as nearly as the body can without toppling. Later actions wait."""

    poses: tuple[Angles, ...]
    pitches: Floats


@dataclass(frozen=True, eq=False)
class Grasp(Immutable):
    """Close on the first hold that comes within `within` metres. With none, let go."""

    links: Ints
    within: float | None


@dataclass(frozen=True, eq=False)
class Push(Immutable):
    """An outside force of (3,) newtons, for `over` seconds."""

    links: Ints
    force: Floats
    over: float


@dataclass(frozen=True, eq=False)
class Mode(Immutable):
    """One of the physics modes; for a fitted body, on these parts alone."""

    mode: str
    parts: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Swap(Immutable):
    """Change the stance leg: to the left (0), to the right (1), or to the other."""

    side: int | None


@dataclass(frozen=True, eq=False)
class Run(Immutable):
    way: Literal["start", "step", "stop"]
    machine: str


@dataclass(frozen=True, eq=False)
class Supervise(Immutable):
    """Whenever no machine of these runs, start the first whose `when` holds."""

    machines: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class SetWorld(Immutable):
    name: Literal["gravity", "friction"]
    value: float


@dataclass(frozen=True, eq=False)
class SwitchControls(Immutable):
    """Switch to the bindings that carry this name."""

    name: str


@dataclass(frozen=True, eq=False)
class Gesture(Immutable):
    inputs: InputLog


@dataclass(frozen=True, eq=False)
class TransportCommand(Immutable):
    """Something done to the timeline, not on the stage. `value` is how many times slower."""

    name: Literal["checkpoint", "rewind", "replay", "reset", "slow"]
    value: float = 1.0


# An interpreter passes these on, as they concern the whole scene.
SceneAction = SetWorld | SwitchControls | Gesture | TransportCommand
Action = (
    (Aim | Wait | Dial | Feedback | Upright | Reach | Grasp | Push | Mode | Swap | Run | Supervise)
    | (Footfall | Steady | Rise)
    | SceneAction
)
Program = tuple[Action, ...]


@dataclass(frozen=True, eq=False)
class MachineState(Immutable):
    """`exits` pair a condition with the next state, or with None, which ends the machine."""

    program: Program
    exits: tuple[tuple[Condition, str | None], ...]


@dataclass(frozen=True, eq=False)
class Machine(Immutable):
    """It begins in its first state.

    Attributes:
        lane: starting a machine stops the one that runs in its lane.
        when: the supervisor may start it only if one of these holds.
        unless: it gives up when one of these holds.
    """

    states: Mapping[str, MachineState]
    lane: str
    when: tuple[Condition, ...]
    unless: tuple[Condition, ...]
