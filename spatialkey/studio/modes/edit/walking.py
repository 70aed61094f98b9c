"""Putting a walk under a take: drawing its floor path, or choosing its clip."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.character import Character
from spatialkey.document.clips import open_motions
from spatialkey.document.edits.correcting import anchors_in
from spatialkey.formats import character_file
from spatialkey.motion.layers.travel import TravelLayer, walking_at
from spatialkey.motion.transitions.reel import in_space, on_floor
from spatialkey.stage.take import Take
from spatialkey.studio.files import Files
from spatialkey.studio.session import Session

_FROM_ABOVE, _ROOM = np.radians(42), 2.2  # Of the view for drawing; in character sizes about it.
DRAW_A_PATH = "Drag on the floor to draw where to walk.   W again cancels."
CLICK_A_GOAL = "Click on the floor where to go.   G again cancels."
_PRINTS = "Space plays it. Drag a footprint to move it."
_WALKED = "Space plays it. Drag its bar to slide it, or an end to change its pace."


def await_floor_path(session: Session, *, goal: bool = False) -> None:
    """The view rises to show the floor, and the next drag is the path. Asked again, it stops."""
    deck, camera, aids = session.deck, session.camera, session.edit_aids
    if aids.view_before_path:
        camera.goal, aids.view_before_path = aids.view_before_path, None
        return
    marked = deck.options.range
    start, aids.wants_goal = (
        session.walks.setting_out(marked[0] if marked else deck.status.playhead),
        goal,
    )
    if not goal:
        deck.seek(start)
    character, aids.view_before_path = session.document.character, camera.settled
    around = in_space(
        np.exp(0.25j * np.pi * np.arange(8)) * _ROOM * character.size, character.floor
    )
    props = range(len(session.frame.scenery.props) * goal)
    corners = [session.frame.prop_corners(n) * [1, 0, 1] for n in props]
    seen = [session.origin + around, *(each[:, None] + around / 3 for each in corners)]
    seen = [each.reshape(-1, 3) for each in seen]
    camera.goal = replace(camera.settled, pitch=_FROM_ABOVE).framing(np.vstack(seen), 1.0)
    session.say(CLICK_A_GOAL if goal else DRAW_A_PATH)


def walk_to(session: Session, point: Floats) -> None:
    """A (3,) point of the stage. The view stays, to show the footprints."""

    def done(take: Take) -> None:
        if session.document.project is not project:
            raise SpatialkeyError(
                "the stage changed while the walk was planned; choose the goal again"
            )
        session.walks.keep_plan(take)
        if found := session.walks.footprints(session.takes.require_layer()):
            heights = session.origin[1] + np.array([[0], [session.document.character.size]])
            seen = in_space(np.append(found[0], on_floor(session.origin)), heights).reshape(-1, 3)
            session.camera.goal = session.camera.settled.framing(seen, 1.25)
        session.say(f"Planned the walk. {_PRINTS}")

    project, session.edit_aids.view_before_path = session.document.project, None
    work = session.walks.planning(complex(on_floor(point)), session.deck.status.playhead)
    session.jobs.start("planning walks", work, done)


def walk_sketch(session: Session, points: Floats) -> None:
    """Along (n, 3) points of the stage."""
    deck, aids = session.deck, session.edit_aids
    own = anchors_in(session.frame, session.document.state.actor)[None].within(points)
    session.walks.along(on_floor(own), deck.status.playhead, deck.options.range)
    session.camera.goal, aids.view_before_path = aids.view_before_path, None
    _added(session)


def route_of(session: Session, layer: TravelLayer) -> Floats | None:
    """(n, 3) points on the stage's floor, if that walk is heard."""
    actor, take = session.takes.require_layer()[0], session.takes.require()
    performance = take.performance(actor)
    if not performance or layer not in performance.walks or actor not in session.frame.actors:
        return None
    moments = (walking_at(performance.walks, time) for time in np.linspace(*layer.span, 60))
    floor = in_space([each.place for each in moments if each], performance.actor.character.floor)
    return anchors_in(session.frame, actor)[None].on_stage(floor)


def ask_for_clip(session: Session, files: Files) -> None:
    """One of the character's own, or of a file."""
    session.walks.setting_out(0)

    def use(path: Path) -> None:
        owner = open_motions(path).owner
        if not owner.clips:
            raise SpatialkeyError(f"{path}: it has no clips")
        choose(owner) if owner.clips[1:] else walk(owner, owner.clips[0].name)

    def walk(owner: Character, clip: str) -> None:
        session.walks.from_clip(
            owner, clip, session.deck.status.playhead, session.deck.options.range
        )
        _added(session)

    def choose(owner: Character) -> None:
        form, names = files.dialogs.new_form(), [clip.name for clip in owner.clips]
        chosen = [next((name for name in names if "walk" in name.casefold()), names[0])]
        choice = form.choice("Clip", lambda: names, lambda: chosen[0], partial(chosen.insert, 0))
        content = form.section(
            f"Walk a clip of {owner.path.name}", form.grid(("Clip", choice)), form.text(" ")
        )
        answers = {
            "Cancel": None,
            "Another file...": browse,
            "Walk": lambda: walk(owner, chosen[0]),
        }
        files.dialogs.show(form, content, answers)

    browse = partial(files.choose_input, "Choose a motion to walk", character_file.SUFFIXES, use)
    choose(own) if (own := session.document.character).clips else browse()


def _added(session: Session) -> None:
    layer = session.takes.layer(session.takes.require_layer())
    session.deck.set(range=None)
    session.say(f"Added a walk of {layer.span[1] - layer.span[0]:.1f} s. {_WALKED}")
