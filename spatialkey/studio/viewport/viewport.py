"""The picture. It is redrawn only on a change; roughly, while it moves, if there is no GPU."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from open3d.visualization import gui, rendering

from spatialkey.base.arrays import Floats
from spatialkey.character.pose import CHANNELS, Pose
from spatialkey.control.view import View
from spatialkey.render import colours
from spatialkey.render.canvas import Canvas
from spatialkey.render.dome.figure import show_dome
from spatialkey.render.figure import Figure
from spatialkey.render.figures import Figures
from spatialkey.render.strokes import Strokes
from spatialkey.render.system import draws_in_software
from spatialkey.stage.frame import Frame
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.captions import Caption, CaptionGroup, Captions
from spatialkey.studio.viewport.markers import Markers
from spatialkey.studio.viewport.mouse import Mouse
from spatialkey.studio.viewport.onion_skin import onion_skin
from spatialkey.studio.viewport.overlays import (
    IN_FRONT,
    JUST_BEHIND,
    Ghost,
    countdown,
    draw_stage,
    name_tag,
    preview_poses,
)
from spatialkey.studio.viewport.room import draw_room, room_state
from spatialkey.studio.viewport.thumbnails import Thumbnails
from spatialkey.studio.viewport.tool import Tool, shown_spaces
from spatialkey.studio.widgets.pointer import MouseQueue

_SETTLED_SECONDS = 0.3  # After which it is drawn once more, smoothly.
_VISIBLE_CHANGE = 2e-4
_REPEATS = 2  # A busy renderer skips frames, so each picture is offered a few times.


class Viewport:
    """Attributes:
    pictures: how many it has drawn.
    scale: the screen's pixels in each of the view's, so that a dense screen shows all alike.
    """

    def __init__(
        self, window: Any, session: Session, tool_for: Callable[[Session], type[Tool]]
    ) -> None:
        self.widget = gui.SceneWidget()
        self.widget.scene = rendering.Open3DScene(window.renderer)
        self.widget.enable_scene_caching(True)
        self.scale = window.theme.font_size / 16
        self._canvas, self._queue = Canvas(self.widget.scene), MouseQueue(self.widget, self.scale)
        self._captions = Captions(self.widget, self.scale)
        self._software, self._tool_for = draws_in_software(), tool_for
        self._changed_at, self._moving, self._repeats = 0.0, False, 0
        self.pictures = 0
        self.attach(session)

    def attach(self, session: Session) -> None:
        self._session, self._markers = session, Markers(session)
        self.mouse = Mouse(self._queue, session, self._tool_for)
        self._clear()
        self._drawn: tuple[Any, ...] = ()
        self._numbers: Floats = np.zeros(0)
        self._sized = self._invalid = False

    def invalidate(self) -> None:
        self._invalid = True

    def tick(self, dt: float) -> bool:
        """Draw if need be, and say whether the window should show the picture again."""
        camera, frame, now = self._session.camera, self.widget.frame, time.perf_counter()
        if frame.width < 2 or frame.height < 2:
            return False
        size = math.ceil(frame.width / self.scale), math.ceil(frame.height / self.scale)
        if not self._sized or size != (camera.view.width, camera.view.height):
            camera.resize(*size)
            if not self._sized:
                self._session.frame_all(cut=True)
            self._sized = True
        self._markers.slide(dt)
        if changed := self._changed():
            self._changed_at = now
        if changed or (self._moving and now - self._changed_at > _SETTLED_SECONDS):
            if (smooth := not (changed and self._software)) != self._canvas.smooth:
                self._canvas.set_smooth(smooth)
            self._draw()
            self._moving, self._repeats = changed, _REPEATS
        elif self._repeats:
            self._repeats -= 1
        else:
            return False
        self.widget.force_redraw()
        return True

    def _clear(self) -> None:
        self._canvas.clear()
        self._canvas.set_smooth(self._canvas.smooth)  # Which puts the plain backdrop back.
        self._strokes, self._ghosts = Strokes(self._canvas), list[Figure]()
        self._thumbnails = Thumbnails(self._canvas)
        self._figures: Figures | None = None
        self._cast: object = None
        self._domed = self._session.show.dome.shown

    def _changed(self) -> bool:
        if self._invalid:
            self._invalid, self._drawn = False, ()
            return True
        session, status = self._session, self._session.deck.status
        state = (
            (session.picture_view, session.document.state, session.layout, session.hovered),
            (session.thumbnails, session.close_up.on, session.pose_aids.bones, session.joint),
            (
                session.mode,
                session.page,
                session.prop,
                session.part,
                status.state,
                countdown(status),
            ),
            session.mode == "edit"
            and (session.takes.selected, status.playhead, replace(session.edit_aids)),
            (session.previewing and round(session.preview.frame), room_state(session)),
            [(each.doing, each.controls) for each in status.frame.actors.values()],
        )
        poses = [*status.frame.poses().values(), *filter(None, [session.edited_pose])]
        ends = [trail[index] for trail in status.trails.values() for index in (0, -1)]
        arrays = [
            *(getattr(pose, channel) for pose in poses for channel in CHANNELS),
            *ends,
            status.frame.tugs,
        ]
        numbers = np.concatenate([each.ravel() for each in arrays])
        same = (
            numbers.shape == self._numbers.shape
            and np.abs(numbers - self._numbers).max() < _VISIBLE_CHANGE
        )
        if same and state == self._drawn and not session.sliding:
            return False
        self._drawn, self._numbers = state, numbers
        return True

    def _draw(self) -> None:
        session, view, dome = self._session, self._session.picture_view, self._session.show.dome
        frame, chosen = session.frame, session.document.state.actor
        if (edited := session.edited_pose) and (shown := session.shown):
            frame = frame._replace(
                actors={**frame.actors, chosen: shown._replace(pose=session.on_stage(edited))}
            )
        if dome.shown != self._domed:
            self._clear()
        self._canvas.look(view)
        if dome.shown:
            show_dome(self._canvas, dome.volume(frame), view)
            captions = []
        else:
            captions = self._draw_figures(frame, view)
        self._strokes.begin(session.view)
        # In a close-up the targets are brought before the face.
        nearer = 1.0 if view is session.camera.view else 0.6 * view.distance / session.view.distance
        self._invalid |= not self._thumbnails.show(session, nearer)
        (names, marks), tool = self._markers.draw(self._strokes, self._thumbnails), self.mouse.tool
        captions += marks + draw_room(self._strokes, session)
        if nearer != 1:
            self._strokes.scale_depths(nearer)
        captions += tool.annotate(self._strokes)
        self._strokes.view = view
        captions += draw_stage(self._strokes, session)
        groups = [*names, *map(CaptionGroup.of, captions)]
        self._captions.show(groups, tool.least_rank, self._strokes)
        self._strokes.finish()
        self.pictures += 1

    def _figures_for(self, frame: Frame) -> Figures:
        ours = self._session.document.project.actors
        cast = ours, [each.actor for each in frame.actors.values()], frame.scenery
        if self._figures is None or cast != self._cast:
            hidden = {actor.name: actor.hidden for actor in ours}
            actors = [replace(a, hidden=hidden.get(a.name, a.hidden)) for a in cast[1]]
            if self._figures is None or not self._figures.follow(actors, frame.scenery):
                self._clear()
                self._figures = Figures(self._canvas, actors, frame.scenery)
            self._cast = cast
        return self._figures

    def _draw_figures(self, frame: Frame, view: View) -> list[Caption]:
        session, poses, figures = self._session, frame.poses(), self._figures_for(frame)
        chosen, ghosts = session.document.state.actor, onion_skin(session)
        if session.previewing:
            result, ghosts = preview_poses(session)
            poses = {chosen: result}
        figures.show(poses, view)
        for name, figure in figures.by_name.items():
            forces = frame.actors[name].forces if name in frame.actors and session.forces else None
            if name == chosen and (hovered := self._hovered_pose()):
                figure.show_ghost(session.on_stage(hovered), view, colours.GHOST, IN_FRONT)
            else:
                figure.show_ghost(forces and forces.target, view, colours.GHOST, JUST_BEHIND)
        return self._draw_ghosts(ghosts, figures, view) if ghosts or self._ghosts else []

    def _draw_ghosts(self, ghosts: list[Ghost], figures: Figures, view: View) -> list[Caption]:
        character = self._session.document.character
        if self._ghosts and (not ghosts or self._ghosts[0].character is not character):
            for mesh in (mesh for figure in self._ghosts for mesh in figure.meshes):
                mesh.remove()
            self._ghosts = []
        self._ghosts = self._ghosts or [
            Figure(self._canvas, character, figures.floor) for _ in ghosts
        ]
        for figure, ghost in zip(self._ghosts, ghosts, strict=True):
            figure.show_ghost(ghost.pose, view, ghost.colour, ghost.behind)
        named = (ghost for ghost in ghosts if ghost.name)
        return [name_tag(view, character, g.pose, g.name, g.colour) for g in named if g.pose]

    def _hovered_pose(self) -> Pose | None:
        session = self._session
        for space in shown_spaces(session) if session.hovered else ():
            for target in space.targets:
                if session.layout and (space.name, target.name) == session.hovered:
                    return session.layout.overlaid(session.pose, space.name, target.pose)
        return None
