from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spatialkey import SpatialkeyError
from spatialkey.formats.character_file import load_character
from tests.models import bvh

ROWS = [[0.1, 0.2, 0.3, 10, 20, 30, 40, -50, 60], [0.3, 0.2, 0.1, 10, 20, 30, 40, -50, 60]]


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "move.bvh").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_character(tmp_path / "move.bvh", up="y")

    return load


@pytest.mark.parametrize("order", ["".join(axes) for axes in permutations("XYZ")])
def test_every_channel_order(load, order):
    character = load(bvh(ROWS, order))
    root, mid = (Rotation.from_euler(order, ROWS[0][i : i + 3], degrees=True) for i in (3, 6))
    tip = np.full(3, 0.2) + root.apply([0, 0.5, 0]) + (root * mid).apply([0, 0.5, 0])
    assert character.joint_names == ("base", "mid joint", "tip")
    assert character.joint_positions(character.sample(0.25))[2] == pytest.approx(tip)


def test_position_channels_may_come_last_and_in_any_order(load):
    turns = "Zrotation Xrotation Yrotation"
    text = bvh([[0, 0, 0, 3, 1, 2, 0, 0, 0]]).replace(
        f"Xposition Yposition Zposition {turns}", f"{turns} Zposition Xposition Yposition"
    )
    character = load(text)
    assert character.joint_positions(character.sample(0))[0] == pytest.approx([1, 2, 3])


def test_the_mannequin_is_solid_round_every_bone(load):
    character = load(bvh([[0] * 9]))
    vertices = character.vertices(character.rest)
    assert vertices[:, 1].min() < 0 < 1.05 < vertices[:, 1].max()
    a, b, c = vertices[character.mesh.triangles.T]
    assert np.sum(a * np.cross(b, c)) / 6 > 1e-3  # Its volume, with faces outwards.


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(".", ","),
        lambda text: text.replace("\n", "\n\n").replace("rotation", "ROTATION"),
        lambda text: text.replace("\n {", " {").replace(" 40 ", "\n40 "),
    ],
)
def test_other_spellings_read_the_same(load, resave):
    clean, other = load(bvh(ROWS)), load(resave(bvh(ROWS)))
    assert other.joint_names == clean.joint_names
    assert np.array_equal(*(c.joint_positions(c.sample(0.3)) for c in (clean, other)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (bvh(ROWS)[:-8], "line 25: 7 values, but the joints have 9"),
        (bvh(ROWS)[:147], "truncated"),
        (bvh(ROWS).replace("Frames: 2", "Frames: 999999999"), "ends after 2 of its 999999999"),
        (bvh(ROWS).replace("0.3 0.2", "NaN 0.2"), 'line 25: "NaN" is not a finite number'),
        (bvh(ROWS).replace("Yposition", "Wposition"), 'line 5: "Wposition" is not a channel'),
        (bvh(ROWS).replace("Time: 0.5", "Time: 0"), "above zero"),
        ("HIERARCHY\n", "nothing to move"),
    ],
    ids=range(7),
)
def test_faults_are_named(load, text, cause):
    with pytest.raises(SpatialkeyError, match=f"move.bvh: .*{cause}"):
        load(text)
