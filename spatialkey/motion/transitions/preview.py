"""One transition played on its own, beside the two clips that it joins."""

from dataclasses import dataclass, replace

import numpy as np

from spatialkey.character.pose import Pose
from spatialkey.motion.transitions.match import latest_entry, matched
from spatialkey.motion.transitions.player import Player
from spatialkey.motion.transitions.reel import FPS, Reel, placed
from spatialkey.motion.transitions.repertoire import Repertoire, Transition

_MARGIN = 30  # Frames that are played before the blend, and after it.


@dataclass(frozen=True)
class PreviewFrame:
    """The result, and what each clip would be doing alone; None where the clip has no frame."""

    result: Pose
    source: Pose | None
    destination: Pose | None
    place: complex


class Preview:
    """Frames count from the start of the blend, and run from `first` to `last`.

    Attributes:
        begin, entry: the frames of the source and of the destination at which the blend starts.
    """

    def __init__(
        self, repertoire: Repertoire, transition: Transition, source: Reel, begin: int
    ) -> None:
        self.source, self.destination = source, repertoire.reel(transition.destination)
        self.begin, self.blend = begin, transition.blend
        until = latest_entry(self.destination, transition)
        entry = transition.frame
        self.entry = matched(source, begin, self.destination, until) if entry is None else entry
        self.first = -_MARGIN if source.cyclic else -min(_MARGIN, begin)
        self.last = self.blend + _MARGIN
        start = source.name, source.wrapped(begin + self.first)
        player = Player(repertoire, start=start)
        self._poses, self._roots = [], []
        for frame in range(self.first, self.last + 1):
            self._poses.append(player.pose)
            self._roots.append((player.place, player.heading))
            if frame == 0:
                player.enter(replace(transition, frame=self.entry))
            player.step(1 / FPS, looping=False)

    def at(self, frame: float) -> PreviewFrame:
        frame = min(max(round(frame), self.first), self.last)
        return PreviewFrame(
            self._poses[frame - self.first],
            self._alone(self.source, self.begin, frame, 0),
            self._alone(self.destination, self.entry, frame, self.blend),
            self._roots[frame - self.first][0],
        )

    def _alone(self, reel: Reel, offset: int, frame: int, meeting: int) -> Pose | None:
        """The clip, placed so that it is where the result is at frame `meeting`."""
        if not (reel.cyclic or 0 <= offset + frame <= reel.last):
            return None
        place, heading = self._roots[meeting - self.first]
        shift, turn = reel.travel(reel.wrapped(offset + min(frame, meeting)), abs(frame - meeting))
        if frame < meeting:
            shift, turn = -shift * np.exp(-1j * turn), -turn
        pose = reel.pose(reel.wrapped(offset + frame))
        return placed(reel.character, pose, place + shift * np.exp(1j * heading), heading + turn)
