"""Reading a file, and going on to use what was read. Each raises `Insane` for a wrong result."""

import json
import os
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import spatialkey as sk
from spatialkey.behaviour.scene import Scene
from spatialkey.character.pose import CHANNELS, Pose, stack
from spatialkey.control.ready.layout import starter_layout
from spatialkey.document.autosave import Leftover
from spatialkey.document.clips import open_motions
from spatialkey.document.document import Document
from spatialkey.document.memory import note_recent, recall, remember
from spatialkey.document.opening import cast_entries, open_project
from spatialkey.document.saving import save_project
from spatialkey.document.scenes import scene_project
from spatialkey.export.clips import write_animation
from spatialkey.formats.bvh.writer import write_bvh
from spatialkey.formats.cast_file import cast_project
from spatialkey.formats.character_file import load_character
from spatialkey.formats.gltf.writer import write_glb
from spatialkey.formats.keys.baked import BakedClip
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.path_file import read_path, write_path
from spatialkey.formats.scene.inputs import read_inputs, write_inputs
from spatialkey.formats.scene.reader import load_scene
from spatialkey.formats.sound_file import load_sound
from spatialkey.formats.stage.reader import load_stage
from spatialkey.formats.transition_file import load_repertoire, save_repertoire
from spatialkey.live.replay import replay
from spatialkey.live.rig import LiveRig
from spatialkey.live.setup import Piece, Setup
from spatialkey.motion.embed.frames import clips_for
from spatialkey.motion.inputs import InputLog
from spatialkey.stage.frame import Frame, figures
from spatialkey.stage.playback import Playback
from spatialkey.stage.project import Project
from spatialkey.stage.scripts import scripted
from spatialkey.stage.take import Take
from spatialkey.studio.session import Session
from spatialkey.studio.show.memory import ShowMemory
from spatialkey.tracking.calibration.file import load_calibration, save_calibration
from spatialkey.tracking.calibration.fitting import fit, summary
from spatialkey.tracking.calibration.pairs import read_pairs
from spatialkey.tracking.events import Packet
from spatialkey.tracking.log import read_entries
from spatialkey.tracking.osc import packets as osc
from spatialkey.tracking.profile import load_profile, save_profile
from spatialkey.tracking.streams.vmc import VmcEncoder
from spatialkey.tracking.tracker import Tracker
from spatialkey.volumetric.profile import load_display

LONG_SHOW = 1000  # Steps. A log of a long show is rightly slow to replay.


class Insane(Exception):
    """What was read is not finite, or what was then written cannot be read."""


def finite(*values: Any) -> None:
    for value in values:
        arrays = [getattr(value, c) for c in CHANNELS] if isinstance(value, Pose) else [value]
        if not all(np.isfinite(array).all() for array in arrays):
            raise Insane("a result is not finite")


def reads_back(read: Any, *arguments: object) -> Any:
    try:
        return read(*arguments)
    except sk.SpatialkeyError as error:
        raise Insane(f"what was written cannot be read: {error}") from None


_project = cache(load_project)
_motions = cache(open_motions)
_scene = cache(load_scene)


def _plain(beside: Path) -> Project:
    return _project(beside.with_name("plain.json"))


def character(file: Path) -> None:
    read = load_character(file)
    layout = starter_layout(read, 3)
    poses = [layout.pose({layout.spaces[0].name: np.array([0.1, 0.2, 0])})]
    poses += [clip.sample(0.4 * clip.duration) for clip in read.clips]
    finite(*poses, *map(read.vertices, poses), read.mesh.uvs, read.mesh.colours, read.size)
    VmcEncoder(read).datagrams(poses[0], 0)
    write_glb(out := file.with_name("out.glb"), read, stack(poses), 30, "take")
    reads_back(load_character, out)
    write_bvh(file.with_name("out.bvh"), read, [stack(poses)], 30)
    save_project(file.with_name("out.json"), Project.of(layout))


def vrm_animation(file: Path) -> None:
    read, dancer = load_character(file), _project("dancer").lead.character
    for _, clip in clips_for(dancer, read):
        finite(poses := clip.sample(np.linspace(0, clip.duration, 3)))
        with closing(BakedClip("take", dancer.rest, 30)) as baked:
            write_animation(out := file.with_name("out.vrma"), dancer, [baked.filled([poses])])
        reads_back(load_character, out)


def play(take: Take, file: Path, start: int = 29) -> None:
    with closing(Playback(take, start)) as playback:
        for _ in range(9 if playback.stage.has_history else 3):
            playback.advance()
            check_frame(playback.stage.frame())
    if (layout := take.lead.actor.layout) and take.lead.path.cursors:
        write_path(out := file.with_name("out.csv"), take.lead.path)
        reads_back(read_path, out, layout.space_names)


def check_frame(frame: Frame) -> None:
    characters = figures((each.actor for each in frame.actors.values()), frame.scenery)
    for name, pose in frame.poses().items():
        finite(pose, characters[name].joint_positions(pose))
    finite(*(cursor for each in frame.actors.values() for cursor in each.cursors.values()))


