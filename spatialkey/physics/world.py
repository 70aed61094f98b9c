"""A private PyBullet world with a floor. Y is up."""

import importlib.util
import os
import sys
import threading
import weakref
from functools import cache
from typing import Any, NamedTuple

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.step import STEP

SUBSTEPS = 2  # In each step.
SUBSTEP = STEP / SUBSTEPS
MISSING = "PyBullet is not installed; `spatialkey doctor` says how to get it"

_STDERR = 2
_TOUCH = 0.001  # Metres.
_importing = threading.Lock()


def installed() -> bool:
    if "pybullet" in sys.modules:
        return sys.modules["pybullet"] is not None
    try:
        return importlib.util.find_spec("pybullet") is not None
    except ImportError:
        return False


@cache
def _pybullet() -> Any:
    """The module, imported without the banner that its C code writes to stderr."""
    with _importing, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        stderr = os.dup(_STDERR)
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            import pybullet
        except ImportError:
            raise SpatialkeyError(MISSING) from None
        finally:
            os.dup2(stderr, _STDERR)
            os.close(stderr)
    return pybullet


class Contact(NamedTuple):
    """Where a link touches another body, and the newtons with which that pushes along `normal`."""

    link: int
    place: tuple[float, float, float]
    normal: tuple[float, float, float]
    force: float
    other: tuple[int, int]


class World:
    """Starts with no gravity, and with its floor at y = 0.

    Attributes:
        bullet: the PyBullet module.
        client: this world's `physicsClientId`.
        floor: the floor's body.
        gravity, friction: as they were last set.
    """

    def __init__(self) -> None:
        self.bullet = bullet = _pybullet()
        self.client: int = bullet.connect(bullet.DIRECT)
        self._disconnect = weakref.finalize(self, bullet.disconnect, self.client)
        self._begin()

    def clear(self) -> None:
        """Become as a new world, which is much quicker than making one."""
        self.call("resetSimulation")
        self._begin()

    def _begin(self) -> None:
        self.call(
            "setPhysicsEngineParameter",
            fixedTimeStep=SUBSTEP,
            numSolverIterations=30,
            # A contact that slides this share of its shape's radius is lost, with a twitch.
            contactBreakingThreshold=0.1,
            deterministicOverlappingPairs=1,
        )
        plane = self.call("createCollisionShape", self.bullet.GEOM_PLANE, planeNormal=(0, 1, 0))
        self.floor: int = self.call("createMultiBody", 0, plane, useMaximalCoordinates=True)
        self.gravity, self.friction = 0.0, 0.5

    def call(self, function: str, *args: object, **options: object) -> Any:
        """Call a PyBullet function on this world."""
        return getattr(self.bullet, function)(*args, **options, physicsClientId=self.client)

    def set_gravity(self, acceleration: float) -> None:
        self.gravity = acceleration
        self.call("setGravity", 0, -acceleration, 0)

    def set_friction(self, coefficient: float) -> None:
        self.friction = coefficient
        self.call("changeDynamics", self.floor, -1, lateralFriction=coefficient)

    def set_floor(self, height: float) -> None:
        self.call("resetBasePositionAndOrientation", self.floor, (0, height, 0), (0, 0, 0, 1))

    def solve_for_planar_bodies(self) -> None:
        """Fewer passes and simpler friction are enough where nothing moves in depth."""
        self.call("setPhysicsEngineParameter", numSolverIterations=20, enableConeFriction=0)

    def contacts(self, body: int) -> list[Contact]:
        """Those of the last substep."""
        points = self.call("getContactPoints", body)
        close = (point for point in points if point[9] > 0 or point[8] < _TOUCH)
        return [Contact(p[3], p[5], p[7], p[9], (p[2], p[4])) for p in close]

    def near(self, body: int) -> list[int]:
        """The bodies that touch it, or have just bounced off."""
        return [point[2] for point in self.call("getContactPoints", body)]

    def advance(self) -> None:
        """Simulate one `SUBSTEP`. Forces that were applied last for that long."""
        self.bullet.stepSimulation(self.client)

    def close(self) -> None:
        self._disconnect()
        # PyBullet gives the number to the next world, which late calls must not reach.
        self.client = -1
