"""Frozen files of every stored format, against what the standard library reads in them."""

import base64
import csv
import json
import re
import shutil
import struct
import tomllib
import wave
import zipfile
from dataclasses import asdict

import numpy as np
import pytest
from PIL import Image

import spatialkey as sk
from spatialkey.document.clips import open_motions
from spatialkey.document.document import Document
from spatialkey.document.opening import cast_entries, open_project
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.path_file import read_path
from spatialkey.formats.scene.inputs import read_inputs
from spatialkey.formats.scene.reader import load_scene
from spatialkey.formats.sound_file import load_sound
from spatialkey.formats.transition_file import load_repertoire
from spatialkey.live.replay import replay
from spatialkey.live.setup import Piece
from spatialkey.tracking.calibration.file import load_calibration
from spatialkey.tracking.calibration.pairs import read_pairs
from spatialkey.tracking.profile import load_profile
from spatialkey.tuning.trace import moments, scripted_take
from spatialkey.volumetric.profile import load_display
from tests.conftest import ROOT
from tests.playing import poses_of
from tests.test_export import glb_json

STORED = ROOT / "tests" / "stored" / "1"
NOTE = {"note": "kept"}  # The one key in these files that no version knows.
pytestmark = pytest.mark.filterwarnings("error::spatialkey.SpatialkeyWarning")


def literal(name):
    text = (STORED / name).read_text("utf-8")
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)


def rows(curve):
    return np.column_stack([curve.times, curve.values]).tolist()


def same(read, stored, *keys):
    assert {key: getattr(read, key) for key in keys} == {key: stored[key] for key in keys}


def check_pose(character, pose, stored):
    for channel in ("rotations", "translations", "scales", "morphs"):
        names = character.morph_names if channel == "morphs" else character.joint_names
        rest = dict(zip(names, getattr(character.rest, channel).tolist(), strict=True))
        assert getattr(pose, channel).tolist() == list((rest | stored.get(channel, {})).values())


def check_spaces(layout, stored):
    for space, given in zip(layout.spaces, stored, strict=True):
        assert space.name == given["name"]
        for key in ("joints", "morphs"):
            assert getattr(space, key) == (tuple(given[key]) if key in given else None)
        for target, entry in zip(space.targets, given["targets"], strict=True):
            assert (target.name, target.group) == (entry["name"], entry.get("group"))
            assert target.position.tolist() == entry["position"]
            check_pose(layout.character, target.pose, entry["pose"])


def test_a_layout():
    project, stored = load_project(STORED / "layout.json"), literal("layout.json")
    layout = project.layout
    same(layout.character, stored, "unit_scale", "up")
    same(layout, stored, "plant_feet", "locomotion", "arrangement")
    same(project.lead.physics, stored["physics"], *stored["physics"].keys() - NOTE.keys())
    assert (layout.view.tolist(), project.extra) == (stored["view"], NOTE)
    check_spaces(layout, stored["spaces"])

    (other,), (given,) = layout.alternatives, stored["arrangements"]
    assert (other.name, other.view.tolist()) == (given["name"], given["view"])
    assert {n: p.tolist() for n, p in other.positions["body"].items()} == given["positions"]["body"]

    (variation,), (given,) = layout.spaces[0].variations, stored["spaces"][0]["variations"]
    same(variation, given, "name", "start", "time", "end")
    eye = variation.bulls_eye
    assert {"joint": eye.joint, "point": eye.point.tolist()} == given["bulls_eye"]
    assert variation.position.tolist() == given["position"]
    assert np.column_stack([variation.times, variation.places]).tolist() == given["curve"]
    check_pose(layout.character, variation.pose, given["pose"])
    check_pose(layout.character, variation.original, given["original"])


