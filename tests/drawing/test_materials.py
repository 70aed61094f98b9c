"""Materials as they reach the picture. The expected colours are from glTF's and VRM's formulas."""

import json
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from spatialkey.base.errors import SpatialkeyWarning
from spatialkey.base.srgb import to_display, to_linear
from spatialkey.formats.character_file import load_character
from spatialkey.render.colours import BACKDROP
from tests.conftest import ROOT
from tests.drawing.pictures import VIEW
from tests.models import Gltf, png

RED, GREEN, BLUE, BLACK = np.vstack([np.eye(3), np.zeros(3)])
CORNERS = np.array([[0, 2.5, 0], [2, 2.5, 0], [0, 3.5, 0], [2, 3.5, 0]])
UNLIT = {"KHR_materials_unlit": {}}
WRAPS = {10497: "rgrg b.b.", 33648: "rggr b..b", 33071: "rggg b..."}


def paint(colour, alpha=1, extensions=UNLIT, base=(), **more):
    base = {"baseColorFactor": [*colour, alpha], **dict(base)}
    return {"pbrMetallicRoughness": base, "extensions": extensions, **more}


def sheets(*materials, backwards=False, tint=None, scale=1, sampler=(), **top):
    """Two metres wide, each nearer than the one before. Only the last is backwards or tinted.

    The texture lies once on the left half: red and green, above blue and a hole.
    """
    gltf = Gltf(materials=list(materials), nodes=[], **top)
    texels = [[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (255, 255, 255, 0)]]
    picture = gltf.view(png(np.repeat(np.repeat(texels, 16, axis=0), 16, axis=1)))
    gltf["images"] = [{"bufferView": picture, "mimeType": "image/png"}]
    gltf |= {"samplers": [dict(sampler)], "textures": [{"source": 0, "sampler": 0}]}
    for index in range(len(materials)):
        last = index == len(materials) - 1
        given = {"TEXCOORD_0": gltf.data([[0, 1], [2, 1], [0, 0], [2, 0]])}
        given |= {"COLOR_0": gltf.data([tint] * 4)} if last and tint else {}
        order = gltf.data([0, 1, 2, 2, 1, 3][:: -1 if last and backwards else 1], "u1")
        corners = (CORNERS + np.array([0, 0, 0.02 * index])) * [scale, 1, 1]
        mesh = gltf.mesh(corners, given, indices=order, material=index, targets=[{}])
        gltf["nodes"].append({"mesh": mesh, "scale": [scale, 1, 1]})
    return gltf


def ball(material):
    gltf, normals = Gltf(materials=[material | {"doubleSided": True}]), _sphere(3000)
    corners = gltf.data(ConvexHull(normals).simplices.ravel(), "u2")
    given = {"NORMAL": gltf.data(normals)}
    mesh = gltf.mesh(normals + VIEW.centre, given, indices=corners, material=0, targets=[{}])
    gltf["nodes"] = [{"mesh": mesh}]
    return gltf


def _sphere(count):
    heights, turns = np.linspace(-1, 1, count), 2.39996 * np.arange(count)
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(turns), heights, radii * np.sin(turns)])


def toon(colour, shade):
    return paint(colour, extensions={"VRMC_materials_mtoon": {"shadeColorFactor": list(shade)}})


def happy(**binds):
    return {"VRMC_vrm": {"expressions": {"preset": {"happy": binds}}}}


def old_vrm(material, values=()):
    group = {"name": "happy", "presetName": "joy", "materialValues": list(values)}
    groups = {"blendShapeGroups": [group]}
    return {"VRM": {"materialProperties": [material], "blendShapeMaster": groups}}


