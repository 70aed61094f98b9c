"""What can be dragged on a layer's bar: the bar itself, its ends, and its beats."""

from collections.abc import Callable
from functools import partial

from spatialkey.document.edits.takes import LayerKey
from spatialkey.motion.layers.cursor import CursorLayer
from spatialkey.motion.layers.kinds import Layer
from spatialkey.studio.session import Session
from spatialkey.studio.timeline.scale import EDGE, GUTTER, TimeScale
from spatialkey.studio.widgets import theme
from spatialkey.studio.widgets.board import Board
from spatialkey.studio.widgets.pointer import Pointer

_GRIP, _SLOP = 5, 3  # Points.
_MOST_SECONDS = 40  # In sight. With more, beats would be too close to drag, and slow to find.


def select_layer(session: Session, key: LayerKey) -> None:
    """In Edit, its actor is chosen too, and its space."""
    session.takes.selected, layer, document = key, session.takes.layer(key), session.document
    if session.mode == "edit" and key[0] in document.project.actor_names:
        session.choose_actor(key[0])
        if isinstance(layer, CursorLayer) and layer.space.name in [
            s.name for s in document.actor.spaces
        ]:
            document.choose_space(layer.space.name)


class BarHandles:
    def __init__(self, board: Board, scale: TimeScale) -> None:
        self._board, self._scale = board, scale

    def paint(self, session: Session, key: LayerKey, layer: Layer, title: str, y: float) -> None:
        board, scale, retiming = self._board, self._scale, session.retiming
        last = board.width - EDGE

        def spot(
            name: str,
            left: float,
            right: float,
            time: float | None,
            begin: Callable[[], Callable[[float], None]],
            tip: str,
        ) -> bool:
            box = max(left, GUTTER - _GRIP), y - 9, min(right, board.width), y + 9
            return board.spot(
                f"{name} of {title}", box, partial(self._press, session, key, time, begin), tip
            )

        left, right = map(scale.x, layer.span)
        spot("bar", left, right, None, partial(retiming.sliding, key), "Drag to slide the layer")
        seen = scale.time(GUTTER), scale.time(last)
        few = isinstance(layer, CursorLayer) and seen[1] - seen[0] <= _MOST_SECONDS
        for number, beat in enumerate(
            layer.beats(*seen) if few and isinstance(layer, CursorLayer) else (), 1
        ):
            x, begin = scale.x(beat.time), partial(retiming.moving_beat, key, beat.time)
            tip = f"It arrives at {beat.target}. Drag to retime it between its neighbours."
            over = spot(f"beat {number}", x - _GRIP, x + _GRIP, beat.time, begin, tip)
            board.icon(x, y, "beat", theme.AMBER if over else theme.TEXT, 13 if over else 10)
        for side, x in enumerate((left, right)):
            if GUTTER - 1 <= x <= last + 1:
                begin, name = partial(retiming.stretching, key, side), ("start", "end")[side]
                inner = x + (3 if not side else -3)
                outer = x - (_GRIP if not side else -_GRIP)
                over = spot(
                    name,
                    min(inner, outer),
                    max(inner, outer),
                    layer.span[side],
                    begin,
                    "Drag to stretch the layer",
                )
                if over or key == session.takes.layer_key:
                    board.fill(
                        (min(x, inner), y - 8, max(x, inner), y + 8),
                        theme.AMBER if over else theme.TEXT,
                        1,
                    )

    def _press(
        self,
        session: Session,
        key: LayerKey,
        time: float | None,
        begin: Callable[[], Callable[[float], None]],
        pointer: Pointer,
    ) -> object:
        """A thing at a `time` is dragged to frames, with the playhead; a bar, by whole frames."""
        if pointer.shift or session.deck.state == "recording":
            return self._board.spots["lanes"].press(pointer)
        select_layer(session, key)
        move, step, fps, moved = begin(), self._scale.step, session.edit_aids.fps, False

        def drag(now: Pointer) -> None:
            nonlocal moved
            if moved := moved or abs((now.pixel - pointer.pixel)[0]) > _SLOP:
                goal = round(((time or 0) + step * (now.pixel - pointer.pixel)[0]) * fps) / fps
                move(goal)
                if time is not None and session.deck.state == "parked":
                    session.deck.seek(goal)

        if time is not None and session.deck.state == "parked":
            session.deck.seek(time)
        return drag
