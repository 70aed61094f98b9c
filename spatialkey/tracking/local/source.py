"""The loop's end of a local device's process."""

import json
import secrets
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from spatialkey.base.errors import unknown
from spatialkey.tracking.local.device import news
from spatialkey.tracking.network import LOOPBACK, Address, listen_on

KINDS = ("gamepad", "midi", "microphone", "webcam")
_MOST_A_READ = 64
_PATIENCE = 2.0  # Seconds for it to end.


class Inbox:
    """A port on loopback that hears only whoever has been given its `ticket`."""

    def __init__(self) -> None:
        self._socket, self._token = listen_on(Address(LOOPBACK, 0)), secrets.token_hex(8)

    @property
    def ticket(self) -> str:
        return f"{self._socket.getsockname()[1]} {self._token}"

    def fileno(self) -> int:
        return self._socket.fileno()

    def read(self) -> list[bytes]:
        token, datagrams = self._token.encode(), []
        with suppress(OSError):
            for _ in range(_MOST_A_READ):
                datagrams.append(self._socket.recv(65535))
        return [each.removeprefix(token) for each in datagrams if each.startswith(token)]

    def close(self) -> None:
        self._socket.close()


def post(sender: socket.socket, ticket: str, data: bytes) -> None:
    """To an `Inbox`. If nobody is there, it is dropped."""
    port, token = ticket.split()
    with suppress(OSError):
        sender.sendto(token.encode() + data, (LOOPBACK, int(port)))


class LocalSource:
    """Starts the process, which ends when this one does. The rest is for its `LocalDevice`."""

    def __init__(self, kind: str, device: str | None, settings: Mapping[str, Any]) -> None:
        if kind not in KINDS:
            raise unknown("local device", kind, KINDS)
        self._kind, self._inbox, self._mourned = kind, Inbox(), False
        # Native libraries print as they load, and a Ctrl-C is for the loop to act on.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "spatialkey.tracking.local.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.tell(kind, device, dict(settings), self._inbox.ticket)

    def fileno(self) -> int:
        return self._inbox.fileno()

    def read(self) -> list[bytes]:
        """OSC packets. It never waits."""
        packets = self._inbox.read()
        if not (packets or self._mourned) and self._process.poll() is not None:
            self._mourned = True
            return [news(f"the {self._kind} has stopped, and its cursors hold; connect it again")]
        return packets

    def tell(self, *words: object) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(json.dumps(words).encode() + b"\n")
            self._process.stdin.flush()

    def close(self) -> None:
        try:
            self._process.communicate(timeout=_PATIENCE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._inbox.close()
