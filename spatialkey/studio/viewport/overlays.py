"""What is drawn over the stage itself: names, forces, routes, tugs and the selection."""

import math
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.control.view import View, box_corners
from spatialkey.motion.transitions.reel import Reel, on_floor, placed
from spatialkey.render import colours
from spatialkey.render.strokes import Strokes
from spatialkey.stage.frame import Forces
from spatialkey.stage.transport import Status
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.captions import Caption

_CROSS = np.array([[[-1, 0], [1, 0]], [[0, -1], [0, 1]]])
BOX_EDGES = np.array([(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit])
_NAME = colours.from_hex("aeb6c8")
SOURCE, DESTINATION = colours.GHOST, colours.from_hex("ffb36b")
BEFORE, AFTER = SOURCE, DESTINATION
# How much farther from the eye a ghost is drawn: to lie on top, or to show only where it differs.
IN_FRONT, JUST_BEHIND = -0.4, 0.012
_APART, _BEHIND = 0.55, 0.03  # Character sizes between a transition and its ghosts.
_MOST_NAMED = 12  # In a larger crowd, only the chosen actor has its name.


class Ghost(NamedTuple):
    name: str
    pose: Pose | None
    colour: Floats
    behind: float = 0.0


def countdown(status: Status) -> int:
    """Whole seconds until a recording begins, or 0."""
    left = (status.recording[0] - status.playhead) / status.options.speed if status.recording else 0
    return max(math.ceil(left - 1e-6), 0)


def draw_stage(strokes: Strokes, session: Session) -> list[Caption]:
    view, frame, captions = strokes.view, session.frame, []
    hidden = {actor.name for actor in session.document.project.actors if "actor" in actor.hidden}
    for name, shown in frame.actors.items() if not session.previewing else ():
        if name in hidden:
            continue
        named = len(frame.actors) <= _MOST_NAMED or shown is session.shown
        text = ": ".join(filter(None, [name * (len(frame.actors) > 1), shown.doing]))
        if text and named:
            colour = colours.CURSOR if shown is session.shown else _NAME
            captions.append(name_tag(view, shown.actor.character, shown.pose, text, colour))
        if shown.forces and session.forces:
            _draw_forces(strokes, shown.forces, shown.actor.character.size)
        if shown.route is not None:
            strokes.line(shown.route, colours.TRAIL, 3.5)
    for ends in frame.tugs:
        strokes.line(ends, colours.CURSOR, 2, 3)
        strokes.ring(ends[1], 5, colours.CURSOR, 2.5, 3)
    if not session.previewing and (corners := _selected_box(session)) is not None:
        strokes.segments(corners[BOX_EDGES], colours.SELECTED, 1.5, 2)
    if seconds := countdown(session.deck.status):
        top = np.array([view.width / 2, 14])
        captions.append(Caption(f"Recording in {seconds}", top, colours.RECORDING, 40))
    if session.deck.state == "recording":
        width, height = view.width, view.height
        edges = [
            [0, 0, width, 2],
            [0, height - 2, width, height],
            [0, 0, 2, height],
            [width - 2, 0, width, height],
        ]
        strokes.boxes(edges, colours.RECORDING, 5)
    return captions


def name_tag(view: View, character: Character, pose: Pose, text: str, colour: Floats) -> Caption:
    joints = character.joint_positions(pose) if len(character.skeleton) else np.zeros((1, 3))
    above = joints.mean(axis=0)
    above[1] = max(
        joints[:, 1].max() + 0.16 * character.size, joints[:, 1].min() + 0.5 * character.size
    )
    return Caption(text, view.project(above) - [0, 20], colour, 10, 40)


def preview_poses(session: Session) -> tuple[Pose, list[Ghost]]:
    """The transition that is edited, and each of its two clips alone; or another beside it."""
    preview, character = session.transitions.preview, session.document.character
    now, right = preview.at(session.preview.frame), complex(on_floor(session.camera.view.axes[0]))

    def ghost(pose: Pose | None, reel: Reel, side: int, colour: Floats) -> Ghost:
        shift = right * character.size * (side * _APART if session.preview.apart else _BEHIND * 1j)
        return Ghost(reel.name, pose and placed(character, pose, shift, 0.0), colour)

    if compared := session.transitions.comparison:
        other = compared[1].at(session.preview.frame)
        shift = (
            preview.at(0).place
            - compared[1].at(0).place
            + right * character.size * 2 * _APART * session.preview.apart
        )
        beside = Ghost(compared[0], placed(character, other.result, shift, 0.0), DESTINATION)
        return now.result, [beside, Ghost("", None, SOURCE)]
    return now.result, [
        ghost(now.source, preview.source, -1, SOURCE),
        ghost(now.destination, preview.destination, 1, DESTINATION),
    ]


def _selected_box(session: Session) -> Floats | None:
    names = [prop.name for prop in session.frame.scenery.props]
    character = session.document.character
    if session.prop in names:
        return session.frame.prop_corners(names.index(session.prop or ""))
    if vertices := character.mesh.objects.get(session.part or ""):
        points = character.vertices(session.on_stage(session.pose))[vertices]
        return box_corners(np.array([points.min(axis=0), points.max(axis=0)]))
    return None


def _draw_forces(strokes: Strokes, forces: Forces, size: float) -> None:
    """A contact's spike is a fifth of the character's size when it bears the whole weight."""
    view, centre, places = strokes.view, forces.centre, forces.contacts[:, :3]
    strokes.ring(centre, 7, colours.TRAIL, 2.5, 3)
    cross = view.unproject(view.project(centre) + 6 * _CROSS, view.depth(centre))
    strokes.segments(cross, colours.TRAIL, 1.5, 3)
    tops = places + np.outer(np.minimum(forces.contacts[:, 3], 3), [0, size / 5, 0])
    strokes.segments(np.stack([places, tops], axis=1), colours.RECORDING, 2, 2)
    strokes.segments(np.stack([places, places], axis=1), colours.RECORDING, 8, 2)
    for grip in forces.grips:
        strokes.ring(grip, 6, colours.RECORDING, 3, 2)
