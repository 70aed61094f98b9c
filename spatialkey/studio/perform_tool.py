"""Performing: drag the cursor, or pull a body part."""

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.character.picking import Grip, grip_position
from spatialkey.control.pull import pull
from spatialkey.render import colours
from spatialkey.render.strokes import Strokes
from spatialkey.studio.tool import Pointer, Tool

_NEARER = 40  # Pixels by which another space must be nearer to take the pointer.


class PerformTool(Tool):
    hint = (
        "Drag to perform.   Ctrl+drag pulls a body part.   Shift+wheel: depth.   Right-drag: orbit."
    )
    _string: tuple[Grip, Floats] | None = None

    def press(self, pointer: Pointer) -> None:
        session = self.session
        if session.stage.playback:
            session.stop()
        if pointer.ctrl:
            self._pull(pointer)
            return
        self._choose_space(pointer.pixel)
        self.drag_cursor(pointer)

    def _choose_space(self, pixel: Floats) -> None:
        """Where spaces lie apart on screen, pressing among one's targets takes up its cursor."""
        document, view = self.session.document, self.session.view
        gaps = {}
        for space in document.layout.spaces:
            pixels = view.project(space.positions if space.targets else np.array([space.home]))
            outside = lengths(pixel - pixel.clip(pixels.min(axis=0), pixels.max(axis=0)))
            gaps[space.name] = outside - _NEARER * (space.name == document.state.space)
        if min(gaps.values()) < _NEARER:
            document.choose_space(min(gaps, key=gaps.__getitem__))

    def _pull(self, pointer: Pointer) -> None:
        session, document = self.session, self.session.document
        if (grip := self.part_at(pointer.pixel)) is None:
            session.say("Hold Ctrl and drag a part of the character to pull it.")
            return
        above = np.flatnonzero(document.character.skeleton.subtree[:, grip.joint])[::-1]
        owners = (
            name
            for j in above
            for name, (joints, _) in document.layout.owned.items()
            if j in joints
        )
        document.choose_space(next(owners, document.state.space))

        def drag(now: Pointer) -> None:
            cursors, space = session.stage.cursors, document.state.space
            session.stage.hand().move(
                pull(document.layout, cursors, space, grip, session.view, now.pixel)
            )
            self._string = grip, now.pixel

        self.on_drag, self._string = drag, (grip, pointer.pixel)

    def release(self) -> None:
        self._string = None
        super().release()

    def draw(self, strokes: Strokes) -> None:
        if self._string:
            session, (grip, pixel) = self.session, self._string
            part = grip_position(session.document.character, session.pose, grip)
            ends = np.array([part, session.view.unproject(pixel, session.view.depth(part))])
            strokes.line(ends, colours.SELECTED, 2, layer=2)
            strokes.ring(part, 6, colours.SELECTED, 2.5, layer=2)
