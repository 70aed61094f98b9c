"""The chosen actor's poses a few frames before and after the playhead."""

from contextlib import closing
from dataclasses import replace
from functools import lru_cache

import numpy as np

from spatialkey.base.step import STEP
from spatialkey.character.pose import Pose
from spatialkey.stage.performance import Performance
from spatialkey.stage.playback import run_up_to
from spatialkey.stage.take import Take
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.overlays import AFTER, BEFORE, JUST_BEHIND, Ghost


def onion_skin(session: Session) -> list[Ghost]:
    """Without physics, so that they are had at once on any stage."""
    aids, take, shown = session.edit_aids, session.document.take, session.shown
    if not (aids.ghosts and session.mode == "edit" and session.deck.state == "parked"):
        return []
    performance = take and take.performance(session.document.state.actor)
    if not (take and shown and performance and performance.actor.only_blends):
        return []
    now, apart, origin = (
        session.deck.status.playhead,
        aids.ghost_frames / aids.fps,
        tuple(shown.origin),
    )
    return [
        Ghost(
            "",
            _pose(performance, origin, time) if 0 <= time <= take.end else None,
            tint,
            JUST_BEHIND,
        )
        for time, tint in ((now - apart, BEFORE), (now + apart, AFTER))
    ]


@lru_cache(maxsize=2)
def _pose(performance: Performance, origin: tuple[float, ...], time: float) -> Pose:
    alone = replace(performance, actor=replace(performance.actor, place=np.array(origin)))
    with closing(run_up_to(Take("ghost", (alone,)), round(time / STEP))) as playback:
        return playback.stage.poses()[alone.actor.name]
