"""What a local device is, and the messages that it sends."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from spatialkey.tracking.osc.packets import message

# Hands the window a picture or a few words, if it is watching.
Show = Callable[[bytes], None]


class LocalDevice(ABC):
    """It raises a `SpatialkeyError` if it cannot be opened or read, and is then opened again.

    Args:
        which: the user's name or number for it, or a file that stands in for it.

    Attributes:
        names: those under which it has sent anything, and which are lost if it fails.
        watched: where what the window shows of it goes, while there is such a place.
    """

    def __init__(self, which: str | None, settings: Mapping[str, Any]) -> None:
        self.which, self.settings = which, settings
        self.names: set[str] = set()
        self.watched: Show | None = None

    @abstractmethod
    def poll(self) -> list[bytes]:
        """Its next messages. It waits for them, but not for long."""

    def obey(self, *words: str) -> list[bytes]:
        """Something that was asked for in the window."""
        return []

    @abstractmethod
    def close(self) -> None: ...

    def about(self, kind: str, device: str, *values: str | int | float, part: str = "") -> bytes:
        self.names.add(device)
        return message(_address(kind, device, part), *values)

    def control(self, device: str, name: str, value: float) -> bytes:
        return self.about("control", device, float(value), part=name)

    def lost(self, device: str) -> bytes:
        self.names.discard(device)
        return message(_address("lost", device))


def news(text: str) -> bytes:
    return message("/spatialkey/news", text)


def _address(*parts: str) -> str:
    return "/".join(["/spatialkey", *(part.replace("/", "-")[:80] for part in parts if part)])
