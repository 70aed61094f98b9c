"""A limp body: faint springs towards the stance, and firm ones where a joint's range ends."""

from dataclasses import dataclass

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, Ints, lengths, unit
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.ik_hinges import hinges_of
from spatialkey.physics.control import Gains
from spatialkey.physics.gains import Tuning

# Radians from the stance: a shoulder, a hip, what dangles, the rest, and a hinge out of its plane.
_SHOULDER, _HIP, _DANGLING, _OTHER, _SIDEWAYS = 1.6, 1.0, 0.8, 0.35, 0.05
# A hinge's bend: the least, the most, and the least at which it rests, so that knees buckle.
_STRAIGHT, _FOLDED, _SLACK = 0.1, 2.2, 0.6
# Shares of the gains of a swing, within the range.
_STIFFNESS, _DAMPING = 0.02, 0.2
# Radians past the range over which the firm gains come in.
_CUSHION = 0.15


@dataclass(frozen=True, eq=False)
class Ranges:
    """How far each link may turn, as a rotation vector.

    Attributes:
        axes: (links, 3), for a knee or an elbow, and otherwise zero.
        least, most, rest: (links,), radians about the axis.
        across: (links,), radians about any other.
    """

    axes: Floats
    least: Floats
    most: Floats
    rest: Floats
    across: Floats

    def springs(
        self, turns: Floats, tuning: Tuning, stiffness: float, damping: float, firmness: float
    ) -> tuple[Floats, Gains]:
        """The turns to pull towards, and how hard. `firmness` scales the ends of the ranges."""
        angles = quaternions.to_rotvec(turns)
        along = np.einsum("li,li->l", angles, self.axes)
        aside = angles - along[:, None] * self.axes
        allowed = along.clip(self.least, self.most)[:, None] * self.axes
        allowed += aside * (self.across / np.maximum(lengths(aside), self.across))[:, None]
        past = firmness * np.minimum(lengths(allowed - angles) / _CUSHION, 1)

        # Ball joints have three freedoms each, after the three in which the base slides.
        stop, swing, bracing = np.repeat(np.append(0, past), 3), tuning.swing, tuning.bracing
        faint = _STIFFNESS * stiffness * swing.stiffness
        firm = stop * (swing.stiffness + bracing.stiffness)
        share = (firm / np.maximum(faint + firm, 1e-30))[3::3, None]
        goal = share * allowed + (1 - share) * self.rest[:, None] * self.axes
        drag = _DAMPING * damping * swing.damping + stop * (swing.damping + bracing.damping)
        return quaternions.from_rotvec(goal), Gains(faint + firm, drag)


def ranges(character: Character, joints: Ints) -> Ranges:
    """For the links that turn these joints."""
    skeleton, anatomy = character.skeleton, anatomy_of(character)
    world, count = skeleton.world(character.stance), len(skeleton)
    tops = [limb.joints[0] for limb in anatomy.limbs]
    bears = skeleton.subtree[:, [*tops, *anatomy.spine]].any(axis=1)
    across = np.where(bears | skeleton.subtree[tops].any(axis=0), _OTHER, _DANGLING)
    across[tops] = [_HIP if limb.kind == "leg" else _SHOULDER for limb in anatomy.limbs]
    axes, bends = np.zeros((count, 3)), np.zeros(count)
    for hinge in hinges_of(character).values():
        upper, lower = world[hinge.upper, :3], world[hinge.lower, :3]
        far = lower @ np.append(hinge.tip, 1) if hinge.end is None else world[hinge.end, :3, 3]
        thigh, shin = lower[:, 3] - upper[:, 3], far - lower[:, 3]
        axis = unit(upper[:, :3] @ hinge.axis) * np.sign(np.linalg.det(upper[:, :3]))
        axes[hinge.lower], across[hinge.lower] = axis, _SIDEWAYS
        bends[hinge.lower] = np.arctan2(np.cross(thigh, shin) @ axis, thigh @ shin)
    bends = bends[joints]
    return Ranges(
        axes[joints],
        _STRAIGHT - bends,
        np.maximum(_FOLDED - bends, 0),
        np.maximum(_SLACK - bends, 0),
        across[joints],
    )
