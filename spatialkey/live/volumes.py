"""The live loop's output to a volumetric display."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass

from spatialkey.stage.cameras import ShotSize
from spatialkey.stage.frame import ActorFrame, Frame
from spatialkey.tracking.network import Address
from spatialkey.volumetric.display import Display
from spatialkey.volumetric.fit import Fit
from spatialkey.volumetric.staging import following, stage_character, stage_moment
from spatialkey.volumetric.stream.sender import SenderStatus, VolumeSender

_QUIET_SECONDS = 30.0  # Between reports of clipping.


@dataclass(frozen=True)
class Feed:
    """Where volumes go, and what they show. `marked` adds targets and cursors to a full shot."""

    address: Address
    display: Display
    style: str
    fit: Fit
    marked: bool = False
    size: ShotSize = "full"


class VolumeOutput:
    """Sends nothing until it has a feed, which may change at any step."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self.feed: Feed | None = None
        self._route: tuple[object, ...] = ()
        self._sender: VolumeSender | None = None
        self._heard, self._quiet_until = SenderStatus(), 0.0
        self._leaving: list[threading.Thread] = []

    def send(self, frame: Frame, lead: ActorFrame) -> None:
        if (feed := self.feed) is None:
            self._hang_up()
            return
        character = stage_character(
            (each.actor for each in frame.actors.values()), frame.scenery, feed.size
        )
        route = character, feed.display, feed.style, feed.address
        if self._sender is None or route != self._route:
            self._hang_up()
            self._route, self._sender = route, VolumeSender(*route[:3], *feed.address)
        pose, marks = stage_moment(frame, feed.marked, feed.size)
        self._sender.offer(pose, following(feed.fit, frame, feed.size), marks)
        if not frame.scenery.is_bare:  # Which is not meant to fit.
            self._quiet_until = math.inf
        if (status := self._sender.status) is not self._heard:
            self._report(status, feed.address, frame.time)

    def close(self) -> None:
        self._hang_up()
        for thread in self._leaving:
            thread.join()

    def _hang_up(self) -> None:
        if self._sender:
            self._leaving = [thread for thread in self._leaving if thread.is_alive()]
            self._leaving.append(threading.Thread(target=self._sender.close))
            self._leaving[-1].start()
            self._sender, self._heard, self._quiet_until = None, SenderStatus(), 0.0

    def _report(self, status: SenderStatus, address: Address, time: float) -> None:
        before, self._heard = self._heard, status
        if status.problem and not before.problem:
            self._say(f"volumes are not reaching {address}: {status.problem}")
        elif status.sent and not status.problem and (before.problem or not before.sent):
            self._say(f"sending volumes to {address}")
        if status.clipped > before.clipped and time >= self._quiet_until:
            self._quiet_until = time + _QUIET_SECONDS
            self._say(f"{status.clipped:,} of {status.sent:,} volumes so far were clipped")
