"""A live performance without sockets or a clock: the same input gives the same take."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown
from spatialkey.base.names import unused_name
from spatialkey.base.step import STEP
from spatialkey.base.typed_json import Fields
from spatialkey.control.editing import free_place
from spatialkey.control.layout import FRONT
from spatialkey.control.space import Target, as_position
from spatialkey.control.view import screen_axes
from spatialkey.live.accompanist import MOVED, Accompanist, uncued
from spatialkey.live.cues import read_cues
from spatialkey.live.director import Director
from spatialkey.live.hands import LiveHands
from spatialkey.live.mapping.controls import KEYBOARD, Control
from spatialkey.live.mapping.mapper import Mapped, Mapper
from spatialkey.live.mapping.mixer import DirectMixer
from spatialkey.live.mapping.model import Goal
from spatialkey.live.mapping.stored import MAPPING_KEYS, read_mappings
from spatialkey.live.remote import is_direction, obey
from spatialkey.live.setup import Piece, Setup
from spatialkey.motion.inputs import Input
from spatialkey.motion.layers.direct import DirectPass
from spatialkey.stage.frame import PAD, Frame
from spatialkey.stage.handles import Handle
from spatialkey.stage.project import Project
from spatialkey.stage.recording import CursorKey
from spatialkey.stage.stage import Stage
from spatialkey.stage.take import Take
from spatialkey.stage.transport import Transport
from spatialkey.tracking.calibration.file import from_json
from spatialkey.tracking.devices import Devices
from spatialkey.tracking.events import (
    BoneEvent,
    ButtonEvent,
    Command,
    ControlEvent,
    Direction,
    Notice,
    Packet,
    Sample,
    ShapeEvent,
    VisemeEvent,
)
from spatialkey.tracking.log import Gesture
from spatialkey.tracking.profile import BUTTON_ACTIONS, without_devices
from spatialkey.tracking.tracker import Tracker

_PATIENCE = 0.6 * STEP
_STEPS_A_DIAL = 4
# What each kind of tracker is likely to bring, by its protocol or else its port.
_BRINGS: dict[object, tuple[str, ...]] = {"microphone": ("speech",), 39540: ("face", "body")}
_BRINGS |= dict.fromkeys(("livelink", "webcam"), ("face", "rotation"))


class LiveRig:
    """
    Args:
        finished: is given each take as its recording ends, and whether it is a new one.

    Attributes:
        pieces: the show's stages, with the targets that were dropped. `piece` is the one in use.
        on_drop: is given the space and the place of a dropped target. By default it adds one.
        presses: how many times a button has gone down.
        director: runs the cues, and has the audience's camera.
    """

    def __init__(
        self,
        pieces: Sequence[Piece],
        setup: Setup,
        say: Callable[[str], None],
        finished: Callable[[Take, bool], None],
    ) -> None:
        self.pieces, self.piece, self._say = list(pieces), setup.piece, say
        self.steps = self.presses = 0
        self._script, actors = setup.script, self.project.actors
        self.transport = Transport(actors, self.project.scenery, patience=_PATIENCE)
        self.transport.on_take = finished
        sources, adapts = setup.sources or [Tracker(without_devices())], not setup.as_released
        self.devices = Devices(*(each.profile for each in sources), strict=not adapts)
        self.hands = LiveHands(self.devices, actors, say, adapts=adapts)
        self.hands.bind(setup.hands, automatic=not setup.hands)
        for number, (source, decoder) in enumerate(
            zip(sources, self.devices.decoders, strict=True)
        ):
            self.hands.calibrate(source.calibration, number)
            decoder.osc.directs = partial(
                self._directs, has_devices=adapts and source.profile.protocol != "commands"
            )
        self.mapper = Mapper(self.devices, self.hands, say, adopts=adapts)
        self.mapper.mappings = setup.mappings
        self.mapper.set_actors(actors)
        self.accompanist, self._mixer = Accompanist(say), DirectMixer()
        self.director = Director(
            self.pieces,
            setup,
            self.transport,
            self.hands,
            self.mapper,
            self.accompanist,
            self._choose,
            say,
        )
        self._dials: dict[str, dict[str, float]] = {}
        self._parts_at: dict[tuple[str, str], Floats] = {}
        self._speaks = adapts and any(s.profile.protocol == "microphone" for s in sources)
        self._prepare(sources)
        self.button: str | None = setup.button
        self.on_drop: Callable[[CursorKey, Floats], None] = self._add_target
        self._held: set[str] = set()
        self._anchors: dict[str, Floats] = {}
        self._recording = False
        if setup.script:
            self.transport.set_take(setup.script)
            self.transport.set(run_on=True)
            self.transport.play()

    @property
    def time(self) -> float:
        return self.steps * STEP

    @property
    def project(self) -> Project:
        return self.pieces[self.piece].project

    @property
    def camera(self) -> str:
        return self.director.camera

    def feed(self, packet: Packet, clock: float | None = None) -> bool:
        """Says whether the packet moved anything. `clock` is as `Devices.feed` takes it."""
        moved = False
        for event in self.devices.feed(packet, self.time, clock):
            try:
                if isinstance(event, Sample):
                    moved |= self.hands.drives(event.device)
                elif isinstance(event, ShapeEvent | BoneEvent | VisemeEvent):
                    moved = True
                elif isinstance(event, ControlEvent):
                    moved |= self._control(event)
                elif isinstance(event, Direction):
                    with located(f"OSC {quoted(event.address)}"):
                        obey(self.transport, *event, self.point)
                elif isinstance(event, Command):
                    self._command(event)
                elif isinstance(event, ButtonEvent):
                    self._button(event, packet)
                elif isinstance(event, Notice):
                    self._say(event.text)
            except SpatialkeyError as error:
                self._say(str(error))
        return moved

    def do(self, gesture: Gesture) -> None:
        """Something done in the window, in the plain values that the log keeps."""
        actions: dict[str, Callable[..., object]] = {
            "command": lambda *words: self._command(Command(*words)),
            "point": lambda space, *place: self.point(self._handle(space).key, as_position(place)),
            "input": self._send,
            "key": lambda action, space, down: self._act(
                action, self._handle(space).space.name, down
            ),
            "button": lambda action: setattr(self, "button", action),
            "bind": self.hands.bind,
            "calibrate": lambda content, source=0: self.hands.calibrate(
                content and from_json(content), source
            ),
            "press": self._press_key,
            "mappings": lambda content: setattr(
                self.mapper, "mappings", read_mappings(Fields(content, MAPPING_KEYS))
            ),
            "learn": self._learn,
            "teach": lambda space: setattr(self.mapper, "teaching", space),
            "example": lambda space, target: self.mapper.add_example(space, target, self.time),
            "cues": lambda rows: self.director.cues.change(
                read_cues(Fields({"cues": rows}, ("cues",)))
            ),
            "physics": self._set_physics,
            "end": lambda: None,
        }
        try:
            actions[gesture[0]](*gesture[1:])
        except SpatialkeyError as error:
            self._say(str(error))

    def set_project(self, piece: int, project: Project) -> None:
        """Take up an edit. A take is of one layout, so a recording goes on in a new take."""
        before = self.transport.actors
        self.pieces[piece] = self.pieces[piece]._replace(project=project)
        if piece == self.piece:
            if [a.character for a in before] != [a.character for a in project.actors]:
                self._mixer.forget()
                self.director.release()
            self._set_stage()
            if [(a.name, a.layout) for a in before] != [(a.name, a.layout) for a in project.actors]:
                self.hands.set_actors(project.actors)
                self.mapper.set_actors(project.actors)

    def point(self, key: CursorKey, place: Floats) -> None:
        """As the mouse does, which has any space that no hand has."""
        for space, handle in self.hands.handles.items():
            if handle.key == key:
                self.transport.touch(key)
                self.hands.point(space, place)

    def step(self) -> Frame:
        transport = self.transport
        if self._recording and not transport.recording:
            self._begin_take()
        if transport.state != "recording":
            self._anchors, self._parts_at = {}, {}
        mapped = self._step_mappings()
        cursors = {s: transport.controls.cursors[h.key] for s, h in self.hands.handles.items()}
        for space, place in self.hands.step(self.time).items():
            player: object = None
            if space in mapped.places:
                player, place = "mapped", mapped.places[space]
            if axes := mapped.axes.get(space):
                shares = (box := self.hands.boxes[space]).shares(place)
                shares[list(axes)] = list(axes.values())
                player, place = (player, *axes), box.place(shares)
            is_played, place = self.accompanist.cursor(space, player, place)
            hand = place if player else self.hands.place(space)
            is_free = transport.state == "live" or (is_played and transport.state != "parked")
            if is_free or cursors[space].touched or self._takes_over(space, hand):
                cursors[space].touched = True
                cursors[space].move(place)
        transport.tick()
        for space, cursor in cursors.items():
            if transport.state != "live" and not cursor.touched:
                self.hands.put(space, cursor.position)
        self.steps += 1
        return transport.stage.frame()._replace(time=self.time)

    def _step_mappings(self) -> Mapped:
        """Do all that they ask but for the cursors. In a panic they ask only for commands."""
        mapped = self.mapper.step(self.steps)
        for command in mapped.commands:
            self._fire(command)
        if mapped.dials != self._dials and self.steps % _STEPS_A_DIAL == 0:
            self._dials = mapped.dials
            self._set_stage()
        if self.hands.panicked:
            mapped = Mapped({}, {}, [], {}, [])
        cued = self.accompanist.begin_step(self.hands.handles)
        covered = {(actor, uncued(part.name)) for actor, part, _ in cued}
        live = [each for each in mapped.direct if (each[0], each[1].name) not in covered]
        passes = self._mixer.step([*live, *cued, *self.director.expression])
        self.transport.controls.direct = {
            actor: [each for each in own if self._is_heard(actor, each)]
            for actor, own in passes.items()
        }
        whole = {space for space, axes in mapped.axes.items() if len(axes) > 1}
        taken = self.accompanist.looping | mapped.places.keys() | whole
        self.hands.leave(taken | {"speech"} if self._speaks else taken, self.mapper.devices_in_use)
        return mapped

    def _is_heard(self, actor: str, live: DirectPass) -> bool:
        """As a hand: over a take that has the same part, only in a recording and once it moves."""
        transport, name = self.transport, live.part.name
        performance = transport.shown_take.performance(actor) if transport.state != "live" else None
        if not (performance and any(each.part.name == name for each in performance.direct_layers)):
            return True
        anchor = self._parts_at.setdefault((actor, name), live.values)
        if anchor.shape == live.values.shape and abs(anchor - live.values).max() <= MOVED:
            return False
        self._parts_at[actor, name] = live.values[:0]
        return transport.state == "recording"

    def _set_stage(self) -> None:
        """Mapped dials are performed, and so are no edit of the project."""
        actors = [
            replace(actor, physics=replace(actor.physics, **dials)) if dials else actor
            for actor in self.project.actors
            for dials in [dict[str, Any](self._dials.get(actor.name, {}))]
        ]
        self.transport.set_stage(actors, self.project.scenery)

    def _prepare(self, sources: Sequence[Tracker]) -> None:
        """So that neither a first face nor a change of character stalls the show."""
        profiles = [each.profile for each in sources]
        kinds = [k for p in profiles for k in _BRINGS.get(p.protocol, _BRINGS.get(p.port, ()))]
        for _, project in self.pieces:
            if project.lead.character is not self.project.lead.character:
                Stage(project.actors, project.scenery).close()
            self.mapper.prepare(project.lead, kinds)

    def _directs(self, address: str, *, has_devices: bool) -> bool:
        return is_direction(self.project.actors, address, has_devices=has_devices)

    def _takes_over(self, space: str, hand: Floats | None) -> bool:
        """A hand has what a take leaves still. In a recording, it also has whatever it moves."""
        transport, (actor, name) = self.transport, self.hands.handles[space].key
        performance = transport.shown_take.performance(actor)
        if transport.state == "parked" or performance is None:
            return False
        if hand is None or self.hands.panicked:
            return self.hands.panicked
        if not (performance.log if name == PAD else name in performance.moving_spaces):
            return transport.state == "playing" or performance.is_blank or self._moved(space, hand)
        return transport.state == "recording" and self._moved(space, hand)

    def _moved(self, space: str, hand: Floats) -> bool:
        return bool(lengths(hand - self._anchors.setdefault(space, hand)) > MOVED)

    def _begin_take(self) -> None:
        transport = self.transport
        transport.set(
            chosen=transport.options.chosen or next(iter(self.hands.handles.values())).key
        )
        if self._script:
            transport.set_take(self._script)
            transport.seek(0)
            transport.set(chosen=None)
        transport.record(new=not self._script, count_in=False)
        if transport.recording:
            transport.recording.as_seen = bool(self._script)

    def _handle(self, name: str) -> Handle:
        if name not in self.hands.handles:
            raise unknown("space", name, self.hands.handles)
        return self.hands.handles[name]

    def _send(self, actor: str, name: str, values: Sequence[float], text: str) -> None:
        self.transport.send(
            self.project.actor(actor).name, Input(name, tuple(map(float, values)), text)
        )

    def _set_physics(self, dials: dict[str, Any]) -> None:
        lead = self.project.lead
        self.set_project(
            self.piece,
            self.project.with_actor(replace(lead, physics=replace(lead.physics, **dials))),
        )

    def _command(self, command: Command) -> None:
        if command.name == "record":
            self._recording = True
        elif command.name == "stop":
            self._recording = False
            self.transport.stop()
        elif command.name == "panic" and not self.hands.panicked:
            if not self.transport.recording:
                self.transport.go_live()
            self.hands.panic()
            self.director.release()
            self._say("panic: easing to rest, until told to resume")
        elif command.name == "resume":
            self.hands.panicked = False
        elif command.name == "layout":
            self._choose(command.argument or "")
        elif command.name == "centre":
            self.mapper.centre()
        elif command.name != "panic":
            self.director.obey(command, self.piece)

    def _fire(self, command: Command) -> None:
        """From a control, which has one press both to begin a thing and to end it."""
        if command.name == "record" and self.transport.recording:
            command = Command("stop")
        elif command.name == "panic" and self.hands.panicked:
            command = Command("resume")
        try:
            self._command(command)
        except SpatialkeyError as error:
            self._say(str(error))

    def _control(self, event: ControlEvent) -> bool:
        control = Control(event.device, event.name)
        for command in self.mapper.hear(control, event.value, self.time):
            self._fire(command)
        return self.mapper.uses(control)

    def _press_key(self, key: str, down: bool) -> None:
        event = ControlEvent(KEYBOARD, "".join(key), float(bool(down)))
        self.devices.hear(event, 0, self.time)
        self._control(event)

    def _learn(self, *words: str) -> None:
        if goal := Goal(*map("".join, words)) if words else None:
            goal.check()
        self.mapper.learn(goal, self.time)

    def _button(self, event: ButtonEvent, packet: Packet) -> None:
        """One that is mapped does only that."""
        device = event.device if isinstance(event.device, str) else f"hand {event.device}"
        control = ControlEvent(device, f"button {event.button}", float(event.down))
        self.devices.hear(control, packet.source, self.time)
        number = self.devices.decoders[packet.source].profile.button_number
        if not self._control(control) and (packet.channel != "tcp" or event.button == number):
            self._press(event)

    def _choose(self, name: str) -> int:
        """Only among the layouts that were opened at the start: a packet never names a file."""
        titles = [piece.title for piece in self.pieces]
        choices = {str(n + 1): n for n in range(len(titles))} | {t: n for n, t in enumerate(titles)}
        if name not in choices:
            raise unknown("layout in this show called", name, titles)
        if choices[name] != self.piece:
            self.piece = choices[name]
            self.director.release()
            self.set_project(self.piece, self.project)
            self.transport.go_live()
            self.transport.set_take(None)
            self.transport.set(chosen=None)
            self.hands.refit()
            self._say(f"the layout is now {titles[self.piece]}")
        return self.piece

    def _press(self, event: ButtonEvent) -> None:
        self.presses += event.down
        for space in self.hands.spaces_of(event.device):
            if event.down != (space in self._held):  # Some devices repeat their state.
                self._held ^= {space}
                for action in (self.button,) if event.down else BUTTON_ACTIONS:
                    self._act(action, space, event.down)

    def _act(self, action: str | None, space: str, down: bool) -> None:
        key, _, layout = self.hands.handles[space]
        if action == "clutch":
            self.hands.clutch(space, down)
        elif action == "grab":
            self.hands.grab(
                space, down, self.transport.controls.positions(self.project.actor(key[0]))
            )
        elif action == "drop" and down and layout:
            place = self.hands.place(space)
            self.on_drop(
                key, self.transport.controls.cursors[key].position if place is None else place
            )

    def _add_target(self, key: CursorKey, place: Floats) -> None:
        actor = self.project.actor(key[0])
        space = (layout := actor.require_layout()).space(key[1])
        target = Target(
            unused_name(f"pose {len(space.targets) + 1}", space.names),
            free_place(layout, space, place, screen_axes(FRONT)),
            layout.pose(self.transport.controls.positions(actor)),
        )
        actor = replace(actor, layout=layout.with_space(space.with_target(target)))
        self.set_project(self.piece, self.project.with_actor(actor))
        self._say(f"dropped {quoted(target.name)} in {space.name}")
