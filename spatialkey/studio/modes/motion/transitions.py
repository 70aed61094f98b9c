"""The Motion mode of an actor that plays clips: editing one transition."""

from functools import partial
from typing import Any

from spatialkey.formats.character_file import SUFFIXES
from spatialkey.motion.transitions.gaits import IDLE, WALK, labels_of
from spatialkey.motion.transitions.repertoire import Aiming, Transition
from spatialkey.motion.transitions.warping import strikers
from spatialkey.studio.files import Files
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.tool import Tool
from spatialkey.studio.widgets.form import MUTED, Form
from spatialkey.studio.widgets.pointer import Pointer

_ANY, _CLIPS, _NONE = "(any clip)", "(its two clips)", "(none)"
_NOTHING = Transition("", None, "")


class TransitionTool(Tool):
    @property
    def hint(self) -> str:
        return "On the timeline, drag a bar to slide its clip, or a grip to resize it."

    def press(self, pointer: Pointer) -> None:
        """The picture has nothing to drag."""


_TIPS = {
    "Blend...": "Make a blend space of several gaits, to steer at any speed and turn",
    "Compare with": "Play another transition side by side with this one",
    "Warp joint": "The hand or foot that is to meet a prop, or the trigger's point",
    "Begin only within a range": "When it is triggered, it waits for these frames of its source",
    "Match leg phase and pose": "Choose the destination frame as the blend begins",
}


def transitions_page(form: Form, session: Session, files: Files) -> Any:
    form.tips = _TIPS
    editor = session.transitions

    def now() -> Transition:
        return editor.selected or _NOTHING

    def names() -> tuple[str, ...]:
        return editor.repertoire.names

    def clips() -> tuple[str, ...]:
        return editor.repertoire.node_names

    def change(field: str, value: object) -> None:
        editor.change(field.replace("_", " "), continuing=False, **{field: value})

    def check(title: str, field: str, tip: str) -> Any:
        return form.check(title, lambda: getattr(now(), field), partial(change, field), tip)

    def set_source(clip: str) -> None:
        editor.set_source(None if clip == _ANY else clip)

    def labels() -> str:
        return ", ".join(labels_of(editor.repertoire.reel(now().destination))) if names() else ""

    def set_key(text: str) -> None:
        change("key", text.strip().upper() or None)

    add_clips = partial(
        files.choose_input, "Add clips", (*SUFFIXES, ".json"), editor.add_clips, several=True
    )
    fields = form.grid(
        ("Name", form.entry("Name", lambda: now().name, lambda text: change("name", text.strip()))),
        ("Key", form.entry("Key", lambda: now().key or "", set_key, "none")),
        ("From", form.choice("From", lambda: (_ANY, *clips()), lambda: now().source, set_source)),
        ("To", form.choice("To", clips, lambda: now().destination, editor.set_destination)),
        ("Its labels", form.entry("Labels", labels, editor.set_labels)),
        (
            "Beside it",
            form.choice(
                "Compare with",
                lambda: (_CLIPS, *names()),
                lambda: editor.compared,
                partial(setattr, editor, "compared"),
            ),
        ),
    )
    join = form.section(
        "Join",
        form.check("Begin only within a range", lambda: now().range, editor.set_ranged),
        form.check("Match leg phase and pose", lambda: now().frame is None, editor.set_matching),
        check("Align the root", "align", "Go on from here, not from where the clip was captured"),
        check("Lock the feet", "lock_feet", "Hold planted feet still through the blend"),
        form.check(
            "Stand the ghosts apart",
            lambda: session.preview.apart,
            partial(setattr, session.preview, "apart"),
        ),
        form.left(form.button("Find the best join", editor.find_best)),
    )
    return form.column(
        form.section(
            "Transition",
            form.choice("Transition", names, lambda: now().name, editor.select),
            form.left(
                form.button("New", editor.add),
                form.button("Delete", editor.delete, enabled=names),
                form.button("Add clips...", add_clips),
                form.button("Blend...", partial(_ask_for_blend, session, files)),
            ),
        ),
        form.shown_if(names, form.column(fields, join, _warp(form, session))),
    )


def _warp(form: Form, session: Session) -> Any:
    editor = session.transitions

    def warp() -> Aiming | None:
        return editor.selected.warp if editor.selected else None

    def change(**changes: Any) -> None:
        editor.change("warp", warp=(now := warp()) and now._replace(**changes))

    def joints() -> list[str]:
        own = [now.joint] if (now := warp()) else []
        return [_NONE, *dict.fromkeys([*strikers(editor.repertoire.character), *own])]

    joint = form.choice(
        "Warp joint",
        joints,
        lambda: getattr(warp(), "joint", None),
        lambda name: editor.set_warp(None if name == _NONE else name),
    )
    prop = form.choice(
        "Meets",
        lambda: [_NONE, *(each.name for each in session.document.project.scenery.props)],
        lambda: getattr(warp(), "prop", None),
        lambda name: change(prop=None if name == _NONE else name),
    )
    frame = form.numbers(
        "At frame", lambda: [getattr(warp(), "frame", 0)], lambda n: change(frame=round(n[0]))
    )
    return form.section(
        "Warp", form.grid(("Joint", joint)), form.shown_if(warp, form.grid(frame, ("Meets", prop)))
    )


def _ask_for_blend(session: Session, files: Files) -> None:
    form, reels = files.dialogs.new_form(), session.transitions.repertoire.reels
    ticked = [reel.name for reel in reels if {IDLE, WALK, "run"} & set(labels_of(reel))]

    def tick(name: str, on: bool) -> None:
        ticked.append(name) if on else ticked.remove(name)

    note = form.text("Tick gaits of different speeds and turns, and one that stands still.", MUTED)
    clips = form.ticks("Clips", [reel.name for reel in reels], lambda: ticked, tick)
    answers = {"Cancel": None, "Blend": partial(session.transitions.add_blend, ticked)}
    files.dialogs.show(form, form.column(note, clips), answers, width=30)
