"""Posing: drag body parts and the face, rotate joints, aim a look, and pin hands and feet."""

from collections.abc import Callable, Sequence

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.face.looking import eye_place
from spatialkey.character.humanoid.hand import hands_of
from spatialkey.character.ik.fingers import finger_at
from spatialkey.character.picking import Grip, grip_position
from spatialkey.render import colours
from spatialkey.render.strokes import Strokes
from spatialkey.studio.modes.pose.bones import AXES, Gizmo, draw_bones, visible_joints
from spatialkey.studio.modes.pose.face import FaceSketch
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.captions import Caption
from spatialkey.studio.viewport.tool import Tool, swept_angle
from spatialkey.studio.widgets.pointer import Pointer

_DIAL = 46  # Pixels: the radius of the ring round a joint that is being rotated.
_JOINT_REACH, _LOOK_REACH = 5, 12
_TWIST_A_PIXEL = 0.012


class PoseTool(Tool):
    shows_bones = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._face, self._rotating = FaceSketch(session), False
        self._ring: tuple[int, float] | None = None

    @property
    def hint(self) -> str:
        if self._shapes_the_face:
            return (
                "Drag the face.   Shift+drag traces a line, and then redraws it.   A adds a target."
            )
        return "Drag a body part, or a ring of its joint.   Double-click pins.   A adds a target."

    @property
    def _shapes_the_face(self) -> bool:
        session = self.session
        facial = session.mode == "pose" and session.document.space.additive
        return session.shaping.morphs.size > 0 and (session.close_up.on or facial)

    def press(self, pointer: Pointer) -> None:
        session = self.session
        if session.deck.state != "live":  # Posing goes on from the take's frame.
            session.shaping.begin(session.document.layout.pose(session.cursors))
            session.deck.go_live()
        self.shape(
            pointer, (self._press_look, self._press_target, self._press_ring, self._press_face)
        )

    def shape(self, pointer: Pointer, handles: Sequence[Callable[[Pointer], bool]]) -> None:
        """The first of the handles that takes the press has it, and otherwise the body does."""
        session = self.session
        session.pose_aids.dragging = True
        if pointer.shift and not pointer.ctrl and session.shaping.morphs.size:
            self.on_drag, self.every_move = self._face.stroking(pointer), True
        elif not pointer.ctrl and any(press(pointer) for press in handles):
            return
        elif (grip := self._grip_at(pointer.pixel)) is None:
            self.miss(pointer)
        elif pointer.ctrl:
            self._rotate(pointer, grip)
        else:
            self._drag(grip)

    def miss(self, pointer: Pointer) -> None:
        self.drag_cursor(pointer)

    def double_click(self, pointer: Pointer) -> None:
        session, character = self.session, self.session.document.character
        if hit := self.target_at(pointer.pixel):
            session.shaping.load(hit[1])
        elif grip := self.part_at(pointer.pixel):
            for limb in anatomy_of(character).limbs:
                if character.skeleton.subtree[limb.joints[0], grip.joint]:
                    session.shaping.toggle_pin(limb.joints[-1])

    def release(self) -> None:
        self._rotating, self._ring, self.session.pose_aids.dragging = False, None, False
        self._face.end_stroke()
        super().release()

    def _press_target(self, pointer: Pointer) -> bool:
        session = self.session
        if hit := self.target_at(pointer.pixel):
            session.document.choose_space(hit[0])
            # While there is a new pose, a click only chooses which target it would update.
            if session.document.state.draft_is_new:
                session.targets.select([hit[1]])
                session.say("Update gives this target the new pose. Double-click loads its own.")
            else:
                session.shaping.load(hit[1])
            self.drag_targets(pointer, hit[1])
        return bool(hit)

    def _press_look(self, pointer: Pointer) -> bool:
        session, aids, view = self.session, self.session.pose_aids, self.session.body_view
        if (
            aids.look_at is None
            or lengths(view.project(aids.look_at) - pointer.pixel) > _LOOK_REACH
        ):
            return False

        def drag(now: Pointer) -> None:
            aids.look_at = view.unproject(now.pixel, self.depth)
            session.shaping.look(aids.look_at, aids.tension)

        self.depth, self.on_drag = float(view.depth(aids.look_at)), drag
        return True

    def _press_ring(self, pointer: Pointer) -> bool:
        session, joint, start = self.session, self.session.joint, self.session.pose
        gizmo = self._gizmo(session.document.character.skeleton.world(start))
        if joint is None or gizmo is None or (hit := gizmo.ring_at(pointer.pixel)) is None:
            return False
        axis, radian = hit

        def drag(now: Pointer) -> None:
            angle = float((now.pixel - pointer.pixel) @ radian / (radian @ radian + 1e-9))
            self._ring = axis, angle
            session.shaping.turn(start, joint, gizmo.axes[axis] * angle)

        self.on_drag, self._ring = drag, (axis, 0.0)
        return True

    def _press_face(self, pointer: Pointer) -> bool:
        self.on_drag = self._face.dragging(pointer) if self._shapes_the_face else None
        return self.on_drag is not None

    def _grip_at(self, pixel: Floats) -> Grip | None:
        """The surface, or else a joint that is drawn there. A finger's root is part of the hand."""
        session, character, view = (
            self.session,
            self.session.document.character,
            self.session.body_view,
        )
        world, grip = character.skeleton.world(session.pose), self.part_at(pixel)
        if grip is None and self.shows_bones and session.pose_aids.bones and len(world):
            joints = visible_joints(character, world, view, session.shaping.joints)
            gaps = lengths(view.project(world[joints, :3, 3]) - pixel)
            if gaps.min(initial=np.inf) < _JOINT_REACH:
                return Grip(int(joints[gaps.argmin()]), np.zeros(3))
        if grip is None or grip.joint in session.shaping.joints or finger_at(character, grip.joint):
            return grip
        above = np.intersect1d(
            np.flatnonzero(character.skeleton.subtree[:, grip.joint]), session.shaping.joints
        )
        if not above.size or not _is_in_a_hand(session, grip.joint):
            return grip
        point = np.linalg.pinv(world[above[-1]]) @ world[grip.joint] @ np.append(grip.point, 1)
        return Grip(int(above[-1]), point[:3])

    def _drag(self, grip: Grip) -> None:
        session, view, start = self.session, self.session.body_view, self.session.pose
        session.joint = grip.joint
        self.depth = float(view.depth(grip_position(session.document.character, start, grip)))
        self.on_drag = lambda now: session.shaping.drag(
            start, grip, view.unproject(now.pixel, self.depth)
        )

    def _rotate(self, pointer: Pointer, grip: Grip) -> None:
        """About the line of sight, following the pointer; with Shift, about the bone."""
        session, joint, start = self.session, grip.joint, self.session.pose
        character, view = session.document.character, session.body_view
        frame = character.skeleton.world(start)[joint]
        pivot = view.project(frame[:3, 3])
        bone = frame[:3, :3] @ anatomy_of(character).middles[joint]
        session.joint, self._rotating = joint, True
        last, angle = pointer.pixel, 0.0

        def drag(now: Pointer) -> None:
            nonlocal last, angle
            if pointer.shift:
                axis = bone / (lengths(bone) or 1)
                angle = _TWIST_A_PIXEL * (now.pixel - pointer.pixel)[0]
            else:
                axis, angle = view.axes[2], angle + swept_angle(pivot, last, now.pixel)
            last = now.pixel
            session.shaping.turn(start, joint, axis * angle)

        self.on_drag = drag

    def _gizmo(self, world: Floats) -> Gizmo | None:
        session = self.session
        if session.joint is None or session.joint not in session.shaping.joints:
            return None
        return Gizmo(world[session.joint], session.body_view)

    def annotate(self, strokes: Strokes) -> list[Caption]:
        session, character, aids = (
            self.session,
            self.session.document.character,
            self.session.pose_aids,
        )
        strokes.view = view = session.body_view
        world, captions = character.skeleton.world(session.pose), list[Caption]()
        places, own = world[:, :3, 3], session.shaping.joints
        if self.shows_bones and aids.bones and len(world) and not self._shapes_the_face:
            draw_bones(strokes, character, world, visible_joints(character, world, view, own))
        for pin in session.shaping.pins.intersection(own.tolist()) if self.shows_bones else ():
            strokes.ring(places[pin], 10, colours.BACKDROP, 6, layer=2)
            strokes.ring(places[pin], 10, colours.GHOST, 3, layer=3)
            strokes.ring(places[pin], 1.5, colours.GHOST, 4, layer=3)
        if session.joint is not None and (gizmo := self._gizmo(world)):
            strokes.ring(places[session.joint], 4, colours.SELECTED, 4, layer=4)
            if self._rotating:
                strokes.ring(places[session.joint], _DIAL, colours.SELECTED, 2, layer=4)
            elif self._ring or not self.on_drag:
                gizmo.draw(strokes, self._ring and self._ring[0])
            if self._ring:
                (axis, angle), spot = (
                    self._ring,
                    view.project(places[session.joint]) - [0, _DIAL + 26],
                )
                captions.append(
                    Caption(f"{'XYZ'[axis]} {np.degrees(angle):+.0f}°", spot, AXES[axis], 30)
                )
        if aids.look_at is not None:
            strokes.line(
                np.array([eye_place(character, world), aids.look_at]),
                0.4 * colours.TRAIL,
                1.2,
                layer=3,
            )
            strokes.ring(aids.look_at, 8, colours.TRAIL, 2.5, layer=5)
            captions.append(
                Caption("look", view.project(aids.look_at) + np.array([0, 12]), colours.TRAIL, 30)
            )
        self._face.draw(strokes)
        return captions


def _is_in_a_hand(session: Session, joint: int) -> bool:
    character = session.document.character
    return any(
        character.skeleton.subtree[hand.wrist, joint] for hand in hands_of(character).values()
    )
