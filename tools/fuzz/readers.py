"""The readers that are fuzzed. A new one needs a row here, and a good file to start from."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spatialkey.formats.transcript import read_transcript
from spatialkey.motion.speech.pronouncing import words_in
from spatialkey.tracking import livelink, vicon
from spatialkey.tracking.local.voice_file import read_voice
from spatialkey.tracking.osc.packets import bundle, message
from spatialkey.tracking.vrpn import messages as vrpn
from tools.fuzz import mutations as m
from tools.fuzz import shows, uses

# Their files are copied into one scratch folder, so that each finds those that it names.
_STORED = Path(__file__).parents[2] / "tests" / "stored"
_STAGES = Path(__file__).parents[2] / "stages"
FOLDERS = (Path(__file__).parent / "seeds", *(_STORED / n for n in ("1", "2", "show-1", "voice-1")))


class Reader(NamedTuple):
    """
    Attributes:
        seed: a good file's name in `FOLDERS`, or its content.
        use: reads the damaged file, and uses the result.
        mutation: damage that knows the format. A third of the cases are bytewise instead.
        cases: how many a thorough test runs. Other runs have a multiple of them.
    """

    seed: str | bytes
    use: Callable[[Path], object]
    mutation: m.Mutation
    cases: int


_PLACE, _TURN = (0.1, 1.2, 0.3), (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
_OSC = [
    message("/spatialkey/record"),
    bundle([message("/glove/left", *_PLACE, 1, 1)]),
    message("/a/body", "seen", 7, "right", 0, *_TURN, *_PLACE),
    message("/spatialkey/layout", "1"),
    message("/spatialkey/button/left", 1.0),
]
_VMC = [
    message("/VMC/Ext/Con/Pos", "LHR-1", *_PLACE, 0.0, 0.0, 0.0, 1.0),
    message("/VMC/Ext/Con", 1, "ClickTrigger", 1, 0, 0, 0.0, 0.0, 0.0),
]
_LEGS = (side + part for side in ("Left", "Right") for part in ("UpperLeg", "LowerLeg", "Foot"))
_AVATAR = [
    message("/VMC/Ext/Root/Pos", "root", *_PLACE, 0.0, 0.0, 0.0, 1.0),
    *(
        message("/VMC/Ext/Bone/Pos", b, 0.0, -0.4, 0.0, 0.0, 0.6, 0.0, 0.8)
        for b in ("Hips", *_LEGS)
    ),
    message("/VMC/Ext/Blend/Val", "Joy", 0.5),
]
_CONTROLS = [
    message("/spatialkey/control/keys/cc 7", 0.5),
    message("/spatialkey/shape/face/jawOpen", 0.5),
    message("/spatialkey/rotation/face", 0.0, 0.6, 0.0, 0.8),
    message("/spatialkey/viseme/microphone", "aa", 1.0),
    message("/spatialkey/lost/face"),
    message("/spatialkey/expression", "sad"),
    message("/spatialkey/loop", "speech"),
    message("/spatialkey/cue", 2),
    message("/fader", "a", 0.5, 3),
    message("/tx", 0.1),
]
_FACE = livelink.write_face(7, "iPhone", {"jawOpen": 0.5}, 0.2)
_CAST = [
    message("/spatialkey/trigger/transitions", "finish"),
    message("/spatialkey/steer", 0.5, 1.0),
    message("/spatialkey/cursor/plain/face", *_PLACE),
]
_VRPN = vrpn.write_greeting(["Wand"]) + vrpn.write_positions(1, {"Wand": _PLACE})
_VICON = vicon.write_objects(7, {"left": _PLACE, "right": _PLACE})[:160]

READERS = {
    "gltf": Reader("avatar.gltf", uses.character, m.json_tree, 60),
    "glb": Reader("take.glb", uses.character, m.glb_chunks, 40),
    "compressed": Reader("compressed.glb", uses.character, m.glb_chunks, 40),
    "vrma": Reader("wave.vrma", uses.vrm_animation, m.glb_chunks, 20),
    "fbx": Reader("arm.fbx", uses.character, m.fbx_numbers, 3),
    "bvh": Reader("arm.bvh", uses.character, m.words, 50),
    "layout": Reader("layout.json", uses.layout, m.json_tree, 20),
    "shared poses": Reader("shared-layout.json", uses.layout, m.json_tree, 10),
    "changed-rig": Reader("changed-rig.json", uses.layout, m.json_tree, 20),
    "path": Reader("path.csv", uses.path, m.words, 50),
    "transitions": Reader("transitions.json", uses.transitions, m.json_tree, 12),
    "cast": Reader("cast.json", uses.cast, m.json_tree, 8),
    "stage": Reader("stage.json", uses.stage, m.json_tree, 10),
    "blend space": Reader((_STAGES / "moves.json").read_bytes(), uses.transitions, m.json_tree, 5),
    "goal": Reader((_STAGES / "stones.json").read_bytes(), uses.opened, m.json_tree, 5),
    "footprints": Reader((_STAGES / "gaits.json").read_bytes(), uses.opened, m.json_tree, 5),
    "flight": Reader((_STAGES / "flip.json").read_bytes(), uses.opened, m.json_tree, 5),
    "carry": Reader((_STAGES / "reach.json").read_bytes(), uses.opened, m.json_tree, 5),
    "scene": Reader("scene.toml", uses.scene, m.toml_tree, 20),
    "inputs": Reader("inputs.csv", uses.scene_inputs, m.words, 10),
    "wav": Reader("click.wav", uses.sound, m.bytewise, 40),
    "flac": Reader("tone.flac", uses.sound, m.bytewise, 20),
    "mp3": Reader("tone.mp3", uses.sound, m.bytewise, 20),
    "ogg": Reader("tone.ogg", uses.sound, m.bytewise, 20),
    "pairs": Reader("pairs.csv", uses.pairs, m.words, 30),
    "transcript": Reader(
        b"1\n00:00:01,000 --> 00:00:02,000\n<i>Meet me</i> at 9, for $5.50\n",
        lambda path: words_in(read_transcript(path)),
        m.words,
        30,
    ),
    "edited take": Reader("edited.json", uses.layout, m.json_tree, 40),
    "calibration": Reader("calibration.json", uses.calibration, m.json_tree, 40),
    "reach": Reader("reach.json", uses.calibration, m.json_tree, 15),
    "tracker": Reader("tracker.toml", uses.tracker, m.toml_tree, 50),
    "log": Reader("show.log", uses.log, m.json_lines, 30),
    "osc": Reader(bundle(_OSC), partial(uses.packet, "tracker.toml"), m.osc_arguments, 40),
    "vmc": Reader(bundle(_VMC), partial(uses.packet, "vmc"), m.osc_arguments, 30),
    "vrpn": Reader(_VRPN, partial(uses.packet, "vrpn"), m.bytewise, 30),
    "vicon": Reader(_VICON, partial(uses.packet, "vicon-udp"), m.bytewise, 30),
    "livelink": Reader(_FACE, partial(shows.packet, "livelink", "face"), m.bytewise, 20),
    "avatar": Reader(bundle(_AVATAR), partial(shows.packet, "vmc", "dancer"), m.osc_arguments, 15),
    "controls": Reader(
        bundle(_CONTROLS), partial(shows.packet, "osc", "face"), m.osc_arguments, 20
    ),
    "show file": Reader("show.json", shows.show, m.json_tree, 20),
    "show log": Reader("mixed.log", shows.log, m.json_lines, 10),
    "tracked take": Reader("tracked.json", uses.layout, m.json_tree, 6),
    "voice": Reader("voice.json", read_voice, m.json_tree, 15),
    "cast-osc": Reader(bundle(_CAST), uses.cast_packet, m.osc_arguments, 5),
    "set-up": Reader("spatialkey/memory/tracker.json", uses.memory, m.json_tree, 20),
    "show": Reader("spatialkey/memory/show.json", uses.memory, m.json_tree, 8),
    "recent": Reader("spatialkey/memory/recent.json", uses.memory, m.json_tree, 8),
    "export": Reader("spatialkey/memory/export.json", uses.memory, m.json_tree, 4),
    "autosave": Reader("autosave.json", uses.autosave, m.json_tree, 8),
    "display": Reader("quilt.toml", uses.display, m.toml_tree, 60),
    "manifest": Reader("slices/manifest.json", uses.volumes, m.json_tree, 50),
    "slice": Reader("slices/volume_00000/slice_001.png", uses.volumes, m.bytewise, 40),
    "skv": Reader("voxels.skv", uses.volumes, m.zip_entries, 60),
}
