"""What the panel's pages keep while they are not shown."""

from dataclasses import dataclass
from typing import Literal

from spatialkey.base.arrays import Floats
from spatialkey.control.view import View
from spatialkey.motion.embed.embedding import DEFAULT_TARGETS
from spatialkey.motion.transitions.preview import Preview
from spatialkey.motion.transitions.reel import FPS


@dataclass
class ArrangeChoices:
    clusters: int | Literal["auto"] | None = "auto"
    flatten: bool = True


@dataclass
class EmbedChoices:
    """`clips` is None until some are chosen. `toucher` is the joint that a new bulls-eye is for."""

    clips: list[str] | None = None
    trail: str | None = None
    targets: int = DEFAULT_TARGETS
    dimensions: int = 3
    styles: bool = False
    toucher: str | None = None


@dataclass
class PreviewClock:
    """A transition plays over and over. `frame` counts from the start of its blend.

    Attributes:
        apart: whether the ghosts of its two clips stand beside it.
    """

    frame: float = 0.0
    running: bool = True
    apart: bool = True

    def advance(self, preview: Preview, dt: float) -> None:
        self.frame = max(self.frame + dt * FPS * self.running, preview.first)
        if self.frame > preview.last:
            self.frame = preview.first if self.running else preview.last


@dataclass
class PoseAids:
    """
    Attributes:
        look_at: (3,), the point that the eyes and head are aimed at, if it is shown.
        tension: the share of a look that the neck and head take.
        search: what the names of the listed morphs have in them.
        dragging: whether a part of the character is held, so that the camera must keep still.
    """

    bones: bool = True
    look_at: Floats | None = None
    tension: float = 0.6
    search: str = ""
    dragging: bool = False


@dataclass
class EditAids:
    """
    Attributes:
        ghosts: whether the poses `ghost_frames` before and after the playhead are shown.
        loop_seconds: about how long a loop to find.
        view_before_path: while a floor path is awaited, the view to go back to.
        wants_goal: whether that is a click, for a goal.
    """

    ghosts: bool = False
    ghost_frames: int = 3
    fps: int = 30
    loop_seconds: float = 2.0
    view_before_path: View | None = None
    wants_goal: bool = False
