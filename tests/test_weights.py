"""The blend's contract, as far as it concerns weights."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

from spatialkey.control.weights import Weights

seeds = st.integers(0, 2**32 - 1)
thickness = st.sampled_from([0, 1e-12, 1e-6, 1e-3, 0.02, 0.05, 0.1, 0.5, 1])


@st.composite
def layouts(draw):
    """Any number of targets, from a point to a solid cloud, at any angle; and a generator."""
    rng = np.random.default_rng(draw(seeds))
    count = draw(st.one_of(st.integers(1, 6), st.integers(7, 60)))
    places = rng.uniform(-1, 1, (count, 3)) * [1, draw(thickness), draw(thickness)]
    if count > 2 and draw(st.booleans()):
        places[0] = places[1] + 1e-4 * (places[0] - places[1])
    assume(count == 1 or pdist(places).min() > 1e-6)
    return Rotation.random(rng=rng).apply(places) + rng.normal(size=3), rng


@given(layouts())
def test_exact_at_targets(layout):
    places, _ = layout
    weights = Weights(places)
    assert np.array([weights(p) for p in places]) == pytest.approx(np.eye(len(places)), abs=1e-6)


@given(layouts())
def test_sum_to_one_and_stay_bounded_however_far(layout):
    places, rng = layout
    weights = Weights(places)
    for distance in (0.01, 0.3, 1, 3, 1e3, 1e9, 1e100):
        for direction in rng.normal(size=(6, 3)):
            values = weights(places.mean(axis=0) + distance * direction)
            assert values.sum() == pytest.approx(1, abs=1e-7)
            assert np.abs(values).sum() <= 10


@given(seeds, st.integers(8, 50), st.sampled_from([1, 2, 3]))
def test_equal_scipy_inside_a_well_spread_layout(seed, count, dimensions):
    rng = np.random.default_rng(seed)
    places = rng.uniform(-1, 1, (count, dimensions))
    spreads = np.linalg.svd(places - places.mean(axis=0), compute_uv=False)
    assume(spreads[-1] > 0.11 * spreads[0])
    cursors = rng.dirichlet(np.full(count, 0.1), 10) @ places
    expected = RBFInterpolator(places, np.eye(count), kernel="linear", degree=1)(cursors)
    pad = ((0, 0), (0, 3 - dimensions))
    weights = Weights(np.pad(places, pad))
    assert np.array([weights(c) for c in np.pad(cursors, pad)]) == pytest.approx(expected, abs=1e-7)


@given(seeds, st.integers(2, 20), st.sampled_from([1, 2]))
def test_off_a_flat_layout_the_cursor_acts_as_its_projection(seed, count, dimensions):
    rng = np.random.default_rng(seed)
    axes = Rotation.random(rng=rng).as_matrix()
    count = max(count, dimensions + 1)
    weights = Weights(rng.uniform(-1, 1, (count, dimensions)) @ axes[:dimensions])
    for cursor in rng.normal(scale=2, size=(5, dimensions)) @ axes[:dimensions]:
        assert weights(cursor + 7 * axes[2]) == pytest.approx(weights(cursor), abs=1e-7)


@given(layouts(), st.sampled_from([1e-6, 0.0254, 1000.0]))
def test_units_order_and_placement_do_not_matter(layout, scale):
    places, rng = layout
    order, turn = rng.permutation(len(places)), Rotation.random(rng=rng)
    plain, changed = Weights(places), Weights(turn.apply(places[order]) * scale)
    for cursor in places.mean(axis=0) + rng.normal(size=(5, 3)):
        assert changed(turn.apply(cursor) * scale) == pytest.approx(plain(cursor)[order], abs=1e-4)


def steepest(function, low, high):
    """Bisect towards the largest change. A jump would be left however narrow the gap gets."""
    grid = np.linspace(low, high, 41)
    for _ in range(6):
        changes = np.abs(np.diff([function(x) for x in grid], axis=0)).sum(axis=1)
        worst = changes.argmax()
        grid = np.linspace(grid[worst], grid[worst + 1], 21)
    return changes[worst]


@given(layouts())
def test_continuous_in_the_cursor(layout):
    places, rng = layout
    weights, start, direction = Weights(places), places[-1], rng.normal(size=3)
    assert steepest(lambda t: weights(start + t * direction), -3, 3) < 1e-2


@pytest.mark.parametrize("cursor", [(0.2, 0.1, 0), (0.2, 0.1, 0.8), (3, 2, 0), (-9, 1, 4)])
@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize(
    "others", [[(-1, 0, 0), (1, 0, 0)], [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]]
)
def test_continuous_while_a_target_is_dragged_through_flat_and_symmetric(others, axis, cursor):
    def weights(t):
        return Weights(np.array([*others, 0.9 * t * np.eye(3)[axis]]))(np.array(cursor, float))

    assert steepest(weights, -1, 1) < 1e-3


def test_two_targets_interpolate_and_exaggerate_linearly_then_stop():
    weights = Weights(np.array([[0.0, 0, 0], [2, 0, 0]]))
    for x in (0.5, 1.0, 2.1):
        assert weights(np.array([x, 0, 0])) == pytest.approx([1 - x / 2, x / 2])
    far = [weights(np.array([x, 0, 0]))[1] for x in (2.1, 2.3, 2.6, 50, 5000)]
    assert far[0] < far[1] < far[2] < far[3] == pytest.approx(far[4])


def test_coincident_targets_share_their_weight():
    weights = Weights(np.array([[0.0, 0, 0], [1, 0, 0], [0, 0, 0]]))
    assert weights.coincident == [[0, 2]]
    assert weights(np.array([0.5, 0, 0])) == pytest.approx([0.25, 0.5, 0.25])
    assert Weights(np.ones((4, 3)))(np.zeros(3)) == pytest.approx([0.25] * 4)
