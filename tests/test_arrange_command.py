"""`spatialkey arrange` and `sk.arrange`."""

import json
import subprocess
import sys

import numpy as np
import pytest

import spatialkey as sk
from spatialkey.cli.main import main


def positions(document):
    return np.array([target["position"] for target in document["spaces"][0]["targets"]])


def test_arranging_and_restoring_keep_everything_else(tmp_path, capsys):
    source, out = tmp_path / "in.json", tmp_path / "out.json"
    sk.load_layout("dancer-3d").save(source)
    document = json.loads(source.read_text())
    document["notes"] = document["spaces"][0]["targets"][2]["colour"] = "red"
    document["takes"] = [{"name": "one", "cursors": {"body": [[0, 0, 1, 0], [1, 1, 1, 1]]}}]
    source.write_text(json.dumps(document))

    words = ["--view", "-1,0,0", "--clusters", "auto", "--flatten", "--name", "mouse"]
    assert main(["arrange", str(source), "-o", str(out), *words]) == 0
    assert "11 are now" in capsys.readouterr().out
    saved = json.loads(out.read_text())
    assert (saved["arrangement"], saved["view"]) == ("mouse", [-1, 0, 0])
    assert positions(saved)[:, 0] == pytest.approx(positions(document)[:, 0].mean())
    assert saved["notes"] == saved["spaces"][0]["targets"][2]["colour"] == "red"
    assert np.array_equal(positions(saved["takes"][0]), positions(document))
    in_python = sk.arrange(sk.load_layout(source), "side", "auto", flatten=True)
    assert np.array_equal([*in_python.targets["body"].values()], positions(saved))

    assert main(["arrange", str(out), "-o", str(out), "--restore", "original"]) == 0
    restored = json.loads(out.read_text())
    assert restored["spaces"] == document["spaces"]
    assert [other["name"] for other in restored["arrangements"]] == ["mouse"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--view frnt", 'did you mean "front"'),
        ("--view 0,0,0", "not all zero"),
        ("--view 1,2", "three"),
        ("--view 1,nan,2", "not a finite number"),
        ("--clusters 0", "count from 1"),
        ("--clusters 2.5", "count from 1"),
        ("--space bdy", 'did you mean "body"'),
        ("--name original", "already"),
        ("--restore mouse", 'no arrangement "mouse"'),
        ("--restore original --flatten", "does not go with --flatten"),
    ],
)
def test_bad_input_is_one_line_and_leaves_the_output(tmp_path, capsys, words, message):
    out = tmp_path / "out.json"
    out.write_text("precious")
    assert main(["arrange", "dancer-3d", "-o", str(out), *words.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert out.read_text() == "precious"


@pytest.mark.parametrize("clusters", [0, -1, 1.5, True, "many"])
def test_python_refuses_a_bad_count(clusters):
    with pytest.raises(sk.SpatialkeyError, match="clusters"):
        sk.arrange("dancer-3d", clusters=clusters)


def test_other_commands_do_not_pay_for_scikit_learn_or_open3d():
    script = (
        "import sys, spatialkey as sk; from spatialkey.cli.main import main, parser_for;"
        "parser_for(None).format_help(); sk.arrange; assert main(['pose', 'dancer']) == 0;"
        "assert not {'sklearn', 'open3d'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_even_gives_every_target_room_beside_the_character(tmp_path, capsys):
    assert main(["arrange", "dancer-walk", "--even", "-o", str(tmp_path / "even.json")]) == 0
    layout = sk.load_layout(tmp_path / "even.json")
    places = positions(json.loads((tmp_path / "even.json").read_text()))
    assert f"{len(places)} are now" in capsys.readouterr().out
    gaps = np.linalg.norm(places[:, None] - places, axis=2) + np.diag(np.full(len(places), np.inf))
    np.testing.assert_allclose(gaps.min(axis=1), gaps.min(), rtol=1e-3)
    body = layout.character.vertices(layout.pose())
    assert places[:, 0].min() > body[:, 0].max()
    assert places[:, 1].min() > body[:, 1].min()
