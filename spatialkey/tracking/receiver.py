"""Waiting for the packets of all of a performance's trackers."""

import select
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.timers import sharpen_timers
from spatialkey.tracking.devices import Devices
from spatialkey.tracking.events import Packet
from spatialkey.tracking.local.source import LocalSource
from spatialkey.tracking.network import Address
from spatialkey.tracking.port import Port
from spatialkey.tracking.tracker import Tracker
from spatialkey.tracking.vrpn.client import VrpnClient

_RETRY = 1.0  # Seconds.


class Receiver:
    """A port that is busy is tried again and again, unless there is nothing else to listen to.

    Args:
        sent_to: as `keep_clear_of` takes it.

    Attributes:
        clients: VRPN's, by the number of their tracker.
    """

    def __init__(
        self,
        trackers: Sequence[Tracker],
        say: Callable[[str], None],
        sent_to: Collection[Address] = (),
    ) -> None:
        sharpen_timers()
        self._trackers, self._say = trackers, say
        self._ports: list[Port] = []
        self._spares: list[Port] = []
        self._local: dict[int, LocalSource] = {}
        self.clients: dict[int, VrpnClient] = {}
        self._tried_at = time.perf_counter()
        try:
            for number, tracker in enumerate(trackers):
                self._add(number, tracker)
        except SpatialkeyError:
            self.close()
            raise
        self.keep_clear_of(sent_to)

    def __str__(self) -> str:
        parts = [f"VRPN from {client.address}" for client in self.clients.values()]
        parts += [f"listening on {p.address}" for p in (*self._ports, *self._spares) if p.socket]
        return ", ".join(parts + [self._trackers[number].profile.name for number in self._local])

    @property
    def listening(self) -> dict[int, Address]:
        """The UDP address that was bound, by the number of its tracker."""
        return {port.source: port.address for port in self._ports if port.socket}

    def keep_clear_of(self, receivers: Collection[Address]) -> None:
        """A spare port is left to whatever our own stream is meant for."""
        for port in self._spares:
            if any(to.port == port.address.port and to.is_loopback for to in receivers):
                port.close()
            elif not port.socket:
                with suppress(SpatialkeyError):
                    port.open()

    def wait(self, seconds: float) -> list[Packet]:
        """The packets that are there, or else the first to come within `seconds`."""
        self._try_again()
        ports = [port for port in (*self._ports, *self._spares) if port.socket]
        waited: list[Any] = [port.socket for port in ports] + [*self._local.values()]
        waited += [client.socket for client in self.clients.values() if client.connected]
        if waited:
            ready = select.select(waited, [], [], max(seconds, 0))[0]
            ports = [port for port in ports if port.socket in ready]
        else:
            time.sleep(max(seconds, 0))
        packets = [Packet("udp", data, port.source) for port in ports for data in port.read()]
        for number, client in self.clients.items():
            packets += [packet._replace(source=number) for packet in client.read()]
        for number, source in self._local.items():
            packets += [Packet("local", data, number) for data in source.read()]
        return packets

    def trust(self, packet: Packet) -> None:
        for port in (*self._ports, *self._spares):
            if port.source == packet.source:
                port.trust(packet.data)

    def drop_broken(self, devices: Devices) -> None:
        """End each connection whose stream can no longer be read."""
        for number, client in self.clients.items():
            if reason := devices.decoders[number].broken:
                client.drop(reason)

    def tell(self, kind: str, *words: Any) -> None:
        """To this computer's devices of that kind."""
        for number, source in self._local.items():
            if self._trackers[number].profile.protocol == kind:
                source.tell(*words)

    def close(self) -> None:
        for port in (*self._ports, *self._spares):
            port.close()
        for client in self.clients.values():
            client.close()
        for source in self._local.values():
            source.close()

    def _add(self, number: int, tracker: Tracker) -> None:
        profile = tracker.profile
        if profile.is_local:
            self._local[number] = LocalSource(profile.protocol, tracker.device, tracker.settings)
            return
        if tracker.is_vrpn:
            self.clients[number] = VrpnClient(tracker.address, self._say)
        if not (address := tracker.listen if tracker.is_vrpn else tracker.address):
            return
        if any(address.port and port.address == address for port in self._ports):
            raise SpatialkeyError(f"two trackers would listen on {address}; give one another port")
        self._ports.append(port := Port(profile, address, number))
        try:
            port.open()
        except SpatialkeyError as error:
            if len(self._trackers) == 1:
                raise
            self._say(f"{profile.name}: {error}; going on without it until then")
        if profile.spare_port and address.port == profile.port:
            self._spares.append(Port(profile, address._replace(port=profile.spare_port), number))

    def _try_again(self) -> None:
        if (now := time.perf_counter()) - self._tried_at < _RETRY:
            return
        self._tried_at = now
        for port in (port for port in self._ports if not port.socket):
            with suppress(SpatialkeyError):
                port.open()
                self._say(f"now listening on {port.address}")
