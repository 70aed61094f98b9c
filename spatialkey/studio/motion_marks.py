"""Drawing variations' targets, in every mode."""

import numpy as np

from spatialkey.render import colours
from spatialkey.render.strokes import Strokes
from spatialkey.studio.caption import Caption
from spatialkey.studio.session import Session
from spatialkey.studio.tool import cube_size

VARIED = colours.CLUSTERS[2]
_IDLE_BRIGHTNESS = 0.35


def draw_variations(strokes: Strokes, session: Session) -> list[Caption]:
    """Each is a cube that lights as it is played, tied to the frame that it varies."""
    layout, view, captions = session.shown.layout, session.view, []
    for space in (space for space in layout.spaces if space.variations):
        half = np.array([1.2 * cube_size(layout, space, view)])
        amounts = space.unvaried(session.shown.cursors[space.name])[1]
        for variation, amount in zip(space.variations, amounts, strict=True):
            hue, place = (
                VARIED * np.interp(amount, (0, 1), (_IDLE_BRIGHTNESS, 1)),
                variation.position,
            )
            strokes.cubes(place[None], half, hue[None], np.array([1.5 + 1.5 * amount]))
            strokes.line(np.array([place, place - variation.sidestep]), 0.3 * hue, 1.2)
            captions.append(
                Caption(variation.name, view.project(place) + np.array([0, 20]), hue, 8)
            )
    return captions
