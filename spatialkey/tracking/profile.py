"""Tracker profiles: small TOML files that say how to read a device."""

import math
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from spatialkey.base.arrays import Floats
from spatialkey.base.bundled import locate
from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.limits import at_most
from spatialkey.base.numbers import parse_number
from spatialkey.base.toml_text import read_toml
from spatialkey.tracking.local.source import KINDS

VERSION = 1
BUTTON_ACTIONS = ("clutch", "drop", "grab")
_PORTS = {"osc": 9000, "vicon-udp": 51001, "vrpn": 3883, "livelink": 11111}
_PORTS |= dict.fromkeys((*KINDS, "commands"), _PORTS["osc"])
_FITS = ("none", "pad", "stick", "hand")
# How many numbers an argument stands for, if it is more than one.
WIDTHS = {"rotation": 9, "quaternion": 4}
_UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
_ARGUMENTS = ("x", "y", "z", "device", "tracked", "button", "frame", *WIDTHS, "_")
_MOST_RULES, _MOST_STARS = 256, 2
_KEYS = (
    *("version", "description", "protocol", "port", "units", "axes", "timeout", "zero_is_lost"),
    *("cutoff", "beta", "button", "button_number", "message", "hands", "spare_port", "fit"),
)

Table = Mapping[str, Any]


@dataclass(frozen=True)
class Rule:
    """How to read one kind of OSC message.

    Attributes:
        address: `{device}` stands for a device's name, and `*` for anything but a slash.
        arguments: what each one is. `=text` must be that text, and see `WIDTHS`.
        device, hand: whom it is about, where the message does not say.
    """

    address: str
    arguments: tuple[str, ...]
    device: str | None = None
    hand: int | None = None


@dataclass(frozen=True, eq=False)
class Profile:
    """
    Attributes:
        table: the file's content, from which the rest is read.
        to_metres: (3, 3), from the tracker's numbers to metres with Y up.
        timeout: seconds of silence after which a device is lost.
        cutoff, beta: the 1€ filter's, in Hz and in Hz for each m/s.
        button, button_number: what the button does, and which of a VRPN device's it is.
        hands: the device for each space.
        spare_port: one more that is listened to with `port`, while nothing else needs it.
        fit: how positions cover a space with no calibration. With `none` they are metres in it.
    """

    name: str
    table: Table
    description: str
    protocol: str
    port: int
    to_metres: Floats
    timeout: float
    zero_is_lost: bool
    cutoff: float
    beta: float
    button: str
    button_number: int
    rules: tuple[Rule, ...]
    hands: Mapping[str, str]
    spare_port: int | None
    fit: str

    @property
    def is_local(self) -> bool:
        return self.protocol in KINDS

    def changed(self, **keys: object) -> "Profile":
        return profile_from(self.name, {**self.table, **keys})


def load_profile(name: str | os.PathLike[str]) -> Profile:
    path = locate(name, "trackers")
    with located(path):
        table = read_toml(path)
        return profile_from(path.stem, table)


def save_profile(path: Path, profile: Profile) -> None:
    write_atomically(path, tomli_w.dumps({"version": VERSION, **profile.table}))


def profile_from(name: str, table: Table) -> Profile:
    if _number(table, "version", VERSION, 1, math.inf) > VERSION:
        raise SpatialkeyError("this profile is from a newer spatialkey; upgrade to read it")
    table = _with_keys(table, _KEYS)
    protocol = _choice(table, "protocol", _PORTS)
    rules = []
    for number, entry in enumerate(_typed(table, "message", list, [], "[[message]] tables"), 1):
        at_most(number, _MOST_RULES, "messages")
        with located(f"message {number}"):
            rules.append(_rule(entry))
    if protocol == "osc" and not any("x" in rule.arguments for rule in rules):
        raise SpatialkeyError("an OSC profile needs a [[message]] with arguments x and y")
    hands = _typed(table, "hands", dict, {}, 'a table of lines such as body = "left"')
    return Profile(
        name,
        table,
        _typed(table, "description", str, "", "text"),
        protocol,
        int(_number(table, "port", _PORTS[protocol], 1, 65535)),
        _axes(table) * _units(table),
        _number(table, "timeout", 0.25, 0, 3600) or math.inf,
        _typed(table, "zero_is_lost", bool, True, "true or false"),
        _number(table, "cutoff", 1.5, 0.01, 1e9),
        _number(table, "beta", 25.0, 0, 1e9),
        _choice(table, "button", BUTTON_ACTIONS),
        int(_number(table, "button_number", 0, 0, 255)),
        tuple(rules),
        {space: str(device) for space, device in hands.items()},
        int(_number(table, "spare_port", 1, 1, 65535)) if "spare_port" in table else None,
        _choice(table, "fit", _FITS),
    )


