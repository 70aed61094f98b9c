"""The timeline: the transport's buttons, a ruler in seconds and frames, and the take's lanes."""

from collections.abc import Callable
from functools import partial

from spatialkey.studio.export.exporter import Exporter
from spatialkey.studio.session import Session
from spatialkey.studio.timeline.clips import ClipBars
from spatialkey.studio.timeline.lanes import LANE, Lanes
from spatialkey.studio.timeline.scale import GUTTER, TimeScale, clock_text
from spatialkey.studio.widgets import theme
from spatialkey.studio.widgets.board import Board, Drag
from spatialkey.studio.widgets.command import Commands
from spatialkey.studio.widgets.pointer import Pointer
from spatialkey.studio.widgets.strip import Strip

BUTTONS, RULER = 36, 30  # Points.
_LABEL = 46
_SCRUB = "Drag to scrub.   Shift+drag marks a range to loop or punch in.   Wheel zooms."
_TRIM = "Drag to trim what is played and exported"
_SHORTEST_RANGE = 0.1
_ZOOM_A_NOTCH = 1.3
_ROOM_TO_EDIT = 1.12


class Timeline(Board):
    """Attributes:
    lanes_wanted: how many it has room for, once its top edge has been dragged.
    """

    background = theme.WELL

    def __init__(
        self, em: int, current: Callable[[], Session], commands: Commands, exporter: Exporter
    ) -> None:
        super().__init__(em)
        self._current, self._exporter, self.time_scale = current, exporter, TimeScale()
        self._lanes, self.clips = Lanes(self, self.time_scale, current), ClipBars(self, current)
        self._commands = commands
        self.lanes_wanted: int | None = None

    def wanted_height(self, window_height: float) -> int:
        """Pixels."""
        lanes = self.lanes_wanted or (4 if window_height < 800 * self.scale else 6)
        return round(min((BUTTONS + RULER + lanes * LANE + 9) * self.scale, window_height / 2))

    def subject(self) -> object:
        session, status = self._current(), self._current().deck.status
        if session.previewing:
            return session.transitions.preview, session.preview.running, self.clips.points
        running = status.state in ("playing", "recording")
        session.edit_aids.fps = int(self._exporter.rate)
        if not (self.dragging and session.mode == "edit"):  # Or a bar would slip from the pointer.
            extent = session.deck.extent * (_ROOM_TO_EDIT if session.mode == "edit" else 1)
            self.time_scale.fit(extent, status.playhead, self.width, running=running)
        return (
            (session.document.project.takes, session.document.take, session.takes.layer_key),
            (status.state, status.options, status.markers, status.recording),
            (vars(self.time_scale).copy(), self._lanes.scrolled, self._exporter.rate),
            (len(status.frame.actors), session.mode),
        )

    def moving(self) -> object:
        session = self._current()
        return session.preview.frame if session.previewing else session.deck.status.playhead

    def wheel(self, notches: float, pointer: Pointer) -> None:
        if self._current().previewing:
            self.clips.zoom(_ZOOM_A_NOTCH**notches)
        elif pointer.pixel[0] < GUTTER:
            self._lanes.scrolled += round(notches)
        elif pointer.shift:
            self.time_scale.first -= 80 * notches * self.time_scale.step
        else:
            self.time_scale.zoom_about(pointer.pixel[0], _ZOOM_A_NOTCH**notches)

    def released(self) -> None:
        self._current().document.history.end_gesture()

    def paint(self) -> None:
        session, top = self._current(), BUTTONS + RULER
        self.fill((0, 0, self.width, BUTTONS), theme.PANEL)
        self.fill((0, BUTTONS, self.width, top), theme.mixed(theme.WELL, theme.PANEL, 0.5))
        self.spot("edge", (0, 0, self.width, 5), self._resize, "Drag for more lanes, or fewer")
        strip = Strip(self, self._commands, 6, BUTTONS / 2 + 1)
        if session.previewing:
            self.clips.paint(strip, BUTTONS, top)
            return
        self._paint_buttons(session, strip)
        self.spot("lanes", (GUTTER - 6, BUTTONS, self.width, self.height), self._press, _SCRUB)
        if span := session.deck.options.range:
            self._lanes.bar(span, BUTTONS, self.height, theme.mixed(theme.WELL, theme.AMBER, 0.16))
        self._paint_ruler(session, top)
        self._lanes.paint(top + 2)

    def paint_moving(self) -> None:
        session, status = self._current(), self._current().deck.status
        if session.previewing:
            self.clips.paint_playhead(BUTTONS)
            return
        now, fps = max(status.playhead, 0), int(self._exporter.rate)
        tint = {"recording": theme.RED, "live": theme.MUTED}.get(status.state, theme.TEXT)
        self._lanes.paint_moving(now)
        if GUTTER - 1 <= (x := self.time_scale.x(now)) <= self.width:
            self.fill((x - 1, BUTTONS + RULER - 8, x + 1, self.height), tint)
            self.icon(x, BUTTONS + RULER - 7, "marker", tint, 15)
        self.text(10, BUTTONS + RULER / 2, clock_text(now, 2), tint, 17)
        self.text(
            GUTTER - 14, BUTTONS + RULER / 2, f"frame {round(now * fps)}", theme.MUTED, align=1
        )

    def _paint_buttons(self, session: Session, strip: Strip) -> None:
        state, options, take = session.deck.state, session.deck.options, session.document.take
        strip.button("Go to the start", symbol="start", width=30)
        symbol = {"playing": "pause", "recording": "stop"}.get(state, "play")
        strip.button("Play or pause", "", symbol, 40, theme.ACCENT if state == "playing" else None)
        lit, tint = (theme.RED, theme.TEXT) if state == "recording" else (None, theme.RED)
        strip.button("Record a layer", "", "record", 40, lit, tint)
        strip.button("Loop", symbol="loop", width=30)
        strip.x += 10
        strip.button("Go live", "Live")
        strip.button("Auto record", "Auto record", lit=theme.RED if options.armed else None)
        strip.x += 14
        name, tint = (take.name, theme.TEXT) if take else ("no take yet", theme.FAINT)
        strip.between(
            "Earlier take", name, "Later take", min(130, self.width - strip.x - 330), tint
        )
        strip.button("New take", "Take", "plus")
        strip.x, strip.flat = self.width - 176, True
        speed = f"{options.speed:g}×" if options.speed >= 0.25 else f"1/{1 / options.speed:.0f}×"
        strip.between("Slower", speed, "Faster", 48, theme.TEXT if speed == "1×" else theme.AMBER)
        strip.button("Next frame rate", f"{self._exporter.rate} fps", width=70)

    def _paint_ruler(self, session: Session, base: float) -> None:
        scale, fps, take = self.time_scale, int(self._exporter.rate), session.document.take
        ticks = scale.ticks(fps, self.width - _LABEL)
        for frame in ticks:
            x, whole = scale.x(frame / fps), frame % fps == 0
            self.fill((x, BUTTONS + 4, x + 1, self.height), theme.RULE if whole else theme.PANEL)
            seconds = clock_text(frame / fps, 0 if whole else 2)
            self.text(x + 4, BUTTONS + 9, seconds, theme.TEXT if whole else theme.MUTED, 11.5)
            self.text(x + 4, BUTTONS + 21, str(frame), theme.FAINT, 10.5)
        for x in map(scale.x, session.deck.status.markers):
            if x >= GUTTER:
                self.icon(x, base - 5, "marker", theme.AMBER, 12)
        if take and take.length and session.deck.state != "recording":
            hue = theme.GREEN if take.loop else theme.BLUE
            self._lanes.bar(take.span, base - 2, base, theme.mixed(theme.WELL, hue, 0.7))
            for side, x in enumerate(map(scale.x, take.span)):
                if GUTTER - 1 <= x <= self.width:
                    left = x - 7 * (not side)
                    self.fill((left, base - 8, left + 7, base + 1), hue, 2)
                    name, box = (
                        ("trim start", "trim end")[side],
                        (left - 2, base - 11, left + 9, base),
                    )
                    self.spot(name, box, partial(self._trim, take.span, side), _TRIM)

    def _time(self, pointer: Pointer) -> float:
        """At the nearest frame."""
        fps = int(self._exporter.rate)
        return max(round(self.time_scale.time(pointer.pixel[0]) * fps), 0) / fps

    def _press(self, pointer: Pointer) -> Drag | None:
        deck, first = self._current().deck, self._time(pointer)

        def mark(now: Pointer) -> None:
            start, end = sorted((first, self._time(now)))
            deck.set(range=(start, end) if end - start >= _SHORTEST_RANGE else None)

        def scrub(now: Pointer) -> None:
            deck.seek(self._time(now))

        if deck.state == "recording":
            return None
        (drag := mark if pointer.shift else scrub)(pointer)
        return drag

    def _trim(self, span: tuple[float, float], side: int, pointer: Pointer) -> Drag:
        trim, (start, end) = self._current().takes.trim, span
        return lambda now: (
            trim(start, self._time(now)) if side else trim(min(self._time(now), end), end)
        )

    def _resize(self, pointer: Pointer) -> Drag:
        def drag(now: Pointer) -> None:
            self.lanes_wanted = max(round((self.height - now.pixel[1] - BUTTONS - RULER) / LANE), 2)

        return drag
