"""Watching a tracker from the terminal, and leading its user through a guide."""

import argparse
import sys
import time

from spatialkey.base.errors import SpatialkeyError
from spatialkey.cli.live import options as live_options
from spatialkey.cli.live import trackers
from spatialkey.tracking.devices import Devices, Reading
from spatialkey.tracking.events import ButtonEvent, Notice
from spatialkey.tracking.guides import Guide
from spatialkey.tracking.profile import Profile, load_profile
from spatialkey.tracking.receiver import Receiver
from spatialkey.tracking.tracker import Tracker

_LOOK_SECONDS = 1 / 60
_BAR = 24


class Watch:
    """
    Attributes:
        presses: how many times each button has gone down, by device and number.
    """

    def __init__(self, arguments: argparse.Namespace, *, curious: bool = False) -> None:
        self.trackers = trackers.chosen(
            arguments,
            [] if trackers.given(arguments, "tracker") else [Tracker(load_profile("osc"))],
        )
        self.devices = Devices(*(each.profile for each in self.trackers), curious=curious)
        self.presses: dict[tuple[str | int, int], int] = {}
        self._receiver = Receiver(self.trackers, live_options.say)
        live_options.announce(self._receiver, self._receiver.listening)

    @property
    def profile(self) -> Profile:
        """For a job that writes a file for one tracker."""
        if self.trackers[1:]:
            raise SpatialkeyError("this is done for one tracker at a time; give --tracker once")
        return self.trackers[0].profile

    def look(self) -> tuple[dict[str, Reading], bool]:
        """After a moment: what each device reads, and whether a button was pressed."""
        end, pressed = time.perf_counter() + _LOOK_SECONDS, False
        while (now := time.perf_counter()) < end:
            for packet in self._receiver.wait(end - now):
                for event in self.devices.feed(packet, time.perf_counter()):
                    if isinstance(event, ButtonEvent) and event.down:
                        pressed, key = True, (event.device, event.button)
                        if key in self.presses or len(self.presses) < 100:
                            self.presses[key] = self.presses.get(key, 0) + 1
                    elif isinstance(event, Notice):
                        live_options.say(event.text)
            self._receiver.drop_broken(self.devices)
        return self.devices.readings(now), pressed

    def lead(self, guide: Guide) -> None:
        """Until the guide is done. A terminal gets a bar, and a bell at each step."""
        terminal = sys.stderr.isatty()
        while prompt := guide.prompt:
            live_options.say(prompt)
            while guide.prompt == prompt:
                readings, pressed = self.look()
                guide.feed(time.perf_counter(), readings, pressed)
                if terminal:
                    bar = ("#" * round(guide.progress * _BAR)).ljust(_BAR, ".")
                    seen = any(reading.position for reading in readings.values())
                    print(
                        f"\r  [{bar}] {'no hand is seen' * (not seen):15}", end="", file=sys.stderr
                    )
            if terminal:
                print(f"\r{'':{_BAR + 21}}\r\a", end="", file=sys.stderr)

    def close(self) -> None:
        self._receiver.close()
