"""Building each motion graph once, on a thread, so that a window need not wait for it."""

import threading
from concurrent.futures import Future
from functools import lru_cache

from spatialkey.base.errors import SpatialkeyError
from spatialkey.motion.graph.graph import Graph
from spatialkey.motion.transitions.reel import Reel
from spatialkey.motion.transitions.repertoire import Repertoire

_QUICK_FRAMES = 4000


@lru_cache(maxsize=32)
def _building(reels: tuple[Reel, ...]) -> "Future[Graph]":
    built: Future[Graph] = Future()

    def build() -> None:
        try:
            built.set_result(Graph(reels))
        except Exception as error:
            built.set_exception(error)

    threading.Thread(target=build, daemon=True).start()
    return built


def graph_of(reels: tuple[Reel, ...]) -> Graph:
    return _building(reels).result()


def require_steerable(repertoire: Repertoire, gait: str, *, wait: bool = True) -> None:
    """Unless it may `wait`, a graph that is slow to build is refused until it is ready."""
    if isinstance(reels := repertoire.steered_by(gait), tuple):
        slow = sum(reel.last for reel in reels) > _QUICK_FRAMES
        if slow and not wait and not _building(reels).done():
            raise SpatialkeyError("the motion graph is still being built")
        graph_of(reels).require_travel()
