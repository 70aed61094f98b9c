"""Drawing targets, cursors and trails."""

from collections.abc import Mapping

import numpy as np

from spatialkey.base.arrays import Bools, Floats, lengths, unit
from spatialkey.control.layout import Cursors, Layout
from spatialkey.control.space import Space
from spatialkey.control.view import View
from spatialkey.render import colours
from spatialkey.render.lens import lens_of
from spatialkey.render.segments import CUBE
from spatialkey.render.strokes import Strokes, as_vec
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.captions import Caption, CaptionGroup
from spatialkey.studio.viewport.marker_shapes import TargetStyle, cursor_marks, target_marks
from spatialkey.studio.viewport.thumbnails import SQUARE, Thumbnails
from spatialkey.studio.viewport.tool import cube_size, shown_spaces

_SLIDE_HALF_LIFE = 0.11
_TITLE_RISE = 22  # Pixels, above a cube.
_NAME_DROP = 1.6  # Half-sides from the middle of a cube to its name.
VARIED = colours.CLUSTERS[2]
Titles = dict[str, list[int]]


def under_titles(space: Space) -> tuple[list[str], Titles]:
    """The names to show, and the targets of each group whose names all start with its own."""
    names, titles = list(space.names), Titles()
    for index, target in enumerate(space.targets):
        if target.group:
            titles.setdefault(target.group, []).append(index)
    titles = {
        t: some for t, some in titles.items() if all(names[i].startswith(f"{t} ") for i in some)
    }
    for title, grouped in titles.items():
        for index in grouped:
            names[index] = names[index][len(title) + 1 :]
    return names, titles


class Markers:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._shown: dict[str, tuple[tuple[str, ...], Floats]] = {}
        self._halves: dict[str, tuple[Space, float, float]] = {}
        self._styles: dict[str, tuple[object, TargetStyle, tuple[str, ...], Titles]] = {}

    def slide(self, dt: float) -> None:
        """Bring the drawn cubes to their targets: at once, or smoothly after an arranging."""
        session, shown, still_sliding = self._session, {}, False
        for space in shown_spaces(session):
            names, places = self._shown.get(space.name, ((), space.positions))
            if session.sliding and names == space.names and names:
                gap = (places - space.positions) * 0.5 ** (dt / _SLIDE_HALF_LIFE)
                places = space.positions + gap
                still_sliding |= bool(
                    np.abs(gap).max() > session.view.metres_per_pixel(session.view.distance) / 2
                )
            else:
                places = space.positions
            shown[space.name] = (space.names, places)
        self._shown = shown
        session.sliding = still_sliding

    def draw(
        self, strokes: Strokes, thumbnails: Thumbnails
    ) -> tuple[list[CaptionGroup], list[Caption]]:
        """Returns the targets' names, and the other captions."""
        session, names, captions = self._session, list[CaptionGroup](), list[Caption]()
        if (layout := session.layout) is None or session.shown is None:
            return names, captions
        cursors, show, state = session.cursors, session.show, session.document.state
        weights, bound = self._weights(layout, cursors), show.bound() if show.connected else {}
        tracked = {show.handles[space].key for space in bound if space in show.handles}
        for space in shown_spaces(session):
            cursor = cursors[space.name]
            chosen = space.name == state.space or (state.actor, space.name) in tracked
            if space.targets:
                half = self._half(layout, space, strokes.view)
                framed = np.zeros(len(space.targets), bool)
                if (pictures := thumbnails.shown) and pictures.space == space.name:
                    framed, half = pictures.targets, pictures.half / _NAME_DROP
                style = self._style(space, half, chosen)
                own, titles = self._targets(
                    strokes, space, cursor, weights[space.name], style, framed
                )
                names.append(own)
                captions += titles
                captions += _variations(strokes, space, cursor, half) if space.variations else []
            self._cursor(strokes, space.name, cursor, chosen)
        return names, captions

    def _targets(
        self,
        strokes: Strokes,
        space: Space,
        cursor: Floats,
        weights: Floats,
        looks: tuple[TargetStyle, tuple[str, ...], Titles],
        framed: Bools,
    ) -> tuple[CaptionGroup, list[Caption]]:
        """`framed` targets are pictures, and have no cubes."""
        (style, texts, titles), view = looks, strokes.view
        lens, places = lens_of(strokes.view), self._shown[space.name][1].copy()
        segments, rows = target_marks(lens, style, places, weights.copy(), as_vec(cursor))
        if framed.any():
            corners = places[framed, None] + style.half * _NAME_DROP * SQUARE @ view.axes[:2]
            edges = np.stack([corners, np.roll(corners, 1, axis=1)], axis=2).reshape(-1, 2, 3)
            cubes = segments[CUBE * np.flatnonzero(framed)].repeat(4, axis=0)
            strokes.segments(edges, cubes[:, 6:9], cubes[:, 9], layer=1)
            segments = np.delete(segments, np.flatnonzero(framed.repeat(CUBE)), axis=0)
        strokes.add(segments)
        for loop in space.loops:
            strokes.segments(
                _arrows(places[loop], style.half, view.axes[2]), 0.45 * style.hues[loop[0]], 1.6
            )
        pixel = float(view.metres_per_pixel(view.distance))
        rise = 2 * _NAME_DROP * style.half / pixel + _TITLE_RISE
        captions = []
        for title, grouped in titles.items() if style.chosen or len(self._shown) < 3 else ():
            spot = _above(rows[grouped], rise)
            if len(grouped) > 4 and len(titles) > 1 and grouped in space.loops and not framed.any():
                spot = view.project(places[grouped].mean(axis=0)) - [0, 8]
            captions.append(Caption(title, spot, style.hues[grouped[0]], 5))
        if len(self._shown) > 1:
            hue = colours.CURSOR * (0.9 if style.chosen else 0.25)
            captions.append(Caption(space.name.upper(), _above(rows, rise + 4), hue, 9))
        for loop in (each for each in space.loops if each in titles.values()):
            rows[loop, 5] = np.where(rows[loop, 5] > 1.5, rows[loop, 5], -1)  # Its arrows say more.
        if len(self._shown) > 2 and not style.chosen and not self._session.close_up.on:
            rows[~style.hovered, 5] = -1  # Or there would be more names than picture.
        return self._typed(CaptionGroup(texts, rows), style), captions

    def _weights(self, layout: Layout, cursors: Cursors) -> Mapping[str, Floats]:
        """The stage's own, if it has just blended this layout at these cursors."""
        session, shown = self._session, self._session.shown
        if session.mode == "pose":
            return {space.name: np.zeros(len(space.targets)) for space in layout.spaces}
        if shown and shown.actor.layout is layout and session.deck.state == "live":
            blended = {name: shown.cursors[name].tolist() for name in shown.weights}
            if blended == {name: cursor.tolist() for name, cursor in cursors.items()}:
                return shown.weights
        return layout.weights(cursors)

    def _style(
        self, space: Space, half: float, chosen: bool
    ) -> tuple[TargetStyle, tuple[str, ...], Titles]:
        """With the names to show, and their titles."""
        session, state = self._session, self._session.document.state
        subject = space, half, chosen, state, session.mode, session.hovered
        if (known := self._styles.get(space.name)) is None or known[0] != subject:
            editing = space.name == state.space and session.mode in ("pose", "layout")
            selection = set(state.selection if editing else ())
            selected = np.array([name in selection for name in space.names])
            hovered = np.array([(space.name, name) == session.hovered for name in space.names])
            hues = np.where(selected[:, None], colours.SELECTED, self._hues(space))
            style = TargetStyle(
                hues, 0.1 * hues + colours.BACKDROP, selected, hovered, half, chosen
            )
            names, titles = under_titles(space)
            known = self._styles[space.name] = subject, style, tuple(names), titles
        return known[1:]

    def _typed(self, names: CaptionGroup, style: TargetStyle) -> CaptionGroup:
        """With the name that is being typed in place of the selected target's."""
        if not (naming := self._session.naming) or style.selected.sum() != 1:
            return names
        index, texts = int(style.selected.argmax()), list(names.texts)
        texts[index] = f"{naming.text}|"
        if names.rows[index, 5] >= 0:
            names.rows[index, 2:] = *colours.SELECTED, 50
        return CaptionGroup(tuple(texts), names.rows)

    def _half(self, layout: Layout, space: Space, view: View) -> float:
        zoom = view.distance
        if (known := self._halves.get(space.name)) is None or known[:2] != (space, zoom):
            known = self._halves[space.name] = (space, zoom, cube_size(layout, space, view))
        return known[2]

    def _hues(self, space: Space) -> Floats:
        """Green, or a colour for each named group and each cluster of the last arranging."""
        clusters = self._session.document.state.clusters.get(space.name, {})
        keys = [target.group or clusters.get(target.name) for target in space.targets]
        order = {key: index for index, key in enumerate(dict.fromkeys(keys))}
        return colours.CLUSTERS[[order[key] % len(colours.CLUSTERS) for key in keys]]

    def _cursor(self, strokes: Strokes, space: str, cursor: Floats, chosen: bool) -> None:
        session = self._session
        hue = colours.RECORDING if session.deck.state == "recording" else colours.TRAIL
        trail = session.deck.status.trails.get((session.document.state.actor, space))
        if trail is None or session.mode in ("pose", "edit") or session.on_a_frame:
            trail = np.zeros((0, 3))
        looks = as_vec(hue), as_vec(colours.BACKDROP), 1.0 if chosen else 0.3
        strokes.add(cursor_marks(lens_of(strokes.view), as_vec(cursor), trail.copy(), *looks))


