"""What makes each of the climber's stunts good."""

import numpy as np

from spatialkey.base.step import STEP
from spatialkey.behaviour.scene import Scene
from spatialkey.formats.scene.overlay import Table
from spatialkey.tuning.search import Outcome
from spatialkey.tuning.trace import Trace

from .search import Case, Stunt

_HANG_HEIGHT, _SWING, _STANDING_HEIGHT = 1.25, 1.7, 0.46


def _uneven(dice: np.random.Generator) -> Table:
    """Each gap after the first is up to a fifth wider or narrower."""
    places = np.cumsum([0, 0.5, *dice.uniform(0.4, 0.6, 14)])
    return {"bars": {"at": [[x, 1.6] for x in places.tolist()]}}


def _bars(trace: Trace, scene: Scene) -> Outcome:
    """It covers 5 m in 10 s, less the gap that it may be in the middle of."""
    travel, drops = trace.travel / scene.roles[0].scale, not trace.holding[1:].any(axis=1).all()
    return Outcome(
        float(max(5.3 - travel, 0) + drops + trace.pitch.std() / 60), travel > 4.5 and not drops
    )


def _leap(trace: Trace, _: Scene) -> Outcome:
    """It catches the rope high up, swings far, and hangs upright."""
    late = slice(len(trace.x) // 2, None)
    hands = trace.holding[-1].sum()
    low = max(_HANG_HEIGHT - trace.height[late].min(), 0)
    short = max(_SWING - trace.x.max(), 0)
    tilt = np.abs(trace.pitch[late] - 10).mean() / 60
    return Outcome(
        float(2 - hands + 2 * low + short + tilt + trace.down("*")[late].any()), hands > 0
    )


def _drop(trace: Trace, _: Scene) -> Outcome:
    """It lands on its feet, and stands still."""
    low = max(_STANDING_HEIGHT - trace.height[-1], 0)
    unrest = np.abs(trace.speed[-60:]).mean() + np.abs(trace.ahead[-150:] - 0.04).mean()
    return Outcome(float(3 * low + unrest + 3 * trace.fallen("*_foot").mean()), low < 0.05)


def _giant(trace: Trace, _: Scene) -> Outcome:
    """It goes right round the bar, twice."""
    turns = float(np.abs(trace.pitch).max() / 360)
    return Outcome(
        max(3 - turns, 0) + max(turns - 6, 0) / 3, turns > 2 and trace.holding[-1].sum() == 2
    )


def _handstand(trace: Trace, scene: Scene) -> Outcome:
    """For two seconds it is upside down and straight, and only its hands are on the floor."""
    held, rig = slice(round(3.4 / STEP), round(5.4 / STEP)), scene.roles[0].rig
    assert rig
    wrong, tilt = (
        trace.fallen("*_lower_arm")[held].mean(),
        np.abs(np.abs(trace.pitch[held]) - 180).mean(),
    )
    low, unrest = max(0.62 - trace.height[held].mean(), 0), np.abs(trace.speed[held]).mean()
    cost = wrong + tilt / 90 + 4 * low + unrest + 0.5 * trace.fallen("*_lower_arm", "*_foot").any()
    return Outcome(float(cost), not wrong and tilt < 30)


STUNTS = {
    "bars": Stunt("climber", ("onward",), (Case("0.2,Right,1\n10,end", _bars, _uneven),)),
    "leap": Stunt("climber-rope", ("leap",), (Case("leap", _leap, seconds=2.6),)),
    "drop": Stunt("climber", ("drop",), (Case("drop", _drop),)),
    "giant": Stunt("climber-giant", ("giant",), (Case("forward", _giant),)),
    "handstand": Stunt(
        "climber-handstand", ("handstand",), (Case("forward", _handstand, seconds=5.5),)
    ),
}
