"""What the bundled walk needs to know of a character. Floor points are z + ix."""

from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character, once_for_each
from spatialkey.character.ik.reaching import legs_that_reach
from spatialkey.character.pose import Pose
from spatialkey.character.standing import standing
from spatialkey.control.ready.acting import IDLE, acted, can_act
from spatialkey.motion.transitions.reel import Places, on_floor
from spatialkey.motion.travel.footfalls import heels_and_balls
from spatialkey.motion.travel.walk import RATE, halves_of

_STEP = 0.68  # Of a leg's length.
_NARROWER = 0.7  # Of the feet's distance apart when standing.
_STEP_SECONDS = 0.53  # For a leg of 0.8 m. A shorter one swings faster, as a pendulum does.
ROLLS = np.linspace(-1, 1, 201)


class Foot(NamedTuple):
    """As it stands.

    Attributes:
        side: 1 for the left, and -1 for the right.
        sole, half: the middle of its outline on the floor, and half of its length and width.
        narrowing: by how much it is set further in, while walking.
        toes: how far they reach past the ball, or 0 if they do not bend.
        rolled: (len(ROLLS) - 1, 3): how far it is carried as it pitches, with no slip.
    """

    side: float
    ankle: Floats
    sole: complex
    half: complex
    narrowing: complex
    toes: float
    rolled: Floats


class Physique(NamedTuple):
    """
    Attributes:
        frames: of a step at its own pace.
        radius: of the circle that its body takes up.
    """

    still: Pose
    leg: float
    step: float
    frames: int
    radius: float
    height: float
    feet: tuple[Foot, Foot]

    def by_side(self, sides: Floats) -> tuple[Places, Places]:
        """For each of the sides, its sole and its narrowing."""
        first = sides == self.feet[0].side
        a, b = self.feet
        return np.where(first, a.sole, b.sole), np.where(first, a.narrowing, b.narrowing)


@once_for_each
def physique_of(character: Character) -> Physique:
    halves_of(character)
    legs = legs_that_reach(character)
    if len(legs.joints) != 2:
        raise SpatialkeyError("the bundled walk is for two legs; give this character a clip")
    still = acted(character, IDLE) if can_act(character) else standing(character)
    points, skin = character.joint_positions(still), character.vertices(still)
    leg = float(lengths(np.diff(points[legs.joints], axis=1)).sum(axis=1).min())
    return Physique(
        still,
        leg,
        _STEP * leg,
        max(round(_STEP_SECONDS * np.sqrt(leg / 0.8) * RATE), 6),
        float(np.quantile(np.abs(on_floor(skin)), 0.98)),
        float(skin[:, 1].max() - character.floor),
        (_foot(character, points, skin, 0), _foot(character, points, skin, 1)),
    )


def _foot(character: Character, points: Floats, skin: Floats, row: int) -> Foot:
    skeleton, (ankle, ball) = character.skeleton, heels_and_balls(character)[:, row]
    owners = character.mesh.strongest_joints(len(skeleton))[0]
    own = skeleton.subtree[ankle][owners]
    skin = np.vstack([skin[own], points[ankle]])
    inward = points[ankle, 0] - points[legs_that_reach(character).ends, 0].mean()
    low, high = on_floor(np.array([skin.min(axis=0), skin.max(axis=0)])).tolist()
    bends = ball != ankle and anatomy_of(character).carried[ball] > 0
    toes = character.mesh.joint_weights(len(skeleton)) @ (bends * skeleton.subtree[ball])
    return Foot(
        1.0 if inward > 0 else -1.0,
        points[ankle],
        (low + high) / 2,
        (high - low) / 2,
        complex(0, -(1 - _NARROWER) * inward),
        max(float(skin[:, 2].max() - points[ball, 2]), 1e-9) if bends else 0.0,
        _rolled(skin, points[ball], np.append(toes[own], 0)),
    )


def _rolled(skin: Floats, ball: Floats, toes: Floats) -> Floats:
    """`toes` is the share of each vertex that stays flat as the heel rises."""
    turns = quaternions.to_matrix(quaternions.from_rotvec(np.outer(ROLLS, [1, 0, 0])))
    flat = np.outer(ROLLS > 0, toes)[..., None]
    posed = (turns @ ball)[:, None] + (1 - flat) * ((skin - ball) @ turns.swapaxes(1, 2))
    posed += flat * (skin - ball)
    touching = (posed[:-1, :, 1] + posed[1:, :, 1]).argmin(axis=1)
    moves = -np.diff(posed, axis=0)[np.arange(len(touching)), touching].cumsum(axis=0)
    rolled: Floats = moves - moves[len(ROLLS) // 2 - 1]
    return rolled