TEXTURE = {"baseColorTexture": {"index": 0}}
SHIFTED = {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}}}
RED_WALL, WHITE = paint(RED), (1, 1, 1)
UNITY_GREY = {"shader": "VRM/MToon", "vectorProperties": {"_Color": [0.5, 0.5, 0.5, 1]}}
# Each has the colour of the upper left of the sheets.
EVEN = {
    "alpha 0": (sheets(RED_WALL, paint(BLUE, 0, alphaMode="BLEND")), RED),
    "alpha 0.25": (sheets(RED_WALL, paint(BLUE, 0.25, alphaMode="BLEND")), (0.75, 0, 0.25)),
    "vertex alpha": (
        sheets(RED_WALL, paint(BLUE, alphaMode="BLEND"), tint=[1, 1, 1, 0.5]),
        (0.5, 0, 0.5),
    ),
    "opaque ignores alpha": (sheets(RED_WALL, paint(BLUE, 0)), BLUE),
    "under the cutoff": (sheets(RED_WALL, paint(BLUE, 0.4, alphaMode="MASK")), RED),
    "over the cutoff": (sheets(RED_WALL, paint(BLUE, 0.6, alphaMode="MASK")), BLUE),
    "one side, behind": (sheets(RED_WALL, paint(BLUE), backwards=True), RED),
    "two sides, behind": (sheets(RED_WALL, paint(BLUE, doubleSided=True), backwards=True), BLUE),
    "mirrored, behind": (sheets(paint(BLUE), scale=-1), BACKDROP),
    "mirrored, in front": (sheets(paint(BLUE), scale=-1, backwards=True), BLUE),
    "vertex colour": (sheets(paint(WHITE), tint=[0.2, 0.5, 0]), (0.2, 0.5, 0)),
    "toon ignores vertex colour": (sheets(toon(GREEN, GREEN), tint=[0, 0, 0]), GREEN),
    "emission": (sheets(paint(BLACK, 1, {}, emissiveFactor=[0, 0.5, 0.2])), (0, 0.5, 0.2)),
    "emission's texture": (
        sheets(paint(BLACK, 1, {}, emissiveFactor=[0.5] * 3, emissiveTexture={"index": 0})),
        (0.5, 0, 0),
    ),
    "texture transform": (sheets(paint(WHITE, base={"baseColorTexture": SHIFTED})), GREEN),
    "VRM 0's colours are sRGB": (
        sheets(paint(RED), extensions=old_vrm(UNITY_GREY)),
        to_linear(np.full(3, 0.5)),
    ),
}
BOUND = {
    "colour bind": (
        sheets(
            RED_WALL,
            extensions=happy(
                materialColorBinds=[{"material": 0, "type": "color", "targetValue": [0, 1, 0, 1]}]
            ),
        ),
        GREEN,
    ),
    "alpha bind": (
        sheets(
            RED_WALL,
            paint(BLUE, 0, alphaMode="BLEND"),
            extensions=happy(
                materialColorBinds=[{"material": 1, "type": "color", "targetValue": [0, 0, 1, 0.5]}]
            ),
        ),
        (0.5, 0, 0.5),
    ),
    "texture bind": (
        sheets(
            paint(WHITE, base=TEXTURE),
            extensions=happy(textureTransformBinds=[{"material": 0, "offset": [0, 0.5]}]),
        ),
        BLUE,
    ),
    "VRM 0's bind": (
        sheets(
            paint(RED, name="skin"),
            extensions=old_vrm(
                {"shader": "VRM/UnlitTexture"},
                [{"materialName": "skin", "propertyName": "_Color", "targetValue": [0, 0, 1, 1]}],
            ),
        ),
        BLUE,
    ),
}
BALLS = {
    "clay": ball(paint([0.3] * 3, 1, {}, {"metallicFactor": 0, "roughnessFactor": 1})),
    "gloss": ball(paint([0.3] * 3, 1, {}, {"metallicFactor": 0, "roughnessFactor": 0.2})),
    "metal": ball(paint([0.3] * 3, 1, {}, {"metallicFactor": 1, "roughnessFactor": 0.2})),
    "toon": ball(toon(RED, BLUE)),
}
TILED = {
    wrap: sheets(paint(WHITE, base=TEXTURE, alphaMode="MASK"), sampler={"wrapS": wrap})
    for wrap in WRAPS
}


@pytest.fixture(scope="module", params=["draft", "fine"])
def pictures(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("materials")
    files = {name: gltf for name, (gltf, _) in (EVEN | BOUND).items()} | BALLS | TILED
    jobs = {
        name: [
            str(gltf.write(folder / f"{n}.gltf")),
            name in BOUND,
            f"{folder}/{n}.npy",
        ]
        for n, (name, gltf) in enumerate(files.items())
    }
    (folder / "jobs.json").write_text(json.dumps(list(jobs.values())))
    command = [sys.executable, "-m", "tests.drawing.pictures", folder / "jobs.json", request.param]
    subprocess.run(command, cwd=ROOT, check=True, timeout=200)
    return {name: np.load(output) for name, (_, _, output) in jobs.items()}


def seen(picture, *points):
    columns, rows = VIEW.project(np.array(points)).astype(int).T
    return picture[rows, columns].astype(float)


def shown(*linear, within=8):
    return pytest.approx(255 * to_display(np.array(linear, float)), abs=within)


@pytest.mark.thorough(every=2)
def test_colours_alphas_sides_and_binds(pictures):
    for name, (_, colour) in (EVEN | BOUND).items():
        assert seen(pictures[name], [0.25, 3.25, 0]) == shown(colour), name


def test_textures_are_upright_and_repeat_mirror_and_cut_holes(pictures):
    colours = dict(zip("rgb.", (RED, GREEN, BLUE, BACKDROP), strict=True))
    points = [[x, y, 0] for y in (3.25, 2.75) for x in (0.25, 0.75, 1.25, 1.75)]
    for wrap, letters in WRAPS.items():
        expected = [colours[letter] for letter in letters.replace(" ", "")]
        assert seen(pictures[wrap], *points) == shown(*expected, within=6), wrap


def test_gloss_and_metal_have_a_highlight_and_a_toon_has_two_colours(pictures, request):
    face = _sphere(2000)[_sphere(2000)[:, 2] > 0.45] + VIEW.centre
    light = {name: to_linear(seen(pictures[name], *face) / 255) for name in BALLS}
    peak = {name: each[:, 0].max() / np.median(each[:, 0]) for name, each in light.items()}
    rim_lit = request.node.callspec.id == "fine"
    assert peak["clay"] < (1.9 if rim_lit else 1.5) < 2 < peak["gloss"] < peak["metal"]
    reds = np.sort(light["toon"][:, 0])
    assert np.mean((reds > 0.95) | (reds < 0.35)) > 0.8
    darkest = light["toon"][light["toon"][:, 0].argmin()]
    assert darkest[2] > darkest[0] and reds[-1] > 0.95


def test_one_warning_names_all_that_is_required_and_not_used(tmp_path):
    required = ["KHR_texture_basisu", "KHR_materials_unlit", "EXT_mesh_gpu_instancing", "X_new"]
    file = sheets(RED_WALL, extensionsRequired=required).write(tmp_path / "a.gltf")
    with pytest.warns(SpatialkeyWarning) as caught:
        load_character(file)
    (text,) = [str(each.message) for each in caught]
    assert [name in text for name in required] == [True, False, True, True]
    assert "KTX2 textures are not drawn" in text and "drawn once" in text
