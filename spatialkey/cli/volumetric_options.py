"""The options for a volumetric display, which `slices` and `live` share."""

import argparse
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from spatialkey.base.bundled import bundled
from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.cli import options

if TYPE_CHECKING:
    from spatialkey.live.volumes import Feed
    from spatialkey.stage.cameras import ShotSize
    from spatialkey.stage.project import Project

NAMES = ("display", "frame", "style", "targets", "centre", "radius")


def add_display(parser: argparse.ArgumentParser, default: str) -> None:
    add = parser.add_argument_group("the volumetric display").add_argument
    add(
        "--display",
        metavar="PROFILE",
        help=f"a profile file, or one of {', '.join(bundled('displays'))} (default: {default})",
    )
    add(
        "--frame",
        type=str.lower,
        choices=("full", "waist", "face"),
        help="the whole stage (the default), or the first actor's upper body or head",
    )
    add(
        "--style",
        type=str.lower,
        choices=("wireframe", "light", "outline", "skeleton", "portrait"),
        help="every edge (the default), fewer edges, the surface's outline, the bones, or its"
        " colours as seen from the front (the default for a face)",
    )
    add("--targets", action="store_true", default=None, help="also show targets and cursors")
    add("--centre", type=_point, metavar="X,Y,Z", help="of the volume, metres (default: fitted)")
    add("--radius", type=_length, metavar="R", help="of the volume, metres (default: fitted)")


def first_given(arguments: argparse.Namespace, names: Iterable[str]) -> str | None:
    """The flag of the first of these options that was given."""
    given = (name for name in names if getattr(arguments, name) is not None)
    return next((f"--{name.replace('_', '-')}" for name in given), None)


def size_and_style(arguments: argparse.Namespace) -> "tuple[ShotSize, str]":
    from spatialkey.volumetric.slicer import usual_style

    size: ShotSize = arguments.frame or "full"
    if size != "full" and arguments.targets:
        raise SpatialkeyError(f"--frame {size} leaves no room for --targets")
    return size, arguments.style or usual_style(size)


def live_feed(arguments: argparse.Namespace, projects: Sequence["Project"]) -> "Feed | None":
    """What `--send-volumes` asks for. Whatever cannot work is refused before the show starts."""
    if arguments.send_volumes is None:
        if flag := first_given(arguments, NAMES):
            raise SpatialkeyError(f"{flag} is for a volumetric display; give --send-volumes too")
        return None
    import numpy as np

    from spatialkey.live.volumes import Feed
    from spatialkey.tracking.network import parse_address
    from spatialkey.volumetric.fit import Fit
    from spatialkey.volumetric.profile import load_display
    from spatialkey.volumetric.slicer import check_style
    from spatialkey.volumetric.staging import live_fit
    from spatialkey.volumetric.stream.connection import PORT, check_stream

    display = load_display(arguments.display or "multivox")
    (size, style), marked = size_and_style(arguments), bool(arguments.targets)
    with located("--send-volumes"):
        address = parse_address(arguments.send_volumes, PORT)
        check_stream(display)
    centre = None if arguments.centre is None else np.array(arguments.centre)
    with located(projects[0].lead.character.path):
        check_style(projects[0].lead.character, style)
        fit = live_fit(projects, display, centre, marked=marked, size=size)
    fit = Fit(fit.centre, arguments.radius or fit.radius)
    return Feed(address, display, style, fit, marked, size)


def _point(text: str) -> list[float]:
    if len(parts := text.split(",")) != 3:
        raise argparse.ArgumentTypeError("expected three numbers, as in 0,1,0")
    return [options.number(part) for part in parts]


def _length(text: str) -> float:
    if (value := options.number(text)) <= 0:
        raise argparse.ArgumentTypeError("it must be above 0")
    return value