def _above(names: Floats, rise: float) -> Floats:
    """The pixel so far over the middle of these rows of a group."""
    xs, ys = names.T[:2].tolist()
    return np.array([sum(xs) / len(xs), min(ys) - rise])


def _arrows(places: Floats, half: float, back: Floats) -> Floats:
    """(3 n, 2, 3): a line from each place to the next and round again, with an arrowhead on it."""
    ways = np.roll(places, -1, axis=0) - places
    along, gap = unit(ways), np.minimum(1.5 * half, 0.35 * lengths(ways))[:, None]
    starts, ends = places + along * gap, places + ways - along * gap
    barb = np.minimum(1.3 * half, 0.2 * lengths(ways))[:, None]
    tips, across = (starts + ends + along * barb) / 2, 0.7 * barb * np.cross(along, back)
    barbs = [(tips, tips - along * barb + side * across) for side in (1, -1)]
    return np.concatenate([np.stack(pair, axis=1) for pair in ((starts, ends), *barbs)])


def _variations(strokes: Strokes, space: Space, cursor: Floats, half: float) -> list[Caption]:
    """Each is a cube that lights as it is played, tied to the frame that it varies."""
    captions = []
    for variation, amount in zip(space.variations, space.unvaried(cursor)[1], strict=True):
        hue, place = VARIED * np.interp(amount, (0, 1), (0.35, 1)), variation.position
        strokes.cube(place, 1.2 * half, hue, 1.5 + 1.5 * amount)
        strokes.line(np.array([place, place - variation.sidestep]), 0.3 * hue, 1.2)
        captions.append(
            Caption(variation.name, strokes.view.project(place) + np.array([0, 20]), hue, 8)
        )
    return captions