def test_a_take():
    (take,), (stored,) = load_project(STORED / "layout.json").takes, literal("layout.json")["takes"]
    assert (take.name, list(take.trim), take.extra) == (stored["name"], stored["trim"], NOTE)
    same(take.lead.actor.layout, stored, "plant_feet", "locomotion")
    same(take.lead.actor.physics, stored["physics"], *stored["physics"])
    check_spaces(take.lead.actor.layout, stored["spaces"])
    assert {space: rows(curve) for space, curve in take.lead.path.cursors.items()} == stored[
        "cursors"
    ]
    assert rows(take.lead.path.travel) == stored["travel"]
    (event,), (given,) = take.lead.dials, stored["events"]
    assert event.time == given["time"]
    same(event.physics, given["physics"], *given["physics"])
    for layer, given in zip(take.lead.layers, stored["layers"], strict=True):
        same(layer, given, *given.keys() - {"cursor", "space", "plant_feet", "note"})
        assert layer.layout.plant_feet == given.get("plant_feet", False)
        assert rows(layer.curve) == given["cursor"]
        check_spaces(layer.layout, [given["space"]])
    assert take.sound.start == stored["sound"]["start"]
    with wave.open(str(STORED / stored["sound"]["file"])) as file:
        assert load_sound(take.sound.file).samples[:, 0].tobytes() == file.readframes(1000)
    assert len(poses_of(take, 8).morphs) == 4  # From 0.125 to 0.5 s.


def flattened(value, path=()):
    if not isinstance(value, dict | list):
        return {(path, value)}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {leaf for key, item in items for leaf in flattened(item, (*path, key))}


def test_saving_a_layout_again_loses_nothing(tmp_path):
    shutil.copy(STORED / "layout.json", file := tmp_path / "layout.json")
    Document.open(file).save()
    assert flattened(literal("layout.json")) <= flattened(json.loads(file.read_bytes()))


def test_a_cursor_path_and_pairs():
    path = read_path(STORED / "path.csv", ["body", "face"])
    with (STORED / "path.csv").open() as file:
        for time, space, *values in list(csv.reader(file))[1:]:
            read = [*path.at(float(time))[space], *path.travel_at(float(time))]
            assert read == list(map(float, values))
    wanted = np.loadtxt(STORED / "pairs.csv", delimiter=",", skiprows=1)
    assert np.hstack(read_pairs(STORED / "pairs.csv")).tolist() == wanted.tolist()


def test_a_calibration():
    read, stored = load_calibration(STORED / "calibration.json"), literal("calibration.json")
    assert read.matrix.tolist() == stored["matrix"]
    assert {space: matrix.tolist() for space, matrix in read.spaces.items()} == stored["spaces"]


def test_a_calibration_of_a_swept_reach():
    read, stored = load_calibration(STORED / "reach.json"), literal("reach.json")
    assert {space: box.tolist() for space, box in read.boxes.items()} == stored["boxes"]
    assert read.onto("body", read.boxes["body"]).tolist() == stored["spaces"]["body"]


def test_a_tracker_profile():
    read, stored = load_profile(STORED / "tracker.toml"), literal("tracker.toml")
    same(read, stored, *stored.keys() - {"version", "units", "axes", "message"})
    assert read.to_metres @ [100, 200, 300] == pytest.approx([1, 3, -2])  # cm; x, z, -y.
    for rule, given in zip(read.rules, stored["message"], strict=True):
        same(rule, given | {"arguments": tuple(given["arguments"])}, *given)


@pytest.mark.parametrize("name", ["swept.toml", "voxels.toml", "quilt.toml"])
def test_a_display_profile(name):
    read = load_display(STORED / name)
    assert {"version": 1, "kind": read.kind} | asdict(read) == literal(name)


def test_a_log():
    entries = [json.loads(line) for line in (STORED / "show.log").read_text().splitlines()[1:]]
    sent = next(base64.b64decode(entry[2]) for entry in entries if entry[1] == "udp")
    (take,) = replay([Piece("plain", load_project(STORED / "plain.json"))], STORED / "show.log")
    assert take.duration == pytest.approx(60 / 120, abs=0.01)  # It is stopped at step 60.
    assert take.lead.actor.physics.stiffness == 2
    calibrated = np.add(struct.unpack(">3f", sent[-12:]), [0, 1, 0])
    assert take.lead.path.at(0.45)["body"] == pytest.approx(calibrated, abs=0.02)
    assert (
        take.lead.path.at(0.5)["face"][0] > take.lead.path.at(0.4)["face"][0]
    )  # Pointed at, at step 55.


