"""The driver that plays clips, changes between them, and goes limp when it is hit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.step import STEP
from spatialkey.character.pose import Pose, mix
from spatialkey.motion.graph.cache import require_steerable
from spatialkey.motion.graph.sequencer import Sequencer
from spatialkey.motion.inputs import FOLLOW, GAIT, PACE, STEER, TRIGGER, WALK, Input
from spatialkey.motion.transitions.reel import FPS, in_space, on_floor, placed
from spatialkey.physics.fitted.shared import SharedBody
from spatialkey.stage.actor import Actor, origin_of, require_near
from spatialkey.stage.blending import stood
from spatialkey.stage.drivers.posing import PoseDriver
from spatialkey.stage.frame import ActorFrame
from spatialkey.stage.inputs import Inputs

STEPS_A_FRAME = round(1 / (FPS * STEP))
# A blow is the speed that hits and tugs would have given the whole body, forgotten with this
# half-life. It falls at so many metres a second, for a character of 1.7 m.
_BLOW_HALF_LIFE, _KNOCKDOWN = 0.1, 1.0
_HELD_BACK = 0.5  # Sizes from where its clips have got to, at which it falls too.
# Seconds: it lies until it is still, within these bounds, and then the strings lift it.
_LEAST_LIMP, _MOST_LIMP, _RISING = 1.0, 4.0, 1.2
_STILL = 0.1  # Sizes a second.


@dataclass
class _Memory:
    """
    Attributes:
        before, after: the clips' frames between which the steps fall; `phase` counts those.
        velocities: (props, 3), at the step before.
        limp, rising: seconds since it fell, or since it began to get up.
    """

    sequencer: Sequencer
    before: Pose
    after: Pose
    phase: int = 0
    events: list[Input] = field(default_factory=list)
    blow: float = 0.0
    velocities: Floats | None = None
    limp: float | None = None
    rising: float | None = None


class GraphDriver(PoseDriver):
    """An input is obeyed at the next frame of the clips."""

    def __init__(self, actor: Actor, shared: bool, first: Inputs) -> None:
        assert actor.repertoire
        self._repertoire, self._lift = actor.repertoire, origin_of(actor, shared) * [0, 1, 0]
        place = complex(on_floor(actor.place))
        sequencer = Sequencer(actor.repertoire, place, float(np.radians(actor.heading)))
        pose = stood(actor.character, sequencer.player.pose, self._lift, 0.0)
        self._now, self._asked_for = _Memory(sequencer, pose, pose), ""
        super().__init__(actor, shared, pose)

    @property
    def memory(self) -> _Memory:
        return self._now

    def recall(self, memory: _Memory) -> None:
        self._now = memory

    def check(self, event: Input) -> None:
        if event.name == TRIGGER:
            self._repertoire.transition(event.text)
            require_near(event.values)
        elif event.name in (STEER, WALK, FOLLOW, GAIT, PACE):
            require_near(event.values)
            gait = event.text if event.name == GAIT else self._asked_for
            require_steerable(self._repertoire, gait, wait=False)
            if event.name == PACE and isinstance(self._repertoire.steered_by(gait), tuple):
                raise SpatialkeyError("a speed and a turn are for a blend space")
            self._asked_for = gait

    def releases(self) -> list[Input]:
        return [Input(STEER, (0.0, 0.0))] if self._now.sequencer.velocity else []

    def receive(self, events: Sequence[Input]) -> None:
        self._now.events += map(self._aimed, events)

    def _aimed(self, event: Input) -> Input:
        """A trigger's point as the clips have the stage. With none, its prop's nearest side."""
        if event.name != TRIGGER or event.text not in self._repertoire.names:
            return event
        warp, point = self._repertoire.transition(event.text).warp, np.array(event.values[1:])
        if self.around and warp and not point.size:
            things = self.around.scenery
            if (number := things.description.prop_numbers.get(warp.prop)) is not None:
                centre = things.read().props[number, :3]
                towards = in_space(self._now.sequencer.player.place) - centre * [1, 0, 1]
                point = centre + unit(towards) * things.description.props[number].size / 2
        if point.size != 3:
            return event
        return event._replace(values=((*event.values, 0.0)[0], *(point - self._lift).tolist()))

    def next_pose(self, inputs: Inputs, dt: float) -> Pose:
        now = self._now
        if now.limp is not None or now.rising is not None:
            return now.after
        if now.phase == 0:
            pose = now.sequencer.advance(now.events)
            now.before, now.after = now.after, stood(self.actor.character, pose, self._lift, 0.0)
            now.events = []
        now.phase = (now.phase + 1) % STEPS_A_FRAME
        return mix(now.before, now.after, now.phase / STEPS_A_FRAME) if now.phase else now.after

    def feel(self) -> None:
        super().feel()
        now, body, size = self._now, self.body, self.actor.character.size
        if not isinstance(body, SharedBody):
            return
        if now.limp is not None:
            now.limp += STEP
            still = lengths(body.centre_and_velocity()[1]) < _STILL * size
            if now.limp > (_LEAST_LIMP if still else _MOST_LIMP):
                self._get_up(body)
        elif now.rising is not None:
            now.rising += STEP
            if now.rising > _RISING:
                now.rising, now.blow, now.velocities = None, 0.0, None
                body.configure(self.actor.physics)
        else:
            gained = self._impulse(body) / body.masses.sum()
            now.blow = now.blow * 0.5 ** (STEP / _BLOW_HALF_LIFE) + gained
            behind = abs(complex(on_floor(body.centre())) - now.sequencer.player.place)
            if now.blow > _KNOCKDOWN * math.sqrt(size / 1.7) or behind > _HELD_BACK * size:
                now.limp = 0.0
                body.configure(replace(self.actor.physics, mode="ragdoll", parts=()))

    def frame(self, detail: bool) -> ActorFrame:
        route, sequencer = self._route() if detail else None, self._now.sequencer
        return (
            super()
            .frame(detail)
            ._replace(doing=self._doing(), route=route, gait=(sequencer.gait, sequencer.style))
        )

    def _impulse(self, body: SharedBody) -> float:
        """In this step. A prop counts by what it loses, so walking into one is no blow."""
        around = self.around
        assert around
        world, things, after = around.world, around.scenery, around.scenery.read().props[:, 7:10]
        before, self._now.velocities = self._now.velocities, after
        lost = 0.0
        if before is not None:
            slowed = lengths(before[:, ::2]) - (after * unit(before * [1, 0, 1])).sum(axis=1)
            lost = slowed.clip(0) @ (things.masses * np.isin(things.props, world.near(body.id)))
        others = {each.world_body.id for each in around.drivers.values() if each.world_body}
        pushes = [
            np.multiply(contact.force, contact.normal)
            for contact in world.contacts(body.id)
            if contact.other[0] in others - {body.id}
        ]
        pulls = (tug.force(world) for tug in around.tugs.values() if tug.spot.body == body.id)
        return lost + STEP * (float(lengths(sum(pushes, np.zeros(3)))) + sum(pulls))

    def _get_up(self, body: SharedBody) -> None:
        """Its clips go on from where it lies."""
        now, player = self._now, self._now.sequencer.player
        shift = complex(on_floor(body.centre())) - player.place
        player.move_to(player.place + shift)
        now.before = now.after = placed(self.actor.character, now.after, shift, 0.0)
        now.limp, now.rising, now.phase = None, 0.0, 0
        body.configure(replace(self.actor.physics, mode="supported", support=1.0, parts=()))

    def _doing(self) -> str:
        now, player = self._now, self._now.sequencer.player
        if now.limp is not None or now.rising is not None:
            return "getting up" if now.limp is None else "limp"
        return player.now.reel.name + (f", then {player.waiting.name}" if player.waiting else "")

    def _route(self) -> Floats | None:
        sequencer, character = self._now.sequencer, self.actor.character
        height = character.floor + self._lift[1] + 0.006 * character.size
        if velocity := sequencer.velocity:
            arrow = np.array([0.15, 0.6, 0.5 + 0.07j, 0.6, 0.5 - 0.07j]) * character.size
            return in_space(sequencer.player.place + arrow * velocity / abs(velocity), height)
        if sequencer.pilot and sequencer.under_way:
            return in_space(sequencer.pilot.route.points, height)
        return None
