"""Lines against closed forms."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from spatialkey.volumetric.colour import DEPTHS, decode, encode, recode
from spatialkey.volumetric.display import Swept, Voxels
from tests.volumetric.geometry import along, drawn, lit_pixels, misses

DOME = Swept()


def ring(radius, height=0.3, sides=720):
    turns = np.linspace(0, 2 * np.pi, sides + 1)
    points = np.column_stack([radius * np.cos(turns), 0 * turns + height, radius * np.sin(turns)])
    return np.stack([points[:-1], points[1:]], axis=1)


@pytest.mark.parametrize(
    ("point", "cell"),
    [
        ((100.5, 50.5, 0), (0, 333, 484)),
        ((-100.5, -50.5, 0), (0, 434, 283)),
        ((0, 0.5, -100.5), (99, 383, 484)),
        ((0, 0.5, 100.5), (99, 383, 283)),
        ((200.5 * np.cos(np.pi / 6), 0.5, -200.5 / 2), (33, 383, 584)),
        ((100.5, 0.5, 0.3), (0, 383, 484)),
        ((-100.5, 0.5, -0.3), (0, 383, 283)),
    ],
)
def test_a_point_lights_the_published_pixel(point, cell):
    volume = drawn([point, point], DOME)
    assert volume.cells.tolist() == [np.ravel_multi_index(cell, (198, 768, 768))]
    np.testing.assert_allclose(volume.points(), [point], atol=0.31)


@pytest.mark.parametrize(
    "display",
    [DOME, Swept(7, 65), Swept(1, 32), Swept(400, 128), Swept(40, 96, 360), Swept(41, 96, 360)],
    ids=str,
)
@pytest.mark.parametrize("reach", [0.03, 0.2, 0.7])
def test_lines_are_whole_and_nothing_else_is_lit(display, reach):
    segments = np.random.default_rng(1).uniform(-1, 1, (150, 2, 3)) * reach * display.size / 2
    lit, truth = lit_pixels(volume := drawn(segments, display)), along(segments, 0.25)
    spacings = display.slices / (2 if display.sweep == 360 and display.slices % 2 == 0 else 1)
    assert misses(lit, truth, 1, 2 * spacings).max() <= 1  # Half a spacing is enough.
    assert misses(truth, lit, 1, spacings).max() <= 1
    assert volume.clipped == 0
    assert (np.diff(volume.cells.astype(int)) > 0).all()


@pytest.mark.parametrize("radius", [90.5, 200.5, 382.5])
def test_a_ring_lights_two_pixels_of_every_slice(radius):
    slices, rows, columns = drawn(ring(radius), DOME).indices()
    assert slices.tolist() == np.repeat(range(198), 2).tolist()
    assert set(rows) == {383}
    assert set(columns) == {383.5 - radius, 383.5 + radius}


def test_a_line_in_a_slice_is_unbroken_through_the_axis():
    end = 300.5 * np.array([np.cos(np.pi / 6), 0, -0.5])
    slices, _, columns = drawn([-end + [0, 0.5, 0], end + [0, 0.5, 0]], DOME).indices()
    assert set(slices) == {33}
    assert columns.tolist() == list(range(83, 685))


@pytest.mark.parametrize("x", [0, 0.3, 5, 300])
def test_an_upright_line_is_as_bright_on_the_axis_as_anywhere(x):
    assert len(drawn([(x, -99.5, 0), (x, 99.5, 0)], DOME).cells) == 200


def test_spokes_that_meet_on_the_axis_do_not_pile_up_there():
    spokes = ring(200, sides=3000) * [[[0, 1, 0], [1, 1, 1]]]
    radii = np.hypot(*lit_pixels(drawn(spokes, DOME))[:, ::2].T)
    for inner, outer in ((0, 2), (2, 10), (10, 40), (55, 65)):
        count = ((radii > inner) & (radii < outer)).sum()
        # Lighting every slice would give 63 for each square pixel in the innermost disc.
        assert 0.95 < count / (np.pi * (outer**2 - inner**2)) < 1.65


def test_the_second_half_of_a_full_turn_mirrors_the_first():
    volume = drawn(np.random.default_rng(2).uniform(-20, 20, (30, 2, 3)), Swept(12, 64, 360))
    for index in range(6):
        assert volume.image(index).any()
        np.testing.assert_array_equal(volume.image(index + 6), volume.image(index)[:, ::-1])


@pytest.mark.parametrize("display", [Swept(30, 64), Voxels(64, 64, 64)], ids=str)
def test_what_is_outside_is_cut_off_and_reported(display):
    segments = [[(-1e6, 0.5, 0.1), (1e6, 0.5, 0.1)], [(0, 40, 0), (9, 50, 0)], [(9.5, 3.5, 0)] * 2]
    volume = drawn(segments, display)
    assert volume.clipped == pytest.approx(2 / 3)
    x, y, _ = volume.points().T
    assert set(y) == {0.5, 3.5}
    assert (x.min(), x.max()) == (-31.5, 31.5)
    assert len(drawn(segments[1], display).cells) == 0


def test_voxels_follow_lines_in_a_grid_with_three_different_sides():
    display = Voxels(width=40, depth=30, height=20)
    segments = np.random.default_rng(3).uniform(-1, 1, (20, 2, 3)) * [19, 9, 14]
    layer, row, column = np.unravel_index(drawn(segments, display).cells, (20, 30, 40))
    lit, truth = np.column_stack([column - 19.5, layer - 9.5, row - 14.5]), along(segments, 0.05)
    assert KDTree(truth).query(lit, p=np.inf)[0].max() <= 0.53
    assert KDTree(lit).query(truth)[0].max() <= 1


def test_the_largest_volume_reaches_its_last_pixel():
    display, angle = Swept(1024, 2048, colour_bits=24), np.pi * 1023 / 1024
    corner = (1023.5 * np.cos(angle), -1023.5, -1023.5 * np.sin(angle))
    volume = drawn([corner, corner], display, 0xFFFFFF)
    assert volume.cells.tolist() == [2**32 - 1]
    assert volume.image(1023)[-1, -1].tolist() == [255, 255, 255]


@pytest.mark.parametrize("bits", DEPTHS)
def test_no_colour_goes_dark_and_primaries_stay_pure(bits):
    codes = encode(np.vstack([np.random.default_rng(4).random((500, 3)) ** 6, [0, 0, 0]]), bits)
    assert decode(codes, bits).max(axis=1).min() >= 70
    np.testing.assert_array_equal(recode(decode(codes, bits), bits), codes)
    expected = np.full((3, 3), 255) if bits == 1 else 255 * np.eye(3)
    np.testing.assert_array_equal(decode(encode(np.eye(3), bits), bits), expected)