def test_transitions_and_a_cast():
    stored = literal("transitions.json")
    read = load_repertoire(STORED / "transitions.json", open_motions)
    for reel, given in zip(read.reels, stored["clips"], strict=True):
        same(reel, given | {"file": STORED / given["file"]}, *given.keys() - NOTE.keys())
    first, given = read.transitions[0], stored["transitions"][0]
    same(first, given, "name", "frame", "blend", "align", "lock_feet", "key")
    assert [first.source, first.destination, list(first.range)] == [
        given[key] for key in ("from", "to", "range")
    ]
    assert (first.extra, read.extra, read.names) == (NOTE, NOTE, ("finish", "go"))

    entries, members = cast_entries([STORED / "cast.json"]), literal("cast.json")["members"]
    assert [entry.actor.name for entry in entries] == [member["name"] for member in members]
    walker, recorded, led, live, guided = entries
    assert walker.at.tolist() == members[0]["at"]
    assert guided.follow.tolist() == members[-1]["follow"]
    assert (walker.actor.heading, walker.cues) == (90, ((0.25, "finish"),))
    assert (walker.actor.repertoire.names, recorded.take.name) == (read.names, "bow")
    assert rows(led.take.lead.path.travel)[-1] == [0.5, 0.25, 0.0625, 0.5, 30]
    assert live.actor.layout.space_names == ("body",)


def lit_cells(archive, manifest, number):
    """As docs/volumetric.md gives the record: rows of bytes, four of steps and then the colour."""
    width = 4 + (manifest["colour_bits"] + 7) // 8
    table = np.frombuffer(archive.read(f"volume_{number:05d}.bin"), np.uint8).reshape(width, -1)
    return np.cumsum(256 ** np.arange(4) @ table[:4])


@pytest.mark.parametrize(("name", "slices"), [("swept.skv", 4), ("voxels.skv", 20)])
def test_packed_volumes(name, slices):
    with sk.load_volumes(STORED / name) as read, zipfile.ZipFile(STORED / name) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        assert manifest.items() <= read.manifest.items()
        for number in range(manifest["volumes"]):
            pixels = np.array([read.slice(number, index) for index in range(slices)])
            wanted = lit_cells(archive, manifest, number).tolist()
            assert np.flatnonzero(pixels.any(axis=-1)).tolist() == wanted != []


@pytest.mark.parametrize("name", ["slices", "swept.skv"])
def test_slices_have_the_colours_of_their_pictures(name):
    with sk.load_volumes(STORED / name) as read:
        assert literal("slices/manifest.json").items() <= read.manifest.items()
        for number, index in np.ndindex(2, 4):
            picture = Image.open(STORED / f"slices/volume_{number:05d}/slice_{index:03d}.png")
            assert np.array_equal(read.slice(number, index), picture.convert("RGB"))


def test_exported_takes_keep_their_units():
    read, stored = load_character(STORED / "take.glb"), glb_json(STORED / "take.glb")
    same(read, stored["asset"]["extras"]["spatialkey"], "unit_scale", "up")
    assert (read.clips[-1].name, read.clips[-1].duration) == ("take", 1)
    read, lines = load_character(STORED / "take.bvh"), (STORED / "take.bvh").read_text().split("\n")
    assert (read.unit_scale, read.up, len(read.joint_names)) == (1, "y", 24)
    hips = [float(word) for word in lines[-2].split()[:3]]
    assert read.joint_positions(read.sample(0.5))[0] == pytest.approx(hips)


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("layout.json", load_project),
        ("transitions.json", sk.load_cast),
        ("cast.json", sk.load_cast),
        ("calibration.json", load_calibration),
        ("tracker.toml", load_profile),
        ("swept.toml", load_display),
        ("show.log", lambda file: replay([], file)),
        ("manifest.json", lambda file: sk.load_volumes(file.parent)),
    ],
)
def test_a_later_version_asks_for_an_upgrade(name, read, tmp_path):
    text = next(STORED.rglob(name)).read_text("utf-8")
    text = re.sub(r'version": 1', 'version": 9, "novelty": 1', text, count=1)
    (tmp_path / name).write_text(text.replace("version = 1", "version = 2\nnovelty = 1"), "utf-8")
    with pytest.raises(sk.SpatialkeyError, match=f"{name}: .*upgrade to read it"):
        read(tmp_path / name)


