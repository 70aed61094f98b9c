"""Report what is present and what works on this computer, with the cure for each lack.

It turns on no camera or microphone, and uses no network.
"""

import argparse
import json
import platform
import subprocess
import sys

from spatialkey.base.errors import one_line
from spatialkey.cli import options
from spatialkey.cli.doctor.checks import CHECKS, MARK

_PATIENCE = 120  # Seconds.


def describe(parser: argparse.ArgumentParser) -> None:
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from concurrent.futures import ThreadPoolExecutor

    system = f"Python {platform.python_version()} on {platform.system()}, {platform.machine()}"
    if not arguments.json:
        print(system, flush=True)
    report = {}
    with ThreadPoolExecutor(2) as threads:
        for name, (works, says) in zip(CHECKS, threads.map(_checked, CHECKS), strict=True):
            report[name] = {"works": works, "says": says}
            if not arguments.json:
                print(one_line(f"{'ok' if works else 'no':<4}{name:<14}{says}"), flush=True)
    if arguments.json:
        print(json.dumps({"system": system, "checks": report}))


def _checked(name: str) -> tuple[bool, str]:
    """In a process of its own, since a driver may crash or hang."""
    command = [sys.executable, "-P", "-m", "spatialkey.cli.doctor.checks", name]
    try:
        done = subprocess.run(command, capture_output=True, timeout=_PATIENCE)
    except subprocess.TimeoutExpired:
        return False, f"it hung; {CHECKS[name].cure}"
    for line in done.stdout.decode(errors="replace").splitlines():
        if line.startswith(MARK):
            works, says = json.loads(line.removeprefix(MARK))
            return works, says
    return False, f"it crashed; {CHECKS[name].cure}"
