"""The dancer's walk, jump, dance and kick. In each, style changes along Z."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from .figures import FIGURES, ON_HIP
from .layout import PATH_RATE, Json, layout_text, path_text, target
from .model import Model, Vector
from .posing import Arm, Figure, Lifted, Planted, solve

# Each layout stands beside the dancer, with its second style this far behind its first.
MIDDLE, FRONT, DEPTH = (1.35, 1.0), 0.3, 0.7
PHASES = 8
# By radius: degrees of turn to the left in each step.
RINGS = {"left": (0.34, 20.0), "ahead": (0.52, 0.0), "right": (0.7, -20.0)}
CYCLE_SECONDS = 1.1

# fmt: off
# From the heel's landing to the toes' leaving: how far ahead the foot is, and its heel's lift.
STANCE = [(0.34, 0), (0.2, 0), (0.06, 0), (-0.08, 8), (-0.22, 32)]
# Through the air: how far the ankle is ahead of the hip and below it, and the toes' droop.
SWINGS = {
    "stroll": [(-0.25, 0.68, 48), (-0.02, 0.72, 18), (0.22, 0.715, -6)],
    "sneak": [(-0.24, 0.46, 70), (0.06, 0.4, 45), (0.27, 0.48, 14)],
}
BOWS = {"stroll": 2, "sneak": 16}
THIGH, SHIN = 0.39, 0.41
# fmt: on


def _leg(style: str, phase: int, turn: float) -> Planted | Lifted:
    """A planted foot swings round the body as it passes under it, which turns the walk."""
    if phase >= len(STANCE):
        ahead, below, droop = SWINGS[style][phase - len(STANCE)]
        bend = np.arccos((ahead**2 + below**2 - THIGH**2 - SHIN**2) / (2 * THIGH * SHIN))
        lead = np.arctan2(ahead, below) + np.arctan2(
            SHIN * np.sin(bend), THIGH + SHIN * np.cos(bend)
        )
        thigh, knee = np.degrees([lead, bend])
        return Lifted(thigh + BOWS[style], 1, 5, knee, droop + thigh - knee)
    (ahead, heel), angle, out = STANCE[phase], turn * (2 - phase) / 4, 0.085
    cosine, sine = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    return Planted(out * cosine + ahead * sine, ahead * cosine - out * sine, 6 + angle, heel)


def walking(style: str, phase: int, turn: float) -> Figure:
    """Phase 0 is where the left foot lands."""
    angle = 2 * np.pi * phase / PHASES
    swing, sway, bob = np.cos(angle), np.sin(angle), -np.cos(2 * angle)
    legs = _leg(style, phase, turn), _leg(style, (phase + PHASES // 2) % PHASES, -turn)
    if style == "stroll":
        left, right = (Arm(-78, 22 * s, 0, 24 + 12 * s, palm=10) for s in (-swing, swing))
        return Figure(
            (0.018 * sway, 0.908 + 0.018 * bob, 0), (BOWS[style], -7 * swing, -3 * sway),
            (0, 13 * swing, 4 * sway), (0, turn - 6 * swing, 0), left, right, *legs,
            hair=(8 + 6 * bob, -14 * sway), grin=0.4,
        )  # fmt: skip
    left, right = (Arm(-58, 24 + 10 * s, 12, 104 + 8 * s, wrist=-55) for s in (-swing, swing))
    return Figure(
        (0.03 * sway, 0.78 + 0.025 * bob, -0.03), (BOWS[style], -6 * swing, -2 * sway),
        (18 - 5 * bob, 10 * swing, 3 * sway), (-28, turn + 14 * sway, 0), left, right, *legs,
        hair=(14, -10 * sway), brows=1,
    )  # fmt: skip


def on_ring(turns: float, radius: float, style: float) -> Vector:
    """Clockwise from the top."""
    angle = 2 * np.pi * turns
    return (
        MIDDLE[0] + radius * np.sin(angle),
        MIDDLE[1] + radius * np.cos(angle),
        FRONT - DEPTH * style,
    )


def _walk() -> Iterator[tuple[str, str, Vector, Figure]]:
    for depth, style in enumerate(SWINGS):
        for ring in ("ahead", "left", "right"):
            radius, turn = RINGS[ring]
            for phase in range(PHASES):
                place = on_ring(phase / PHASES, radius, depth)
                short = f"{ring[0].upper()}{phase + 1}" + "'" * depth
                name = f"{style} {phase + 1}" if ring == "ahead" else short
                yield name, style, place, walking(style, phase, turn)


def _walk_path() -> str:
    """Ahead, round to the left, into a sneak, and round to the right."""
    times = np.arange(round(10 * CYCLE_SECONDS * PATH_RATE) + 1) / PATH_RATE
    cycles = times / CYCLE_SECONDS
    rings = [
        RINGS[ring][0]
        for ring in ("ahead", "ahead", "left", "left", "ahead", "ahead", "right", "right")
    ]
    radii = PchipInterpolator([0, 1.5, 2, 4.5, 5, 7, 7.5, 10], rings)(cycles)
    styles = PchipInterpolator([0, 5, 6.5, 10], [0, 0, 1, 1])(cycles)
    rows = ((t, *on_ring(*row)) for t, *row in zip(times, cycles, radii, styles, strict=True))
    return "\n".join(["time,x,y,z", *(",".join(f"{v:.4f}" for v in row) for row in rows)]) + "\n"


def _even(
    hips: Vector, bow: float, arm: Arm, leg: Planted | Lifted, hair: float, grin: float = 0.5
) -> Figure:
    return Figure(
        hips, (bow, 0, 0), (0.6 * bow, 0, 0), (-bow, 0, 0), arm, arm, leg, leg, (hair, 0), grin
    )


def _jumping(style: str) -> dict[str, tuple[tuple[float, float], Figure]]:
    """Round a loop: down, up the left side, over the top, and down the right."""
    star, flat = style == "star", Planted(0.11, 0.09, 12)
    toes, hanging = replace(flat, heel=42), Lifted(8, 2, 10, 12, 36)
    peak = (
        _even((0, 1.35, 0.2), -5, Arm(42, 0, 60, 6, wrist=-15), Lifted(6, 42, 35, 4), -20, 1)
        if star
        else _even((0, 1.35, 0.2), 12, Arm(-35, 62, 0, 60), Lifted(112, 8, 10, 130, 35), -20, 1)
    )
    reaching, springy = Lifted(22, 2, 10, 20, 20), replace(flat, heel=22)
    rising = Arm(25, 20, 50, 14) if star else Arm(20, 72, 40, 30)
    # fmt: off
    return {
        "stand": ((0, -0.15), _even((0, 0.925, 0), 0, Arm(-74, 0, 0, 16), flat, 0)),
        "wind up": ((-0.45, -0.6), _even((0, 0.66, -0.08), 30, Arm(-50, -55, 0, 14), flat, 10)),
        "push": ((-0.55, -0.05), _even((0, 0.98, 0.1), 6, rising, toes, 0)),
        "rise": ((-0.42, 0.35), _even((0, 1.2, 0.16), 2, replace(rising, lift=55), hanging, -10)),
        "peak": ((0, 0.65), peak),
        "fall": ((0.42, 0.35), _even((0, 1.2, 0), 4, Arm(10, 20, 20, 24), reaching, 60)),
        "touch": ((0.55, -0.05), _even((0, 0.93, -0.05), 8, Arm(-10, 30, 10, 28), springy, 50)),
        "absorb": ((0.45, -0.6), _even((0, 0.7, -0.07), 24, Arm(-38, 50, 0, 36), flat, 10)),
    }
    # fmt: on


def _jump() -> Iterator[tuple[str, str, Vector, Figure]]:
    for depth, style in enumerate(("tuck", "star")):
        for name, ((x, y), figure) in _jumping(style).items():
            yield (
                f"{style} {name}",
                style,
                (MIDDLE[0] + x, MIDDLE[1] + y, FRONT - DEPTH * depth),
                figure,
            )


JUMP_BEATS = {
    "stand": 0.2, "wind up": 0.75, "push": 0.9, "rise": 0.99, "peak": 1.17,
    "fall": 1.36, "touch": 1.47, "absorb": 1.68,
}  # fmt: skip
JUMP_ROUTE = [
    (0.0, "tuck stand"),
    *(
        (2.4 * n + t, f"{style} {name}")
        for n, style in enumerate(("tuck", "star"))
        for name, t in JUMP_BEATS.items()
    ),
    (4.8, "star stand"),
    (5.2, "tuck stand"),
]

# The same six beats round a ring, in two manners.
DANCES = {
    "ballet": ("fifth", "arc", "curtsy", "plie", "lunge", "arabesque"),
    "disco": ("point", "kick", "groove", "dip", "sway", "strut"),
}


def _dance() -> Iterator[tuple[str, str, Vector, Figure]]:
    for depth, (style, names) in enumerate(DANCES.items()):
        rest = replace(FIGURES["rest"], left_arm=ON_HIP if depth else FIGURES["rest"].right_arm)
        yield f"{style} rest", style, on_ring(0, 0, depth), rest
        for beat, name in enumerate(names):
            yield name, style, on_ring(beat / len(names), 0.65, depth), FIGURES[name]


DANCE_ROUTE = [
    (0.0, "ballet rest"),
    *((0.8 + 0.8 * beat, name) for beat, name in enumerate(DANCES["ballet"])),
    *((5.6 + 0.5 * beat, name) for beat, name in enumerate(DANCES["disco"] * 2)),
    (11.6, "disco rest"),
    (12.0, "ballet rest"),
]


def _kick() -> Iterator[tuple[str, str, Vector, Figure]]:
    """With the right foot."""
    planted, hanging = Planted(0.1, 0.12, 8), Arm(-74, 0, 0, 16)

    def figure(bow: float, arms: float, right: Planted | Lifted) -> Figure:
        left_arm, right_arm = Arm(-40, arms, 0, 25), Arm(-55, -arms, 0, 25)
        trunk = (bow, 0.2 * arms, 0), (bow / 2, -0.4 * arms, 0), (10, 0, 0)
        return Figure((0.06, 0.89, 0), *trunk, left_arm, right_arm, planted, right)

    figures = {
        "stand": _even((0, 0.925, 0), 0, hanging, planted, 0),
        "draw back": figure(8, -25, Lifted(-18, 4, 8, 70, 35)),
        "strike": figure(0, 20, Lifted(38, 2, 8, 42, 18)),
        "follow through": figure(-10, 45, Lifted(62, 0, 8, 8, 40)),
        "come down": figure(0, 10, Lifted(24, 4, 8, 50, 15)),
    }
    for number, (name, each) in enumerate(figures.items()):
        yield name, "kick", on_ring(number / len(figures), 0.55, 0), each


KICK_ROUTE = [
    (0.0, "stand"), (0.3, "stand"), (0.7, "draw back"), (0.9, "strike"),
    (1.1, "follow through"), (1.45, "come down"), (1.8, "stand"), (2.2, "stand"),
]  # fmt: skip


def files(model: Model) -> dict[str, str]:
    texts = {}
    makers: dict[str, Callable[[], Iterator[tuple[str, str, Vector, Figure]]]]
    makers = {"walk": _walk, "jump": _jump, "dance": _dance, "kick": _kick}
    for kind, make in makers.items():
        targets: list[Json] = [
            target(name, place, solve(model, figure)) | {"group": group}
            for name, group, place, figure in make()
        ]
        text = layout_text(
            model.name,
            "supported" if kind == "dance" else "off",
            [{"name": "body", "targets": targets}],
        )
        if kind in ("walk", "jump"):
            text = text.replace('"plant_feet": true', '"locomotion": true')
        if kind == "kick":  # Its foot skims the floor, and must not be held there.
            text = text.replace('"plant_feet": true', '"plant_feet": false')
        places = {each["name"]: each["position"] for each in targets}
        route = {"jump": JUMP_ROUTE, "kick": KICK_ROUTE}.get(kind, DANCE_ROUTE)
        texts[f"dancer-{kind}.json"] = text
        texts[f"dancer-{kind}.csv"] = (
            _walk_path() if kind == "walk" else path_text({"body": (places, route)})
        )
    return texts
