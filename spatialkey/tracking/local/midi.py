"""MIDI faders, knobs, pads and pedals. Ports may come and go at any time."""

import re
import time
from collections.abc import Mapping
from typing import Any

import mido

from spatialkey.base.errors import SpatialkeyError
from spatialkey.tracking.local.device import LocalDevice, news

_PERIOD, _SCAN = 0.002, 0.5  # Seconds.
_NOT_DEVICES = "Midi Through"  # ALSA's own loop.
_TROUBLE = (OSError, SystemError, RuntimeError, ValueError)  # All that RtMidi raises.


def control_of(message: Any) -> tuple[str, float] | None:
    """Its name, and its value from 0 to 1. A pad that is struck at all is over a half."""
    match message.type:
        case "control_change":
            name, value = f"cc {message.control}", message.value / 127
        case "note_on" | "note_off":
            struck = message.type == "note_on" and message.velocity
            name, value = f"note {message.note}", 0.5 + message.velocity / 254 if struck else 0.0
        case "pitchwheel":
            name, value = "bend", (message.pitch + 8192) / 16383
        case "aftertouch":
            name, value = "pressure", message.value / 127
        case "polytouch":
            name, value = f"pressure {message.note}", message.value / 127
        case "program_change":
            name, value = f"program {message.program + 1}", 1.0
        case _:
            return None
    return f"channel {message.channel + 1} " * bool(message.channel) + name, value


def device_name(port: str) -> str:
    """Without the numbers that the system adds, which change as devices are plugged in."""
    name = re.sub(r" \d+:\d+$", "", port)
    client, _, own = name.partition(":")
    return own if own.startswith(client) else name


class MidiPorts(LocalDevice):
    """All of them, or those with `which` in their names."""

    def __init__(self, which: str | None, settings: Mapping[str, Any]) -> None:
        super().__init__(which, settings)
        self._ports: dict[str, Any] = {}
        self._busy: set[str] = set()
        self._scan_at = 0.0

    def poll(self) -> list[bytes]:
        time.sleep(_PERIOD)
        messages = self._scan() if time.perf_counter() >= self._scan_at else []
        for port, opened in self._ports.items():
            for name, value in filter(None, map(control_of, opened.iter_pending())):
                messages.append(self.control(device_name(port), name, value))
                if "program" in name:  # It has no release of its own.
                    messages.append(self.control(device_name(port), name, 0.0))
        return messages

    def close(self) -> None:
        for opened in self._ports.values():
            opened.close()

    def _scan(self) -> list[bytes]:
        first, self._scan_at = not self._scan_at, time.perf_counter() + _SCAN
        try:
            listed = mido.get_input_names()
        except _TROUBLE:
            raise SpatialkeyError("this computer has no MIDI system running") from None
        wanted = (self.which or "").casefold()
        ports = [p for p in listed if wanted in p.casefold() and (wanted or _NOT_DEVICES not in p)]
        messages = []
        for port in self._ports.keys() - ports:
            self._ports.pop(port).close()
            name = device_name(port)
            messages += [self.lost(name), news(f"MIDI {name} is unplugged, and its controls hold")]
        for port in (each for each in ports if each not in self._ports):
            try:
                self._ports[port] = mido.open_input(port)
                messages.append(news(f"MIDI {device_name(port)} is connected"))
                self._busy.discard(port)
            except _TROUBLE:
                told, self._busy = port in self._busy, self._busy | {port}
                messages += (
                    [] if told else [news(f"MIDI {device_name(port)} is in use by another program")]
                )
        if first and not ports:
            named = f" named like {self.which!r}" if self.which else ""
            messages.append(
                news(f"no MIDI device{named} is plugged in; it will be taken up when one is")
            )
        return messages
