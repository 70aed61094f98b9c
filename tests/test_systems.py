"""The routes that Windows and macOS take, forced here."""

import ctypes
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import uv
from PIL import Image

from spatialkey.base import timers
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files import writing
from spatialkey.tracking.network import Address
from spatialkey.tracking.vrpn.client import VrpnClient
from tests.conftest import ROOT, run
from tests.studio.driver import virtual_display

NO_BULLET = "import sys; sys.modules['pybullet'] = None"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it forces another system's route")


@pytest.fixture
def windows(monkeypatch):
    for module in (writing, timers):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(writing, "_PAUSE", 0)


@pytest.mark.thorough(every=6)
@pytest.mark.parametrize("python", ["3.11", "3.12"])
@pytest.mark.parametrize(
    "system", ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_39"]
)
def test_all_that_it_needs_has_wheels(system, python):
    def resolve(*words, **more):
        command = [uv.find_uv_bin(), "pip", "compile", "-q", "--only-binary", ":all:", *words]
        return subprocess.run(command, capture_output=True, text=True, cwd=ROOT, **more)

    if resolve("-", input="numpy").returncode:
        pytest.skip("the package index cannot be reached")
    flags = ("--extra", "webcam", "--python-platform", system, "--python-version", python)
    found = resolve("pyproject.toml", *flags)
    assert found.returncode == 0, found.stderr
    assert "\nopen3d==0.19" in found.stdout
    assert ("\npybullet==" in found.stdout) == ("linux" in system and python == "3.11")


@on_linux
@pytest.mark.parametrize("flags", [("--background", "none"), ("--quality", "fine")])
@pytest.mark.thorough
def test_a_hidden_window_draws_what_no_window_does(flags, tmp_path):
    (path := tmp_path / "p.csv").write_text("time,x,y\n0,0,1\n0.2,0.6,1.5\n")
    words = ["perform", "dancer", "--path", path, "--fps", 10, "--size", "200x300", *flags, "-o"]
    run(*words, f"{tmp_path}/plain/")
    forced = "import os; os.environ['SPATIALKEY_RENDER'] = 'window'"
    assert "needs a display" in run(*words, tmp_path / "a.webm", status=2, before=forced).stderr
    with virtual_display((160, 120)) as display:
        run(*words, f"{tmp_path}/window/", before=f"{forced}; os.environ['DISPLAY'] = '{display}'")
    plain, window = (
        np.array([Image.open(f) for f in sorted((tmp_path / name).iterdir())], int)
        for name in ("plain", "window")
    )
    assert np.abs(plain - window).mean() < 0.2 * np.abs(plain[0] - plain[-1]).mean()


@pytest.mark.parametrize("name", ["con.glb", "NUL", "aux.take.json", "a:b.glb", "what?.glb", "a."])
def test_a_name_that_windows_would_misread_is_refused(name, windows, tmp_path):
    with pytest.raises(SpatialkeyError, match="Windows does not allow this name"):
        writing.write_atomically(tmp_path / name, "new")
    writing.write_atomically(tmp_path / "console.glb", "new")
    assert [each.name for each in tmp_path.iterdir()] == ["console.glb"]


@pytest.mark.parametrize("refusals", [3, 1000])
def test_a_file_that_is_open_is_waited_for_and_else_the_new_one_goes_beside_it(
    refusals, windows, tmp_path, monkeypatch
):
    (file := tmp_path / "take.glb").write_text("old")
    tries, move = iter(range(refusals)), Path.replace

    def replace(source, target):
        if target == file and next(tries, None) is not None:
            raise PermissionError(13, "Access is denied")
        return move(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    if refusals < 10:
        writing.write_atomically(file, "new")
        wanted = {"take.glb": "new"}
    else:
        with pytest.raises(SpatialkeyError, match=r"open in another program.* in take\.new\.glb"):
            writing.write_atomically(file, "new")
        wanted = {"take.glb": "old", "take.new.glb": "new"}
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == wanted


def test_windows_is_asked_for_timers_of_a_millisecond(windows, monkeypatch):
    asked = []
    library = {"winmm": SimpleNamespace(timeBeginPeriod=asked.append)}
    monkeypatch.setattr(ctypes, "WinDLL", library.get, raising=False)
    timers.sharpen_timers.__wrapped__()
    assert asked == [1]


@on_linux
def test_keep_alive_is_set_under_its_name_on_macos(monkeypatch):
    number = socket.TCP_KEEPIDLE
    monkeypatch.delattr(socket, "TCP_KEEPIDLE")
    monkeypatch.setattr(socket, "TCP_KEEPALIVE", number, raising=False)
    with socket.create_server(("127.0.0.1", 0)) as server:
        (client := VrpnClient(Address(*server.getsockname()), print)).read()
        assert client.socket.getsockopt(socket.IPPROTO_TCP, number) == 2
        client.close()


def test_with_no_pybullet_it_sets_up_and_performs_and_says_how_to_get_it(tmp_path):
    run("compile", before=NO_BULLET)
    (path := tmp_path / "p.csv").write_text("time,x,y\n0,0,1\n0.2,0.6,1.5\n")
    words = ("perform", "dancer", "--path", path, "-o", tmp_path / "a.glb")
    assert "spatialkey doctor" in run(*words, before=NO_BULLET).stderr
    assert (tmp_path / "a.glb").exists()


@on_linux
def test_the_doctor_tells_what_works_and_cures_what_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sitecustomize.py").write_text(NO_BULLET)
    (tmp_path / "mido.py").write_text("import os; os.abort()")
    (tmp_path / "show.recording.csv").write_text("time,space,x,y,z\n")
    changed = {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}", "SPATIALKEY_MODELS": str(tmp_path)}
    before = f"import os; os.environ.update({changed})"
    checks = json.loads(run("doctor", "--json", before=before).stdout)["checks"]
    assert all(checks[name]["works"] for name in ("video", "lip sync", "autosave"))
    for name, cure in {
        "window": "DISPLAY is not set",
        "physics": "and then run: ",
        "webcam": "hand_landmarker.task",
        "MIDI": "it crashed; plug",
        "recordings": "show.recording.csv",
    }.items():
        assert not checks[name]["works"]
        assert cure in checks[name]["says"]


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
def test_the_powershell_twin_passes_on_its_arguments_and_its_status():
    def through(script):
        return subprocess.run(
            ["pwsh", "-Command", script], cwd=ROOT, capture_output=True, text=True
        )

    posed = through("./run.ps1 pose dancer --at 0.2,1.1,0.6")
    assert posed.stdout == run("pose", "dancer", "--at", "0.2,1.1,0.6").stdout != ""
    assert through("./run.ps1 info nothing; exit $LASTEXITCODE").returncode == 2
