"""The flags for the VMC and OSC streams."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from spatialkey.base.errors import located, warn
from spatialkey.cli import options

if TYPE_CHECKING:
    from spatialkey.stage.project import Project
    from spatialkey.tracking.streams.settings import Streams


def add(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the streams")
    for kind, what in (("vmc", "pose and morphs as VMC protocol"), ("osc", "cursors and weights")):
        group.add_argument(
            f"--send-{kind}",
            action="append",
            metavar="HOST:PORT",
            help=f"stream the {what}; repeat it for more receivers",
        )
    group.add_argument(
        "--send-rate",
        type=options.number,
        metavar="HZ",
        help="frames a second (default: 120, or 60 for the VMC of a face rig)",
    )
    group.add_argument("--actor", metavar="NAME", help="whom they carry (default: the first)")
    group.add_argument(
        "--vmc-avatar",
        metavar="FILE",
        help="the model that the receiver shows, if it is another: VMC is fitted to it",
    )
    group.add_argument(
        "--vmc-travel",
        type=str.lower,
        choices=("root", "hips"),
        help="what carries travel and crouches (default: root)",
    )
    group.add_argument(
        "--vmc-normalised",
        action="store_true",
        help="send a VRM 1's bones as turns from its T-pose, and not in their own axes",
    )


def chosen(
    arguments: argparse.Namespace, project: "Project", saved: "Streams | None" = None
) -> "Streams":
    """The flags that were given, over any `saved` settings."""
    from spatialkey.character.humanoid.bones import humanoid_bones
    from spatialkey.live.avatar import with_avatar
    from spatialkey.tracking.streams.settings import PORTS, Streams

    streams = saved or Streams()
    for kind in PORTS:
        if texts := getattr(arguments, f"send_{kind}"):
            with located(f"--send-{kind}"):
                streams = streams.sent_to(kind, texts)
    if arguments.send_rate is not None:
        with located("--send-rate"):
            streams = replace(streams, rate=arguments.send_rate)
    if arguments.vmc_travel:
        streams = replace(streams, on_root=arguments.vmc_travel == "root")
    if arguments.vmc_normalised:
        streams = replace(streams, normalised=True, avatar=None)
    if arguments.vmc_avatar is not None:
        streams = replace(streams, avatar_file=Path(arguments.vmc_avatar), avatar=None)
    with located("--vmc-avatar"):
        streams = with_avatar(streams)
    with located("--actor"):
        name = streams.actor if arguments.actor is None else arguments.actor
        actor = project.lead if name is None else project.actor(name)
    if streams.vmc and not humanoid_bones(actor.character):
        warn("the character has no humanoid bones, so VMC will carry its morphs alone")
    return replace(streams, actor=actor.name)
