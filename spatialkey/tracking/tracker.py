"""One input of a performance: its profile, where it is, and its calibration."""

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.typed_json import Fields
from spatialkey.tracking.calibration.file import from_json, to_json
from spatialkey.tracking.calibration.fitting import Calibration
from spatialkey.tracking.network import LOOPBACK, Address, parse_address
from spatialkey.tracking.profile import Profile, profile_from

MOST_TRACKERS = 32
TRACKER_KEYS = ("tracker", "profile", "listen", "connect", "device", "settings", "calibration")


@dataclass(frozen=True)
class Tracker:
    """
    Attributes:
        listen: where UDP arrives, if not at the profile's port on this computer. With VRPN, a port
            for OSC commands.
        connect: the VRPN server, if it is not on this computer.
        device, settings: for one of this computer's own: which it is, and how it is set.
    """

    profile: Profile
    listen: Address | None = None
    connect: Address | None = None
    device: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    calibration: Calibration | None = None

    @property
    def is_vrpn(self) -> bool:
        return self.profile.protocol == "vrpn"

    @property
    def address(self) -> Address:
        """Where it listens, or for VRPN where it connects."""
        given = self.connect if self.is_vrpn else self.listen
        return given or Address(LOOPBACK, self.profile.port)

    def to_json(self) -> dict[str, Any]:
        content = {
            "tracker": self.profile.name,
            "listen": self.listen and str(self.listen),
            "connect": self.connect and str(self.connect),
            "device": self.device,
            "settings": dict(self.settings) or None,
            "calibration": self.calibration and to_json(self.calibration),
            "profile": dict(self.profile.table),
        }
        return {key: value for key, value in content.items() if value is not None}

    @classmethod
    def from_json(cls, fields: Fields, profile: Profile | None = None) -> "Tracker":
        """`profile` is for fields that only name theirs."""
        if profile is None:
            with located("profile"):
                profile = profile_from(fields.get("tracker", str), fields.get("profile", dict))
        with located("calibration"):
            calibration = from_json(fields.raw("calibration")) if "calibration" in fields else None
        return cls(
            profile,
            _address(fields, "listen", profile.port),
            _address(fields, "connect", profile.port),
            fields.get("device", str, "") or None,
            fields.get("settings", dict, {}),
            calibration,
        )


def _address(fields: Fields, key: str, port: int) -> Address | None:
    """A host's name is refused, since opening a file must not ask a name server."""
    if not (text := fields.get(key, str, "").strip().replace("localhost", LOOPBACK)):
        return None
    host, colon, number = text.rpartition(":")
    host = host if (colon and not number.endswith("]")) or number.isdecimal() else text
    with located(key):
        try:
            ipaddress.ip_address(host.strip("[]") or LOOPBACK)
        except ValueError:
            raise SpatialkeyError(f"give the host of {quoted(text)} in numbers") from None
        return parse_address(text, port, listening=key == "listen")