def _with_keys(table: Table, keys: Collection[str]) -> Table:
    if strange := [key for key in table if key.casefold() not in keys]:
        raise unknown("key", strange[0], keys)
    return {key.casefold(): value for key, value in table.items()}


def _typed(table: Table, key: str, kind: type, default: Any, wanted: str) -> Any:
    if key in table and not isinstance(table[key], kind):
        raise SpatialkeyError(f"{key} must be {wanted}, not {quoted(table[key])}")
    return table.get(key, default)


def _number(table: Table, key: str, default: float, low: float, high: float) -> float:
    with located(key):
        if not low <= (value := parse_number(str(table.get(key, default)))) <= high:
            raise SpatialkeyError(f"it must be from {low:g} to {high:g}, not {value:g}")
    return value


def _choice(table: Table, key: str, choices: Collection[str]) -> str:
    """The first choice is the default."""
    if (value := str(table.get(key, next(iter(choices)))).strip().casefold()) not in choices:
        raise unknown(key, value, choices)
    return value


def _units(table: Table) -> float:
    if re.match(r"\s*[\d.,+-]", str(table.get("units", ""))):
        return _number(table, "units", 1, 1e-9, 1e6)
    return _UNITS[_choice(table, "units", _UNITS)]


def _words(table: Table, key: str, default: list[str]) -> list[str]:
    words = [str(word).strip() for word in _typed(table, key, list, default, "a list in [ ]")]
    return [word if word.startswith("=") else word.casefold() for word in words]


def _axes(table: Table) -> Floats:
    words = _words(table, "axes", ["x", "y", "z"])
    letters = [re.sub("^[+-]", "", word) for word in words]
    if sorted(letters) != ["x", "y", "z"]:
        raise SpatialkeyError('axes must name x, y and z once each, as in ["x", "z", "-y"]')
    signs = [[-1.0 if word.startswith("-") else 1.0] for word in words]
    return np.eye(3)[["xyz".index(letter) for letter in letters]] * signs


def _rule(entry: object) -> Rule:
    if not isinstance(entry, dict):
        raise SpatialkeyError("it must be a table, under [[message]]")
    if misplaced := [key for key in entry if key in _KEYS]:
        raise SpatialkeyError(f"{misplaced[0]} belongs above the first [[message]]")
    table = _with_keys(entry, ("address", "arguments", "device", "hand"))
    address = _typed(table, "address", str, "", "text").strip()
    if not address.startswith("/") or address.count("{device}") > 1:
        raise SpatialkeyError("the address must start with /, and have {device} once at most")
    # Each one multiplies the ways in which an address could match.
    stars = sum(part.count("*") for part in address.split("/") if part != "*")
    at_most(stars, _MOST_STARS, "* within the parts of an address")
    arguments = _words(table, "arguments", [])
    if strange := [word for word in arguments if word not in _ARGUMENTS and word[:1] != "="]:
        raise unknown("argument", strange[0], _ARGUMENTS)
    if twice := [word for word in _ARGUMENTS[:-1] if arguments.count(word) > 1]:
        raise SpatialkeyError(f"the arguments have {twice[0]} twice")
    given, others = set(arguments), ("tracked", "button", "frame", "quaternion")
    is_placed = given >= {"x", "y"} or ("device" in table and "device" not in given)
    if not (is_placed if given & set("xyz") else given.intersection(others)):
        raise SpatialkeyError(
            f"the arguments need x and y, or one of {', '.join(others)};"
            ' an axis alone needs device = "name"'
        )
    return Rule(
        address,
        tuple(arguments),
        str(table["device"]) if "device" in table else None,
        int(_number(table, "hand", 1, 1, 64)) if "hand" in table else None,
    )


def without_devices() -> Profile:
    """For a port that takes commands and controls alone."""
    return profile_from("commands", {"protocol": "commands"})
