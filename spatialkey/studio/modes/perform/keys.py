"""The panel's list of the keys that play the chosen actor."""

from functools import partial
from typing import Any

from open3d.visualization import gui

from spatialkey.base.names import unused_name
from spatialkey.behaviour.scene import Binding
from spatialkey.formats.scene.inputs import read_inputs
from spatialkey.motion.inputs import GAIT, MOUSE, TRIGGER, Input
from spatialkey.motion.transitions.gaits import ANY, WALK
from spatialkey.motion.transitions.repertoire import Transition
from spatialkey.stage.scripts import scripted
from spatialkey.studio.session import Session
from spatialkey.studio.widgets import theme
from spatialkey.studio.widgets.form import MUTED, Form, colour
from spatialkey.studio.widgets.lettering import in_lines, shortened

_CHOOSE = "Watch one..."
_MOST_ROWS = 60
_KEY_EMS, _SAYS_EMS = 4.2, 13


def scene_section(form: Form, session: Session) -> Any:
    scene = session.document.actor.scene
    proxy = gui.WidgetProxy()
    rows = [Form(form.em, form.later)]
    assert scene

    def row(own: Form, inputs: tuple[str, ...], says: str) -> Any:
        label = own.text(in_lines(_title(inputs), _KEY_EMS))
        own.watch(
            lambda: bool(session.shown and set(inputs) & set(session.shown.held)),
            lambda held: setattr(label, "text_color", colour(theme.GREEN if held else theme.TEXT)),
        )
        meaning = own.text(in_lines(shortened(says, 120), _SAYS_EMS), MUTED)
        return own.row(own.cell(label, _KEY_EMS, 0), own.cell(meaning, _SAYS_EMS, 0))

    def build(listed: list[tuple[tuple[str, ...], str]]) -> None:
        rows[0], column = (own := Form(form.em, form.later)), gui.Vert(round(0.1 * form.em))
        for each in listed:
            column.add_child(row(own, *each))
        proxy.set_widget(column)

    def usable() -> list[Binding]:
        """Where there are targets in the picture, the mouse plays those."""
        bound, own = scene.bound(session.keys.controls), session.document.actor.layout
        return [b for b in bound if not (own and MOUSE in b.inputs)]

    form.watch(lambda: key_rows(usable()), build)
    form.watch(lambda: rows[0].refresh(), lambda _: None)
    demos = form.choice(
        "Demo",
        lambda: [_CHOOSE, *scene.demos],
        lambda: _CHOOSE,
        lambda name: None if name == _CHOOSE else play_demo(session, name),
    )
    own = form.left(
        form.command("Play as a character...", "My character..."), form.command("Tune...")
    )
    rest = [form.grid(("Demo", demos))] * bool(scene.demos) + [
        own
    ] * session.document.actor.is_planar
    return form.section("Keys", proxy, *rest)


def trigger_section(form: Form, session: Session) -> Any:
    def transitions() -> tuple[Transition, ...]:
        return session.transitions.repertoire.transitions

    def trigger(row: int) -> None:
        listed.selected_index = -1
        if 0 <= row < len(transitions()):
            session.deck.send(Input(TRIGGER, text=transitions()[row].name))

    listed = form.named["Transitions"] = gui.ListView()
    listed.set_max_visible_items(min(max(len(transitions()), 3), 8))
    listed.set_on_selection_changed(lambda *_: form.later(partial(trigger, listed.selected_index)))
    form.watch(
        lambda: [f"{each.key or ' '}    {shortened(each.name, 32)}" for each in transitions()],
        listed.set_items,
    )
    return form.section("Transitions", listed, _gait(form, session))


def _gait(form: Form, session: Session) -> Any:
    def asked() -> tuple[str, float | None]:
        return session.shown.gait if session.shown else ("", None)

    def gait() -> str:
        known = session.transitions.repertoire.gaits
        usual = (
            known[0] if session.transitions.repertoire.blends else WALK if WALK in known else ANY
        )
        return asked()[0] if asked()[0] in known else usual

    def styles() -> list[float]:
        spaces = session.transitions.repertoire.blends
        return [reel.style for space in spaces if space.name == gait() for reel in space.reels] or [
            0.0
        ]

    choice = form.choice(
        "Gait",
        lambda: session.transitions.repertoire.gaits,
        gait,
        lambda name: session.deck.send(Input(GAIT, text=name)),
        "The clips, or the blend space, that steering uses",
    )
    style = form.slider(
        "Style",
        lambda: (min(styles()), max(*styles(), min(styles()) + 1e-3)),
        lambda: styles()[0] if (given := asked()[1]) is None else given,
        lambda value: session.deck.send(Input(GAIT, (value,), gait())),
    )
    styled = form.shown_if(lambda: len(set(styles())) > 1, form.grid(("Style", style)))
    return form.column(form.grid(("Gait", choice)), styled)


def play_demo(session: Session, name: str) -> None:
    """As a new take, for the chosen actor."""
    project, actor = session.document.project, session.document.actor
    assert actor.scene
    session.deck.end_recording()
    title = unused_name(name, project.take_names)
    session.takes.put(
        "play demo", scripted(project, title, *read_inputs(actor.scene.demos[name]), actor.name)
    )
    session.deck.choose_take(title)
    session.deck.toggle_playing()


def key_rows(bound: list[Binding]) -> list[tuple[tuple[str, ...], str]]:
    """Inputs, and what they do. Bindings that say the same share a row."""
    rows: dict[str, list[str]] = {}
    said = {name for binding in bound if binding.says for name in binding.inputs}
    for binding in bound:
        if inputs := [name for name in binding.inputs if binding.says or name not in said]:
            rows.setdefault(binding.says, []).extend(inputs)
    return [(tuple(dict.fromkeys(inputs)), says) for says, inputs in rows.items()][:_MOST_ROWS]


def _title(inputs: tuple[str, ...]) -> str:
    names = ["Drag" if name == MOUSE else name for name in inputs if not name.startswith("/")]
    if sorted(names) == ["Down", "Left", "Right", "Up"]:
        return "Arrows"
    return shortened(" ".join(names), 14) or "OSC"
