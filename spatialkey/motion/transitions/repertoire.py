"""Transitions, and the repertoire of clips that they join."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown
from spatialkey.base.immutable import Immutable
from spatialkey.base.names import require_unique
from spatialkey.character.character import Character
from spatialkey.motion.transitions.blend_space import BlendSpace
from spatialkey.motion.transitions.gaits import ANY, IDLE, labels_of, of_gait
from spatialkey.motion.transitions.reel import BLEND, Reel

MAX_BLEND = 300
# The window keeps the other letters for itself.
KEYS = "1234567890BCGIJKLMOPQRTUVXYZ"


class Aiming(NamedTuple):
    """At `frame` of the destination, `joint` meets the trigger's point, or else the `prop`."""

    joint: str
    frame: int
    prop: str | None = None


@dataclass(frozen=True)
class Transition:
    """A way into a clip. Frames count from 0, at 30 a second.

    Attributes:
        source: the clip that it leaves, or None for any.
        range: the first and last frame of `source` at which it may begin; None for any.
        frame: where it enters `destination`; None to match leg phase and pose as it begins.
        align: whether the destination goes on from where the character is, and as it faces.
            Otherwise the character is carried to where that clip was captured.
        extra: keys of its file that this version does not know.
    """

    name: str
    source: str | None
    destination: str
    range: tuple[int, int] | None = None
    frame: int | None = None
    blend: int = BLEND
    align: bool = True
    lock_feet: bool = True
    key: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    warp: Aiming | None = None


@dataclass(frozen=True, eq=False)
class Repertoire(Immutable):
    """A character, its clips, and the transitions between them. The first clip plays first."""

    character: Character
    reels: tuple[Reel, ...]
    transitions: tuple[Transition, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)
    blends: tuple[BlendSpace, ...] = ()

    def __post_init__(self) -> None:
        if not self.reels:
            raise SpatialkeyError("there are no clips")
        require_unique("clips", self.node_names)
        require_unique("transitions", self.names)
        keys = [each.key for each in self.transitions if each.key]
        if twice := [key for key in keys if keys.count(key) > 1]:
            raise SpatialkeyError(f"two transitions have the key {quoted(twice[0])}")
        for transition in self.transitions:
            with located(f"transition {quoted(transition.name)}"):
                self._check(transition)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(transition.name for transition in self.transitions)

    @property
    def clip_names(self) -> tuple[str, ...]:
        return tuple(reel.name for reel in self.reels)

    @property
    def node_names(self) -> tuple[str, ...]:
        """Of its clips, and then its blend spaces."""
        return (*self.clip_names, *(blend.name for blend in self.blends))

    @cached_property
    def gaits(self) -> tuple[str, ...]:
        """What steering can be asked for: each blend space, each label, and any clip at all."""
        labels = (label for reel in self.reels for label in labels_of(reel) if label != IDLE)
        return tuple(dict.fromkeys([*(blend.name for blend in self.blends), *labels, ANY]))

    def steered_by(self, gait: str) -> BlendSpace | tuple[Reel, ...]:
        """With no gait named, its first blend space, or else its walks."""
        if gait and gait not in self.gaits:
            raise unknown("gait", gait, self.gaits)
        return next((b for b in self.blends if gait in ("", b.name)), None) or of_gait(
            self.reels, gait
        )

    @property
    def free_key(self) -> str | None:
        return next((k for k in KEYS if all(k != each.key for each in self.transitions)), None)

    def reel(self, name: str) -> Reel:
        if name not in self.node_names:
            raise unknown("clip", name, self.node_names)
        row = self.node_names.index(name)
        return (
            self.reels[row] if row < len(self.reels) else self.blends[row - len(self.reels)].usual
        )

    def transition(self, name: str) -> Transition:
        if name not in self.names:
            raise unknown("transition", name, self.names)
        return self.transitions[self.names.index(name)]

    def replacing(self, name: str, *new: Transition) -> "Repertoire":
        """A copy with these in the place of one transition."""
        at = self.names.index(self.transition(name).name)
        return replace(
            self, transitions=(*self.transitions[:at], *new, *self.transitions[at + 1 :])
        )

    def _check(self, transition: Transition) -> None:
        source = None if transition.source is None else self.reel(transition.source)
        destination = self.reel(transition.destination)
        if not transition.name.strip():
            raise SpatialkeyError("the name is empty")
        if not 1 <= transition.blend <= MAX_BLEND:
            raise SpatialkeyError(f"the blend must be from 1 to {MAX_BLEND} frames")
        if transition.key is not None and transition.key not in set(KEYS):
            raise SpatialkeyError(f"the key must be one of {KEYS}, not {quoted(transition.key)}")
        if transition.range is not None:
            if source is None:
                raise SpatialkeyError('a range needs the clip that it is in, as "from"')
            if transition.range[0] > transition.range[1]:
                raise SpatialkeyError("the range ends before it starts")
            for frame in transition.range:
                _check_frame(source, frame)
        if transition.frame is not None:
            _check_frame(destination, transition.frame)
        if warp := transition.warp:
            self.character.joint_index(warp.joint)
            _check_frame(destination, warp.frame)
            if warp.frame <= (transition.frame or 0):
                raise SpatialkeyError("the frame of a warp must come after the one that is entered")


def _check_frame(reel: Reel, frame: int) -> None:
    if not 0 <= frame <= reel.last:
        raise SpatialkeyError(f"{quoted(reel.name)} has frames 0 to {reel.last}, and no {frame}")
