"""Send imaginary hands in a tracker's protocol, to try `live` without hardware."""

import argparse
import math
import time

from spatialkey.base.errors import SpatialkeyError
from spatialkey.cli import options
from spatialkey.cli.live import options as live_options
from spatialkey.cli.live.trackers import PROFILES, address


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "layout",
        nargs="?",
        default="dancer",
        metavar="LAYOUT",
        help="a hand wanders through each of its spaces (default: dancer)",
    )
    add("--tracker", default="osc", metavar="PROFILE", help=f"a profile file, or {PROFILES}")
    add(
        "--to",
        metavar="HOST:PORT",
        help="where to send, or for VRPN where to serve (default: the profile's port, here)",
    )
    add("--rate", type=options.number, default=120.0, metavar="HZ", help="default: 120")
    add("--duration", type=options.number, metavar="S", help="default: until Ctrl-C")


def run(arguments: argparse.Namespace) -> None:
    import numpy as np

    from spatialkey.document.opening import open_project
    from spatialkey.stage.handles import handles_of
    from spatialkey.tracking.network import LOOPBACK, Address
    from spatialkey.tracking.profile import load_profile
    from spatialkey.tracking.simulator import Simulator, device_names, wander

    if not 1 <= arguments.rate <= 2000:
        raise SpatialkeyError(f"--rate must be from 1 to 2000, not {arguments.rate:g}")
    profile = load_profile(arguments.tracker)
    handles = handles_of(open_project(arguments.layout).actors).values()
    spaces = [handle.space for handle in handles if handle.space.targets]
    if not spaces:
        raise SpatialkeyError(f"{arguments.layout}: the layout has no targets to wander among")
    names = device_names(profile, len(spaces))
    boxes = [np.array([s.positions.min(axis=0), s.positions.max(axis=0)]) for s in spaces]
    to = address("--to", arguments.to, profile.port)
    simulator = Simulator(profile, to or Address(LOOPBACK, profile.port), names)
    verb = "serving {} at" if profile.protocol == "vrpn" else "sending {} to"
    live_options.say(f"ready: {verb.format(', '.join(names))} {simulator.address}")
    start, end = time.perf_counter(), math.inf if arguments.duration is None else arguments.duration
    try:
        while (now := time.perf_counter() - start) < end:
            simulator.send(now, np.array([wander(boxes[n], now, n) for n in range(len(names))]))
            time.sleep((start - time.perf_counter()) % (1 / arguments.rate))
    finally:
        simulator.close()
