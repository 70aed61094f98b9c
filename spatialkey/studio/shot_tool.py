"""Building a shot: the timeline takes the pointer over it, and elsewhere it performs."""

from spatialkey.motion.layer import Layer
from spatialkey.render.strokes import Strokes
from spatialkey.studio.caption import Caption
from spatialkey.studio.perform_tool import PerformTool
from spatialkey.studio.session import Session
from spatialkey.studio.timeline import Timeline
from spatialkey.studio.tool import Pointer

_SHORTEST_RANGE = 0.1
_ZOOM_A_NOTCH = 1.3


class ShotTool(PerformTool):
    hint = (
        "R records a layer.   On the timeline: drag scrubs, Shift+drag marks a range to punch in."
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.timeline = Timeline(session)

    def press(self, pointer: Pointer) -> None:
        shot = self.session.shot
        if (hit := self.timeline.part_at(pointer.pixel)) is None:
            if shot.recording:
                self.drag_cursor(pointer)
            else:
                super().press(pointer)
                shot.rehearse(True)
        elif not shot.recording:
            self._press_timeline(pointer, *hit)

    def _press_timeline(self, pointer: Pointer, part: str, layer: Layer | None) -> None:
        shot, layers = self.session.shot, self.session.layers
        first, (start, end), track = self._time(pointer), shot.take.span, shot.take.sound
        if layer:
            layers.selected = layer.name
        if part in ("muted", "solo", "name"):
            if layer and part != "name":
                layers.change(layer.name, **{part: not getattr(layer, part)})
        elif part == "trim start":
            self.on_drag = lambda now: layers.trim(min(self._time(now), end), end)
        elif part == "trim end":
            self.on_drag = lambda now: layers.trim(start, self._time(now))
        elif part == "sound" and pointer.ctrl and track:
            step = self.timeline.time(1) - self.timeline.time(0)
            self.on_drag = lambda now: layers.slide_sound(
                track.start + step * (now.pixel - pointer.pixel)[0]
            )
        elif pointer.shift:
            shot.range = None
            self.on_drag = lambda now: self._mark(first, self._time(now))
        else:
            shot.seek(first)
            self.on_drag = lambda now: shot.seek(self._time(now))

    def _time(self, pointer: Pointer) -> float:
        return max(self.timeline.time(pointer.pixel[0]), 0.0)

    def _mark(self, one: float, other: float) -> None:
        wide = abs(other - one) >= _SHORTEST_RANGE
        self.session.shot.range = (min(one, other), max(one, other)) if wide else None

    def release(self) -> None:
        self.session.shot.rehearse(False)
        super().release()

    def wheel(self, notches: float, pointer: Pointer) -> None:
        if self.timeline.part_at(pointer.pixel) is None:
            super().wheel(notches, pointer)
        elif pointer.shift:
            self.timeline.scrolled += round(notches)
        else:
            self.timeline.zoom(_ZOOM_A_NOTCH**notches, pointer.pixel[0])

    def annotate(self, strokes: Strokes, captions: list[Caption]) -> list[Caption]:
        clear = [caption for caption in captions if caption.pixel[1] < self.timeline.top - 18]
        return super().annotate(strokes, clear) + self.timeline.draw(strokes)
