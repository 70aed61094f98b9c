"""The only clock: playing, recording, seeking and looping a take, or performing freely."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.step import STEP
from spatialkey.motion.inputs import Input
from spatialkey.motion.path import MAX_SECONDS, CursorPath
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.scenery.description import Scenery
from spatialkey.stage.actor import Actor
from spatialkey.stage.controls import LiveControls
from spatialkey.stage.frame import PAD, Frame
from spatialkey.stage.inputs import Inputs
from spatialkey.stage.loops.closing import SHORTEST_LOOP, LoopView
from spatialkey.stage.performance import Performance
from spatialkey.stage.recording import CursorKey, Entry, Overdub, Recording
from spatialkey.stage.seeker import Seeker, steps_in_common
from spatialkey.stage.stage import Stage
from spatialkey.stage.take import BARE, Take

# `live` is off the timeline: the stage as it is now obeys whatever is done. `parked` shows the take
# at the playhead.
TransportState = Literal["live", "parked", "playing", "recording"]
# After a longer stall, such as a sleeping laptop's, the missed time is dropped.
_MOST_CATCH_UP = 2.0
_LAST_STEP = round(MAX_SECONDS / STEP)


@dataclass(frozen=True)
class Options:
    """
    Attributes:
        speed: seconds of the take for each second of the clock.
        count_in: seconds of the clock, during which the take leads up to a recording.
        range: the seconds that loop, and that a recording punches in over.
        armed: whether any input records from the playhead, in place of what came after.
        run_on: whether playing goes on past the take's end.
        sound_end: the second of the take at which its sound ends.
        chosen: the cursor that a recording takes over even if it is not moved.
    """

    loop: bool = False
    speed: float = 1.0
    count_in: float = 2.0
    range: tuple[float, float] | None = None
    armed: bool = False
    run_on: bool = False
    sound_end: float = 0.0
    chosen: CursorKey | None = None


class Status(NamedTuple):
    """All that a window shows of a transport.

    Attributes:
        behind: seconds that are still to be simulated before the playhead is reached.
        trails: for each live cursor, (n, 3) places that end where it is.
        recording: the second at which it begins, and those at which each of its layers did.
    """

    state: TransportState
    playhead: float
    behind: float
    options: Options
    markers: tuple[float, ...]
    frame: Frame
    trails: Mapping[CursorKey, Floats]
    recording: tuple[float, Mapping[CursorKey, float]] | None


class Transport:
    """Args:
        patience: the most seconds that one call spends on simulating a stage with a history.

    Attributes:
        on_take: is given each take as its recording ends, and whether it is a new one.
        on_entry: is given each step of a recording, for anything that keeps a copy.
    """

    def __init__(
        self,
        actors: Sequence[Actor],
        scenery: Scenery = BARE,
        clock: Callable[[], float] = time.perf_counter,
        patience: float = 0.1,
    ) -> None:
        self.actors, self._scenery = tuple(actors), scenery
        self._clock, self._patience = clock, patience
        self.options, self.controls = Options(), LiveControls()
        self.controls.set_actors(actors)
        self.state: TransportState = "live"
        self.on_take: Callable[[Take, bool], object] = lambda take, is_new: None
        self.recording: Recording | None = None
        self.on_entry: Callable[[Recording, Entry], object] = lambda recording, entry: None
        self._take: Take | None = None
        self._overdub: Overdub | None = None
        self._loop: LoopView | None = None
        self._step, self._owed, self._markers = 0, 0.0, set[int]()
        self._seeker, self._free = Seeker(), Stage(actors, scenery)
        self._then = clock()

    @property
    def stage(self) -> Stage:
        return self._free if self.state == "live" else self._seeker.playback.stage

    @property
    def take(self) -> Take:
        """The one on the timeline, or else a blank one."""
        return self._take or self._blank()

    @property
    def shown_take(self) -> Take:
        """The one that the stage plays, unless it is live."""
        return self._seeker.playback.take

    @property
    def playhead(self) -> float:
        return self._step * STEP

    def status(self) -> Status:
        lanes = None
        if recording := self.recording:
            since = recording.since | {(a, PAD): step for a, step in recording.taken.items()}
            since |= {key[:2]: each.start for key, each in recording.direct.items()}
            lanes = recording.start * STEP, {key: step * STEP for key, step in since.items()}
        return Status(
            self.state,
            self.playhead,
            self._behind() * STEP,
            self.options,
            tuple(step * STEP for step in sorted(self._markers)),
            self._closed(self.stage.frame(detail=True)),
            {key: np.array([*c.trail, c.position]) for key, c in self.controls.cursors.items()},
            lanes,
        )

    def _closed(self, frame: Frame) -> Frame:
        """A closed loop is shown so, unless it is being performed over."""
        if self.state in ("live", "recording") or self.stage.has_history:
            return frame
        take, playing, view = self.shown_take, self.state == "playing", self._loop
        if not take.loop or take.duration < SHORTEST_LOOP:
            return frame
        if not (view and view.take is take and view.simulated == playing):
            view = self._loop = LoopView(take, playing)
        return view.closed(frame, self.playhead)

    # What there is to play

    def set(self, **options: Any) -> None:
        self.options = replace(self.options, **options)

    def set_stage(self, actors: Sequence[Actor], scenery: Scenery) -> None:
        """A layer is of one set of targets, so any change but a dial's ends a recording."""
        alike = (
            scenery is self._scenery
            and len(actors) == len(self.actors)
            and all(
                new.layout is old.layout and new.stands_like(old)
                for new, old in zip(actors, self.actors, strict=True)
            )
        )
        if not alike and self.recording:
            self.stop()
        self.actors, self._scenery = tuple(actors), scenery
        self.controls.set_actors(actors)
        if self.state == "live":
            self._set_free(self._free)
        elif not alike:
            self._cue(self._step)

    def set_take(self, take: Take | None) -> None:
        """While recording, the take that is being recorded into stays."""
        before, self._take = self._take, take
        if self.state in ("parked", "playing") and take is not before:
            if (
                before
                and take
                and self.state == "playing"
                and steps_in_common(before, take) == math.inf
            ):
                self._seeker.playback.take = take
            else:
                self._cue(min(self._step, self._extent()))

    # Live inputs

    def touch(self, key: CursorKey) -> bool:
        """Take up a cursor. Says whether a take had it until now."""
        self._wake(key[0])
        cursor = self.controls.cursors[key]
        if taken := self.state != "live" and not cursor.touched:
            self._follow_stage()
        cursor.touched = True
        return taken

    def move_cursor(self, key: CursorKey, place: Floats, glide: bool = False) -> None:
        """A `glide` is for a distant place."""
        if cursor := self.controls.cursors.get(key):
            (cursor.glide if self.touch(key) or glide else cursor.move)(place)

    def place_cursor(self, key: CursorKey, place: Floats) -> None:
        """Move it without performing: a take that is shown stays so."""
        if (cursor := self.controls.cursors.get(key)) and self.state == "live":
            cursor.glide(place)

    def send(self, actor: str, event: Input) -> None:
        """It arrives at the next step."""
        if actor not in self.stage.drivers:
            self.go_live()
        driver = self.stage.drivers[actor]
        if (commands := driver.commands(event)) is not None:
            for command in commands:
                self.command(command.name, command.value)
            return
        driver.check(event)
        ours = self.state == "live" or (self._overdub and actor in self._overdub.taken)
        if not self.controls.hold(actor, event):
            self._wake(actor)
        elif not (ours or self.controls.wants(actor)):
            return
        self.controls.queue(actor, [event])

    # The buttons

    def go_live(self) -> None:
        """Go on freely from what is shown."""
        self._end_recording()
        if self.state != "live":
            self._follow_stage()
            stage = self._seeker.release()
            self.state, self._overdub, self._step = "live", None, max(self._step, 0)
            self._set_free(stage)
            for name in self._free.drivers:
                self.controls.take_over(name, self._free.releases(name))

    def seek(self, seconds: float) -> None:
        self._end_recording()
        self._run("playing" if self.state == "playing" else "parked")
        self._cue(min(max(round(seconds / STEP), 0), self._extent()))

    def play(self) -> None:
        self._end_recording()
        start, end = self._stretch()
        if self.options.armed and self._step >= end and not self.options.range:
            self._record(self._step, 0, rewriting=True)
        elif end <= start and not self.options.run_on:
            raise SpatialkeyError("there is nothing to play yet; record first, or choose a sound")
        else:
            self._run("playing")
            self._cue(self._step if start <= self._step < end else start)

    def record(self, *, new: bool = False, count_in: bool = True) -> None:
        """Over the range if there is one, or else from the playhead. A `new` take starts at 0."""
        self._end_recording()
        if new:
            self.go_live()
            self._take, self._step, self._markers = None, 0, set()
            self.set(range=None, sound_end=0.0)
        start = round(self.options.range[0] / STEP) if self.options.range else max(self._step, 0)
        seconds = self.options.count_in * bool(count_in and self._extent())
        self._record(start, round(seconds * self.options.speed / STEP))

    def stop(self) -> None:
        """Pause a take that is playing, or end a recording."""
        if recording := self.recording:
            self._end_recording()
            if not self.options.armed:
                self.go_live()
                self._step = recording.start
        elif self.state == "playing":
            self._run("parked")
            self._cue(min(self._step, self._extent()))

    def command(self, name: str, value: float = 1.0) -> None:
        """One of a scene's: checkpoint, rewind, replay, reset or slow."""
        if name == "slow":
            self.set(speed=1 / value)
        elif name == "checkpoint":
            self._markers.add(max(self._step, 0))
        else:
            self._end_recording()
            if name != "replay" or self._step >= self._extent():
                self._run("parked")
                self._cue(0 if name == "reset" else self._marker_before(self._step))
            if name == "replay" and self._step < self._extent():
                self.play()

    # Time

    def advance(self) -> None:
        """Make as many ticks as the clock has moved, however seldom this is called."""
        now = self._clock()
        self._then = max(self._then, now - _MOST_CATCH_UP)
        count = int((now - self._then) / STEP + 1e-6)
        self._then += count * STEP
        self.tick(count)

    def tick(self, count: int = 1) -> None:
        """For a caller that keeps the time itself: `count` times `STEP` on the clock."""
        deadline = self._clock() + self._patience
        if self._behind():
            if not self._seeker.catch_up(self._step, lambda: self._clock() > deadline):
                return
            self._follow_stage()
        cursors = self.controls.cursors.values() if count and self.state != "parked" else ()
        paths = [(cursor, cursor.steps(count, STEP)) for cursor in cursors]
        for index in range(count if self.state != "parked" else 0):
            for cursor, path in paths:
                if cursor.touched or self.state == "live":
                    cursor.position = path[index]
            history = self.stage.has_history
            self._owed += self.options.speed if history or self.state != "live" else 1
            if self._owed > 1 - 1e-9:
                self._owed -= 1
                self._make_step()
            if self.state == "parked" or self._behind() or (history and self._clock() > deadline):
                break

    def close(self) -> None:
        self._end_recording()
        self._free.close()
        self._seeker.close()

    def _make_step(self) -> None:
        stage, controls = self.stage, self.controls
        if self.state == "live":
            controls.physics = {}
            stage.step({actor.name: controls.inputs(actor) for actor in self.actors})
        else:
            self._roll()
        for cursor in controls.cursors.values():
            cursor.trail.append(cursor.position)
        replaying = self.state == "playing" and not (self._overdub and self._overdub.taken)
        commands, stage.commands = stage.commands, []
        for command in commands:
            if not replaying or command.name in ("slow", "checkpoint"):
                self.command(command.name, command.value)

    def _roll(self) -> None:
        """One step along the timeline."""
        overdub, recording, seeker = self._overdub, self.recording, self._seeker
        assert overdub
        self._step += 1
        if self._step <= 0:
            self._count_in(overdub)
            return
        inputs = seeker.playback.inputs()
        for name, each in inputs.items():
            self.controls.follow(name, each.seen_cursors())
        entry = self._entry(overdub)
        inputs = overdub.over(inputs, entry)
        seeker.advance(inputs, faithful=bool(recording) or not overdub.changes_the_take)
        if recording and self._step >= recording.start:
            self._keep(recording, entry)
        start, end = self._stretch()
        if recording:
            if self._step >= self._recording_end(recording):
                self.stop()
        elif self._step >= end and self.options.loop and start < end:
            self._cue(start)
        elif self._step >= end and self.options.armed:
            self.stop()
        elif self._step >= (_LAST_STEP if self.options.run_on else end):
            self.go_live()
            self._step = start

    def _count_in(self, overdub: Overdub) -> None:
        """Before the take's start. At the start itself, the bodies begin afresh."""
        entry = self._entry(overdub)._replace(step=0)
        if self._step == 0 and overdub.start == 0 and self.recording:
            self._seeker.open(overdub.take, 0, partial(overdub.over, entry=entry))
            self._keep(self.recording, entry)
        elif self._step == 0:
            self._seeker.open(overdub.take, 0)
        elif not self.stage.has_history:
            still = {each.actor.name: each.at(0.0) for each in overdub.take.performances}
            self.stage.step(overdub.over(still, entry))

    def _entry(self, overdub: Overdub) -> Entry:
        controls, events, physics = self.controls, {}, dict[str, PhysicsSettings]()
        if self._step > overdub.start:
            physics, controls.physics = controls.physics, {}
            for name in self.stage.drivers:
                if name not in overdub.taken and controls.wants(name):
                    controls.take_over(name, self.stage.releases(name))
                elif name not in overdub.taken:
                    continue
                events[name] = controls.events(name)
        places = {key: cursor.position for key, cursor in controls.cursors.items()}
        touched = [key for key, cursor in controls.cursors.items() if cursor.touched]
        return Entry(self._step, places, touched, events, physics, dict(controls.direct))

    def _keep(self, recording: Recording, entry: Entry) -> None:
        self.on_entry(recording, entry)
        recording.add(entry)

    def _record(self, start: int, lead: int, *, rewriting: bool = False) -> None:
        take, span = self.take.restaged(self.actors, self._scenery), self.options.range
        take = replace(take, performances=tuple(each.in_layers for each in take.performances))
        end = span[1] if span and span[1] < take.length - STEP and not rewriting else None
        self._run("recording")
        self.recording = self._overdub = Recording(
            take, self.actors, start, end, is_new=self._take is None, rewriting=rewriting
        )
        self._markers = {step for step in self._markers if step <= start or not rewriting}
        self._step = start - lead
        self._seeker.open(take, max(self._step, 0))
        self._seeker.forget_after(start)
        self.controls.let_go()
        self._follow_stage()
        if (chosen := self.options.chosen) and (cursor := self.controls.cursors.get(chosen)):
            # An actor with both targets and keys keeps whichever of them is left alone.
            actor = self.actors[[a.name for a in self.actors].index(chosen[0])]
            cursor.touched = not (actor.behaviour and actor.layout) or not take.length
        if self._step == 0:
            self._count_in(self.recording)

    def _recording_end(self, recording: Recording) -> int:
        """It stops at the end of the range, or else of the sound."""
        span, sound = self.options.range, round(self.options.sound_end / STEP)
        end = round(span[1] / STEP) if span else sound
        return end if end > recording.start else _LAST_STEP

    def _end_recording(self) -> None:
        """Its take goes on the timeline, parked where it ended."""
        if (recording := self.recording) is None:
            return
        take = recording.result({name: self.stage.releases(name) for name in recording.taken})
        self.recording, self._overdub, self.state = None, None, "parked"
        self._step = max(self._step, 0)
        if take:
            self._take = take
            self._seeker.recorded(take, exact=not (recording.since or recording.direct))
            self.on_take(take, recording.is_new)
        elif recording.changes_the_take:
            self._seeker.forget_after(-1)

    def _wake(self, actor: str) -> None:
        """For an input that performs."""
        if self.options.armed and self.state in ("parked", "playing"):
            self._record(self._step, 0, rewriting=True)
        elif self.state == "parked" or actor not in self.stage.drivers:
            self.go_live()

    def _run(self, state: TransportState) -> None:
        if self.state == "live":
            self._free.close()
        self.state, self._then = state, self._clock()

    def _cue(self, step: int) -> None:
        """Show the take from this step, with nothing over it."""
        self._step, take = step, self.take
        self._overdub = Overdub(take, self.actors, step) if self.state == "playing" else None
        self._seeker.open(take, step, scrubbing=self.state == "parked", looping=take.loop)
        self.controls.let_go()
        self._follow_stage()
        for cursor in self.controls.cursors.values():
            cursor.trail.clear()

    def _set_free(self, stage: Stage) -> None:
        if not stage.follow(self.actors, self._scenery):
            stage.close()
            first = {a.name: Inputs(self.controls.positions(a)) for a in self.actors}
            stage = Stage(self.actors, self._scenery, first)
        self._free = stage

    def _follow_stage(self) -> None:
        for name, each in self.stage.frame().actors.items():
            self.controls.follow(name, each.cursors)

    def _behind(self) -> int:
        return 0 if self.state == "live" else max(self._step - self._seeker.playback.step, 0)

    def _blank(self) -> Take:
        paths = (CursorPath.still(self.controls.positions(actor)) for actor in self.actors)
        return Take("take 1", tuple(map(Performance, self.actors, paths)), self._scenery)

    def _extent(self) -> int:
        """Where the take or its sound ends, whichever is later."""
        length = self._take.end if self._take else 0.0
        return math.ceil(max(length, self.options.sound_end) / STEP - 1e-6)

    def _stretch(self) -> tuple[int, int]:
        """What plays."""
        if span := self.options.range or (self._take and self._take.trim):
            return round(span[0] / STEP), round(span[1] / STEP)
        return 0, self._extent()

    def _marker_before(self, step: int) -> int:
        intervals = (round(a.scene.checkpoint_every / STEP) for a in self.actors if a.scene)
        regular = [(step - 1) // every * every for every in intervals if every]
        return max(each for each in (0, *self._markers, *regular) if each < step or not each)
