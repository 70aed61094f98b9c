"""What is being done live, between one step and the next."""

import math
from collections.abc import Sequence

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.control.layout import Cursors
from spatialkey.motion.inputs import DROP, END, KEYS, MOUSE, STEER, WALK, Input
from spatialkey.motion.layers.direct import DirectPass
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.stage.actor import Actor
from spatialkey.stage.cursor import LiveCursor
from spatialkey.stage.frame import PAD
from spatialkey.stage.inputs import Edits, Inputs
from spatialkey.stage.recording import CursorKey


class LiveControls:
    """The cursors of a stage's actors, and the events that wait for the next step.

    Attributes:
        physics: dials that were turned since the last step.
        direct: by actor, the morphs and joints that are being driven directly.
    """

    def __init__(self) -> None:
        self.cursors: dict[CursorKey, LiveCursor] = {}
        self.physics: dict[str, PhysicsSettings] = {}
        self.direct: dict[str, Sequence[DirectPass]] = {}
        self._actors: dict[str, Actor] = {}
        self._events: dict[str, list[Input]] = {}
        self._held: dict[CursorKey, Input] = {}
        self._pads: dict[str, tuple[float, ...]] = {}

    def set_actors(self, actors: Sequence[Actor]) -> None:
        before, self._actors = self._actors, {actor.name: actor for actor in actors}
        homes = {(a.name, space.name): space.home for a in actors for space in a.spaces}
        homes |= {(actor.name, PAD): np.zeros(3) for actor in actors if not actor.only_blends}
        self.cursors = {key: self.cursors.get(key) or LiveCursor(at) for key, at in homes.items()}
        self._held = {key: each for key, each in self._held.items() if key[0] in self._actors}
        for actor in actors:
            if actor.name not in before or before[actor.name].character is not actor.character:
                self.direct.pop(actor.name, None)
            if actor.name in before and before[actor.name].physics != actor.physics:
                self.physics[actor.name] = actor.physics

    def positions(self, actor: Actor) -> dict[str, Floats]:
        return {space.name: self.cursors[actor.name, space.name].position for space in actor.spaces}

    def inputs(self, actor: Actor) -> Inputs:
        """For a step off the timeline."""
        edits = Edits(direct=self.direct.get(actor.name, ()))
        return Inputs(self.positions(actor), events=self.events(actor.name), edits=edits)

    def hold(self, actor: str, event: Input) -> bool:
        """Keep track of what is held down. Says whether the event only lets go."""
        holds = event.name in (*KEYS, STEER, WALK) and bool(event.values)
        if holds and any(event.values):
            self._held[actor, event.name] = event
        else:
            self._held.pop((actor, event.name), None)
        return event.name == DROP or (holds and not any(event.values))

    def queue(self, actor: str, events: Sequence[Input]) -> None:
        self._events.setdefault(actor, []).extend(each for each in events if each.name != END)

    def take_over(self, actor: str, releases: Sequence[Input]) -> None:
        """From a take: let go of what it holds, and hold what the user does."""
        queued = self._events.get(actor, [])
        held = [each for key, each in self._held.items() if key[0] == actor and each not in queued]
        ours = {each.name for each in held}
        self._events[actor] = [*(e for e in releases if e.name not in ours), *held, *queued]

    def let_go(self) -> None:
        """A take has all the cursors back, and what was queued is dropped."""
        self._events, self.physics = {}, {}
        for cursor in self.cursors.values():
            cursor.touched = False

    def follow(self, actor: str, cursors: Cursors) -> None:
        """Those that are not touched go where a take or the stage has them."""
        for space, place in cursors.items():
            if (cursor := self.cursors.get((actor, space))) and not cursor.touched:
                cursor.jump(place)
                if space == PAD:
                    self._pads[actor] = tuple(place[:2].round(4).tolist())

    def wants(self, actor: str) -> bool:
        """Whether the actor has been given an event, or its pad is in use."""
        pad = self.cursors.get((actor, PAD))
        return bool(self._events.get(actor) or (pad and pad.touched))

    def events(self, actor: str) -> list[Input]:
        """For this step: those that were queued, and the pad's if it has moved."""
        events, pad = self._events.pop(actor, []), self.cursors.get((actor, PAD))
        if pad is not None:
            x, y = place = tuple(pad.position[:2].clip(-1, 1).round(4).tolist())
            if place != self._pads.get(actor, (0, 0)):
                self._pads[actor] = place
                clips = self._actors[actor].repertoire
                events.append(_walking(x, y) if clips else Input(MOUSE, place))
        return events


def _walking(right: float, away: float) -> Input:
    """The middle of the pad means to stay."""
    still = math.hypot(right, away) < 0.25
    return Input(WALK, (0.0, 0.0) if still else (right, -away))