def stage(file: Path) -> None:
    project = load_stage(file, _motions)
    save_project(out := file.with_name("out.json"), project)
    reads_back(load_stage, out, _motions)
    for take in (project.blank_take(), *project.takes):
        play(take, file)


def opened(file: Path) -> None:
    for take in open_project(file.replace(file.with_suffix(".json"))).takes:
        play(take, file)


def layout(file: Path) -> None:
    project = load_project(file)
    cursors = {name: np.array([0.25, 1.7, 0.1]) for name in project.layout.space_names}
    finite(pose := project.layout.pose(cursors))
    write_glb(file.with_name("out.glb"), project.layout.character, stack([pose]), 30, "take")
    save_project(out := file.with_name("out.json"), project)
    reads_back(load_project, out)
    for take in project.takes:
        play(take, file)
        if take.sound:
            load_sound(take.sound.file)


def path(file: Path) -> None:
    plain = _plain(file).lead
    play(Take.solo("take", plain, read_path(file, plain.require_layout().space_names)), file)


def sound(file: Path) -> None:
    read = load_sound(file)
    finite(read.peaks(0, 1, 50), read.excerpt(0, 100))


def cast(file: Path) -> None:
    with sk.load_cast(file) as read:
        for _ in range(3):
            finite(*read.step(0.1).values())


def transitions(file: Path) -> None:
    read = load_repertoire(file, _motions)
    save_repertoire(out := file.with_name("out.json"), read)
    with reads_back(sk.load_cast, out) as played:
        for name in read.names:
            played.trigger(name)
            finite(*played.step(0.2).values())


def _perform(file: Path, setup: Setup, *packets: Packet, project: Project | None = None) -> None:
    rig = LiveRig([Piece("plain", project or _plain(file))], setup, lambda _: None, lambda *_: None)
    with closing(rig.transport):
        for each in packets * 5:
            rig.feed(each)
            check_frame(rig.step())


def _udp(address: str) -> Packet:
    return Packet("udp", osc.message(address, 10.0, 20.0, 30.0, 1, 1))


def tracker(file: Path) -> None:
    profile = load_profile(file)
    _perform(
        file, Setup([Tracker(profile)], button=profile.button), _udp("/glove/left"), _udp("/pedal")
    )
    save_profile(out := file.with_name("out.toml"), profile)
    reads_back(load_profile, out)


def calibration(file: Path) -> None:
    setup = Setup([Tracker(load_profile("osc"), calibration=load_calibration(file))])
    _perform(file, setup, _udp("/spatialkey/cursor/a"), _udp("/spatialkey/cursor/b"))


def pairs(file: Path) -> None:
    made = fit(*read_pairs(file))
    finite(made.matrix, made.rms)
    summary(made)
    save_calibration(out := file.with_name("out.json"), made)
    reads_back(load_calibration, out)


def log(file: Path) -> None:
    if all(step < LONG_SHOW for _, step, _ in read_entries(file)):
        for take in replay([Piece("plain", _plain(file))], file):
            play(take, file)


def packet(profile: str, file: Path) -> None:
    """`profile` is a bundled one, or a file beside the packet."""
    read = load_profile(file.with_name(profile) if "." in profile else profile)
    channel: Any = "tcp" if read.protocol == "vrpn" else "udp"
    _perform(file, Setup([Tracker(read)]), Packet(channel, file.read_bytes()))


def cast_packet(file: Path) -> None:
    project = cast_project(cast_entries(map(file.with_name, ("transitions.json", "plain.json"))))
    _perform(file, Setup(None), Packet("udp", file.read_bytes()), project=project)


def memory(file: Path) -> None:
    """As the studio opens. Even a refusal is a fault here."""
    os.environ["XDG_STATE_HOME"] = str(file.parents[2])
    try:
        ShowMemory(
            Session(Document(_project("dancer"), title="dancer"), lambda _: None).show
        ).reopen_show()
        note_recent(file)
        remember("export", recall("export"))
    except sk.SpatialkeyError as error:
        raise Insane(f"the studio would not open: {error}") from None


def autosave(file: Path) -> None:
    Leftover(file).recover().save(file.with_name("out.json"))


def display(file: Path) -> None:
    read = load_display(file)
    finite(read.half, read.middles(*np.zeros((3, 1), int)), 1 / read.rate)


def volumes(file: Path) -> None:
    """A packed file, or any file in a folder of slices."""
    export = next((p for p in file.parents[:2] if p.name == "slices"), file)
    with sk.load_volumes(export) as read:
        json.dumps(read.manifest, allow_nan=False)
        for number in (0, -1):
            finite(*read.points(number), read.slice(number, 0))


def _play_scene(read: Scene, log: InputLog, file: Path) -> None:
    play(take := scripted(scene_project(read), "take", log, 9), file)
    write_inputs(out := file.with_name("out.csv"), take.lead.log, 9)
    reads_back(read_inputs, out)


def scene(file: Path) -> None:
    _play_scene(load_scene(file), read_inputs(file.with_name("inputs.csv"))[0], file)


def scene_inputs(file: Path) -> None:
    _play_scene(_scene(file.with_name("scene.toml")), read_inputs(file)[0], file)
