"""Arguments that several commands share."""

import argparse

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.numbers import parse_number


def number(text: str) -> float:
    try:
        return parse_number(text)
    except SpatialkeyError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_units(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--unit-scale",
        type=number,
        metavar="S",
        help="metres for each unit of the character's file (default: guessed)",
    )
    parser.add_argument(
        "--up",
        type=str.lower,
        choices=("y", "z"),
        help="the up axis of the character's file (default: guessed)",
    )


def add_physics(parser: argparse.ArgumentParser, whose: str) -> None:
    parser.add_argument(
        "--physics",
        type=str.lower,
        choices=("off", "supported", "balanced", "free", "ragdoll"),
        help=f"default: what {whose} says, or else off",
    )


def add_layout(parser: argparse.ArgumentParser, what: str = "a layout file") -> None:
    parser.add_argument("layout", metavar="LAYOUT", help=f"{what}, or a bundled name")


def add_script(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--demo", metavar="NAME", help="one of a scene's demos, such as forward")
    parser.add_argument("--input", metavar="EVENTS.csv", help="keys and mouse: time,input,x,y,z")


def add_player(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--character", metavar="FILE", help="a humanoid, to play the scene's biped or climber"
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def add_output(parser: argparse.ArgumentParser, metavar: str, what: str) -> None:
    parser.add_argument("-o", "--output", required=True, metavar=metavar, help=what)
