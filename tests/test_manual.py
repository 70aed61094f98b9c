"""The manual's commands, programs and scenes run, in each page's order, and its links work.

The files that a reader would bring are stood in for, and bundled paths are cut short. With no
display, a command that opens a window must get as far as asking for one. Every address becomes a
free port on loopback. Guided set-ups are only parsed here; `tests/tracking` goes through them.
"""

import re
import shlex
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from spatialkey.cli.main import main, parser_for
from spatialkey.document.opening import choose_take
from spatialkey.export.animation import export_take
from spatialkey.formats.gltf.writer import write_glb
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.scene.reader import parse_scene
from tests.conftest import ROOT, run
from tests.playing import poses_of

PAGES = {page.stem: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
MOTIONS = {"walk": "walk", "zombie-walk": "walk", "dance": "dance", "jumping": "jump"}
# These search, plan or render at length.
SLOW = ("characters-bundled", "scenes-bundled", "scenes", "transitions", "volumetric", "rendering")
# What keeps a command short.
BRIEFLY = {
    "live": ["--duration", "0.3", "--headless"],
    "monitor": ["--duration", "0.3"],
    "simulate": ["--duration", "0.3"],
    "cast": ["--duration", "2.5"],
    "embed": ["--targets", "3"],
}


def blocks(page):
    return re.findall(r"(?ms)^```(sh|python|toml)\n(.*?)^```", PAGES[page].read_text("utf-8"))


@pytest.fixture(scope="module")
def brought(tmp_path_factory):
    folder = tmp_path_factory.mktemp("brought")
    (folder / "layouts").mkdir()
    for path in (ROOT / "layouts").glob("*.csv"):
        head, *rows = path.read_text().splitlines()
        early = [row for row in rows if float(row.split(",")[0]) < 0.35]
        (folder / "layouts" / path.name).write_text("\n".join([head, *early]))
    shutil.copytree(ROOT / "characters", folder / "characters")
    for name in ("hero.glb", "my-character.glb"):
        shutil.copy(ROOT / "characters" / "biped.glb", folder / name)
    for name, motion in MOTIONS.items():
        path = shutil.copy(folder / "layouts" / f"dancer-{motion}.csv", folder)
        shutil.copy(ROOT / "layouts" / f"dancer-{motion}.json", folder / f"dancer-{motion}")
        take = choose_take(load_project(f"dancer-{motion}"), path, None, None)
        export_take(take, folder / f"{name}.bvh")
    steps = (ROOT / "layouts" / "dancer-walk.csv").read_text().splitlines()
    (folder / "dancer-walk.csv").write_text("\n".join(steps[: len(steps) // 3]))
    write_glb(folder / "knight.glb", take.lead.actor.character, poses_of(take, 10), 10, "Cheer")
    shutil.copy(ROOT / "trackers" / "vicon-udp.toml", folder / "mine.toml")
    shutil.copy(ROOT / "tests" / "stored" / "1" / "calibration.json", folder / "room.json")
    return folder


def free_address():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def run_python(words):
    """These rewrite the project's own files, so they get a copy of those, and no time to search."""
    if not (copy := Path("checkout")).exists():
        for name in ("tools", "characters", "layouts", "scenes", "stages"):
            shutil.copytree(ROOT / name, copy / name)
    briefly = ["--seconds", "0"] * ("--seconds" in words)
    subprocess.run([sys.executable, *words, *briefly], cwd=copy, check=True, capture_output=True)


def perform(line):
    program, *words = shlex.split(line.split(" &")[0], comments=True)
    if words[:1] == ["calibrate.py"]:
        program, words[0] = "spatialkey", "calibrate"
    if program.endswith("python"):
        run_python(words)
        return
    if program not in ("spatialkey", "./run"):
        assert (ROOT / program).exists()
        return
    is_command = words and "." not in words[0] and (len(words) > 1 or words[0] == "doctor")
    command = words[0] if is_command else None
    arguments = parser_for(command).parse_args(words[bool(command) :])
    if command == "calibrate" or "--bind" in words:
        return
    while "--send-vmc" in words:  # It can be repeated, so a later one would not replace it.
        del words[(at := words.index("--send-vmc")) : at + 2]
    for flag in ("listen", "to", "send_vmc", "send_volumes"):
        needed = flag in ("listen", "to") and command in ("live", "monitor", "simulate")
        if getattr(arguments, flag, None) or (needed and hasattr(arguments, flag)):
            words += [f"--{flag.replace('_', '-')}", free_address()]
    if (output := getattr(arguments, "output", None) or "").endswith((".mp4", ".gif")):
        words += ["--fps", "1"] * hasattr(arguments, "fps")
    if command is None or (command in ("play", "cast") and not output):
        assert "display" in run(*words, status=2).stderr
        return
    words += BRIEFLY.get(command, ())
    if command == "live" or output.endswith((".mp4", ".gif", ".webm", "/")):
        run(*words)
    else:  # Starting the program would take longer than most of these do.
        assert main(words) == 0


@pytest.mark.filterwarnings("ignore:.*cannot hold morphs")
@pytest.mark.parametrize(
    "page",
    [pytest.param(p, marks=[pytest.mark.thorough] * (p in SLOW)) for p in PAGES if blocks(p)],
)
def test_what_a_page_shows_runs(page, brought, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(brought, tmp_path / "work"))
    for kind, text in blocks(page):
        if kind == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                perform(line)
        elif kind == "python":
            subprocess.run([sys.executable, "-c", text], check=True)
        elif page == "scene-files":
            parse_scene(text, tmp_path / "scene.toml")


def test_each_command_in_a_sentence_or_a_table_exists():
    text = "".join(page.read_text("utf-8") for page in PAGES.values())
    for module, name in set(re.findall(r"python -m ([\w.]+) ?([a-z_]*)", text)):
        assert find_spec(f"{module}.{name}" if module == "benchmarks" and name else module)
    for command, rest in set(re.findall(r"(?m)(?:`|^ *)spatialkey ([a-z]+) ([^`#\n]*)", text)):
        flags = set(re.findall(r"(?<!\S)--?[a-z][\w-]*", rest))
        assert not flags or flags <= parser_for(command)._option_string_actions.keys(), rest


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    text = re.sub(r"(?s)```.*?```|`[^`]*`", "", PAGES[page].read_text("utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]


def test_the_readme_leads_to_every_page():
    readme = PAGES["README"].read_text("utf-8")
    assert [page for page in PAGES if f"docs/{page}.md" not in readme] == ["README"]
