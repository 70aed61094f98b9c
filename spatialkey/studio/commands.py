"""Everything that a menu or a key does. Buttons name these by their titles."""

from collections.abc import Iterator
from functools import partial
from typing import get_args

from spatialkey.control.layout import FRONT
from spatialkey.document.edits.staging import FIXTURES
from spatialkey.studio.archive import ask_for_version, ask_to_pack
from spatialkey.studio.audience.commands import audience_commands
from spatialkey.studio.files import Files
from spatialkey.studio.modes.edit.commands import layer_commands
from spatialkey.studio.modes.layout.arranging import start_arranging
from spatialkey.studio.modes.layout.match_dialog import ask_whom_to_borrow_from
from spatialkey.studio.modes.layout.ready_dialog import ask_for_ready_layout
from spatialkey.studio.modes.layout.space_dialog import ask_for_new_space
from spatialkey.studio.modes.motion.actions import add_variation
from spatialkey.studio.modes.perform.casting import ask_for_chorus, ask_for_player, ask_to_tune
from spatialkey.studio.modes.perform.gestures import toggle_gesture
from spatialkey.studio.modes.perform.lip_sync import start_lip_sync
from spatialkey.studio.modes.table import MODE_TABLE
from spatialkey.studio.pages.cameras import look_through, save_camera
from spatialkey.studio.session import Mode, Session
from spatialkey.studio.widgets.command import Action
from spatialkey.studio.widgets.command import MenuCommand as Do

# None parts a menu.
Menu = Iterator[Do | None]
Menus = dict[str, list[Do | None]]
_ABOUT = {
    "Actor...": "Add a character, layout, scene or cast to the stage",
    "Space...": "Add a space, with joints and morphs of its own",
    "Box": "Add a box",
    "Ball": "Add a ball",
    "Wall": "Add a fixed box, which walks go round",
    "Stone": "Add a stepping stone",
    "Pool": "Add water, in which no step lands",
    "Chorus...": "Add actors that play this one's take, each a little later",
    "Play as a character...": "Fit this scene's body to a humanoid of yours",
    "Tune...": "Search for numbers with which a demo works for this body",
    "Target": "Keep this pose as a new target, at the cursor",
    "Variation": "Drop a target beside the frame at the playhead",
    "Update target": "Give this pose to the selected target",
    "Mirror": "Swap the pose's left and right, or add the selected targets' mirror images",
    "Arrange for this view": "Turn the targets to face this view",
    "Arrange from poses": "Start afresh, with similar poses close together",
    "Spread out": "Space the targets evenly beside the character, with room for their names",
    "Ready layout...": "Replace the spaces with ready ones, from the clips that you choose",
    "Close-up of the face": "Go close to the face, with its targets still in the picture",
    "Targets as pictures": "Show each target of the chosen space as its pose",
    "Record a layer": "Record a layer from the playhead, or stop",
    "Auto record": "Any input records from the playhead, in place of what came after",
    "Go live": "Leave the take, and perform freely",
    "New take": "Start another take, with no layers. Shift+R records it at once.",
    "Sound...": "A WAV, FLAC, MP3 or Ogg file to perform against",
    "Lip sync": "Add a layer in which the mouth follows the take's sound",
    "Loop this space": "Begin a loop of the chosen space, close it, or end it",
    "Save show...": "Save the layouts' names with the inputs, mappings, cues and streams",
    "Panic": "Ease to rest, or resume",
} | {mode.title(): entry.tip for mode, entry in MODE_TABLE.items()}


def menus(session: Session, files: Files, quit_: Action, toggle_help: Action) -> Menus:
    """Every session has the same commands, in the same order."""
    listed = {
        "File": _file(session, files, quit_),
        "Edit": _edit(session, files),
        "Add": _add(session, files),
        "Take": _take(session, files),
        "Layer": layer_commands(session, files),
        "Play": _play(session, files),
        "Live": _live(session, files),
        "View": _view(session),
        "Help": iter([Do("Keys and mouse", "H | Shift+H | F1 | / | Shift+/", toggle_help)]),
    }
    return {
        title: [c and c._replace(about=_ABOUT.get(c.title, c.about)) for c in commands]
        for title, commands in listed.items()
    }


def _editing(session: Session, *modes: Mode) -> Action:
    """Whether the chosen actor has a layout, and if any modes are given, is in one of them."""
    return lambda: session.document.actor.layout and (not modes or session.mode in modes)


def _file(session: Session, files: Files, quit_: Action) -> Menu:
    document = session.document
    yield Do("Open...", "Ctrl+O", files.open)
    yield Do("Save", "Ctrl+S", files.save)
    yield Do("Save as...", "Ctrl+Shift+S", files.save_as)
    yield Do("Earlier versions...", "", partial(ask_for_version, session, files))
    yield None
    yield Do("Save actor as...", "", files.save_actor)
    yield Do("Save scene as...", "", files.save_scene, lambda: document.actor.scene)
    yield Do("Save show...", "", files.save_show)
    yield Do("Pack to send...", "", partial(ask_to_pack, session, files))
    yield Do("Export take...", "Ctrl+E", files.export)
    yield None
    yield Do("Quit", "Ctrl+Q", quit_)


