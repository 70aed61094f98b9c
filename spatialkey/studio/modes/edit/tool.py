"""Editing a take in the picture: reshape a cursor's path, correct the pose, pin, and walk."""

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.document.edits.correcting import anchors_in
from spatialkey.motion.layers.cursor import CursorLayer
from spatialkey.motion.layers.pin import PinLayer
from spatialkey.motion.layers.travel import TravelLayer
from spatialkey.motion.transitions.reel import in_space
from spatialkey.render import colours
from spatialkey.render.strokes import Strokes
from spatialkey.studio.modes.edit.commands import pin_limb
from spatialkey.studio.modes.edit.footprints import draw_footprints, footprint_drag
from spatialkey.studio.modes.edit.walking import (
    CLICK_A_GOAL,
    DRAW_A_PATH,
    route_of,
    walk_sketch,
    walk_to,
)
from spatialkey.studio.modes.pose.tool import PoseTool
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.captions import Caption
from spatialkey.studio.viewport.floor_sketch import FloorSketch
from spatialkey.studio.viewport.overlays import AFTER, BEFORE
from spatialkey.studio.viewport.tool import SLOP, Tool, on_the_floor
from spatialkey.studio.widgets.pointer import Pointer

_PATH_SECONDS, _PATH_RATE = 1.0, 120  # To either side of the playhead.
_PATH_REACH, _PIN_REACH = 9, 13  # Pixels.
_TIMELINE = "Drag a layer's bar to slide it, its ends to stretch it, or a beat to retime it."


class TimelineTool(Tool):
    """For an actor whose layers are keys or steering, which only the timeline edits."""

    @property
    def hint(self) -> str:
        return _TIMELINE

    def press(self, pointer: Pointer) -> None:
        self.session.say(_TIMELINE)


