"""The live loop: packets in, a fixed step, and each frame to every output."""

import gc
import math
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict

from spatialkey.base.step import STEP
from spatialkey.live.audience import AudienceOutput
from spatialkey.live.cues import cues_json
from spatialkey.live.journal import Journal
from spatialkey.live.mapping.stored import mappings_json
from spatialkey.live.rig import LiveRig
from spatialkey.live.setup import Piece, Setup
from spatialkey.live.volumes import VolumeOutput
from spatialkey.live.watchman import Watchman
from spatialkey.stage.project import Project
from spatialkey.stage.recording import Entry, Recording
from spatialkey.stage.take import Take
from spatialkey.tracking.events import Packet
from spatialkey.tracking.log import Gesture, LogWriter
from spatialkey.tracking.receiver import Receiver
from spatialkey.tracking.streams.output import Output, StreamOutput
from spatialkey.tracking.streams.settings import Streams

# A step that is due waits this long for a fresh position, and then this long for the other hand's.
# No position waits for longer than the last.
_GRACE, _GATHER, _LONGEST_WAIT = 0.6 * STEP, 0.0003, 0.8 * STEP
# A step may also come this early, with a fresh position, if an older one has waited this long.
_EARLY, _STALE = 0.5 * STEP, 0.35 * STEP
_MOST_CATCH_UP = 2.0  # After a longer stall, such as a sleeping laptop's, the time is dropped.
_MOST_NEWS_A_SECOND = 8


class LiveLoop:
    """
    Attributes:
        outputs: each is handed every frame.
        stopping: set it, from anywhere, to end `run`.
        on_take, on_entry: as a transport's.
    """

    def __init__(self, pieces: Sequence[Piece], setup: Setup, say: Callable[[str], None]) -> None:
        self._setup, self._tell = setup, say
        self._news_second, self._news = 0, 0
        self.rig = LiveRig(pieces, setup, self.say, self._finished)
        self.rig.transport.on_entry = self._recorded
        self.on_entry: Callable[[Recording, Entry], None] = lambda recording, entry: None
        self.volumes = VolumeOutput(self.say)
        self.volumes.feed = setup.send_volumes
        self.streams = StreamOutput(setup.streams, self.rig.project.lead.character)
        self.audience = AudienceOutput(setup.camera, self.rig.pieces)
        self.outputs: list[Output] = [self.streams, self.volumes, self.audience]
        # Last, so that no packets pile up meanwhile.
        self.receiver = Receiver(setup.sources, self.say, setup.streams.vmc)
        self.stopping = False
        self.on_take: Callable[[Take, bool], None] = lambda take, is_new: None
        self.journal = Journal(setup.record, self.say) if setup.record else None
        self._watch = Watchman(self.rig, self.say)
        self._log = None
        if setup.log:
            heading = {
                "inputs": [source.to_json() for source in setup.sources],
                "hands": dict(setup.hands),
                **mappings_json(setup.mappings),
                "cues": cues_json(setup.cues),
                "button": setup.button,
                "physics": [asdict(piece.project.lead.physics) for piece in pieces],
            }
            self._log = LogWriter(setup.log, heading, self.say)

    def say(self, news: str) -> None:
        """Rationed, as a stream of bad commands must not fill a terminal or a pipe."""
        second = int(time.perf_counter())
        self._news = self._news + 1 if second == self._news_second else 1
        self._news_second = second
        if self._news <= _MOST_NEWS_A_SECOND:
            self._tell(news)

    def stream_to(self, streams: Streams) -> None:
        self.receiver.keep_clear_of(streams.vmc)
        self.streams.change(streams)

    def do(self, *gesture: object) -> None:
        entry: Gesture = list(gesture)
        if self._log:
            self._log.gesture(self.rig.steps, entry)
        self.rig.do(entry)

    def take_in(self, packet: Packet) -> bool:
        """Says whether it moved anything."""
        if self._log:
            self._log.packet(self.rig.steps, packet)
        return self.rig.feed(packet, time.perf_counter())

    def set_project(self, piece: int, project: Project) -> None:
        """The log keeps a change of the first actor's dials, and no other edit."""
        if self._log and project.lead.physics != self.rig.pieces[piece].project.lead.physics:
            self._log.gesture(self.rig.steps, ["physics", asdict(project.lead.physics)])
        self.rig.set_project(piece, project)

    def run(self, before_step: Callable[[], None] = lambda: None) -> None:
        """Until the duration is over, or `stopping` is set."""
        gc.freeze()  # A full collection of all that was imported would cost several frames.
        sys.setswitchinterval(0.001)
        rig, duration = self.rig, self._setup.duration or math.inf
        start = received_at = time.perf_counter()
        while not self.stopping and rig.time < duration - STEP / 2:
            start = max(start, time.perf_counter() - _MOST_CATCH_UP - rig.time)
            due, now = start + rig.time + STEP, time.perf_counter()
            # Catching up, it reads once in a while, or a flood would keep it behind.
            if now < due + STEP or now > received_at + STEP:
                self._receive(due)
                received_at = time.perf_counter()
            before_step()
            frame, self.audience.camera = rig.step(), rig.camera
            lead = frame.actors.get(self.streams.settings.actor or "")
            lead = lead or next(iter(frame.actors.values()))
            for output in self.outputs:
                output.send(frame, lead)
            if rig.steps % 30 == 0:
                self._watch.report()

    def close(self) -> None:
        self.do("end")
        self.rig.transport.close()
        for each in (self.receiver, *self.outputs, self.journal, self._log):
            if each:
                each.close()

    def _receive(self, due: float) -> None:
        """Take in packets until it is time to step.

        Steps keep their rate, but each falls just after a position arrives, not just before.
        """
        deadline, oldest = due + _GRACE, math.inf
        while True:
            for packet in self.receiver.wait(deadline - time.perf_counter()):
                if self.take_in(packet):
                    self.receiver.trust(packet)
                    now = time.perf_counter()
                    oldest = min(oldest, now)
                    if now >= due or (now >= due - _EARLY and now - oldest > _STALE):
                        deadline = min(deadline, now + _GATHER)
                    deadline = min(deadline, max(due, oldest + _LONGEST_WAIT))
            self.receiver.drop_broken(self.rig.devices)
            if time.perf_counter() >= deadline:
                return

    def _recorded(self, recording: Recording, entry: Entry) -> None:
        if self.journal:
            self.journal.add(recording, entry)
        self.on_entry(recording, entry)

    def _finished(self, take: Take, is_new: bool) -> None:
        if self.journal:
            self.journal.finish(take)
        self.on_take(take, is_new)
