"""Carry a layout or a clip from one humanoid to another."""

import argparse
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.cli import options


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a layout, a motion, or a character with clips"
    )
    parser.add_argument("character", metavar="CHARACTER", help="the humanoid that is to perform it")
    options.add_output(parser, "OUT", ".json for a layout; .glb, .vrma or .bvh for a clip")
    parser.add_argument("--clip", metavar="NAME", help="default: the first; for a layout, all")
    for flag, whose in (("--match", "CHARACTER"), ("--source-match", "SOURCE")):
        parser.add_argument(
            flag,
            action="append",
            default=[],
            metavar="BONE=JOINT",
            help=f"correct {whose}'s joint for a bone; no JOINT for none",
        )
    parser.add_argument(
        "--places",
        choices=("keep", "fit"),
        help="keep the targets' places, so that SOURCE's paths still play, or fit them to the body;"
        " default: keep if a .csv of SOURCE's name is beside it",
    )
    parser.add_argument("--fps", type=options.number, default=30.0, metavar="N", help="default: 30")
    options.add_units(parser)


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.character.humanoid.retarget import Retargeter, checked_bones
    from spatialkey.document.edits.borrowing import Lender
    from spatialkey.export.retargeted import write_retargeted
    from spatialkey.formats.character_file import load_character

    source = Lender.open(arguments.source)
    character = load_character(arguments.character, arguments.unit_scale, arguments.up)
    matches = []
    for each, given, flag in (
        (source.character, arguments.source_match, "--source-match"),
        (character, arguments.match, "--match"),
    ):
        if wrong := [text for text in given if "=" not in text]:
            raise SpatialkeyError(f"{each.path}: a match is BONE=JOINT, not {wrong[0]}")
        pairs = (text.split("=", 1) for text in given)
        matches.append(checked_bones(each, {bone: joint or None for bone, joint in pairs}, flag))
    retargeter = Retargeter(source.character, character, *matches)
    keep = arguments.places and arguments.places == "keep"
    summary = write_retargeted(
        source, retargeter, Path(arguments.output), arguments.clip, arguments.fps, keep
    )
    for theirs, ours in retargeter.joint_map.items():
        print(one_line(f"{theirs} -> {ours}"))
    print(one_line(f"wrote {arguments.output}: {summary}"))
