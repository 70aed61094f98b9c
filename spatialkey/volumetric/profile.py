"""Display profiles: small TOML files."""

import os
import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from spatialkey.base.bundled import locate
from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown
from spatialkey.base.numbers import parse_number
from spatialkey.base.toml_text import read_toml
from spatialkey.volumetric.display import KINDS, Display

VERSION = 1


def load_display(name: str | os.PathLike[str]) -> Display:
    """A profile file, or a bundled one."""
    path = locate(name, "displays")
    with located(path):
        table = read_toml(path)
        values: dict[str, Any] = {}
        for key, value in table.items():
            name = re.sub("[ -]", "_", key.strip().casefold()).replace("color", "colour")
            if name in values and values[name] != value:
                raise SpatialkeyError(f"{quoted(name)} appears twice, with two values")
            values[name] = value
        if "version" in values and _number(values, "version", int) > VERSION:
            raise SpatialkeyError("this profile is from a newer spatialkey; upgrade to read it")
        display = display_from(values)
        known = ["version", "kind", *(field.name for field in fields(display))]
        if strange := [key for key in values if key not in known]:
            for kind, other in KINDS.items():
                if strange[0] in (field.name for field in fields(other)):
                    raise SpatialkeyError(f'{strange[0]} is a key for kind = "{kind}"')
            raise unknown("key", strange[0], known)
        return display


def display_from(values: Mapping[str, Any]) -> Display:
    """The display that a profile's or a manifest's keys describe. Missing ones have defaults."""
    if (kind := str(values.get("kind", "swept")).strip().casefold()) not in KINDS:
        raise unknown("kind of display", kind, KINDS)
    given = (field for field in fields(KINDS[kind]) if field.name in values)
    return KINDS[kind](**{field.name: _number(values, field.name, field.type) for field in given})


def _number(values: Mapping[str, Any], key: str, kind: object) -> Any:
    with located(key):
        number = parse_number(str(values[key]))
        if kind is int and not number.is_integer():
            raise SpatialkeyError(f"{number:g} is not a whole number")
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
