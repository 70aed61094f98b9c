"""Layers by which a hand goes to a prop, carries it, and puts it down."""

from dataclasses import replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.character.anatomy import anatomy_of
from spatialkey.motion.layers.carry import CarryLayer
from spatialkey.motion.layers.correction import CorrectionLayer
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.layers.pin import PinLayer, pinnable
from spatialkey.motion.layers.timing import Span
from spatialkey.physics.scenery.description import Prop
from spatialkey.stage.frame import Frame
from spatialkey.stage.grasping import closed_on, grasps_of
from spatialkey.stage.pinning import Anchor, anchors_of, pinned
from spatialkey.stage.playback import frames_at
from spatialkey.stage.take import Take

_REACHING, _PAUSE = 0.45, 0.08  # Seconds in which the hand goes there, and for which it waits.
_CLOSING = 0.15  # Seconds in which the fingers close, and open.
_SLACK = 0.01  # A share of the size.


def carry_layers(take: Take, actor: str, joint: str, span: Span) -> list[Layer]:
    """For the loose prop that is nearest to the hand at the span's start.

    It is put down on the nearest top that the hand can then reach, or else is dropped.
    """
    performance = take.performance(actor)
    assert performance
    character = performance.actor.character
    loose = {n: prop for n, prop in enumerate(take.scenery.props) if prop.kind == "loose"}
    if not loose:
        raise SpatialkeyError("there is no loose prop to carry; add a box or a ball")
    if span[1] - span[0] < 2 * _PAUSE:
        raise SpatialkeyError("mark the range in which it is carried")
    # So that nothing is knocked away before it is taken hold of.
    spared = [
        CarryLayer(name="", start=-2, end=-1, joint=joint, prop=p.name) for p in loose.values()
    ]
    for layer in spared:
        performance = performance.with_layer(replace(layer, name="spared"))
    first, last = frames_at(take.with_performance(performance), span)
    limbs, row = pinnable(character)[joint]
    arm = limbs.joints[row].tolist()
    arms = [character.joint_positions(f.actors[actor].pose)[arm] for f in (first, last)]
    reach = lengths(np.diff(arms[0], axis=0)).sum() + _SLACK * character.size
    shown = first.actors[actor]
    anchors = anchors_of(shown.actor, shown.origin, first.scenery, first.loose.props)
    prop = min(
        loose.values(), key=lambda each: float(lengths(anchors[each.name].place - arms[0][2]))
    )
    lying, own = anchors[prop.name], anchors[None]

    grasps = grasps_of(character, shown.pose, arm, prop, lying)
    shorts = (lengths(grasps.wrists - arms[0][0]) - reach).clip(0)
    wrist, turn = (each[shorts.argmin()] for each in grasps)
    rotation = quaternions.multiply(quaternions.inverse(own.rotation), turn)
    if short := shorts.min():
        raise SpatialkeyError(
            f"{quoted(prop.name)} is {short:.2f} m out of reach at {span[0]:.2f} s;"
            " move it, or bend the body towards it"
        )

    def pin(name: str, time: float, place: Floats, turn: Floats) -> PinLayer:
        fade = min(_REACHING, (span[1] - span[0]) / 2 - _PAUSE + 0.01)
        start, end = time - _PAUSE - fade, time + _PAUSE + fade
        return PinLayer(
            name=name,
            start=start,
            end=end,
            fade=fade,
            joint=joint,
            point=own.within(place),
            rotation=turn,
        )

    picking = pin(f"pick up {prop.name}", span[0], wrist, rotation)
    layers: list[Layer] = [
        picking,
        CarryLayer(
            name=f"carry {prop.name}", start=span[0], end=span[1], joint=joint, prop=prop.name
        ),
    ]
    touching = pinned(character, shown.pose, ((picking, 1.0),), anchors)
    if (holding := closed_on(character, touching, arm, prop, lying)) is not touching:
        grip = CorrectionLayer.at(character, span[0]).further(touching, holding)
        start, end = span[0] - _CLOSING, span[1] + _CLOSING
        layers.append(replace(grip, name=f"grip {prop.name}", start=start, end=end, fade=_CLOSING))
    # It stays as level as it was, and turns only as the body has.
    worlds = (character.skeleton.world(each.actors[actor].pose) for each in (first, last))
    yaw = quaternions.from_rotvec(
        [0, np.diff([anatomy_of(character).heading(w) for w in worlds])[0], 0]
    )
    held = quaternions.rotate(yaw, lying.place - wrist)
    wrists = _resting_places(last, prop, arms[1][2] + held, reach / 2, lying) - held
    if len(wrists := wrists[lengths(wrists - arms[1][0]) <= reach]):
        place = wrists[lengths(wrists - arms[1][2]).argmin()]
        layers.append(
            pin(f"put down {prop.name}", span[1], place, quaternions.multiply(yaw, rotation))
        )
    return layers


def _resting_places(frame: Frame, prop: Prop, near: Floats, spread: float, lying: Anchor) -> Floats:
    """(n, 3) for its centre: on the floor, and on each other box, about a place."""
    height = (
        prop.size[1] / 2
        if prop.is_ball
        else np.abs(quaternions.to_matrix(lying.rotation)[1]) @ prop.size / 2
    )
    tries = near + spread * np.mgrid[-3:4, :1, -3:4].reshape(3, -1).T / 3
    places = list(tries * [1, 0, 1])
    for number, other in enumerate(frame.scenery.props):
        if other is not prop and not other.is_ball:
            corners = frame.prop_corners(number)
            low, high = corners.min(axis=0), corners.max(axis=0)
            inset = np.minimum(prop.size / 2, (high - low) / 2)
            places += list(np.where([0, 1, 0], high, tries.clip(low + inset, high - inset)))
    return np.array(places) + np.array([0, height, 0])
