"""A show's trackers, of which one is chosen to be set up."""

from dataclasses import replace
from typing import Any

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.limits import at_most
from spatialkey.tracking.network import parse_address
from spatialkey.tracking.profile import Profile, load_profile
from spatialkey.tracking.tracker import MOST_TRACKERS, Tracker


class ShowInputs:
    """
    Attributes:
        at: the number of the chosen one.
        settings: for each kind of this computer's own devices.
        notes: what to say of each one's calibration.
    """

    def __init__(self) -> None:
        self.settings: dict[str, dict[str, Any]] = {}
        self.take([])

    @property
    def chosen(self) -> Tracker:
        return self._trackers[self.at]

    @property
    def trackers(self) -> list[Tracker]:
        return [
            replace(each, settings=dict(self.settings.get(each.profile.protocol, {})))
            for each in self._trackers
        ]

    @property
    def titles(self) -> list[str]:
        return [f"{n}  {each.profile.name}" for n, each in enumerate(self._trackers, 1)]

    def take(self, trackers: list[Tracker]) -> None:
        self._trackers, self.at = trackers or [Tracker(load_profile("osc"))], 0
        self.notes = ["From a file."] * len(self._trackers)
        self.settings |= {t.profile.protocol: dict(t.settings) for t in trackers if t.settings}

    def add(self, profile: Profile) -> None:
        """On the next free port, if its own is another's."""
        at_most(len(self._trackers) + 1, MOST_TRACKERS, "trackers")
        taken = [each.address.port for each in self._trackers if not each.profile.is_local]
        self._trackers.append(new := Tracker(profile))
        self.notes.append("")
        self.at = len(self._trackers) - 1
        if not (profile.is_local or new.is_vrpn) and profile.port in taken:
            self.set_place(str(next(n for n in range(profile.port, 65536) if n not in taken)))

    def remove(self) -> None:
        if len(self._trackers) == 1:
            raise SpatialkeyError("this is the only input; choose another profile for it")
        del self._trackers[self.at], self.notes[self.at]
        self.at = max(self.at - 1, 0)

    def change(self, **changes: Any) -> None:
        self._trackers[self.at] = replace(self.chosen, **changes)

    def set_profile(self, profile: Profile) -> None:
        """Its calibration was for another tracker's numbers."""
        self._trackers[self.at] = Tracker(profile)

    def set_place(self, text: str) -> None:
        """Its address, or which of this computer's devices it is."""
        if (chosen := self.chosen).profile.is_local:
            self.change(device=text.strip() or None)
        elif (address := parse_address(text, chosen.profile.port)) != chosen.address:
            self.change(**{"connect" if chosen.is_vrpn else "listen": address})
