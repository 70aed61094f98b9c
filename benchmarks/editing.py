"""What an edit costs in a ten-minute take, against a ten-second one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks._timing import best
from spatialkey.character.picking import Grip
from spatialkey.document.document import Document
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.stage.take import Take
from spatialkey.studio.session import Session

_AT = 5.0  # Seconds before the end.


def _session(seconds: float) -> Session:
    """In Edit, with a cursor that never rests, recorded at every step."""
    session = Session(Document.open("dancer"), lambda _: None)
    places = session.document.space.positions
    visits = np.arange(0, seconds + 0.1, 0.5)
    route = Curve(visits, places[np.arange(len(visits))[::-1] * 4 % len(places)])
    times = np.arange(round(seconds * 120) + 1) / 120
    path = CursorPath({"body": Curve(times, route.along(times))})
    actor = replace(session.document.actor, physics=PhysicsSettings())
    take = Take.solo("take", actor, path)
    session.takes.put("record", take.with_performance(take.lead.in_layers))
    session.set_mode("edit")
    session.deck.seek(seconds - _AT)
    return session


def _edits(session: Session) -> dict[str, Callable[[], object]]:
    key, retiming, now = (
        session.takes.require_layer(),
        session.retiming,
        session.deck.status.playhead,
    )
    hand = session.document.character.joint_index("left_hand")
    return {
        "slide": lambda: retiming.sliding(key)(0.2),
        "stretch": lambda: retiming.stretching(key, 1)(now + _AT + 0.01),
        "split": lambda: retiming.split(now),
        "repeat": retiming.repeat,
        "move a beat": lambda: retiming.moving_beat(key, now)(now + 0.1),
        "reshape": lambda: retiming.reshaping(key, now)(np.full(3, 0.1)),
        "smooth": lambda: session.takes.change_layer(key, smoothing=0.3),
        "anticipate": lambda: session.takes.change_layer(key, anticipation=1.0),
        "correct": lambda: session.shaping.drag(session.pose, Grip(hand, np.zeros(3)), np.ones(3)),
        "pin": lambda: session.pinning.add("left_hand", (now, now + 1), session.frame),
        "walk": lambda: session.walks.along(np.array([2.0 + 0j]), now - 1),
        "close a loop": lambda: session.takes.close_loop((now - 1, now + 1)),
    }


def _cost(session: Session, edit: Callable[[], object]) -> float:
    """The edit, the pose at the playhead, the beats of ten seconds about it, and its undo."""

    def once() -> None:
        edit()
        session.tick(0)
        session.takes.require().lead.beats(*session.deck.status.playhead + np.array([-5, 5]))
        session.document.history.undo()
        session.tick(0)

    return best(once, 10)


def run() -> list[tuple[str, str]]:
    short, long, rows = _session(10), _session(600), []
    for (name, first), second in zip(_edits(short).items(), _edits(long).values(), strict=True):
        brief, lasting = _cost(short, first), _cost(long, second)
        figure = f"{lasting * 1e3:.1f} ms, ten seconds {brief * 1e3:.1f} ms: {lasting / brief:.2f}x"
        rows.append((f"{name}, in a ten-minute take", figure))
    return rows
