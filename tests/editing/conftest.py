from dataclasses import replace

import numpy as np
import pytest

from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.stage.take import Take
from tests.playing import Player, poses_of

BODY = "dancer", "body"


class Editor(Player):
    """In Edit, with a take whose cursor is at each of these targets at its second."""

    def __init__(self, file="dancer", visits=(), space=None, **physics):
        super().__init__(file)
        self.character, own = self.document.character, self.document.layout.space(space)
        if visits:
            times, names = zip(*visits, strict=True)
            curve = Curve(np.array(times, float), np.array([own.target(n).position for n in names]))
            actor = replace(self.document.actor, physics=PhysicsSettings(**physics))
            self.takes.put("record", Take.solo("take", actor, CursorPath({own.name: curve})))
        self.set_mode("edit")
        self.wait(0)

    @property
    def key(self):
        return self.takes.layer_key

    def go(self, seconds):
        self.deck.seek(seconds)
        self.wait(0)

    def poses(self, fps=30):
        return poses_of(self.document.take, fps)

    def places(self, fps=30, joint=None):
        places = self.character.joint_positions(self.poses(fps))
        return places if joint is None else places[:, self.character.joint_index(joint)]


@pytest.fixture
def dance():
    """It arrives somewhere at each whole second, and holds from 3 to 4."""
    names = ["rest", "reach", "crouch", "arc", "arc", "rest", "lunge"]
    return Editor(visits=list(enumerate(names)))
