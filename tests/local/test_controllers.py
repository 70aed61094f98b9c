"""Game controllers, through SDL's virtual joystick; and MIDI, through a JACK server."""

import ctypes
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import mido
import pytest

from spatialkey.tracking.local.gamepad import Gamepads
from spatialkey.tracking.local.midi import control_of, device_name
from spatialkey.tracking.local.source import Inbox, LocalSource, post
from tests.local.conftest import decoded, until

CONTROLLER, WHEEL = 1, 2  # SDL's kinds of joystick.


class VirtualPad:
    def __init__(self, kind=CONTROLLER):
        maps = Path("/proc/self/maps")
        if not maps.exists():
            pytest.skip("pygame's own SDL is found through /proc")
        self.sdl = ctypes.CDLL(next(w for w in maps.read_text().split() if "/libSDL2-2" in w))
        self.sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
        self.index = self.sdl.SDL_JoystickAttachVirtual(kind, 6, 15, 0)
        self.stick = ctypes.c_void_p(self.sdl.SDL_JoystickOpen(self.index))

    def axis(self, number, value):
        self.sdl.SDL_JoystickSetVirtualAxis(self.stick, number, ctypes.c_int16(value))

    def button(self, number, down):
        self.sdl.SDL_JoystickSetVirtualButton(self.stick, number, down)

    def unplug(self):
        self.sdl.SDL_JoystickDetachVirtual(self.index)


def test_a_controller_is_plugged_in_played_unplugged_and_has_its_name_back():
    with closing(Gamepads("virtual", {})) as pads:
        assert pads.poll() == []
        pad = VirtualPad()
        assert ("cursor/left stick", 0, 0, 0) in decoded(pads.poll())
        pad.axis(0, 2000)  # Within the dead zone.
        assert pads.poll() == []
        pad.axis(0, 0), pad.axis(3, -32768), pad.axis(5, 32767), pad.button(1, 1)
        assert sorted(decoded(pads.poll())) == [
            ("control/gamepad/b", 1),
            ("control/gamepad/right trigger", 1),
            ("control/gamepad/right y", 1),
            ("cursor/right stick", 0, 1, 0),
        ]
        second = VirtualPad()
        assert "control/gamepad 2/a" in [each[0] for each in decoded(pads.poll())]
        pad.unplug()
        assert decoded(pads.poll()) == [
            ("lost/gamepad",),
            ("lost/left stick",),
            ("lost/right stick",),
            ("news", "gamepad is unplugged, and its cursors hold"),
        ]
        assert second.stick and VirtualPad()
        assert ("cursor/left stick", 0, 0, 0) in decoded(pads.poll())


@pytest.mark.parametrize(
    ("data", "control"),
    [
        ([0xB0, 7, 127], ("cc 7", 1)),
        ([0xB2, 64, 0], ("channel 3 cc 64", 0)),
        ([0x99, 36, 1], ("channel 10 note 36", pytest.approx(0.504, abs=0.001))),
        ([0x90, 60, 0], ("note 60", 0)),
        ([0x80, 60, 64], ("note 60", 0)),
        ([0xE0, 0, 64], ("bend", pytest.approx(0.5, abs=1e-4))),
        ([0xC0, 4], ("program 5", 1)),
        ([0xF8], None),
    ],
)
def test_the_bytes_of_the_midi_specification(data, control):
    assert control_of(mido.Message.from_bytes(data)) == control


def test_a_port_keeps_its_name_wherever_it_is_plugged_in():
    assert device_name("nanoKONTROL2:nanoKONTROL2 MIDI 1 24:0") == "nanoKONTROL2 MIDI 1"


def test_a_midi_port_comes_and_goes(jack):
    desk = """
import mido, sys
port = mido.open_output("desk", virtual=True, client_name="desk")
for line in sys.stdin:
    port.send(mido.Message.from_hex(line))
"""
    with closing(LocalSource("midi", None, {})) as source:
        until(source, "no MIDI device is plugged in")
        with subprocess.Popen(
            [sys.executable, "-c", desk], stdin=subprocess.PIPE, text=True
        ) as sender:
            until(source, "MIDI desk is connected")
            print("B0 07 7F", file=sender.stdin, flush=True)
            assert until(source, "cc 7") == [("control/desk/cc 7", 1)]
        assert ("lost/desk",) in until(source, "MIDI desk is unplugged")


def test_an_inbox_hears_only_those_with_its_ticket():
    with closing(Inbox()) as inbox, socket.socket(type=socket.SOCK_DGRAM) as sender:
        post(sender, inbox.ticket.split()[0] + " 0123456789abcdef", b"theirs")
        post(sender, inbox.ticket, b"ours")
        assert inbox.read() == [b"ours"]
