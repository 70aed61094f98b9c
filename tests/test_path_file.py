import numpy as np
import pytest

from spatialkey import SpatialkeyError
from spatialkey.formats.path_file import read_path, write_path
from spatialkey.motion.path import CursorPath, Curve

CLEAN = "time,x,y,z\n0,0,1,0.5\n0.5,-1.25,1,0.5\n2,1,0,0\n"


@pytest.fixture
def read(tmp_path):
    def read(text, spaces=("body", "face")):
        (tmp_path / "p.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_path(tmp_path / "p.csv", spaces)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.upper().replace(",", " , "),
        CLEAN.replace(",", "  "),
        CLEAN.replace("\n", ",,\n,,,,,\n\n"),
        "Take 3, Tuesday\n\n" + CLEAN + "# the end\n",
        CLEAN.replace("-", "−").replace("0.5", '"0,5"'),
        "Time (ms),Z [cm],note,x,y\n0,50,up,0,1\n500,50,,-1.25,1\n2000,0,down,1,0",
    ],
    ids=range(11),
)
def test_paths_read_the_same_however_they_were_saved(read, text):
    curve = read(text).cursors["body"]
    assert curve.times.tolist() == [0, 0.5, 2]
    assert curve.values.tolist() == [[0, 1, 0.5], [-1.25, 1, 0.5], [1, 0, 0]]


def test_the_cursor_moves_straight_and_holds_at_the_ends(read):
    path = read("time,space,x,y\n1,face,0,0\n3,Face,2,4\n0,body,7,7\n")
    assert [path.at(t)["face"].tolist() for t in (0, 1.5, 9)] == [[0, 0, 0], [0.5, 1, 0], [2, 4, 0]]
    assert path.duration == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,x,y\n0,0,0\n2,0,0\n\n1,0,0", "line 5: time runs backwards, from 2 to 1"),
        ("time,x,y\n0,nan,0", 'line 2, column x: "nan" is not a finite number'),
        ("time,x,y\n#N/A,1,1\n1,0,0", 'line 2, column time: "#N/A" is not'),
        ("time,x,y\n0,1", "line 2, column y: a number is missing"),
        ("time,x,y\n0,0,5,1,5", "line 2: more values .* decimal commas"),
        ("time;x;y\n0;0.5;0\n1;0.7;0\n2;1,250;0", "line 4, column x: .* ambiguous"),
        ('time (ms),x,y\n750,0,0\n"1,250",0,0', "line 3, column time: .* ambiguous"),
        ("time;x;y\n0;0,5;0\n1;0,7;1.250", "line 3, column y: .* ambiguous"),
        ("time,x,why\n0,0,0", 'line 1: the header has no column "y"'),
        ("time,space,x,y\n0,bdy,0,0", 'line 2: no space "bdy"; did you mean "body"'),
        ("time,x,y\n1e9,0,0", "outside 0 to"),
        ("time (frames),x,y\n1,0,0", "the unit must be"),
        ("time,x,y\n", "no rows"),
        ("", "empty"),
    ],
)
def test_faults_are_named(read, text, cause):
    with pytest.raises(SpatialkeyError, match=f"p.csv: .*{cause}"):
        read(text)


@pytest.mark.parametrize("name", ["=SUM(A1)", 'a, "b"', "顔", "'quoted"])
def test_written_paths_read_back_and_names_stay_text(tmp_path, name):
    rng = np.random.default_rng(0)
    cursor, travel = (Curve(np.array([0, 0.1]), rng.normal(size=(2, n))) for n in (3, 4))
    write_path(tmp_path / "p.csv", CursorPath({name: cursor}, travel))
    assert ",=" not in (tmp_path / "p.csv").read_text("utf-8")
    path = read_path(tmp_path / "p.csv", ["other", name])
    assert np.array_equal(path.cursors[name].values, cursor.values)
    assert np.array_equal(path.travel.values, travel.values)
