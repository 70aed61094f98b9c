"""A face in the display: its framing, its dark colours, and what it hides."""

from dataclasses import replace

import numpy as np
import pytest

import spatialkey as sk
from spatialkey.cli.main import main
from spatialkey.document.characters import open_character
from spatialkey.volumetric.colour import DEPTHS, decode, dithered, encode
from spatialkey.volumetric.display import Swept
from spatialkey.volumetric.portrait import Portrait
from tests.conftest import ROOT
from tests.models import Gltf

DISPLAY = Swept(66, 128)


def linear(codes, bits):
    srgb = decode(codes, bits) / 255
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def test_black_hair_is_dimmer_than_any_skin():
    hair = [[0, 0, 0], [0.02, 0.02, 0.02], [0.05, 0.04, 0.03]]
    skins = [[0.8, 0.55, 0.45], [0.45, 0.2, 0.1], [0.09, 0.04, 0.02]]
    dark, light = (linear(encode(c, 3), 3) @ [0.2126, 0.7152, 0.0722] for c in (hair, skins))
    assert 0 < dark.max() < light.min() / 2


@pytest.mark.parametrize("bits", [bits for bits in DEPTHS if bits > 1])
def test_dots_add_up_to_their_colour(bits):
    colour = np.array([0.7, 0.3, 0.02])
    codes = dithered(np.tile(colour, (1000, 1)), bits, np.arange(1000) / 1000)
    assert linear(codes, bits).mean(axis=0) == pytest.approx(colour, abs=0.005)


def test_a_lid_hides_the_eye_until_it_opens(tmp_path):
    corners = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])
    gltf, lifted = Gltf(), np.repeat([[0, 0, 0], [0, 2.0, 0]], 3, axis=0)
    mesh = gltf.mesh(targets=[{"POSITION": gltf.data(lifted)}])
    attributes = {
        "POSITION": gltf.data(np.vstack([corners, corners + [0, 0, 0.01]])),
        "COLOR_0": gltf.data(np.repeat([[0, 1.0, 0], [1, 0, 0]], 3, axis=0)),
    }
    primitive = gltf["meshes"][mesh]["primitives"][0]
    gltf["meshes"][mesh]["primitives"] = [
        {"attributes": attributes, "targets": primitive["targets"]}
    ]
    gltf["nodes"] = [{"mesh": mesh}]
    eye = open_character(gltf.write(tmp_path / "eye.gltf"), 1.0, "y")
    portrait, shares = Portrait(eye, DISPLAY), []
    for weight in (0.0, 1.0):
        _, codes = portrait.dots(replace(eye.rest, morphs=np.array([weight])))
        shares.append(decode(codes, 3)[:, 1].mean() / 255)
    assert shares == pytest.approx([0, 0.5], abs=0.02)


def test_the_head_of_a_dancer_who_travels_fills_the_display(tmp_path):
    path, out = ROOT / "layouts" / "dancer-walk.csv", tmp_path / "face.skv"
    (profile := tmp_path / "slow.toml").write_text('kind = "swept"\nsize = 96\nrate = 1\n')
    words = ["slices", "dancer-walk", "--path", path, "--physics", "off", "--display", profile]
    assert main([*map(str, words), "--frame", "face", "-o", str(out)]) == 0
    with sk.load_volumes(out) as volumes:
        radius = volumes.manifest["radius"]
        heights = [np.ptp(volumes.points(n)[0][:, 1]) for n in range(len(volumes))]
    assert radius < 0.3
    assert len(heights) > 3
    assert min(heights) > 1.4 * radius
