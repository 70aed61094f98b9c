"""Operating a transport, step by step."""

import math
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np

from spatialkey.base.step import STEP
from spatialkey.document.document import Document
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.stage.actor import Actor
from spatialkey.stage.frame import PAD
from spatialkey.stage.frames import performed
from spatialkey.stage.take import Take
from spatialkey.stage.transport import Transport
from spatialkey.studio.session import Session
from spatialkey.tuning.trace import moments


class Clock:
    """Time passes only when a test says so."""

    def __init__(self):
        self.now = 0.0

    def __call__(self):
        return self.now


def everything(stage):
    """All that would be exported of a moment."""
    poses = stage.frame().poses().values()
    return np.concatenate([np.ravel(a) for p in poses for a in (p.rotations, p.translations)])


def replayed(take):
    return [everything(stage) for stage in moments(take)]


@contextmanager
def armed(project):
    """A transport as the window has it for a scene: at the start, until an input comes."""
    with closing(Transport(project.actors, project.scenery, patience=math.inf)) as transport:
        transport.set(armed=True, chosen=(project.lead.name, PAD))
        transport.seek(0)
        yield transport


def played(transport, sent, steps, actor=None):
    """`everything` now, and after each step."""
    transport.tick(0)
    rows = [everything(transport.stage)]
    for step in range(steps):
        for event in sent.get(step, ()):
            transport.send(actor or transport.actors[0].name, event)
        transport.tick()
        rows.append(everything(transport.stage))
    return rows


def solo(name, layout, path, physics=None, **more):
    actor = Actor("actor", layout, physics or PhysicsSettings())
    return replace(Take.solo(name, actor, path), **more)


def poses_of(take, fps):
    """The first actor's."""
    return performed(take, fps)[take.lead.actor.name]


def with_actor(take, **changes):
    return take.with_performance(replace(take.lead, actor=replace(take.lead.actor, **changes)))


def with_path(take, path):
    return take.with_performance(replace(take.lead, path=path))


class Player(Session):
    """All of the studio but its window, on a clock that the test moves."""

    def __init__(self, document):
        self.clock, self.said = Clock(), []
        document = document if isinstance(document, Document) else Document.open(document)
        super().__init__(document, self.said.append, self.clock)
        self.begin()

    def wait(self, steps=15):
        """Returns the step at the playhead."""
        self.clock.now += steps * STEP
        self.tick(steps * STEP)
        return round(self.deck.status.playhead / STEP)
