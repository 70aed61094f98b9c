"""The commands for flights, detours and carrying."""

from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.character.ik.reaching import arms_that_reach
from spatialkey.stage.detours import WaysRound
from spatialkey.studio.session import Session

_MOST_TOLD = 3


def make_flight(session: Session) -> None:
    deck = session.deck
    layer = session.body_edits.add_flight(deck.status.playhead, deck.options.range)
    deck.set(range=None)
    session.say(
        f"The jump is a flight of {layer.end - layer.start:.2f} s. Set its Height and Turns."
    )


def go_round(session: Session) -> None:
    span, project, fps = session.deck.options.range, session.document.project, session.edit_aids.fps

    def done(found: WaysRound) -> None:
        if session.document.project is not project:
            raise SpatialkeyError("the take changed while the way was planned; try again")
        if not (found.layers or found.blocked):
            session.say("No hand or foot passes through a prop.")
            return
        session.body_edits.keep_detours(found, span)
        stuck = [
            f"{quoted(joint)} at frames {round(start * fps)} to {round(end * fps)}"
            for joint, (start, end) in found.blocked[:_MOST_TOLD]
        ]
        more = f", and {len(found.blocked) - _MOST_TOLD} more" * (len(found.blocked) > _MOST_TOLD)
        count = f"{len(found.layers)} detour{'s' * (len(found.layers) != 1)}"
        session.say(f"No way round for {'; '.join(stuck)}{more}." if stuck else f"Added {count}.")

    session.jobs.start("planning detours", session.body_edits.planning_detours(span), done)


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
    layers = session.body_edits.carry(character.joint_names[hands[0]], span)
    session.deck.set(range=None)
    ending = (
        "Drag the ring of either pin to move it."
        if layers[2:]
        else "No top is in reach, so it is dropped."
    )
    session.say(f"Added {quoted(layers[1].name)}. {ending}")
