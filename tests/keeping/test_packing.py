"""A packed folder opens with the originals gone."""

import json
import shutil
import struct

import numpy as np
import pytest
from PIL import Image

from spatialkey.base.errors import SpatialkeyError, SpatialkeyWarning
from spatialkey.cli.main import main
from spatialkey.document.opening import open_project, usual_take
from spatialkey.document.packing import pack
from spatialkey.formats.sound_file import fingerprint
from spatialkey.live.show_file import load_show
from tests.conftest import ROOT
from tests.playing import poses_of

STORED = ROOT / "tests" / "stored"
pytestmark = pytest.mark.filterwarnings("error::spatialkey.SpatialkeyWarning")


def played(file):
    return poses_of(usual_take(open_project(file), 0.2), 10).rotations


@pytest.mark.parametrize(
    "name",
    [
        "1/layout.json",
        "1/cast.json",
        "1/transitions.json",
        "1/scene.toml",
        "stage-1/stage.json",
        "show-1/show.json",
    ],
)
@pytest.mark.thorough(every=2)
def test_each_kind_of_file(name, tmp_path):
    shutil.copytree(STORED, work := tmp_path / "work")
    wanted, (first, *_) = played(work / name), pack(work / name, tmp_path / "out")
    shutil.rmtree(work)
    (tmp_path / "far").mkdir()
    (tmp_path / "out").rename(moved := tmp_path / "far" / "away")
    file = moved / first.relative_to(tmp_path / "out")
    assert np.array_equal(played(file), wanted)
    assert all(take.sound.file.exists() for take in open_project(file).takes if take.sound)
    assert "show" not in name or load_show(file).trackers


def in_parts(file):
    """The lamp as a .gltf, with a buffer and a texture of its own."""
    data = (ROOT / "characters" / "lamp.glb").read_bytes()
    length = struct.unpack_from("<I", data, 12)[0]
    gltf = json.loads(data[20 : 20 + length])
    gltf["buffers"][0]["uri"] = "lamp.bin"
    gltf |= {"images": [{"uri": "maps/skin.png"}], "textures": [{"source": 0}]}
    gltf["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    for part in (part for mesh in gltf["meshes"] for part in mesh["primitives"]):
        gltf["accessors"].append(
            gltf["accessors"][part["attributes"]["POSITION"]] | {"type": "VEC2"}
        )
        part["material"], part["attributes"]["TEXCOORD_0"] = 0, len(gltf["accessors"]) - 1
    (file.parent / "maps").mkdir(parents=True)
    Image.new("RGB", (2, 2), "red").save(file.parent / "maps" / "skin.png")
    file.with_name("lamp.bin").write_bytes(data[28 + length :])
    file.write_text(json.dumps(gltf))


def test_what_is_named_comes_from_anywhere_and_nothing_else_does(tmp_path, capsys):
    in_parts(character := tmp_path / "downloads" / "aux.gltf")
    (secret := tmp_path / "downloads" / "diary.csv").write_text("private")
    sounds = [
        tmp_path / folder / name
        for folder, name in (("a", "line.wav"), ("b", "Line.wav"), ("c", "mine.wav"))
    ]
    for sound in sounds:
        sound.parent.mkdir()
        shutil.copy(STORED / "1" / "click.wav", sound)
    takes = [
        {
            "name": s.parent.name,
            "cursors": {},
            "sound": {"file": str(s), "fingerprint": fingerprint(s)},
        }
        for s in sounds
    ]
    del takes[-1]["sound"]["fingerprint"]
    spaces = [{"name": "body", "targets": [{"name": "rest", "position": [0, 0]}]}]
    layout = {
        "Character": str(character),
        "spaces": spaces,
        "takes": takes,
        "x": {"file": str(secret)},
    }
    (file := tmp_path / "shot" / "shot.json").parent.mkdir()
    file.write_text(json.dumps(layout))
    with pytest.warns(SpatialkeyWarning, match=r"left out: .*mine\.wav"):
        packed = pack(file, out := tmp_path / "out")
    assert {each.relative_to(out).as_posix() for each in packed} == {
        *("shot.json", "line.wav", "Line_2.wav"),
        *(f"_aux-files/{name}" for name in ("aux.gltf", "lamp.bin", "maps/skin.png")),
    }
    assert main(["pack", str(file), "-o", str(out)]) == 2
    assert "not a new or an empty folder" in capsys.readouterr().err


def test_a_scene_that_would_not_open_elsewhere_is_refused(tmp_path):
    shutil.copytree(STORED / "1", tmp_path / "work")
    whole = (tmp_path / "work" / "scene.toml").as_posix()
    (file := tmp_path / "mine.toml").write_text(f'include = "{whole}"')
    with pytest.raises(SpatialkeyError, match="by its whole path"):
        pack(file, tmp_path / "out")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["mine.toml", "work"]
