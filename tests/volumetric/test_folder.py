"""A folder of slices, when it is not empty and when things go wrong."""

import errno
import json
from pathlib import Path

import pytest

from spatialkey.base.errors import SpatialkeyError
from spatialkey.volumetric.display import Swept
from spatialkey.volumetric.folder import write_folder
from spatialkey.volumetric.packed import write_packed
from tests.volumetric.geometry import drawn


def volumes(count, slices=3):
    return [drawn([(0, 0, 0), (5, n, 3)], Swept(slices, 16)) for n in range(count)]


def content(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def fail_at(monkeypatch, method, call, error):
    original, calls = getattr(Path, method), []

    def failing(*arguments):
        calls.append(1)
        if len(calls) == call:
            raise error
        return original(*arguments)

    monkeypatch.setattr(Path, method, failing)


def test_a_new_export_replaces_all_of_the_old_one_and_nothing_else(tmp_path):
    used, fresh = tmp_path / "used", tmp_path / "fresh"
    write_folder(used, volumes(4, slices=5))
    (used / "notes.txt").write_text("mine")
    (used / "volume_00003" / ".DS_Store").touch()
    (used / ".spatialkey-unfinished" / "part").mkdir(parents=True)
    write_folder(used, volumes(2))
    write_folder(fresh, volumes(2))
    assert content(used) == content(fresh) | {"notes.txt": b"mine"}


@pytest.mark.parametrize("name", ["manifest.json", "volume_00007/notes.txt", "volume_00001"])
def test_what_may_be_someones_own_is_never_replaced(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    before = content(tmp_path)
    with pytest.raises(SpatialkeyError, match=f"{name}: this is not from an export"):
        write_folder(tmp_path, volumes(1))
    assert content(tmp_path) == before


def test_a_full_disk_leaves_only_whole_volumes(tmp_path, monkeypatch):
    write_folder(tmp_path / "two", volumes(2))
    fail_at(monkeypatch, "write_bytes", 8, OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(SpatialkeyError, match="cut: cannot write: no space left"):
        write_folder(tmp_path / "cut", volumes(4))
    assert content(tmp_path / "cut") == content(tmp_path / "two")
    assert json.loads((tmp_path / "cut" / "manifest.json").read_text())["volumes"] == 2


@pytest.mark.parametrize("call", range(1, 11))
def test_an_interruption_at_any_step_keeps_the_earlier_export(tmp_path, monkeypatch, call):
    write_folder(tmp_path, volumes(2, slices=4))
    before = content(tmp_path)
    fail_at(monkeypatch, "replace", call, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path, volumes(2))
    assert content(tmp_path) == before


def test_two_exports_cannot_share_a_folder(tmp_path):
    def meanwhile():
        with pytest.raises(SpatialkeyError, match="another export"):
            write_folder(tmp_path, volumes(3))
        yield from volumes(1)

    write_folder(tmp_path, meanwhile())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["manifest.json", "volume_00000"]


def test_an_interrupted_packed_file_leaves_the_old_one(tmp_path):
    def interrupted():
        yield from volumes(2)
        raise KeyboardInterrupt

    (tmp_path / "take.skv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_packed(tmp_path / "take.skv", interrupted())
    assert content(tmp_path) == {"take.skv": b"old"}
