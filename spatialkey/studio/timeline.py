"""The timeline along the bottom of the picture: where its parts are, and how they are drawn."""

import math

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.motion.layer import Layer
from spatialkey.motion.sound import Sound
from spatialkey.render import colours
from spatialkey.render.strokes import Strokes
from spatialkey.studio.camera import TIMELINE_HEIGHT
from spatialkey.studio.caption import Caption
from spatialkey.studio.session import Session

# Pixels.
_GUTTER, _EDGE = 176, 18
_RULER, _WAVE, _LANE = 28, 42, 22
_LANES = (TIMELINE_HEIGHT - _RULER - _WAVE) // _LANE
BUTTONS = {"muted": 128, "solo": 152}
_LEAST_SECONDS = 5.0
_TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600)
_RULE, _DIM, _TEXT = (
    colours.from_hex("343a4c"),
    colours.from_hex("262b39"),
    colours.from_hex("aeb6c8"),
)


def clock_text(seconds: float, places: int = 0) -> str:
    minutes, rest = divmod(round(max(seconds, 0), places), 60)
    return f"{minutes:.0f}:{rest:0{2 + places + bool(places)}.{places}f}"


class Timeline:
    """
    Attributes:
        scrolled: how many of the newest layers are scrolled out of sight.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._zoom, self._first, self.scrolled = 1.0, 0.0, 0

    @property
    def top(self) -> float:
        return self._session.view.height - TIMELINE_HEIGHT

    def _window(self) -> tuple[float, float]:
        """The first second shown, and seconds for each pixel. It turns the page as a take plays."""
        shot = self._session.shot
        whole = max(shot.extent, _LEAST_SECONDS)
        if shot.playhead > whole:  # A recording that runs on gets twice the room each time.
            whole *= 2 ** math.ceil(math.log2(shot.playhead / whole))
        seconds = whole / self._zoom
        if shot.running and not self._first <= shot.playhead <= self._first + seconds:
            self._first = shot.playhead
        self._first = min(max(self._first, 0), whole - seconds)
        return self._first, seconds / max(self._session.view.width - _GUTTER - _EDGE, 1)

    def x(self, time: float) -> float:
        first, step = self._window()
        return _GUTTER + (time - first) / step

    def time(self, x: float) -> float:
        first, step = self._window()
        return first + (x - _GUTTER) * step

    def zoom(self, factor: float, x: float) -> None:
        held = self.time(x)
        self._zoom = float(np.clip(self._zoom * factor, 1, max(self._session.shot.extent, 1)))
        self._first += held - self.time(x)

    def lanes(self) -> list[tuple[Layer, float]]:
        """The layers in sight, each with the height of its lane's middle."""
        layers = self._session.shot.take.layers
        room = _LANES - bool(self._session.shot.recording)
        self.scrolled = min(max(self.scrolled, 0), max(len(layers) - room, 0))
        shown = layers[: len(layers) - self.scrolled][-room:]
        return [(layer, self._lane(row)) for row, layer in enumerate(shown)]

    def _lane(self, row: int) -> float:
        return self.top + _RULER + _WAVE + (row + 0.5) * _LANE

    def part_at(self, pixel: Floats) -> tuple[str, Layer | None] | None:
        """ "trim start", "trim end", "sound", "muted", "solo", "name" or "time"; None above it."""
        x, y = pixel
        if y < self.top:
            return None
        take = self._session.shot.take
        layer = next((each for each, middle in self.lanes() if abs(y - middle) <= _LANE / 2), None)
        if y < self.top + _RULER and take.length:
            for part, time in zip(("trim start", "trim end"), take.span, strict=True):
                if abs(x - self.x(time)) < 8:
                    return part, None
        if x < _GUTTER - 8:
            return next((key for key, at in BUTTONS.items() if abs(x - at) < 12), "name"), layer
        return "sound" if 0 < y - self.top - _RULER < _WAVE else "time", layer

    def draw(self, strokes: Strokes) -> list[Caption]:
        view, shot, top = self._session.view, self._session.shot, self.top
        strokes.boxes([0, top, view.width, view.height], colours.BACKDROP, 1)
        strokes.boxes([0, top, view.width, top + 1], _RULE, 2)
        if shot.range:
            self._bar(
                strokes,
                *shot.range,
                top + _RULER,
                view.height,
                0.05 * colours.SELECTED + colours.BACKDROP,
                2,
            )
            self._bar(strokes, *shot.range, top + _RULER - 4, top + _RULER, colours.SELECTED, 5)
        captions = [*self._ruler(strokes), *self._waveform(strokes), *self._layers(strokes)]
        if _GUTTER - 1 <= (x := self.x(max(shot.playhead, 0))) <= view.width:
            hue = colours.RECORDING if shot.recording else colours.CURSOR
            strokes.boxes([x - 1, top + _RULER - 8, x + 1, view.height], hue, 7)
        if shot.countdown:
            text = f"Recording in {shot.countdown}"
            captions.append(_caption(text, view.width / 2, top - 24, colours.RECORDING))
        return [
            *captions,
            _caption(clock_text(shot.playhead, 2), 64, top + _RULER / 2, colours.CURSOR),
        ]

    def _bar(
        self,
        strokes: Strokes,
        start: float,
        end: float,
        top: float,
        bottom: float,
        colour: Floats,
        layer: int,
    ) -> None:
        left, right = np.clip(
            [self.x(start), self.x(end)], _GUTTER, self._session.view.width - _EDGE
        )
        strokes.boxes([left, top, right, bottom], colour, layer)

    def _ruler(self, strokes: Strokes) -> list[Caption]:
        view, take, base = self._session.view, self._session.shot.take, self.top + _RULER
        first, step = self._window()
        gap = next((tick for tick in _TICKS if tick / step > 70), _TICKS[-1])
        ticks = range(math.ceil(first / gap), int(self.time(view.width - _EDGE) / gap) + 1)
        times = [gap * tick for tick in ticks]
        strokes.boxes([[x, base - 6, x + 1, view.height] for x in map(self.x, times)], _RULE, 3)
        if take.length:
            self._bar(strokes, *take.span, base - 3, base, 0.5 * colours.GHOST, 4)
            for x in map(self.x, take.span):
                if _GUTTER - 1 <= x <= view.width:
                    strokes.boxes([x - 4, base - 9, x + 4, base + 1], colours.GHOST, 6)
        return [
            _caption(clock_text(t, int(gap < 1)), self.x(t), self.top + 10, _TEXT) for t in times
        ]

    def _waveform(self, strokes: Strokes) -> list[Caption]:
        session, middle = self._session, self.top + _RULER + _WAVE / 2
        sound, track = session.layers.sound, session.shot.take.sound
        if not isinstance(sound, Sound) or track is None:
            return [
                _caption(
                    "sound is missing" if track else "no sound",
                    64,
                    middle,
                    colours.SELECTED if track else 0.4 * _TEXT,
                )
            ]
        xs = np.arange(_GUTTER, session.view.width - _EDGE, 2)
        if len(xs):
            start, end = (self.time(x) - track.start for x in (xs[0], xs[-1] + 2))
            reach = sound.peaks(start, end, len(xs)) * (_WAVE / 2 - 2)
            strokes.boxes(
                np.column_stack([xs, middle - reach - 0.5, xs + 2, middle + reach + 0.5]),
                0.45 * colours.GHOST,
                4,
            )
        return [_caption(sound.file.name, 84, middle, _TEXT, 20)]

    def _layers(self, strokes: Strokes) -> list[Caption]:
        session, take, captions = self._session, self._session.shot.take, []
        spaces = list(dict.fromkeys(layer.space.name for layer in take.layers))
        for layer, y in (lanes := self.lanes()):
            hue = colours.CLUSTERS[spaces.index(layer.space.name) % len(colours.CLUSTERS)]
            selected, start = layer is session.layers.layer, layer.start or 0
            end = take.length if layer.end is None else layer.end
            self._bar(
                strokes,
                start,
                end,
                y - 8,
                y + 8,
                hue * (0.45 if selected else 0.2) if layer in take.heard else _RULE,
                4,
            )
            captions.append(
                _caption(layer.name, 60, y, colours.CURSOR if selected else 0.6 * _TEXT, 14)
            )
            for key, x in BUTTONS.items():
                lit = (colours.RECORDING if key == "muted" else colours.SELECTED) * 0.45
                strokes.boxes(
                    [x - 10, y - 9, x + 10, y + 9], lit if getattr(layer, key) else _RULE, 2
                )
                captions.append(_caption(key[0].upper(), x, y, colours.CURSOR))
        if recording := session.shot.recording:
            y = self._lane(len(lanes))
            self._bar(
                strokes,
                recording.start,
                max(session.shot.playhead, recording.start),
                y - 8,
                y + 8,
                0.6 * colours.RECORDING,
                4,
            )
            captions.append(_caption(recording.layout.spaces[0].name, 60, y, colours.RECORDING, 14))
        elif not take.layers:
            middle = (_GUTTER + session.view.width) / 2
            captions.append(
                _caption("Press R to record the first layer", middle, self._lane(1), _TEXT, 40)
            )
        return captions


def _caption(text: str, x: float, middle: float, colour: Floats, longest: int = 26) -> Caption:
    return Caption(text, np.array([x, middle - 8]), colour, 20, longest)
