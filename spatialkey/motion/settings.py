"""The physics dials. They live here, apart from the simulation, because a take stores them."""

from dataclasses import dataclass, field

from spatialkey.base.errors import SpatialkeyError, unknown
from spatialkey.control.space import Extra

MODES = ("off", "supported", "free")
DIAL_RANGES = {"stiffness": (0.1, 4.0), "damping": (0.1, 4.0), "support": (0.0, 1.0)}


@dataclass(frozen=True)
class PhysicsSettings:
    """
    Attributes:
        mode: one of `MODES`.
        stiffness: multiplies every joint's stiffness.
        damping: multiplies every joint's damping ratio.
        support: how firmly the strings hold the body in `supported`: 1 fully, 0 not at all.
    """

    mode: str = "off"
    stiffness: float = 1.0
    damping: float = 1.0
    support: float = 1.0
    extra: Extra = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise unknown("physics mode", self.mode, MODES)
        for dial, (low, high) in DIAL_RANGES.items():
            if not low <= (value := getattr(self, dial)) <= high:
                raise SpatialkeyError(f"{dial} must be from {low:g} to {high:g}, not {value:g}")
