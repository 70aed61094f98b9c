"""Where the streams go, and what they carry."""

import ipaddress
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown
from spatialkey.base.limits import at_most
from spatialkey.base.step import STEP
from spatialkey.base.typed_json import Fields, expect
from spatialkey.tracking.network import LOOPBACK, Address, parse_address
from spatialkey.tracking.streams.avatar import Avatar

PORTS = {"vmc": 39539, "osc": 9001}
FULL_RATE = round(1 / STEP)
TRAVELS = ("root", "hips")
_MOST_RECEIVERS = 16


@dataclass(frozen=True)
class Streams:
    """
    Attributes:
        vmc, osc: the receivers of each.
        rate: frames a second. By default every step is sent, or 60 a second of a face's VMC.
        actor: whom they carry; by default the first.
        on_root: whether VMC's root carries travel and crouches, or else its hips.
        normalised: whether a VRM's bones go as turns from a T-pose, and not in their own axes.
        avatar_file: the model that VMC's receivers show, if it is not the character.
        avatar: what is needed of that, once it has been read.
    """

    vmc: tuple[Address, ...] = ()
    osc: tuple[Address, ...] = ()
    rate: float | None = None
    actor: str | None = None
    on_root: bool = True
    normalised: bool = False
    avatar_file: Path | None = None
    avatar: Avatar | None = None

    def __post_init__(self) -> None:
        if self.rate is not None and not 1 <= self.rate <= FULL_RATE:
            raise SpatialkeyError(f"a rate is 1 to {FULL_RATE} frames a second, not {self.rate:g}")

    @property
    def has_receivers(self) -> bool:
        return bool(self.vmc or self.osc)

    def silenced(self) -> "Streams":
        return replace(self, vmc=(), osc=())

    def sent_to(self, kind: str, texts: Iterable[str]) -> "Streams":
        """With these receivers for one of `PORTS`. A text may list several, with commas."""
        words = [word for text in texts for word in text.replace(",", " ").split()]
        at_most(len(words), _MOST_RECEIVERS, "receivers")
        receivers = tuple(dict.fromkeys(parse_address(word, PORTS[kind]) for word in words))
        return replace(self, vmc=receivers) if kind == "vmc" else replace(self, osc=receivers)

    def to_json(self) -> dict[str, Any]:
        receivers = {kind: list(map(str, getattr(self, kind))) for kind in PORTS}
        return receivers | {
            "rate": self.rate,
            "actor": self.actor,
            "travel": "root" if self.on_root else "hips",
            "normalised": self.normalised,
            "avatar": self.avatar_file and str(self.avatar_file),
        }

    @classmethod
    def from_json(cls, value: object) -> "Streams":
        """Any key may be left out. It asks no name server, so hosts are numbers or `localhost`."""
        fields = Fields(value, (*PORTS, "rate", "actor", "travel", "normalised", "avatar"))
        rate = fields.get("rate", float) if "rate" in fields else None
        if (travel := fields.get("travel", str, "root").strip().casefold()) not in TRAVELS:
            raise unknown("travel", travel, TRAVELS)
        streams = cls(
            rate=rate,
            actor=fields.get("actor", str, "") or None,
            on_root=travel == "root",
            normalised=fields.get("normalised", bool, False),
            avatar_file=Path(file) if (file := fields.get("avatar", str, "")) else None,
        )
        for kind in (kind for kind in PORTS if kind in fields):
            given = fields.raw(kind)
            with located(kind):
                texts = [expect(t, str) for t in (given if isinstance(given, list) else [given])]
                streams = streams.sent_to(
                    kind, map(_numeric, " ".join(texts).replace(",", " ").split())
                )
        return streams


def _numeric(word: str) -> str:
    word = word.lower().replace("localhost", LOOPBACK)
    host = word if word.endswith("]") or ":" not in word else word.rpartition(":")[0]
    if host and not word.isdecimal():
        try:
            ipaddress.ip_address(host.strip("[]"))
        except ValueError:
            raise SpatialkeyError(
                f"write the host of {quoted(word)} in numbers, as in 192.168.1.20"
            ) from None
    return word
