"""Where each frame goes, and the output that sends the streams."""

from typing import Protocol

from spatialkey.character.character import Character
from spatialkey.stage.frame import ActorFrame, Frame
from spatialkey.tracking.network import Sender
from spatialkey.tracking.streams.cursors import CursorEncoder
from spatialkey.tracking.streams.settings import FULL_RATE, Streams
from spatialkey.tracking.streams.vmc import VmcEncoder

FACE_RATE = 60
_LEAST_FACE = 5  # Morphs, as for the vowels.


class Output(Protocol):
    def send(self, frame: Frame, lead: ActorFrame) -> None:
        """`lead` is for an output that can carry only one actor.

        It must return at once. Slow work belongs elsewhere, on the newest frame alone.
        """

    def close(self) -> None: ...


def usual_rate(character: Character) -> int:
    """Of its VMC. Receivers are slow to apply shapes."""
    return FACE_RATE if len(character.morph_names) >= _LEAST_FACE else FULL_RATE


class StreamOutput:
    """Each frame is encoded once, however many receive it. `character` is the likely lead's."""

    def __init__(self, streams: Streams, character: Character) -> None:
        self.settings, self._steps = streams, 0
        self._vmc: list[Sender] = []
        self._osc: list[Sender] = []
        self._poses: VmcEncoder | None = None
        self._faced_as: object = self
        self._cursors: CursorEncoder | None = None
        self.change(streams)
        if streams.vmc:
            self._encoder(character)

    def change(self, streams: Streams) -> None:
        self.close()
        if streams != self.settings:
            self.settings, self._poses = streams, None
        self._vmc, self._osc = list(map(Sender, streams.vmc)), list(map(Sender, streams.osc))

    def send(self, frame: Frame, lead: ActorFrame) -> None:
        character, layout, settings = lead.actor.character, lead.actor.layout, self.settings
        if self._osc and layout and self._is_due(settings.rate or FULL_RATE):
            if self._cursors is None or self._cursors.layout is not layout:
                self._cursors = CursorEncoder(layout)
            _send(self._cursors.datagrams(lead), self._osc)
        if self._vmc and self._is_due(settings.rate or usual_rate(character)):
            encoder = self._encoder(character)
            if layout is not self._faced_as:
                self._faced_as = layout
                encoder.face_as(layout.pose({}) if layout else None)
            _send(encoder.datagrams(lead.pose, frame.time, on_root=settings.on_root), self._vmc)
        self._steps += 1

    def close(self) -> None:
        for sender in (*self._vmc, *self._osc):
            sender.close()

    def _encoder(self, character: Character) -> VmcEncoder:
        if self._poses is None or self._poses.character is not character:
            avatar, normalised = self.settings.avatar, self.settings.normalised
            self._poses, self._faced_as = VmcEncoder(character, avatar, normalised=normalised), self
        return self._poses

    def _is_due(self, rate: float) -> bool:
        return self._steps * rate % FULL_RATE < rate


def _send(datagrams: list[memoryview], senders: list[Sender]) -> None:
    for sender in senders:
        sender.send(datagrams)
