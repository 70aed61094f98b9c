"""The tracker, the streams and the layouts to switch among. Any of them needs the live loop."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.document.document import Document
from spatialkey.live.hands import HandReport
from spatialkey.live.link import LiveLink
from spatialkey.live.process import Snapshot
from spatialkey.live.setup import Setup, admitted
from spatialkey.live.transport import RemoteTransport
from spatialkey.live.wire import Message
from spatialkey.stage.actor import Actor
from spatialkey.stage.cameras import FULL
from spatialkey.stage.frame import PAD
from spatialkey.stage.handles import Handle, handles_of
from spatialkey.studio.audience.audience import Audience
from spatialkey.studio.audience.settings import AudienceSettings
from spatialkey.studio.show.dome import Dome
from spatialkey.studio.show.guides import Guides
from spatialkey.studio.show.inputs import ShowInputs
from spatialkey.studio.show.playbook import Playbook
from spatialkey.tracking.calibration.file import load_calibration, to_json
from spatialkey.tracking.calibration.fitting import Calibration
from spatialkey.tracking.network import Address
from spatialkey.tracking.profile import Profile, load_profile, save_profile
from spatialkey.tracking.streams.settings import Streams


class Show:
    """Outlasts a session, so that opening another file keeps the tracker's set-up.

    Attributes:
        connected: whether the trackers are listened to. `streaming` is the same for the streams.
        performing: whether cues, loops or mapped keys have been used, which need the loop too.
        file: the show file that it was opened from or saved to.
        unconfirmed: whether that asks for something that the user has not yet allowed.
        hands: the devices that were chosen for spaces. With none, the first to turn up are taken.
        camera: the name of the audience's. It follows the loop's, if that is changed there.
        documents: the show's layouts, of which `document` is open.
        transport: the live loop's, once it runs.
        last_bound: the device that each space had when it was last connected.
        wanted: the document that the show has switched to, for the window to take up.
        over: whether a performance that the command line started has run its time.
    """

    document: Document
    say: Callable[[str], None]

    def __init__(self) -> None:
        self.link: LiveLink | None = None
        self.transport: RemoteTransport | None = None
        self.documents: list[Document] = []
        self.connected = self.streaming = self.over = False
        self.guides, self.dome = Guides(), Dome(self.documents)
        self.inputs, self.playbook = ShowInputs(), Playbook(self._edit, self._ask)
        self.hands, self.button = dict[str, str](), self.profile.button
        self.performing = self.unconfirmed = False
        self.file: Path | None = None
        self._last_edit = self._takes_cued = 0
        self.streams, self.audience, self.camera = Streams(), Audience(self.documents), FULL.name
        self.wanted: Document | None = None
        self.last_bound: dict[str, str] = {}
        self._commands: Address | None = None
        self._told: dict[str, object] = {}
        self._last_told = 0
        self._opened: list[tuple[Actor, ...]] = []

    def open(self, document: Document, say: Callable[[str], None]) -> None:
        self.document, self.say = document, say
        if document not in self.documents:
            self._end_loop()
            self.connected, self.documents[:] = False, [document]
            self.performing, self.file, self.playbook.cues = False, None, ()
        elif self.transport:
            self.transport.piece = self.documents.index(document)

    @property
    def profile(self) -> Profile:
        """The chosen tracker's, as are the address and the calibration."""
        return self.inputs.chosen.profile

    @property
    def address(self) -> Address:
        return self.inputs.chosen.address

    @property
    def calibration(self) -> Calibration | None:
        return self.inputs.chosen.calibration

    @property
    def calibration_note(self) -> str:
        return self.inputs.notes[self.inputs.at]

    @property
    def local_settings(self) -> dict[str, dict[str, Any]]:
        """By kind of device. They count from the next connection."""
        return self.inputs.settings

    @property
    def prompt(self) -> str:
        """What the performer is being asked to do."""
        return self.guides.guide.prompt if self.guides.guide else self.playbook.prompt

    @property
    def snapshot(self) -> Snapshot | None:
        return self.transport.snapshot if self.transport and self.connected else None

    @property
    def reports(self) -> dict[str, HandReport]:
        return self.snapshot.hands if self.snapshot else {}

    @property
    def handles(self) -> dict[str, Handle]:
        return _handles(self.document.project.actors)

    @property
    def panicked(self) -> bool:
        return bool(self.snapshot and self.snapshot.panicked)

    @property
    def edited(self) -> bool:
        """Whether the stage is no longer one that the command line opened."""
        return self.document.project.actors not in self._opened

    # The loop

    def choose_profile(self, name: str | Path) -> None:
        profile = load_profile(name)
        self._end_loop()
        self.inputs.set_profile(profile)
        if not self.inputs.titles[1:]:
            self.hands, self.button, self.last_bound = {}, profile.button, {}
        self.hands = {**profile.hands, **self.hands}

    def add_tracker(self, name: str | Path) -> None:
        self.inputs.add(profile := load_profile(name))
        self._end_loop()
        self.hands = {**profile.hands, **self.hands}

    def remove_tracker(self) -> None:
        self.inputs.remove()
        self._end_loop()

    def set_address(self, text: str) -> None:
        """Or for one of this computer's own devices, which it is."""
        before = self.inputs.chosen
        self.inputs.set_place(text)
        if self.inputs.chosen != before:
            self._end_loop()

    def toggle_connection(self) -> None:
        self._end_loop()
        self.connected = not self.connected
        self.streaming |= self.connected

    def disconnect(self) -> None:
        self.connected = self.streaming = self.performing = False
        self._end_loop()

    def attach(
        self, link: LiveLink, picture: AudienceSettings | None = None, file: Path | None = None
    ) -> None:
        """Take over a loop that the command line has started, perhaps from a show `file`."""
        setup = link.setup
        if setup.trackers is not None:
            self.inputs.take(
                [
                    replace(each, listen=link.ports.get(number, each.listen))
                    for number, each in enumerate(setup.trackers)
                ]
            )
            self.hands, self.button, self.last_bound = dict(setup.hands), setup.button, {}
            self.streams, self.camera = setup.streams, setup.camera
            self.playbook.mappings, self.playbook.cues = setup.mappings, tuple(setup.cues)
            self.connected, self.streaming, self.performing = bool(setup.trackers), True, bool(file)
            self.file, self.unconfirmed = file and file.absolute(), False
        else:
            self._commands = link.listening
        self.link, self.documents[:] = link, link.documents
        self._opened = [document.project.actors for document in link.documents]
        if setup.send_volumes:
            self.dome.take_up(setup.send_volumes)
        if picture:
            self.audience.open(picture)

    def close(self) -> None:
        self.audience.close()
        self.disconnect()

    def tick(self) -> None:
        """Start or end the loop, as it is needed, and tell it where to send."""
        self.audience.tick(self.document)
        streams = self.streams if self.streaming else self.streams.silenced()
        is_watched = streams.has_receivers or self.dome.address or self.audience.shown
        if not (self.connected or is_watched or self._commands or self.performing):
            self._end_loop()
        elif self.link is None:
            self.link, self._told = LiveLink(self.documents, self._setup()), {}
        if (link := self.link) is None:
            return
        if self.transport is None:
            link.poll()
            if any(message[0] == "snapshot" for message in link.inbox):
                self.transport = RemoteTransport(link)
        else:
            for topic, news in (
                ("streams", (streams,)),
                ("camera", (self.camera,)),
                ("audience", (self.audience.address,)),
                ("volumes", (self.dome.feed,)),
                ("stock", self._stock()),
            ):
                if self._told.get(topic) != news:
                    self._told[topic] = news
                    link.send(topic, *news)
                    self._last_told = link.sent
        if link.ended:
            self.close()
            self.dome.address = self._commands = None
            self.over = link.problem is None and link.setup.duration is not None
            if link.problem:
                raise SpatialkeyError(link.problem)

    def take_news(self) -> list[Message]:
        """Act on what the loop has said. Returns each dropped target's cursor and place."""
        if self.transport is None:
            return []
        news, self.transport.news = self.transport.news, []
        for kind, first, *_ in news:
            if kind == "say":
                self.say(f"{first[:1].upper()}{first[1:]}.")
            elif kind == "snapshot":
                self.guides.feed(first)
        snapshot = self.transport.snapshot
        self.playbook.follow(snapshot, is_current=snapshot.heard >= self._last_edit)
        if (count := snapshot.take[0]) != self._takes_cued:
            self._takes_cued = count
            self.documents[snapshot.piece].look_at(take=snapshot.take[1])
        self.last_bound |= self.bound()
        if snapshot.heard >= self._last_told and self._told.get("camera") == (self.camera,):
            self.camera, self._told["camera"] = snapshot.camera, (snapshot.camera,)
        if self.documents[snapshot.piece] is not self.document:
            self.wanted = self.documents[snapshot.piece]
        return [message[1:] for message in news if message[0] == "drop"]

    def _setup(self) -> Setup:
        return Setup(
            self.inputs.trackers if self.connected else (),
            self._commands,
            self.chosen(),
            self.button,
            piece=self.documents.index(self.document),
            camera=self.camera,
            mappings=self.playbook.mappings,
            cues=self.playbook.cues,
        )

    def _stock(self) -> tuple[object, ...]:
        """What a cue may name."""
        projects = [document.project for document in self.documents]
        return [each.takes for each in projects], [c for p in projects for c in p.all_cameras]

    def _end_loop(self) -> None:
        """The next tick starts another, if it is needed."""
        self.guides.cancel()
        self.playbook.stand_down()
        self._last_edit = self._takes_cued = 0
        transport, link, self.transport, self.link = self.transport, self.link, None, None
        if transport:
            transport.close()
        if link:
            link.close()

    # The show

    def add_layout(self, name: str | Path) -> None:
        document = Document.open(name)
        with located(name):
            if document.path and any(
                other.path and other.path.resolve() == document.path.resolve()
                for other in self.documents
            ):
                raise SpatialkeyError("it is in the show already")
            added = admitted(document, self.documents)
        self._end_loop()
        self.documents.append(added)

    def remove_layout(self) -> None:
        """Take the open layout out of the show, and go to the first."""
        document = self.document
        if self.link or len(self.documents) == 1:
            raise SpatialkeyError(
                "disconnect and stop the streams first; and a show keeps at least one layout"
            )
        self.documents.remove(document)
        self.wanted = self.documents[0]

    def switch(self, index: int) -> None:
        if self.link:
            self.do("command", "layout", self.link.titles[index])
        elif self.documents[index] is not self.document:
            self.wanted = self.documents[index]

    def step_through_show(self, by: int) -> None:
        if len(self.documents) == 1:
            raise SpatialkeyError("the show has one layout; add another on the Output page")
        self.switch((self.documents.index(self.document) + by) % len(self.documents))

    # Hands

    def chosen(self) -> dict[str, str]:
        """`hands`, less those that a profile has for some other layout's spaces."""
        spaces = {name for document in self.documents for name in _handles(document.project.actors)}
        return {space: device for space, device in self.hands.items() if space in spaces}

    def bound(self) -> dict[str, str]:
        """The device for each space, whether it was chosen or just turned up."""
        here = {space: hand.device for space, hand in self.reports.items() if hand.device}
        return here | self.chosen()

    def bind(self, hands: dict[str, str]) -> None:
        self.hands = hands
        self.do("bind", hands)

    def choose_device(self, space: str, device: str | None) -> None:
        here = self.handles
        bound = self.bound().items()
        others = {s: d for s, d in bound if s != space and (d != device or s not in here)}
        self.bind(others | ({space: device} if device else {}))

    def set_button(self, action: str) -> None:
        self.button = action
        self.do("button", action)

    def key(self, action: str, down: bool) -> None:
        """A key acts on the chosen space's hand, or on the only hand there is."""
        if not down:
            for space in self.reports:
                self.do("key", action, space, False)
            return
        self.require_tracker()
        state, bound = self.document.state, list(self.bound())
        chosen = next(
            n for n, h in self.handles.items() if h.key == (state.actor, state.space or PAD)
        )
        self.do("key", action, bound[0] if len(bound) == 1 else chosen, True)

    def toggle_panic(self) -> None:
        self.require_tracker()
        self.do("command", "resume" if self.panicked else "panic")

    def save_profile(self, path: Path) -> None:
        save_profile(path, self.profile.changed(hands=self.bound(), button=self.button))
        self.say(f"Saved {path}.")

    # Calibration and outputs

    def calibrate(self, calibration: Calibration | None, note: str = "") -> None:
        self.inputs.change(calibration=calibration)
        self.inputs.notes[self.inputs.at] = note
        self.do("calibrate", calibration and to_json(calibration), self.inputs.at)

    def load_calibration(self, path: Path) -> None:
        self.calibrate(load_calibration(path), f"From {quoted(path.name)}.")

    def set_stream(self, kind: str, text: str) -> None:
        self.streams = self.streams.sent_to(kind.lower(), [text])
        self.streaming = True

    def do(self, *gesture: object) -> None:
        if self.link:
            self.link.send("do", *gesture)

    def tell(self, kind: str, *words: object) -> None:
        """To this computer's devices of that kind, while they are connected."""
        if self.link:
            self.link.send("tell", kind, *words)

    def _edit(self, *gesture: object) -> None:
        self.do(*gesture)
        self._last_edit = self.link.sent if self.link else 0

    def _ask(self, *gesture: object) -> None:
        self.performing = True
        if self.link is None:
            self.link, self._told = LiveLink(self.documents, self._setup()), {}
        self._edit(*gesture)

    def require_tracker(self) -> None:
        if not self.snapshot:
            raise SpatialkeyError("connect a tracker first, on the Tracker page")


_handles = lru_cache(maxsize=8)(handles_of)
