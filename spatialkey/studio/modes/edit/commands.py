"""The commands that edit a take's layers. Each goes to Edit, where its result can be seen."""

from collections.abc import Iterator
from functools import partial

from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.motion.layers.cursor import CursorLayer
from spatialkey.motion.layers.pin import pinnable
from spatialkey.motion.layers.timing import Span
from spatialkey.stage.loops.finding import LONGEST_SEARCH, best_loop
from spatialkey.studio.files import Files
from spatialkey.studio.modes.edit.body import carry_prop, go_round, make_flight
from spatialkey.studio.modes.edit.walking import ask_for_clip, await_floor_path
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.command import Action
from spatialkey.studio.widgets.command import MenuCommand as Do

_PIN_SECONDS, _BEAT_SEARCH = 1.0, 30.0


def layer_commands(session: Session, files: Files) -> Iterator[Do | None]:
    takes, retiming, aids, document = (
        session.takes,
        session.retiming,
        session.edit_aids,
        session.document,
    )

    def edit(title: str, keys: str, action: Action, enabled: Action, about: str) -> Do:
        def run() -> None:
            session.set_mode("edit")
            session.deck.stop()
            session.deck.seek(playhead())
            action()

        return Do(title, keys, run, enabled, about=about)

    def playhead() -> float:
        return session.deck.status.playhead

    def layered() -> object:
        return takes.layer_key

    def blended() -> bool:
        return document.actor.only_blends

    def toggle_ghosts() -> None:
        aids.ghosts = not aids.ghosts

    yield edit(
        "Split layer",
        "S",
        lambda: retiming.split(playhead()),
        layered,
        "Cut the layer in two at the playhead",
    )
    yield edit(
        "Repeat layer", "Shift+D", retiming.repeat, layered, "Play the layer again after its end"
    )
    yield Do("Copy layer", "Ctrl+C", retiming.copy, layered, about="For this take or another")
    paste = "Put the copied layer at the playhead"
    yield edit(
        "Paste layer", "Ctrl+V", lambda: retiming.paste(playhead()), lambda: retiming.copied, paste
    )
    yield edit("Delete layer", "", takes.delete_layer, layered, "")
    yield None
    draw = "Draw on the floor where to walk. A marked range sets how long it takes."
    yield edit("Walk a floor path", "W", partial(await_floor_path, session), blended, draw)
    goal = "Click where to go. The steps are planned round props and other actors."
    yield edit(
        "Walk to a goal",
        "G",
        partial(await_floor_path, session, goal=True),
        lambda: blended() and session.mode not in ("layout", "motion"),
        goal,
    )
    clip = "Put a clip's legs and travel under the performance"
    yield edit("Walk a clip...", "", partial(ask_for_clip, session, files), blended, clip)
    pin = "Hold the hand or foot that was last clicked, over the marked range"
    yield edit(
        "Pin hand or foot", "Shift+P", lambda: pin_limb(session, session.joint), blended, pin
    )
    carry = "The hand that was last clicked carries the nearest prop, over the marked range"
    yield edit("Carry a prop", "", partial(carry_prop, session), blended, carry)
    around = "Take hands and feet round the props that they pass through"
    yield edit("Go round props", "", partial(go_round, session), blended, around)
    fly = "Make the jump at the playhead a true flight, with a height and turns"
    yield edit("Make a flight", "J", partial(make_flight, session), blended, fly)
    yield None
    close = "Close the marked range, or else the whole take, in pose and velocity"
    yield edit(
        "Close the loop", "Shift+L", partial(_toggle_loop, session), lambda: document.take, close
    )._replace(checked=lambda: document.take and document.take.loop)
    find = "Close the range of about this length that loops best"
    yield edit("Find a loop", "", partial(_find_loop, session, files), lambda: document.take, find)
    yield None
    yield Do("Beat before", "Up", partial(_go_to_beat, session, files, -1), layered)
    yield Do("Beat after", "Down", partial(_go_to_beat, session, files, 1), layered)
    about = "Show the poses before and after the playhead"
    yield edit("Ghosts", "O", toggle_ghosts, blended, about)._replace(checked=lambda: aids.ghosts)


def pin_limb(session: Session, joint: int | None) -> None:
    """The end of the limb that a joint is in."""
    character, deck = session.document.character, session.deck
    ends = [
        name
        for name, (limbs, row) in pinnable(character).items()
        if joint is not None and character.skeleton.subtree[limbs.joints[row], joint].any()
    ]
    if not ends:
        raise SpatialkeyError("click a hand or a foot first, or double-click it")
    now = deck.status.playhead
    span = deck.options.range or (now, now + _PIN_SECONDS)
    pin = session.pinning.add(ends[0], span, session.frame)
    to = f"to {quoted(pin.prop)}" if pin.prop else "where it is now"
    session.say(
        f"Pinned {quoted(pin.joint)} {to}. Drag its ring to move it, and its bar to time it."
    )


def _toggle_loop(session: Session) -> None:
    take, marked = session.takes.require(), session.deck.options.range
    if take.loop and not marked:
        session.takes.close_loop(None)
        session.say("The loop is open again.")
    else:
        _close(session, marked or take.span)


def _find_loop(session: Session, files: Files) -> None:
    """In the marked range, or else in the minute about the playhead."""
    take, deck = session.takes.require(), session.deck
    first = max(min(deck.status.playhead - LONGEST_SEARCH / 2, take.length - LONGEST_SEARCH), 0)
    within, seconds = deck.options.range or (first, take.length), session.edit_aids.loop_seconds
    _close(session, best_loop(take, seconds, int(files.exporter.rate), within))


def _close(session: Session, span: Span) -> None:
    session.takes.close_loop(span)
    session.deck.set(range=None, loop=True)
    session.deck.seek(span[0])
    session.say(
        f"Closed a loop of {span[1] - span[0]:.2f} s. Space plays it, and Ctrl+E exports it."
    )


def _go_to_beat(session: Session, files: Files, way: int) -> None:
    """To its nearest frame."""
    layer, fps, now = (
        session.takes.selected_layer,
        int(files.exporter.rate),
        session.deck.status.playhead,
    )
    beats = (
        layer.beats(now - _BEAT_SEARCH, now + _BEAT_SEARCH)
        if isinstance(layer, CursorLayer)
        else []
    )
    frames = [round(beat.time * fps) for beat in beats[::way]]
    if (frame := next((f for f in frames if (f - round(now * fps)) * way > 0), None)) is not None:
        session.deck.stop()
        session.deck.seek(frame / fps)
