"""Mapping by doing: click what is to be driven, and then move the control."""

from collections.abc import Callable
from typing import Any

from spatialkey.character.face.head import head_in
from spatialkey.character.face.namesakes import namesakes_of
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.live.mapping.controls import KEYBOARD
from spatialkey.live.mapping.model import (
    CURSOR_AXES,
    DIALS,
    FOLLOWED,
    HEAD,
    JOINT_AXES,
    Assignment,
    Goal,
)
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import MUTED, Form

_MAPPED = "All that is mapped"
_PLAIN = ("next", "back", "record", "panic", "release", "centre")
_TIPS = {
    "Map again": "Choose another control for it",
    "Reverse": "Swap the two ends",
    "Teach": "Hold the controls in some position and click a target, a few times over",
    "Forget": "This space's examples",
    **dict.fromkeys(("Control 1", "Control 2"), "What the control gives. It grows by itself."),
    **dict.fromkeys(("Gives 1", "Gives 2"), "Degrees for a joint; shares of a cursor's space"),
}


def mapping_sections(form: Form, session: Session) -> list[Any]:
    form.tips = _TIPS
    playbook, kinds = session.show.playbook, _kinds(session)

    def goals() -> list[Goal]:
        return kinds[playbook.kind]()

    def rows() -> list[str]:
        mapped = {each.goal: each for each in playbook.mappings.assignments}
        return [f"{goal}{_source(mapped.get(goal))}".replace("_", " ") for goal in goals()]

    def click(row: int) -> None:
        playbook.goal = goal = goals()[row]
        playbook.learn(None) if playbook.selected else learn(session, goal)

    def selected() -> int:
        return goals().index(playbook.goal) if playbook.goal in goals() else -1

    def hint() -> str:
        if playbook.selected:
            return ""
        connected = session.show.connected
        return "Click one, then move its control." if connected else "Only keys, until you connect."

    kind = form.setting("Drive", playbook, "kind", {name: name for name in kinds})
    singly = form.column(
        form.grid(kind),
        form.listing("Goals", rows, selected, click, 8),
        form.shown_if(hint, form.text(hint, MUTED)),
        form.shown_if(lambda: playbook.selected, _selected(form, session)),
    )
    return [form.shown_if(lambda: not playbook.teaching, singly), _examples(form, session)]


def learn(session: Session, goal: Goal) -> None:
    _perform(session)
    session.show.playbook.learn(goal)


def _perform(session: Session) -> None:
    """Only in that mode do keys reach the show, and clicks move the cursor."""
    session.set_mode("perform")
    session.set_page("show")


def _kinds(session: Session) -> dict[str, Callable[[], list[Goal]]]:
    show, document = session.show, session.document
    character, name = document.character, document.actor.name
    actor = "" if name == document.project.lead.name else name
    joints = [HEAD] * (head_in(character).joint >= 0)
    bones = [character.joint_names[joint] for joint in humanoid_bones(character).values()]
    joints = list(dict.fromkeys([*joints, *bones, *character.joint_names]))
    shapes = list(dict.fromkeys([*character.expressions, *namesakes_of(character)]))

    def naming(command: str, names: Any) -> list[Goal]:
        return [Goal("command", command, each) for each in dict.fromkeys(names)]

    def expressions() -> list[Goal]:
        own = show.handles.get("expression") or next(iter(show.handles.values()))
        return naming("expression", [*own.space.names, *character.expressions])

    return {
        "Cursor axis": lambda: [Goal("cursor", s, a) for s in show.handles for a in CURSOR_AXES],
        "Morph": lambda: [Goal("morph", each, actor=actor) for each in shapes],
        "Joint": lambda: [Goal("joint", j, axis, actor) for j in joints for axis in JOINT_AXES],
        "Joint, by a wand": lambda: [Goal("rotation", joint, actor=actor) for joint in joints],
        "Dial": lambda: [Goal("dial", dial, actor=actor) for dial in DIALS],
        "Command": lambda: [
            *(Goal("command", each) for each in _PLAIN),
            *naming("loop", show.handles),
            *naming("cue", (cue.name for cue in show.playbook.cues)),
            *naming("layout", (each.title for each in show.documents)),
            *naming("take", document.project.take_names),
            *naming("camera", document.project.all_cameras),
        ],
        "Expression": expressions,
        _MAPPED: lambda: list(dict.fromkeys(e.goal for e in show.playbook.mappings.assignments)),
    }


def _source(each: Assignment | None) -> str:
    if each is None:
        return ""
    device, name = each.control
    shown = f"key {name}" if device == KEYBOARD else f"{name}, {device}" if name else device
    return f"  =  {shown}" + " (off)" * each.muted


def _selected(form: Form, session: Session) -> Any:
    playbook = session.show.playbook

    def read(name: str) -> Callable[[], Any]:
        return lambda: getattr(playbook.selected, name, (0, 1))

    def kind() -> str:
        return playbook.goal.kind if playbook.goal else ""

    def again() -> None:
        if playbook.goal:
            learn(session, playbook.goal)

    def reverse() -> None:
        playbook.change(to=read("output")()[::-1])

    spans = form.grid(
        form.numbers("Control", read("span"), lambda pair: playbook.change(span=tuple(pair))),
        form.numbers("Gives", read("output"), lambda pair: playbook.change(to=tuple(pair))),
    )
    return form.column(
        form.left(
            form.button("Map again", again, enabled=lambda: kind() not in FOLLOWED[:3]),
            form.button("Reverse", reverse, enabled=lambda: kind() not in FOLLOWED),
            form.button("Remove", playbook.remove),
            form.check(
                "On",
                lambda: playbook.selected and not playbook.selected.muted,
                lambda on: playbook.change(muted=not on),
            ),
        ),
        form.shown_if(lambda: kind() not in (*FOLLOWED, "command"), spans),
    )


def _examples(form: Form, session: Session) -> Any:
    show, playbook = session.show, session.show.playbook

    def space() -> str:
        chosen = (name for name, h in show.handles.items() if h.key == session.deck.chosen)
        return playbook.teaching or next(chosen, "")

    def count() -> int:
        return sum(each.space == space() for each in playbook.mappings.examples)

    def teach() -> None:
        _perform(session)
        playbook.teach(None if playbook.teaching else space())

    def note() -> str:
        return f"{space()}: {count() or 'no'} example{'s' * (count() != 1)}"

    def can_teach() -> object:
        return show.connected and session.document.actor.layout

    return form.section(
        "Learn a whole space from examples",
        form.left(
            form.button("Teach", teach, enabled=can_teach, lit=lambda: playbook.teaching),
            form.button("Forget", lambda: playbook.forget_examples(space()), enabled=count),
            form.cell(form.text(note, MUTED), 9),
        ),
        form.shown_if(lambda: playbook.teaching, form.text(lambda: playbook.prompt)),
    )
