"""From packet in to VMC packet out, beside a bare UDP echo. `--soak SECONDS` is a long run.

Two hands at 240 Hz drive the real command over loopback. Each packet carries its number as z, which
comes back with the cursors just before that frame's VMC. A packet's latency runs to the last
datagram of the first frame that shows it or a newer one. The filter runs, but is opened wide so
that the numbers pass; its own lag is in the tests. Every step is sent, a face's too.
"""

import argparse
import math
import os
import select
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from spatialkey.document.saving import save_project
from spatialkey.formats.layout.reader import load_project
from spatialkey.stage.project import Project
from spatialkey.tracking.osc import packets as osc
from spatialkey.tracking.profile import load_profile, save_profile

_RATE, _SECONDS, _WARM_UP = 240, 8.0, 1.5
_HANDS = ("first", "second")
_CYCLE, _Z_A_PACKET = 4096, 1e-4
_ECHO = """
import socket, sys
s = socket.socket(type=socket.SOCK_DGRAM)
s.bind(("127.0.0.1", 0))
print("ready: 127.0.0.1:%d" % s.getsockname()[1], file=sys.stderr, flush=True)
while True:
    s.sendto(*s.recvfrom(65535))
"""


@dataclass
class _Measured:
    """`behind` is how far the stream's own clock lags ours, at each frame."""

    latencies: list[float] = field(default_factory=list)
    behind: list[float] = field(default_factory=list)

    def percentile(self, share: float) -> float:
        return float(np.percentile(self.latencies or [math.inf], share)) * 1e3


class _Hands:
    def __init__(self) -> None:
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.port = 0
        self._start, self._sent = time.perf_counter(), 0
        self._waiting = [deque[tuple[int, float]](maxlen=_CYCLE) for _ in _HANDS]
        self._shown = [0] * len(_HANDS)
        self._messages = [osc.message(f"/spatialkey/cursor/{h}", 0.0, 0.0, 0.0) for h in _HANDS]

    def play(self, seconds: float) -> _Measured:
        measured, end = _Measured(), time.perf_counter() + seconds
        while (now := time.perf_counter()) < end:
            if now >= (due := self._start + self._sent / _RATE):
                self._start += max(now - due - 0.1, 0)
                self._send(now)
            elif select.select([self.socket], [], [], due - now)[0]:
                self._read(measured)
            while select.select([self.socket], [], [], 0)[0]:
                self._read(measured)
        return measured

    def _send(self, now: float) -> None:
        self._sent += 1
        for hand, message in enumerate(self._messages):
            x, y = 0.8 * math.sin(1.3 * now + hand), 1.2 + 0.7 * math.sin(1.9 * now)
            data = message[:-12] + struct.pack(">3f", x, y, self._sent % _CYCLE * _Z_A_PACKET)
            self._waiting[hand].append((self._sent, time.perf_counter()))
            self.socket.sendto(data, ("127.0.0.1", self.port))

    def _read(self, measured: _Measured) -> None:
        data, now = self.socket.recv(65535), time.perf_counter()
        for hand, name in enumerate(_HANDS):
            if data.startswith(self._messages[hand][:-12]):
                self._note(hand, data[-4:])
            elif (at := data.find(f"/space/{name}/cursor".encode())) >= 0:
                self._note(hand, data[data.find(b",fff", at) + 16 :][:4])
        if (at := data.find(b"/VMC/Ext/T\0")) >= 0:
            measured.behind.append(now - struct.unpack_from(">f", data, at + 16)[0])
        if data.startswith(b"/") or b"/VMC/Ext/Blend/Apply" in data:
            for waiting, shown in zip(self._waiting, self._shown, strict=True):
                while waiting and waiting[0][0] <= shown:
                    measured.latencies.append(now - waiting.popleft()[1])

    def _note(self, hand: int, z: bytes) -> None:
        number = round(struct.unpack(">f", z)[0] / _Z_A_PACKET)
        self._shown[hand] = self._sent - (self._sent - number) % _CYCLE


@contextmanager
def _running(command: list[str], hands: _Hands, folder: Path) -> Iterator[int]:
    """Yields the process id once it is ready."""
    log, env = folder / "stderr", os.environ | {"XDG_STATE_HOME": str(folder)}
    with log.open("w") as errors:
        process = subprocess.Popen(
            command, stdout=errors, stderr=errors, env=env, start_new_session=True
        )
    try:
        while not (ready := [s for s in log.read_text().splitlines() if s.startswith("ready")]):
            if process.poll() is not None:
                raise RuntimeError(log.read_text())
            time.sleep(0.05)
        hands.port = int(ready[0].rpartition(":")[2])
        yield process.pid
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()
        hands.socket.close()


