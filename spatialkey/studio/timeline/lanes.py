"""The timeline's lanes: the sound, each layer, and what is being recorded."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from spatialkey.base.arrays import lengths
from spatialkey.base.step import STEP
from spatialkey.document.edits.takes import LayerKey
from spatialkey.motion.inputs import KEYS, Input, is_down
from spatialkey.motion.layers.cursor import CursorLayer
from spatialkey.motion.layers.direct import DirectLayer
from spatialkey.motion.layers.fading import FadingLayer
from spatialkey.motion.layers.inputs import InputLayer
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.layers.recorded import RecordedLayer
from spatialkey.motion.layers.travel import TravelLayer
from spatialkey.motion.sound import Sound
from spatialkey.motion.travel.footfalls import runs_of
from spatialkey.motion.travel.walk import RATE
from spatialkey.stage.frame import PAD
from spatialkey.stage.take import SoundTrack
from spatialkey.studio.session import Session
from spatialkey.studio.timeline.handles import BarHandles, select_layer
from spatialkey.studio.timeline.scale import EDGE, GUTTER, TimeScale
from spatialkey.studio.widgets import theme
from spatialkey.studio.widgets.board import Board, pressing
from spatialkey.studio.widgets.pointer import Pointer

LANE = 22  # Points.
_COARSE = 0.05  # Seconds in a point, at which smoothing would not show.


class Lanes:
    """Attributes:
    scrolled: how many of the newest are scrolled out of sight.
    """

    def __init__(self, board: Board, scale: TimeScale, current: Callable[[], Session]) -> None:
        self._board, self._scale, self._current = board, scale, current
        self.scrolled, self._handles = 0, BarHandles(board, scale)
        self._selected: LayerKey | None = None
        self._growing: list[tuple[float, float]] = []

    def paint(self, top: float) -> None:
        session, board = self._current(), self._board
        take, recording = session.document.take, session.deck.status.recording
        if (kept := session.deck.transport.recording) and kept.is_new:
            take = None
        if take and take.sound:
            self._sound(session, take.sound, top + LANE / 2 + 3)
            top += LANE + 6
        layers = list(session.takes.layers.items()) if take else []
        growing = (
            list((recording[1] or {session.deck.chosen: recording[0]}).items()) if recording else []
        )
        room = max(int((board.height - top) / LANE) - len(growing), 0)
        if (selected := session.takes.layer_key) != self._selected and selected in dict(layers):
            later = len(layers) - 1 - list(dict(layers)).index(selected)
            self.scrolled = min(max(self.scrolled, later - room + 1), later)
        self._selected = selected
        self.scrolled = min(max(self.scrolled, 0), max(len(layers) - room, 0))
        shown = layers[: len(layers) - self.scrolled][-room:] if room else []
        drives = list(dict.fromkeys(_drives(key, layer) for key, layer in layers))
        for row, (key, layer) in enumerate(shown):
            hue = theme.LANES[drives.index(_drives(key, layer)) % len(theme.LANES)]
            self._layer(session, key, layer, top + (row + 0.5) * LANE, hue)
        self._growing = []
        for row, ((actor, space), start) in enumerate(growing, len(shown)):
            self._growing.append((start, y := top + (row + 0.5) * LANE))
            board.icon(14, y, "record", theme.RED, 12)
            title = _title(session, actor, "inputs" if space == PAD else space)
            board.text(26, y, title, theme.RED, room=GUTTER - 36)
        if len(shown) < len(layers):
            last = len(layers) - self.scrolled
            ends = (top + (board.height - top) * n / len(layers) for n in (last - len(shown), last))
            board.fill((1, next(ends), 5, next(ends)), theme.HOVER, 2)
        elif not (layers or growing):
            how = "Any input" if session.deck.options.armed else "R"
            x, y = (GUTTER + board.width) / 2, (top + board.height) / 2
            board.text(x, y, f"{how} starts the first layer", theme.FAINT, align=0.5)

    def paint_moving(self, playhead: float) -> None:
        for start, y in self._growing:
            self.bar((start, playhead), y - 8, y + 8, theme.mixed(theme.WELL, theme.RED, 0.8))

    def bar(self, span: Sequence[float], top: float, bottom: float, tint: theme.Rgb) -> None:
        left, right = self._scale.x(np.array(span)).clip(GUTTER, self._board.width - EDGE)
        radius = min(3, (right - left) / 3) if 8 < bottom - top < LANE else 0
        self._board.fill((left, top, right, bottom), tint, radius)

    def _sound(self, session: Session, track: SoundTrack, y: float) -> None:
        board, scale, sound = self._board, self._scale, session.takes.sound
        if not isinstance(sound, Sound):
            board.text(26, y, "the sound is missing", theme.AMBER)
            return
        board.text(26, y, sound.file.name, theme.BLUE, room=GUTTER - 36)
        if len(xs := np.arange(GUTTER, board.width - EDGE, 2)):
            peaks = sound.peaks(
                scale.time(xs[0]) - track.start, scale.time(xs[-1] + 2) - track.start, len(xs)
            )
            zigzag = np.column_stack([peaks, -peaks]).ravel() * (LANE / 2 + 1)
            board.line(
                np.column_stack([np.repeat(xs, 2), y + zigzag]),
                theme.mixed(theme.WELL, theme.BLUE, 0.7),
            )
        scrub = board.spots["lanes"].press

        def press(pointer: Pointer) -> object:
            def slide(now: Pointer) -> None:
                session.takes.slide_sound(track.start + scale.step * (now.pixel - pointer.pixel)[0])

            return slide if pointer.ctrl else scrub(pointer)

        box = GUTTER, y - LANE / 2, board.width, y + LANE / 2
        board.spot("sound", box, press, "Ctrl+drag slides the sound")

    def _layer(
        self, session: Session, key: LayerKey, layer: Layer, y: float, hue: theme.Rgb
    ) -> None:
        board, takes, take = self._board, session.takes, session.takes.require()
        performance, title = take.performance(key[0]), _title(session, *key)
        heard = performance and layer in performance.in_layers.heard
        selected = key == takes.layer_key
        row = 0, y - LANE / 2, GUTTER - 6, y + LANE / 2
        board.spot(f"layer {title}", row, pressing(select_layer, session, key))
        if selected:
            board.fill(row, theme.RAISED)
        board.fill((10, y - 4, 18, y + 4), hue if heard else theme.FAINT, 2)
        board.text(26, y, title, theme.TEXT if heard else theme.FAINT, room=GUTTER - 82)
        for x, field, lit, tip in (
            (GUTTER - 52, "muted", theme.RED, "Mute it"),
            (GUTTER - 30, "solo", theme.ACCENT, "Hear only this actor's solo layers"),
        ):
            on, box = getattr(layer, field), (x, y - 8, x + 19, y + 8)
            toggle = pressing(partial(takes.change_layer, key, **{field: not on}))
            over = board.spot(f"{field} {title}", box, toggle, tip)
            board.fill(box, lit if on else theme.HOVER if over else theme.BUTTON, 3)
            board.text(x + 10, y, field[0].upper(), theme.TEXT, 11, 0.5)
        body = theme.mixed(theme.WELL, hue, 0.75 if selected else 0.5) if heard else theme.RULE
        start, end = layer.span
        if isinstance(layer, RecordedLayer | InputLayer):  # Beyond its bar, it holds.
            self.bar((layer.start or 0, layer.end or take.length), y - 1, y + 1, body)
        self.bar((start, end), y - 8, y + 8, body)
        editing = session.mode == "edit"
        self._content(layer, start, end, y, theme.mixed(body, theme.TEXT, 0.3 if editing else 0.75))
        if editing:
            self._handles.paint(session, key, layer, title, y)

    def _content(self, layer: Layer, start: float, end: float, y: float, tint: theme.Rgb) -> None:
        """How fast a recording moves, how much a layer counts, or where feet and keys go down."""
        board, scale = self._board, self._scale
        left, right = max(scale.x(start), GUTTER) + 2, min(scale.x(end), board.width - EDGE) - 2
        if (
            isinstance(layer, CursorLayer | DirectLayer)
            and len(xs := np.arange(left, right, 2)) > 2
        ):
            rough = replace(layer, smoothing=0.0) if scale.step > _COARSE else layer
            before, after = (rough.along(scale.time(xs + side)) for side in (-8, 8))
            speeds = lengths(after - before)
            board.line(np.column_stack([xs, y + 6 - 12 * speeds / (speeds.max() or 1)]), tint)
        elif isinstance(layer, FadingLayer) and len(xs := np.arange(left, right)) > 2:
            shares = np.array([layer.share(time) for time in scale.time(xs)])
            board.line(np.column_stack([xs, y + 6 - 12 * shares]), tint)
        elif isinstance(layer, TravelLayer) and len(xs := np.arange(left, right)) > 2:
            frames = (layer.clock.along(scale.time(xs))[:, 0] * RATE).round().astype(int)
            for row, down in zip(
                (-4, 1), layer.walk.down.take(frames, 0, mode="clip").T, strict=False
            ):
                for run in runs_of(down):
                    board.fill((xs[run.start], y + row, xs[run.stop - 1], y + row + 3), tint)
        elif isinstance(layer, InputLayer):
            free = left - 3
            for step in sorted(layer.log):
                if free <= (x := scale.x(step * STEP)) < right:
                    word = next(filter(None, map(_word, layer.log[step])), "")
                    board.fill((x, y - 6 if word else y + 4, x + 1, y + 6), tint)
                    free = x + 1
                    if word:
                        free += board.text(x + 4, y, word, tint, 11, room=right - x) + 4


def _word(event: Input) -> str:
    """A trigger's transition, or a key that goes down."""
    return event.text or event.name * (event.name in KEYS and is_down(event.values))


def _drives(key: LayerKey, layer: Layer) -> tuple[str, str]:
    if isinstance(layer, DirectLayer):
        return key[0], layer.part.name
    return key[0], layer.space.name if isinstance(layer, CursorLayer) else type(layer).__name__


def _title(session: Session, actor: str, name: str) -> str:
    return f"{actor}: {name}" if len(session.frame.actors) > 1 else name
