"""The commands for flights, detours and carrying."""

from collections.abc import Callable

from spatialkey.base.errors import SpatialkeyError, quoted, warn
from spatialkey.character.ik.reaching import arms_that_reach
from spatialkey.motion.layers.pin import PinLayer
from spatialkey.motion.layers.timing import Span
from spatialkey.stage.detours import LONGEST_RANGE, WaysRound
from spatialkey.studio.session import Session

_MOST_TOLD = 3
_EITHER_SIDE = 1.0  # Seconds about a carry, in which its hand is kept clear of other props.


def make_flight(session: Session) -> None:
    deck = session.deck
    layer = session.body_edits.add_flight(deck.status.playhead, deck.options.range)
    deck.set(range=None)
    session.say(
        f"The jump is a flight of {layer.end - layer.start:.2f} s. Set its Height and Turns."
    )


def go_round(session: Session) -> None:
    def said(count: int) -> str:
        added = f"Added {count} detour{'s' * (count != 1)}."
        return added if count else "No hand or foot passes through a prop."

    _plan_detours(session, session.deck.options.range, None, said)


def _plan_detours(
    session: Session, span: Span | None, only: str | None, said: Callable[[int], str]
) -> None:
    """`said` is given the number of detours, if they clear everything."""
    project, fps, edits = session.document.project, session.edit_aids.fps, session.body_edits

    def done(found: WaysRound) -> None:
        if session.document.project is not project:
            raise SpatialkeyError("the take changed while the way was planned; try again")
        edits.keep_detours(found, span, only)
        stuck = [
            f"{quoted(joint)} at frames {round(start * fps)} to {round(end * fps)}"
            for joint, (start, end) in found.blocked[:_MOST_TOLD]
        ]
        more = f", and {len(found.blocked) - _MOST_TOLD} more" * (len(found.blocked) > _MOST_TOLD)
        if stuck:
            warn(f"no way round for {'; '.join(stuck)}{more}. All else is clear")
        else:
            session.say(said(len(found.layers)))

    session.jobs.start("planning detours", edits.planning_detours(span, only), done)


def carry_prop(session: Session) -> None:
    """With the hand that was last clicked."""
    character, span = session.document.character, session.deck.options.range
    arms, below = arms_that_reach(character), character.skeleton.subtree
    hands = [
        end
        for top, _, end in arms.joints
        if session.joint is not None and below[top, session.joint]
    ]
    if not (hands and span):
        raise SpatialkeyError("click a hand, and mark the range to carry for, with Shift+drag")
    layers = session.body_edits.carry(hand := character.joint_names[hands[0]], span)
    session.deck.set(range=None)
    session.joint = None
    ending = (
        "Drag the ring of either pin to move it."
        if isinstance(layers[-1], PinLayer)
        else "No top is in reach, so it is dropped."
    )
    session.say(added := f"Added {quoted(layers[1].name)}. {ending}")
    if span[1] - span[0] + 2 * _EITHER_SIDE < LONGEST_RANGE:
        around = span[0] - _EITHER_SIDE, span[1] + _EITHER_SIDE
        _plan_detours(session, around, hand, lambda _: added)
