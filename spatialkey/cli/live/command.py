"""Perform with tracked hands, and stream the pose.

With no hardware, try `spatialkey simulate face` beside `spatialkey live face --tracker osc`.
"""

import argparse
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from spatialkey.base.errors import SpatialkeyError, located, one_line, warn
from spatialkey.base.files.writing import require_writable
from spatialkey.base.stopping import ENDINGS
from spatialkey.cli import options, volumetric_options
from spatialkey.cli.live import audience, recordings, streams, trackers
from spatialkey.cli.live import options as live_options
from spatialkey.cli.live.options import say

if TYPE_CHECKING:
    from spatialkey.character.character import Character
    from spatialkey.document.document import Document
    from spatialkey.live.mapping.model import Mappings
    from spatialkey.live.setup import Setup
    from spatialkey.live.show_file import ShowPlan
    from spatialkey.studio.audience.settings import AudienceSettings


def describe(parser: argparse.ArgumentParser) -> None:
    options.add_layout(
        parser, "a show, a layout, a character, a stage, a scene, a cast or transitions"
    )
    trackers.add(parser, calibrated=True)
    live_options.add_hands(parser)
    add = parser.add_argument
    add(
        "--turn",
        action="append",
        default=[],
        metavar="JOINT=DEVICE",
        help="turn a joint as a tracked device turns, as in head=Wand",
    )
    add(
        "--allow",
        action="store_true",
        help="let a show file send, listen to the network, and turn on a camera or a microphone",
    )
    add(
        "--button",
        type=str.lower,
        choices=("clutch", "drop", "grab"),
        help="what a hand's button does (default: what the profile says, or else clutch)",
    )
    add("--send-volumes", metavar="HOST:PORT", help="stream to a volumetric display, over TCP")
    add("--record", metavar="OUT", help=".csv for the cursor path, or .glb, .bvh, .mp4 or .gif")
    add("--log", metavar="FILE", help="keep the raw input, for `spatialkey replay`")
    add("--duration", type=options.number, metavar="S", help="default: until Ctrl-C")
    add("--headless", action="store_true", help="open no studio window")
    options.add_physics(parser, "the layout")
    options.add_script(parser.add_mutually_exclusive_group())
    live_options.add_also(parser)
    options.add_units(parser)
    streams.add(parser)
    audience.add(parser)
    volumetric_options.add_display(parser, "multivox")


def run(arguments: argparse.Namespace) -> None:
    from dataclasses import replace

    from spatialkey.document.document import Document
    from spatialkey.physics.fitted.solo import unavailable
    from spatialkey.studio.audience.settings import AudienceSettings

    documents = live_options.documents(arguments)
    if mode := arguments.physics:
        for number, each in enumerate(documents):
            actors = each.project.blank_take().with_physics(mode=mode).actors
            documents[number] = Document(
                replace(each.project, actors=actors), each.path, each.title, each.kind, each.origin
            )
    for actor in documents[0].project.actors:
        if actor.physics.mode != "off" and (why := unavailable(actor.character)):
            warn(f"physics is off, because {why}")
    plan = _plan(arguments)
    with located(f"{arguments.layout}: audience"):
        saved = AudienceSettings.from_json(dict(plan.audience))
    setup, picture = _setup(arguments, documents, plan), audience.chosen(arguments, saved)
    if setup.record:
        recordings.point_out_unexported(arguments.layout, setup.record)
    if arguments.headless:
        _run_headless(documents, setup, picture)
    else:
        _run_window(documents, setup, picture, live_options.show_file(arguments))


def _plan(arguments: argparse.Namespace) -> "ShowPlan":
    """What the show file says, as far as the user has allowed it; or else an empty one."""
    from spatialkey.live.show_file import ShowPlan, load_show

    if (file := live_options.show_file(arguments)) is None:
        if not trackers.given(arguments, "tracker"):
            raise SpatialkeyError(
                "--tracker is required, unless a show is named (see spatialkey live --help)"
            )
        return ShowPlan()
    plan = load_show(file)
    if plan.requests and not arguments.allow:
        warn(f"{file}: add --allow to let this show {', '.join(plan.requests)}")
        return plan.confined()
    return plan


def _with_turns(mappings: "Mappings", words: Sequence[str], character: "Character") -> "Mappings":
    from spatialkey.live.mapping.controls import Control
    from spatialkey.live.mapping.followers import JointFollower
    from spatialkey.live.mapping.model import Assignment, Goal

    for word in words:
        joint, _, device = (part.strip() for part in word.partition("="))
        with located(f"--turn {word}"):
            if not device:
                raise SpatialkeyError("expected JOINT=DEVICE, as in head=Wand")
            JointFollower(character, joint)
        mappings = mappings.with_assignment(Assignment(Goal("rotation", joint), Control(device)))
    return mappings


