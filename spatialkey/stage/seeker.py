"""Reaching any moment of a take, by way of the checkpoints of earlier passes through it."""

import math
from collections.abc import Callable, Mapping

from spatialkey.base.step import STEP
from spatialkey.motion.layers.timing import FADE
from spatialkey.stage.actor import has_history
from spatialkey.stage.inputs import Inputs
from spatialkey.stage.playback import Playback, run_up_to
from spatialkey.stage.stage import Checkpoint, Stage
from spatialkey.stage.take import Take


class Seeker:
    """Checkpoints outlast edits, as far as the edited take plays alike."""

    def __init__(self) -> None:
        self._playback: Playback | None = None
        self._checkpoints: dict[int, Checkpoint] = {}
        self._take: Take | None = None
        self._faithful = False

    @property
    def playback(self) -> Playback:
        assert self._playback
        return self._playback

    def open(
        self,
        take: Take,
        step: int,
        over: Callable[[dict[str, Inputs]], dict[str, Inputs]] | None = None,
        *,
        scrubbing: bool = False,
        looping: bool = False,
    ) -> None:
        """Go to the step, or for a stage with a history, to where `catch_up` can go on from.

        `over` changes how the stage starts. `looping`, it is already under way at the step.
        """
        common = steps_in_common(self._take, take) if self._take and not over else -1
        self._take, playback = take, self._playback
        self.forget_after(common)
        if not (playback and playback.stage.has_history and self._checkpoints):
            self.close()
            if (scrubbing or looping) and not has_history(take.actors, take.scenery):
                playback = run_up_to(take, step, simulated=not scrubbing)
            else:
                playback = Playback(take, step, over=over or dict)
            self._playback, self._faithful = playback, True
            self._collect()
        playback.take = take
        if playback.stage.has_history:
            known = max(each for each in self._checkpoints if each <= step)
            if not (self._faithful and known <= playback.step <= min(step, max(common, 0))):
                playback.stage.restore(self._checkpoints[known])
                playback.step, self._faithful = known, True

    def catch_up(self, step: int, out_of_time: Callable[[], bool]) -> bool:
        """Says whether it got there."""
        while self.playback.step < step:
            self.advance()
            if out_of_time():
                break
        self.playback.stage.commands = []
        return self.playback.step >= step

    def advance(self, inputs: Mapping[str, Inputs] | None = None, *, faithful: bool = True) -> None:
        """Inputs are `faithful` if they are the take's, or are being recorded into it."""
        self._faithful &= faithful
        self.playback.advance(inputs)
        self._collect()

    def recorded(self, take: Take, *, exact: bool) -> None:
        """What was just played is now this take; but for a cursor's last fade, unless `exact`."""
        self._take = self.playback.take = take
        if not exact:
            self._faithful = False
            self.forget_after(self.playback.step - 2 * FADE / STEP)

    def forget_after(self, step: float) -> None:
        self._checkpoints = {k: saved for k, saved in self._checkpoints.items() if k <= step}

    def release(self) -> Stage:
        """Give up the stage, to go on by itself."""
        stage, self._playback = self.playback.stage, None
        return stage

    def close(self) -> None:
        if self._playback:
            self._playback.close()
            self._playback = None

    def _collect(self) -> None:
        saved = self.playback.stage.checkpoint
        if self._faithful and saved and saved.step == self.playback.step:
            self._checkpoints[saved.step] = saved


def steps_in_common(one: Take, other: Take) -> float:
    """For how many steps two takes surely play alike; -1 if they do not even start alike."""
    if one.scenery is not other.scenery or len(one.actors) != len(other.actors):
        return -1
    common = math.inf
    for ours, theirs in zip(one.performances, other.performances, strict=True):
        a, b = ((p.actor.layout, p.actor.physics, p.path, p.until) for p in (ours, theirs))
        if a != b or not ours.actor.stands_like(theirs.actor):
            return -1
        starts = [layer.start or 0.0 for layer in {*ours.heard} ^ {*theirs.heard}]
        starts += [each.time for each in {*ours.dials} ^ {*theirs.dials}]
        common = min([common, *(round(start / STEP) if start else -1 for start in starts)])
    return common