def test_a_scene_and_its_inputs():
    scene, stored = load_scene(STORED / "scene.toml"), literal("scene.toml")
    same(scene, stored, "title", "about", "seed", "checkpoint_every")
    same(scene.scenery, stored, "gravity", "friction")
    walker, partner = scene.roles
    assert walker.rig.masses.tolist() == [30, 6, 4, 6, 4]
    assert np.degrees([walker.pitch, *walker.angles[1:3]]) == pytest.approx([-2, 5, -10])
    assert partner.heading == 30
    assert (partner.place.tolist(), partner.mass) == ([-1, 0, 0.5], 50)
    assert {name: list(m.states) for name, m in walker.machines.items()} == {
        "step": ["lift", "swap"],
        "fall": ["limp"],
    }
    scenery = scene.scenery
    assert scenery.terrain[0].top.tolist() == stored["terrain"][0]["top"]
    assert [prop.size.tolist() for prop in scenery.props] == [[0.2, 0.3, 0.4]] * 2 + [[0.2] * 3]
    assert scenery.bars[0].places.tolist() == stored["bars"][0]["at"]
    same(scenery.ropes[0], stored["ropes"][0], "length", "mass")
    assert [b.inputs[0] for b in scene.bindings] == [
        np.ravel(b["input"])[0] for b in stored["bind"]
    ]

    inputs, end = read_inputs(scene.demos["forward"])
    assert (end, sum(map(len, inputs.values()))) == (9, 12)
    for stage in moments(scripted_take(scene, inputs, end)):
        first, second = stage.drivers.values()
    assert (first.around.gravity, first.around.friction) == (9, 0.7)
    assert first.bindings.controls == "poses"
    assert first.bindings.mouse.tolist() == [0.6, -0.3]
    assert second.now.interpreter.drive.mode.mode == "ragdoll"


def test_a_stage(tmp_path):
    shutil.copytree(STORED.parent, tmp_path / "stored")
    stored = json.loads((file := tmp_path / "stored" / "stage-1" / "stage.json").read_bytes())
    project = open_project(file)
    (take,), (given,) = project.takes, stored["takes"]
    for actors, entries in ((project.actors, stored["actors"]), (take.actors, given["actors"])):
        for actor, entry in zip(actors, entries, strict=True):
            assert (actor.name, actor.place.tolist()) == (entry["name"], entry["at"])
            assert (actor.heading, [*actor.hidden]) == (
                entry.get("heading", 0),
                entry.get("hide", []),
            )
            same(actor.physics, entry["physics"], *entry["physics"])
    for prop, entry in zip(take.scenery.props, stored["scenery"]["props"], strict=True):
        same(prop, {"hidden": False} | entry, "name", "mass", "hidden")
        assert prop.place.tolist() == entry["at"]
    walker, plain, lamp = take.performances
    check_spaces(plain.actor.layout, stored["layouts"][0]["spaces"])
    assert rows(plain.layers[0].curve) == given["actors"][1]["layers"][0]["cursor"]
    assert walker.log == {0: [("trigger", (), "go")]}
    assert lamp.log == {3: [("3", (1,), ""), ("3", (0,), "")]}
    assert walker.actor.repertoire.names == ("finish", "go")
    assert list(lamp.actor.scene.texts) == stored["scenes"][0]["texts"]
    assert (take.sound.file.name, take.sound.start, take.length) == ("click.wav", 0.25, 0.2)
    Document.open(file).save()
    assert flattened(stored) <= flattened(json.loads(file.read_bytes()))
    file.write_text(json.dumps(stored | {"version": 9}))
    with pytest.raises(sk.SpatialkeyError, match=r"stage\.json: .*upgrade to read it"):
        open_project(file)
