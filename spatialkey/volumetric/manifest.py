"""`manifest.json`: the display, and where its volume is on the stage."""

import json
from typing import Any

import numpy as np

from spatialkey.base.errors import SpatialkeyError
from spatialkey.volumetric.display import Display, settings
from spatialkey.volumetric.fit import Fit
from spatialkey.volumetric.profile import display_from

NAME = "manifest.json"
FORMAT, VERSION = "spatialkey-volumes", 1
LARGEST = 1 << 20


def manifest_of(display: Display, fit: Fit, volumes: int) -> dict[str, Any]:
    place = {"centre": fit.centre.tolist(), "radius": fit.radius}
    return {"format": FORMAT, "version": VERSION, **settings(display), **place, "volumes": volumes}


def manifest_text(display: Display, fit: Fit, volumes: int) -> str:
    return json.dumps(manifest_of(display, fit, volumes), indent=1) + "\n"


def is_manifest(data: bytes) -> bool:
    """Whether an export of any version wrote this."""
    try:
        return bool(json.loads(data)["format"] == FORMAT)
    except (ValueError, TypeError, KeyError, RecursionError):
        return False


def read_manifest(data: bytes) -> tuple[Display, Fit, int]:
    """The display, the fit and the number of volumes."""
    try:
        values = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise SpatialkeyError(f"this is not JSON: {error}") from None
    if not is_manifest(data):
        raise SpatialkeyError("this is not the manifest of a spatialkey export")
    try:
        if values["version"] > VERSION:
            raise SpatialkeyError("it is from a newer spatialkey; upgrade to read it")
        display = display_from(values)
        if missing := [key for key in settings(display) if key not in values]:
            raise KeyError(missing[0])
        fit = Fit(np.array(values["centre"], dtype=np.float64), float(values["radius"]))
        if type(count := values["volumes"]) is not int or not 0 < count < 1 << 31:
            raise SpatialkeyError('"volumes" must be a whole number above 0')
    except SpatialkeyError:
        raise
    except KeyError as error:
        raise SpatialkeyError(f'"{error.args[0]}" is missing') from None
    except (ValueError, TypeError, OverflowError):
        raise SpatialkeyError('"version", "centre" and "radius" must be numbers') from None
    return display, fit, count
