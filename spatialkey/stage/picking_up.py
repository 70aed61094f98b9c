"""Layers by which a hand goes to a prop, carries it, and puts it down."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.base.step import STEP
from spatialkey.character.anatomy import anatomy_of
from spatialkey.motion.layers.carry import CarryLayer
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.layers.pin import PinLayer, pinnable
from spatialkey.motion.layers.timing import Span
from spatialkey.physics.scenery.description import Prop
from spatialkey.stage.frame import Frame
from spatialkey.stage.pinning import Anchor, anchors_of, as_it_lies
from spatialkey.stage.playback import Playback
from spatialkey.stage.take import Take

_REACHING, _PAUSE = 0.45, 0.08  # Seconds in which the hand goes there, and for which it waits.
_PALM, _SLACK = 0.012, 0.01  # Shares of the size.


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
    first, last = _frames(take.with_performance(performance), span)
    limbs, row = pinnable(character)[joint]
    arms = [
        character.joint_positions(f.actors[actor].pose)[limbs.joints[row]] for f in (first, last)
    ]
    reach = lengths(np.diff(arms[0], axis=0)).sum() + _SLACK * character.size
    shown = first.actors[actor]
    anchors = anchors_of(shown.actor, shown.origin, first.scenery, first.loose.props)
    prop = min(
        loose.values(), key=lambda each: float(lengths(anchors[each.name].place - arms[0][2]))
    )
    lying, own = anchors[prop.name], anchors[None]

    _, rotation = as_it_lies(character, shown.pose, joint, own)
    hand = character.skeleton.world(shown.pose)[character.joint_index(joint), :3, :3]
    palm = hand @ anatomy_of(character).middles[character.joint_index(joint)]
    palm = unit(palm) * np.clip(lengths(palm), 0.035 * character.size, 0.06 * character.size)
    wrist = _beside(prop, lying, arms[0][2] + palm, _PALM * character.size) - palm
    if (short := lengths(wrist - arms[0][0]) - reach) > 0:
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

    layers: list[Layer] = [
        pin(f"pick up {prop.name}", span[0], wrist, rotation),
        CarryLayer(
            name=f"carry {prop.name}", start=span[0], end=span[1], joint=joint, prop=prop.name
        ),
    ]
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


def _frames(take: Take, span: Span) -> list[Frame]:
    frames = []
    with closing(Playback(take)) as playback:
        for time in span:
            while playback.step < round(time / STEP):
                playback.advance()
            frames.append(playback.stage.frame())
    return frames


def _beside(prop: Prop, lying: Anchor, place: Floats, gap: float) -> Floats:
    """The point nearest to a place that is a gap outside the prop, and not under it."""
    local, half = lying.within(place), prop.size / 2
    if prop.is_ball:
        way = place - lying.place
        return lying.place + unit(np.array([way[0], max(way[1], 0), way[2]]) + 1e-9) * (
            half[0] + gap
        )
    upright = np.abs(lying.within(lying.place + np.array([0, 1.0, 0]))) > 0.7
    sides = np.abs(local) / half * ~(upright & (place[1] < lying.place[1]))
    face, point = sides.argmax(), local.clip(-half / 3, half / 3)
    point[face] = np.copysign(half[face] + gap, local[face])
    return lying.on_stage(point)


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