def _live(folder: Path, hands: _Hands, name: str, *flags: str, plain: bool = False) -> list[str]:
    """The command for the face, or for the dancer with her legs in the second hand.

    If `plain`, she has only what the release has: no limits, self-collision or held feet.
    """
    project = load_project(name)
    spaces = project.layout.spaces
    if len(spaces) == 1:
        joints = project.layout.character.joint_names
        legs = tuple(n for n in joints if any(p in n for p in ("hips", "leg", "foot", "toes")))
        spaces = tuple(replace(spaces[0], joints=owned, morphs=None) for owned in (None, legs))
    spaces = tuple(replace(space, name=hand) for space, hand in zip(spaces, _HANDS, strict=True))
    layout = replace(project.layout, spaces=spaces, alternatives=())
    actor = replace(project.lead, layout=layout)
    if plain:
        layout = replace(layout, joint_limits=False, self_collision=False)
        actor = replace(actor, layout=layout, physics=replace(actor.physics, hold_feet=False))
    save_project(folder / "two.json", Project((actor,)))
    save_profile(folder / "wide.toml", load_profile("osc").changed(cutoff=1e9))
    back = f"127.0.0.1:{hands.socket.getsockname()[1]}"
    return [
        *(sys.executable, "-m", "spatialkey", "live", str(folder / "two.json")),
        *("--tracker", str(folder / "wide.toml"), "--listen", "127.0.0.1:0"),
        *("--send-vmc", back, "--send-osc", back, "--send-rate", "120", *flags),
    ]


def _on_a_display(command: list[str]) -> list[str]:
    virtual = ["xvfb-run", "-a", "-s", "-screen 0 1280x760x24"]
    return command if os.environ.get("DISPLAY") else [*virtual, *command]


def measure(*flags: str, window: bool = False, plain: bool = False) -> _Measured:
    """A layout and flags for `live`, or none for the echo."""
    with tempfile.TemporaryDirectory() as name:
        hands = _Hands()
        command = [sys.executable, "-c", _ECHO]
        if flags:
            command = _live(Path(name), hands, *flags, plain=plain)
        with _running(_on_a_display(command) if window else command, hands, Path(name)):
            hands.play(_WARM_UP + 10 * window)
            return hands.play(_SECONDS)


def run() -> list[tuple[str, str]]:
    echo, supported = measure(), ("dancer", "--headless", "--physics", "supported")
    cases = {
        "bare UDP echo": echo,
        "face, physics off": measure("face", "--headless", "--physics", "off"),
        "dancer, physics off": measure("dancer", "--headless", "--physics", "off"),
        "dancer, supported": measure(*supported),
        "dancer, supported, plain": measure(*supported, plain=True),
    }
    if os.environ.get("DISPLAY") or shutil.which("xvfb-run"):
        cases["face, physics off, window open"] = measure("face", "--physics", "off", window=True)
    return [
        (
            f"live, packet in to packet out, {name}",
            f"p50 {m.percentile(50):.2f} ms, p99 {m.percentile(99):.2f} ms,"
            f" {m.percentile(99) / echo.percentile(99):.1f}x the echo's p99",
        )
        for name, m in cases.items()
    ]


def _megabytes(session: int) -> tuple[float, float]:
    """Of the loop's process and of the audience's, from Linux's /proc."""
    loop = audience = 0.0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(process.name)) == session:
                words = (process / "cmdline").read_bytes().split(b"\0")
                pages = int((process / "statm").read_text().split()[1])
                size = pages * os.sysconf("SC_PAGE_SIZE") / 1e6
                loop += size * (words[1:3] == [b"-m", b"spatialkey"])
                audience += size * (b"--multiprocessing-fork" in words)
    return loop, audience


def soak(seconds: float) -> Iterator[str]:
    """A line a minute and a summary, with physics, the audience's picture and a recording."""
    with tempfile.TemporaryDirectory() as name:
        hands, take = _Hands(), Path(name) / "take.csv"
        flags = ("--headless", "--physics", "supported", "--audience", "--record", str(take))
        command = _on_a_display(_live(Path(name), hands, "dancer", *flags))
        whole, rows = _Measured(), []
        with _running(command, hands, Path(name)) as session:
            hands.play(_WARM_UP + 10)
            first = float(np.median(hands.play(_WARM_UP).behind))
            for minute in range(math.ceil(seconds / 60)):
                part = hands.play(min(60, seconds - 60 * minute))
                loop, audience = _megabytes(session)
                drift = (float(np.median(part.behind)) - first) * 1e3
                rows.append((len(part.behind), drift, loop, audience))
                whole.latencies += part.latencies
                yield (
                    f"minute {minute + 1}: {len(part.behind)} frames, drift {drift:+.1f} ms,"
                    f" loop {loop:.0f} MB, audience {audience:.0f} MB,"
                    f" p50 {part.percentile(50):.2f} ms, p99 {part.percentile(99):.2f} ms"
                )
        with take.open() as file:
            recorded = float(deque(file, maxlen=1)[0].partition(",")[0])
        frames, drifts, loops, audiences = np.array(rows).T
        yield (
            f"summary: {seconds:g} s, {frames.sum():.0f} frames,"
            f" drift {drifts[-1]:+.1f} ms (worst {np.abs(drifts).max():.1f}),"
            f" loop {loops[0]:.0f} to {loops[-1]:.0f} MB,"
            f" audience {audiences[0]:.0f} to {audiences[-1]:.0f} MB,"
            f" p50 {whole.percentile(50):.2f} ms, p99 {whole.percentile(99):.2f} ms,"
            f" longest {whole.percentile(100):.0f} ms, recorded {recorded:.1f} s"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", type=float, metavar="SECONDS")
    length = parser.parse_args().soak
    for line in soak(length) if length else (": ".join(row) for row in run()):
        print(line, flush=True)
