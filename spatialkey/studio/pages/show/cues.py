"""The list of cues, and what the selected one fires."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from spatialkey.document.document import Document
from spatialkey.live.cues import Cue
from spatialkey.live.mapping.model import Goal
from spatialkey.studio.pages.show.mappings import learn
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import Form

_SAME, _ONCE = "as it is", "play it once"
_TIPS = {
    "Add": "A cue after the selected one, for the layout that is open",
    "Fire": "The selected cue, now",
    "Map": "Choose a key, a pad or a pedal that fires it",
    "Cue loop": "Repeat one space of the take, while you play the others",
}


def cue_sections(form: Form, session: Session) -> list[Any]:
    form.tips = _TIPS
    playbook = session.show.playbook

    def rows() -> list[str]:
        return [_row(session, number, cue) for number, cue in enumerate(playbook.cues)]

    def name() -> str:
        return getattr(playbook.selected_cue, "name", "")

    def button(title: str, action: Callable[[], object]) -> Any:
        return form.button(title, action, enabled=name)

    return [
        form.left(
            form.command("Cue before", "Back"),
            form.command("Next cue", "Next"),
            button("Fire", lambda: playbook.command("cue", name())),
            form.command("Loop this space", "Loop a space"),
        ),
        form.listing(
            "Cue list",
            rows,
            lambda: playbook.cue if name() else -1,
            partial(setattr, playbook, "cue"),
            5,
        ),
        form.left(
            form.button("Add", lambda: playbook.add_cue(session.document.title)),
            button("Up", partial(playbook.move_cue, -1)),
            button("Down", partial(playbook.move_cue, 1)),
            button("Map", lambda: learn(session, Goal("command", "cue", name()))),
            button("Remove", playbook.remove_cue),
        ),
        form.shown_if(name, _selected(form, session)),
    ]


def _row(session: Session, number: int, cue: Cue) -> str:
    playbook = session.show.playbook
    mapped = playbook.mappings.of(Goal("command", "cue", cue.name))
    mark = ">" if number == playbook.fired else "  "
    return f"{mark} {number + 1}  {cue.name}" + (f"  =  {mapped.control.name}" if mapped else "")


def _selected(form: Form, session: Session) -> Any:
    show, playbook = session.show, session.show.playbook

    def cue() -> Cue:
        return playbook.selected_cue or Cue("")

    def document() -> Document:
        """The one that is open by the time of this cue."""
        titles = (each.layout for each in playbook.cues[playbook.cue :: -1] if each.layout)
        title = next(titles, None)
        return next((each for each in show.documents if each.title == title), show.documents[0])

    def field(key: str, names: Callable[[], Sequence[str]], **also: object) -> tuple[str, Any]:
        def read() -> str:
            return getattr(cue(), key) or _SAME

        def write(name: str) -> None:
            playbook.change_cue(**{key: "" if name == _SAME else name}, **also)

        def options() -> list[str]:
            return list(dict.fromkeys([_SAME, *names(), read()]))

        return key.title(), form.choice(f"Cue {key}", options, read, write)

    def expressions() -> list[str]:
        actor = document().project.lead
        spaces = sorted(actor.spaces, key=lambda space: space.name != "expression")
        return [
            *(name for space in spaces[:1] for name in space.names),
            *actor.character.expressions,
        ]

    def looped() -> list[str]:
        takes = (take for take in document().project.takes if take.name == cue().take)
        return [_ONCE, *(space for take in takes for space in sorted(take.lead.moving_spaces))]

    loop = form.choice(
        "Cue loop",
        looped,
        lambda: next(iter(cue().loop), _ONCE),
        lambda space: playbook.change_cue(loop=() if space == _ONCE else (space,)),
    )
    name = form.entry("Cue name", lambda: cue().name, lambda new: playbook.change_cue(name=new))
    return form.column(
        form.grid(
            ("Name", name),
            field("layout", lambda: [each.title for each in show.documents]),
            field("take", lambda: document().project.take_names, loop=()),
        ),
        form.shown_if(lambda: cue().take, form.grid(("Loop", loop))),
        form.grid(
            field("expression", expressions),
            field("camera", lambda: list(document().project.all_cameras)),
        ),
        form.check(
            "End what is playing, first",
            lambda: cue().release,
            lambda on: playbook.change_cue(release=on),
        ),
    )
