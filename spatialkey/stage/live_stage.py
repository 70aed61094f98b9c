"""A stage whose steps are made by the live loop. It passes on edits, and shows what comes back."""

import time
from dataclasses import asdict, replace

from spatialkey.base.arrays import Floats
from spatialkey.character.pose import Pose
from spatialkey.control.layout import Cursors, Layout
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.motion.take import Take
from spatialkey.stage.document import Document
from spatialkey.stage.live_link import LiveLink
from spatialkey.stage.live_process import Message, Snapshot
from spatialkey.stage.playback import Playback
from spatialkey.stage.recorder import Recorder
from spatialkey.stage.stage import Stage

_PATIENCE = 3.0


class LiveStage(Stage):
    """`recorder` is a copy of the loop's, for the autosave, and `playback` only tells the time.

    Attributes:
        snapshot: the latest.
        news: every message since it was last emptied, snapshots included.
    """

    def __init__(self, document: Document, link: LiveLink) -> None:
        super().__init__(document)
        self._performer.close()
        self._link, self._piece = link, link.documents.index(document)
        self._sent = document.layout, document.project.physics, self.loop
        self._goals: dict[str, Floats] = {name: hand.goal for name, hand in self.hands.items()}
        self._cursors: Cursors = {}
        self._taken: Take | None = None
        self.snapshot: Snapshot | None = None
        self.news: list[Message] = []

    @property
    def pose(self) -> Pose:
        return self.snapshot.pose if self.snapshot else self._performer.pose

    @property
    def layout(self) -> Layout:
        return self.playback.take.layout if self.playback else self._document.layout

    @property
    def weights(self) -> dict[str, Floats]:
        return self.layout.weights(self.cursors)

    @property
    def cursors(self) -> dict[str, Floats]:
        return {
            space.name: self._cursors.get(space.name, space.home) for space in self.layout.spaces
        }

    def advance(self) -> None:
        self._pass_on()
        self._take_in()

    def record(self) -> None:
        self.stop()
        self._ask("do", "command", "record")

    def play(self, take: Take) -> None:
        self.stop()
        self._ask("play", take)
        self.playback = Playback(replace(take, physics=PhysicsSettings()))

    def stop(self) -> Take | None:
        self._taken = None
        if self.recorder or self.playback:
            self._ask("do", "command", "stop")
        if self.recorder and self._link.ended and self.recorder.time:  # The loop died with its own.
            self._keep(self.recorder.take("take"))
        self.recorder = self.playback = None
        return self._taken

    def close(self) -> None:
        """The loop goes on, and so does its recording."""

    def _ask(self, *message: object) -> None:
        """Send, and wait the few steps that it takes to be done."""
        self._pass_on()
        self._link.send(*message)
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline:
            self._take_in(0.02)
            if self._link.ended or (self.snapshot and self.snapshot.heard >= self._link.sent):
                return

    def _pass_on(self) -> None:
        project, (layout, physics, loop) = self._document.project, self._sent
        if project.layout is not layout:
            self._link.send("layout", self._piece, project.layout)
        if project.physics != physics:
            dials = asdict(project.physics)
            self._link.send("do", "physics", dials)
        if self.loop != loop:
            self._link.send("loop", self.loop)
        self._sent = project.layout, project.physics, self.loop
        for name in project.layout.space_names:
            hand = self.hand(name)
            if hand.goal is not self._goals.setdefault(name, hand.goal):
                self._link.send("do", "point", name, *hand.goal.tolist())
                self._goals[name] = hand.goal
                hand.glide(hand.goal)

    def _take_in(self, seconds: float = 0.0) -> None:
        self._link.poll(seconds)
        while self._link.inbox:
            message = self._link.inbox.popleft()
            if message[0] == "take":
                self._keep(message[1])
                message = ("take", self._taken)
            elif message[0] == "snapshot":
                self._show(message[1])
            self.news.append(message)

    def _keep(self, take: Take) -> None:
        self.recorder, self._taken = None, replace(take, name=self._document.next_take_name())
        self._document.add_take(self._taken)

    def _show(self, snapshot: Snapshot) -> None:
        self.snapshot, layout = snapshot, self._document.layout
        for cursors, recorded in snapshot.steps:
            self._cursors = cursors
            for name in cursors.keys() & self.hands.keys():
                self.hands[name].position = cursors[name]
                self.hands[name].trail.append(cursors[name])
            if recorded is None or cursors.keys() != set(layout.space_names):
                self.recorder = None
                continue
            if self.recorder is None or self.recorder.layout is not layout:
                self.recorder = Recorder(layout, self._document.project.physics, cursors)
            self.recorder.add(cursors)
        if snapshot.playing is None:
            self.playback = None
        elif self.playback:
            self.playback.time = snapshot.playing
        for name, report in snapshot.hands.items():
            if (report.place is not None or snapshot.panicked) and name in self.hands:
                self.hands[name].goal = self._goals[name] = self.hands[name].position
