"""Find the transform from a tracker to the stage.

You are led to six corners of a cube: your display's, or one that you mark in the room.
"""

import argparse
import json
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from spatialkey.base.errors import SpatialkeyError, located, one_line, warn
from spatialkey.base.files.former import keeping_former
from spatialkey.base.files.writing import require_writable
from spatialkey.cli import options
from spatialkey.cli.live import options as live_options
from spatialkey.cli.live import trackers

if TYPE_CHECKING:
    from spatialkey.tracking.calibration.fitting import Calibration


def describe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_output(parser, "FILE", "the calibration, for `live --calibration`")
    add(
        "--pairs",
        metavar="PAIRS.csv",
        help="rows of tracker_x,tracker_y,tracker_z,stage_x,stage_y,stage_z, in place of touching",
    )
    add(
        "--reach",
        action="store_true",
        help="sweep each hand's comfortable reach onto its space; adds to FILE if that exists",
    )
    add("--layout", default="dancer", help="what will be performed (default: dancer)")
    trackers.add(parser)
    live_options.add_hands(parser)
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.tracking.calibration.file import save_calibration, to_json
    from spatialkey.tracking.calibration.fitting import fit, summary
    from spatialkey.tracking.calibration.pairs import read_pairs

    output, calibration = Path(arguments.output), None
    require_writable(output)
    if arguments.pairs is not None:
        pairs = read_pairs(Path(arguments.pairs))
        if output.resolve() == Path(arguments.pairs).resolve():
            raise SpatialkeyError(f"{output}: this is the file of pairs; choose another name")
        with located(arguments.pairs):
            calibration = fit(*pairs)
    if calibration is None or arguments.reach:
        calibration = _guided(arguments, calibration)
    adds = arguments.reach and arguments.pairs is None
    with keeping_former(False) if adds else nullcontext():
        save_calibration(output, calibration)
    for note in calibration.notes:
        warn(note)
    if arguments.json:
        print(json.dumps(to_json(calibration)))
    elif arguments.reach:
        print(one_line(f"wrote {output}: the reach for {', '.join(calibration.spaces)}"))
    else:
        print(one_line(f"wrote {output}: {summary(calibration)}"))


def _guided(arguments: argparse.Namespace, calibration: "Calibration | None") -> "Calibration":
    from contextlib import closing

    from spatialkey.cli.live.watch import Watch
    from spatialkey.document.opening import open_project
    from spatialkey.stage.handles import handles_of
    from spatialkey.tracking.calibration.file import load_calibration
    from spatialkey.tracking.guides import HandBinding, Sweeping, Touching, display_volume

    project, output = open_project(arguments.layout), Path(arguments.output)
    handles = handles_of(project.actors)
    if arguments.reach and calibration is None and output.exists():
        calibration = load_calibration(output)
    spaces = [name for name, handle in handles.items() if len(handle.space.targets) > 1]
    if not spaces and arguments.reach:
        raise SpatialkeyError(f"{arguments.layout}: no space has two targets to reach between")
    with closing(Watch(arguments)) as watch:
        profile = watch.profile
        if not (hands := live_options.hands(arguments.hand, [profile], list(handles))):
            watch.lead(binding := HandBinding(spaces if arguments.reach else ["touching"]))
            hands = binding.hands
        if arguments.reach:
            for space, device in hands.items():
                watch.lead(sweep := Sweeping(profile, handles[space].space, device))
                calibration = sweep.calibration(calibration)
        if calibration is None:
            live_options.say(
                "Face the display, or imagine a cube in front of you for the character to stand in."
            )
            volume = display_volume(project.lead.character)
            watch.lead(touching := Touching(profile, volume, next(iter(hands.values()))))
            calibration = touching.calibration()
    return calibration