class EditTool(PoseTool):
    shows_bones = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._sketch = FloorSketch(session)

    @property
    def hint(self) -> str:
        if self.session.edit_aids.view_before_path:
            return CLICK_A_GOAL if self.session.edit_aids.wants_goal else DRAW_A_PATH
        return "Drag the path to reshape it, or the body to correct it.   Double-click pins."

    def press(self, pointer: Pointer) -> None:
        session = self.session
        session.deck.stop()
        if session.edit_aids.view_before_path and session.edit_aids.wants_goal:
            floor = session.origin[1] + session.document.character.floor
            if (point := on_the_floor(session.camera.view, pointer.pixel, floor)) is not None:
                walk_to(session, point)
        elif session.edit_aids.view_before_path:
            self.on_drag, self.every_move = self._sketch.begin(pointer), True
        elif not pointer.ctrl and (drag := footprint_drag(session, pointer)):
            self.on_drag, session.pose_aids.dragging = drag, True
            self._past_the_slop(pointer)
        elif pointer.ctrl or not (self._press_pin(pointer) or self._press_path(pointer)):
            session.shaping.begin(session.pose)
            self.shape(pointer, (self._press_look, self._press_ring, self._press_face))
            self._past_the_slop(pointer)

    def double_click(self, pointer: Pointer) -> None:
        if grip := self.part_at(pointer.pixel):
            pin_limb(self.session, grip.joint)
            self.session.joint = None

    def release(self) -> None:
        super().release()
        if len(points := self._sketch.finish()):
            walk_sketch(self.session, points)

    def push(self, notches: float, pointer: Pointer) -> None:
        if self.on_drag:
            super().push(notches, pointer)

    def miss(self, pointer: Pointer) -> None:
        self.session.joint = None

    def _past_the_slop(self, pointer: Pointer) -> None:
        """A click only selects, and makes no layer."""
        if drag := self.on_drag:

            def wait(now: Pointer) -> None:
                if lengths(now.pixel - pointer.pixel) > SLOP:
                    self.on_drag = drag
                    drag(now)

            self.on_drag = wait

    def _path(self) -> tuple[Floats, Floats] | None:
        """The times and the places of the selected layer's cursor, about the playhead."""
        session, layer = self.session, self.session.takes.selected_layer
        if (
            not isinstance(layer, CursorLayer)
            or session.takes.require_layer()[0] != session.document.state.actor
        ):
            return None
        now, reach = session.deck.status.playhead, round(_PATH_SECONDS * _PATH_RATE)
        times = now + np.arange(-reach, reach + 1) / _PATH_RATE
        times = times[(layer.span[0] <= times) & (times <= layer.span[1])]
        return (times, layer.along(times)) if len(times) > 1 else None

    def _press_path(self, pointer: Pointer) -> bool:
        """Where it passes twice, the time nearer the playhead is taken. The body lies over it."""
        session, view = self.session, self.session.view
        if (path := self._path()) is None:
            return False
        times, places = path
        gaps = lengths(view.project(places) - pointer.pixel)
        if gaps.min() > _PATH_REACH:
            return False
        since = np.abs(times - session.deck.status.playhead)
        if gaps[since.argmin()] > _PATH_REACH and self.part_at(pointer.pixel):
            return False
        held = (gaps + _PATH_REACH * since).argmin()
        move = session.retiming.reshaping(session.takes.require_layer(), float(times[held]))
        session.deck.seek(float(times[held]))
        self.depth = float(view.depth(places[held]))
        origin = view.unproject(pointer.pixel, self.depth)
        self.on_drag = lambda now: move(view.unproject(now.pixel, self.depth) - origin)
        self._past_the_slop(pointer)
        return True

    def _pin_place(self) -> Floats | None:
        """The selected pin's, on the stage, while it holds."""
        session, pin = self.session, self.session.takes.selected_layer
        if (
            not isinstance(pin, PinLayer)
            or (actor := session.takes.require_layer()[0]) not in session.frame.actors
        ):
            return None
        anchor = anchors_in(session.frame, actor).get(pin.prop)
        holds = anchor and pin.share(session.deck.status.playhead)
        return anchor.on_stage(pin.point) if anchor and holds else None

    def _press_pin(self, pointer: Pointer) -> bool:
        session, view, place = self.session, self.session.picture_view, self._pin_place()
        if place is None or lengths(view.project(place) - pointer.pixel) > _PIN_REACH:
            return False
        key, slip = session.takes.require_layer(), view.project(place) - pointer.pixel
        self.depth = float(view.depth(place))
        self.on_drag = lambda now: session.pinning.move(
            key, view.unproject(now.pixel + slip, self.depth), session.frame
        )
        self._past_the_slop(pointer)
        return True

    def annotate(self, strokes: Strokes) -> list[Caption]:
        session, layer = self.session, self.session.takes.selected_layer
        if (path := self._path()) and not session.edit_aids.view_before_path:
            self._draw_path(strokes, *path)
        captions = super().annotate(strokes)
        strokes.view = view = session.picture_view
        printless = not draw_footprints(strokes, session)
        if (
            isinstance(layer, TravelLayer)
            and printless
            and (route := route_of(session, layer)) is not None
        ):
            strokes.line(route, colours.TRAIL, 3)
        if (place := self._pin_place()) is not None:
            strokes.ring(place, 10, colours.BACKDROP, 6, layer=4)
            strokes.ring(place, 10, colours.SELECTED, 3, layer=5)
            captions.append(Caption("pin", view.project(place) + [0, 14], colours.SELECTED, 30))
        if session.edit_aids.view_before_path:
            captions += _draw_distances(strokes, session)
        self._sketch.draw(strokes)
        return captions

    def _draw_path(self, strokes: Strokes, times: Floats, places: Floats) -> None:
        """Tinted as the ghosts are, with a dot at each frame, so that its spacing can be read."""
        session = self.session
        strokes.view, since = session.view, times[1:] - session.deck.status.playhead
        tints = np.where(since[:, None] > 0, AFTER, BEFORE)
        tints = tints * (1 - 0.75 * np.abs(since[:, None]) / _PATH_SECONDS)
        strokes.segments(np.stack([places[:-1], places[1:]], axis=1), tints, 2, 1)
        framed = np.diff(np.floor(times * session.edit_aids.fps + 1e-6)) > 0
        strokes.segments(places[1:][framed, None].repeat(2, axis=1), tints[framed], 6, 1)


def _draw_distances(strokes: Strokes, session: Session) -> list[Caption]:
    """Rings on the floor, a round number of metres apart."""
    character, captions = session.document.character, []
    apart, round_it = float(f"{0.6 * character.size:.1g}"), np.exp(2j * np.pi * np.arange(65) / 64)
    for radius in apart * np.arange(1, 5):
        ring = session.origin + in_space(radius * round_it, character.floor)
        strokes.line(ring, 2 * colours.FLOOR, 1.2)
        captions.append(
            Caption(f"{radius:g} m", strokes.view.project(ring[16]), 4 * colours.FLOOR, 5)
        )
    return captions
