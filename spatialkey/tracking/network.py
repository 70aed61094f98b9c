"""Addresses, and sockets that never block."""

import errno
import ipaddress
import socket
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from spatialkey.base.errors import SpatialkeyError, quoted

LOOPBACK = "127.0.0.1"
_RECEIVE_BUFFER = 4 << 20


class Address(NamedTuple):
    """`host` is numeric, so that using it never waits for a name server."""

    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        return ipaddress.ip_address(self.host).is_loopback

    def socket(self, kind: socket.SocketKind) -> socket.socket:
        made = socket.socket(socket.AF_INET6 if ":" in self.host else socket.AF_INET, kind)
        made.setblocking(False)
        return made


def parse_address(text: str, default_port: int, *, listening: bool = False) -> Address:
    """`HOST:PORT`, `HOST` or `PORT`. The host is loopback unless one is given."""
    host, colon, port = text.strip().rpartition(":")
    if (not colon and not port.isdecimal()) or port.endswith("]"):
        host, port = text.strip(), str(default_port)
    if not (port.isdecimal() and len(port) < 6 and (not listening) <= int(port) <= 65535):
        raise SpatialkeyError(f"{quoted(text)} is not HOST:PORT, with a port from 1 to 65535")
    try:
        found = socket.getaddrinfo(host.strip("[]") or LOOPBACK, None, type=socket.SOCK_DGRAM)
    except (OSError, ValueError):
        raise SpatialkeyError(f"cannot find the host {quoted(host)}") from None
    return Address(str(min(found, key=lambda entry: entry[0] != socket.AF_INET)[4][0]), int(port))


def listen_on(address: Address, kind: socket.SocketKind = socket.SOCK_DGRAM) -> socket.socket:
    made = None
    try:
        made = address.socket(kind)
        # On Windows that option would share the port with whatever has it.
        if kind == socket.SOCK_STREAM and sys.platform != "win32":
            made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with suppress(OSError):
            made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER)
        made.bind(address)
    except OSError as error:
        if made:
            made.close()
        cause = {
            errno.EADDRINUSE: "the port is in use; close the program that has it, or use another",
            errno.EADDRNOTAVAIL: "that is not this computer's address; 0.0.0.0 means all of them",
        }.get(error.errno or 0, str(error.strerror).lower())
        raise SpatialkeyError(f"cannot listen on {address}: {cause}") from None
    return made


class Sender:
    """Sends datagrams, or drops them. A receiver that is away must not stop the show."""

    def __init__(self, address: Address) -> None:
        self.address, self._socket = address, address.socket(socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)

    def send(self, datagrams: Iterable[bytes | memoryview]) -> None:
        with suppress(OSError):
            for datagram in datagrams:
                self._socket.sendto(datagram, self.address)

    def close(self) -> None:
        self._socket.close()
