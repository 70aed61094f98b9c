"""A layer in which a hand holds a prop."""

from dataclasses import dataclass

from spatialkey.motion.layers.ranged import RangedLayer


@dataclass(frozen=True, eq=False, kw_only=True)
class CarryLayer(RangedLayer):
    """The prop keeps the place in the hand that it has at `start`. At `end` it is let go."""

    joint: str
    prop: str
