"""Run as a program: saves over an old file, and is killed at each step of that in turn.

A step is any call that opens, writes, renames or removes. Prints what each kill left.
"""

import json
import os
import shutil
import signal
import sys
import threading
import warnings
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

import spatialkey as sk
from spatialkey.document.autosave import Autosave
from spatialkey.document.clips import open_motions
from spatialkey.document.document import Document
from spatialkey.document.memory import remember
from spatialkey.document.saving import save_project
from spatialkey.export.animation import export_take
from spatialkey.export.pictures.encoding import encode
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.transition_file import load_repertoire, save_repertoire
from spatialkey.tracking import appender
from spatialkey.tracking.calibration.file import load_calibration, save_calibration
from spatialkey.tracking.profile import load_profile, save_profile
from spatialkey.volumetric.display import Swept, Voxels
from spatialkey.volumetric.folder import write_folder
from spatialkey.volumetric.packed import write_packed
from spatialkey.volumetric.voxon import write_voxon
from tests.volumetric.geometry import drawn

STORED = Path(__file__).parent / "stored" / "1"
CALLS = {"open", "write", "replace", "rename", "unlink", "rmdir", "mkdir", "fsync", "chmod"}


def killed_at(step, save, path):
    """Says whether the save was cut short. Only every so many of a file's writes count."""
    if not (child := os.fork()):
        steps, writes = count(), count()

        def watch(frame, event, function):
            if event == "c_return" and function.__name__ in CALLS:
                counts = function.__name__ != "write" or next(writes).bit_count() < 2
                if counts and next(steps) == step:
                    os.killpg(0, signal.SIGKILL)

        os.setpgid(0, 0)  # Its own group, which any ffmpeg that it starts is in too.
        threading.setprofile(watch)
        sys.setprofile(watch)
        save(path)
        os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def content(path):
    if path.is_file():
        return path.read_bytes()
    with sk.load_volumes(path) as read:
        return [read.manifest, *(read.points(n)[0].tolist() for n in range(len(read)))]


def outcomes(path, save, first=lambda path: path.write_text("old")):
    first(path)
    old = content(path)
    save(path)
    new, found = content(path), []
    for step in count():
        if path.is_dir():
            shutil.rmtree(path)
        first(path)
        cut = killed_at(step, save, path)
        if path.is_dir():  # The next export must not lose it either.
            left = content(path)
            try:
                write_folder(path, (1 / 0 for _ in "x"))
            except ZeroDivisionError:
                assert content(path) == left
        found.append("old" if (left := content(path)) == old else "new" if left == new else "?")
        if not cut:
            return found


def lines(path):
    file = appender.Appender(path, "time,x,y\n", lambda news: None)
    file.add("0,0,0\n")
    file.close()


def main(folder):
    warnings.simplefilter("ignore")
    os.environ["XDG_STATE_HOME"] = str(folder)
    (folder / "spatialkey" / "memory").mkdir(parents=True)
    appender._FLUSH_SECONDS = 5
    project = load_project(STORED / "plain.json")
    moves = load_repertoire(STORED / "transitions.json", open_motions)
    take, pictures = project.takes[0], np.zeros((2, 16, 16, 3), np.uint8)

    def autosave(path):
        autosaver = Autosave(folder)
        autosaver._file = path
        autosaver.keep(Document(project), project)
        autosaver.wait()

    def volumes(display, count=2):
        return [drawn([(0, 0, 0), (3, n + count, 2)], display) for n in range(count)]

    savers = {
        "layout.json": lambda path: save_project(path, project),
        "two.json": lambda path: save_project(
            path, project.with_actor(replace(project.lead, name="b"))
        ),
        "moves.json": lambda path: save_repertoire(path, moves),
        "stage.json": lambda p: save_calibration(p, load_calibration(STORED / "calibration.json")),
        "mine.toml": lambda path: save_profile(path, load_profile("osc")),
        "spatialkey/memory/export.json": lambda path: remember("export", {"rate": "24"}),
        "recording.csv": lines,
        "autosave.json": autosave,
        "a.skv": lambda path: write_packed(path, volumes(Swept(2, 16))),
        "a.zip": lambda path: write_voxon(path, volumes(Voxels(16, 16, 16))),
        "a.mp4": lambda path: encode(path, pictures, (16, 16), 10),
    }
    savers |= {f"take.{s}": lambda path: export_take(take, path, 4) for s in ("glb", "bvh", "csv")}
    found = {name: outcomes(folder / name, save) for name, save in savers.items()}
    found["slices"] = outcomes(
        folder / "slices",
        lambda path: write_folder(path, volumes(Swept(1, 16))),
        lambda path: write_folder(path, volumes(Swept(2, 16), 3)),
    )
    print(json.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
