"""What an output takes the place of."""

import os
import shutil
import sys
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

import spatialkey as sk
from spatialkey.base.errors import SpatialkeyWarning
from spatialkey.base.files import versions
from spatialkey.base.files.writing import write_atomically
from spatialkey.cli.main import main
from spatialkey.document.document import Document
from spatialkey.document.earlier import open_version
from spatialkey.export.pictures.numbered import write_numbered
from spatialkey.formats.layout.reader import load_project
from spatialkey.volumetric.display import Swept
from spatialkey.volumetric.folder import write_folder
from tests.conftest import ROOT
from tests.keeping.helpers import ends, layout_with_takes, take_to
from tests.volumetric.geometry import drawn

STORED = ROOT / "tests" / "stored" / "1"


@pytest.mark.parametrize(
    "words",
    [
        ["new", "biped"],
        ["embed", STORED / "take.bvh", "--targets", 3],
        ["join", STORED / "take.bvh"],
        ["calibrate", "--pairs", STORED / "pairs.csv"],
        ["retarget", "dancer", "biped"],
        ["arrange", "dancer"],
    ],
    ids=lambda words: words[0],
)
def test_a_layout_with_takes_is_kept_beside_what_replaces_it(words, tmp_path, capsys):
    layout_with_takes(made := tmp_path / "made.json", 0.5)
    (file := tmp_path / "shot.json").write_bytes(old := made.read_text().encode("utf-16"))
    assert main([*map(str, words), "-o", str(file)]) == 0
    assert "kept as shot.former.json" in capsys.readouterr().err
    assert (tmp_path / "shot.former.json").read_bytes() == old != file.read_bytes()
    assert main([*map(str, words), "-o", str(file)]) == 0  # The same again loses nothing.
    assert len(list(tmp_path.iterdir())) == 3


def test_an_input_is_kept_and_so_is_each_earlier_one(tmp_path, capsys):
    texts = [f"Time;X;Y;note\n0;0;1;take {n}\n0,1;0,5;1;\n" for n in (1, 2)]
    for text in texts:
        (file := tmp_path / "p.csv").write_text(text)
        assert main(["perform", "dancer", "--path", str(file), "-o", str(file)]) == 0
    assert "kept as p.former_2.csv" in capsys.readouterr().err
    assert [(tmp_path / f"p.former{n}.csv").read_text() for n in ("", "_2")] == texts


def test_an_export_and_a_layout_that_goes_on_leave_nothing_beside_them(tmp_path, capsys):
    file = layout_with_takes(tmp_path / "shot.json", 0.5, 0.25)
    for take in ("take 1", "take 2"):
        assert main(["perform", str(file), "--take", take, "-o", str(tmp_path / "a.glb")]) == 0
        sk.load_character(tmp_path / "a.glb")
    assert main(["arrange", str(file), "--view", "side", "-o", str(file)]) == 0
    sk.arrange(file, "top").save(file)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a.glb", "shot.json"]
    assert not capsys.readouterr().err
    assert len(versions.versions_of(file)) == 2


def record(document, x):
    document.edit("record", project=document.project.with_take(take_to(document.project, x)))


def test_two_programs_that_save_one_layout_keep_each_other_s_takes(tmp_path):
    file = layout_with_takes(tmp_path / "shot.json", 0.125)
    first, second = Document.open(file), Document.open(file)
    record(first, 0.25)
    first.save()
    second.edit("delete", project=replace(second.project, takes=()))
    record(second, 0.5)
    record(second, 0.75)
    with pytest.warns(SpatialkeyWarning, match='another program.*"take 2_2".*shot.former.json'):
        second.save()
    assert ends(load_project(file)) == {"take 1": 0.5, "take 2": 0.75, "take 2_2": 0.25}
    assert ends(load_project(tmp_path / "shot.former.json")) == {"take 1": 0.125, "take 2": 0.25}
    assert (second.modified, second.take.name) == (False, "take 2")
    with pytest.warns(SpatialkeyWarning, match="another program"):
        first.save()
    assert sorted(ends(load_project(file)).values()) == [0.125, 0.25, 0.5, 0.75]


def test_a_script_does_not_drop_a_take_that_was_recorded_while_it_ran(tmp_path):
    file = layout_with_takes(tmp_path / "shot.json")
    layout, studio = sk.load_layout(file), Document.open(file)
    record(studio, 0.25)
    studio.save()
    for name in ("a", "b"):
        layout = layout.with_target("body", name, (ord(name), 0), layout.pose())
        with pytest.warns(SpatialkeyWarning, match="another program"):
            layout.save(file)
        assert ends(load_project(file)) == {"take 1": 0.25}


def test_the_history_is_bounded_and_reopens_with_the_file_s_own_character(tmp_path, monkeypatch):
    monkeypatch.setattr(versions, "MOST_VERSIONS", 3)
    monkeypatch.setattr(versions, "state_folder", lambda: tmp_path / "state")
    shutil.copy(ROOT / "characters" / "lamp.glb", tmp_path / "own.glb")
    (document := Document.open(tmp_path / "own.glb")).save(file := tmp_path / "shot.json")
    for second in range(1, 6):
        os.utime(file, (second, second))
        record(document, second)
        document.save()
    kept = versions.versions_of(file)
    assert [version.saved / 1e9 for version in kept] == [5, 4, 3]
    earlier = open_version(document, kept[-1])
    assert (list(ends(earlier.project).values()), earlier.modified) == ([1, 2], True)
    monkeypatch.setattr(versions, "MOST_BYTES", file.stat().st_size + kept[0].size)
    earlier.save()
    assert [len(open_version(earlier, v).project.takes) for v in versions.versions_of(file)] == [
        5,
        4,
    ]
    assert sorted(each.name for each in tmp_path.iterdir()) == ["own.glb", "shot.json", "state"]


@pytest.mark.parametrize(
    "write",
    [
        lambda folder: write_atomically(folder / "a.txt", "new"),
        lambda folder: write_numbered(folder, np.zeros((1, 2, 2, 3), np.uint8), 1),
        lambda folder: write_folder(folder, [drawn([(0, 0, 0), (3, 2, 2)], Swept(1, 16))]),
    ],
)
def test_ctrl_c_just_after_anything_is_made_leaves_no_scratch(write, tmp_path):
    for step in count():
        (folder := tmp_path / str(step)).mkdir()
        steps = count()

        def watch(frame, event, function, step=step, steps=steps):
            makes = event == "c_return" and function.__name__ in ("mkdir", "open", "write")
            if makes and next(steps) == step:
                raise KeyboardInterrupt

        sys.setprofile(watch)
        try:
            write(folder)
            break
        except KeyboardInterrupt:
            assert not list(folder.glob(".*")), step
        finally:
            sys.setprofile(None)
    assert step > 1
