"""Props that an actor's hands hold."""

from dataclasses import dataclass, field

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.base.step import STEP
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.physics.body import WorldBody
from spatialkey.physics.scenery.bodies import SceneryBodies
from spatialkey.stage.inputs import Inputs
from spatialkey.stage.pinning import Anchor, as_it_lies

_STAGE = Anchor(np.zeros(3), quaternions.IDENTITY)


@dataclass
class Carrying:
    """A held prop goes exactly where its hand does. It pushes other things, and weighs nothing.

    Attributes:
        holding: the name of the hand, by the number of each prop.
        grips: the prop's frame in the hand's, and its last state, once it has been taken hold of.
        passed: the props that this world knows not to collide with the actor.
    """

    holding: dict[int, str] = field(default_factory=dict)
    grips: dict[int, tuple[Anchor, Floats]] = field(default_factory=dict)
    passed: set[int] = field(default_factory=set)

    def prepare(self, inputs: Inputs, things: SceneryBodies, body: WorldBody | None) -> None:
        """A prop that is ever carried never meets its carrier, who would knock it over."""
        scenery, self.holding = things.description, {}
        for layer in inputs.edits.carries:
            number = scenery.prop_numbers.get(layer.prop)
            if number is None or scenery.props[number].kind != "loose":
                continue
            if body and number not in self.passed:
                self.passed.add(number)
                links = range(body.first_link, body.first_link + len(body.masses))
                things.pass_through(number, body.id, links)
            if layer.start <= (inputs.time or 0.0) <= layer.end:
                self.holding[number] = layer.joint
        self.grips = {number: grip for number, grip in self.grips.items() if number in self.holding}

    def carry(self, character: Character, pose: Pose, things: SceneryBodies) -> None:
        for number, joint in self.holding.items():
            if joint not in character.skeleton.index:
                continue
            hand = Anchor(*as_it_lies(character, pose, joint, _STAGE))
            if number not in self.grips:
                lying = things.read().props[number]
                turn = quaternions.multiply(quaternions.inverse(hand.rotation), lying[3:7])
                self.grips[number] = Anchor(hand.within(lying[:3]), turn), lying
            grip, last = self.grips[number]
            place, turn = (
                hand.on_stage(grip.place),
                quaternions.multiply(hand.rotation, grip.rotation),
            )
            spin = quaternions.to_rotvec(quaternions.multiply(turn, quaternions.inverse(last[3:7])))
            state = np.concatenate([place, turn, (place - last[:3]) / STEP, spin / STEP])
            things.put(number, state)
            self.grips[number] = grip, state
