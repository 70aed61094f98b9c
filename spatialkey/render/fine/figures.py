"""A stage's actors and scenery, finely drawn."""

from collections.abc import Mapping, Sequence

import numpy as np

from spatialkey.character.pose import Pose
from spatialkey.control.view import View
from spatialkey.physics.scenery.description import Scenery
from spatialkey.render.canvas import Canvas
from spatialkey.render.figures import floor_for
from spatialkey.render.fine import lights
from spatialkey.render.fine.figure import FineFigure
from spatialkey.render.fine.meshes import FineMeshes
from spatialkey.render.fine.shadow import draw_shadow
from spatialkey.stage.actor import Actor
from spatialkey.stage.frame import figures


class FineFigures:
    """It takes over the canvas's lights. With no floor, the shadow on it is still drawn."""

    def __init__(
        self, canvas: Canvas, actors: Sequence[Actor], scenery: Scenery, *, floored: bool = True
    ) -> None:
        self._canvas, self._meshes, self._lit = canvas, FineMeshes(canvas), False
        self._floor = floor_for(canvas, actors, scenery)
        self._floor.hidden = not floored
        self._size = max(actor.character.size for actor in actors) or 1.0
        shown = [actor for actor in actors if "actor" not in actor.hidden]
        hidden = {actor.name: actor.hidden_names("part") for actor in shown}
        self._figures = {
            name: FineFigure(character, hidden.get(name, ()))
            for name, character in figures(shown, scenery).items()
        }

    def show(self, poses: Mapping[str, Pose], view: View) -> None:
        if not self._lit:
            lights.switch_on(self._canvas.scene, view)
            self._lit = True
        self._canvas.look(view)
        self._floor.show(view)
        self._meshes.clear()
        places, casters = np.zeros((0, 3)), np.zeros((0, 3), int)
        for name, figure in self._figures.items():
            casters = np.vstack([casters, len(places) + figure.casters])
            places = np.vstack([places, figure.draw(self._meshes, poses[name], view)])
        draw_shadow(self._meshes, places, casters, self._floor, self._size, view)
