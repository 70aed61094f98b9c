"""Where the dancer's poses are placed, and the demonstration paths among them."""

from __future__ import annotations

from collections.abc import Mapping

from .figures import FIGURES
from .layout import Route, layout_text, path_text, target
from .model import Model, Vector
from .posing import solve

FLAT: Mapping[str, Vector] = {
    "rest": (0.0, 1.0, 0.6),
    "sway": (-0.48, 1.0, 0.6),
    "groove": (0.48, 1.0, 0.6),
    "arabesque": (-1.0, 1.25, 0.6),
    "kick": (1.0, 1.25, 0.6),
    "reach": (-0.62, 1.75, 0.6),
    "arc": (0.62, 1.75, 0.6),
    "leap": (0.0, 2.05, 0.6),
    "lunge": (-0.75, 0.45, 0.6),
    "curtsy": (0.75, 0.45, 0.6),
    "crouch": (0.0, 0.3, 0.6),
}
DEEP: Mapping[str, Vector] = {
    "rest": (0.0, 0.85, 0.7),
    # Ballet, on a plane that leans back.
    "plie": (-0.85, 0.6, 0.55),
    "curtsy": (-1.3, 0.8, 0.4),
    "arabesque": (-1.35, 1.35, 0.0),
    "fifth": (-1.0, 1.75, -0.25),
    "arc": (-0.72, 1.25, 0.1),
    # Disco, on a plane that swings away to the side.
    "dip": (0.8, 0.6, 0.55),
    "groove": (0.72, 1.2, 0.62),
    "point": (1.05, 1.7, 0.25),
    "kick": (1.45, 1.3, -0.2),
    "strut": (1.3, 0.75, -0.03),
}

# fmt: off
FLAT_ROUTE: Route = [
    (0.0, "rest"), (0.45, "sway"), (0.9, "groove"), (1.35, "sway"), (1.8, "groove"),
    (2.3, "kick"), (2.8, "groove"), (3.25, "crouch"), (3.8, "leap"), (4.35, "crouch"),
    (4.8, "lunge"), (5.4, "arabesque"), (5.9, "reach"), (6.55, "arc"), (7.3, "curtsy"),
    (8.0, "rest"),
]
DEEP_ROUTE: Route = [
    (0.0, "rest"), (0.6, "plie"), (1.2, "arc"), (1.8, "fifth"), (2.5, "arabesque"),
    (3.2, "curtsy"), (3.9, "rest"), (4.3, "dip"), (4.75, "point"), (5.2, "dip"), (5.65, "point"),
    (6.1, "groove"), (6.5, "strut"), (6.95, "kick"), (7.45, "groove"), (8.0, "rest"),
]
# fmt: on


def files(model: Model) -> dict[str, str]:
    texts = {}
    for stem, places, route in (("dancer", FLAT, FLAT_ROUTE), ("dancer-3d", DEEP, DEEP_ROUTE)):
        targets = [target(name, at, solve(model, FIGURES[name])) for name, at in places.items()]
        space = {"name": "body", "targets": targets}
        texts[f"{stem}.json"] = layout_text(model.name, "supported", [space])
        texts[f"{stem}.csv"] = path_text({"body": (places, route)})
    return texts
