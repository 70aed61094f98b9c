"""One open document, with its stage and its view. It knows nothing of Open3D."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Literal

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.character.pose import Pose
from spatialkey.control.arrange import Arranged, arrange
from spatialkey.control.layout import FRONT, Layout
from spatialkey.control.view import View, box_corners
from spatialkey.motion.take import Take
from spatialkey.physics.body import unavailable
from spatialkey.stage.document import Document
from spatialkey.stage.layers import Layers
from spatialkey.stage.posing import Posing
from spatialkey.stage.shot import Shot
from spatialkey.stage.spaces import Spaces
from spatialkey.stage.stage import Stage
from spatialkey.stage.targets import Targets
from spatialkey.studio.dome import Dome
from spatialkey.studio.live import Live
from spatialkey.studio.motion_desk import MotionDesk
from spatialkey.tracking.guides import display_volume

Mode = Literal["perform", "pose", "layout", "shot", "live", "motion"]

_VIEW_HALF_LIFE = 0.06
TIMELINE_HEIGHT = 164  # Pixels.
_FRAMED_POSES = 24
_INTO_THE_ROOM = np.array([-0.22, -0.24, -1.0])  # From a little above and aside, to show depth.


class Session:
    """
    Attributes:
        hovered: the space and name of the target under the pointer.
        joint: the joint that was last clicked while posing.
        clusters, flatten: the choices for the next arranging.
        sliding: true while targets should slide to their places and not jump.
    """

    def __init__(
        self,
        document: Document,
        say: Callable[[str], None],
        clock: Callable[[], float] = time.monotonic,
        live: Live | None = None,
        dome: Dome | None = None,
    ) -> None:
        self.document, self.say = document, say
        self.stage = Stage(document, clock)
        self.targets, self.spaces, self.posing = (
            Targets(document),
            Spaces(document),
            Posing(document),
        )
        self.mode: Mode = "perform"
        self.hovered: tuple[str, str] | None = None
        self.joint: int | None = None
        self.clusters: int | Literal["auto"] | None = "auto"
        self.flatten = True
        self.sliding = False
        self.layers = Layers(document)
        self.shot = Shot(document, self.layers, lambda name: self.stage.hand(name), clock)
        self.motion = MotionDesk(self)
        self._arranging: tuple[Layout, Future[Arranged]] | None = None
        self._goal: View | None = None
        self._before_ragdoll = "off"
        self.volume = display_volume(document.character)
        self.view = View()
        self.physics_problem = unavailable(document.character)
        if self.physics_problem and document.project.physics.mode != "off":
            say(f"Physics is off, because {self.physics_problem}.")
        self.live = live or Live()
        self.live.join(self)
        self.dome = dome or Dome()
        self.dome.join(self)
        self.view = self._framed(self._home_direction())

    @property
    def shown(self) -> Stage | Shot:
        """Whose cursors, weights and pose are in the picture."""
        return self.shot if self.mode == "shot" else self.stage

    @property
    def recording(self) -> bool:
        return bool(self.stage.recorder or self.shot.recording)

    @property
    def pose(self) -> Pose:
        """What the character is seen to do."""
        return self.posing.pose if self.mode == "pose" else self.motion.pose

    @property
    def cursor(self) -> Floats:
        return self.stage.hand().goal

    @property
    def take(self) -> Take | None:
        """The take that Play and Export act on: the chosen one, or else the latest."""
        return self.layers.take

    @property
    def arranging(self) -> bool:
        return self._arranging is not None

    def tick(self, dt: float) -> None:
        self.shown.advance()
        self.live.tick()
        self.dome.tick()
        self.motion.tick()
        if self._goal is not None:
            self.view = self.view.towards(self._goal, 1 - 0.5 ** (dt / _VIEW_HALF_LIFE))
            if lengths(self.view.eye - self._goal.eye) < 1e-3 * self.view.distance:
                self.view, self._goal = self.view.towards(self._goal, 1.0), None
        if self._arranging and self._arranging[1].done():
            (before, job), self._arranging = self._arranging, None
            self._accept(before, job.result())

    def set_mode(self, mode: Mode) -> None:
        if mode == "shot" and self.live.link:
            raise SpatialkeyError("disconnect the tracker to build a shot")
        if mode != self.mode and {mode, self.mode} != {"perform", "live"}:
            self.stop()
        if self.mode == "shot" != mode:
            self.stage.resume()
        if mode == "pose" and self.mode != "pose":
            self.posing.begin(self.document.layout.pose(self.stage.cursors))
        change, self.mode = {mode} ^ {self.mode}, mode
        if change & {"live", "shot"}:
            self.look(self._home_direction() if "live" in change else None)

    def start_afresh(self) -> None:
        """After the whole layout was replaced: cursors go home, and all is framed."""
        for space in self.document.layout.spaces:
            self.stage.hand(space.name).glide(space.home)
        self.look()

    def close(self) -> None:
        self.motion.close()
        self.shot.close()
        self.stage.close()

    def next_space(self) -> None:
        names = self.document.layout.space_names
        self.document.choose_space(names[(names.index(self.document.state.space) + 1) % len(names)])

    def undo(self) -> None:
        self.stop()
        label, self.sliding = self.document.history.undo(), True
        self.say(f"Undid {label}." if label else "There is nothing to undo.")

    def redo(self) -> None:
        self.stop()
        label, self.sliding = self.document.history.redo(), True
        self.say(f"Redid {label}." if label else "There is nothing to redo.")

    # Takes

    def choose_take(self, name: str) -> None:
        self.stop()
        self.layers.chosen = name

    def require_take(self) -> Take:
        self.stop()
        if self.take is None:
            raise SpatialkeyError("there is no take yet; press Record, perform, and press it again")
        return self.take

    def toggle_recording(self) -> None:
        if self.recording:
            self.stop()
        elif self.mode == "shot":
            self.shot.record()
        else:
            self.set_mode("live" if self.mode == "live" else "perform")
            self.stage.record()

    def toggle_playing(self) -> None:
        if self.stage.playback or self.stage.recorder or self.shot.running:
            self.stop()
        elif self.mode == "shot":
            self.shot.play()
        else:
            take = self.require_take()
            self.set_mode(self.mode if self.mode in ("live", "motion") else "perform")
            self.stage.play(take)

    def toggle_loop(self) -> None:
        self.stage.loop = self.shot.loop = not self.stage.loop

    def toggle_ragdoll(self) -> None:
        if self.physics_problem:
            raise SpatialkeyError(f"physics is off, because {self.physics_problem}")
        if self.mode not in ("perform", "live"):
            self.set_mode("perform")
        if (mode := self.document.project.physics.mode) != "ragdoll":
            self._before_ragdoll = mode
        self.document.set_physics(mode=self._before_ragdoll if mode == "ragdoll" else "ragdoll")

    def stop(self) -> None:
        self.shot.stop()
        if take := self.stage.stop():
            self.announce(take)

    def announce(self, take: Take) -> None:
        self.layers.chosen = take.name
        self.say(f"Recorded {quoted(take.name)}, {take.duration:.1f} s. Space plays it.")

    # Targets

    def add_target(self, place: Floats | None = None) -> None:
        pose = (
            self.posing.pose
            if self.mode == "pose"
            else self.document.layout.pose(self.stage.cursors)
        )
        target = self.targets.add(pose, self.cursor if place is None else place, self.view.axes)
        self.stage.hand().glide(target.position)
        self.say(f"Added {quoted(target.name)}. Drag its cube to move it.")

    def update_target(self) -> None:
        self.targets.update(self.posing.pose)
        self.say(f"Updated {quoted(self.document.state.selection[0])}.")

    def arrange(self, *, from_poses: bool = False) -> None:
        """Start arranging for the present view. It is applied in a later `tick`."""
        if self._arranging:
            return
        layout, pool = self.document.layout, ThreadPoolExecutor(1)
        job = pool.submit(
            arrange,
            layout,
            (self._goal or self.view).direction,
            clusters=None if from_poses else self.clusters,
            flatten=self.flatten,
            from_poses=from_poses,
            cursor=self.cursor,
        )
        pool.shutdown(wait=False)
        self._arranging = layout, job
        self.say("Arranging...")

    def switch_arrangement(self, name: str) -> None:
        before = self.document.layout
        self.spaces.switch_arrangement(name)
        self._follow_targets(before)
        self.look(self._home_direction())

    def _accept(self, before: Layout, result: Arranged) -> None:
        self.spaces.accept(before, result)
        self._follow_targets(before, result.depth_point)
        self.look()
        self.say(
            f"The mouse reached {result.reachable_before} of {result.total} targets before,"
            f" and reaches {result.reachable_after} now."
        )

    def _follow_targets(self, before: Layout, plane: Floats | None = None) -> None:
        """Carry each cursor along with the target that it was nearest."""
        self.sliding = True
        for space in self.document.layout.spaces:
            if space.targets:
                hand = self.stage.hand(space.name)
                place = space.positions[
                    np.argmin(lengths(before.space(space.name).positions - hand.goal))
                ]
                normal = self.view.direction
                hand.glide(place if plane is None else place + ((plane - place) @ normal) * normal)

    # The view

    def set_view(self, view: View) -> None:
        self.view, self._goal = view, None

    def resize(self, width: int, height: int, *, reframe: bool) -> None:
        self.view = replace(self.view, width=max(width, 1), height=max(height, 1))
        if reframe:
            self.set_view(self._framed((self._goal or self.view).direction))

    def look(self, direction: Floats | None = None) -> None:
        """Ease to a view of the character and all targets, along `direction` if one is given."""
        self._goal = self._framed(
            (self._goal or self.view).direction if direction is None else direction
        )

    def _home_direction(self) -> Floats:
        view = self.document.layout.view
        if view is None:
            return _INTO_THE_ROOM if self.mode == "live" else FRONT
        return view

    def _framed(self, direction: Floats) -> View:
        layout, character = self.document.layout, self.document.character
        targets = [target for space in layout.spaces for target in space.targets]
        poses = [t.pose for t in targets[:: 1 + len(targets) // _FRAMED_POSES]] or [
            character.stance
        ]
        surface = np.vstack(
            [character.vertices(p)[:: 1 + len(character.mesh) // 500] for p in poses]
        )
        places = np.reshape([target.position for target in targets], (-1, 1, 3))
        cubes = box_corners(places + 0.05 * character.size * np.array([[-1], [1]]))
        room = box_corners(self.volume)[: 8 * (self.mode == "live")]
        margin = 1.2 if self.mode == "live" else 1.1
        points = np.vstack([surface, cubes, room, self.dome.outline()])
        inset = TIMELINE_HEIGHT * (self.mode == "shot")
        return self.view.looking(direction).framing(points, margin, inset)