def _edit(session: Session, files: Files) -> Menu:
    document, targets, arrange = (
        session.document,
        session.targets,
        partial(start_arranging, session),
    )
    posing, laying_out = _editing(session, "pose"), _editing(session, "layout")

    def selected(*modes: Mode) -> Action:
        return lambda: session.mode in modes and document.state.selection

    def mirror() -> None:
        session.posing.mirror() if posing() else targets.mirror(session.view.axes)

    yield Do("Undo", "Ctrl+Z", partial(session.retrace, "undo"))
    yield Do("Redo", "Ctrl+Shift+Z | Ctrl+Y", partial(session.retrace, "redo"))
    yield None
    yield Do("Select all", "Ctrl+A", lambda: targets.select(document.space.names), laying_out)
    yield Do("Rename target", "F2", session.rename_target, selected("pose", "layout"))
    yield Do("Update target", "U", session.update_target, selected("pose"))
    yield Do("Duplicate", "D", lambda: targets.duplicate(session.view.axes), selected("layout"))
    yield Do("Mirror", "M", mirror, lambda: posing() or selected("layout")())
    yield Do("Reset pose", "", session.posing.reset, posing)
    yield Do("Delete", "Delete", partial(_delete, session))
    yield Do(
        "", "Backspace", partial(_delete, session), lambda: session.mode in ("layout", "motion")
    )
    yield None
    arranging = _editing(session, "layout", "motion")
    yield Do("Arrange for this view", "G", arrange, arranging)
    yield Do("Arrange from poses", "", partial(arrange, from_poses=True), arranging)
    yield Do("Spread out", "Shift+G", partial(arrange, even=True), arranging)
    yield Do(
        "Ready layout...",
        "",
        partial(ask_for_ready_layout, session, files.dialogs),
        _editing(session),
    )


def _delete(session: Session) -> None:
    """Whatever is selected, or else what the mode is about."""
    actor = session.document.actor
    session.deck.end_recording()
    if session.prop is not None:
        session.staging.delete_prop(session.prop)
    elif session.mode not in ("pose", "layout", "motion"):
        session.takes.delete_layer()
    elif session.mode == "motion":
        session.transitions.delete() if actor.repertoire else session.motions.delete_variation()
    else:
        session.targets.delete()


def _add(session: Session, files: Files) -> Menu:
    borrow = partial(ask_whom_to_borrow_from, session, files)
    yield Do("Actor...", "Ctrl+Shift+O", files.add_actor)
    yield Do("Actor that plays clips...", "", files.add_actor_from_clips)
    yield Do("Box", "", partial(session.add_prop, is_ball=False))
    yield Do("Ball", "", partial(session.add_prop, is_ball=True))
    yield from (Do(name.title(), "", partial(session.add_fixture, name)) for name in FIXTURES)
    yield Do(
        "Chorus...",
        "",
        partial(ask_for_chorus, session, files),
        lambda: session.document.actor.only_blends,
    )
    yield None
    yield Do("Space...", "", partial(ask_for_new_space, session, files.dialogs), _editing(session))
    yield Do("Target", "A", session.add_target, _editing(session, "pose"))
    yield Do("Variation", "A", partial(add_variation, session), _editing(session, "motion"))
    yield Do("Poses of another humanoid...", "", borrow, _editing(session))


def _switch(session: Session, title: str, keys: str, option: str) -> Do:
    def on() -> bool:
        return getattr(session.deck.options, option)

    return Do(title, keys, lambda: session.deck.set(**{option: not on()}), checked=on)


def _take(session: Session, files: Files) -> Menu:
    deck, document, takes = session.deck, session.document, session.takes

    def record(new: bool) -> None:
        if session.mode != "perform":
            session.set_mode("perform")
        deck.toggle_recording(new=new)

    def turn(by: int) -> None:
        names = document.project.take_names
        deck.choose_take(names[(names.index(takes.require().name) + by) % len(names)])

    yield Do("Record a layer", "R | Ctrl+R", partial(record, False))
    yield Do("Record a new take", "Shift+R", partial(record, True))
    yield _switch(session, "Auto record", "", "armed")
    yield None
    yield Do("New take", "", deck.new_take)
    yield Do("Earlier take", "[", partial(turn, -1), lambda: document.project.takes[1:])
    yield Do("Later take", "]", partial(turn, 1), lambda: document.project.takes[1:])
    yield Do("Delete take", "", takes.delete, lambda: document.take)
    yield None
    yield Do("Sound...", "", files.choose_sound)
    yield Do("Remove the sound", "", partial(takes.set_sound, None), lambda: takes.sound)
    yield Do("Lip sync", "", partial(start_lip_sync, session, files), _editing(session))
    gesture = partial(toggle_gesture, session, files)
    yield Do("Record a gesture", "Ctrl+G", gesture, lambda: document.actor.scene)
    for title, ask in (("Play as a character...", ask_for_player), ("Tune...", ask_to_tune)):
        yield Do(title, "", partial(ask, session, files), lambda: document.actor.is_planar)


