"""What the pointer tools have in common."""

from collections.abc import Callable

import numpy as np

from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.character.picking import Grip, pick_part
from spatialkey.control.editing import spacing
from spatialkey.control.layout import Layout
from spatialkey.control.space import Space
from spatialkey.control.view import View
from spatialkey.motion.layers.cursor import CursorLayer
from spatialkey.render.strokes import Strokes
from spatialkey.studio.close_up import spaces_of_the_face
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.captions import Caption
from spatialkey.studio.widgets.pointer import Pointer

_LEAST_REACH = 12  # Pixels within which even a small cube is hit.
_DEPTH_STEP = 0.03  # Of the character's size, for each notch of the wheel.
_ZOOM_A_NOTCH = 1.12
_HORIZON = 6  # No point of the floor is taken from more than this many camera distances away.
SLOP = 3  # Pixels that a click may slip without being a drag.


def cube_size(layout: Layout, space: Space, view: View) -> float:
    """Half the side of a space's cubes, metres: small beside their gaps, and beside the picture."""
    pixel = float(view.metres_per_pixel(view.distance))
    return float(
        np.clip(
            0.12 * spacing(layout, space), 0.006 * view.height * pixel, 0.015 * view.height * pixel
        )
    )


def shown_spaces(session: Session) -> list[Space]:
    """The chosen actor's, but for those that are hidden. A close-up leaves out the body's.

    In Edit, it is the selected layer's alone.
    """
    if (layout := session.layout) is None:
        return []
    hidden = set(session.document.actor.hidden_names("space"))
    if session.mode == "edit":
        layer = session.takes.selected_layer
        own = layer.space.name if isinstance(layer, CursorLayer) else None
        drawing = session.edit_aids.view_before_path
        return [space for space in layout.spaces if space.name == own and not drawing]
    if session.close_up.on:
        hidden |= {*layout.space_names} - {
            *spaces_of_the_face(layout),
            session.document.state.space,
        }
    return [space for space in layout.spaces if space.name not in hidden]


def on_the_floor(view: View, pixel: Floats, height: float) -> Floats | None:
    """The point of a level plane under a pixel, unless that is near the horizon or past it."""
    ray, above = view.unproject(pixel, 1.0) - view.eye, view.eye[1] - height
    return (
        view.eye - ray * above / ray[1] if 0 < above < -ray[1] * _HORIZON * view.distance else None
    )


def swept_angle(centre: Floats, start: Floats, end: Floats) -> float:
    """Radians, anticlockwise on screen, from one pixel to another about a third."""
    (ax, ay), (bx, by) = start - centre, end - centre
    return float(np.arctan2(ay * bx - ax * by, ax * bx + ay * by))


class Tool:
    """The left button in one mode. `press` decides what the drag that follows will do.

    Attributes:
        depth: how far from the eye the dragged thing is. The wheel changes it during a drag.
        every_move: whether the drag needs each pointer event, and not only the latest.
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self.on_drag: Callable[[Pointer], None] | None = None
        self.depth = 1.0
        self.every_move = False

    @property
    def hint(self) -> str:
        raise NotImplementedError

    def press(self, pointer: Pointer) -> None:
        raise NotImplementedError

    def double_click(self, pointer: Pointer) -> None:
        self.press(pointer)

    def release(self) -> None:
        self.on_drag, self.every_move = None, False
        self.session.document.history.end_gesture()

    def push(self, notches: float, pointer: Pointer) -> None:
        """Move what is dragged, or else the cursor, away from the eye along its line of sight."""
        session = self.session
        view, step = session.view, self.depth_step(notches)
        nearest = view.distance / 5
        if self.on_drag:
            self.depth = max(self.depth + step, nearest)
            self.on_drag(pointer)
        elif session.document.actor.layout:
            cursor = session.deck.cursor
            depth = max(float(view.depth(cursor)) + step, nearest)
            self.move_cursor(view.unproject(view.project(cursor), depth))

    def depth_step(self, notches: float) -> float:
        return notches * _DEPTH_STEP * (self.session.document.character.size or 1)

    def drag_cursor(self, pointer: Pointer) -> None:
        """Bring the cursor under the pointer, at its own depth, and let the drag move it."""
        view, cursor = self.session.view, self.session.deck.cursor
        self.depth, self.every_move = max(float(view.depth(cursor)), view.distance / 5), True
        self.move_cursor(self.under(pointer), glide=True)
        self.on_drag = lambda now: self.move_cursor(self.under(now))

    def move_cursor(self, place: Floats, *, glide: bool = False) -> None:
        """Outside Perform, it neither records nor plays over a take."""
        if self.session.mode != "perform":
            self.session.deck.go_live()
        self.session.deck.move_cursor(place, glide=glide)

    def wheel(self, notches: float, pointer: Pointer) -> None:
        if pointer.shift:
            self.push(notches, pointer)
        elif not self.on_drag:
            self.session.camera.cut(self.session.camera.view.zoomed(_ZOOM_A_NOTCH**notches))

    @property
    def least_rank(self) -> float:
        """Captions of this rank or lower are left out."""
        return -1.0

    def annotate(self, strokes: Strokes) -> list[Caption]:
        """Draw over the picture, and return the captions to add to it."""
        self.draw(strokes)
        return []

    def draw(self, strokes: Strokes) -> None:
        """Add the tool's own marks to the picture."""

    def under(self, pointer: Pointer) -> Floats:
        """The point under the pointer at the drag's depth."""
        return self.session.view.unproject(pointer.pixel, self.depth)

    def target_at(self, pixel: Floats) -> tuple[str, str] | None:
        """The space and name of the cube under a pixel. The chosen space wins a tie."""
        view, layout = self.session.view, self.session.layout
        if layout is None:
            return None
        for space in sorted(
            shown_spaces(self.session), key=lambda s: s.name != self.session.document.state.space
        ):
            if space.targets:
                metres = view.metres_per_pixel(np.maximum(view.depth(space.positions), 1e-9))
                reach = np.maximum(1.4 * cube_size(layout, space, view) / metres, _LEAST_REACH)
                misses = lengths(view.project(space.positions) - pixel) / reach
                if misses.min() < 1:
                    return space.name, space.names[int(misses.argmin())]
        return None

    def part_at(self, pixel: Floats) -> Grip | None:
        session, view = self.session, self.session.body_view
        ray, hidden = (
            unit(view.unproject(pixel, 1.0) - view.eye),
            session.document.actor.hidden_names("part"),
        )
        return pick_part(session.document.character, session.pose, view.eye, ray, hidden)

    def drag_targets(self, pointer: Pointer, held: str) -> None:
        """Let the drag move the selected targets, with the held one under the pointer."""
        targets = self.session.targets
        start = targets.places()
        depth = self.depth = float(self.session.view.depth(start[held]))
        origin, moved = self.under(pointer), False

        def drag(now: Pointer) -> None:
            nonlocal moved
            moved |= bool(lengths(now.pixel - pointer.pixel) > SLOP) or self.depth != depth
            if moved:
                targets.move(start, self.under(now) - origin)

        self.on_drag = drag
