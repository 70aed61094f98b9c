"""From cursors to a pose: the blend and its layers, the fade, the lag, travel and corrections."""

from collections.abc import Sequence

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.step import STEP
from spatialkey.base.vectors import Vec
from spatialkey.character.additive import Addition, added
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import legs_that_reach, shift_feet
from spatialkey.character.kinematics import Armature, carried
from spatialkey.character.pose import Pose, mix
from spatialkey.control.layout import Cursors
from spatialkey.motion.anticipation import exaggerated, planted_as
from spatialkey.motion.fade import Fade
from spatialkey.motion.lag import Lag, joint_lags
from spatialkey.motion.layers.cursor import Pass
from spatialkey.motion.layers.direct import driven
from spatialkey.motion.life import life_of
from spatialkey.motion.locomotion import Locomotion
from spatialkey.motion.travel.footfalls import footing_shifts
from spatialkey.stage.actor import Actor
from spatialkey.stage.inputs import Inputs


class Blending:
    """The same steps always give the same poses.

    Attributes:
        pose: the last step's, on the stage.
        unlagged: the same before its lag and its travel.
        stride: where locomotion has got to, if the layout has it and no travel is given.
    """

    def __init__(self, actor: Actor, origin: Floats, first: Inputs) -> None:
        self._origin, self._heading = origin, np.radians(actor.heading)
        self.layout = self._blended_layout = actor.require_layout()
        self.stride, self._inputs = first.stride, first
        self._locomotion: Locomotion | None = None
        self._life, self._time = life_of(actor.character, actor.physics), first.time or 0.0
        blended = self._blend(first.cursors, first.passes)
        self.unlagged, self._fade, self._lag = blended, Fade(blended), Lag(blended)
        self.pose = self._carried(blended, 0.0)
        self.configure(actor)

    @property
    def cursors(self) -> dict[str, Floats]:
        seen = self._inputs.seen_cursors()
        return {space.name: seen.get(space.name, space.home) for space in self.layout.spaces}

    @property
    def weights(self) -> dict[str, Floats]:
        fresh = self.layout is self._blended_layout
        return self._weights if fresh else self.layout.weights(self.cursors)

    @property
    def travels(self) -> bool:
        inputs = self._inputs
        return self.layout.locomotion or inputs.travel is not None or bool(inputs.edits.walking)

    @property
    def intended(self) -> Pose:
        """`unlagged`, as what is driven directly, walks and corrections have changed it."""
        return self._corrected(self._walked(self._driven(self.unlagged)))

    def configure(self, actor: Actor) -> None:
        self.layout = actor.require_layout()
        self._life = life_of(actor.character, actor.physics)
        self._lag.set_seconds(joint_lags(actor.character, actor.physics))

    def step(self, inputs: Inputs, dt: float = STEP) -> Pose:
        """`dt` must be `STEP` while lagging or walking."""
        before, self._inputs = self._influences, inputs
        self._time = self._time + dt if inputs.time is None else inputs.time
        blended, after = self._blend(inputs.cursors, inputs.passes), self._influences
        rings, change = self.layout.rings, 0.0 if self.layout is self._blended_layout else None
        for each in inputs.passes:
            rings = np.append(rings, each.layout.rings) if each.layout.rings.size else rings
        if rings.size and change is not None:
            change = float(
                sum(np.abs(after.get(k, 0) - before.get(k, 0)).sum() for k in before | after)
            )
        self._blended_layout = self.layout
        self.unlagged = self._fade.step(blended, change, rings, dt)
        lagged = self._lag.step(self.unlagged)
        self.pose = self._carried(lagged, dt)
        return self.pose

    def forgets(self, inputs: Inputs) -> bool:
        """Whether a step with these inputs gives the same pose, whatever steps came before."""
        layout = self.layout
        walks = layout.locomotion and inputs.travel is None and not inputs.edits.walking
        rings = layout.rings.size or any(each.layout.rings.size for each in inputs.passes)
        settled = layout is self._blended_layout and self._fade.is_over and not self.stride
        return bool(settled and inputs.time is not None and not (walks or rings or self._lag.lags))

    def glance(self, inputs: Inputs) -> Pose:
        """The pose for inputs that it `forgets`. It leaves no trace in later steps."""
        self._inputs, self._time = inputs, inputs.time or 0.0
        self.unlagged = self._blend(inputs.cursors, inputs.passes)
        self.pose = self._carried(self.unlagged, 0.0)
        return self.pose

    def _blend(self, cursors: Cursors, passes: Sequence[Pass]) -> Pose:
        self._weights, amounts = self.layout.influences(cursors)
        self._influences: dict[object, Floats] = dict(self._weights.items())
        pose = self.layout.blend(self._weights)
        if amounts:
            pose = self.layout.varied(pose, amounts)
            self._influences.update({(name, len(each)): each for name, each in amounts.items()})
        additions = self.layout.additions(self._weights, amounts)
        for layout, cursor, share, around, anticipation in passes:
            space = layout.spaces[0]
            by_space, amounts = layout.influences({space.name: cursor})
            weights = by_space[space.name]
            if space.additive:
                (own,) = layout.additions(by_space, amounts)
                if around is not None:
                    pushed = exaggerated(layout.character, space, own.pose, around, anticipation)
                    own = own._replace(pose=pushed)
                additions = _replaced(additions, own, share)
            else:
                blend = space.blend(weights)
                over = layout.corrected(layout.overlaid(pose, space.name, blend), by_space)
                if around is not None:
                    blend = exaggerated(layout.character, space, blend, around, anticipation)
                    pushed = layout.corrected(layout.overlaid(pose, space.name, blend), by_space)
                    over = planted_as(layout.character, pushed, over)
                over = layout.varied(over, amounts)
                pose = (
                    over
                    if share == 1
                    else layout.overlaid(pose, space.name, mix(pose, over, share))
                )
            self._influences[layout] = share * np.concatenate([weights, *amounts.values()])
            if space.name in self._weights and self.layout.space(space.name).names == space.names:
                self._weights[space.name] = (
                    self._weights[space.name] * (1 - share) + share * weights
                )
        if self._life:
            additions += self._life.at(self._time)
        return added(pose, self.layout.character.rest, additions)

    def _carried(self, pose: Pose, dt: float) -> Pose:
        character, travel, edits = self.layout.character, self._inputs.travel, self._inputs.edits
        pose = self._driven(pose)
        if travel is None and self.layout.locomotion and not edits.walking:
            walker = self._locomotion = self._locomotion or Locomotion(character)
            stride = self.stride or walker.start(pose)
            self.stride = walker.step(stride, pose, dt) if dt else stride
            pose = walker.placed(self.stride, pose)
        else:
            self.stride, pose = None, self._walked(pose)
        if travel is not None:
            pose = stood(character, pose, travel[:3], np.radians(travel[3]))
        if edits.footing is not None:
            armature = Armature.of(character.skeleton, pose)
            shift_feet(armature, legs_that_reach(character), footing_shifts(edits.footing))
            pose = armature.pose(pose.morphs)
        pose = self._corrected(pose)
        for flying in edits.flying:
            pose = flying.applied(character, pose)
        for detour in edits.detours:
            pose = detour.applied(character, pose, self._time)
        return stood(character, pose, self._origin, self._heading)

    def _driven(self, pose: Pose) -> Pose:
        direct = self._inputs.edits.direct
        return driven(self.layout.character.rest, pose, direct) if direct else pose

    def _walked(self, pose: Pose) -> Pose:
        if (walking := self._inputs.edits.walking) is None:
            return pose
        layer, time, place, heading = walking
        pose = layer.walk.under(pose, time, layer.swing)
        return carried(
            self.layout.character.skeleton, pose, heading, Vec(place.imag, 0.0, place.real)
        )

    def _corrected(self, pose: Pose) -> Pose:
        for layer, share in self._inputs.edits.corrections:
            pose = layer.applied(pose, share)
        return pose


def _replaced(additions: list[Addition], layer: Addition, share: float) -> list[Addition]:
    """A layer of an additive space takes the place of what that space alone had added."""
    own = layer.source
    faded = (a._replace(share=a.share * (1 - share)) if a.source == own else a for a in additions)
    return [*(a for a in faded if a.share), layer._replace(share=share)]


def stood(character: Character, pose: Pose, place: Floats, heading: float) -> Pose:
    """The pose turned by `heading` radians about Y, and then carried to a (3,) place."""
    x, y, z = map(float, place.tolist())
    if not (heading or x or y or z):
        return pose
    return carried(character.skeleton, pose, float(heading), Vec(x, y, z))
