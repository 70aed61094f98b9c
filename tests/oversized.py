"""Run as a program: opens small files that ask for too much, each under a cap on memory and time.

Prints what became of each.
"""

import base64
import io
import json
import os
import resource
import shutil
import struct
import sys
import warnings
import zipfile
import zlib
from pathlib import Path

import numpy as np

import spatialkey as sk
from spatialkey.formats.path_file import read_path
from spatialkey.formats.sound_file import load_sound
from spatialkey.tracking.log import read_entries
from spatialkey.tracking.profile import load_profile
from tests.models import arm, bvh, png

STORED = Path(__file__).parent / "stored" / "1"
SEEDS = Path(__file__).parents[1] / "tools" / "fuzz" / "seeds"
SPARE_BYTES, SECONDS = 400 << 20, 5


def gltf(change):
    def load(file):
        change(model := arm())
        sk.load_character(model.write(file))

    return load


def instances(model, nodes, vertices=3, **primitive):
    mesh = model.mesh(np.zeros((vertices, 3)), **primitive)
    model["scenes"][0]["nodes"] += range(4, 4 + nodes)
    model["nodes"] += [{"mesh": mesh}] * nodes


def sparse(model):
    places = {"bufferView": 0, "componentType": 5121}
    patch = {"count": 10**10, "indices": places, "values": {"bufferView": 0}}
    model["accessors"][0]["sparse"] = patch


def empty_keys(model):
    model.animate(2, "scale", [0], [[1, 1, 1]])
    model["accessors"][-2] = {"componentType": 5126, "type": "SCALAR", "count": 10**10}


def repeated_clip(model):
    model.animate(2, "scale", np.arange(20_000), np.ones((20_000, 3)))
    model["animations"] *= 5000


def meshopt(model):
    packed = {"buffer": 0, "byteLength": 36, "mode": "ATTRIBUTES", "byteStride": 12}
    model["bufferViews"][3]["extensions"] = {
        "EXT_meshopt_compression": packed | {"count": 8 * 10**7}
    }


def draco(model):
    four_million = b"\x80\x92\xf4\x01"
    view = model.view(b"DRACO\2\2\1\1\0\0\0" + four_million * 2 + bytes(40))
    packed = {"bufferView": view, "attributes": {"POSITION": 0}}
    model["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": packed}


