"""Edits that change the body over part of a take: corrections of its pose, and pins."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, Ints, lengths
from spatialkey.base.errors import SpatialkeyError, quoted, unknown
from spatialkey.character.pose import Pose
from spatialkey.document.document import Document
from spatialkey.document.edits.posing import Posing
from spatialkey.document.edits.takes import LayerKey, Takes, with_layers
from spatialkey.motion.layers.correction import CorrectionLayer
from spatialkey.motion.layers.pin import PinLayer, pinnable
from spatialkey.motion.layers.timing import Span
from spatialkey.stage.frame import Frame
from spatialkey.stage.pinning import Anchor, anchors_of, as_it_lies
from spatialkey.stage.take import Take

PIN_FADE = 0.25
_TOUCHING = 0.1  # A share of the size. A hand or foot this near to a prop is pinned to it.


class _Begun(NamedTuple):
    """A correction that is under way.

    Attributes:
        layer: as it was when the character was `shown` so.
        take, pose: what the last change made of them.
    """

    time: float
    shown: Pose
    layer: CorrectionLayer
    key: LayerKey | None
    take: Take | None
    pose: Pose


class Correcting(Posing):
    """Posing at the playhead: each change goes into a correction layer, and not into a draft.

    Args:
        now: gives the playhead, and the pose that the chosen actor shows in its own frame.
    """

    def __init__(
        self, document: Document, takes: Takes, now: Callable[[], tuple[float, Pose]]
    ) -> None:
        super().__init__(document)
        self._takes, self._now = takes, now
        self._begun: _Begun | None = None

    @property
    def pose(self) -> Pose:
        return self._under_way().pose

    @property
    def joints(self) -> Ints:
        return np.arange(len(self._document.character.skeleton))

    @property
    def morphs(self) -> Ints:
        return np.arange(len(self._document.character.morph_names))

    def begin(self, pose: Pose) -> None:
        """It goes on with the last correction that is in force, if that is at its full."""
        time, actor = self._now()[0], self._document.state.actor
        ours = [
            (key, layer)
            for key, layer in self._takes.layers.items()
            if key[0] == actor and isinstance(layer, CorrectionLayer)
            if not layer.muted and layer.share(time)
        ]
        fresh = None, CorrectionLayer.at(self._document.character, time)
        key, layer = ours[-1] if ours and ours[-1][1].share(time) > 0.9999 else fresh
        self._begun = _Begun(time, pose, layer, key, self._document.take, pose)

    def _under_way(self) -> _Begun:
        begun, (time, shown) = self._begun, self._now()
        same = begun and begun.layer.character is self._document.character
        if not (begun and same and begun.time == time and begun.take is self._document.take):
            self.begin(shown)
        assert self._begun
        return self._begun

    def _set(self, label: str, pose: Pose, *, continuing: bool = False) -> None:
        begun, takes = self._under_way(), self._takes
        require_blended(self._document)
        layer = begun.layer.further(begun.shown, pose)
        if begun.key is None:
            takes.add_layer("correct the pose", layer, continuing=continuing)
        else:
            take = with_layers(takes.require(), begun.key, [layer])
            takes.put("correct the pose", take, continuing=continuing)
            takes.selected = begun.key
        key = takes.require_layer()
        base = replace(begun.layer, name=key[1], solo=takes.layer(key).solo)
        self._begun = begun._replace(layer=base, key=key, take=takes.require(), pose=pose)


class Pinning:
    """`frame` is the stage at the playhead."""

    def __init__(self, document: Document, takes: Takes) -> None:
        self._document, self._takes = document, takes

    def add(self, joint: str, span: Span, frame: Frame) -> PinLayer:
        """Where it is now, in full over the span; on a prop, if it is touching one."""
        require_blended(self._document)
        character, anchors = self._document.character, anchors_in(frame, self._document.state.actor)
        if joint not in pinnable(character):
            raise unknown("hand or foot", joint, pinnable(character))
        pose = frame.actors[self._document.state.actor].pose
        place = character.joint_positions(pose)[character.joint_index(joint)]
        gaps = {
            prop.name: lengths(
                np.maximum(np.abs(anchors[prop.name].within(place)) - prop.size / 2, 0)
            )
            for prop in frame.scenery.props
            if prop.kind == "loose"
        }
        near = (name for name in sorted(gaps, key=gaps.__getitem__))
        prop = next((name for name in near if gaps[name] < _TOUCHING * character.size), None)
        point, rotation = as_it_lies(character, pose, joint, anchors[prop])
        layer = PinLayer(
            name=f"pin {joint}",
            start=span[0] - PIN_FADE,
            end=span[1] + PIN_FADE,
            fade=PIN_FADE,
            joint=joint,
            point=point,
            rotation=rotation,
            prop=prop,
        )
        self._takes.add_layer("pin", layer)
        return layer

    def move(self, key: LayerKey, place: Floats, frame: Frame) -> None:
        """To a (3,) place on the stage."""
        pin = self._takes.layer(key)
        if isinstance(pin, PinLayer) and (anchor := anchors_in(frame, key[0]).get(pin.prop)):
            self._takes.change_layer(key, point=anchor.within(place))

    def attach(self, key: LayerKey, prop: str | None, frame: Frame) -> None:
        """To a prop, or to none. At this moment, it stays where it is."""
        pin, anchors = self._takes.layer(key), anchors_in(frame, key[0])
        assert isinstance(pin, PinLayer)
        old, new = anchors.get(pin.prop, anchors[None]), anchors[prop]
        turn = quaternions.multiply(quaternions.inverse(new.rotation), old.rotation)
        rotation, point = (
            quaternions.multiply(turn, pin.rotation),
            new.within(old.on_stage(pin.point)),
        )
        self._takes.change_layer(key, prop=prop, point=point, rotation=rotation)


def anchors_in(frame: Frame, actor: str) -> dict[str | None, Anchor]:
    if (shown := frame.actors.get(actor)) is None:
        raise SpatialkeyError(f"{quoted(actor)} is not in this take")
    return anchors_of(shown.actor, shown.origin, frame.scenery, frame.loose.props)


def require_blended(document: Document) -> None:
    if not document.actor.only_blends:
        raise SpatialkeyError("that is for an actor that is performed with targets alone")
