"""A connection to a VRPN server, which is made again whenever it is lost."""

import socket
import time
from collections.abc import Callable
from contextlib import suppress

from spatialkey.tracking.events import Packet
from spatialkey.tracking.network import Address
from spatialkey.tracking.vrpn.messages import COOKIE

_RETRY, _PATIENCE = 0.25, 2.0  # Seconds.
# A server that loses power closes nothing, and a hidden marker is silent too. Probes tell which.
# macOS calls the first TCP_KEEPALIVE.
_KEEPALIVE = {"TCP_KEEPIDLE": 2, "TCP_KEEPALIVE": 2, "TCP_KEEPINTVL": 1, "TCP_KEEPCNT": 3}


class VrpnClient:
    def __init__(self, address: Address, say: Callable[[str], None]) -> None:
        self.address, self._say = address, say
        self.socket: socket.socket | None = None
        self.connected = self._ended = False
        self._tried_at = -_PATIENCE
        self._said = ""

    def read(self) -> list[Packet]:
        """What has arrived. Call it often: it also does the connecting."""
        if self.connected and self.socket:
            try:
                if data := self.socket.recv(1 << 16):
                    self._tell(f"connected to the VRPN server at {self.address}")
                    return [Packet("tcp", data)]
            except BlockingIOError:
                return []
            except OSError:
                pass
            self.drop("it closed the connection")
        if self._ended:
            self._ended = False
            return [Packet("tcp", b"")]
        self._connect()
        return []

    def drop(self, reason: str) -> None:
        self._tell(f"lost the VRPN server at {self.address}: {reason}; trying again")
        self.close()
        self._ended, self._tried_at = True, time.perf_counter()

    def close(self) -> None:
        if self.socket:
            self.socket.close()
        self.socket, self.connected = None, False

    def _connect(self) -> None:
        waited = time.perf_counter() - self._tried_at
        try:
            if self.socket is None and waited > _RETRY:
                self._tried_at, waited = time.perf_counter(), 0.0
                self.socket = self.address.socket(socket.SOCK_STREAM)
                self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
                for option, value in _KEEPALIVE.items():
                    if hasattr(socket, option):
                        self.socket.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)
                with suppress(BlockingIOError):
                    self.socket.connect(self.address)
            if self.socket is None:
                return
            if waited > _PATIENCE or self.socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                raise ConnectionError
            with suppress(OSError):  # Until the connection is made.
                if self.socket.getpeername() != self.socket.getsockname():
                    self.socket.send(COOKIE)
                    self.connected = True
        except OSError:
            self.close()
            if not self._said:
                self._tell(f"waiting for a VRPN server at {self.address}")

    def _tell(self, news: str) -> None:
        if news != self._said:
            self._said = news
            self._say(news)
