"""Performing clips with the mouse: drawing a path on the floor."""

from spatialkey.motion.inputs import FOLLOW, Input
from spatialkey.render.strokes import Strokes
from spatialkey.studio.modes.perform.tool import TuggingTool
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.floor_sketch import FloorSketch
from spatialkey.studio.widgets.pointer import Pointer


class RouteTool(TuggingTool):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._sketch = FloorSketch(session)

    @property
    def hint(self) -> str:
        tugs = "   Ctrl+drag tugs." * self.can_tug
        return f"A transition's key triggers it.   W A S D steer.   Drag draws a floor path.{tugs}"

    def press(self, pointer: Pointer) -> None:
        if pointer.ctrl and self.can_tug:
            self.tug(pointer)
            return
        self.on_drag, self.every_move = self._sketch.begin(pointer), True
        self.session.camera.following = False

    def release(self) -> None:
        super().release()
        if len(points := self._sketch.finish()):
            self.session.camera.following = True
            self.session.deck.send(Input(FOLLOW, tuple(points[:, ::2].round(3).ravel().tolist())))

    def draw(self, strokes: Strokes) -> None:
        self._sketch.draw(strokes)
