"""Edited takes in files, on another character, and through the live loop's pipe."""

import json
import pickle
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from spatialkey import SpatialkeyError, SpatialkeyWarning
from spatialkey.character.humanoid.retarget import Retargeter
from spatialkey.document.document import Document
from spatialkey.export.animation import export_take
from spatialkey.stage.retarget_project import retargeted_project
from tests.conftest import ROOT, corpus_character
from tests.editing.conftest import BODY, Editor
from tests.editing.test_corrections import drag
from tests.playing import poses_of


def edited():
    """With each kind of edit."""
    editor = Editor(visits=[(0, "rest"), (1, "sway"), (2, "groove"), (3, "rest")])
    editor.retiming.moving_beat(BODY, editor.takes.selected_layer.beats(0.5, 1.5)[0].time)(1.2)
    editor.retiming.reshaping(BODY, 1.5)(np.array([0.0, 0.1, 0.0]))
    editor.takes.change_layer(BODY, anticipation=0.7, smoothing=0.05)
    editor.retiming.split(2.0)
    editor.walks.along(np.array([0.5]), 1.0)
    editor.retiming.split(1.5)
    editor.go(0.5)
    drag(editor, "left_hand", [0, 0.2, 0])
    editor.pinning.add("right_hand", (0.3, 0.6), editor.frame)
    editor.takes.close_loop((0.1, 3.0))
    return editor


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    editor, file = edited(), tmp_path_factory.mktemp("edits") / "edited.json"
    editor.document.save(file)
    return editor, file


def test_every_edit_is_saved_and_plays_the_same(saved, tmp_path):
    editor, file = saved
    (again := Document.open(file)).save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == file.read_text()
    for take in (again.take, pickle.loads(pickle.dumps(editor.document.take))):
        assert np.array_equal(poses_of(take, 30).rotations, editor.poses().rotations)
    layers = json.loads(file.read_text())["takes"][0]["layers"]
    assert (layers[1]["source"], layers[3]["walk"]) == ("body", "walk")


def test_every_edit_can_be_undone():
    editor = edited()
    labels = list(iter(editor.document.history.undo, "record"))
    assert labels == [
        "close the loop",
        "pin",
        "correct the pose",
        "split layer",
        "walk",
        "split layer",
        "anticipation",
        "reshape path",
        "move beat",
    ]
    assert editor.document.take is None


@pytest.mark.parametrize(
    ("index", "change", "told"),
    [
        (0, {"timing": [[0, 1], [1, 0]]}, 'layer "body": timing: the recording\'s time runs back'),
        (0, {"nudges": [[0, 1, 2]]}, "nudges: expected a list of 7 numbers"),
        (0, {"anticipation": 3}, "anticipation must be from 0 to 2"),
        (1, {"source": "bdy"}, 'earlier layer "bdy"'),
        (2, {"walk": [{"travel": [0, 0, 0], "down": [True]}] * 2}, "walk: frame 1: .* 2 legs"),
        (3, {"walk": "stroll"}, 'earlier walk "stroll"'),
        (4, {"fade": 0}, "a fade is from"),
        (4, {"end": None}, '"end" is missing'),
        (5, {"pin": {"joint": "rihgt_hand", "point": [0, 0, 0]}}, "right_hand"),
        (5, {"rotation": [0, 0, 0, 0]}, "rotation: a quaternion of zeros"),
    ],
)
def test_a_damaged_layer_is_named_with_the_cause(saved, tmp_path, index, change, told):
    whole = json.loads(saved[1].read_text())
    whole["takes"][0]["layers"][index] |= change
    (file := tmp_path / "bad.json").write_text(json.dumps(whole))
    with pytest.raises(SpatialkeyError, match=f"bad.json: .*{told}"):
        Document.open(file)


def test_edits_go_with_a_take_to_another_humanoid(saved):
    editor, other = saved[0], corpus_character("more/avatar.glb")
    retargeter = Retargeter(editor.character, other)
    take = retargeted_project(editor.document.project, retargeter, False).takes[0]
    ours, theirs = (poses_of(replace(t, loop=False), 30) for t in (editor.document.take, take))
    wanted = other.joint_positions(retargeter.poses(ours))
    joints = [other.joint_index(name) for name in retargeter.joint_map.values()]
    gaps = np.linalg.norm(other.joint_positions(theirs) - wanted, axis=2)[:, joints]
    assert gaps.mean() < 0.02 * other.size and gaps.max() < 0.1 * other.size


def test_the_frozen_sample_still_has_each_edit(tmp_path):
    take, embedded = Document.open(
        ROOT / "tests" / "stored" / "edits-1" / "edited.json"
    ).project.takes
    first, second, correction, pin, walk, again = take.lead.layers
    assert take.loop and (first.anticipation, second.curve, again.walk) == (
        1,
        first.curve,
        walk.walk,
    )
    assert first.at(0.075) == pytest.approx([0.25, 1, 0])
    assert second.nudges[0].offset.tolist() == [0.1, 0, 0]
    assert (correction.held, pin.joint, walk.swing) == (("left_foot",), "left_hand", 0.5)
    assert embedded.lead.path.footing.at(0.05) == pytest.approx([0.005, 0, 0, 0.005])
    hand = take.lead.actor.character.joint_index("left_hand")
    places = take.lead.actor.character.joint_positions(poses_of(replace(take, loop=False), 10))
    assert places[2, hand] == pytest.approx(pin.point, abs=1e-4)
    with pytest.warns(SpatialkeyWarning) as told:
        export_take(replace(take, loop=False), tmp_path / "cursors.csv")
    assert [str(each.message).split('"')[1] for each in told] == [
        layer.name for layer in (first, correction, pin, walk, again)
    ]


def edit_at_random(editor, rng):
    key = list(editor.takes.layers)[rng.integers(len(editor.takes.layers))]
    editor.takes.selected, retiming, time = key, editor.retiming, rng.integers(0, 120) / 30
    editor.go(time)
    edits = (
        lambda: retiming.sliding(key)(rng.integers(-60, 60) / 30),
        lambda: retiming.stretching(key, rng.integers(2))(time),
        lambda: [
            retiming.moving_beat(key, beat.time)(time)
            for beat in getattr(editor.takes.layer(key), "beats", lambda *_: [])(0, 9)[-2:]
        ],
        lambda: retiming.reshaping(key, time)(rng.normal(0, 0.2, 3)),
        lambda: retiming.split(time),
        retiming.repeat,
        lambda: (retiming.copy(), retiming.paste(time)),
        lambda: editor.walks.along(rng.normal(0, 0.4, (3, 2)) @ [1, 1j], time),
        lambda: editor.takes.close_loop((time, time + rng.random())),
    )
    with suppress(SpatialkeyError):
        edits[rng.integers(len(edits))]()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.thorough(every=2)
def test_any_run_of_edits_plays_and_is_saved(tmp_path, seed):
    editor, rng = edited(), np.random.default_rng(seed)
    for _ in range(15):
        edit_at_random(editor, rng)
    editor.document.save(tmp_path / "a.json")
    ours, theirs = editor.poses(10), poses_of(Document.open(tmp_path / "a.json").take, 10)
    assert np.isfinite(ours.rotations).all() and np.array_equal(ours.rotations, theirs.rotations)
