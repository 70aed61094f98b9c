"""From a pose to a volume. What depends on the character alone is worked out once."""

from collections.abc import Iterable

import numpy as np

from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.errors import SpatialkeyError, unknown
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.volumetric.bones import Bones
from spatialkey.volumetric.colour import encode
from spatialkey.volumetric.display import Display
from spatialkey.volumetric.fit import Fit, fit_points
from spatialkey.volumetric.lines import Lines, joining
from spatialkey.volumetric.marks import Marks
from spatialkey.volumetric.portrait import Portrait
from spatialkey.volumetric.raster import rasterise
from spatialkey.volumetric.sections import outlines
from spatialkey.volumetric.strands import lighter
from spatialkey.volumetric.volume import Volume
from spatialkey.volumetric.wires import face_colours, wires_of

STYLES = ("wireframe", "light", "outline", "skeleton", "portrait")

_FARTHEST = 1e15  # Cells. Squared, it is still a float32.

Moment = tuple[Pose, Marks | None]


class Slicer:
    """Draws a character on a display, in one of `STYLES`."""

    def __init__(self, character: Character, display: Display, style: str = "wireframe") -> None:
        check_style(character, style)
        self.character, self.display, self.style = character, display, style
        self._points, triangles = character.vertices, character.mesh.triangles
        self._portrait = Portrait(character, display) if style == "portrait" else None
        if self._portrait:
            return
        colours = face_colours(character)
        if style == "skeleton":
            bones = Bones(character, colours)
            self._points, self._edges, colours = bones.points, bones.edges, bones.colours
        elif style != "outline":
            wires = wires_of(character)
            kept: Ints = np.arange(len(wires.faces))
            if style == "light":
                kept = lighter(wires, character.vertices(character.stance), triangles, colours)
            self._edges, colours = wires.edges.take(kept, axis=1), colours[wires.faces[kept]]
        self._codes = encode(colours, display.colour_bits)

    def fit(self, moments: Iterable[Moment], centre: Floats | None = None) -> Fit:
        """The smallest volume that holds all of these moments."""
        return fit_points(self.display, (self._extent(*moment) for moment in moments), centre)

    def volume(self, pose: Pose, fit: Fit, marks: Marks | None = None) -> Volume:
        points, codes = (
            self._portrait.dots(pose) if self._portrait else (self._points(pose), self._codes)
        )
        display, points = self.display, self._placed(points, fit)
        if self._portrait:
            lines = Lines(points, points, codes)
        elif self.style == "outline":
            lines = outlines(points, self.character.mesh.triangles, codes, display)
        else:
            lines = joining(points, self._edges, codes)
        if marks is not None:
            ends = self._placed(marks.points(self.character.size), fit)
            lines += joining(ends, marks.edges(), encode(marks.colours(), display.colour_bits))
        return rasterise(lines, display, fit)

    def _extent(self, pose: Pose, marks: Marks | None) -> Floats:
        points = self._points(pose)
        if self.style == "skeleton":
            points = points[self._edges.ravel()]
        return points if marks is None else np.vstack([points, marks.points(self.character.size)])

    def _placed(self, points: Floats, fit: Fit) -> Floats:
        """(n, 3) stage points as (3, n) in the display's frame. What is not finite goes far off."""
        placed = np.subtract(points.T, fit.centre[:, None], order="C")
        placed /= fit.pitch(self.display)
        if not np.abs(placed).max(initial=0) < _FARTHEST:
            placed = np.nan_to_num(placed, nan=_FARTHEST).clip(-_FARTHEST, _FARTHEST)
        return placed.astype(np.float32)


def usual_style(size: str) -> str:
    """For a shot of this size."""
    return "portrait" if size == "face" else "wireframe"


def check_style(character: Character, style: str) -> None:
    if style not in STYLES:
        raise unknown("style", style, STYLES)
    if style == "skeleton" and not len(character.skeleton):
        raise SpatialkeyError("it has no joints, so it has no skeleton to show")
    if style != "skeleton" and not len(character.mesh.triangles):
        raise SpatialkeyError("it has no triangles, so there is nothing to slice")
