"""What makes each of the lamp's stunts good."""

from functools import partial

import numpy as np

from spatialkey.base.step import STEP
from spatialkey.behaviour.scene import Scene
from spatialkey.tuning.search import Outcome
from spatialkey.tuning.trace import Trace

from .search import Case, Stunt

_LAST = slice(-30, None)
_FLICK = "0,mouse,0,0\n0.35,glide,0,-0.8\n0.45,glide,0,-0.8\n"


def _tilts(trace: Trace) -> np.ndarray:
    return np.abs((trace.pitch + 180) % 360 - 180)


def _standing(trace: Trace) -> tuple[float, bool]:
    """It ends still on its base."""
    unrest = np.abs(trace.speed[_LAST]).mean() + np.abs(trace.spin[_LAST]).mean() / 200
    tilt, propped = _tilts(trace)[_LAST].mean(), trace.fallen("base")[_LAST].mean()
    return float(tilt / 45 + propped + min(unrest, 1) / 2), bool(tilt < 10 and not propped)


def _hop(trace: Trace, _: Scene, travel: float) -> Outcome:
    (cost, stands), fell = _standing(trace), trace.fallen("base").any()
    air, rocking = trace.longest_flight(), _tilts(trace).max() / 90
    style = 5 * max(0.3 - trace.lasts(air), 0) + min(abs(trace.travel - travel), 1) + rocking
    return Outcome(min(cost, 1.5) + fell + style, stands and not fell and trace.lasts(air) > 0.15)


def _rise(trace: Trace, _: Scene, air: float) -> Outcome:
    """From the time that it lies. A kip leaves the floor, and the others do not."""
    (cost, stands), lies = _standing(trace), trace.fallen("base")
    since = int(lies.argmax()) + round(0.7 / STEP)
    aloft = max((trace.lasts(each) for each in trace.flights(0) if each.start > since), default=0)
    nearest = (_tilts(trace) / 60 + np.abs(trace.ahead) * 8)[since:].min(initial=9)
    style = 4 * max(air - aloft, 0) if air else aloft
    return Outcome(
        cost + nearest + style + 3 * (not lies.any()),
        stands and bool(lies.any()) and aloft >= air / 2,
    )


def _headstand(trace: Trace, scene: Scene) -> Outcome:
    """For a second and a half its base is upside down over its centre of mass, and only its
    shade and elbow are down."""
    rig, held = scene.roles[0].rig, slice(round(2.8 / STEP), round(4.3 / STEP))
    assert rig
    turns = [rig.turns(np.radians(row)) for row in trace.angles[held][::10]]
    above = np.mean([-(rig.levers @ each).imag for each in turns])
    upended = (_tilts(trace)[round(1.8 / STEP) :] > 135).mean()
    wrong = (trace.fallen("head", "*_arm") | ~trace.down("head"))[held].mean()
    unrest = np.abs(trace.spin[held]).mean() / 100
    return Outcome(
        float(wrong + min(unrest, 1) + 8 * max(0.2 - above, 0) + 4 * (1 - upended)),
        bool(wrong < 0.02 and above > 0 and _tilts(trace)[held].min() > 135),
    )


def _ski(trace: Trace, _: Scene, far: float) -> Outcome:
    (cost, stands), wrong, air = _standing(trace), trace.fallen("base"), trace.longest_flight()
    crash = 3 - trace.x[wrong.argmax()] / 8 if wrong.any() else 0
    short = (
        max(far - (trace.x[air.stop - 1] - trace.x[air.start]), 0) + max(12 - trace.x[-1], 0) / 3
    )
    landing = abs(trace.pitch[air.stop - 1] + 15) / 60
    return Outcome(
        float(min(cost, 1) + crash + short / 2 + landing), stands and not crash and short < 1.2
    )


def _lying(pitch: float) -> dict[str, object]:
    return {"characters": {"lamp": {"pitch": pitch}}}


STUNTS = {
    "hop": Stunt(
        "lamp",
        ("keep its balance", "crouch", "spring", "lean back", "lean on"),
        (
            Case("hint", partial(_hop, travel=0.1)),
            Case(_FLICK + "0.52,glide,0,1\n2,end", partial(_hop, travel=0.1)),
            Case(_FLICK + "0.56,glide,0.5,0.7\n0.9,glide,0,0\n2,end", partial(_hop, travel=0.45)),
        ),
    ),
    "back": Stunt(
        "lamp", ("rise from the back.rise",), (Case("5,end", partial(_rise, air=0), _lying(100)),)
    ),
    "front": Stunt(
        "lamp", ("rise from the front.rise",), (Case("5,end", partial(_rise, air=0), _lying(-100)),)
    ),
    "kip": Stunt("lamp", ("kip.spring",), (Case("kip", partial(_rise, air=0.25)),)),
    "headstand": Stunt("lamp", ("headstand.up",), (Case("headstand", _headstand, seconds=4.4),)),
    "ski": Stunt(
        "lamp-ski",
        ("ski",),
        (Case("forward", partial(_ski, far=3.2)), Case("0.2,Space\n7,end", partial(_ski, far=2.2))),
    ),
}
