"""What state machines need of a body, whether it is planar or fitted."""

from dataclasses import dataclass, field
from typing import Protocol

from spatialkey.base.arrays import Floats, Ints
from spatialkey.behaviour.actions import Mode
from spatialkey.character.pose import Pose
from spatialkey.physics.body import WorldBody
from spatialkey.physics.planar.articulation import Balance
from spatialkey.physics.spots import Spot


@dataclass
class Drive:
    """How a body is driven.

    Attributes:
        stiffness, damping: (channels,), factors.
        cursors: of the role's layout.
    """

    mode: Mode
    stiffness: Floats
    damping: Floats
    cursors: dict[str, Floats] = field(default_factory=dict)
    balance: Balance | None = None


class Linkage(WorldBody, Protocol):
    def aim(self, angles: Floats, drive: Drive, performed: Pose) -> None:
        """Begin a step. A fitted body's angles are added to the `performed` pose."""

    def signals(self, side: int) -> Floats:
        """As `actions.SIGNALS` lists them, without the last."""

    def angles(self) -> Floats:
        """(links,): how far each joint is turned from the stance, radians."""

    def tip(self, link: int) -> Spot:
        """The point with which a link reaches and grasps."""

    def span(self, link: int, chain: Ints) -> tuple[Floats, float]:
        """Where the chain of channels that ends in this link begins, and how far it reaches."""

    def solve(self, link: int, chain: Ints, angles: Floats, goal: Floats) -> Floats:
        """Angles for the chain that take the tip towards the goal, from the body as it is."""

    def target(self) -> Pose:
        """The pose that it is driven towards, where the body now is."""