def picture(model):
    data = bytearray(png([[[0, 0, 0]]]))
    data[16:24] = struct.pack(">II", 12_000, 12_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    model["images"] = [{"uri": "data:;base64," + base64.b64encode(data).decode()}]
    model["textures"] = [{"source": 0}]
    model["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    model["meshes"][0]["primitives"][0]["material"] = 0


def overlapping_views(file):
    model = arm()
    model["bufferViews"] += [model["bufferViews"][model.view(bytes(500_000))]] * 5000
    layout = {"character": model.write(file).name, "spaces": [space(1)]}
    file.with_suffix(".json").write_text(json.dumps(layout))
    file.with_suffix(".csv").write_text("time,x,y\n0,0,0\n")
    sk.perform(*map(file.with_suffix, (".json", ".csv", ".glb")))


def text(read, content):
    def load(file):
        file.write_text(content() if callable(content) else content)
        read(file)

    return load


def skeleton(joints, frames):
    others = "JOINT j\n{\n}\n" * joints
    head = f"HIERARCHY\nROOT r\n{{\nCHANNELS 1 Xposition\n{others}}}\nMOTION\n"
    return f"{head}Frames: {frames}\nFrame Time: 0.01\n" + "0\n" * frames


def space(targets, name="body", pose=None):
    rows = [{"name": str(n), "position": [n, 0], "pose": pose or {}} for n in range(targets)]
    return {"name": name, "targets": rows}


def layout(**keys):
    document = {"character": "dancer", "spaces": [space(1)]} | keys
    return text(sk.load_layout, lambda: json.dumps(document))


def many_poses(file):
    model = arm()
    model["nodes"] += [{}] * 4000
    model["skins"] = [{"joints": [1, 2, *range(4, 4004)]}]
    spaces = [space(2000, str(n), {"rotations": {"upper": [0, 0, 0, 1]}}) for n in range(8)]
    layout(character=model.write(file).name, spaces=spaces)(file.with_suffix(".json"))


def long_take(file):
    layout(takes=[{"name": "a", "cursors": {"body": [[14_000, 0, 0, 0]]}}])(
        file.with_suffix(".json")
    )
    clips = [{"name": "a", "file": file.with_suffix(".json").name}]
    moves = {
        "format": "spatialkey-transitions",
        "version": 1,
        "character": "dancer",
        "clips": clips,
    }
    text(sk.load_cast, json.dumps(moves))(file)


def huge(file):
    with file.open("wb") as stream:
        stream.truncate(2 << 30)
    sk.load_character(file)


def sound(source, at, claim):
    def load(file):
        data = bytearray(source.read_bytes() + bytes(4000))
        data[at : at + len(claim)] = claim
        file.write_bytes(data)
        load_sound(file)

    return load


def packed(method, size):
    def load(file):
        with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
            archive.write(STORED / "slices" / "manifest.json", "manifest.json")
            archive.writestr("volume_00000.bin", bytes(7))
            archive.getinfo("volume_00000.bin").file_size = size
        file.write_bytes(stream.getvalue())
        sk.load_volumes(file).points(0)

    return load


def white_slices(file):
    manifest = json.loads((STORED / "slices" / "manifest.json").read_text())
    (file / "volume_00000").mkdir(parents=True)
    (file / "manifest.json").write_text(json.dumps(manifest | {"slices": 500, "size": 2048}))
    white = png(np.full((2048, 2048), 255))
    for index in range(500):
        (file / "volume_00000" / f"slice_{index:03d}.png").write_bytes(white)
    sk.load_volumes(file).points(0)


def path(content):
    return text(lambda file: read_path(file, ["body"]), content)


UNFOLDS = "unfolds past the limit"
CAST = {
    "format": "spatialkey-cast",
    "version": 1,
    "members": [{"name": "a", "layout": "face"}] * 999,
}
# Each case, and words of the message that it must get.
CASES = {
    "file": (huge, "limit of 1024 MB"),
    "accessor": (gltf(lambda g: g["accessors"][3].update(count=4 * 10**6)), UNFOLDS),
    "sparse": (gltf(sparse), "do not fit"),
    "keys": (gltf(empty_keys), "more than the file has bytes"),
    "vertices": (gltf(lambda g: instances(g, 10_000, 1000)), "5,000,000 vertices"),
    "instances": (gltf(lambda g: instances(g, 4000, 1000)), UNFOLDS),
    "parts": (gltf(lambda g: instances(g, 50_000)), "20,000 parts"),
    "nodes": (gltf(lambda g: instances(g, 100_000)), "limit is 100000"),
    "triangles": (
        gltf(lambda g: instances(g, 1000, indices=g.data([0] * 90_000, "u1"))),
        "10,000,000 triangles",
    ),
    "morphs": (gltf(lambda g: instances(g, 1, 60_000, targets=[{}] * 4000)), "times morphs"),
    "clips": (gltf(repeated_clip), UNFOLDS),
    "meshopt": (gltf(meshopt), "unpacks to over"),
    "draco": (gltf(draco), "unpacks to over"),
    "picture": (gltf(picture), "8192 pixels a side"),
    "views": (overlapping_views, "repeats its data"),
    "frames": (
        text(sk.load_character, bvh([[0] * 9]).replace("Frames: 1", "Frames: 9999999999")),
        "ends after 1 of",
    ),
    "idle joints": (text(sk.load_character, lambda: skeleton(4000, 100_000)), UNFOLDS),
    "joints": (text(sk.load_character, lambda: skeleton(5000, 1)), "4096 joints"),
    "nesting": (layout(note=json.loads("[" * 101 + "]" * 101)), "100 levels"),
    "lists": (text(sk.load_layout, lambda: '{"a":[' + "[]," * 10**7), "lists and objects"),
    "targets": (layout(spaces=[space(2001)]), "limit is 2000"),
    "spaces": (layout(spaces=[space(1)] * 65), "64 spaces"),
    "takes": (layout(takes=[{}] * 1001), '1,000 in "takes"'),
    "poses": (many_poses, UNFOLDS),
    "long take": (long_take, "limit of 1800 s"),
    "members": (text(sk.load_cast, json.dumps(CAST)), '128 in "members"'),
    "rows": (path(lambda: "time,x,y\n" + "0,0,0\n" * 5_000_001), "5,000,000 rows"),
    "cells": (path(lambda: "time,x,y" + "," * 900 + "\n0,0,0" * 10**6), "cells"),
    "columns": (path("time,x,y" + ",a" * 40_000 + "\n0,0,0"), "1,000 columns"),
    "digits": (path("time,x,y\n0,0," + "1" * 100_000 + "x"), "not a finite number"),
    "wildcards": (text(load_profile, '[[message]]\naddress = "/*a*a*a*a*b"'), "limit of 2 *"),
    "silence": (text(lambda f: list(read_entries(f)), '{}\n[20000000, "end"]\n'), "silent hours"),
    "slow wav": (
        sound(STORED / "click.wav", 24, struct.pack("<IIHH4sI", 1, 1, 1, 8, b"data", 4400)),
        "3600 s",
    ),
    "long flac": (sound(SEEDS / "tone.flac", 22, b"\x7f\0\0\0"), "3600 s"),
    "record": (packed(zipfile.ZIP_DEFLATED, 500 << 20), "larger than the limit"),
    "bzip2": (packed(zipfile.ZIP_BZIP2, 7), "other than deflate"),
    "lit": (white_slices, "lit pixels"),
}


def capped(load, file):
    """In a child, which may take so much more memory and time than it starts with."""
    if child := os.fork():
        status = os.waitpid(child, 0)[1]
        return file.with_name("said").read_text() if status == 0 else f"ended with {status}"
    data = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (data + SPARE_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS,) * 2)
    try:
        load(file)
        said = "it was read"
    except Exception as error:
        said = f"{type(error).__name__}: {error}"
    file.with_name("said").write_text(said)
    os._exit(0)


def main(folder):
    warnings.simplefilter("error", sk.SpatialkeyWarning)
    sk.load_layout  # noqa: B018 (Imports all else, once.)
    found = {}
    for name, (load, _) in CASES.items():
        (folder / name).mkdir()
        found[name] = capped(load, folder / name / "input")
        shutil.rmtree(folder / name)
    print(json.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
