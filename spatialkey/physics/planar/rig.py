"""A character as hinged links in a plane, seen from its right, so that it faces +X.

A point of the plane is a complex number, x + iy. A configuration is the base's pivot and `angles`,
(links,), in radians and anticlockwise: the base's from upright, and each other's from its parent.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, unit
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.character.skeleton import moved
from spatialkey.physics.fitted import selection

Points = NDArray[np.complexfloating]

MAX_LINKS = 64
_FACING_RIGHT = quaternions.from_rotvec([0, np.pi / 2, 0])
_DISCS_A_SEGMENT = 16
_ENDLESS = 1e4  # Radians between limits that count as none.


@dataclass(frozen=True, eq=False)
class Link:
    """
    Attributes:
        shape: (circles, 3): x, y and radius in the character's stance. Each is joined to the next.
        limits: radians.
        stiffness, damping, strength: of its joint: N m / rad, N m s / rad, and the most N m.
    """

    mass: float
    shape: Floats
    limits: tuple[float, float]
    stiffness: float
    damping: float
    strength: float


class PlanarRig:
    """Links in depth-first order, the base first. Joints with no link move with their parents.

    Attributes:
        joints: (links,), of the skeleton.
        above: (links, links), 1 where the column is the row's link or carries it.
        pivots, centres, tips: (links,), in the stance. A tip is the shape's last circle.
        levers: (links,): turned with their links and summed, they lead from the base's pivot to
            the centre of mass.
    """

    def __init__(
        self,
        character: Character,
        links: Mapping[int, Link],
        stance: Pose | None = None,
        names: Mapping[int, str] | None = None,
    ) -> None:
        """`stance` and `names` are in place of the character's own."""
        skeleton, self.character = character.skeleton, character
        self.stance = stance or character.stance
        if not 0 < len(links) <= MAX_LINKS:
            raise SpatialkeyError(f"a body has 1 to {MAX_LINKS} links, not {len(links)}")
        chosen = np.isin(np.arange(len(skeleton)), list(links))
        self.joints = selection.depth_first(skeleton, min(links), chosen)
        if loose := sorted(set(links) - set(self.joints.tolist())):
            first, other = (quoted(skeleton.names[joint]) for joint in (min(links), loose[0]))
            raise SpatialkeyError(f"{other} does not hang from {first}; add the joint above both")
        self.names = tuple((names or skeleton.names)[joint] for joint in self.joints)
        self.links = tuple(links[joint] for joint in self.joints)
        carriers = selection.carriers(skeleton, self.joints)
        self.parents = np.append(-1, carriers[skeleton.parents[self.joints[1:]]])
        self.above = skeleton.subtree[np.ix_(self.joints, self.joints)].T.astype(float)

        world = skeleton.world(self.stance)[self.joints]
        self._base = world[0, :3, 3]
        side = world[:, 2, 3] + 1j * (world[:, 1, 3] - character.floor)
        self.pivots: Points = side.astype(complex)
        self._bones = self.pivots - self.pivots[np.maximum(self.parents, 0)]
        axes = world[:, :3, :3]
        self._hinges = unit(-axes[:, 0] * np.sign(np.linalg.det(axes))[:, None])

        self.masses = np.array([link.mass for link in self.links])
        centres, gyrations = zip(*(_spread(link.shape) for link in self.links), strict=True)
        self.centres: Points = np.array(centres)
        self.inertias = self.masses * gyrations
        self.tips: Points = np.array([complex(*link.shape[-1, :2]) for link in self.links])
        self.low, self.high = np.array([link.limits for link in self.links]).T
        self._wheels = 1 + np.flatnonzero((self.high - self.low)[1:] > _ENDLESS)
        levers = self.masses * (self.centres - self.pivots)
        np.add.at(levers, self.parents[1:], (self.masses @ self.above * self._bones)[1:])
        self.levers: Points = levers / self.masses.sum()

    def __len__(self) -> int:
        return len(self.joints)

    @property
    def centre(self) -> complex:
        """Of mass, in the stance."""
        return complex(self.pivots[0] + self.levers.sum())

    def turns(self, angles: Floats) -> Points:
        """(links,): each link's rotation from its stance, as a unit number."""
        return np.exp(1j * (self.above @ angles))

    def nearest(self, angles: Floats, to: Floats) -> Floats:
        """The same (links,) angles, give or take whole turns of joints that have no limits."""
        if not (wheels := self._wheels).size:
            return angles
        angles = angles.copy()
        angles[wheels] += 2 * np.pi * np.round((to - angles)[wheels] / (2 * np.pi))
        return angles

    def places(self, turns: Points) -> Points:
        """(links,): the pivots, from the base's."""
        return self.above @ (self._bones * turns.take(self.parents))

    def lowest(self, angles: Floats) -> float:
        """The height of the shapes' lowest point, from the base's pivot."""
        turns = self.turns(angles)
        return min(
            (place + turn * (complex(x, y) - pivot)).imag - radius
            for link, pivot, place, turn in zip(
                self.links, self.pivots, self.places(turns), turns, strict=True
            )
            for x, y, radius in link.shape
        )

    def pose(self, place: Floats, angles: Floats) -> Pose:
        """The character's pose, with the base's pivot at (3,) `place`."""
        stance, bent = self.stance, self.joints[1:]
        rotations = stance.rotations.copy()
        bends = quaternions.from_rotvec(self._hinges[1:] * angles[1:, None])
        rotations[bent] = quaternions.multiply(rotations[bent], bends)
        turn = quaternions.multiply(quaternions.from_rotvec([0, 0, angles[0]]), _FACING_RIGHT)
        shift = place - quaternions.rotate(turn, self._base)
        return moved(self.character.skeleton, replace(stance, rotations=rotations), turn, shift)

    def angles(self, pose: Pose) -> Floats:
        """(links,): how far the pose turns each joint about its hinge."""
        stance = quaternions.inverse(self.stance.rotations[self.joints])
        bends = quaternions.positive(quaternions.multiply(stance, pose.rotations[self.joints]))
        return 2 * np.arctan2(np.sum(bends[:, :3] * self._hinges, axis=1), bends[:, 3])


def _spread(shape: Floats) -> tuple[complex, float]:
    """The centre of a chain of circles, and its squared radius of gyration."""
    along = np.linspace(0, len(shape) - 1, _DISCS_A_SEGMENT * (len(shape) - 1) + 1)
    x, y, radii = (np.interp(along, np.arange(len(shape)), column) for column in shape.T)
    points, shares = x + 1j * y, radii**2 / np.sum(radii**2)
    centre = shares @ points
    return complex(centre), float(shares @ (np.abs(points - centre) ** 2 + radii**2 / 2))
