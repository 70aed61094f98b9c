import json

import numpy as np
import pytest

import spatialkey as sk
from spatialkey.base.files.writing import replacing
from spatialkey.cli.main import main
from spatialkey.physics.world import MISSING
from tests.conftest import ROOT, run
from tests.models import arm

PATH = ROOT / "layouts" / "dancer.csv"


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)
    gltf = arm(100)
    gltf.animate(2, "translation", [0, 2], [[0, 100, 0], [50, 100, 0]], name="slide")
    gltf.write(tmp_path / "arm.gltf")

    def cli(line, status=0):
        assert main(line.replace("PATH", str(PATH)).split()) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in line else out

    return cli


def test_info(cli):
    assert cli("info arm.gltf --json") == {
        "joints": ["upper", "lower"],
        "morphs": ["bulge"],
        "clips": [{"name": "slide", "duration": 2}],
        "vertices": 3,
        "unit_scale": 0.01,
        "up": "y",
    }
    assert "2.00 m tall" in cli("info arm.gltf")


def test_sample_with_and_without_given_units(cli):
    report = cli("sample arm.gltf --time 1 --json")
    assert report["joints"]["lower"] == pytest.approx([0.25, 1, 0])
    assert report["bounds"] == pytest.approx(np.array([[0, 0, 0], [0.325, 2, 0]]))
    assert report.keys() == {"joints", "rotations", "morphs", "bounds"}
    report = cli("sample arm.gltf --clip slide --time 1 --unit-scale 0.02 --up z --json")
    assert report["joints"]["lower"] == pytest.approx([0.5, 0, -2])


def test_new_then_pose_then_perform(cli, tmp_path):
    cli("new arm.gltf -o out/arm.json --targets 4")
    targets = json.loads((tmp_path / "out" / "arm.json").read_text())["spaces"][0]["targets"]
    x, y, z = targets[2]["position"]
    report = cli(f"pose out/arm.json --at {x},{y},{z} --json")
    assert list(report["weights"]["body"].values()) == pytest.approx([0, 0, 1, 0], abs=1e-9)
    (tmp_path / "p.csv").write_text(f"time,x,y\n0,0,0\n1,{x},{y}")
    assert 'clip "take", 31 frames' in cli("perform out/arm.json --path p.csv -o take.glb")
    taken = cli("sample take.glb --clip take --time 1 --json")
    assert taken["joints"]["lower"] == pytest.approx(report["joints"]["lower"], abs=1e-6)


def test_each_space_has_its_own_cursor(cli):
    x, y, z = sk.load_layout("face").targets["expression"]["happy"]
    weights = cli(f"pose face --at=expression={x},{y},{z} --json")["weights"]
    assert weights["expression"]["happy"] == pytest.approx(1)
    assert next(iter(weights["speech"].values())) == pytest.approx(1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("info gone.glb", "gone.glb: no such file"),
        ("info .", "folder"),
        ("info dancr", "the bundled names are: biped, cat"),
        ("inf dancer", 'no command "inf"; did you mean "info"'),
        ("sample arm.gltf --clip slid", 'arm.gltf: no clip "slid"; did you mean "slide"'),
        ("sample arm.gltf --time nan", "not a finite number"),
        ("info arm.gltf --unit-scale 0", "above zero"),
        ("pose dancer --at=1", "two or three finite numbers"),
        ("pose dancer --at=bdy=1,2", 'did you mean "body"'),
        ("pose arm.gltf", "this is a character"),
        ("new arm.gltf -o keep.json --targets 0", "from 1 to"),
        ("new arm.gltf -o keep.glb", "saved as .json"),
        ("perform dancer -o keep.glb", "one of the arguments --path --take"),
        ("perform dancer --take first -o keep.glb", 'dancer: no take "first"'),
        ("perform dancer --path keep.json -o keep.glb", "keep.json: line 1: the header"),
        ("perform dancer --path PATH -o keep.json", "must end in"),
        ("perform dancer --path PATH -o keep.glb --fps 0", "frame rate"),
        ("perform dancer --path PATH -o keep.json/a.glb --physics off", "cannot write"),
        ("dancer", "needs a display"),
    ],
)
def test_bad_input_gets_one_line_and_touches_nothing(cli, tmp_path, line, cause):
    for name in ("keep.glb", "keep.json"):
        (tmp_path / name).write_text("precious")
    message = cli(line, status=2)
    assert cause in message
    assert message.count("\n") == 1
    assert {file.read_text() for file in tmp_path.glob("keep.*")} == {"precious"}
    assert len(list(tmp_path.iterdir())) == 3


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "take.glb").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "take.glb") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "open3d sklearn pybullet numpy"),
        (["pose", "dancer"], "open3d sklearn pybullet"),
    ],
)
def test_light_commands_import_nothing_heavy(arguments, unwanted):
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    imported = set(run(*arguments, before=listing).stderr.split())
    assert "spatialkey" in imported
    assert not imported & set(unwanted.split())


def test_without_pybullet_physics_is_off_and_says_so(tmp_path):
    hidden = "import sys; sys.modules['pybullet'] = None"
    result = run("perform", "dancer", "--path", PATH, "-o", tmp_path / "a.glb", before=hidden)
    assert result.stderr == f"spatialkey: warning: physics is off, because {MISSING}\n"
    sk.perform("dancer", PATH, tmp_path / "b.glb", physics="off")
    assert (tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()
