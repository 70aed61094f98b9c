"""What a show keeps of its mappings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from spatialkey.base.errors import SpatialkeyError, unknown
from spatialkey.live.mapping.controls import Control
from spatialkey.motion.settings import DIAL_RANGES, MOST_LAG
from spatialkey.tracking.osc.reader import COMMANDS, NAMING_COMMANDS

MOST_ASSIGNMENTS, MOST_EXAMPLES = 512, 128
CURSOR_AXES, JOINT_AXES = ("x", "y", "z"), ("nod", "turn", "tilt")
DIALS = DIAL_RANGES | {"follow_through": (0.0, MOST_LAG)}
# These follow all that a device sends of that kind. The others take one number.
FOLLOWED = ("face", "body", "speech", "rotation")
KINDS = ("cursor", "morph", "joint", "dial", "command", *FOLLOWED)
HEAD = "head"  # As a joint, it is whichever turns the face, with the neck's help.
Span = tuple[float, float]


class Goal(NamedTuple):
    """What is driven.

    Attributes:
        name: the space's, morph's, joint's, dial's or command's.
        detail: the axis of a cursor or a joint, or what a command names.
        actor: whose it is; by default the first's.
    """

    kind: str
    name: str = ""
    detail: str = ""
    actor: str = ""

    def __str__(self) -> str:
        words = (self.actor and f"{self.actor}:", self.name or self.kind, self.detail)
        return " ".join(filter(None, words))

    @property
    def usual_span(self) -> Span:
        """Degrees for a joint, and for a cursor, shares of its space."""
        if self.kind == "dial":
            return DIALS[self.name]
        return (-60.0, 60.0) if self.kind == "joint" else (0.0, 1.0)

    def check(self) -> None:
        """Names that belong to a layout are not checked, as it may be another that has them."""
        commands = COMMANDS.values()
        for what, word, choices in (
            ("thing to drive", self.kind, KINDS),
            ("dial", self.name, self.kind == "dial" and DIALS),
            ("command", self.name, self.kind == "command" and commands),
            ("axis", self.detail, {"cursor": CURSOR_AXES, "joint": JOINT_AXES}.get(self.kind)),
        ):
            if choices and word not in choices:
                raise unknown(what, word, choices)
        if not self.name and self.kind not in ("face", "body"):
            raise SpatialkeyError(f'a {self.kind} needs a "name"')
        if self.kind == "command" and self.name in NAMING_COMMANDS and not self.detail:
            raise SpatialkeyError(f'the command {self.name} needs "with", to say which')


@dataclass(frozen=True)
class Assignment:
    """
    Attributes:
        span: the least and the most that the control has been seen to give.
        to: what the goal gets for those, if not its usual span.
        neutral: for a rotation, the quaternion at which the joint is not turned.
        automatic: whether its device only turned up, so that another may take its place.
    """

    goal: Goal
    control: Control
    span: Span = (0.0, 1.0)
    to: Span | None = None
    neutral: tuple[float, ...] | None = None
    muted: bool = False
    automatic: bool = False

    @property
    def output(self) -> Span:
        return self.to or self.goal.usual_span

    def scaled(self, value: float) -> float:
        """Stiffness and damping are ratios, so an even turn of the control multiplies them."""
        (low, high), (first, last) = self.span, self.output
        share = (value - low) / (high - low)
        if self.goal.kind == "dial" and min(first, last) > 0:
            return float(first * (last / first) ** share)
        return first + (last - first) * share


class MappingExample(NamedTuple):
    """With the controls at these values, the space's cursor is to be on this target."""

    space: str
    target: str
    values: Mapping[Control, float]


@dataclass(frozen=True)
class Mappings:
    assignments: tuple[Assignment, ...] = ()
    examples: tuple[MappingExample, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.assignments or self.examples)

    def of(self, goal: Goal) -> Assignment | None:
        return next((each for each in reversed(self.assignments) if each.goal == goal), None)

    def with_assignment(self, new: Assignment) -> "Mappings":
        """In place of its goal's. A command may have several controls."""
        kept = (
            each
            for each in self.assignments
            if each.goal != new.goal or (new.goal.kind == "command" and each.control != new.control)
        )
        return replace(self, assignments=(*kept, new)[-MOST_ASSIGNMENTS:])

    def changed(self, index: int, new: Assignment | None) -> "Mappings":
        before, after = self.assignments[:index], self.assignments[index + 1 :]
        return replace(self, assignments=(*before, *([new] if new else []), *after))

    def without_examples(self, space: str) -> "Mappings":
        return replace(self, examples=tuple(each for each in self.examples if each.space != space))
