"""A take's span as a closed loop: as it is exported, and as the window shows it."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.step import STEP
from spatialkey.character.pose import Pose
from spatialkey.motion.transitions.reel import Places, placed
from spatialkey.stage.frame import SCENERY, Frame, figures
from spatialkey.stage.loops.seam import AT_THE_END, AT_THE_START, Seam, footprint
from spatialkey.stage.playback import poses_at, run_up_to
from spatialkey.stage.take import Take

SHORTEST_LOOP = 0.1
_EDGE = len(AT_THE_START)


def require_loopable(take: Take) -> None:
    if take.duration < SHORTEST_LOOP:
        raise SpatialkeyError(f"a loop must last {SHORTEST_LOOP} s at least")


def looped(take: Take, count: int) -> Iterator[dict[str, Pose]]:
    """So many frames, of which the last is the first again, further on if it travels.

    It is played twice: once to see how it ends, physics and all, and once to be closed.
    """
    require_loopable(take)
    (start, end), characters = take.span, figures(take.actors, take.scenery)
    times, edges = np.linspace(start, end, count), np.append(start + AT_THE_START, end + AT_THE_END)
    lead, alone, seen, prints = take.lead.actor, len(characters) == 1, {}, {}
    every = np.union1d(times, edges).tolist()
    for time, poses in zip(every, poses_at(take, every), strict=True):
        if time in edges:
            seen[time] = poses
        if alone:
            prints[time] = footprint(lead.character, poses[lead.name])
    seams = {}
    for name, character in characters.items():
        ours = [seen[time][name] for time in edges.tolist()]
        travel = {"may_travel": name != SCENERY, "may_turn": alone}
        seams[name] = Seam(character, ours[:_EDGE], ours[_EDGE:], end - start, **travel)
    moves = None
    if alone and seams[lead.name].travels:
        moves = _straightened(*map(np.array, zip(*map(prints.get, times.tolist()), strict=True)))
    for frame, poses in enumerate(poses_at(take, times.tolist())):
        poses = {
            name: seams[name].closed(pose, times[frame] - start) for name, pose in poses.items()
        }
        if moves:
            poses[lead.name] = placed(lead.character, poses[lead.name], *(m[frame] for m in moves))
        yield poses


def _straightened(places: Places, headings: Floats) -> tuple[Places, Floats]:
    """Each frame's shift and turn, so that it sets out from the origin, straight along +Z.

    One that goes sideways or backwards does so along X, or -Z, and still faces +Z.
    """
    headings = np.unwrap(headings)
    turns = np.linspace(0, headings[0] - headings[-1], len(places))
    straight = np.append(0, np.cumsum(np.diff(places) * np.exp(0.5j * (turns[1:] + turns[:-1]))))
    way, facing = np.angle(straight[-1]), (headings + turns).mean()
    aim = np.round((way - facing) / (np.pi / 2)) * np.pi / 2 - way
    return straight * np.exp(1j * aim) - places * np.exp(1j * (turns + aim)), turns + aim


class LoopView:
    """Closes the frames of a take that has no history, from a run-up to each end of its span."""

    def __init__(self, take: Take, simulated: bool) -> None:
        self.take, self.simulated, poses = take, simulated, []
        first, last = (round(time / STEP) for time in take.span)
        for step in (first, max(last - _EDGE + 1, 0)):
            with closing(run_up_to(take, step, simulated=simulated)) as playback:
                for _ in range(_EDGE):
                    poses.append(playback.stage.poses())
                    playback.advance()
        self._start, self._length, self._seams = first * STEP, (last - first) * STEP, {}
        for actor in take.actors:
            ours = [each[actor.name] for each in poses]
            self._seams[actor.name] = Seam(
                actor.character, ours[:_EDGE], ours[_EDGE:], self._length
            )

    def closed(self, frame: Frame, time: float) -> Frame:
        if not 0 <= (time := time - self._start) <= self._length + STEP / 2:
            return frame
        actors = {
            name: each._replace(pose=self._seams[name].closed(each.pose, time))
            for name, each in frame.actors.items()
        }
        return frame._replace(actors=actors)