def _setup(
    arguments: argparse.Namespace, documents: Sequence["Document"], plan: "ShowPlan"
) -> "Setup":
    from spatialkey.export.animation import check_export
    from spatialkey.live.setup import Setup
    from spatialkey.stage.handles import handles_of

    project = documents[0].project
    inputs, is_show = trackers.chosen(arguments, plan.trackers), bool(plan.layouts)
    if arguments.duration is not None and arguments.duration <= 0:
        raise SpatialkeyError(f"--duration must be above 0 seconds, not {arguments.duration:g}")
    record, log = (
        None if name is None else Path(name) for name in (arguments.record, arguments.log)
    )
    if record:
        check_export(project.blank_take(), record)
    used = [
        Path(arguments.layout),
        *(d.character.file for d in documents),
        *(d.path for d in documents),
    ]
    used += [Path(value) for _, value in arguments.tracker_flags]
    for output in filter(None, (record, log)):
        require_writable(output)
        if any(other and other.resolve() == output.resolve() for other in used):
            raise SpatialkeyError(f"{output}: this file has another use here; choose another name")
        used.append(output)
    spaces = list(dict.fromkeys(name for d in documents for name in handles_of(d.project.actors)))
    hands = live_options.hands(arguments.hand, [each.profile for each in inputs], spaces)
    return Setup(
        inputs,
        None,
        hands if arguments.hand else dict(plan.hands) or hands,
        arguments.button or (plan.button if is_show else inputs[0].profile.button),
        streams.chosen(arguments, project, plan.streams),
        record,
        log,
        arguments.duration,
        volumetric_options.live_feed(arguments, [document.project for document in documents]),
        script=live_options.script(arguments, documents[0]),
        camera=audience.camera(arguments, project) if arguments.camera else plan.camera,
        mappings=_with_turns(plan.mappings, arguments.turn, project.lead.character),
        cues=plan.cues,
    )


def _run_headless(
    documents: Sequence["Document"], setup: "Setup", picture: "AudienceSettings | None"
) -> None:
    from spatialkey.cli.live.news import News
    from spatialkey.live.loop import LiveLoop
    from spatialkey.live.setup import Piece

    news = News()
    loop = LiveLoop([Piece(d.title, d.project) for d in documents], setup, news.say)
    before = {n: signal.signal(n, lambda *_: setattr(loop, "stopping", True)) for n in ENDINGS}
    try:
        with audience.watching(loop, documents, picture) as before_step:
            if setup.record:
                loop.do("command", "record")
            live_options.announce(loop.receiver, loop.receiver.listening)
            loop.run(before_step)
    finally:
        loop.close()
        news.close()
        for number, handler in before.items():
            signal.signal(number, handler)
    devices = loop.rig.devices
    if devices.malformed or devices.late:
        say(f"ignored {devices.malformed} malformed packets and {devices.late} late positions")
    if setup.trackers and not devices.known:
        warn("no position arrived; `spatialkey monitor` shows what does")
    for document, piece in zip(documents, loop.rig.pieces, strict=True):
        if piece.project is not document.project:
            document.edit("drop targets", project=piece.project)
            _save_beside(document)
    if loop.journal:
        recordings.export(loop.journal.written, loop.journal.owed)


def _run_window(
    documents: Sequence["Document"],
    setup: "Setup",
    picture: "AudienceSettings | None",
    file: Path | None,
) -> None:
    from spatialkey.live.link import LiveLink
    from spatialkey.studio.app import require_display, run_studio

    require_display("add --headless")

    link = LiveLink(documents, setup)
    try:
        link.wait_until_ready()
        live_options.announce(link.description, link.ports)
        run_studio(documents[0], lambda studio: studio.session.show.attach(link, picture, file))
    finally:
        link.close()
    recordings.export(link.written, link.owed, apart=True)


def _save_beside(document: "Document") -> None:
    """Dropped targets go to a new file, as nobody was asked about changing the old one."""
    from spatialkey.base.names import unused_name

    folder = document.path.parent if document.path else Path()
    name = unused_name(f"{document.title}-live", [file.stem for file in folder.glob("*.json")])
    document.save(folder / f"{name}.json")
    print(one_line(f"wrote {folder / name}.json: with the targets that were dropped"))
