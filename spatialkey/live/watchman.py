"""Telling the performer, once, of each device that is lost, back, missing or idle."""

from collections.abc import Callable

from spatialkey.base.errors import quoted
from spatialkey.base.step import STEP
from spatialkey.live.rig import LiveRig

_SILENCE = 5.0  # Seconds without a hand, after which it says what has been heard.
_MOST_NAMES = 8


class Watchman:
    def __init__(self, rig: LiveRig, say: Callable[[str], None]) -> None:
        self._rig, self._say = rig, say
        self._lost: set[str] = set()
        self._idle: set[str] = set()
        self._told: set[str] = set()

    def report(self) -> None:
        rig = self._rig
        devices, reports = rig.devices, rig.hands.reports(rig.time)
        lost = {f"the hand for {space}": hand.state == "lost" for space, hand in reports.items()}
        for each in rig.mapper.mappings.assignments:
            name = each.control.device
            if each.goal.kind in ("face", "body") and name in devices.known and not each.muted:
                lost[f"the {each.goal}"] = devices.is_lost(name, rig.time)
        for what, is_lost in lost.items():
            if is_lost != (what in self._lost):
                self._say(f"{what} {'is lost, and holds its place' if is_lost else 'is back'}")
        self._lost = {what for what, is_lost in lost.items() if is_lost}
        self._report_idle()
        if rig.steps == round(_SILENCE / STEP):
            missing = [h.device for h in reports.values() if h.state == "waiting" and h.device]
            unread = next(filter(None, (each.osc.unread for each in devices.decoders)), None)
            if (placed := devices.placed()) and missing:
                self._say(
                    f"nothing has come from {quoted(missing[0])}; there are: {_listed(placed)}"
                )
            elif unread and not (placed or rig.mapper.mappings):
                self._say(f"{quoted(unread)} is arriving, but the profile has no such address")

    def _report_idle(self) -> None:
        """Those that have been so since the last report."""
        rig = self._rig
        used = {each.control.device for each in rig.mapper.mappings.assignments}
        idle = set(rig.hands.idle(rig.time)) - used
        if new := sorted((idle & self._idle) - self._told):
            self._say(f"heard, but bound to no space: {_listed(new)}")
        known = rig.devices.known.keys() - rig.devices.pinned
        self._idle, self._told = idle, self._told.union(new) & known


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(map(quoted, names[:_MOST_NAMES])) + f" and {more} more" * (more > 0)
