"""The document on a transport: here, or in the live loop while a show needs one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.behaviour.scene import SLOWEST
from spatialkey.document.document import Document
from spatialkey.document.edits.takes import Takes
from spatialkey.live.transport import RemoteTransport
from spatialkey.motion.inputs import Input
from spatialkey.motion.sound import Sound
from spatialkey.stage.frame import PAD
from spatialkey.stage.recording import CursorKey
from spatialkey.stage.take import Take
from spatialkey.stage.transport import Options, Transport, TransportState
from spatialkey.studio.speaker import Speaker

SPEEDS = (1.0, 0.75, 0.5, 0.25, 0.125, 0.05, 0.025, 1 / SLOWEST)
_GOAL_SECONDS = 0.4  # For which a cursor counts as being where it was sent.


class Deck:
    """
    Attributes:
        status: as of the last `refresh`.
        redirect: is given each place that the cursor is moved to, and whether it glides there. It
            says where it goes, if anywhere.
    """

    def __init__(
        self,
        document: Document,
        takes: Takes,
        say: Callable[[str], None],
        clock: Callable[[], float],
    ) -> None:
        self._document, self._takes, self._say, self._clock = document, takes, say, clock
        self.speaker = Speaker()
        self.redirect: Callable[[Floats, bool], Floats | None] = lambda place, glide: place
        self._goal: tuple[CursorKey, Floats, float] | None = None
        self._bind(Transport(document.project.actors, document.project.scenery, clock))

    @property
    def state(self) -> TransportState:
        return self.status.state

    @property
    def options(self) -> Options:
        return self.status.options

    @property
    def chosen(self) -> CursorKey:
        return self._document.state.actor, self._document.state.space or PAD

    @property
    def cursor(self) -> Floats:
        """The chosen one's place, in its actor's own frame."""
        if (goal := self._goal) and goal[0] == self.chosen and self._clock() < goal[2]:
            return goal[1]
        trail = self.status.trails.get(self.chosen)
        return np.zeros(3) if trail is None else trail[-1]

    @property
    def extent(self) -> float:
        """Where the take or its sound ends, whichever is later."""
        take = self._document.take
        return max(take.end if take else 0.0, self._takes.sound_end)

    def use(self, remote: RemoteTransport | None) -> None:
        """Go on with the live loop's transport, or else with one of our own."""
        old, before, project = self.transport, self.status, self._document.project
        if remote is old or (remote is None and isinstance(old, Transport)):
            return
        old.close()
        self._bind(remote or Transport(project.actors, project.scenery, self._clock))
        changed = {k: v for k, v in vars(before.options).items() if v != getattr(Options(), k)}
        self.transport.set(**changed)
        if self.transport.state == "live":
            for key, trail in before.trails.items():
                if key[1] != PAD:
                    self.transport.place_cursor(key, trail[-1])
            if before.state != "live":
                self.transport.seek(before.playhead)
            if before.state == "playing":
                self.transport.play()
        self.refresh()

    def tick(self) -> None:
        self._pass_on()
        self.transport.advance()
        self.refresh()

    def refresh(self) -> None:
        self._pass_on()
        self.status = status = self.transport.status()
        take, sound, recording = self._document.take, self._takes.sound, self.transport.recording
        runs = status.state in ("playing", "recording") and not (recording and recording.is_new)
        if runs and not status.behind and take and take.sound and isinstance(sound, Sound):
            self.speaker.follow(sound, status.playhead - take.sound.start, status.options.speed)
        else:
            self.speaker.pause()

    def close(self) -> None:
        """A live loop goes on, and so does its recording."""
        if isinstance(self.transport, Transport):
            self.transport.close()
        self.speaker.close()

    # The buttons

    def set(self, **options: Any) -> None:
        self._do(self.transport.set, **options)

    def stop(self) -> None:
        self._do(self.transport.stop)

    def end_recording(self) -> None:
        if self.state == "recording":
            self.stop()

    def go_live(self) -> None:
        if self.state != "live":
            self._do(self.transport.go_live)

    def command(self, name: str) -> None:
        self._do(self.transport.command, name)

    def seek(self, seconds: float) -> None:
        self._do(self.transport.seek, seconds)
        take, sound = self._document.take, self._takes.sound
        if self.state == "parked" and take and take.sound and isinstance(sound, Sound):
            self.speaker.play_grain(sound, self.status.playhead - take.sound.start)

    def toggle_playing(self) -> None:
        self._do(
            self.transport.stop if self.state in ("playing", "recording") else self.transport.play
        )

    def toggle_recording(self, *, new: bool = False) -> None:
        """A `new` take keeps the sound of the last."""
        if self.state == "recording":
            self.stop()
            return
        document, take = self._document, self._document.take
        if document.actor.only_blends and not document.space.targets:
            raise SpatialkeyError(f"space {quoted(document.space.name)} has no targets to perform")
        if new and take and take.sound:
            self.new_take()
        self._do(self.transport.record, new=take is None or (new and not take.sound))

    def choose_take(self, name: str) -> None:
        self.end_recording()
        self._document.look_at(take=name)
        self.set(range=None)
        self.seek(0)

    def new_take(self) -> None:
        self.end_recording()
        self._takes.add_blank()
        self.choose_take(self._takes.require().name)
        if not self.options.armed:
            self.go_live()

    def change_speed(self, slower: int) -> None:
        now = int(np.abs(np.log(np.divide(SPEEDS, self.options.speed))).argmin())
        self.set(speed=SPEEDS[min(max(now + slower, 0), len(SPEEDS) - 1)])

    # Performing

    def move_cursor(self, place: Floats, *, glide: bool = False) -> None:
        self._pass_on()
        if (goal := self.redirect(place, glide)) is not None:
            self._goal = self.chosen, goal, self._clock() + _GOAL_SECONDS
            self.transport.move_cursor(self.chosen, goal, glide)

    def place_cursor(self, place: Floats, space: str | None = None) -> None:
        """Without performing."""
        self._pass_on()
        key = self.chosen[0], space or self.chosen[1]
        self._goal = key, place, self._clock() + _GOAL_SECONDS
        self.transport.place_cursor(key, place)

    def send(self, event: Input, actor: str | None = None) -> None:
        self._pass_on()
        self.transport.send(actor or self._document.state.actor, event)

    def _do(self, method: Callable[..., object], *arguments: object, **options: object) -> None:
        self._pass_on()
        method(*arguments, **options)
        self.refresh()

    def _bind(self, transport: Transport | RemoteTransport) -> None:
        self.transport, self.status, transport.on_take = transport, transport.status(), self._keep
        self._passed: dict[str, object] = {}
        self._pass_on()

    def _pass_on(self) -> None:
        """Whatever has changed in the document."""
        project, transport = self._document.project, self.transport
        if self._is_news("stage", (project.actors, project.scenery)):
            transport.set_stage(project.actors, project.scenery)
        if self._is_news("chosen", self.chosen):
            transport.set(chosen=self.chosen)
        if transport.state == "recording":
            self._passed.pop("take", None)
        elif self._is_news("take", self._document.take):
            transport.set(sound_end=self._takes.sound_end)
            transport.set_take(self._document.take)

    def _is_news(self, topic: str, value: object) -> bool:
        news = topic not in self._passed or self._passed[topic] != value
        self._passed[topic] = value
        return news

    def _keep(self, take: Take, is_new: bool) -> None:
        take = self._takes.keep(take, is_new=is_new)
        self._say(f"Recorded {quoted(take.name)}, {take.length:.1f} s. Ctrl+E exports it.")