def _play(session: Session, files: Files) -> Menu:
    deck = session.deck

    def play() -> None:
        if session.previewing:
            session.preview.running ^= True
        else:
            deck.toggle_playing()

    def step(frames: int) -> None:
        fps = int(files.exporter.rate)
        deck.stop()
        deck.seek((round(deck.status.playhead * fps) + frames) / fps)

    yield Do("Play or pause", "Space | Enter", play)
    yield _switch(session, "Loop", "L", "loop")
    yield Do("Go live", "Esc", deck.go_live, checked=lambda: deck.state == "live")
    yield None
    yield Do("Go to the start", "Home", partial(deck.seek, 0))
    yield Do("Go to the end", "End", lambda: deck.seek(deck.extent))
    yield Do("Frame before", "Left", partial(step, -1))
    yield Do("Frame after", "Right", partial(step, 1))
    yield None
    yield Do("Mark a checkpoint", ".", partial(deck.command, "checkpoint"))
    rewind = partial(deck.command, "rewind")
    yield Do("Rewind to a checkpoint", "Backspace", rewind, lambda: session.mode == "perform")
    yield Do("Replay from a checkpoint", ",", partial(deck.command, "replay"))
    yield Do("Slower", "-", partial(deck.change_speed, 1))
    yield Do("Faster", "=", partial(deck.change_speed, -1))
    yield Do("Next frame rate", "", files.exporter.next_rate)


def _live(session: Session, files: Files) -> Menu:
    show = session.show

    def chosen() -> str:
        return next((n for n, h in show.handles.items() if h.key == session.deck.chosen), "")

    def loops() -> list[str]:
        return [space for space, state in show.playbook.played.items() if "loop" in state]

    def loop() -> None:
        show.playbook.command("loop", chosen())

    yield Do("Connect the tracker", "", files.connect, checked=lambda: show.connected)
    yield Do("Set up the tracker...", "", partial(session.set_page, "tracker"))
    yield Do("Mappings and cues...", "", partial(session.set_page, "show"))
    yield Do("Streams and displays...", "", partial(session.set_page, "output"))
    yield None
    yield from audience_commands(session)
    yield None
    yield Do("Go limp, or recover", "K", session.toggle_ragdoll)
    yield Do("Drop a target at the hand", "T", partial(show.key, "drop", True))
    yield Do("Panic", "P", show.toggle_panic, checked=lambda: show.panicked)
    for key, action in (("C", "clutch"), ("B", "grab")):
        yield Do("", key, partial(show.key, action, True))
        yield Do("", f"{key} up", partial(show.key, action, False))
    yield None
    yield Do("Loop this space", "O", loop, checked=lambda: chosen() in loops())
    yield Do("Centre the head", "", partial(show.playbook.command, "centre"), lambda: show.snapshot)
    for title, key, name in (("Next cue", "Page Down", "next"), ("Cue before", "Page Up", "back")):
        yield Do(title, key, partial(show.playbook.command, name), lambda: show.playbook.cues)
    yield Do("Next layout of the show", "Page Down", partial(show.step_through_show, 1))
    yield Do("Layout before", "Page Up", partial(show.step_through_show, -1))


def _view(session: Session) -> Menu:
    def choice(mode: Mode, key: str) -> Do:
        choose = partial(session.set_mode, mode)
        return Do(
            mode.title(), key, choose, lambda: mode in session.modes, lambda: session.mode == mode
        )

    def toggle_forces() -> None:
        session.forces ^= True

    def toggle_thumbnails() -> None:
        session.thumbnails ^= True

    dome = session.show.dome
    yield from map(choice, get_args(Mode), "12345")
    yield None
    yield Do("Next space or actor", "N", session.next_space)
    yield Do("Next actor", "Shift+N", session.next_actor)
    yield None
    yield Do("Frame everything", "F", session.frame_all)
    yield Do("From the front", "0", partial(session.frame_all, FRONT))
    yield Do(
        "Close-up of the face", "Z", session.toggle_close_up, checked=lambda: session.close_up.on
    )
    yield Do("Save this view as a camera", "", partial(save_camera, session))
    yield Do("Look through the camera", "", partial(look_through, session))
    yield None
    yield Do("Targets as pictures", "I", toggle_thumbnails, checked=lambda: session.thumbnails)
    yield Do("In a volumetric display", "V", session.toggle_dome, checked=lambda: dome.shown)
    yield Do("A scene's target pose and forces", "", toggle_forces, checked=lambda: session.forces)
