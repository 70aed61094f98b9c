"""From one tracker's packets to events."""

from spatialkey.tracking.events import Event, Malformed, Notice, Packet
from spatialkey.tracking.livelink import read_face
from spatialkey.tracking.osc.packets import BUNDLE
from spatialkey.tracking.osc.reader import OscReader
from spatialkey.tracking.profile import Profile
from spatialkey.tracking.vicon import read_objects
from spatialkey.tracking.vrpn.messages import VrpnReader


class Decoder:
    """Whatever the protocol, a port also takes OSC.

    Attributes:
        broken: why the VRPN stream can no longer be read, until its end has been fed.
    """

    def __init__(self, profile: Profile, *, curious: bool, strict: bool) -> None:
        self.profile, self._vrpn = profile, VrpnReader()
        self.osc = OscReader(profile, curious=curious, strict=strict)
        self.broken: str | None = None
        self._spoilt = 0

    @property
    def malformed(self) -> int:
        return self._spoilt + self.osc.dropped

    def read(self, packet: Packet) -> list[Event]:
        try:
            events = self._read(packet)
        except Malformed as error:
            self._spoilt += 1
            if packet.channel == "tcp":
                self.broken = str(error)
            return []
        # Nobody on the network may put words in the program's mouth.
        return [e for e in events if packet.channel == "local" or not isinstance(e, Notice)]

    def _read(self, packet: Packet) -> list[Event]:
        data, protocol = packet.data, self.profile.protocol
        if packet.channel == "tcp":
            if not data:
                self.broken = None
                return self._vrpn.end()
            return [] if self.broken else self._vrpn.read(data)
        if protocol == "vicon-udp" and not data.startswith((b"/spatialkey/", BUNDLE)):
            return read_objects(data)
        if protocol == "livelink" and not data.startswith((b"/", BUNDLE)):
            return read_face(data)
        return self.osc.read(data)
