import copy
import json

import numpy as np
import pytest

import spatialkey as sk
from tests.models import arm

BENT = [0, 0, np.sqrt(0.5), np.sqrt(0.5)]
LAYOUT = {
    "format": "spatialkey-layout",
    "version": 1,
    "character": "arm.gltf",
    "spaces": [
        {
            "name": "body",
            "targets": [
                {"name": "straight", "position": [0, 0], "pose": {"morphs": {"bulge": 9}}},
                {
                    "name": "bent",
                    "position": [1.5, 0, 0],
                    "pose": {"rotations": {"upper": BENT}, "translations": {"upper": [0, 0.5, 0]}},
                },
            ],
        },
        {
            "name": "face",
            "morphs": ["bulge"],
            "targets": [
                {"name": "flat", "position": [0, 0], "pose": {"rotations": {"lower": BENT}}},
                {"name": "full", "position": [0, 1], "pose": {"morphs": {"bulge": 1.0}}},
            ],
        },
    ],
}
TEXT = json.dumps(LAYOUT, indent=1)


@pytest.fixture
def load(tmp_path):
    arm().write(tmp_path / "arm.gltf")

    def load(content, **options):
        content = json.dumps(content) if isinstance(content, dict) else content
        (tmp_path / "l.json").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return sk.load_layout(tmp_path / "l.json", **options)

    return load


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n\r\n").encode(),
        TEXT.encode("utf-16"),
        "My arm layout\n" + TEXT,
        TEXT.replace('"spaces"', '// a, "remark"\n"SPACES"').replace("\n ]\n", ",\n ],\n"),
        TEXT.replace("1.5", '"1,5"').replace("arm.gltf", ".\\\\arm.gltf"),
    ],
    ids=range(6),
)
def test_each_space_controls_only_its_own_however_the_file_was_saved(load, text):
    layout = load(text)
    pose = layout.pose({"body": (0.75, 0), "face": (0, 0.25, 4)})
    half = np.sqrt(0.5)
    assert layout.character.joint_positions(pose)[1] == pytest.approx([-half, 0.25 + half, 0])
    assert pose.rotations[1] == pytest.approx([0, 0, 0, 1])
    assert pose.morphs == pytest.approx([0.25])
    assert layout.weights({"body": (0.75, 0)})["face"] == pytest.approx([1, 0])


def test_saving_elsewhere_keeps_the_pose_the_units_and_unknown_keys(load, tmp_path):
    given = copy.deepcopy(LAYOUT) | {"note": {"by": "ü"}, "physics": {"mode": "free", "wind": 2}}
    space = given["spaces"][0]
    space["colour"], space["targets"][1]["tag"], space["targets"][1]["pose"]["ik"] = "red", [1], {}
    layout = load(given, unit_scale=0.5)
    layout.save(tmp_path / "sub" / "saved.json")
    saved = json.loads((tmp_path / "sub" / "saved.json").read_text("utf-8"))
    assert (saved["character"], saved["unit_scale"], saved["up"]) == ("../arm.gltf", 0.5, "y")
    assert (saved["note"], saved["physics"]["wind"]) == ({"by": "ü"}, 2)
    assert saved["spaces"][0]["colour"] == "red"
    assert saved["spaces"][0]["targets"][1] == space["targets"][1]
    again = sk.load_layout(tmp_path / "sub" / "saved.json")
    both = [each.character.vertices(each.pose({"body": (1, 0)})) for each in (layout, again)]
    assert np.array_equal(*both)


def test_with_target_leaves_the_original_alone_and_poses_are_read_only(load):
    layout = load(LAYOUT)
    bent = layout.pose({"body": (1.5, 0)})
    more = layout.with_target("body", "again", (0, 2), bent)
    assert list(layout.targets["body"]) == ["straight", "bent"]
    assert more.pose({"body": (0, 2)}).rotations == pytest.approx(bent.rotations)
    with pytest.raises(ValueError, match="read-only"):
        bent.rotations[0, 0] = 1


def test_coincident_targets_are_named_in_a_warning(load):
    with pytest.warns(sk.SpatialkeyWarning, match='"straight", "bent" are at the same place'):
        load(TEXT.replace("1.5", "0"))


def test_a_misspelt_key_is_not_passed_over_in_silence(load):
    with pytest.warns(sk.SpatialkeyWarning, match='did you mean "translations"'):
        load(TEXT.replace("translations", "translation"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"lower"', '"lowr"', 'target "flat": rotations: no joint "lowr"; did you mean "lower"'),
        ("1.5", "NaN", 'target "bent": position: NaN is not a finite number'),
        ('"bent"', '"straight"', 'two targets are named "straight"'),
        ('"name": "body",', '"name": "body", "morphs": ["bulge"],', 'both claim morph "bulge"'),
        ('"version": 1', '"version": 7', "version 7"),
        ("arm.gltf", "leg.gltf", "leg.gltf: no such file"),
        ("1.5", "1,5", "position: expected a list of 2 or 3 numbers"),
        ('"position"', '"postion"', 'is "postion" meant to be it'),
        (TEXT[300:], "", "line .*truncated"),
        (TEXT, '{"a":' + "[" * 100_000, "100 levels of nesting"),
    ],
    ids=range(10),
)
def test_faults_are_named(load, old, new, cause):
    with pytest.raises(sk.SpatialkeyError, match=f"l.json: .*{cause}"):
        load(TEXT.replace(old, new))
