"""Sizes, backgrounds, alpha and numbered frames, as they reach the files."""

import subprocess
from dataclasses import replace

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.srgb import to_display
from spatialkey.cli.main import main
from spatialkey.document.opening import choose_take, open_project
from spatialkey.export.pictures.numbered import write_numbered
from spatialkey.formats.layout.writer import save_layout
from spatialkey.render import matte
from spatialkey.stage.take import SoundTrack
from tests.conftest import run
from tests.stage.test_layers import beep


@pytest.fixture
def path(tmp_path):
    (tmp_path / "p.csv").write_text("time,x,y\n0,0,1\n0.5,0.2,1\n")
    return tmp_path / "p.csv"


def decoded(file, *flags):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-c:v", "libvpx-vp9", "-i", file]
    return subprocess.check_output([*command, *flags, "-"])


def test_a_webm_has_alpha_and_sound(tmp_path, path):
    project = open_project("dancer")
    take = replace(
        choose_take(project, path, None, None), sound=SoundTrack(beep(tmp_path / "b.wav", 1))
    )
    save_layout(tmp_path / "a.json", project.with_take(take))
    flags = "--take take --fps 4 --size 81x60 --camera face -o".split()  # noqa: SIM905
    run("perform", tmp_path / "a.json", *flags, out := tmp_path / "a.webm")
    frames = np.frombuffer(decoded(out, "-f", "rawvideo", "-pix_fmt", "rgba"), np.uint8)
    alpha = frames.reshape(3, 60, 81, 4)[..., 3]
    assert alpha[:, :20, :5].max() < 4 and alpha[:, 25:35, 36:44].min() > 250
    samples = np.frombuffer(decoded(out, "-f", "s16le", "-ac", "1"), np.int16)
    assert len(samples) == pytest.approx(0.75 * 48_000, abs=1000)


def test_fine_pngs_have_an_exact_colour_and_a_soft_shadow(tmp_path, path):
    flags = "--fps 2 --size 120x160 --quality fine --background 00b140 -o".split()  # noqa: SIM905
    run("perform", "dancer", "--path", path, *flags, f"{tmp_path}/frames/")
    assert sorted(f.name for f in (tmp_path / "frames").iterdir()) == ["0001.png", "0002.png"]
    picture = np.asarray(Image.open(tmp_path / "frames" / "0002.png"))
    assert picture.shape == (160, 120, 3)
    assert (picture[:, 0] == (0, 177, 64)).all()
    shaded = picture[picture[..., 0] == 0][:, 1]
    assert len(np.unique(shaded[shaded < 170])) > 25


def test_an_edge_keeps_its_own_colour_whatever_it_covers():
    alpha, colour = np.linspace(0, 1, 41)[None, :, None], np.array([1.0, 0.3, 0.05])
    drawn = (alpha * colour + (1 - alpha) * under for under in (0, matte.GREY))
    picture = matte.bled(matte.cut_out(*(np.uint8(255 * to_display(d) + 0.5) for d in drawn)))[0]
    assert picture[:, 3] == pytest.approx(255 * alpha.ravel(), abs=7)
    assert picture[[0, -1], 3].tolist() == [0, 255]
    assert np.abs(picture[4:, :3] - 255 * to_display(colour)).max() < 8
    assert picture[0, 0] > 200


def test_a_rerun_leaves_no_stale_frames_and_spares_other_files(tmp_path):
    def pictures(count, fail=False):
        yield from np.zeros((count, 4, 4, 3), np.uint8)
        if fail:
            raise KeyboardInterrupt

    def names():
        return sorted(file.name for file in tmp_path.iterdir())

    (tmp_path / "cover.png").write_text("mine")
    write_numbered(tmp_path, pictures(3), 3)
    with pytest.raises(KeyboardInterrupt):
        write_numbered(tmp_path, pictures(1, fail=True), 2)
    assert len(names()) == 4
    write_numbered(tmp_path, pictures(2), 2)
    assert names() == ["0001.png", "0002.png", "cover.png"]
    Image.new("RGB", (9, 9)).save(tmp_path / "0002.png")
    with pytest.raises(SpatialkeyError, match=r"0002\.png: this is not a frame from spatialkey"):
        write_numbered(tmp_path, pictures(2), 2)
    assert Image.open(tmp_path / "0002.png").size == (9, 9)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--size 641x480", "even size, such as 642x480"),
        ("--size 9000x480", "16 to 4096 pixels"),
        ("--size big", "written as 1920x1080"),
        ("--background none", "no alpha; use .webm"),
        ("--background #12345678", "a colour such as"),
        ("--camera nose", 'no camera "nose"; there are: full, waist, face'),
    ],
)
def test_what_cannot_be_rendered_is_refused_at_once(tmp_path, path, capsys, flags, cause):
    out = tmp_path / "a.mp4"
    assert main(["perform", "dancer", "--path", str(path), "-o", str(out), *flags.split()]) == 2
    assert cause in capsys.readouterr().err
    assert not out.exists()
