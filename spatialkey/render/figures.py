"""A stage's actors and scenery, on one floor."""

from collections.abc import Mapping, Sequence

from spatialkey.character.pose import Pose
from spatialkey.control.view import View
from spatialkey.physics.scenery.description import Scenery, Terrain
from spatialkey.render.canvas import Canvas
from spatialkey.render.figure import Figure
from spatialkey.render.floor import Floor
from spatialkey.render.terrain_floor import TerrainFloor
from spatialkey.stage.actor import Actor, shares_world
from spatialkey.stage.frame import SCENERY, figures


class Figures:
    """Attributes:
    by_name: as `figures` has them, but for the actors that are hidden.
    """

    def __init__(
        self, canvas: Canvas, actors: Sequence[Actor], scenery: Scenery, *, floored: bool = True
    ) -> None:
        self._canvas, self._ground = canvas, _ground(actors, scenery)
        self.floor = floor_for(canvas, actors, scenery)
        self.floor.hidden = not floored
        self.by_name: dict[str, Figure] = {}
        self._looks: dict[str, object] = {}
        self.follow(actors, scenery)

    def follow(self, actors: Sequence[Actor], scenery: Scenery) -> bool:
        """Make anew only what looks different. False if the floor does, which needs new figures."""
        if _ground(actors, scenery) != self._ground:
            return False
        shown = {actor.name: actor for actor in actors if "actor" not in actor.hidden}
        looks: dict[str, object] = {
            n: (a.character, a.hidden_names("part")) for n, a in shown.items()
        }
        if not scenery.is_bare:
            props = [(p.is_ball, p.size.tolist(), p.colour, p.hidden) for p in scenery.props]
            looks[SCENERY] = props, scenery.bars, scenery.ropes
        for name in [name for name in self.by_name if looks.get(name) != self._looks[name]]:
            for mesh in self.by_name.pop(name).meshes:
                mesh.remove()
        for name in (name for name in looks if name not in self.by_name):
            hidden = shown[name].hidden_names("part") if name in shown else ()
            character = figures(shown.values(), scenery)[name]
            self.by_name[name] = Figure(self._canvas, character, self.floor, hidden)
        self._looks = looks
        return True

    def show(self, poses: Mapping[str, Pose], view: View) -> None:
        """A figure that has no pose is hidden."""
        self._canvas.look(view)
        self.floor.show(view)
        for name, figure in self.by_name.items():
            if name in poses:
                figure.show(poses[name], view)
            else:
                figure.hide()

    def hide(self) -> None:
        self.floor.hide()
        for figure in self.by_name.values():
            figure.hide()

    def remove(self) -> None:
        self.floor.remove()
        for mesh in (mesh for figure in self.by_name.values() for mesh in figure.meshes):
            mesh.remove()


def floor_for(canvas: Canvas, actors: Sequence[Actor], scenery: Scenery) -> Floor:
    size, height, spread, terrain = _ground(actors, scenery)
    if terrain is None:
        return Floor(canvas, height, size, spread)
    return TerrainFloor(canvas, size, terrain)


def _ground(
    actors: Sequence[Actor], scenery: Scenery
) -> tuple[float, float, int, Sequence[Terrain] | None]:
    """The floor's scale, height and spread; and its terrain, if bodies share it."""
    size = max(actor.character.size for actor in actors) or 1.0
    if shares_world(actors, scenery):
        return size, 0.0, 2, scenery.terrain
    height = min(actor.character.floor for actor in actors)
    return size, height, 1 if len(actors) == 1 and actors[0].layout else 2, None
