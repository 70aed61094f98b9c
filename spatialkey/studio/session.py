"""One open document, and all that the window chooses about it. It knows nothing of Open3D."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Literal, get_args

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError, one_line, quoted
from spatialkey.character.pose import Pose
from spatialkey.control.layout import Layout
from spatialkey.control.view import View, box_corners
from spatialkey.document.document import Document
from spatialkey.document.edits.body import BodyEdits
from spatialkey.document.edits.correcting import Correcting, Pinning
from spatialkey.document.edits.motions import Motions
from spatialkey.document.edits.posing import Posing
from spatialkey.document.edits.retiming import Retiming
from spatialkey.document.edits.spaces import Spaces
from spatialkey.document.edits.staging import Staging
from spatialkey.document.edits.takes import Takes
from spatialkey.document.edits.targets import Targets
from spatialkey.document.edits.transitions import TransitionEditor
from spatialkey.document.edits.walks import Walks
from spatialkey.document.scenes import SceneWatcher
from spatialkey.formats.scene.reader import load_scene
from spatialkey.motion.transitions.reel import in_space
from spatialkey.physics.fitted.solo import unavailable
from spatialkey.stage.actor import on_stage
from spatialkey.stage.blending import stood
from spatialkey.stage.frame import ActorFrame, Frame
from spatialkey.stage.framing import aim, scene_view
from spatialkey.studio.camera import (
    OVERLOOKING,
    Camera,
    body_centre,
    extent,
    flown_to,
    home_direction,
    only_walks,
    routes_in,
    travel_of,
)
from spatialkey.studio.choices import ArrangeChoices, EditAids, EmbedChoices, PoseAids, PreviewClock
from spatialkey.studio.close_up import CloseUp, spaces_of_the_face
from spatialkey.studio.deck import Deck
from spatialkey.studio.jobs import Jobs
from spatialkey.studio.show.keys import ShowKeys
from spatialkey.studio.show.show import Show
from spatialkey.studio.widgets.keyboard import Naming
from spatialkey.tracking.guides import display_volume

Mode = Literal["perform", "pose", "layout", "motion", "edit"]
Page = Literal["mode", "stage", "tracker", "show", "output"]
_INTO_THE_ROOM = np.array([-0.22, -0.24, -1.0])  # From a little above and aside, to show depth.


class Session:
    """Tools work in the chosen actor's own frame, which travels with it: see `view` and `pose`.

    Attributes:
        page: the panel's.
        prop, part: what is selected besides the actor: a prop, or an object of the actor's mesh.
        hovered: the space and name of the target under the pointer.
        joint: the joint that was last clicked while posing.
        sliding: true while targets should slide to their places and not jump.
        forces: whether a scene's target poses, centres of mass and contacts are drawn.
        thumbnails: whether the chosen space's targets are pictures of their poses.
        naming: takes the keyboard while a name is typed.
        gesture_from: the second since which a gesture is being recorded.
        mistake: why a scene's file could not be read again. The last good one plays on.
    """

    def __init__(
        self,
        document: Document,
        say: Callable[[str], None],
        clock: Callable[[], float] = time.perf_counter,
        show: Show | None = None,
    ) -> None:
        self.document, self.say = document, say
        self.takes, self.staging = Takes(document), Staging(document)
        self.targets, self.spaces = Targets(document), Spaces(document)
        self.posing, self.motions = Posing(document), Motions(document)
        self.transitions, self.jobs = TransitionEditor(document), Jobs()
        self.retiming, self.walks = Retiming(document, self.takes), Walks(document, self.takes)
        self.pinning, self.edit_aids = Pinning(document, self.takes), EditAids()
        self.body_edits = BodyEdits(document, self.takes)
        self._correcting = Correcting(
            document, self.takes, lambda: (self.deck.status.playhead, self.pose)
        )
        self.deck, self.camera = Deck(document, self.takes, say, clock), Camera()
        self.show, self.preview = show or Show(), PreviewClock()
        self.keys = ShowKeys(document, self.deck, self.camera, self.show.playbook)
        self.deck.redirect = self._taught
        self.arranging, self.embedding = ArrangeChoices(), EmbedChoices()
        self.mode: Mode = "perform"
        self.page: Page = "mode"
        self.prop: str | None = None
        self.part: str | None = None
        self.hovered: tuple[str, str] | None = None
        self.joint: int | None = None
        self.sliding, self.forces = False, True
        self.close_up, self.thumbnails, self.pose_aids = CloseUp(), False, PoseAids()
        self.naming: Naming | None = None
        self.gesture_from: float | None = None
        self.mistake = ""
        self._before_ragdoll, self._watcher = "off", SceneWatcher()
        self._travel: tuple[str, Floats] = "", np.zeros(3)
        self._character = document.character
        if (why := unavailable(document.character)) and document.actor.physics.mode != "off":
            say(f"Physics is off, because {why}.")
        self.show.open(document, say)
        self.deck.use(self.show.transport)
        self.frame_all(cut=True)

    def begin(self, *, play: bool = False) -> None:
        """A cast plays on and on. A scene waits for an input, and records from there."""
        deck, document = self.deck, self.document
        if self.show.connected:
            return
        if document.kind == "cast" or (play and document.take):
            deck.set(run_on=document.kind == "cast", armed=bool(document.actor.scene))
            deck.toggle_playing()
        elif document.actor.scene and not document.take:
            deck.set(armed=True)
            deck.seek(0)

    def tick(self, dt: float) -> None:
        self.show.tick()
        self.deck.use(self.show.transport)
        self.deck.tick()
        for (actor, space), place in self.show.take_news():
            if actor in self.document.project.actor_names:
                self.document.choose_actor(actor)
                self.document.choose_space(space)
                self.add_target(place)
        self._keep_choices_valid()
        if self.mode == "edit" and self.deck.state == "live":
            self.deck.seek(self.deck.status.playhead)
        if self.on_a_frame:
            self.motions.time = self.deck.status.playhead
        if self.previewing:
            self.preview.advance(self.transitions.preview, dt)
        self._move_camera(dt)
        if self.deck.state != "recording":
            self.jobs.tick()
        self._reload_scenes()

    def close(self) -> None:
        self.jobs.close()
        self.deck.close()

    # What is shown

    @property
    def frame(self) -> Frame:
        return self.deck.status.frame

    @property
    def shown(self) -> ActorFrame | None:
        """The chosen actor, unless a take is shown that was made without it."""
        return self.frame.actors.get(self.document.state.actor)

    @property
    def layout(self) -> Layout | None:
        """The document's, or while a take is shown, the one that it was performed on."""
        ours = self.deck.state in ("live", "recording") or self.mode == "motion"
        return self.document.actor.layout if ours else self.shown and self.shown.actor.layout

    @property
    def cursors(self) -> dict[str, Floats]:
        """For each of the spaces of `layout`."""
        name, trails, layout = self.document.state.actor, self.deck.status.trails, self.layout
        cursors = {space: trail[-1] for (actor, space), trail in trails.items() if actor == name}
        if (
            self.shown
            and self.deck.state != "recording"
            and (self.deck.state != "live" or self.shown.forces)
        ):
            cursors |= self.shown.cursors
        if self.on_a_frame and (curve := self.motions.curve):
            cursors[self.document.state.space] = curve.at(self.motions.time)
        return {s.name: cursors.get(s.name, s.home) for s in (layout.spaces if layout else ())}

    @property
    def on_a_frame(self) -> bool:
        """Whether a frame of a curve is picked, to be varied."""
        parked = self.mode == "motion" and self.deck.state == "parked"
        return parked and self.document.actor.layout is not None and self.motions.curve is not None

    @property
    def previewing(self) -> bool:
        """Whether a transition plays on its own, in place of the stage."""
        editing = self.mode == "motion" and self.document.actor.repertoire is not None
        return editing and self.transitions.selected is not None

    @property
    def shaping(self) -> Posing:
        """What dragging the character changes: the draft, or a correction at the playhead."""
        return self._correcting if self.mode == "edit" else self.posing

    @property
    def edited_pose(self) -> Pose | None:
        """What the chosen actor shows in place of its body's pose, in its own frame."""
        if self.on_a_frame:
            return self.motions.pose
        return self.posing.pose if self.mode == "pose" and self.deck.state == "live" else None

    @property
    def origin(self) -> Floats:
        """(3,), on the stage, of the chosen actor's own frame."""
        return (self.shown.origin if self.shown else self.document.actor.place) + self._travel[1]

    @property
    def heading(self) -> float:
        """Radians, of that frame."""
        return float(np.radians((self.shown.actor if self.shown else self.document.actor).heading))

    @property
    def view(self) -> View:
        return _within(self.camera.view, tuple(self.origin.tolist()), self.heading)

    @property
    def picture_view(self) -> View:
        """The stage's: the camera's, unless there is a close-up."""
        return self.close_up.over(self.camera.view)

    @property
    def body_view(self) -> View:
        """As `view`, which is the targets', but for the character."""
        return _within(self.picture_view, tuple(self.origin.tolist()), self.heading)

    @property
    def pose(self) -> Pose:
        """What the chosen actor is seen to do."""
        character, shown = self.document.character, self.shown
        if (edited := self.edited_pose) or shown is None:
            return edited or character.stance
        return stood(
            character, stood(character, shown.pose, -self.origin, 0.0), np.zeros(3), -self.heading
        )

    def on_stage(self, pose: Pose) -> Pose:
        return stood(self.document.character, pose, self.origin, self.heading)

    # The camera

    def frame_all(self, direction: Floats | None = None, *, cut: bool = False) -> None:
        """Show the actors and their targets. `direction` is in the chosen one's frame."""
        camera, shown, chosen = self.camera, list(self.frame.actors.values()), self.document.actor
        view, camera.following = camera.settled, True
        routes = routes_in(self.document.take if only_walks(chosen) else None)
        camera.surveying = len(routes) > 0 and self.mode != "pose"
        if cut and direction is None and camera.surveying:
            view = view.looking(OVERLOOKING)
        elif cut and direction is None:
            direction = _INTO_THE_ROOM if self.page == "tracker" else home_direction(chosen)
        if direction is not None:
            view = view.looking(
                on_stage(direction, np.zeros(3), np.degrees(self.heading) * bool(chosen.layout))
            )
        if camera.surveying:
            view = view.framing(routes, 1.15)
        elif (
            all(each.actor.scene and not each.actor.layout for each in shown)
            and not self.show.dome.shown
        ):
            near = scene_view([each.actor for each in shown], view)
            view = near if cut else replace(view, distance=near.distance)
            view = replace(view, centre=aim(view, body_centre(self.shown or shown[0])))
        else:
            view = view.framing(self._worth_seeing(), 1.2 if self.page == "tracker" else 1.1)
        if cut:
            camera.cut(view)
        else:
            camera.goal = view

    def _worth_seeing(self) -> Floats:
        """(n, 3) points on the stage."""
        points = [
            extent(each, self.origin if each is self.shown else each.origin)
            for each in self.frame.actors.values()
        ]
        seen = dict(zip(self.frame.actors, points, strict=True))
        for each in self.document.take.performances if self.document.take else ():
            if each.flights and each.actor.name in seen:
                points.append(flown_to(each, seen[each.actor.name]))
        if (number := self.frame.scenery.prop_numbers.get(self.prop)) is not None:
            points.append(self.frame.prop_corners(number))
        if self.page == "tracker":
            room = box_corners(display_volume(self.document.character))
            points.append(on_stage(room, self.origin, np.degrees(self.heading)))
        if self.show.dome.shown:
            points.append(self.show.dome.outline(self.frame))
        return np.vstack(points)

    def toggle_close_up(self) -> None:
        self.close_up.toggle(self.camera.settled)
        if self.close_up.on and (layout := self.document.actor.layout):
            own = spaces_of_the_face(layout)
            if own and self.document.state.space not in own:
                self.document.choose_space(own[0])

    def toggle_dome(self) -> None:
        self.show.dome.toggle()
        self.frame_all()

    def _move_camera(self, dt: float) -> None:
        shown, (name, before) = self.shown, self._travel
        travel = travel_of(shown) if shown and self.edited_pose is None else np.zeros(3)
        travel = before if self.pose_aids.dragging and self.mode == "edit" else travel
        self._travel = self.document.state.actor, travel
        if name == self.document.state.actor:
            self.camera.carry(travel - before)
        self.camera.tick(dt)
        if shown and self.close_up.on and (edited := self.edited_pose):
            shown = shown._replace(pose=self.on_stage(edited))
        self.close_up.tick(shown, dt, following=not self.pose_aids.dragging)
        if shown and not shown.actor.layout and self.mode != "layout":
            centre, view = body_centre(shown), self.camera.view
            if self.previewing:
                centre = in_space(self.transitions.preview.at(0).place)
            level = np.array([centre[0], view.centre[1], centre[2]])
            slow = math.sqrt(self.deck.options.speed)
            self.camera.chase(aim(view, centre) if shown.actor.scene else level, dt * slow)

    # Choices

    @property
    def modes(self) -> tuple[Mode, ...]:
        """Those that the chosen actor has a use for."""
        if (actor := self.document.actor).layout:
            return get_args(Mode)
        if actor.repertoire:
            return "perform", "layout", "motion", "edit"
        return "perform", "layout", "edit"

    def set_mode(self, mode: Mode) -> None:
        if mode not in self.modes:
            self.document.actor.require_layout()
        if mode != self.mode:
            self.keys.release_all()
            self.edit_aids.view_before_path = None
            self.deck.end_recording()
            pose = self.layout.pose(self.cursors) if self.layout else None
            if mode in ("pose", "layout"):
                self.deck.go_live()
            if mode == "pose" and pose:
                self.posing.begin(pose)
            if (
                mode == "motion"
                and self.document.take
                and self.deck.state == "live"
                and self.layout
            ):
                self.deck.seek(self.deck.status.playhead)
        self.mode, self.page, self.prop = mode, "mode", self.prop if mode == "layout" else None

    def set_page(self, page: Page) -> None:
        """The tracker's shows the room."""
        change, self.page = {page} ^ {self.page}, page
        if "tracker" in change and self.document.actor.layout:
            self.frame_all(
                _INTO_THE_ROOM if page == "tracker" else home_direction(self.document.actor)
            )

    def _taught(self, place: Floats, is_press: bool) -> Floats | None:
        """While examples are given, a press goes to the target nearest to it, and makes one."""
        playbook = self.show.playbook
        handle = self.show.handles.get(playbook.teaching or "")
        if not (handle and handle.key == self.deck.chosen and handle.space.targets):
            return place
        if not is_press:
            return None
        gaps = lengths(self.view.project(handle.space.positions) - self.view.project(place))
        target = handle.space.targets[gaps.argmin()]
        playbook.give_example(target.name)
        return target.position

    def choose_actor(self, name: str) -> None:
        self.document.choose_actor(name)
        self.prop = self.part = None
        self.camera.following = True
        self._keep_choices_valid()

    def choose_prop(self, name: str) -> None:
        self.prop, self.part, self.page = name, None, "stage"

    def next_actor(self) -> None:
        names = self.document.project.actor_names
        self.choose_actor(names[(names.index(self.document.state.actor) + 1) % len(names)])

    def next_space(self) -> None:
        """After an actor's last space comes the next actor."""
        names = [space.name for space in self.document.actor.spaces]
        later = names[names.index(self.document.state.space) + 1 :] if names else []
        if not later:
            self.next_actor()
        if self.document.actor.layout:
            self.document.choose_space((*later, *self.document.layout.space_names)[0])

    def _keep_choices_valid(self) -> None:
        """After an undo, or whatever else has changed who is chosen."""
        if self.document.character is not self._character:
            self._character, self.joint, self.part = self.document.character, None, None
            self.pose_aids.look_at = None
        if self.mode not in self.modes:
            self.mode = "perform"
        if self.prop not in [prop.name for prop in self.document.project.scenery.props]:
            self.prop = None

    # Edits that reach beyond the document

    def retrace(self, way: Literal["undo", "redo"]) -> None:
        self.deck.end_recording()
        history, self.sliding = self.document.history, True
        label = history.undo() if way == "undo" else history.redo()
        self._keep_choices_valid()
        self.say(f"{way.title()[:-1]}id {label}." if label else f"There is nothing to {way}.")

    def restaged(self) -> None:
        """After an actor was added: show the stage as it is now, all of it."""
        self.deck.refresh()
        self.choose_actor(self.document.state.actor)
        self.deck.seek(0) if self.deck.options.armed else self.deck.go_live()
        self.deck.refresh()
        self.frame_all()

    def add_prop(self, *, is_ball: bool) -> None:
        self.deck.end_recording()
        self.choose_prop(self.staging.add_prop(is_ball=is_ball).name)
        self.deck.refresh()
        self.frame_all()

    def add_fixture(self, name: str) -> None:
        self.deck.end_recording()
        self.choose_prop(self.staging.add_fixture(name).name)
        self.deck.refresh()
        self.frame_all()

    def toggle_ragdoll(self) -> None:
        if why := unavailable(self.document.character):
            raise SpatialkeyError(f"physics is off, because {why}")
        if self.document.actor.behaviour:
            raise SpatialkeyError("this actor's scene says when it is limp")
        self.set_mode("perform")
        if self.deck.state == "parked":
            self.deck.go_live()
        if (mode := self.document.actor.physics.mode) != "ragdoll":
            self._before_ragdoll = mode
        self.document.set_physics(mode=self._before_ragdoll if mode == "ragdoll" else "ragdoll")

    def add_target(self, place: Floats | None = None) -> None:
        """At the cursor, and then its name is typed; or at a tracked hand's `place`."""
        pose = self.posing.pose if self.mode == "pose" else self.document.layout.pose(self.cursors)
        target = self.targets.add(
            pose, self.deck.cursor if place is None else place, self.view.axes
        )
        self.deck.place_cursor(target.position)
        if place is None:
            self.rename_target()
        else:
            self.say(f"Added {quoted(target.name)}. Drag its cube to move it.")

    def rename_target(self) -> None:
        self.naming = Naming(self.targets.one().name, self.targets.rename)

    def update_target(self) -> None:
        self.targets.update(self.posing.pose)
        self.say(f"Updated {quoted(self.document.state.selection[0])}.")

    def _reload_scenes(self) -> None:
        scenes = {actor.scene for actor in self.document.project.actors if actor.scene}
        for scene in self._watcher.changed(scenes):
            try:
                new, self.mistake = load_scene(scene.files[0]), ""
            except SpatialkeyError as error:
                self.mistake = one_line(error)
                continue
            self.deck.end_recording()
            self.staging.swap_scene("reload", scene, new)
            self.say(f"Reloaded {scene.files[0].name}.")


@lru_cache(maxsize=2)
def _within(view: View, origin: tuple[float, ...], heading: float) -> View:
    return view.within(np.array(origin), heading) if heading or any(origin) else view
