"""`spatialkey slices`, as a user and an outside script meet it."""

import shutil
import signal
import subprocess
import sys
import time
import tracemalloc

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

import spatialkey as sk
from spatialkey.cli.main import main
from tests.conftest import corpus_character, corpus_file, run
from tests.volumetric.geometry import (
    DANCE,
    along,
    dancer,
    mesh_edges,
    misses,
    read_folder,
    short_path,
)

SMALL = ("--slices", 24, "--size", 96)


def slices(*words, status=0):
    assert main(["slices", *map(str, words)]) == status


def assert_shows(folder, number, character, pose):
    lit, colours, manifest = read_folder(folder, number)
    pixel = 2 * manifest["radius"] / manifest["size"]
    edges = along(mesh_edges(character, pose), pixel / 2)
    for points, others in ((lit, edges), (edges, lit)):
        assert misses(points, others, pixel, manifest["slices"], manifest["centre"]).max() <= 1
    assert set(np.unique(colours)) == {0, 255}


def test_a_performance_is_sliced_in_one_fit_without_open3d(tmp_path):
    path, first, last = short_path(tmp_path)
    blocked = "import sys; sys.modules['open3d'] = None"
    result = run(
        "slices",
        "dancer",
        "--path",
        path,
        "--physics",
        "off",
        "-o",
        tmp_path / "out",
        *SMALL,
        before=blocked,
    )
    assert "writing 7 volumes of 24 slices of 96 x 96: about 688 kB" in result.stderr
    assert "clipped" not in result.stderr
    assert len(list((tmp_path / "out").iterdir())) == 7 + 1
    assert read_folder(tmp_path / "out")[2]["rate"] == 24
    for number, cursor in ((0, first), (6, last)):
        assert_shows(tmp_path / "out", number, dancer().character, dancer().pose({"body": cursor}))


def test_one_moment_of_a_performance_need_not_be_on_a_frame(tmp_path):
    path, first, last = short_path(tmp_path)
    slices(
        "dancer", "--path", path, "--physics", "off", "--time", 0.1, "-o", tmp_path / "out", *SMALL
    )
    pose = dancer().pose({"body": 0.6 * first + 0.4 * last})
    assert_shows(tmp_path / "out", 0, dancer().character, pose)
    assert not (tmp_path / "out" / "volume_00001").exists()


def test_one_moment_of_a_named_clip(tmp_path):
    slices(corpus_file("fox.glb"), "--clip", "Run", "--time", 0.3, "-o", tmp_path, *SMALL)
    fox = corpus_character("fox.glb")
    assert_shows(tmp_path, 0, fox, fox.sample(0.3, "Run"))


def test_clipping_is_reported(tmp_path, capsys):
    slices("dancer", "-o", tmp_path, "--centre", "0,1.5,0", "--radius", 0.4, *SMALL)
    assert "warning: 1 of 1 volumes are clipped" in capsys.readouterr().err
    assert read_folder(tmp_path)[2]["centre"] == [0, 1.5, 0]


def test_previews_come_from_the_slices_alone(tmp_path):
    slices("dancer", "-o", tmp_path / "out", *SMALL)
    slices("dancer", "-o", tmp_path / "direct.png", *SMALL)
    slices(tmp_path / "out", "-o", tmp_path / "read.png")
    assert (tmp_path / "direct.png").read_bytes() == (tmp_path / "read.png").read_bytes()
    for file in (tmp_path / "out").glob("*/*.png"):
        Image.new("RGB", (96, 96)).save(file)
    slices(tmp_path / "out", "-o", tmp_path / "blank.png")
    red = [np.asarray(Image.open(tmp_path / n))[..., 0].max() for n in ("read.png", "blank.png")]
    assert red[0] > 200 > 100 > red[1]


def test_a_packed_take_becomes_a_video_and_a_sheet(tmp_path):
    slices("dancer", "--path", short_path(tmp_path)[0], "-o", tmp_path / "take.skv", *SMALL)
    slices(tmp_path / "take.skv", "-o", tmp_path / "dome.mp4")
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "dome.mp4")[0] == 7
    slices(tmp_path / "take.skv", "--time", 0.2, "--sheet", "-o", tmp_path / "sheet.png")
    width, height = Image.open(tmp_path / "sheet.png").size
    assert width > height


def test_a_quilts_name_gives_its_layout(tmp_path):
    (tmp_path / "q.toml").write_text('kind = "quilt"\ncolumns = 4\nrows = 3\nsize = 240')
    for output in ("still.png", "folder"):
        slices("face", "--display", tmp_path / "q.toml", "-o", tmp_path / output)
    for name in ("still_qs4x3a0.75.png", "folder/quilt_00000_qs4x3a0.75.png"):
        assert Image.open(tmp_path / name).size == (240, 240)


def test_memory_does_not_grow_with_the_take(tmp_path):
    def peak(seconds):
        (tmp_path / "path.csv").write_text(f"time,x,y\n0,0,1\n{seconds},0.2,1.2\n")
        tracemalloc.start()
        slices(
            "dancer", "--path", tmp_path / "path.csv", "--physics=off", "-o", tmp_path / "take.skv"
        )
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    # Keeping the volumes would take a megabyte each.
    assert peak(0.1) + 5e6 > peak(1)
    assert len(sk.load_volumes(tmp_path / "take.skv")) == 25


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.thorough(every=2)
def test_stopping_it_leaves_only_whole_volumes(tmp_path, stop):
    words = ["slices", "dancer", "--path", DANCE, "-o", tmp_path, "--centre=0,1,0", "--radius=1.3"]
    with subprocess.Popen([sys.executable, "-m", "spatialkey", *words], stderr=-1) as process:
        while not (tmp_path / "volume_00001").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 128 + stop
    folders = [path for path in tmp_path.iterdir() if path.is_dir()]
    assert {len(list(folder.iterdir())) for folder in folders} == {198}
    assert len(sk.load_volumes(tmp_path)) == len(folders)


def test_an_export_that_cannot_fit_on_the_disk_is_refused(tmp_path, capsys, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=50_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    slices("dancer", "-o", tmp_path / "out", *SMALL, status=2)
    assert "needs about 98 kB, and the disk has 50 kB free" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("dancer --slices 0", "slices must be from 1 to 2048"),
        ("dancer --size 100000", "size must be from 8 to 8192"),
        ("dancer --clip walk", 'no clip "walk"'),
        ("dancer --take first", 'no take "first"'),
        ("dancer --time nan", "not a finite number"),
        ("dancer --radius 0", "above 0"),
        ("dancer --centre 1,2", "three numbers"),
        ("dancer --display holo", "bundled names are: dome"),
        ("dancer --display multivox --slices 9", "has no --slices"),
        ("dancer --physics free", "--path or --take"),
        ("dancer --sheet", "contact sheet is a .png"),
        ("dancer -o out.zip", "needs a voxel display"),
        ("dancer -o out.jpg", "name a folder"),
        ("dancer -o file", "this is a file"),
        ("dancer -o file/inside", "file: this is a file"),
        ("missing.skv", "no such file"),
        ("missing.skv --style light", "--style cannot apply"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_text("mine")
    slices("-o", "out", *words.split(), status=2)
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
