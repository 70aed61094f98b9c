"""The dialog that leads to the other windows: physical scenes, and joined clips."""

from functools import partial
from pathlib import Path

from spatialkey.base.bundled import bundled
from spatialkey.base.errors import SpatialkeyError
from spatialkey.studio.dialogs import Dialogs
from spatialkey.studio.file_chooser import PROMPT
from spatialkey.studio.files import Files
from spatialkey.studio.form import MUTED, Action
from spatialkey.studio.launcher import as_it_is
from spatialkey.studio.session import Session


def ask_for_window(dialogs: Dialogs, session: Session, files: Files) -> None:
    form, document = dialogs.new_form(), session.document

    def play() -> None:
        dialogs.close()
        session.stop()
        files.launch(document.title, ("play", as_it_is(document)))

    def join(output: Path) -> None:
        if document.path is None or output.resolve() == document.path.resolve():
            raise SpatialkeyError(f"{output}: this is the layout itself; choose another name")
        output = output.absolute()
        files.launch(output.name, ("join", document.path, "-o", output), ("cast", output))

    def name_the_transitions() -> None:
        name = f"{document.title}-moves.json"
        files.choose_output("Save the transitions", name, (".json",), join)

    def opener(title: str, suffix: str) -> Action:
        return partial(files.choose_input, title, (suffix,), files.open_file)

    def open_scene(name: str) -> None:
        if name in scenes:
            dialogs.close()
            files.open_file(scenes[name])

    scenes = bundled("scenes")
    scene = form.choice("Scene", lambda: [PROMPT, *scenes], lambda: PROMPT, open_scene)
    content = form.column(
        form.section(
            "Play with physics",
            form.text("Perform this layout among props, push it, and let it fall.", MUTED),
            form.row(form.button("This layout", play), None),
            form.text("Or drive a simulated creature through a scene.", MUTED),
            form.row(scene, form.button("A scene file...", opener("Open a scene", ".toml"))),
        ),
        form.section(
            "Cast",
            form.text("Join takes by transitions, then trigger and steer them.", MUTED),
            form.row(
                form.button(
                    "Join these takes...",
                    partial(files.save, name_the_transitions),
                    "The layout is saved first",
                    enabled=lambda: document.project.takes,
                ),
                form.button("Transitions or a cast...", opener("Open a cast", ".json")),
                None,
            ),
        ),
    )
    dialogs.show(form, content, {"Close": None}, width=28)
