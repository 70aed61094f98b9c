"""List what a tracker is sending, or bind its devices to a layout's spaces."""

import argparse
import math
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.base.files.writing import require_writable
from spatialkey.cli import options
from spatialkey.cli.live import options as live_options
from spatialkey.cli.live import trackers

if TYPE_CHECKING:
    from spatialkey.cli.live.watch import Watch

_MOST_ROWS = 40
_SURELY_MILLIMETRES = 30


def describe(parser: argparse.ArgumentParser) -> None:
    trackers.add(parser)
    add = parser.add_argument
    add("--duration", type=options.number, metavar="S", help="default: until Ctrl-C")
    add("--bind", metavar="LAYOUT", help="ask for a hand for each of its spaces; needs -o")
    add("-o", "--output", metavar="PROFILE.toml", help="the profile that --bind writes")


def run(arguments: argparse.Namespace) -> None:
    from contextlib import closing, suppress

    from spatialkey.cli.live.watch import Watch
    from spatialkey.document.opening import open_project
    from spatialkey.stage.handles import handles_of

    if bool(arguments.bind) != bool(arguments.output):
        raise SpatialkeyError("--bind LAYOUT and -o PROFILE.toml go together")
    if arguments.bind:
        spaces = tuple(handles_of(open_project(arguments.bind).actors))
        require_writable(Path(arguments.output))
    with closing(Watch(arguments, curious=True)) as watch:
        if arguments.bind:
            _bind(watch, spaces, Path(arguments.output))
        else:
            with suppress(KeyboardInterrupt):
                _list(watch, math.inf if arguments.duration is None else arguments.duration)


def _list(watch: "Watch", duration: float) -> None:
    terminal, shown = sys.stdout.isatty(), 0
    end = time.perf_counter() + duration
    while (now := time.perf_counter()) < end:
        while time.perf_counter() < min(now + (0.2 if terminal else 1.0), end):
            watch.look()
        lines = [one_line(line) for line in _table(watch)]
        print(f"\x1b[{shown}F\x1b[J" * bool(terminal and shown) + "\n".join(lines), flush=True)
        shown = len(lines)


def _table(watch: "Watch") -> list[str]:
    devices = watch.devices
    strangers = [name for decoder in devices.decoders for name in decoder.osc.strangers]
    readings = list(devices.readings(time.perf_counter()).items())
    lines = [f"{'device':<28}{'rate':>8} {'x':>9} {'y':>9} {'z':>9}  state"]
    for name, (position, rate, _, _, sends) in readings[:_MOST_ROWS]:
        numbers = " ".join(f"{n:9.3f}" for n in position) if position else ""
        state = "unknown" if name in strangers else "tracking" if position else "lost"
        if "position" not in sends:
            state = "lost" if devices.known[name].gone else ", ".join(sends)
            latest = list(devices.known[name].controls.items())[-1:]
            numbers = "".join(f"{control[:20]} = {value:.3g}" for control, value in latest)
        lines.append(f"{name:<28}{rate:5.0f} Hz {numbers:29}  {state}")
    if len(readings) > _MOST_ROWS:
        lines.append(f"and {len(readings) - _MOST_ROWS} more")
    lines += [f"button {b} of {d}: pressed {n}x" for (d, b), n in list(watch.presses.items())[:8]]
    if not readings:
        lines = ["no position has arrived yet"]
    if strangers:
        lines.append("unknown: not in this profile; --bind adds the one that you move")
    if devices.malformed or devices.late:
        lines.append(f"ignored: {devices.malformed} malformed, {devices.late} late")
    return lines


def _bind(watch: "Watch", spaces: tuple[str, ...], path: Path) -> None:
    from spatialkey.tracking.guides import HandBinding
    from spatialkey.tracking.profile import save_profile

    profile, strangers = watch.profile, watch.devices.decoders[0].osc.strangers
    watch.lead(guide := HandBinding(spaces))
    changes: dict[str, object] = {"hands": guide.hands}
    rules = [rule for d in guide.hands.values() if (rule := strangers.get(d))]
    if rules:
        learned = [
            {"address": r.address, "arguments": list(r.arguments), "device": r.device}
            for r in rules
        ]
        changes["message"] = [*profile.table.get("message", ()), *learned]
        places = (watch.devices.known[name].position or () for name in guide.hands.values())
        if max((abs(n) for place in places for n in place), default=0) > _SURELY_MILLIMETRES:
            changes["units"] = "mm"
        live_options.say("the units and axes of a new device are guesses; calibrating finds them")
    save_profile(path, profile.changed(**changes))
    bound = ", ".join(f"{space} = {device}" for space, device in guide.hands.items())
    print(one_line(f"wrote {path}: {bound}"))
