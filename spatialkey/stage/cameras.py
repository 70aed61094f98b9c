"""Cameras: three that find an actor by themselves, and those that the user has saved."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, quoted, unknown
from spatialkey.control.space import Extra

ShotSize = Literal["full", "waist", "face"]
SHOT_SIZES: tuple[ShotSize, ...] = get_args(ShotSize)
MOST_CAMERAS = 200
_NEAREST, _FARTHEST = 1e-3, 1e5


class AutoCamera(NamedTuple):
    """`full` holds every actor. The others hold one: the first, unless it is named."""

    size: ShotSize
    actor: str | None = None

    @property
    def name(self) -> str:
        return self.size if self.actor is None else f"{self.size} of {self.actor}"


@dataclass(frozen=True, eq=False)
class SavedCamera:
    """Its place is as a `View` has it.

    Attributes:
        follows: an actor with whom it travels. `centre` is then from the floor under their hips.
    """

    name: str
    centre: Floats
    distance: float
    yaw: float
    pitch: float
    follows: str | None = None
    extra: Extra = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.name in SHOT_SIZES:
            raise SpatialkeyError(f"there is always a camera {quoted(self.name)}; use another name")
        if not _NEAREST <= self.distance <= _FARTHEST or abs(self.centre).max() > 100 * _FARTHEST:
            raise SpatialkeyError(
                f"a camera is {_NEAREST:g} to {_FARTHEST:,.0f} m from a centre that is on the stage"
            )


AnyCamera = AutoCamera | SavedCamera
FULL = AutoCamera("full")


def all_cameras(actors: Sequence[str], saved: Sequence[SavedCamera]) -> dict[str, AnyCamera]:
    others = [AutoCamera(size, actor) for actor in actors[1:] for size in SHOT_SIZES[1:]]
    cameras: list[AnyCamera] = [*map(AutoCamera, SHOT_SIZES), *others, *saved]
    return {camera.name: camera for camera in cameras}


def camera_named(name: str, cameras: dict[str, AnyCamera]) -> AnyCamera:
    if name not in cameras:
        if len(cameras) > 12:
            raise unknown("camera", name, cameras)
        raise SpatialkeyError(f"no camera {quoted(name)}; there are: {', '.join(cameras)}")
    return cameras[name]
