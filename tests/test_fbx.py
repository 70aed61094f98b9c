"""FBX files that Blender writes, against the GLB that it was given; and compressed glTF."""

import json
import shutil
import subprocess

import DracoPy
import numpy as np
import pytest
from scipy.spatial import KDTree

from spatialkey import SpatialkeyError, SpatialkeyWarning
from spatialkey.control.ready.layout import starter_layout
from spatialkey.export.animation import export_take
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.reader import load_project
from tests.conftest import ROOT, corpus_character, corpus_file
from tests.models import Gltf, png
from tests.test_export import glb_json, read_back, tour
from tests.test_gltf import textured

needs_blender = pytest.mark.skipif(not shutil.which("blender"), reason="Blender is not installed")


def in_blender(source, jobs):
    options = [json.dumps({"filepath": str(file)} | more) for file, more in jobs.items()]
    script = ROOT / "tests" / "make_fbx.py"
    subprocess.run(
        ["blender", "-b", "-P", script, "--", source, *options], check=True, capture_output=True
    )


@needs_blender
@pytest.mark.thorough
def test_scaled_and_rotated_armatures_with_blend_shapes(tmp_path):
    export_take(tour(load_project("dancer").layout), tmp_path / "dance.glb", 24)
    jobs = {
        tmp_path / "default.fbx": {},
        tmp_path / "z-up.fbx": {
            "axis_up": "Z",
            "axis_forward": "Y",
            "apply_scale_options": "FBX_SCALE_ALL",
        },
        tmp_path / "bones only.fbx": {
            "object_types": ["ARMATURE"],
            "primary_bone_axis": "X",
            "secondary_bone_axis": "Y",
        },
    }
    in_blender(tmp_path / "dance.glb", jobs)
    original = load_character(tmp_path / "dance.glb")
    for file in jobs:
        character = load_character(file)
        rows = [character.joint_index(name) for name in original.joint_names]
        assert (character.unit_scale, character.up) == (1, "y")
        for time in (0, 0.25, 0.75):
            ours, wanted = character.sample(time), original.sample(time)
            places = character.joint_positions(ours)[rows]
            assert places == pytest.approx(original.joint_positions(wanted), abs=1e-4), file.name
            if file.stem == "default":
                assert dict(zip(character.morph_names, ours.morphs, strict=True)) == pytest.approx(
                    dict(zip(original.morph_names, wanted.morphs, strict=True)), abs=1e-4
                )
                assert (
                    KDTree(character.vertices(ours)).query(original.vertices(wanted))[0].max()
                    < 1e-3
                )
    take = tour(starter_layout(load_character(tmp_path / "default.fbx")), "supported")
    assert read_back(take, tmp_path / "again.glb")[0] < 1e-4


@needs_blender
def test_textures_are_embedded_or_missed(tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "source" / "skin.png").write_bytes(picture := png(np.full((4, 4, 3), 200)))
    gltf = textured("skin.png")
    del gltf["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"]
    gltf["materials"] = [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    (tmp_path / "away").mkdir()
    jobs = {tmp_path / "away" / "in.fbx": {"path_mode": "COPY", "embed_textures": True}}
    in_blender(
        gltf.write(tmp_path / "source" / "a.gltf"), jobs | {tmp_path / "away" / "out.fbx": {}}
    )
    assert load_character(tmp_path / "away" / "in.fbx").mesh.parts[0].material.image == picture
    with pytest.warns(SpatialkeyWarning, match=r'out\.fbx: texture "skin.png" is missing'):
        load_character(tmp_path / "away" / "out.fbx")


@pytest.mark.parametrize("kept", [20, 5000, 100_000])
def test_a_truncated_fbx_is_refused(tmp_path, kept):
    (tmp_path / "cut.fbx").write_bytes(corpus_file("more/bones.fbx").read_bytes()[:kept])
    with pytest.raises(SpatialkeyError, match=r"cut\.fbx: the FBX is damaged or truncated"):
        load_character(tmp_path / "cut.fbx")


@pytest.mark.parametrize("damaged", [False, True])
def test_draco(tmp_path, damaged):
    points, faces = np.random.default_rng(0).random((4, 3)), np.array([[0, 1, 2], [2, 1, 3]])
    data = DracoPy.encode(points, faces, quantization_bits=16)
    number = DracoPy.decode(data).attributes[0]["unique_id"]
    gltf = Gltf(extensionsRequired=["KHR_draco_mesh_compression"])
    packed = {
        "bufferView": gltf.view(data[:20] if damaged else data),
        "attributes": {"POSITION": number},
    }
    primitive = {
        "attributes": {"POSITION": gltf.accessor(componentType=5126, count=4, type="VEC3")},
        "indices": gltf.accessor(componentType=5123, count=6, type="SCALAR"),
        "extensions": {"KHR_draco_mesh_compression": packed},
    }
    gltf |= {"meshes": [{"primitives": [primitive]}], "nodes": [{"mesh": 0}]}
    gltf.animate(0, "translation", [0], [[0, 0, 0]])
    file = gltf.write(tmp_path / "small.gltf")
    if damaged:
        with pytest.raises(SpatialkeyError, match="its Draco data is damaged"):
            load_character(file)
        return
    mesh = load_character(file).mesh
    centres = [
        np.sort(p[t].mean(axis=1), axis=0)
        for p, t in ((mesh.positions, mesh.triangles), (points, faces))
    ]
    assert centres[0] == pytest.approx(centres[1], abs=1e-4)


def test_a_compressed_avatar_is_exported_for_any_importer(tmp_path):
    avatar = corpus_character("more/avatar.glb")
    assert all(part.material.image[8:12] == b"WEBP" for part in avatar.mesh.parts)
    export_take(tour(starter_layout(avatar)), tmp_path / "take.glb", 5)
    written = glb_json(tmp_path / "take.glb")
    assert written["extensionsRequired"] == ["KHR_mesh_quantization"]
    assert all("source" in texture for texture in written["textures"])
