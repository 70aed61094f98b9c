"""The tracker, the streams and the layouts to switch among. Any of them needs the live loop."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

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
from spatialkey.tracking.calibration.file import load_calibration, to_json
from spatialkey.tracking.calibration.fitting import Calibration
from spatialkey.tracking.network import LOOPBACK, Address, parse_address
from spatialkey.tracking.profile import Profile, load_profile, save_profile
from spatialkey.tracking.streams.settings import Streams


class Show:
    """Outlasts a session, so that opening another file keeps the tracker's set-up.

    Attributes:
        connected: whether the tracker is listened to. `streaming` is the same for the streams.
        address: where to listen, or for VRPN where to connect.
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
    profile: Profile
    address: Address
    hands: dict[str, str]
    button: str

    def __init__(self) -> None:
        self.link: LiveLink | None = None
        self.transport: RemoteTransport | None = None
        self.documents: list[Document] = []
        self.connected = self.streaming = self.over = False
        self.guides, self.dome = Guides(), Dome(self.documents)
        self.calibration: Calibration | None = None
        self.calibration_note = ""
        self.streams, self.audience, self.camera = Streams(), Audience(self.documents), FULL.name
        self.wanted: Document | None = None
        self.last_bound: dict[str, str] = {}
        self._commands: Address | None = None
        self._told: dict[str, object] = {}
        self._last_told = 0
        self._opened: list[tuple[Actor, ...]] = []
        self.take_profile(load_profile("osc"))

    def open(self, document: Document, say: Callable[[str], None]) -> None:
        self.document, self.say = document, say
        if document not in self.documents:
            self._end_loop()
            self.connected, self.documents[:] = False, [document]
        elif self.transport:
            self.transport.piece = self.documents.index(document)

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
        self.take_profile(profile)

    def set_address(self, text: str) -> None:
        if (address := parse_address(text, self.profile.port)) != self.address:
            self._end_loop()
            self.address = address

    def toggle_connection(self) -> None:
        self._end_loop()
        self.connected = not self.connected
        self.streaming |= self.connected

    def attach(self, link: LiveLink, picture: AudienceSettings | None = None) -> None:
        """Take over a loop that the command line has started."""
        setup = link.setup
        if setup.profile:
            self.take_profile(setup.profile)
            given = setup.connect if setup.profile.protocol == "vrpn" else link.listening
            self.address = given or self.address
            self.hands = dict(setup.hands)
            self.button = setup.button
            self.calibration, self.calibration_note = setup.calibration, "From a file."
            self.streams, self.camera = setup.streams, setup.camera
            self.connected = self.streaming = True
        else:
            self._commands = link.listening
        self.link, self.documents[:] = link, link.documents
        self._opened = [document.project.actors for document in link.documents]
        if setup.send_volumes:
            self.dome.take_up(setup.send_volumes)
        if picture:
            self.audience.open(picture)

    def close(self) -> None:
        self.connected = self.streaming = False
        self.audience.close()
        self._end_loop()

    def tick(self) -> None:
        """Start or end the loop, as it is needed, and tell it where to send."""
        self.audience.tick(self.document)
        streams = self.streams if self.streaming else self.streams.silenced()
        is_watched = streams.has_receivers or self.dome.address or self.audience.shown
        if not (self.connected or is_watched or self._commands):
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
        self.last_bound |= self.bound()
        snapshot = self.transport.snapshot
        if snapshot.heard >= self._last_told and self._told.get("camera") == (self.camera,):
            self.camera, self._told["camera"] = snapshot.camera, (snapshot.camera,)
        if self.documents[self.transport.snapshot.piece] is not self.document:
            self.wanted = self.documents[self.transport.snapshot.piece]
        return [message[1:] for message in news if message[0] == "drop"]

    def _setup(self) -> Setup:
        piece, is_vrpn = self.documents.index(self.document), self.profile.protocol == "vrpn"
        if not self.connected:
            return Setup(None, self._commands, piece=piece)
        listen, connect = (self._commands, self.address) if is_vrpn else (self.address, None)
        return Setup(
            self.profile, listen, connect, self.chosen(), self.calibration, self.button, piece=piece
        )

    def _end_loop(self) -> None:
        """The next tick starts another, if it is needed."""
        self.guides.cancel()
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
        return self.chosen() or {s: hand.device for s, hand in self.reports.items() if hand.device}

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
        self.calibration, self.calibration_note = calibration, note
        self.do("calibrate", calibration and to_json(calibration))

    def load_calibration(self, path: Path) -> None:
        self.calibrate(load_calibration(path), f"From {quoted(path.name)}.")

    def set_stream(self, kind: str, text: str) -> None:
        self.streams = self.streams.sent_to(kind.lower(), [text])
        self.streaming = True

    def do(self, *gesture: object) -> None:
        if self.link:
            self.link.send("do", *gesture)

    def require_tracker(self) -> None:
        if not self.snapshot:
            raise SpatialkeyError("connect a tracker first, on the Tracker page")

    def take_profile(self, profile: Profile) -> None:
        self.profile, self.address = profile, Address(LOOPBACK, profile.port)
        self.hands, self.button = dict(profile.hands), profile.button
        self.last_bound = {}
        self.calibration = None  # It was for another tracker's numbers.


_handles = lru_cache(maxsize=8)(handles_of)
