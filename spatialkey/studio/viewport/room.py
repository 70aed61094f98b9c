"""Drawing the room: the display volume, and each hand with its rate and state."""

import numpy as np

from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.control.view import box_corners
from spatialkey.live.hands import HandReport
from spatialkey.render import colours
from spatialkey.render.strokes import Strokes
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.captions import Caption
from spatialkey.studio.viewport.overlays import BOX_EDGES
from spatialkey.studio.widgets.lettering import shortened
from spatialkey.tracking.guides import Touching, display_volume

_HUES = {"tracking": colours.GHOST, "lost": colours.RECORDING, "mouse": 0.5 * colours.CURSOR}
_MARGIN, _HAND_RADIUS = 22, 16  # Pixels.
_MOST_IDLE = 3  # Spaces in a row. With more, those that nothing drives are left out.


def room_state(session: Session) -> object:
    """Changes when the room would look different, leaving aside the cursors."""
    guide, pixel = session.show.guides.guide, session.view.metres_per_pixel(session.view.distance)
    return (
        guide and guide.prompt,
        session.show.playbook.played,
        [
            (_label(hand), hand.place is not None and np.round(hand.place / pixel).tolist())
            for hand in session.show.reports.values()
        ],
    )


def draw_room(strokes: Strokes, session: Session) -> list[Caption]:
    captions = _volume(strokes, session) if session.page == "tracker" and session.layout else []
    if isinstance(guide := session.show.guides.guide, Touching):
        return captions + _corners(strokes, session, guide)
    played, reports, view = session.show.playbook.played, session.show.reports, session.view
    labels = {space: _label(hand) for space, hand in reports.items()}
    if len(labels) > _MOST_IDLE:
        labels = {s: label for s, label in labels.items() if reports[s].device or s in played}
    labels |= {space: shortened(state) for space, state in played.items()}
    for index, (space, label) in enumerate(labels.items()):
        state = "tracking" if space in played else reports[space].state
        # Rates and states keep still at the foot of the picture, where a glance finds them.
        row, column = divmod(index, _MOST_IDLE)
        across = (column + 0.5) / min(len(labels), _MOST_IDLE)
        foot = np.array([view.width * across, view.height - (1.6 + row) * _MARGIN])
        hue = _HUES.get(state, colours.SELECTED)
        captions.append(Caption(f"{shortened(space, 16)}:  {label}", foot, hue, 30, 70))
    if not reports:
        return captions
    name, handles = session.document.state.actor, session.show.handles
    cursors = {n: session.cursors.get(h.key[1]) for n, h in handles.items() if h.key[0] == name}
    for space, hand in reports.items():
        if hand.place is not None and (cursor := cursors.get(space)) is not None:
            captions.append(_hand(strokes, session, hand, hand.place, cursor))
    return captions


def _volume(strokes: Strokes, session: Session) -> list[Caption]:
    view, corners = session.view, box_corners(display_volume(session.document.character))
    edges = corners[BOX_EDGES]
    depths = view.depth(edges).mean(axis=1)
    nearness = np.interp(depths, (depths.min(), depths.max() + 1e-9), (0.26, 0.07))
    strokes.segments(edges, colours.BACKDROP + np.outer(nearness, colours.GHOST), 1.5)
    foot = view.project(edges[np.argmin(depths + 1e3 * edges[..., 1].mean(axis=1))].mean(axis=0))
    return [Caption("display volume", foot + np.array([0, 8]), 0.35 * colours.GHOST, 0.5)]


def _corners(strokes: Strokes, session: Session, guide: Touching) -> list[Caption]:
    captions, done = [], len(guide.touched)
    for index, corner in enumerate(guide.corners):
        now = index == done
        hue = colours.SELECTED if now else colours.TARGET if index < done else 0.3 * colours.GHOST
        strokes.ring(corner, 20 if now else 8, hue, 5 if now else 3, layer=4)
        below = session.view.project(corner) + np.array([0, 26 if now else 13])
        captions.append(Caption(str(index + 1), below, hue, 20))
    return captions


def _hand(
    strokes: Strokes, session: Session, hand: HandReport, place: Floats, cursor: Floats
) -> Caption:
    view, hue = session.view, _HUES.get(hand.state, colours.SELECTED)
    pixel = view.project(place)
    inside = pixel.clip(3 * _MARGIN, np.array([view.width, view.height]) - 3 * _MARGIN)
    name = hand.device or ""
    if (pixel != inside).any() or view.depth(place) < view.distance / 10:
        # Out of the picture, it waits at the edge, with a spoke that points the way.
        way = unit(pixel - inside)
        spoke = view.unproject(inside + np.outer((1, 2), way) * _HAND_RADIUS, view.distance)
        strokes.line(spoke, hue, 3, layer=4)
        place = view.unproject(inside, view.distance)
        name += "" if session.show.calibration else ": calibrate"
    else:
        _plumb_line(strokes, session, place, hue)
    strokes.ring(place, _HAND_RADIUS, hue, 2.5, layer=4)
    tied = cursor if hand.part is None else hand.part
    if lengths(view.project(tied) - inside) > _HAND_RADIUS:
        strokes.line(np.array([place, tied]), 0.5 * hue, 1.5, layer=2)
    if hand.part is not None:
        strokes.ring(hand.part, 6, hue, 2.5, layer=2)
    return Caption(name, inside - np.array([0, _HAND_RADIUS + _MARGIN]), hue, 1.25)


def _plumb_line(strokes: Strokes, session: Session, place: Floats, hue: Floats) -> None:
    """Down to a cross on the floor, which shows the hand's depth."""
    character, faint = session.document.character, colours.BACKDROP + 0.22 * hue
    foot = np.array([place[0], character.floor + 0.003 * character.size, place[2]])
    arms = 0.035 * character.size * np.eye(3)[::2]
    cross = np.stack([foot - arms, foot + arms], axis=1)
    strokes.segments(np.vstack([[[place, foot]], cross]), faint, 1.5)


def _label(hand: HandReport) -> str:
    if hand.device is None:
        return "the mouse" if hand.state == "mouse" else "waiting for a hand"
    if hand.state == "waiting":
        return f"waiting for {shortened(hand.device)}"
    if hand.state == "lost":
        return f"{shortened(hand.device)} LOST, holding"
    return f"{shortened(hand.device)}, {hand.rate:.0f} Hz, {hand.state}"
