"""The flags that name trackers, and say where each is. Any of them may be repeated."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.limits import at_most

if TYPE_CHECKING:
    from spatialkey.tracking.network import Address
    from spatialkey.tracking.tracker import Tracker

PROFILES = "osc, vicon-osc, vicon-udp, vrpn, motive, optitrack, vmc, livelink or phone"
_REFUSALS = {
    "connect": "--connect is for VRPN; a {} tracker sends to us, so use --listen",
    "device": "--device is for a gamepad, midi, microphone or webcam, and not for {}",
    "calibration": "--calibration is for a tracker of positions, and not for {}",
}


class _InOrder(argparse.Action):
    """Keeps all of these flags in one list, as where each stands says whose it is."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        namespace.tracker_flags = [*namespace.tracker_flags, (self.dest, values)]


def add(parser: argparse.ArgumentParser, *, calibrated: bool = False) -> None:
    group = parser.add_argument_group(
        "the trackers", "Repeat --tracker for more. The other flags go with the one before them."
    )
    parser.set_defaults(tracker_flags=[])
    flags = {
        "tracker": (
            "PROFILE",
            f"a profile file; {PROFILES}; or this computer's gamepad, midi, microphone or webcam",
        ),
        "listen": (
            "HOST:PORT",
            "where UDP arrives (default: the profile's port, from this computer alone);"
            " 0.0.0.0:PORT opens it to the tracker's network",
        ),
        "connect": ("HOST:PORT", "the VRPN server"),
        "device": (
            "NAME",
            "which camera's number, microphone, MIDI port or controller;"
            " or a video or sound file in its place",
        ),
    } | ({"calibration": ("FILE", "from `spatialkey calibrate`")} if calibrated else {})
    for name, (metavar, about) in flags.items():
        group.add_argument(f"--{name}", action=_InOrder, metavar=metavar, help=about)


def given(arguments: argparse.Namespace, flag: str) -> list[str]:
    return [value for name, value in arguments.tracker_flags if name == flag]


def chosen(arguments: argparse.Namespace, saved: "Sequence[Tracker]" = ()) -> "list[Tracker]":
    """A show's `saved` ones, less any that a flag names again, and then the flags'.

    If a flag is given once for each tracker that takes it, they pair in order. One that is given
    again for the same tracker makes a second of that kind.
    """
    from spatialkey.tracking.profile import load_profile, without_devices
    from spatialkey.tracking.tracker import MOST_TRACKERS, Tracker

    flags = list(enumerate(arguments.tracker_flags))
    at_most(len(flags), 4 * MOST_TRACKERS, "flags for trackers")
    named = {(at, 0): Tracker(load_profile(v)) for at, (flag, v) in flags if flag == "tracker"}
    names = [each.profile.name for each in named.values()]
    kept = {(-1, n): each for n, each in enumerate(saved) if each.profile.name not in names}
    trackers = kept | named
    for flag in ("connect", "listen", "device", "calibration"):
        values, done = [(at, v) for at, (name, v) in flags if name == flag], set[object]()
        able = sorted(key for key, each in trackers.items() if _takes(each, flag))
        able = [key for key in able if key not in kept] or able
        if flag == "listen" and len(values) != len(able):  # VRPN's port is only for commands.
            able = [key for key in able if not trackers[key].is_vrpn] or able
        if values and not able:
            if flag != "listen":
                first = next(iter(trackers.values())).profile.name
                raise SpatialkeyError(_REFUSALS[flag].format(quoted(first)))
            able, trackers[len(flags), 0] = [(len(flags), 0)], Tracker(without_devices())
        for number, (at, value) in enumerate(values):
            nearest = max((key for key in able if key[0] < at), default=able[0])
            key = able[number] if len(values) == len(able) else nearest
            changed = _with(trackers[key], flag, value)
            key = (key[0], MOST_TRACKERS + at) if key in done and flag != "calibration" else key
            trackers[key] = changed
            done.add(key)
    at_most(len(trackers), MOST_TRACKERS, "trackers")
    return [trackers[key] for key in sorted(trackers)]


def address(flag: str, text: str | None, port: int) -> "Address | None":
    from spatialkey.tracking.network import parse_address

    with located(flag):
        return None if text is None else parse_address(text, port, listening=flag == "--listen")


def _takes(tracker: "Tracker", flag: str) -> bool:
    profile = tracker.profile
    if flag == "calibration":
        return profile.protocol not in ("midi", "microphone", "livelink", "commands")
    return tracker.is_vrpn if flag == "connect" else profile.is_local == (flag == "device")


def _with(tracker: "Tracker", flag: str, value: str) -> "Tracker":
    from spatialkey.tracking.calibration.file import load_calibration

    if flag == "calibration":
        return replace(tracker, calibration=load_calibration(Path(value)))
    if flag == "device":
        return replace(tracker, device=value)
    place = address(f"--{flag}", value, tracker.profile.port)
    return replace(tracker, listen=place) if flag == "listen" else replace(tracker, connect=place)
